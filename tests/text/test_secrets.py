"""Secrets are masked where they stand."""

from memtui.text import secrets


def test_secrets_that_overlap_are_masked_in_place():
    key = "AKIA" + "Q7R2MZ4W9T1BXK5D"
    assert secrets.redacted(f"a token: {key} b {key}") == f"a token: {'•' * 20} b {'•' * 20}"

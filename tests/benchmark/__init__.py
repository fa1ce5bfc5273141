"""The speed benchmark: `python -m tests.benchmark`. docs/limits.md has its figures."""

"""Replay the recorded cases against a real agent: `python -m tests.replay`."""

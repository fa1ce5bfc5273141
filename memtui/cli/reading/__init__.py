"""The work of the commands that only read."""

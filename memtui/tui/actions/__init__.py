"""The table of keys, and a typed function of (workspace, selection, ui) for each."""

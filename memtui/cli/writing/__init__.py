"""The work of the commands that change files. `submit` shows each change and saves it."""

"""What agents with skills share. `loader.py` is the place to start."""

"""The terminal sizes that the app is made for."""

SIZES = [(120, 36), (80, 24)]

"""One widget for each tab. To add one, write a `View` and list it in `tabs.py`."""

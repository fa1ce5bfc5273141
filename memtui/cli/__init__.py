"""The commands, with text and JSON output. Textual is imported only to launch the app."""

"""The only door for the screens and commands: plan, touch, draft, commit and undo."""

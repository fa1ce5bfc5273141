"""The only door for the screens and commands: plan, touch, draft, commit and undo."""

from memtui.agents.reading import Conversation, Reading

__all__ = ["Conversation", "Reading"]

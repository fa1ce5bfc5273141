"""The messages that widgets post to the main screen."""

from textual import events
from textual.message import Message

from memtui.model import Values


def name_of_key(event: events.Key) -> str:
    """Return a key's name in the table of actions: "?" for a character, but "space" or "tab"."""
    if event.is_printable and event.character and event.key != "space":
        return event.character
    return event.key


class PathTyped(Message):
    """The text in the path box has changed."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text


class PathEntered(Message):
    """Test this path, and go to the answer."""

    def __init__(self, path: str) -> None:
        super().__init__()
        self.path = path


class FieldsEdited(Message):
    """The form's fields now hold these values."""

    def __init__(self, values: Values) -> None:
        super().__init__()
        self.values = values


class SelectionMoved(Message):
    """The keys may now act on something else, so the footer's hints may be out of date."""


class KeyChosen(Message):
    """Run the action that has this key, as a click on its hint does."""

    def __init__(self, key: str) -> None:
        super().__init__()
        self.key = key

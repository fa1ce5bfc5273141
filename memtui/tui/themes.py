"""memtui's own colours. Each state and each type of memory has one."""

from textual.theme import Theme

# For Textual's other themes, which lack them.
DEFAULT_MEMORY_COLOURS = {
    "memory-user": "#4fa8d8",
    "memory-feedback": "#d879b0",
    "memory-project": "#3fae9c",
    "memory-reference": "#b39645",
}
_STATE_COLOUR_NAMES = ("primary", "secondary", "accent", "success", "warning", "error")


def _with_exact_text_colours(theme: Theme) -> Theme:
    """Make a theme use its state colours for text as they are. Textual would tint them."""
    for name in _STATE_COLOUR_NAMES:
        theme.variables[f"text-{name}"] = getattr(theme, name)
    return theme


DARK = _with_exact_text_colours(
    Theme(
        "memtui-dark",
        dark=True,
        background="#12151c",
        surface="#1a1f29",
        panel="#212836",
        foreground="#d9dee7",
        primary="#74b3ff",
        secondary="#c3a0ff",
        accent="#62d4cd",
        success="#82d993",
        warning="#f2bd6b",
        error="#ff808a",
        variables={
            "memory-user": "#8fd0ff",
            "memory-feedback": "#ff9ed2",
            "memory-project": "#6fdcbf",
            "memory-reference": "#dcc98a",
        },
    )
)
LIGHT = _with_exact_text_colours(
    Theme(
        "memtui-light",
        dark=False,
        background="#fbfaf7",
        surface="#f0eee8",
        panel="#e5e3dc",
        foreground="#23272f",
        primary="#1a5fbf",
        secondary="#7442c8",
        accent="#0b7480",
        success="#1d7a36",
        warning="#9a5b00",
        error="#c4283c",
        variables={
            "memory-user": "#13679e",
            "memory-feedback": "#b02a7a",
            "memory-project": "#0c7a63",
            "memory-reference": "#7d6712",
        },
    )
)

"""memtui's own colours. Each state and each type of memory has one."""

from textual.theme import Theme

# For Textual's other themes, which lack them.
MEMORY_COLOURS = {
    "memory-user": "#4fa8d8",
    "memory-feedback": "#d879b0",
    "memory-project": "#3fae9c",
    "memory-reference": "#b39645",
}


def _theme(name: str, dark: bool, surfaces: str, states: str, memories: str) -> Theme:
    background, surface, panel, foreground = surfaces.split()
    roles = ("primary", "secondary", "accent", "success", "warning", "error")
    colours = dict(zip(roles, states.split(), strict=True))
    return Theme(
        name,
        colours["primary"],
        colours["secondary"],
        colours["warning"],
        colours["error"],
        colours["success"],
        colours["accent"],
        foreground,
        background,
        surface,
        panel,
        dark=dark,
        variables={f"text-{role}": colour for role, colour in colours.items()}
        | dict(zip(MEMORY_COLOURS, memories.split(), strict=True)),
    )


DARK = _theme(
    "memtui-dark",
    dark=True,
    surfaces="#12151c #1a1f29 #212836 #d9dee7",
    states="#74b3ff #c3a0ff #62d4cd #82d993 #f2bd6b #ff808a",
    memories="#8fd0ff #ff9ed2 #6fdcbf #dcc98a",
)
LIGHT = _theme(
    "memtui-light",
    dark=False,
    surfaces="#fbfaf7 #f0eee8 #e5e3dc #23272f",
    states="#1a5fbf #7442c8 #0b7480 #1d7a36 #9a5b00 #c4283c",
    memories="#13679e #b02a7a #0c7a63 #7d6712",
)

"""The common keys of a settings file. A wrong value in any of them voids the whole file.

Each entry was checked against the real program. Keys that aren't here are taken to be right.

A *shape* says what a value may be:

- a type, such as `str`
- a set of the words that are allowed
- a list of one shape, for a list whose items all have that shape
- a dictionary of shapes, for an object. `*` stands for every key, and one that ends in `!` must
  be there
- a tuple of shapes, any of which will do
"""

from typing import Any

from memtui.formats.settings.jsonc import WrongValue

_TEXT_KEYS = """$schema agent apiKeyHelper autoMemoryDirectory language model outputStyle
plansDirectory""".split()
_FLAG_KEYS = """alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled disableAllHooks
disableBundledSkills enableAllProjectMcpServers includeCoAuthoredBy includeGitInstructions
respectGitignore skipDangerousModePermissionPrompt spinnerTipsEnabled verbose""".split()
_TEXT_LIST_KEYS = """availableModels claudeMdExcludes companyAnnouncements
disabledMcpjsonServers""".split()
_OBJECT_KEYS = "env fileSuggestion pluginConfigs worktree".split()

_COMMAND_HOOK = {"type!": {"command"}, "command!": str, "timeout": float}
_OTHER_HOOK = {"type!": {"prompt", "agent", "http", "mcp_tool"}}
_TOOL_GUARDS = [{"matcher": str, "hooks!": [(_COMMAND_HOOK, _OTHER_HOOK)]}]
_MODES = {"default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"}

_SETTINGS_SHAPE: dict[str, Any] = {
    **dict.fromkeys(_TEXT_KEYS, str),
    **dict.fromkeys(_FLAG_KEYS, bool),
    **{key: [str] for key in _TEXT_LIST_KEYS},
    **dict.fromkeys(_OBJECT_KEYS, dict),
    "attribution": ({"commit": str, "pr": str}, bool),
    "autoUpdatesChannel": {"latest", "stable", "rc"},
    "cleanupPeriodDays": int,
    "enabledPlugins": {"*": (bool, list)},
    # A fault in a hook that guards a tool voids the file. Other hooks are dropped one by one.
    "hooks": ({"PreToolUse": _TOOL_GUARDS, "PermissionRequest": _TOOL_GUARDS}, list),
    "permissions": {
        "allow": list,
        "ask": list,
        "deny": list,
        "additionalDirectories": list,
        "defaultMode": _MODES,
    },
    "sandbox": {"enabled": bool},
    "skillListingBudgetFraction": float,
    "skillListingMaxDescChars": int,
    "skillOverrides": {"*": {"on", "name-only", "user-invocable-only", "off"}},
    "statusLine": {"type!": {"command"}, "command!": str, "padding": float},
}

_TYPE_NAMES = {
    str: "text",
    bool: "true or false",
    list: "a list",
    dict: "an object",
    int: "a whole number above zero",
    float: "a number",
}


def check_settings(values: dict[str, Any]) -> None:
    """Raise `WrongValue`, which names the key, if a value makes Claude Code ignore the file."""
    _check_shape(values, _SETTINGS_SHAPE, keys=())
    if not 0 < values.get("skillListingBudgetFraction", 1) <= 1:
        raise WrongValue(["skillListingBudgetFraction"], "must be above 0, and at most 1")


def _check_shape(value: Any, shape: Any, keys: tuple[str, ...]) -> None:
    """Raise `WrongValue` unless a value has this shape. `keys` lead to it, for the message."""
    if isinstance(shape, tuple):
        usual_shape, *other_shapes = shape
        if not any(_has_shape(value, other) for other in other_shapes):
            _check_shape(value, usual_shape, keys)
    elif isinstance(shape, set):
        if not isinstance(value, str) or value not in shape:
            raise WrongValue(keys, f"must be one of {', '.join(sorted(shape))}")
    elif isinstance(shape, list):
        _check_type(value, list, keys)
        for item in value:
            _check_shape(item, shape[0], keys)
    elif isinstance(shape, dict):
        _check_object(value, shape, keys)
    else:
        _check_type(value, shape, keys)


def _check_object(value: Any, shapes: dict[str, Any], keys: tuple[str, ...]) -> None:
    """Raise `WrongValue` unless the value is an object with its required keys, each in shape."""
    _check_type(value, dict, keys)
    for marked_key in shapes:
        key = marked_key.removesuffix("!")
        if marked_key.endswith("!") and key not in value:
            raise WrongValue(keys, f"must have `{key}`")
    for key, inner_value in value.items():
        shape = shapes.get(key) or shapes.get(key + "!") or shapes.get("*")
        if shape:
            _check_shape(inner_value, shape, (*keys, key))


def _check_type(value: Any, wanted: type, keys: tuple[str, ...]) -> None:
    """Raise `WrongValue` unless a value has this type. An `int` must also be above zero."""
    # `isinstance` would take true and false for numbers.
    if wanted is float:
        is_right = type(value) in (int, float)
    elif wanted is int:
        is_right = type(value) is int and value >= 1
    else:
        is_right = type(value) is wanted
    if not is_right:
        raise WrongValue(keys, f"must be {_TYPE_NAMES[wanted]}")


def _has_shape(value: Any, shape: Any) -> bool:
    try:
        _check_shape(value, shape, keys=())
    except WrongValue:
        return False
    return True

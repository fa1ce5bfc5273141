"""The common keys of a settings file. A wrong value in any of them voids the whole file.

Each entry was checked against the real program. Keys that aren't here are taken to be right.
"""

from typing import Any

from memtui.formats.settings.jsonc import WrongValue

# A shape is a type, a set of words, a list of one shape, an object, or a tuple of alternatives.
# In an object, `*` stands for every key, and a key that ends in `!` must be there.
_COMMAND = {"type!": {"command"}, "command!": str}
_HOOK = (_COMMAND | {"timeout": float}, {"type!": {"prompt", "agent", "http", "mcp_tool"}})
_GUARD = [{"matcher": str, "hooks!": [_HOOK]}]
_MODES = {"default", "manual", "acceptEdits", "plan", "auto", "dontAsk", "bypassPermissions"}
_TEXT = """$schema agent apiKeyHelper autoMemoryDirectory language model outputStyle
plansDirectory"""
_FLAGS = """alwaysThinkingEnabled autoCompactEnabled autoMemoryEnabled disableAllHooks
enableAllProjectMcpServers includeCoAuthoredBy includeGitInstructions respectGitignore
skipDangerousModePermissionPrompt spinnerTipsEnabled verbose"""
_LISTS = "availableModels claudeMdExcludes companyAnnouncements disabledMcpjsonServers"
_SETTINGS: dict[str, Any] = {
    **dict.fromkeys(_TEXT.split(), str),
    **dict.fromkeys(_FLAGS.split(), bool),
    **{key: [str] for key in _LISTS.split()},
    **dict.fromkeys(("env", "fileSuggestion", "pluginConfigs", "worktree"), dict),
    "attribution": ({"commit": str, "pr": str}, bool),
    "autoUpdatesChannel": {"latest", "stable", "rc"},
    "cleanupPeriodDays": int,
    "enabledPlugins": {"*": (bool, list)},
    # A fault in a hook that guards a tool voids the file. Other hooks are dropped one by one.
    "hooks": ({"PreToolUse": _GUARD, "PermissionRequest": _GUARD}, list),
    "permissions": dict.fromkeys(("allow", "ask", "deny", "additionalDirectories"), list)
    | {"defaultMode": _MODES},
    "sandbox": {"enabled": bool},
    "statusLine": _COMMAND | {"padding": float},
}
_WANTED = {str: "text", bool: "true or false", list: "a list", dict: "an object"}
_WANTED |= {int: "a whole number above zero", float: "a number"}


def check(value: Any, shape: Any = _SETTINGS, keys: tuple[str, ...] = ()) -> None:
    """Raises `WrongValue`, which names the key."""
    if isinstance(shape, tuple):
        if not any(_fits(value, other) for other in shape[1:]):
            check(value, shape[0], keys)
    elif isinstance(shape, set):
        if not (isinstance(value, str) and value in shape):
            raise WrongValue(keys, f"must be one of {', '.join(sorted(shape))}")
    elif isinstance(shape, list):
        check(value, list, keys)
        for item in value:
            check(item, shape[0], keys)
    elif isinstance(shape, dict):
        check(value, dict, keys)
        for key in shape:
            if key.endswith("!") and key[:-1] not in value:
                raise WrongValue(keys, f"must have `{key[:-1]}`")
        for key, inner in value.items():
            if wanted := shape.get(key) or shape.get(key + "!") or shape.get("*"):
                check(inner, wanted, (*keys, key))
    elif type(value) not in ((int, float) if shape is float else (shape,)) or (
        shape is int and value < 1
    ):
        raise WrongValue(keys, f"must be {_WANTED[shape]}")


def _fits(value: Any, shape: Any) -> bool:
    try:
        check(value, shape)
    except WrongValue:
        return False
    return True

"""Layered JSON settings whose `env` object can set variables, and the switches they decide."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from memtui.disk.reading import File
from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source, State, Switch
from memtui.text.encoding import decode, name_misread_encoding
from memtui.text.lines import BOM
from memtui.text.lone_cr import convert_lone_crs, describe_lone_crs
from memtui.text.lookalikes import describe_syntax_fault

Parser = Callable[[bytes], dict[str, Any]]
# Says whether a variable's text turns a switch on or off. None means that the text is ignored.
VariableMeaning = Callable[[str], bool | None]

_ABSENT = object()
_CONVERT_IT = "Save it as UTF-8, with `memtui convert`"


class Setting(NamedTuple):
    """A setting's value, and the file that sets it. Both are None if no file does."""

    value: Any
    file: Path | None


class Variable(NamedTuple):
    """An environment variable, as the agent sees it."""

    text: str | None  # None if it isn't set.
    file: Path | None  # The settings file that sets it, if one does.


class Settings:
    """An agent's settings files, read as layers in which a stronger file beats a weaker one."""

    def __init__(
        self, view: DiskView, files: Mapping[str, Path], parse: Parser, managed: Sequence[Path] = ()
    ) -> None:
        """Read the `files`, which are given by scope and weakest first.

        `parse` raises `ValueError` for a file that the agent ignores. The `managed` files are
        strongest, and no switch is written to them.
        """
        self._view = view
        self.files = files
        self.layers: dict[Path, dict[str, Any]] = {}  # Weakest first.
        self.ignored: list[Source] = []

        scope_by_path = {path: scope for scope, path in files.items()}
        scope_by_path |= dict.fromkeys(managed, "managed")
        for path, scope in scope_by_path.items():
            if not view.exists(path):
                continue
            try:
                self.layers[path] = _read_layer(view, path, parse)
            except ValueError as error:
                self.ignored.append(_ignored_file_row(view, path, scope, error, parse))

    def with_stronger(self, files: Mapping[str, Path], parse: Parser) -> "Settings":
        """Return these settings with more files over them, which have a parser of their own."""
        settings = Settings(self._view, files, parse)
        settings.files = {**self.files, **files}
        settings.layers = self.layers | settings.layers
        settings.ignored = self.ignored + settings.ignored
        return settings

    def find(self, *keys: str) -> Setting:
        """Return the value under these nested keys, from the strongest file that has one."""
        for path, layer in reversed(self.layers.items()):
            value = jsonc.lookup(layer, keys, _ABSENT)
            if value is not _ABSENT:
                return Setting(value, path)
        return Setting(value=None, file=None)

    def variable(self, name: str) -> Variable:
        """Return an environment variable. A settings file's `env` beats the real environment."""
        setting = self.find("env", name)
        if not setting.file:
            return Variable(self._view.env.get(name), file=None)
        if isinstance(setting.value, str):
            return Variable(setting.value, setting.file)
        return Variable(json.dumps(setting.value), setting.file)

    def switch(
        self,
        key: str,
        label: str,
        setting: tuple[str, ...],
        variables: Sequence[tuple[str, VariableMeaning]],
    ) -> Switch:
        """Work out a switch from its variables, or else its setting. By default it is on.

        `variables` has each one's name and meaning, strongest first.
        """
        default = Switch(
            key, label, on=True, decider="the default", setting=setting, scopes=self.files
        )
        for name, meaning_of in variables:
            text, file = self.variable(name)
            if text is None:
                continue
            is_on = meaning_of(text)
            if is_on is not None:
                return default._replace(
                    on=is_on, decider=f"{name}={text}", file=file, variable=name
                )

        value, file = self.find(*setting)
        if not file:
            return default
        is_on = value not in (None, False, "")  # As in JavaScript, even the text "false" is true.
        return default._replace(on=is_on, decider=".".join(setting), file=file)


def read_json(view: DiskView, path: Path) -> dict[str, Any]:
    """Return the object in a JSON file, or an empty one if the file is missing or invalid."""
    try:
        return jsonc.loads(view.read(path).text)
    except ValueError:
        return {}


def _read_layer(view: DiskView, path: Path, parse: Parser) -> dict[str, Any]:
    """Return a file's settings. Raises `ValueError` if it can't be read or parsed."""
    file = view.read(path)
    if file.error:
        raise ValueError(file.error)
    if not file.is_whole:
        raise ValueError("it is too big to read")
    if not file.data.strip():
        return {}
    return parse(file.data)


def _ignored_file_row(
    view: DiskView, path: Path, scope: str, error: ValueError, parse: Parser
) -> Source:
    """Return a skipped row for a settings file, which names the fault and its line."""
    file = view.read(path)
    fault = _find_saving_fault(file, parse) or _explain_error(file, error)
    text = f"it is ignored whole: {fault.text}"
    reason = fault._replace(text=text, path=path, settings_fault=fault.text)
    return Source(path, scope, kind="record", state=State.SKIPPED, reason=reason, raw=file.text)


def _find_saving_fault(file: File, parse: Parser) -> Reason | None:
    """Return the fault of a file that would be valid in UTF-8, or with other line ends."""
    if not file.is_whole:
        return None
    fault = Reason("settings-ignored", text="", line=1)
    text, _encoding = decode(file.data)
    encoding = name_misread_encoding(file.data)
    if encoding and _is_valid(convert_lone_crs(text), parse):
        return fault._replace(text=f"it is saved in {encoding}", advice=_CONVERT_IT)
    converted = convert_lone_crs(file.text)
    if converted != file.text and _is_valid(converted, parse):
        return fault._replace(text=describe_lone_crs(file.text), blames_line_ends=True)
    return None


def _is_valid(text: str, parse: Parser) -> bool:
    """Whether the agent would take settings with this text, saved as UTF-8."""
    try:
        parse(text.encode())
    except ValueError:
        return False
    return True


def _explain_error(file: File, error: ValueError) -> Reason:
    """Return a parser's error as a fault with its line."""
    fault = Reason("settings-ignored", str(error), line=1)
    if isinstance(error, json.JSONDecodeError):
        text = _describe_json_fault(file.data, error)
        return fault._replace(text=text, line=error.lineno, blames_bom=error.doc.startswith(BOM))
    if isinstance(error, jsonc.WrongValue):
        return fault._replace(line=jsonc.line_of(file.text, *error.keys))
    return fault


def _describe_json_fault(data: bytes, error: json.JSONDecodeError) -> str:
    """Say why a file isn't JSON. A failure at its very start may be due to its encoding."""
    if error.doc.startswith(BOM):
        return "it starts with a BOM"
    if error.pos == 0:
        encoding = name_misread_encoding(data)
        if encoding:
            return f"it is saved in {encoding}"
    cause = describe_syntax_fault(error.doc, error.pos, error.msg.lower())
    return f"it isn't valid JSON ({cause})"

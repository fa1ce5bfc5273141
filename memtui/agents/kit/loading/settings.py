"""Layered JSON settings whose `env` object can set variables, and the switches they decide."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from memtui.disk.view import DiskView
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source, State, Switch
from memtui.text.encoding import misread_as_utf8
from memtui.text.lines import BOM

_ABSENT = object()


class Settings:
    def __init__(
        self,
        view: DiskView,
        files: Mapping[str, Path],
        parse: Callable[[bytes], dict[str, Any]],
        managed: Sequence[Path] = (),
    ) -> None:
        """`files` are by scope, weakest first. `parse` raises `ValueError` for an ignored one.

        The `managed` files are strongest, and no switch is written to them.
        """
        self._view, self._files = view, files
        self.layers: dict[Path, dict[str, Any]] = {}
        self.ignored: list[Source] = []
        scopes = {path: scope for scope, path in files.items()} | dict.fromkeys(managed, "managed")
        for path, scope in scopes.items():
            if not view.exists(path):
                continue
            file = view.read(path)
            try:
                if file.error or not file.whole:
                    raise ValueError(file.error or "it is too big to read")
                self.layers[path] = parse(file.data) if file.data.strip() else {}
            except ValueError as error:
                cause, line = str(error), 1
                if isinstance(error, json.JSONDecodeError):
                    cause, line = _json_fault(file.data, error), error.lineno
                elif isinstance(error, jsonc.WrongValue):
                    line = jsonc.line_of(file.text, *error.keys)
                reason = Reason("settings-ignored", f"it is ignored whole: {cause}", path, line)
                reason = reason._replace(settings_fault=cause)
                self.ignored.append(Source(path, scope, "record", State.SKIPPED, reason, file.text))

    def find(self, *keys: str) -> tuple[Any, Path | None]:
        """The strongest value, and the file that has it."""
        for path, layer in reversed(self.layers.items()):
            if (value := jsonc.lookup(layer, keys, _ABSENT)) is not _ABSENT:
                return value, path
        return None, None

    def variable(self, name: str) -> tuple[str | None, Path | None]:
        """A settings file's `env` wins over the real environment."""
        value, path = self.find("env", name)
        if path:
            return value if isinstance(value, str) else json.dumps(value), path
        return self._view.env.get(name), None

    def switch(
        self,
        key: str,
        label: str,
        setting: tuple[str, ...],
        variables: Sequence[tuple[str, Callable[[str], bool | None]]],
    ) -> Switch:
        """A switch that is on by default. Variables come strongest first; None means ignored."""
        switch = Switch(key, label, True, "the default", setting=setting, scopes=self._files)
        for name, meaning in variables:
            text, path = self.variable(name)
            if text is not None and (on := meaning(text)) is not None:
                return switch._replace(on=on, decider=f"{name}={text}", file=path, variable=name)
        value, path = self.find(*setting)
        if not path:
            return switch
        on = value not in (None, False, "")  # As in JavaScript, even the text "false" is true.
        return switch._replace(on=on, decider=".".join(setting), file=path)


def _json_fault(data: bytes, error: json.JSONDecodeError) -> str:
    if error.doc.startswith(BOM):
        return "it starts with a BOM"
    if not error.pos and (encoding := misread_as_utf8(data)):
        return f"it is saved in {encoding}"
    return f"it isn't valid JSON ({error.msg.lower()})"

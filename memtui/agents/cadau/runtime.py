"""Find the runtime folder, which holds a folder for each of Cadau's agents."""

from pathlib import Path
from typing import NamedTuple

from memtui.agents.kit.loading.sources import skipped_sources
from memtui.disk.view import DiskView, normalize_path
from memtui.formats.settings import jsonc
from memtui.model import Reason, Source
from memtui.text.encoding import decode

CONFIG = "mindlink.json"
USUAL_FOLDER = "tmp/runtime"


class Runtime(NamedTuple):
    """The runtime folder, and a row for the configuration file if that can't be read."""

    folder: Path
    faults: list[Source]


def find_runtime(view: DiskView) -> Runtime:
    """Find the runtime folder: by the option, the variable, the configuration, or else as usual."""
    given = view.environment.options.get("runtime-dir")
    if given:
        return Runtime(normalize_path(view.cwd / given), faults=[])

    backend = view.cwd / "backend"
    if not view.exists(backend):
        backend = view.cwd
    config = view.cwd / CONFIG
    if not view.exists(config):
        config = backend / CONFIG

    name = view.env.get("RUNTIME_DIR")
    faults = []
    if not name and view.exists(config):
        try:
            name = _read_configured_folder(view, config)
        except ValueError as error:
            text = f"memtui can't read it ({error}), and assumes the usual runtime folder"
            reason = Reason("settings-ignored", text, evidence="assumed")
            faults = skipped_sources(view, [config], scope="site", kind="record", reason=reason)

    # A relative name starts from wherever the backend was run.
    from_backend = normalize_path(backend / (name or USUAL_FOLDER))
    from_config = normalize_path(config.parent / (name or USUAL_FOLDER))
    if not view.exists(from_backend) and view.exists(from_config):
        return Runtime(from_config, faults)
    return Runtime(from_backend, faults)


def _read_configured_folder(view: DiskView, config: Path) -> str:
    """Return the configured runtime folder, or "". Raises `ValueError` if the file isn't JSON."""
    text, _ = decode(view.read(config).data)
    return str(jsonc.lookup(jsonc.loads(text), ("paths", "runtime_dir")) or "")

"""What a test needs of the system, and the reason for skipping it where that is missing."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile

import pytest

WINDOWS = os.name == "nt"


def _has_links():
    with tempfile.TemporaryDirectory() as folder:
        try:
            os.symlink("a", link := os.path.join(folder, "b"))
        except OSError:
            return False
        return os.path.islink(link)


HAS_LINKS = _has_links()


def posix_only(what):
    return pytest.mark.skipif(WINDOWS, reason=f"Windows has no {what}")


def need_links():
    if not HAS_LINKS:
        pytest.skip("this system makes no symbolic links")


def need_letter_case(world):
    if world.path("../PROJECT").exists():
        pytest.skip("this file system ignores letter case")


def need_git():
    if not shutil.which("git"):
        pytest.skip("git isn't installed")


def python_command(script):
    """A command line that runs a script, quoted as this system's users would."""
    words = [sys.executable, "-c", script]
    return subprocess.list2cmdline(words) if WINDOWS else shlex.join(words)

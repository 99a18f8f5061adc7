"""Starts the program."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence

type PathLike = str | os.PathLike[str]


class Error(Exception):
    """A failure, with the program's own message."""


def command_line(command: str, arguments: Sequence[PathLike], options: Mapping[str, object]) -> list[str]:
    program = shutil.which("soundbite")
    if program is None:
        raise Error("the program soundbite is not on PATH (scripts/install puts it there)")
    flags = [
        f"--{name.replace('_', '-')}={item}"
        for name, value in {"quiet": True, **options}.items()
        for item in (value if isinstance(value, list | tuple) else [value])
        if item is not None
    ]
    return [program, command, *flags, "--", *(os.fspath(path) for path in arguments)]


def failure(stderr: str) -> Error:
    return Error(stderr.strip().removeprefix("soundbite: ") or "soundbite ended without a message")


def run(command: str, arguments: Sequence[PathLike], options: Mapping[str, object]) -> str:
    """Returns what the command prints."""
    done = subprocess.run(
        command_line(command, arguments, options),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode != 0:
        raise failure(done.stderr)
    return done.stdout

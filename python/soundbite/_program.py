"""Starts the program."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from subprocess import DEVNULL, PIPE
from typing import Any

from ._launcher import locate
from ._progress import Log

type PathLike = str | os.PathLike[str]
type Options = Mapping[str, object]

_SECONDS_TO_STOP = 2


def as_flags(options: Options) -> list[str]:
    return [
        f"--{name.replace('_', '-')}={item}"
        for name, value in options.items()
        for item in (value if isinstance(value, list | tuple) else [value])
        if item is not None
    ]


def start(
    command: str,
    arguments: Sequence[PathLike],
    options: Options,
    log: Log,
    **wiring: Any,  # noqa: ANN401
) -> subprocess.Popen[str]:
    """The wiring is more arguments for Popen."""
    program, environment = locate()
    flags = as_flags({**options, "quiet": not log.shown, "progress_every": "250ms"})
    return subprocess.Popen(
        [program, command, *flags, "--", *(os.fspath(path) for path in arguments)],
        env=environment,
        text=True,
        errors="replace",
        **wiring,
    )


def run(command: str, arguments: Sequence[PathLike], options: Options) -> str:
    """Returns what the command prints. If it is interrupted, it stops and keeps its finished work."""
    with Log(options.get("quiet")) as log, tempfile.TemporaryFile("w+", errors="replace") as printed:
        process = start(command, arguments, options, log, stdin=DEVNULL, stdout=printed, stderr=PIPE)
        try:
            for line in process.stderr or ():
                log.write(line)
            process.wait()
        except KeyboardInterrupt:
            # It has mostly had the Ctrl-C too, and a second signal would kill it before it tidies up.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(_SECONDS_TO_STOP)
            raise
        finally:
            stop(process)
        if process.returncode != 0:
            raise log.failure()
        printed.seek(0)
        return printed.read()


def stop(process: subprocess.Popen[str]) -> None:
    process.terminate()
    process.communicate()

"""Shows the program's log."""

import re
import sys
import time
from typing import Self

from ._error import Error

_PROGRESS = re.compile(r".+: (?P<done>[\d.]+)/(?P<total>\d+)(, about \S+ left)?")
_FAILURE = "soundbite: "
# Work that ends sooner than this, in seconds, shows no progress.
_DELAY = 1.0


class Log:
    """Prints notes, redraws one line for each task, and keeps the message of a failure."""

    def __init__(self, quiet: object = None) -> None:
        is_watched = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self.shown = is_watched if quiet is None else not quiet
        self._began = time.monotonic()
        self._drawn = ""
        self._notes: list[str] = []
        self._message: list[str] = []

    def write(self, text: str) -> None:
        for line in text.splitlines():
            if self._message or line.startswith(_FAILURE):
                self._message.append(line)
            elif progress := _PROGRESS.fullmatch(line):
                self._draw(line)
                if progress["done"] == progress["total"]:
                    self._end_line()
            else:
                self._notes.append(line)
                self._end_line()
                self._print(line + "\n")

    def failure(self) -> Error:
        """A program that crashes leaves no message, but its last words may tell why."""
        message = "\n".join(self._message or self._notes).strip().removeprefix(_FAILURE)
        return Error(message or "soundbite ended without a message")

    def _draw(self, line: str) -> None:
        if time.monotonic() - self._began >= _DELAY:
            # A notebook obeys a carriage return, but no code that erases the line.
            self._print("\r" + line.ljust(len(self._drawn)))
            self._drawn = line

    def _end_line(self) -> None:
        if self._drawn:
            self._print("\n")
            self._drawn = ""

    def _print(self, text: str) -> None:
        if self.shown:
            print(text, end="", file=sys.stderr, flush=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._end_line()

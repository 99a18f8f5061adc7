"""A model that stays loaded, in a server of its own."""

import contextlib
import http.client
import json
import socket
import subprocess
import tempfile
import threading
import weakref
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from numpy.typing import ArrayLike

from ._program import Error, PathLike, command_line, failure
from ._samples import as_wav


@dataclass(frozen=True)
class Prediction:
    """A class or a number, or "" where there is no signal. Times are in seconds, if there are any."""

    predicted: str | float
    scores: dict[str, float]
    note: str
    start: float | None = None
    end: float | None = None
    # A model of several targets gives each one its own answer.
    targets: dict[str, Any] | None = None


class Server:
    """`soundbite serve`, on a socket that only this user can open. It ends when this process does."""

    def __init__(self, path: PathLike, options: dict[str, object]) -> None:
        self.folder = tempfile.TemporaryDirectory()
        self.socket = f"{self.folder.name}/socket"
        own = {
            "max_bytes": 1 << 32,
            "max_audio": "4h",
            "max_upload": "1h",
            **options,
            "listen": f"unix:{self.socket}",
            "until_eof": True,
        }
        # In a session of its own, a Ctrl-C that is meant for Python does not stop it.
        self.process = subprocess.Popen(
            command_line("serve", [path], own),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        if not (self.process.stdout and self.process.stdout.readline()):
            raise failure(self.stop())

    def stop(self) -> str:
        """Returns what the program wrote to stderr."""
        self.process.terminate()
        stderr = self.process.communicate()[1]
        self.folder.cleanup()
        return stderr

    def ask(self, method: str, target: str, body: bytes | None = None) -> Any:  # noqa: ANN401 (it is JSON)
        connection = http.client.HTTPConnection("localhost")
        connection.sock = socket.socket(socket.AF_UNIX)
        try:
            connection.sock.connect(self.socket)
            # A server that refuses a body stops reading it, but has answered.
            with contextlib.suppress(BrokenPipeError, ConnectionResetError):
                connection.request(method, target, body)
            response = connection.getresponse()
            answer = json.load(response)
        except (OSError, http.client.HTTPException) as cause:
            raise Error(f"the model's server does not answer: {cause}") from cause
        finally:
            connection.close()
        if response.status != 200:
            raise Error(answer["error"])
        return answer


class Model:
    """A trained model, which is loaded when it is first asked and may be used from several threads."""

    def __init__(self, path: PathLike, **options: object) -> None:
        self.path, self._options = Path(path).absolute(), options
        self._lock = threading.Lock()
        self._server: Server | None = None

    def _loaded(self) -> Server:
        with self._lock:
            if self._server is None:
                self._server = Server(self.path, self._options)
                self._stop = weakref.finalize(self, self._server.stop)
            return self._server

    @property
    def classes(self) -> list[str]:
        """Empty for a regression."""
        return list(self._loaded().ask("GET", "/classes")["classes"] or [])

    def predict(
        self, samples: ArrayLike, rate: int, *, channels: int | None = None, target: str | None = None
    ) -> Prediction:
        """Takes one clip: floats with full level at 1, or int16 or int32.

        Give `channels` if it has more than two, since such an array may as well be a batch of clips.
        Of a model with several targets, `target` keeps one.
        """
        return Prediction(**self._ask({"target": target}, as_wav(samples, rate, channels)))

    def timeline(
        self,
        samples: ArrayLike,
        rate: int,
        window: float | None = None,
        hop: float | None = None,
        events: bool = True,
        *,
        channels: int | None = None,
        target: str | None = None,
    ) -> list[Prediction]:
        """Returns a recording's stretches of one class or, without `events`, its windows.

        Of a model with several targets, `target` keeps one, as events need.
        """
        if not (events or window):
            raise Error("without events, give a window")
        query = {name: f"{seconds:f}s" for name, seconds in (("window", window), ("hop", hop)) if seconds}
        rows = self._ask({**query, "events": events, "target": target}, as_wav(samples, rate, channels))
        return [Prediction(**row) for row in rows]

    def _ask(self, parameters: dict[str, object], wav: bytes) -> Any:  # noqa: ANN401 (it is JSON)
        query = urlencode({name: value for name, value in parameters.items() if value is not None})
        return self._loaded().ask("POST", f"/predict?{query}", wav)

    def close(self) -> None:
        """Frees the model's memory."""
        with self._lock:
            if self._server is not None:
                self._stop()
                self._server = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def load(path: PathLike, **options: object) -> Model:
    """Loads a model file, and keeps it loaded."""
    model = Model(path, **options)
    model._loaded()
    return model

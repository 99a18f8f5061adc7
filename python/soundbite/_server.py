"""The program, kept running with a model or encoders loaded."""

import contextlib
import http.client
import json
import socket
import subprocess
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from subprocess import PIPE, STDOUT
from typing import Any, Self

from ._error import Error
from ._program import Options, PathLike, start, stop
from ._progress import Log


class Server:
    """Its sockets lie in a folder that only this user can open. It ends when this process does."""

    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory()
        # One is that of `soundbite serve`, which takes samples. The other takes the names of files.
        self.socket, self._files_socket = f"{self._folder.name}/socket", f"{self._folder.name}/files"

    @classmethod
    def of_model(cls, path: PathLike, options: Options) -> Self:
        server = cls()
        limits = {"max_bytes": 1 << 32, "max_audio": "4h", "max_upload": "1h"}
        server._start(
            "serve", [path], {**limits, **options, "listen": f"unix:{server.socket}", "until_eof": True}
        )
        return server

    @classmethod
    def of_features(cls, options: Options) -> Self:
        server = cls()
        server._start("serve-features", [], options)
        return server

    def _start(self, command: str, arguments: Sequence[PathLike], options: Options) -> None:
        self._quiet = options.get("quiet")
        with Log(self._quiet) as log:
            # In a session of its own, a Ctrl-C that is meant for Python does not stop it.
            self._process = start(
                command,
                arguments,
                {**options, "files_socket": self._files_socket},
                log,
                stdin=PIPE,
                stdout=PIPE,
                stderr=STDOUT,
                start_new_session=True,
            )
            self.close = weakref.finalize(self, _close, self._process, self._folder)
            try:
                self._wait_until_ready(log)
            except BaseException:
                self.close()
                raise

    def _wait_until_ready(self, log: Log) -> None:
        for line in self._process.stdout or ():
            if line.startswith("Listening on "):
                return
            log.write(line)
        raise log.failure()

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def ask(self, method: str, target: str, body: bytes | None = None) -> Any:  # noqa: ANN401 (it is JSON)
        """Makes a request of the service."""
        with _request(self.socket, method, target, body) as response:
            answer = json.load(response)
        if response.status != 200:
            raise Error(answer["error"])
        return answer

    def ask_about(self, files: list[str], question: Options | None = None) -> tuple[Any, bytes]:
        """Returns the answer, and the values that follow it. Hanging up stops the work."""
        body = json.dumps({"inputs": files, "question": question}).encode()
        with Log(self._quiet) as log, _request(self._files_socket, "POST", "/", body) as response:
            for line in response:
                match json.loads(line):
                    case {"log": text}:
                        log.write(text)
                    case {"error": message}:
                        raise Error(message)
                    case {"answer": answer}:
                        return answer, response.read()
        raise Error("the program ended without an answer")


def _close(process: subprocess.Popen[str], folder: tempfile.TemporaryDirectory[str]) -> None:
    stop(process)
    folder.cleanup()


@contextlib.contextmanager
def _request(path: str, method: str, target: str, body: bytes | None) -> Iterator[http.client.HTTPResponse]:
    connection = http.client.HTTPConnection("localhost")
    connection.sock = socket.socket(socket.AF_UNIX)
    try:
        connection.sock.connect(path)
        # A server that refuses a body stops reading it, but has answered.
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            connection.request(method, target, body)
        with connection.getresponse() as response:
            yield response
    except (OSError, http.client.HTTPException) as cause:
        raise Error(f"the program does not answer: {cause}") from cause
    finally:
        connection.close()

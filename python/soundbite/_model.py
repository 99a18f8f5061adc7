"""A model that stays loaded, in a server of its own."""

import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from ._error import Error
from ._inputs import Clip, Clips, as_files, as_list, check_one_each, is_many, is_path
from ._program import Options, PathLike
from ._samples import as_wav
from ._server import Server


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


class Model:
    """A trained model, which is loaded when it is first asked and may be used from several threads.

    A pickle holds its path and options, and not its content.
    """

    def __init__(self, path: PathLike, **options: object) -> None:
        is_builtin = isinstance(path, str) and path.startswith("builtin:")
        self.path: PathLike = path if is_builtin else Path(path).absolute()
        self._options = options
        self._lock = threading.Lock()
        self._server: Server | None = None

    def __reduce__(self) -> tuple[Callable[[], Self], tuple[()]]:
        return functools.partial(type(self), self.path, **self._options), ()

    def __repr__(self) -> str:
        return f"Model({str(self.path)!r})"

    def _loaded(self) -> Server:
        with self._lock:
            if self._server is None or not self._server.is_running:
                self._server = Server.of_model(self.path, self._options)
            return self._server

    @property
    def classes(self) -> list[str]:
        """Empty for a regression."""
        return list(self._loaded().ask("GET", "/classes")["classes"] or [])

    def predict(
        self,
        samples: Clip | Clips,
        rate: int | None = None,
        *,
        channels: int | None = None,
        target: str | None = None,
    ) -> Any:  # noqa: ANN401 (one or a list, as the input is)
        """Returns the Prediction of one clip, or a list of those of a list or a table of clips.

        A clip is a file's path, or an array at `rate`: floats with full level at 1, or int16 or int32.
        Give `channels` if an array has more than two, since it may as well be a batch of clips.
        Of a model with several targets, `target` keeps one.
        """
        if not (is_many(samples) or is_path(samples)):
            # The service joins into batches the clips that threads send it one by one.
            query = urlencode({"target": target} if target else {})
            wav = as_wav(samples, rate, channels)
            return Prediction(**self._loaded().ask("POST", f"/predict?{query}", wav))
        clips = as_list(samples) if is_many(samples) else [samples]
        predictions = self._ask(clips, rate, channels, {"target": target})
        check_one_each(len(predictions), clips)
        return predictions if is_many(samples) else predictions[0]

    def timeline(
        self,
        samples: Clip | Clips,
        rate: int | None = None,
        window: float | None = None,
        hop: float | None = None,
        events: bool = True,
        *,
        channels: int | None = None,
        target: str | None = None,
        threshold: float | None = None,
        max_gap: float | None = None,
        min_duration: float | None = None,
    ) -> list[Any]:
        """Returns a recording's stretches of one class or, without `events`, its windows.

        A recording is what `predict` takes for a clip. For several, it returns a list of timelines.
        Of a model with several targets, `target` keeps one, as events need.
        An event needs a score of `threshold`, outlasts gaps of `max_gap` seconds, and lasts `min_duration`.
        """
        if not (events or window):
            raise Error("without events, give a window")
        question = {
            "window": _nanoseconds(window),
            "hop": _nanoseconds(hop),
            "events": bool(events),
            "threshold": threshold,
            "maxGap": _nanoseconds(max_gap),
            "minDuration": _nanoseconds(min_duration),
            "target": target,
        }
        if not is_many(samples):
            return self._ask([samples], rate, channels, question)
        recordings = as_list(samples)
        return [self._ask(recordings[i : i + 1], rate, channels, question) for i in range(len(recordings))]

    def _ask(
        self, clips: Clips, rate: int | None, channels: int | None, question: Options
    ) -> list[Prediction]:
        if len(clips) == 0:
            return []
        with as_files(clips, rate, channels) as files:
            rows, _ = self._loaded().ask_about(files, question)
        return [_prediction(row) for row in rows]

    def close(self) -> None:
        """Frees the model's memory."""
        with self._lock:
            if self._server is not None:
                self._server.close()
                self._server = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _prediction(row: dict[str, Any]) -> Prediction:
    """Leaves out what names the clip, which the caller knows."""
    return Prediction(**{field.name: row[field.name] for field in fields(Prediction) if field.name in row})


def _nanoseconds(seconds: float | None) -> int:
    return round((seconds or 0) * 1e9)


def load(path: PathLike, **options: object) -> Model:
    """Loads a model, such as "eating.model" or "builtin:eating", and keeps it loaded."""
    model = Model(path, **options)
    model._loaded()
    return model

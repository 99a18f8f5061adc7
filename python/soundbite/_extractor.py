"""Features as a scikit-learn transformer."""

import os
import threading
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from ._error import Error
from ._inputs import Clips, as_files, as_list, check_one_each, is_path
from ._program import Options, PathLike, as_flags
from ._server import Server

# scikit-learn clones an estimator for each fold, so the encoders belong to the process.
# These are the servers that were last used, the oldest first.
_servers: dict[tuple[object, ...], Server] = {}
_servers_lock = threading.Lock()
_MOST_SERVERS = 4


class Extractor(TransformerMixin, BaseEstimator):
    """Turns clips into a row of features each. It learns nothing, so it needs no `fit`.

    `encoder`, `features` and `pool` are the flags of `soundbite extract`, and `options` holds any others,
    as in `{"device": "cpu"}`. Several feature sets stand side by side. `rate` is that of arrays, in Hz, and
    `channels` their number of channels if that is over two. Folds share their work through the cache.
    """

    def __init__(
        self,
        encoder: PathLike | list[PathLike] | None = None,
        features: str | list[str] | None = None,
        pool: str = "meanstd",
        rate: int | None = None,
        *,
        channels: int | None = None,
        options: Options | None = None,
    ) -> None:
        self.encoder = encoder
        self.features = features
        self.pool = pool
        self.rate = rate
        self.channels = channels
        self.options = options

    def fit(self, X: Clips | ArrayLike, y: object = None) -> Self:
        _check_list(X)
        return self

    def transform(self, X: Clips | ArrayLike) -> NDArray[np.float32]:
        """Takes a list of paths or arrays, an array with a clip in each row, or a table of files."""
        _check_list(X)
        clips = as_list(X)
        if len(clips) == 0:
            return np.empty((0, len(self.get_feature_names_out())), np.float32)
        _, values = self._extract(clips, self.rate, self.channels)
        return values

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Returns the names of the columns, which are those in `soundbite extract --format csv`."""
        rate = 16000
        second_of_noise = np.random.default_rng(0).uniform(-0.1, 0.1, rate)
        names, _ = self._extract([second_of_noise], rate, None)
        return np.array(names, dtype=object)

    def close(self) -> None:
        """Frees the encoders' memory, until an Extractor with these settings is next used."""
        with _servers_lock:
            _servers.pop(_identity(self._flags()), None)

    def _extract(
        self, clips: Clips, rate: int | None, channels: int | None
    ) -> tuple[list[str], NDArray[np.float32]]:
        with as_files(clips, rate, channels) as files:
            names, data = _server_for(self._flags()).ask_about(files)
        values = np.frombuffer(data, np.float32).reshape(-1, len(names))
        check_one_each(len(values), clips)
        return names, values.copy()  # which can be written to

    def _flags(self) -> dict[str, Any]:
        if self.pool not in ("mean", "meanstd"):
            raise Error(
                f"pool is mean or meanstd, not {self.pool!r} (soundbite.extract gives chunks and frames)"
            )
        return {"encoder": self.encoder, "features": self.features, "pool": self.pool, **(self.options or {})}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        # Clips differ in length, so there is no number of features to check.
        tags.no_validation = True
        tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _check_list(clips: object) -> None:
    if issparse(clips):
        raise TypeError("a sparse matrix holds no clips")  # the kind of error that scikit-learn expects
    if is_path(clips) or (isinstance(clips, np.ndarray) and clips.ndim == 1 and clips.dtype.kind in "fi"):
        raise Error("an Extractor takes a list of clips (put this one in a list)")


def _server_for(options: dict[str, Any]) -> Server:
    """A server stops once it is dropped from here, and its last call has ended."""
    identity = _identity(options)
    with _servers_lock:
        server = _servers.pop(identity, None)
        if server is None or not server.is_running:
            server = Server.of_features(options)
        _servers[identity] = server
        for oldest in list(_servers)[:-_MOST_SERVERS]:
            del _servers[oldest]
        return server


def _identity(options: dict[str, Any]) -> tuple[object, ...]:
    """Changes too when an encoder's files are written again."""
    encoders = [Path(flag.rpartition("=")[2]) for flag in as_flags({"encoder": options["encoder"]})]
    files = [file for encoder in encoders for file in (encoder, *encoder.glob("*")) if file.exists()]
    return (os.getcwd(), *as_flags(options), *sorted(file.stat().st_mtime_ns for file in files))

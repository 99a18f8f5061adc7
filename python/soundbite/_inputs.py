"""Turns tables, paths and arrays into files that the program reads."""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ._error import Error
from ._program import PathLike
from ._samples import as_wav

type Corpus = pd.DataFrame | PathLike
type Clip = PathLike | ArrayLike
type Clips = pd.DataFrame | Sequence[Clip]


def as_path(corpus: Corpus, folder: PathLike) -> PathLike:
    """Writes a table into the folder as a manifest, named by its content so that it replaces no other."""
    if not isinstance(corpus, pd.DataFrame):
        return corpus
    table = corpus.reset_index() if "file" in corpus.index.names else corpus
    if "file" not in table:
        raise Error(f"the table has no file column, only {', '.join(map(str, table))} (rename one)")
    times = {
        str(name): column.dt.total_seconds() for name, column in table.select_dtypes("timedelta").items()
    }
    content = (
        table.assign(file=table["file"].map(os.path.abspath, na_action="ignore"), **times)
        .to_csv(index=False)
        .encode()
    )
    path = Path(folder, f"table-{hashlib.sha256(content).hexdigest()[:12]}.csv")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def as_paths(corpora: Corpus | Iterable[Corpus], folder: PathLike) -> list[PathLike]:
    if isinstance(corpora, pd.DataFrame | str | os.PathLike):
        corpora = [corpora]
    return [as_path(corpus, folder) for corpus in corpora]


def is_path(clip: object) -> bool:
    return isinstance(clip, str | os.PathLike)


def is_many(clips: object) -> bool:
    """Tells a collection of clips from one clip, which may be a plain list of numbers or of channels."""
    if isinstance(clips, pd.DataFrame):
        return "file" in [*clips.columns, *clips.index.names]
    if isinstance(clips, np.ndarray | pd.Series | pd.Index):
        return clips.dtype.kind in "OUT"
    if isinstance(clips, list | tuple):
        return not clips or is_path(clips[0]) or getattr(clips[0], "ndim", 0) > 0
    return isinstance(clips, Iterator)


def as_list(clips: Any) -> Clips:  # noqa: ANN401 (anything that holds clips)
    """Keeps a table with a file column, whose rows may be stretches. Of other tables, a row is a clip."""
    if isinstance(clips, pd.DataFrame) and is_many(clips):
        return clips
    if getattr(clips, "ndim", 0) == 2:
        clips = np.asarray(clips)
        # One column holds paths or arrays, as from a ColumnTransformer.
        return list(clips[:, 0] if clips.shape[1] == 1 and is_many(clips) else clips)
    return list(clips)


@contextlib.contextmanager
def as_files(clips: Clips, rate: int | None, channels: int | None) -> Iterator[list[str]]:
    """Lends a file for each clip, or one manifest for a table of them."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            if isinstance(clips, pd.DataFrame):
                yield [os.fspath(as_path(clips, folder))]
            else:
                yield [
                    _as_file(clip, rate, channels, Path(folder, f"clip {i}")) for i, clip in enumerate(clips)
                ]
        except Error as error:
            # An array is then known by its place in the list.
            raise Error(str(error).replace(folder + os.sep, "")) from None


def _as_file(clip: Clip, rate: int | None, channels: int | None, spare: Path) -> str:
    if isinstance(clip, str | os.PathLike):
        if os.path.isdir(clip):
            raise Error(f"{clip} is a folder (give a list of its files)")
        return str(Path(clip).absolute())
    try:
        spare.write_bytes(as_wav(clip, rate, channels))
    except Error as error:
        raise Error(f"{spare}: {error}") from None
    return str(spare)


def check_one_each(answers: int, clips: Clips) -> None:
    if answers != len(clips):
        raise Error(
            f"{len(clips)} paths hold {answers} clips (give audio files, or read a manifest as a table)"
        )

"""The commands that search long recordings."""

import io
import tempfile
from collections.abc import Iterable

import pandas as pd

from ._error import Error
from ._inputs import Corpus, as_paths
from ._model import Model
from ._program import Options, PathLike, run

type Corpora = Corpus | Iterable[Corpus]


def meals(
    recordings: Corpora,
    *,
    model: Model | PathLike | None = None,
    food: Model | PathLike | None = None,
    **options: object,
) -> pd.DataFrame:
    """Returns a row for each meal: file, start, end, eating_seconds and, given that model, food."""
    models = {
        flag: given.path if isinstance(given, Model) else given
        for flag, given in (("model", model), ("food", food))
    }
    with tempfile.TemporaryDirectory() as scratch:
        return _table("meals", as_paths(recordings, scratch), options | models)


def find(recordings: Corpora, like: Corpora, **options: object) -> pd.DataFrame:
    """Returns the stretches that are most like some examples, the best first: file, start, end and score."""
    with tempfile.TemporaryDirectory() as scratch:
        return _table("find", as_paths(recordings, scratch), options | {"like": as_paths(like, scratch)})


def _table(command: str, recordings: list[PathLike], options: Options) -> pd.DataFrame:
    if options.get("out"):
        raise Error(f"{command} returns its table (save that with to_csv, and leave out `out`)")
    printed = run(command, recordings, {**options, "format": "csv"})
    # Named, so that a table with no rows has them too, and a file called NA or 007 stays as it is.
    types = dict.fromkeys(["start", "end", "eating_seconds", "score"], "float") | {
        "file": "str",
        "food": "str",
    }
    return pd.read_csv(io.StringIO(printed), dtype=types, keep_default_na=False, na_values=[""])

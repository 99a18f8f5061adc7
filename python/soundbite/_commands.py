"""The commands that take a corpus."""

import json
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._error import Error
from ._inputs import Corpus, as_path, as_paths
from ._model import Model
from ._program import PathLike, run


@dataclass(frozen=True)
class Evaluation:
    """What `evaluate` found: its printed summary, results.json and predictions.csv."""

    summary: str
    results: dict[str, Any] = field(repr=False)
    predictions: pd.DataFrame = field(repr=False)

    @property
    def score(self) -> float:
        """The headline: UAR in per cent, or concordance."""
        headline = self.results["headline"]
        return float((headline.get("score") or headline["test"])["value"])


def extract(
    inputs: Corpus | Sequence[PathLike], **options: object
) -> dict[str, NDArray[np.float32] | list[NDArray[np.float32]]]:
    """Returns each feature set by name, in the order of the clips.

    A set is an array with a row for each clip or, by chunks or frames, a list with an array for each.
    """
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "features")
        run("extract", as_paths(inputs, scratch), {**options, "out": out, "format": "npy"})
        catalogue = json.loads((out / "features.json").read_text())
        if catalogue.get("skipped"):  # the rows would no longer be those of the clips
            raise Error("\n".join(clip["cause"] for clip in catalogue["skipped"]))
        sets: dict[str, NDArray[np.float32] | list[NDArray[np.float32]]] = {}
        for described in catalogue["features"]:
            values = np.load(out / described["file"])
            first_rows = pd.read_csv(out / described["index"])["row"].to_numpy()
            one_row_each = catalogue["pool"].startswith("mean") and len(values) == len(first_rows)
            sets[described["name"]] = values if one_row_each else np.split(values, first_rows[1:])
        return sets


def evaluate(corpus: Corpus, out: PathLike | None = None, **options: object) -> Evaluation:
    """Scores a system on speakers that it has not heard. The run's files are kept in `out`, if given."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(out or scratch)
        summary = run("evaluate", [as_path(corpus, folder)], {**options, "out": folder})
        names = dict.fromkeys(["file", "speaker", "fold", "label", "predicted", "note"], "str")
        predictions = pd.read_csv(
            folder / "predictions.csv", dtype=names, keep_default_na=False, na_values=[""]
        )
        return Evaluation(summary, json.loads((folder / "results.json").read_text()), predictions)


def train(corpus: Corpus, out: PathLike, **options: object) -> Model:
    """Fits one model on a whole corpus, and writes it to `out`."""
    with tempfile.TemporaryDirectory() as scratch:
        run("train", [as_path(corpus, scratch)], {**options, "out": out})
    return Model(out, **{name: options[name] for name in ("device", "threads") if name in options})

"""Drives the program soundbite: the wheel's own, or else the one on PATH.

Keyword arguments are the program's flags: `inner_folds=3` is `--inner-folds 3`, and a list repeats its flag.
Long work shows its progress in a notebook or a terminal, unless `quiet=True`.
"""

# The wheel's command passes through here, and must not wait for pandas or scikit-learn.
lazy from ._commands import Evaluation, evaluate, extract, train
lazy from ._error import Error
lazy from ._extractor import Extractor
lazy from ._model import Model, Prediction, load
lazy from ._recordings import find, meals

__all__ = [
    "Error",
    "Evaluation",
    "Extractor",
    "Model",
    "Prediction",
    "evaluate",
    "extract",
    "find",
    "load",
    "meals",
    "train",
]

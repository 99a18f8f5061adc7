"""Drives the program soundbite, which must be on PATH.

Keyword arguments are the program's flags: `inner_folds=3` is `--inner-folds 3`, and a list repeats its flag.
"""

from ._commands import Evaluation, evaluate, extract, train
from ._model import Model, Prediction, load
from ._program import Error

__all__ = ["Error", "Evaluation", "Model", "Prediction", "evaluate", "extract", "load", "train"]

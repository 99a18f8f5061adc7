"""What the peers of scripts/bench share: reading a corpus."""

import csv
from pathlib import Path
from typing import BinaryIO

import numpy as np
import numpy.typing as npt
import soundfile
import soxr

RATE = 16000

Samples = npt.NDArray[np.float32]


def read_manifest(corpus: Path) -> list[dict[str, str]]:
    """Return the rows of a folder's manifest.csv, with `file` made absolute."""
    with (corpus / "manifest.csv").open(newline="") as stream:
        return [row | {"file": str(corpus / row["file"])} for row in csv.DictReader(stream)]


def read_audio(path: str | BinaryIO) -> Samples:
    """Return a file as mono samples at RATE."""
    channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    mono: Samples = channels.mean(axis=1)
    return mono if rate == RATE else soxr.resample(mono, rate, RATE)

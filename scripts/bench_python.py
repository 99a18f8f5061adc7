"""Compares the processor time of Python's lists with the command's, on 1,000 clips of 1 s cut from a corpus.

    python scripts/bench_python.py CORPUS MODEL ENCODER FEATURES

It needs the soundbite package and soundfile. Loading the encoder is counted, and Python's imports are not.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from soundbite import Extractor, Model

CLIPS, RATE, REPEATS = 1000, 16000, 3


def seconds_of(corpus: Path) -> Iterator[np.ndarray]:
    for name in pd.read_csv(corpus / "manifest.csv")["file"]:
        samples, rate = soundfile.read(corpus / name, dtype="int16")
        assert rate == RATE, name
        yield from samples[: len(samples) // RATE * RATE].reshape(-1, RATE)


def processor_time(work: Callable[[], object]) -> float:
    """Counts this process and the children that have ended."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def compare(arrays: list[np.ndarray], folder: str, model: str, encoder: str, features: str) -> None:
    paths = [f"{folder}/{i}.wav" for i in range(len(arrays))]
    for path, samples in zip(paths, arrays, strict=True):
        soundfile.write(path, samples, RATE)

    def command(*arguments: str) -> None:
        subprocess.run(
            ["soundbite", *arguments, "--no-cache", "--quiet", *paths], check=True, capture_output=True
        )

    def transform(clips: object) -> None:
        extractor = Extractor(encoder, features, rate=RATE, options={"no_cache": True})
        extractor.transform(clips)
        extractor.close()

    def predict(clips: object) -> None:
        with Model(model, no_cache=True) as loaded:
            loaded.predict(clips, RATE)

    extract = ["extract", f"--encoder={encoder}", f"--features={features}", f"--out={folder}/out"]
    ways = {
        "soundbite extract": lambda: command(*extract),
        "Extractor, paths": lambda: transform(paths),
        "Extractor, arrays": lambda: transform(arrays),
        "soundbite predict": lambda: command("predict", model),
        "Model, paths": lambda: predict(paths),
        "Model, arrays": lambda: predict(arrays),
    }
    rounds = [{name: processor_time(way) for name, way in ways.items()} for _ in range(REPEATS)]
    for name in ways:
        times = [each[name] for each in rounds]
        print(f"{name:20}{statistics.median(times):6.2f} s ({min(times):.2f} to {max(times):.2f})")


def main() -> None:
    corpus, model, encoder, features = sys.argv[1:]
    arrays = list(itertools.islice(seconds_of(Path(corpus)), CLIPS))
    assert len(arrays) == CLIPS, "the corpus is too short"
    with tempfile.TemporaryDirectory() as folder:
        compare(arrays, folder, model, encoder, features)


if __name__ == "__main__":
    main()

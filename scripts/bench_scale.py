"""Times soundbite alone on inputs far from the usual size. All of them are synthetic.

Usage: bench_scale.py [PATTERN]    all cases, or those whose name holds PATTERN
"""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from bench import timed
from bench_features import FIVE_TAPS
from bench_setup import PLAIN, ROOT, Command, write_csv

SAMPLE = ROOT / "examples/eating"
FIVE = ["--encoder", ROOT / "build/glu-full.bin", "--features", FIVE_TAPS, "--pool", "chunks"]
WHISPER = ["--encoder", "openai/whisper-tiny@trimmed", "--features", "all"]


def recordings(name: str, count: int, seconds: int, rate: int = 16000, channels: int = 1) -> Path:
    """Write a corpus of stretches of the sample's speech, in faint noise."""
    speech = np.concatenate([soundfile.read(path)[0] for path in sorted(SAMPLE.glob("audio/*"))])
    random = np.random.default_rng(count)
    rows = [(f"{i}.wav", i % 20, i % 7) for i in range(count)]
    folder = write_csv(Path(name, "manifest.csv"), "file,speaker,label", rows).parent
    for file, *_ in rows:
        with soundfile.SoundFile(folder / file, "w", rate, channels) as stream:
            for first in random.integers(len(speech) - rate, size=seconds):
                stream.write(speech[first : first + rate, None] + random.normal(0, 1e-3, (rate, channels)))
    return folder


def table(rows: int, speakers: int, width: int, classes: int = 7) -> list[object]:
    """Write features that depend on class and speaker, and return the words that name them."""
    random, folder, clips = np.random.default_rng(rows), Path(f"table{rows}"), np.arange(rows)
    labels, voices = random.integers(classes, size=rows), clips % speakers
    x = random.normal(size=(classes, width))[labels] / 10 + random.normal(size=(speakers, width))[voices] / 3
    names = [f"{i}.wav" for i in clips]
    write_csv(folder / "manifest.csv", "file,speaker,label", zip(names, voices, labels, strict=True))
    write_csv(folder / "index.csv", "file,start,end,row,rows", ((names[i], 0, "", i, 1) for i in clips))
    np.save(folder / "x.npy", (x + random.normal(size=x.shape)).astype(np.float32))
    return [folder, "--features", f"file({folder}/x.npy)"]


def cases() -> Iterator[tuple[str, Command]]:
    yield "one 1 s clip, five taps", ["extract", recordings("one", 1, 1), *FIVE]
    for count in (1000, 10000):
        many = recordings(f"many{count}", count, 1)
        yield f"{count} clips of 1 s, five taps", ["extract", many, *FIVE]
        yield f"{count} clips of 1 s, corpus check", ["corpus", "check", many]
        for kind in ("npy", "csv", "arff", "parquet"):
            yield (
                f"{count} clips of 1 s, acoustic as {kind}",
                ["extract", many, "--features=acoustic", "--format", kind],
            )
        for features in ("boaw(lld)", "fisher(lld)"):
            yield (
                f"{count} clips of 1 s, train {features}",
                ["train", many, "--features", features, "--classifier=ridge(alpha=1)"],
            )
    stereo = recordings("stereo", 100, 15, 48000, 2)
    yield "25 min of 48 kHz stereo, five taps", ["extract", stereo, *FIVE]
    long = recordings("long", 1, 3 * 3600)
    yield "3 hours in one file, five taps", ["extract", long, *FIVE]
    yield "3 hours in one file, whisper-tiny", ["extract", long, *WHISPER]
    yield "3 hours in one file, acoustic", ["extract", long, "--features=acoustic"]
    yield "200 speakers, 4000 x 500, evaluate ridge", ["evaluate", *table(4000, 200, 500)]
    yield "100000 x 16, evaluate ridge", ["evaluate", *table(100000, 20, 16)]
    yield "2000 x 16 in 500 classes, evaluate ridge", ["evaluate", *table(2000, 20, 16, 500)]
    yield "2500 x 9216, evaluate svm", ["evaluate", *table(2500, 20, 9216), "--classifier=svm"]
    for rows in (5000, 50000):
        words = table(rows, 200, 500)
        yield f"{rows} x 500, evaluate ridge in 5 folds", ["evaluate", *words, "--split=kfold:5"]
        for classifier in ("svm(c=0.01)", "smo", "svr", "pls(components=16)", "rnn2(epochs=10)"):
            yield f"{rows} x 500, train {classifier}", ["train", *words, "--classifier", classifier]


def main(pattern: str = "") -> None:
    for number, (name, words) in enumerate(cases()):
        if pattern in name:
            out = [] if words[0] == "corpus" else ["--out", f"out{number}"]
            plain = PLAIN if words[0] in ("train", "evaluate") else []
            timing = timed([ROOT / "bin/soundbite", *words, *plain, *out, "--no-cache", "--quiet"])
            print(f"| {name} | {timing.seconds:.1f} | {timing.peak_gib:.1f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="soundbite-bench-") as work:
        os.chdir(work)
        main(*sys.argv[1:])

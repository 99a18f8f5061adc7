"""Makes a synthetic corpus of any length, for timing, from joined clips of the sample and faint noise."""

import argparse
import csv
import itertools
import wave
from collections import defaultdict
from pathlib import Path

import numpy as np
import numpy.typing as npt

RATE, SPEAKERS, NOISE = 16000, 10, 1e-3

Samples = npt.NDArray[np.float32]


def read_sample(sample: Path, waves: Path) -> dict[tuple[str, str], list[Samples]]:
    """Return the clips of each voice and label."""
    frames, clips = np.load(waves / "wave.npy"), defaultdict(list)
    with (sample / "manifest.csv").open() as manifest, (waves / "index.csv").open() as index:
        for clip, line in zip(csv.DictReader(manifest), csv.DictReader(index), strict=True):
            rows = frames[int(line["row"]) :][: int(line["rows"])]
            clips[clip["speaker"], clip["label"]].append(rows.ravel())
    return clips


def write_wav(path: Path, samples: Samples) -> None:
    with wave.open(str(path), "wb") as stream:
        stream.setparams((1, 2, RATE, 0, "NONE", ""))
        stream.writeframes((32767 * samples.clip(-1, 1)).astype("<i2").tobytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path)
    parser.add_argument("waves", type=Path, help="the sample's extract of --features wave --pool frames")
    parser.add_argument("minutes", type=float)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()

    clips, random = read_sample(args.sample, args.waves), np.random.default_rng(0)
    voices, labels = (sorted(set(column)) for column in zip(*clips, strict=True))
    args.out.mkdir(parents=True)
    lines, left = ["file,speaker,label"], args.minutes * 60 * RATE
    for speaker, label in itertools.cycle(itertools.product(range(SPEAKERS), labels)):
        if left <= 0:
            break
        own = clips[voices[speaker % len(voices)], label]
        samples = np.concatenate([own[i] for i in random.permutation(len(own))[: random.integers(1, 4)]])
        name = f"{len(lines)}.wav"
        write_wav(args.out / name, samples + NOISE * random.standard_normal(len(samples), np.float32))
        lines.append(f"{name},speaker{speaker},{label}")
        left -= len(samples)
    (args.out / "manifest.csv").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()

"""Makes a corpus to train a detector on, and a long synthetic recording with its true timeline.

usage: simulate_lunch.py DATA OUT SEED, where DATA holds chewing/, librispeech/, emodb/ and sounds/.
Training gets half of the chewing recordings, and librispeech's speakers. The recording mixes the other
half with emodb's speakers and real backgrounds, and its chewing lies 10 dB under the speech.
"""

import csv
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

RATE = 16000
SCENES = 48
BACKGROUNDS = {"rain", "sea_waves", "helicopter", "chainsaw"}
Samples = NDArray[np.float64]


def rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "manifest.csv").open() as manifest:
        listed = [{**row, "file": str(folder.resolve() / row["file"])} for row in csv.DictReader(manifest)]
    return [row for row in listed if Path(row["file"]).exists()]


def read(row: dict[str, str]) -> Samples:
    command = [
        "lib/soundbite/ffmpeg",
        "-v",
        "error",
        "-i",
        row["file"],
        "-ac",
        "1",
        "-ar",
        str(RATE),
        "-f",
        "f64le",
        "-",
    ]
    return np.frombuffer(subprocess.run(command, check=True, capture_output=True).stdout)


def draw(random: np.random.Generator, pool: list[dict[str, str]], length: int, decibels: float) -> Samples:
    """Joins random recordings, at one level."""
    samples = np.zeros(0)
    while len(samples) < length:
        samples = np.concatenate([samples, read(pool[random.integers(len(pool))])])
    start = random.integers(len(samples) - length + 1)
    part = samples[start : start + length]
    return np.asarray(part / np.sqrt(np.mean(part**2)) * 10 ** (decibels / 20))


def main(data: Path, out: Path, seed: int) -> None:
    out.mkdir(parents=True, exist_ok=True)
    chewing, speech = rows(data / "chewing"), rows(data / "emodb")
    noises = [row for row in rows(data / "sounds") if row["label"] in BACKGROUNDS]
    with (out / "manifest.csv").open("w") as manifest:
        table = csv.writer(manifest)
        table.writerow(["file", "speaker", "label"])
        table.writerows([row["file"], row["speaker"], "eating"] for row in chewing[::2])
        table.writerows([row["file"], row["speaker"], "speech"] for row in rows(data / "librispeech"))

    random, scenes, at = np.random.default_rng(seed), [], 0.0
    bouts: list[tuple[float, float]] = []
    for scene in random.permutation(SCENES):
        length, speaking, eating = int(random.uniform(6, 16) * RATE), scene % 2 == 1, scene % 4 >= 2
        samples = draw(random, noises, length, random.uniform(-60, -44))
        if speaking:
            samples = samples + draw(random, speech, length, -24)
        if eating:
            samples = samples + draw(random, chewing[1::2], length, -34)
            start = bouts.pop()[0] if bouts and bouts[-1][1] == at else at  # eating goes on across scenes
            bouts.append((start, at + length / RATE))
        scenes.append(samples)
        at += length / RATE
    with wave.open(str(out / "lunch.wav"), "wb") as recording:
        recording.setparams((1, 2, RATE, 0, "NONE", ""))
        recording.writeframes((np.clip(np.concatenate(scenes), -1, 1) * 32767).astype("<i2").tobytes())
    (out / "lunch.txt").write_text("".join(f"{start:.3f}\t{end:.3f}\teating\n" for start, end in bouts))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]))

"""Scores a program's models under degradations that share no code with it.

Usage: robustness.py CORPUS NOISE WORK PROGRAM [TRAINING FLAGS...]

CORPUS and NOISE are folders with a manifest.csv. It writes every third clip under each condition into WORK,
unless that is done. Then it trains with each speaker left out, predicts that speaker's clips, and prints each
condition's UAR. It needs numpy, pandas, scipy, scikit-learn, soundfile and pyroomacoustics.
"""

import io
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyroomacoustics
import soundfile
from scipy import signal
from sklearn.metrics import balanced_accuracy_score

RATE = 16000
random = np.random.default_rng(0)


def read(path: Path) -> np.ndarray:
    samples, rate = soundfile.read(path, always_2d=True)
    return signal.resample_poly(samples.mean(axis=1), RATE, rate)


def below(sound: np.ndarray, clip: np.ndarray, decibels: float) -> np.ndarray:
    return sound * clip.std() / sound.std() * 10 ** (-decibels / 20)


def background(noises: list[np.ndarray], length: int) -> np.ndarray:
    """Starts at a recording's loudest sample, as many are mostly silence."""
    noise = noises[random.integers(len(noises))]
    return np.resize(np.roll(noise, length // 4 - np.abs(noise).argmax()), length)


def pauses(clip: np.ndarray, noises: list[np.ndarray]) -> np.ndarray:
    """3 s before and after, and 2 s in the middle, with hiss and a real background 40 dB down."""
    first, second = np.array_split(clip, 2)
    paused = np.concatenate([np.zeros(3 * RATE), first, np.zeros(2 * RATE), second, np.zeros(3 * RATE)])
    hiss = below(random.normal(size=len(paused)), clip, 40)
    return paused + hiss + below(background(noises, len(paused)), clip, 40)


def telephone(clip: np.ndarray) -> np.ndarray:
    """300 to 3400 Hz, and GSM 06.10."""
    line = signal.sosfilt(signal.butter(4, [300, 3400], "bandpass", fs=RATE, output="sos"), clip)[::2]
    coded = io.BytesIO()
    soundfile.write(coded, line.clip(-1, 1), RATE // 2, "GSM610", format="WAV")
    return signal.resample_poly(soundfile.read(io.BytesIO(coded.getvalue()), frames=len(line))[0], 2, 1)


def impulse_response() -> np.ndarray:
    """A shoebox with a reverberation time of 0.5 to 0.8 s, heard from anywhere in it."""
    size = random.uniform([4, 4, 2.5], [9, 7, 3.5])
    absorption, order = pyroomacoustics.inverse_sabine(random.uniform(0.5, 0.8), size)
    walls = pyroomacoustics.Material(absorption)
    box = pyroomacoustics.ShoeBox(size, RATE, materials=walls, max_order=min(order, 50))
    box.add_source(size * random.uniform(0.15, 0.85, 3)).add_microphone(size * random.uniform(0.15, 0.85, 3))
    box.compute_rir()
    return box.rir[0][0]


def room(clip: np.ndarray, responses: list[np.ndarray]) -> np.ndarray:
    return below(signal.fftconvolve(clip, responses[random.integers(len(responses))]), clip, 0)


def degrade(corpus: Path, noise: Path, work: Path) -> None:
    noises = [read(noise / file) for file in pd.read_csv(noise / "manifest.csv")["file"]]
    responses = [impulse_response() for _ in range(12)]
    conditions: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "clean": lambda clip: clip,
        "pauses": lambda clip: pauses(clip, noises),
        "telephone": telephone,
        "noise": lambda clip: clip + below(background(noises, len(clip)), clip, 15),
        "room": lambda clip: room(clip, responses),
        "long": lambda clip: np.tile(clip, 5),
    }
    work.mkdir(parents=True, exist_ok=True)
    rows = []
    for row in pd.read_csv(corpus / "manifest.csv", dtype=str)[::3].itertuples():
        clip = read(corpus / row.file)
        for name, condition in conditions.items():
            rows.append((f"{name}-{Path(row.file).stem}.wav", row.speaker, row.label, name))
            soundfile.write(work / rows[-1][0], condition(clip), RATE, "FLOAT")
    manifest = pd.DataFrame(rows, columns=["file", "speaker", "label", "condition"])
    manifest.to_csv(work / "manifest.csv", index=False)


def main(corpus: Path, noise: Path, work: Path, program: str, flags: list[str]) -> None:
    if not (work / "manifest.csv").exists():
        degrade(corpus, noise, work)
    clips = pd.read_csv(work / "manifest.csv", dtype=str)
    originals = pd.read_csv(corpus / "manifest.csv", dtype=str)
    originals["file"] = [corpus.resolve() / file for file in originals["file"]]
    training, test, model = work / "training.csv", work / "test.csv", work / "held-out.model"
    for speaker, held in clips.groupby("speaker"):
        originals[originals["speaker"] != speaker].to_csv(training, index=False)
        held.to_csv(test, index=False)
        subprocess.run([program, "train", training, "--out", model, "--overwrite", "-q", *flags], check=True)
        output = io.BytesIO(subprocess.check_output([program, "predict", model, test, "-q"]))
        clips.loc[held.index, "predicted"] = pd.read_csv(output, dtype=str)["predicted"].to_numpy()
    for name, rows in clips.fillna("").groupby("condition", sort=False):
        print(f"{name}\t{100 * balanced_accuracy_score(rows['label'], rows['predicted']):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4], sys.argv[5:])

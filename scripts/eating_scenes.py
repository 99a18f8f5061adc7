"""Synthetic mixes of real recordings, which a detector from `eating_corpus.py --hold-out` has not heard.

The eaters are those of bites/, and the speakers nemo's and a third of LibriSpeech's.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
from eating_corpus import recordings
from peers.common import RATE, Samples, read_audio

WINDOW = 3 * RATE
FOODS = ("apple", "cabbage", "carrot", "chips")
# Levels in decibels below full scale. Eating is 10 dB under speech.
SPEECH, EATING = -24, -34
Stretch = tuple[float, float]


def at_level(samples: Samples, decibels: float) -> Samples:
    return np.asarray(samples * 10 ** (decibels / 20) / (np.sqrt(np.mean(samples**2)) + 1e-9), np.float32)


def silence(length: int) -> Samples:
    return np.zeros(length, np.float32)


def bites(folder: Path) -> list[Samples]:
    """Return a folder's clips of 2 s in their order, without repeats."""
    paths = sorted(folder.iterdir(), key=lambda path: int(re.sub(r"\D", "", path.stem)))
    return list({clip.tobytes(): clip for clip in map(read_audio, map(str, paths))}.values())


class Scenes:
    def __init__(self, data: Path, seed: int) -> None:
        def held_out(*folders: str) -> list[Samples]:
            listed = [one for folder in folders for one in recordings(data, folder) if one.held_out]
            return [clip for one in listed if (clip := read_audio(str(one.path))).any()]

        self.random = np.random.default_rng(seed)
        self.foods = [bites(data / "bites" / food) for food in FOODS]
        self.voices = [
            held_out("librispeech"),
            [read_audio(str(one.path)) for one in recordings(data, "nemo")[::3]],
        ]
        self.sounds = held_out("effects", "sounds", "coughs") + bites(data / "bites" / "noise")[:20]

    def pick[T](self, choices: list[T]) -> T:
        return choices[self.random.integers(len(choices))]

    def between(self, least: float, most: float) -> int:
        """Return the samples in a random number of seconds."""
        return int(self.random.uniform(least, most) * RATE)

    def joined(self, length: int, draw: Callable[[], Samples], gaps: Stretch) -> Samples:
        """Return sounds one after another, with gaps of so many seconds."""
        parts: list[Samples] = []
        while sum(map(len, parts)) < length:
            parts += [draw(), silence(self.between(*gaps))]
        return np.concatenate(parts)[:length]

    def talk(self, length: int, gaps: Stretch = (0.1, 1)) -> Samples:
        voices = self.pick(self.voices)
        return self.joined(length, lambda: at_level(self.pick(voices), SPEECH), gaps)

    def chewing(self, length: int) -> Samples:
        clips = self.pick(self.foods)
        first = self.random.integers(len(clips))
        chosen = [at_level(clips[(first + i) % len(clips)], EATING) for i in range(length // (2 * RATE) + 1)]
        return np.resize(np.concatenate(chosen), length)

    def household(self, length: int) -> Samples:
        return self.joined(
            length, lambda: at_level(self.pick(self.sounds), self.random.uniform(-42, -24)), (0, 6)
        )

    def typing(self, length: int) -> Samples:
        """Return the loudest 60 ms of a few sounds, as keys."""
        size = int(0.06 * RATE)
        padded = [np.pad(self.pick(self.sounds), (0, size)) for _ in range(4)]
        keys = [sound[np.abs(sound).argmax() :][:size] * np.geomspace(1, 0.01, size) for sound in padded]
        return self.joined(length, lambda: at_level(self.pick(keys), self.random.normal(-30, 3)), (0.02, 0.3))

    def room(self, length: int) -> Samples:
        return at_level(
            np.convolve(self.random.standard_normal(length, np.float32), np.ones(8, np.float32), "same"), -62
        )

    def windows(self) -> dict[str, tuple[list[Samples], list[Samples]]]:
        """Return windows of eating and of other sounds, alone and under speech. Some are only speech."""

        def under_speech(sound: Samples) -> Samples:
            return at_level(self.talk(WINDOW, gaps=(0, 0)), SPEECH) + at_level(sound, EATING)

        eating = [np.concatenate(pair)[:WINDOW] for clips in self.foods for pair in pairwise(clips)]
        others = [self.joined(WINDOW, sound.copy, (0.05, 1)) + self.room(WINDOW) for sound in self.sounds]
        speech = [self.talk(WINDOW, gaps=(0, 0)) for _ in range(len(others) // 4)]
        return {
            "alone": (eating, others + speech),
            "under speech": (list(map(under_speech, eating)), list(map(under_speech, others)) + speech),
        }

    def lunch(self, bouts: int = 24) -> tuple[Samples, list[Stretch]]:
        """Return short bouts of eating. Talk comes and goes by itself, and gives no bound away."""
        bounds: list[int] = np.cumsum(self.random.integers(6 * RATE, 16 * RATE, 2 * bouts + 1)).tolist()
        eaten = list(zip(bounds[:-1:2], bounds[1::2], strict=True))
        samples = self.room(bounds[-1]) + self.talk(bounds[-1], gaps=(0.2, 9))
        for start, end in eaten:
            samples[start:end] += self.chewing(end - start)
        return samples, [(start / RATE, end / RATE) for start, end in eaten]

    def hour(self) -> tuple[Samples, list[Stretch]]:
        """Return talk, typing, household sounds and quiet, with three meals. The second is in company."""
        scenes: list[Callable[[int], Samples]] = [self.talk, self.talk, self.typing, self.household, silence]
        samples, meals = silence(0), []
        for meal, start in enumerate([*(self.random.uniform(4, 10, 3) * 60 + [0, 1200, 2400]), 3600]):
            while (left := int(start * RATE) - len(samples)) > 0:
                scene = self.pick(scenes)
                samples = np.append(samples, scene(min(left, self.between(20, 120))))
            if meal < 3:
                eaten = self.meal(company=meal == 1)
                meals.append((len(samples) / RATE, (len(samples) + len(eaten)) / RATE))
                samples = np.append(samples, eaten)
        return samples + self.room(len(samples)), meals

    def meal(self, company: bool) -> Samples:
        """Return some minutes of mouthfuls, with pauses between them."""
        parts = []
        for _ in range(self.random.integers(6, 12)):
            parts += [self.chewing(self.between(10, 30))]
            parts += [silence(self.between(1, 12))]
        eaten = np.concatenate(parts[:-1])
        return eaten + self.talk(len(eaten)) if company else eaten

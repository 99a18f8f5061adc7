"""Scores `soundbite find` on a synthetic recording, in which real sounds of many kinds lie among speech.

usage: bench_find.py DATA WORK choosing|checking PROGRAM [FLAGS OF FIND...]

DATA holds sounds/, effects/, coughs/, chewing/, bites/, librispeech/ and emodb/. The score was chosen on
the kinds of `choosing`. A kind's examples, up to five, share no source recording or speaker with its
events. A third of the events lie under speech that is as loud as they are. It needs numpy and soundfile.
"""

import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

RATE = 16000
FRAME = RATE // 100
EVENTS_OF_A_KIND, EXAMPLES, DISTRACTORS = 9, 5, 100
# A stretch is right if its intersection with an event is this share of their union.
MIN_OVERLAP = 0.3
FFMPEG = Path(__file__).parent.parent / "lib/soundbite/ffmpeg"
Samples = NDArray[np.float32]
Span = tuple[float, float]
random = np.random.default_rng(0)


@dataclass
class Kind:
    examples: list[Samples]
    events: list[Samples]


def read(path: Path) -> Samples:
    command = [str(FFMPEG), "-v", "error", "-i", str(path), "-ac", "1", "-ar", str(RATE), "-f", "f32le", "-"]
    return np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.float32)


def rows(folder: Path) -> list[dict[str, str]]:
    with (folder / "manifest.csv").open() as manifest:
        return [{**row, "file": str(folder / row["file"])} for row in csv.DictReader(manifest)]


def loudest_sound(samples: Samples) -> Samples:
    """Keep what is within 25 dB of the peak, and no more than half a second apart from it."""
    power = (samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME) ** 2).mean(axis=1)
    loud = np.flatnonzero(power > power.max() / 10**2.5)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > 50) + 1)
    run = next(run for run in runs if power.argmax() in run)
    return samples[run[0] * FRAME : (run[-1] + 1) * FRAME]


def by_source(listed: list[dict[str, str]]) -> Kind:
    sources = sorted({row["speaker"] for row in listed})[::2]
    examples = [row for row in listed if row["speaker"] in sources]
    events = [row for row in listed if row["speaker"] not in sources]
    return Kind(
        [read(Path(row["file"])) for row in examples[:: max(1, len(examples) // EXAMPLES)][:EXAMPLES]],
        [
            loudest_sound(read(Path(row["file"])))
            for row in events[:: max(1, len(events) // EVENTS_OF_A_KIND)]
        ],
    )


def pieces(samples: Samples, seconds: float, count: int) -> list[Samples]:
    length = int(seconds * RATE)
    return [samples[first : first + length] for first in random.integers(len(samples) - length, size=count)]


def make_kinds(data: Path, choosing: bool) -> tuple[dict[str, Kind], list[dict[str, str]]]:
    """Return the kinds to search for, and the effects that belong to none."""
    sounds, effects, emodb = rows(data / "sounds"), rows(data / "effects"), rows(data / "emodb")
    names = ["dog_bark", "rain", "baby_cry", "clock_tick"]
    groups = {"shot": ("rifle_fire", "pistol_fire", "ar_fire"), "cicada": ("cicada",)}
    words, sentence = "Der Lappen", "In sieben Stunden"
    if not choosing:
        names = ["person_sneeze", "rooster", "chainsaw", "fire_crackling", "sea_waves"]
        groups = {"door": ("door_close", "door_knock", "door_open"), "woosh": ("woosh",)}
        words, sentence = "Heute abend", "Das schwarze"
    kinds = {name: by_source([row for row in sounds if row["label"] == name]) for name in names}
    for name, labels in groups.items():
        kinds[name] = by_source([row for row in effects if row["label"] in labels])

    kinds["sentence"] = by_source([row for row in emodb if row["text"].startswith(sentence)])
    spoken = by_source([row for row in emodb if row["text"].startswith(words)])
    first = int(0.6 * RATE)
    kinds["words"] = Kind(
        [loudest_sound(clip)[:first] for clip in spoken.examples], [clip[:first] for clip in spoken.events]
    )

    files = sorted((data / "coughs/raw").iterdir())[0 if choosing else 40 :: 80]
    coughs = [read(path) for path in files]
    kinds["cough"] = Kind(coughs[:EXAMPLES], [loudest_sound(clip) for clip in coughs[EXAMPLES:]])

    one_eater = [read(Path(row["file"])) for row in rows(data / "chewing")]
    foods = [sorted((data / "bites" / food).iterdir()) for food in ("apple", "carrot", "cabbage", "chips")]
    others = [np.concatenate([read(path) for path in food[at : at + 3]]) for at in (0, 20) for food in foods]
    if choosing:
        kinds["chewing"] = Kind([pieces(clip, 12, 1)[0] for clip in one_eater[:EXAMPLES]], others)
    else:
        kinds["chewing"] = Kind(others[:EXAMPLES], [clip[: 12 * RATE] for clip in one_eater])

    alike = ("bark", "rain", "tick", "fire", "burst", "cicada", "door_", "woosh", "rooster")
    return kinds, [row for row in effects if not any(word in row["label"] for word in alike)]


def at_level(samples: Samples, decibels: float) -> Samples:
    return np.asarray(samples * 10 ** (decibels / 20) / np.sqrt(np.mean(samples**2)), np.float32)


def simulate(data: Path, work: Path, choosing: bool) -> None:
    kinds, effects = make_kinds(data, choosing)
    speech = np.concatenate([at_level(read(Path(row["file"])), 0) for row in rows(data / "librispeech")])
    distractors = [effects[i] for i in random.permutation(len(effects))[:DISTRACTORS]]
    scenes = [("", loudest_sound(read(Path(row["file"])))) for row in distractors]
    scenes += [("", piece) for piece in pieces(speech, 5, DISTRACTORS // 2)]
    for name, kind in kinds.items():
        (work / name).mkdir(parents=True)
        for i, example in enumerate(kind.examples):
            soundfile.write(work / name / f"{i}.wav", example, RATE, "FLOAT")
        scenes += [(name, kind.events[i % len(kind.events)]) for i in range(EVENTS_OF_A_KIND)]

    parts, truth, now = [], [], 0.0
    for i in random.permutation(len(scenes)).tolist():
        name, sound = scenes[i]
        level, lead = random.uniform(-38, -24), int(random.uniform(0.3, 2) * RATE)
        scene = np.pad(at_level(sound, level), (lead, RATE // 2))
        if name not in ("words", "sentence") and i % 3 == 0:
            scene += at_level(pieces(speech, len(scene) / RATE + 1, 1)[0][: len(scene)], level)
        if name:
            truth.append((name, now + lead / RATE, now + (lead + len(sound)) / RATE))
        parts.append(scene)
        now += len(scene) / RATE
    recording = np.concatenate(parts)
    rumble = np.convolve(random.normal(size=len(recording)), 0.9 ** np.arange(50), "same").astype(np.float32)
    soundfile.write(work / "recording.wav", np.clip(recording + at_level(rumble, -55), -1, 1), RATE)
    with (work / "truth.csv").open("w") as file:
        csv.writer(file).writerows(truth)


def judge(found: list[Span], events: list[Span]) -> tuple[float, list[float]]:
    """Return the average precision of a ranking, and the errors of its right stretches' starts and ends."""
    left, precisions, errors = list(events), list[float](), list[float]()
    for rank, (start, end) in enumerate(found, 1):
        for first, last in left:
            if min(end, last) - max(start, first) >= MIN_OVERLAP * (max(end, last) - min(start, first)):
                left.remove((first, last))
                precisions.append((len(precisions) + 1) / rank)
                errors += [abs(start - first), abs(end - last)]
                break
    return sum(precisions) / len(events), errors


def read_truth(work: Path) -> dict[str, list[Span]]:
    truth: dict[str, list[Span]] = {}
    for name, start, end in csv.reader((work / "truth.csv").read_text().splitlines()):
        truth.setdefault(name, []).append((float(start), float(end)))
    return dict(sorted(truth.items()))


def main() -> None:
    data, work, part, program, *flags = sys.argv[1:]
    folder = Path(work) / part
    if not folder.exists():
        simulate(Path(data), folder, part == "choosing")
    hours = soundfile.info(folder / "recording.wav").duration / 3600
    print(f"The recording lasts {60 * hours:.0f} minutes. The first search fills the cache.\n")
    print(
        "| Kind | Average precision | Median error of an edge, s | Seconds an hour | Core-seconds an hour |"
    )
    print("|---|--:|--:|--:|--:|")
    precisions, all_errors = [], []
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SOUNDBITE_CACHE"] = cache
        for name, events in read_truth(folder).items():
            command = [program, "find", str(folder / "recording.wav"), "--like", str(folder / name)]
            started, used = time.perf_counter(), sum(os.times()[2:4])
            output = subprocess.check_output([*command, "--top", "100", "--quiet", *flags], text=True)
            seconds, used = time.perf_counter() - started, sum(os.times()[2:4]) - used
            found = [(float(row["start"]), float(row["end"])) for row in csv.DictReader(io.StringIO(output))]
            precision, errors = judge(found, events)
            precisions.append(precision)
            all_errors += errors
            edge = f"{np.median(errors):.2f}" if errors else ""
            print(f"| {name} | {precision:.2f} | {edge} | {seconds / hours:.1f} | {used / hours:.1f} |")
    print(f"| All | {np.mean(precisions):.2f} | {np.median(all_errors):.2f} | | |")


if __name__ == "__main__":
    main()

"""Measures a detector of eating against YAMNet, on synthetic mixes of sounds that it has never heard.

usage: bench_eating.py DATA WORK SOUNDBITE [MODEL], where DATA is as for eating_corpus.py, and also holds
bites/, nemo/ and yamnet/yamnet.tflite. Without a MODEL, it trains builtin:eating's recipe with some of
the corpus held out.
"""

import csv
import io
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

import eating_corpus
import numpy as np
import soundfile
from eating_scenes import Scenes, Stretch
from peers import yamnet
from peers.common import RATE, Samples

RECIPE = Path(__file__).resolve().parent.parent / "recipes/builtin/eating.toml"
FALSE_ALARMS, LUNCHES, HOURS, NEAR = 0.05, 3, 3, 15
# The detector was developed on the scenes of seed 1.
SEED = 2


class Bench:
    def __init__(self, data: Path, work: Path, program: str, model: str | None) -> None:
        work.mkdir(parents=True, exist_ok=True)
        self.work, self.program, self.yamnet = work, program, data / "yamnet/yamnet.tflite"
        self.scenes = Scenes(data, SEED)
        self.model = model or str(work / "held-out.model")
        if not model:
            eating_corpus.write(data, work / "corpus/manifest.csv", hold_out=True)
            self.run("train", work / "corpus", "--recipe", RECIPE, "--out", self.model)

    def run(self, *words: object) -> list[dict[str, str]]:
        printed = subprocess.check_output([self.program, *map(str, words), "--quiet"], text=True)
        return list(csv.DictReader(io.StringIO(printed)))

    def saved(self, samples: Samples) -> Path:
        path = self.work / "scene.wav"
        soundfile.write(path, samples.clip(-1, 1), RATE)
        return path

    def our_scores(self, windows: Sequence[Samples]) -> list[float]:
        rows = self.run("predict", self.model, self.saved(np.concatenate(windows)), "--window", "3s")
        return [float(row["score_eating"] or 0) for row in rows]

    def peer_scores(self, windows: Sequence[Samples]) -> list[float]:
        return [float(np.mean(yamnet.eating_scores(self.yamnet, window))) for window in windows]

    def recall(self) -> None:
        for condition, (eating, others) in self.scenes.windows().items():
            for name, scores in {"soundbite": self.our_scores, "YAMNet": self.peer_scores}.items():
                recall = np.mean(scores(eating) > np.quantile(scores(others), 1 - FALSE_ALARMS))
                print(f"{name}, {condition}: recall {recall:.2f} on {len(eating)} and {len(others)} windows")

    def boundaries(self) -> None:
        errors = []
        for _ in range(LUNCHES):
            samples, truth = self.scenes.lunch()
            events = self.run("predict", self.model, self.saved(samples), "--events")
            found = np.array(stretches([row for row in events if row["predicted"] == "eating"]))
            errors += [np.abs(found - bout).min(axis=0) for bout in truth]
        print(f"Median error of {np.size(errors)} starts and ends: {np.median(errors):.2f} s")

    def meals(self) -> None:
        for _ in range(HOURS):
            samples, truth = self.scenes.hour()
            path = self.saved(samples)
            started = time.perf_counter()
            found = stretches(self.run("meals", path, "--model", self.model))
            between = time.perf_counter()
            yamnet.on_every_core(self.yamnet, samples)
            ours, peers = between - started, time.perf_counter() - between
            errors = [
                min((np.abs(np.subtract(meal, one)).max() for one in found), default=np.inf) for meal in truth
            ]
            near = sum(error <= NEAR for error in errors)
            print(f"{near} of {len(truth)} meals within {NEAR} s, of {len(found)} found", flush=True)
            print(f"  worst error {max(errors):.1f} s; {ours:.1f} s against YAMNet's {peers:.1f} s")


def stretches(rows: list[dict[str, str]]) -> list[Stretch]:
    return [(float(row["start"]), float(row["end"])) for row in rows]


if __name__ == "__main__":
    bench = Bench(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], sys.argv[4] if sys.argv[4:] else None)
    bench.recall()
    bench.boundaries()
    bench.meals()

"""What the rows of scripts/bench are made of: timed commands, and the folders and inputs that they share."""

import argparse
import csv
import json
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import soundfile

ROOT = Path(__file__).resolve().parent.parent
WAV2VEC2, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-small"
# The work that the peers do, whatever soundbite's defaults are.
PLAIN = ["--augment", 0, "--whole-clips", "--raw-scores", "--precision", "float32"]
# In a command, this stands for the folder of its own results.
OUT = "{out}"

Command = Sequence[object]
Verdict = tuple[bool, str]
Array = npt.NDArray[np.floating]


@dataclass
class Timing:
    seconds: float
    peak_gib: float


@dataclass
class Run:
    """A command, which is timed once for all the rows that it is in."""

    name: str
    command: Command
    out: Path
    # Without another run's cache, it starts from an empty one.
    cache_of: "Run | None" = None
    # The command itself writes the seconds that count, to out/inference.
    inference_alone: bool = False
    timings: list[Timing] = field(default_factory=list)

    @property
    def cache(self) -> Path:
        return self.cache_of.cache if self.cache_of else self.out.with_suffix(".cache")

    @property
    def seconds(self) -> float:
        return float(np.median([timing.seconds for timing in self.timings]))

    @property
    def peak_gib(self) -> float:
        return max(timing.peak_gib for timing in self.timings)


@dataclass
class Row:
    ours: Run
    peers: list[Run]
    target: float | None
    check: Callable[[], Verdict]
    flops: float = 0
    # A remark on a peer whose time does not count, and nothing on the others.
    fault: Callable[[Run], str] = lambda peer: ""


Rows = dict[str, Callable[["Bench"], Row]]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def write_csv(path: Path, header: str, rows: Iterable[Iterable[object]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    return path


def output(command: Command) -> str:
    return subprocess.check_output(list(map(str, command)), text=True)


def peer(script: str, *words: object) -> Command:
    return [sys.executable, ROOT / "scripts/peers" / f"{script}.py", *words]


def headline(run: Path) -> float:
    return float(json.loads((run / "results.json").read_text())["headline"]["score"]["value"])


def read_model(path: Path) -> tuple[Any, Callable[[dict[str, int]], Array]]:
    """Return a model file's header, and a function that gives the matrix at one of its extents."""
    with zipfile.ZipFile(path) as archive:
        values = np.frombuffer(archive.read("weights.f32"), "<f4")
        header = json.loads(archive.read("soundbite-model.json"))
    return header, lambda at: values[at["first"] :][: at["rows"] * at["cols"]].reshape(at["rows"], -1)


def same_arrays(ours: Path, peers: Iterable[Run], tolerance: float = 1e-4) -> Verdict:
    """Compare each of soundbite's npy files with each peer's, by relative error."""
    pairs = ((np.load(path), np.load(run.out / path.name)) for run in peers for path in ours.glob("*.npy"))
    error = max(np.linalg.norm(a - b) / np.linalg.norm(b) for a, b in pairs)
    return bool(error <= tolerance), f"error {error:.0e}"


class Bench:
    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments, self.work = arguments, work
        self.checkpoint, self.device = arguments.checkpoint, arguments.device
        self.on_cpu = self.device == "cpu"
        self.runs: dict[tuple[str, ...], Run] = {}
        source = arguments.corpus.resolve()
        clips = read_csv(source / "manifest.csv")[: arguments.clips]
        self.clips = [clip | {"file": str(source / clip["file"])} for clip in clips]
        self.corpus = self.subset("corpus", self.clips)

    def subset(self, name: str, clips: Sequence[dict[str, str]]) -> Path:
        return write_csv(
            self.work / name / "manifest.csv", ",".join(clips[0]), map(dict.values, clips)
        ).parent

    def run(self, name: str, command: Command, **options: Any) -> Run:  # noqa: ANN401
        out = self.work / f"run{len(self.runs)}"
        words = [str(word).replace(OUT, str(out)) for word in command]
        return self.runs.setdefault((name, *map(str, command)), Run(name, words, out, **options))

    def soundbite(self, *words: object) -> Command:
        return [self.arguments.soundbite, *words, "--quiet", "--device", self.device]

    def extract(self, encoder: object, features: str, precision: str = "float32") -> Run:
        flags = ["--encoder", encoder, "--features", features, "--pool", "mean", "--precision", precision]
        return self.run("soundbite", self.soundbite("extract", self.corpus, *flags, "--out", OUT))

    def uar(self, *flags: object) -> float:
        """Evaluate the corpus in float32, outside the race."""
        out = self.work / "scored"
        output(
            self.soundbite(
                "evaluate",
                self.corpus,
                "--augment",
                0,
                "--precision",
                "float32",
                *flags,
                "--out",
                out,
                "--overwrite",
            )
        )
        return headline(out)

    @cached_property
    def lengths(self) -> list[float]:
        return [len(samples) / rate for samples, rate in (soundfile.read(c["file"]) for c in self.clips)]

    @property
    def seconds(self) -> float:
        return sum(self.lengths)

"""The rows of scripts/bench: each one's commands, target, and proof that both did the same work."""

import argparse
import csv
import json
import subprocess
import sys
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import numpy.typing as npt

Command = Sequence[object]
Verdict = tuple[bool, str]
Array = npt.NDArray[np.floating]

WAV2VEC2, WHISPER = "facebook/wav2vec2-base-960h", "openai/whisper-small"
FIVE_TAPS = "layer10,layer13,layer16,layer19,layer25"
SET_A = "cbp(layer10,layer13,1000)"
SET_B = f"cbp({SET_A},cbp(layer13,layer16,1000),1500)"
PAPER_CLIPS = 945

# The multiplications and additions that a second of audio takes when computed plainly, attention aside.
GLU_OUT = [
    400,
    440,
    484,
    532,
    584,
    642,
    706,
    776,
    852,
    936,
    1028,
    1130,
    1242,
    1366,
    1502,
    1652,
    1816,
    1816,
    30,
]
GLU_FLOPS = [
    200 * inputs * out * kernel
    for inputs, out, kernel in zip(
        [40, *(o // 2 for o in GLU_OUT)], GLU_OUT, [*range(13, 30), 1, 1], strict=False
    )
]
BLOCK_FLOPS = 100 * 12 * 12 * 768**2
FLOPS = {
    WAV2VEC2: BLOCK_FLOPS + 2 * 512**2 * (3 * 3000 + 2 * 150) + 100 * 768 * (512 + 48 * 128),
    WHISPER: BLOCK_FLOPS + 2 * 3 * 768 * (100 * 80 + 50 * 768),
}


@dataclass
class Row:
    ours: Command
    peer: Command
    target: float
    check: Callable[[], Verdict]
    flops: float = 0


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as stream:
        return list(csv.DictReader(stream))


def write_csv(path: Path, header: str, rows: Iterable[Sequence[object]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([header.split(","), *rows])
    return path


class Bench:
    """The folders and inputs that rows share."""

    def __init__(self, arguments: argparse.Namespace, work: Path) -> None:
        self.arguments, self.work = arguments, work
        self.corpus, self.checkpoint = arguments.corpus.resolve(), arguments.checkpoint
        self.cache, self.ours, self.theirs = work / "cache", work / "ours", work / "theirs"
        self.clips = read_csv(self.corpus / "manifest.csv")

    def soundbite(self, *words: object) -> Command:
        return [self.arguments.soundbite, *words, "--quiet", "--device", self.arguments.device]

    def peer(self, name: str, *words: object) -> Command:
        return [sys.executable, Path(__file__).parent / "peers" / f"{name}.py", *words]

    def output(self, command: Command) -> str:
        return subprocess.check_output(list(map(str, command)), text=True)

    def extract(self, encoder: object, features: str, *more: object, out: Path | None = None) -> Command:
        flags = ["--encoder", encoder, "--features", features, "--pool", "mean", "--out", out or self.ours]
        return self.soundbite("extract", self.corpus, *flags, *more)

    def prepare(self, corpus: Path, features: str, pool: str, encoder: object = WAV2VEC2) -> Path:
        """Extract one feature set outside the race, and return its file."""
        flags = ["--encoder", encoder, "--features", features, "--pool", pool, "--overwrite"]
        printed = self.output(self.soundbite("extract", corpus, *flags, "--out", self.work / "prepared"))
        return Path(printed.split("\t")[0])

    @cached_property
    def lengths(self) -> list[float]:
        index = self.prepare(self.corpus, "wave", "chunks:100ms").parent / "index.csv"
        return [int(line["rows"]) / 10 - 0.05 for line in read_csv(index)]

    @property
    def seconds(self) -> float:
        return sum(self.lengths)

    def uar(self, features: str) -> float:
        out = self.work / "scored"
        self.output(
            self.soundbite("evaluate", self.corpus, "--features", features, "--out", out, "--overwrite")
        )
        return float(json.loads((out / "results.json").read_text())["headline"]["score"]["value"])

    def paper_sized(self, features: str, pool: str) -> Path:
        """Return a corpus of PAPER_CLIPS rows, with x.npy: each half of a speaker's clips is a speaker."""
        halves = [
            (self.corpus / clip["file"], start, start + min(length / 2 - 0.05, 3), clip, half)
            for clip, length in zip(self.clips, self.lengths, strict=True)
            for half, start in enumerate([0, length / 2])
        ]
        manifest = write_csv(self.work / "halves.csv", "file,start,end", (half[:3] for half in halves))
        path = self.prepare(manifest, features, pool, self.checkpoint)
        values, index = np.load(path), read_csv(path.parent / "index.csv")
        chosen = np.arange(PAPER_CLIPS) * len(halves) // PAPER_CLIPS
        rows = [values[int(index[i]["row"]) :][: int(index[i]["rows"])] for i in chosen]
        labels = [(f"{halves[i][3]['speaker']}-{halves[i][4]}", halves[i][3]["label"]) for i in chosen]
        return self.feature_corpus("paper", rows, labels)

    def feature_corpus(self, name: str, rows: Sequence[Array], labels: Sequence[tuple[str, str]]) -> Path:
        """Write a manifest of speakers and labels, and each clip's rows as `extract` would."""
        folder, firsts = self.work / name, np.cumsum([0, *map(len, rows)])
        write_csv(
            folder / "manifest.csv", "file,speaker,label", ((f"{i}.wav", *c) for i, c in enumerate(labels))
        )
        index = ((f"{i}.wav", 0, "", firsts[i], len(clip)) for i, clip in enumerate(rows))
        write_csv(folder / "index.csv", "file,start,end,row,rows", index)
        np.save(folder / "x.npy", np.concatenate(rows).astype(np.float32))
        return folder

    def same_arrays(self, tolerance: float = 1e-4) -> Verdict:
        """Compare each of soundbite's npy files with the peer's, by relative error."""
        errors = []
        for path in self.ours.glob("*.npy"):
            ours, theirs = np.load(path), np.load(self.theirs / path.name)
            errors.append(np.linalg.norm(ours - theirs) / np.linalg.norm(theirs))
        return bool(max(errors) <= tolerance), f"error {max(errors):.0e}"


def glu(bench: Bench, taps: str, depth: int) -> Row:
    device = bench.arguments.device
    peer = bench.peer("glu", bench.checkpoint, bench.corpus, bench.theirs, "--taps", taps, "--device", device)
    flops = sum(GLU_FLOPS[:depth]) * bench.seconds
    return Row(
        bench.extract(bench.checkpoint, taps), peer, 3 if device == "cpu" else 2, bench.same_arrays, flops
    )


def hidden_states(bench: Bench, model: str, corpus: Path) -> Command:
    bench.output(bench.soundbite("models", "get", model))
    return bench.peer(
        "hidden_states", model, corpus, bench.theirs, "--trimmed", "--device", bench.arguments.device
    )


def transformer(bench: Bench, model: str) -> Row:
    ours, peer = bench.extract(model, "block0..block12"), hidden_states(bench, model, bench.corpus)
    return Row(ours, peer, 2, bench.same_arrays, FLOPS[model] * bench.seconds)


def bfloat16(bench: Bench, model: str) -> Row:
    def check() -> Verdict:
        (bench.theirs / "index.csv").write_bytes((bench.ours / "index.csv").read_bytes())
        ours, theirs = (
            bench.uar(f"concat({','.join(f'file({side}/block{i}.npy)' for i in range(13))})")
            for side in (bench.ours, bench.theirs)
        )
        return abs(ours - theirs) <= 1, f"UAR {ours:.1f} and {theirs:.1f}"

    row = transformer(bench, model)
    return Row([*row.ours, "--precision", "bfloat16"], row.peer, 3.5, check, row.flops)


def evaluation(bench: Bench, corpus: Path, classifier: str) -> Command:
    flags = ["--features", f"file({corpus}/x.npy)", "--classifier", classifier, "--out", bench.ours]
    return bench.soundbite("evaluate", corpus, *flags)


def recall(path: Path) -> float:
    rows = read_csv(path)
    classes = {row["label"] for row in rows}
    return 100 * float(
        np.mean([np.mean([r["predicted"] == c for r in rows if r["label"] == c]) for c in classes])
    )


def rnn2(bench: Bench) -> Row:
    def check() -> Verdict:
        ours, theirs = recall(bench.ours / "predictions.csv"), recall(out)
        return abs(ours - theirs) <= 5, f"UAR {ours:.1f} and {theirs:.1f}, from other random weights"

    corpus, out = bench.paper_sized(SET_B, "chunks:1s"), bench.theirs / "lstm.csv"
    epochs, device = bench.arguments.epochs, bench.arguments.device
    peer = bench.peer("lstm", corpus, "x", corpus, out, "--epochs", epochs, "--device", device)
    speakers = len({row["speaker"] for row in read_csv(corpus / "manifest.csv")})
    flops = 6 * 4 * 192 * (1500 + 3 * 192) * len(np.load(corpus / "x.npy")) * epochs * (speakers - 1)
    return Row(
        evaluation(bench, corpus, f"rnn2(epochs={epochs})"),
        peer,
        2.5 if device == "cpu" else 10,
        check,
        flops,
    )


def svm_objective(bench: Bench, corpus: Path, held_out: str, c: float) -> float:
    """Train without one speaker, and read the weights off the scores of unit vectors."""
    clips = read_csv(corpus / "manifest.csv")
    train = np.array([clip["speaker"] != held_out for clip in clips])
    x, labels = np.load(corpus / "x.npy").astype(float)[train], np.array([c["label"] for c in clips])[train]
    rows = [f"--where=speaker={name}" for name in {clip["speaker"] for clip in clips} - {held_out}]
    model, features = bench.work / "svm.model", f"file({corpus}/x.npy)"
    bench.output(
        bench.soundbite(
            "train", corpus, *rows, "--features", features, f"--classifier=svm(c={c})", "-o", model
        )
    )
    points = x.mean(0) + np.vstack([np.zeros(x.shape[1]), np.diag(x.std(0))])
    probes = bench.feature_corpus("probes", list(points[:, None]), [("", "")] * len(points))
    printed = bench.output(bench.soundbite("predict", model, probes, "--table", probes / "x.npy"))
    scores = np.array([line.split(",")[4:] for line in printed.splitlines()[1:]], dtype=float)
    bias, weights = scores[0], scores[1:] - scores[0]
    signs = np.where(labels[:, None] == np.unique(labels), 1, -1)
    misses = np.maximum(0, 1 - signs * ((x - x.mean(0)) / x.std(0) @ weights + bias))
    return float((np.sum(weights**2) + np.sum(bias**2)) / 2 + c * np.sum(misses**2))


def svm(bench: Bench) -> Row:
    def check() -> Verdict:
        lines = read_csv(out)
        theirs = {float(r["c"]): float(r["objective"]) for r in lines if r["speaker"] == lines[0]["speaker"]}
        ratios = [svm_objective(bench, corpus, lines[0]["speaker"], c) / value for c, value in theirs.items()]
        return max(ratios) <= 1 + 1e-4, f"objective {min(ratios):.4f} to {max(ratios):.4f} of the peer's"

    corpus, out = bench.paper_sized(SET_A, "mean"), bench.theirs / "svm.csv"
    return Row(evaluation(bench, corpus, "svm"), bench.peer("svm", corpus / "x.npy", corpus, out), 5, check)


def acoustic(bench: Bench) -> Row:
    def check() -> Verdict:
        ours, theirs = (np.load(side / "acoustic.npy").shape for side in (bench.ours, bench.theirs))
        return ours == theirs, f"same shape, {ours[1]} wide; the values are not meant to match"

    peer = bench.peer("smile", bench.corpus, bench.theirs / "acoustic.npy")
    return Row(bench.extract(WAV2VEC2, "acoustic"), peer, 2, check)


def framecbp(bench: Bench) -> Row:
    features, model, sketches = (
        "framecbp(layer10,layer13,8192)",
        bench.work / "cbp.model",
        bench.work / "cbp.npz",
    )
    flags = ["--encoder", bench.checkpoint, "--features", features, "--pool", "mean", "--out", model]
    bench.output(bench.soundbite("train", bench.corpus, *flags))
    with zipfile.ZipFile(model) as archive:
        weights = np.frombuffer(archive.read("weights.f32"), "<f4")
        extents = json.loads(archive.read("soundbite-model.json"))["state"].values()
    a, b = (weights[extent["first"] :][: 2 * extent["cols"]].reshape(2, -1) for extent in extents)
    np.savez(sketches, width=8192, layer10=a, layer13=b)
    out = bench.theirs / "framecbp_layer10_layer13_8192.npy"
    peer = bench.peer("framecbp", bench.checkpoint, bench.corpus, sketches, out)
    return Row(bench.extract(bench.checkpoint, features), peer, 4, bench.same_arrays)


def predict(bench: Bench) -> Row:
    def check() -> Verdict:
        bench.output(
            bench.soundbite("extract", one, *flags[:2], "--features=block0..block12", *flags[4:], bench.ours)
        )
        return bench.same_arrays()

    files = [(bench.corpus / clip["file"], clip["label"]) for clip in bench.clips]
    one = write_csv(bench.work / "one/manifest.csv", "file,label", files[:1]).parent
    few = write_csv(bench.work / "few.csv", "file,label", files[:: len(files) // 30])
    flags = ["--encoder", WAV2VEC2, "--features", "concat(block0..block12)", "--pool", "mean", "--out"]
    bench.output(bench.soundbite("train", few, *flags, bench.work / "one.model"))
    ours = bench.soundbite("predict", bench.work / "one.model", files[0][0])
    return Row(ours, hidden_states(bench, WAV2VEC2, one), 5, check)


def cached(bench: Bench) -> Row:
    """The peer is soundbite's own cold run, which fills the cache."""
    cold = bench.extract(bench.checkpoint, FIVE_TAPS, out=bench.theirs)
    return Row(bench.extract(bench.checkpoint, FIVE_TAPS), cold, 20, partial(bench.same_arrays, 0))


ROWS: dict[str, Callable[[Bench], Row]] = {
    "glu5": partial(glu, taps=FIVE_TAPS, depth=8),
    "glu-all": partial(glu, taps="all", depth=19),
    "wav2vec2": partial(transformer, model=WAV2VEC2),
    "whisper": partial(transformer, model=WHISPER),
    "wav2vec2-bf16": partial(bfloat16, model=WAV2VEC2),
    "whisper-bf16": partial(bfloat16, model=WHISPER),
    "rnn2": rnn2,
    "svm": svm,
    "acoustic": acoustic,
    "framecbp": framecbp,
    "predict": predict,
    "cached": cached,
}

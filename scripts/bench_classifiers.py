"""The rows of scripts/bench that fit classifiers: those of Sertolli et al. at their size, and wide ones."""

import json
from pathlib import Path

import numpy as np
from bench_setup import (
    OUT,
    PLAIN,
    Array,
    Bench,
    Row,
    Rows,
    Run,
    Verdict,
    output,
    peer,
    read_csv,
    read_model,
    write_csv,
)

SET_A = "cbp(layer10,layer13,1000)"
SET_B = f"cbp({SET_A},cbp(layer13,layer16,1000),1500)"
PAPER_CLIPS = 945
WIDE_SVM_CLIPS = 2500


def paper_sized(bench: Bench, name: str, features: str, pool: str) -> Path:
    """Return a corpus of PAPER_CLIPS rows, with x.npy: each half of a speaker's clips is a speaker."""
    halves = [
        (clip["file"], start, start + min(length / 2 - 0.05, 3), f"{clip['speaker']}-{half}", clip["label"])
        for clip, length in zip(bench.clips, bench.lengths, strict=True)
        for half, start in enumerate([0, length / 2])
    ]
    manifest = write_csv(bench.work / "halves.csv", "file,start,end", (half[:3] for half in halves))
    flags = ["--encoder", bench.checkpoint, "--features", features, "--pool", pool, "--overwrite"]
    printed = output(bench.soundbite("extract", manifest, *flags, "--out", bench.work / "halves"))
    values, index = np.load(printed.split("\t")[0]), read_csv(bench.work / "halves/index.csv")
    chosen = np.arange(PAPER_CLIPS) * len(halves) // PAPER_CLIPS
    rows = [values[int(index[i]["row"]) :][: int(index[i]["rows"])] for i in chosen]

    folder, firsts = bench.work / name, np.cumsum([0, *map(len, rows)])
    clips = ((f"{i}.wav", *halves[half][3:]) for i, half in enumerate(chosen))
    write_csv(folder / "manifest.csv", "file,speaker,label", clips)
    extents = ((f"{i}.wav", 0, "", firsts[i], len(clip)) for i, clip in enumerate(rows))
    write_csv(folder / "index.csv", "file,start,end,row,rows", extents)
    np.save(folder / "x.npy", np.concatenate(rows))
    return folder


def system(corpus: Path, classifier: str) -> list[object]:
    return [corpus, *PLAIN, "--features", f"file({corpus}/x.npy)", "--classifier", classifier]


def evaluation(bench: Bench, corpus: Path, classifier: str) -> Run:
    return bench.run(
        "soundbite", bench.soundbite("evaluate", *system(corpus, classifier), "--split", "loso", "--out", OUT)
    )


def recall(path: Path) -> float:
    rows = read_csv(path)
    classes = {row["label"] for row in rows}
    return 100 * float(
        np.mean([np.mean([r["predicted"] == c for r in rows if r["label"] == c]) for c in classes])
    )


def rnn2(bench: Bench) -> Row:
    def check() -> Verdict:
        a, b = recall(ours.out / "predictions.csv"), recall(theirs.out / "lstm.csv")
        # Two standard errors of the difference: a short corpus's halves of clips are only repeated.
        chance = 200 * (0.5 / (2 * len(bench.clips))) ** 0.5
        return abs(a - b) <= max(5, chance), f"UAR {a:.1f} and {b:.1f}, from other random weights"

    corpus, epochs = paper_sized(bench, "rnn2", SET_B, "chunks:1s"), bench.arguments.epochs
    ours = evaluation(bench, corpus, f"rnn2(epochs={epochs},balanced=false)")
    command = peer(
        "lstm", corpus, "x", corpus, f"{OUT}/lstm.csv", "--epochs", epochs, "--device", bench.device
    )
    theirs = bench.run("torch.nn.LSTM", command)
    speakers = len({row["speaker"] for row in read_csv(corpus / "manifest.csv")})
    flops = 6 * 4 * 192 * (1500 + 3 * 192) * len(np.load(corpus / "x.npy")) * epochs * (speakers - 1)
    return Row(ours, [theirs], 2.5 if bench.on_cpu else 10, check, flops)


def svm_objective(bench: Bench, corpus: Path, held_out: str, c: float) -> float:
    """Train without one speaker, and put the model's weights into LinearSVC's objective."""
    clips = read_csv(corpus / "manifest.csv")
    train = np.array([clip["speaker"] != held_out for clip in clips])
    x, labels = np.load(corpus / "x.npy").astype(float)[train], np.array([c["label"] for c in clips])[train]
    rows = [f"--where=speaker={name}" for name in {clip["speaker"] for clip in clips} - {held_out}]
    model = bench.work / "svm.model"
    output(bench.soundbite("train", *system(corpus, f"svm(c={c},balanced=false)"), *rows, "--out", model))
    header, matrix = read_model(model)
    centre, weights, bias = (
        matrix(header["members"][0]["weights"][key]) for key in ("centre", "weight", "bias")
    )
    signs = np.where(labels[:, None] == np.array(header["classes"]), 1, -1)
    misses = np.maximum(0, 1 - signs * ((x - centre) @ weights.T + bias.T))
    return float((np.sum((weights * x.std(0)) ** 2) + np.sum(bias**2)) / 2 + c * np.sum(misses**2))


def svm(bench: Bench) -> Row:
    def check() -> Verdict:
        lines = read_csv(theirs.out / "svm.csv")
        held_out = lines[0]["speaker"]
        ratios = [
            svm_objective(bench, corpus, held_out, float(line["c"])) / float(line["objective"])
            for line in lines
            if line["speaker"] == held_out
        ]
        return max(ratios) <= 1 + 1e-4, f"objective {min(ratios):.4f} to {max(ratios):.4f} of the peer's"

    corpus = paper_sized(bench, "svm", SET_A, "mean")
    theirs = bench.run("LinearSVC", peer("svm", corpus / "x.npy", corpus, f"{OUT}/svm.csv"))
    costs = ",".join(str(2.0**power) for power in range(-7, 2))
    return Row(evaluation(bench, corpus, f"svm(c=list({costs}),balanced=false)"), [theirs], 5, check)


def wide_table(bench: Bench, name: str, clips: int) -> Path:
    """Return a corpus of synthetic features, whose variances fall as 1/k, as a network's roughly do."""

    def draw(count: int) -> Array:
        spectra = np.fft.fft(random.standard_normal((count, width), np.float32) * deviations, norm="ortho")
        return (spectra.real - spectra.imag).astype(np.float32)  # Hartley's transform, which is a rotation

    width = 9216
    random, corpus = np.random.default_rng(0), bench.work / name
    deviations = random.permutation(np.arange(1, width + 1, dtype=np.float32) ** -0.5)
    speakers, labels = np.arange(clips) % 20, np.arange(clips) // 20 % 7
    lines = ((f"{i}.wav", speakers[i], f"c{labels[i]}") for i in range(clips))
    write_csv(corpus / "manifest.csv", "file,speaker,label", lines)
    write_csv(corpus / "index.csv", "file,row,rows", ((f"{i}.wav", i, 1) for i in range(clips)))
    np.save(corpus / "x.npy", draw(clips) + draw(20)[speakers] / 2 + draw(7)[labels] / 20)
    return corpus


def linear_folds(run: Run) -> list[tuple[str, float, Array]]:
    """Return the speaker that each fold held out, the alpha or c that it chose, and its clips' scores."""
    choices = json.loads((run.out / "results.json").read_text())["headline"]["choices"]
    rows = read_csv(run.out / "predictions.csv")
    speakers = np.array([row["speaker"] for row in rows])
    scores = np.array([[float(row[f"score_c{c}"]) for c in range(7)] for row in rows])
    return [
        (choice["fold"], float(choice["setting"].partition("=")[2]), scores[speakers == choice["fold"]])
        for choice in choices
    ]


def column(corpus: Path, name: str) -> Array:
    return np.array([row[name] for row in read_csv(corpus / "manifest.csv")])


def ridge(bench: Bench) -> Row:
    """Nested selection, in units of one Gram matrix."""
    # The other rows must run where there is no scikit-learn.
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils.class_weight import compute_sample_weight

    def check() -> Verdict:
        speaker, alpha, got = linear_folds(ours)[0]
        x, labels = np.load(corpus / "x.npy"), np.unique(column(corpus, "label"), return_inverse=True)[1]
        train = column(corpus, "speaker") != speaker
        weights = compute_sample_weight("balanced", labels[train])
        z = StandardScaler().fit(x[train], sample_weight=weights).transform(x.astype(float))
        want = Ridge(alpha * x.shape[1]).fit(z[train], np.eye(7)[labels[train]], weights).predict(z[~train])
        error = np.linalg.norm(got - want) / np.linalg.norm(want)
        return bool(error <= 1e-4), f"error {error:.0e} in one fold against scikit-learn"

    corpus = wide_table(bench, "ridge", bench.arguments.ridge_rows)
    ours = evaluation(bench, corpus, "ridge")
    theirs = bench.run("one X @ X.T", peer("gram", corpus / "x.npy", bench.device, OUT), inference_alone=True)
    return Row(ours, [theirs], 0.1, check)


def wide_svm(bench: Bench) -> Row:
    """Nested selection, in units of one Gram matrix."""
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import LinearSVC
    from sklearn.utils.class_weight import compute_sample_weight

    def check() -> Verdict:
        speaker, c, got = linear_folds(ours)[0]
        x, labels = np.load(corpus / "x.npy"), column(corpus, "label")
        train = column(corpus, "speaker") != speaker
        weights = compute_sample_weight("balanced", labels[train])
        z = StandardScaler().fit(x[train], sample_weight=weights).transform(x.astype(float))
        model = LinearSVC(C=c, dual=True, tol=1e-7, max_iter=100_000).fit(z[train], labels[train], weights)
        want = model.decision_function(z[~train])
        error = np.linalg.norm(got - want) / np.linalg.norm(want)
        return bool(error <= 1e-4), f"error {error:.0e} in one fold against scikit-learn"

    corpus = wide_table(bench, "wide-svm", WIDE_SVM_CLIPS)
    ours = evaluation(bench, corpus, "svm")
    theirs = bench.run("one X @ X.T", peer("gram", corpus / "x.npy", bench.device, OUT), inference_alone=True)
    return Row(ours, [theirs], 0.01, check)


def nested_ridge(bench: Bench) -> Row:
    """The peer does the same selection. It groups the inner speakers otherwise, so may choose otherwise."""

    def check() -> Verdict:
        scores, alphas = np.load(theirs.out / "scores.npy"), np.load(theirs.out / "alphas.npy")
        speakers = column(corpus, "speaker")
        errors = [
            np.linalg.norm(got - scores[speakers == speaker]) / np.linalg.norm(got)
            for speaker, alpha, got in linear_folds(ours)
            if alphas[speakers == speaker][0] == alpha
        ]
        error = max(errors, default=np.inf)
        return bool(error <= 2e-4), f"error {error:.0e} in the {len(errors)} folds that chose the same alpha"

    corpus = wide_table(bench, "ridge", bench.arguments.ridge_rows)
    ours = evaluation(bench, corpus, "ridge")
    theirs = bench.run("PyTorch", peer("ridge", corpus, OUT, bench.device))
    return Row(ours, [theirs], 5, check)


ROWS: Rows = {"rnn2": rnn2, "svm": svm, "wide-svm": wide_svm, "ridge": ridge}
GPU_ROWS: Rows = {"nested-ridge": nested_ridge}

"""The rows of scripts/bench for the gated ConvNet, its fusion and the acoustic features."""

from functools import partial

import numpy as np
from bench_setup import OUT, PLAIN, WAV2VEC2, Bench, Row, Rows, Verdict, output, peer, read_model, same_arrays

FIVE_TAPS = "layer10,layer13,layer16,layer19,layer25"

GLU_OUT = [400, 440, 484, 532, 584, 642, 706, 776, 852, 936, 1028, 1130, 1242, 1366, 1502, 1652, 1816]
GLU_OUT += [1816, 30]  # the two linear layers
# The multiplications and additions that a second of audio takes in each layer, when computed plainly.
GLU_FLOPS = [
    200 * inputs * out * kernel
    for inputs, out, kernel in zip(
        [40, *(o // 2 for o in GLU_OUT)], GLU_OUT, [*range(13, 30), 1, 1], strict=False
    )
]


def glu(bench: Bench, taps: str, depth: int, target: float) -> Row:
    command = peer("glu", bench.checkpoint, bench.corpus, OUT, "--taps", taps, "--device", bench.device)
    ours, peers = bench.extract(bench.checkpoint, taps), [bench.run("PyTorch", command)]
    flops = sum(GLU_FLOPS[:depth]) * bench.seconds
    return Row(ours, peers, target if bench.on_cpu else 2, partial(same_arrays, ours.out, peers), flops)


def acoustic(bench: Bench) -> Row:
    def check() -> Verdict:
        a, b = (np.load(run.out / "acoustic.npy").shape for run in (ours, theirs))
        return a == b, f"same shape, {a[1]} wide; the values are not meant to match"

    ours = bench.extract(WAV2VEC2, "acoustic")
    theirs = bench.run("openSMILE", peer("smile", bench.corpus, f"{OUT}/acoustic.npy"))
    return Row(ours, [theirs], 2, check)


def framecbp(bench: Bench) -> Row:
    """The peer takes its sketches from a model that soundbite trains."""
    features = "framecbp(layer10,layer13,8192)"
    model, sketches = bench.work / "cbp.model", bench.work / "cbp.npz"
    flags = ["--encoder", bench.checkpoint, "--features", features, "--pool", "mean", "--out", model]
    output(bench.soundbite("train", bench.corpus, *PLAIN, *flags))
    header, matrix = read_model(model)
    a, b = map(matrix, header["state"].values())
    np.savez(sketches, width=8192, layer10=a, layer13=b)
    out = f"{OUT}/framecbp_layer10_layer13_8192.npy"
    ours = bench.extract(bench.checkpoint, features)
    peers = [bench.run("PyTorch", peer("framecbp", bench.checkpoint, bench.corpus, sketches, out))]
    return Row(ours, peers, 4, partial(same_arrays, ours.out, peers))


def cached(bench: Bench) -> Row:
    """The peer is soundbite's own cold run, which fills the cache."""
    cold = bench.extract(bench.checkpoint, FIVE_TAPS)
    warm = bench.run(
        "again", [OUT if word == str(cold.out) else word for word in cold.command], cache_of=cold
    )
    return Row(warm, [cold], 20, partial(same_arrays, warm.out, [cold], 0))


ROWS: Rows = {
    "glu5": partial(glu, taps=FIVE_TAPS, depth=8, target=6),
    "glu-all": partial(glu, taps="all", depth=19, target=3),
    "acoustic": acoustic,
    "framecbp": framecbp,
    "cached": cached,
}

"""The rows of scripts/bench for Whisper and wav2vec2, and for the default system."""

import shutil
import sys
from functools import cache, partial
from pathlib import Path

from bench_setup import (
    OUT,
    PLAIN,
    ROOT,
    WAV2VEC2,
    WHISPER,
    Bench,
    Row,
    Rows,
    Run,
    Verdict,
    headline,
    output,
    peer,
    same_arrays,
)

EVERY_BLOCK = "block0..block12"
ENCODERS = {WAV2VEC2: WAV2VEC2, WHISPER: f"{WHISPER}@trimmed"}
FLOAT32 = ["openvino float32", "onnxruntime float32"]
# The points of UAR that cheaper arithmetic may cost.
UAR_MARGIN = 1

# The multiplications and additions that a second of audio takes when computed plainly, attention aside.
BLOCK_FLOPS = 100 * 12 * 12 * 768**2
FLOPS = {
    WAV2VEC2: BLOCK_FLOPS + 2 * 512**2 * (3 * 3000 + 2 * 150) + 100 * 768 * (512 + 48 * 128),
    WHISPER: BLOCK_FLOPS + 2 * 3 * 768 * (100 * 80 + 50 * 768),
}


def converted(model: str, first: int, last: int, pool: str, *flags: object) -> Path:
    """Return the folder of a model for OpenVINO and ONNX Runtime, which is kept in build/peers."""
    folder = ROOT / "build/peers" / f"{Path(model).name}-{first}-{last}-{pool}"
    if not folder.exists():
        unfinished = folder.with_suffix(".partial")
        output(peer("convert", model, unfinished, "--blocks", first, last, "--pool", pool, *flags))
        unfinished.rename(folder)
    return folder


@cache
def available(name: str) -> str:
    """Return a peer's name, with float32 in place of bfloat16 on a processor that has none."""
    import openvino

    has_bfloat16 = "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    return name if has_bfloat16 else name.replace("bfloat16", "float32")


def runtimes(bench: Bench, model: str, corpus: Path, *names: str) -> list[Run]:
    """Return peers such as "openvino int8", for every block."""
    if not bench.on_cpu:
        return []
    folder = converted(model, 0, 12, "mean", "--calibration", ROOT / "examples/eating")
    return [
        bench.run(name, peer("runtimes", *name.split(), folder, corpus, OUT))
        for name in dict.fromkeys(map(available, names))
    ]


def transformers(bench: Bench, model: str, corpus: Path) -> Run:
    return bench.run(
        "transformers", peer("hidden_states", model, corpus, OUT, "--trimmed", "--device", bench.device)
    )


def exact_peers(bench: Bench, model: str, corpus: Path) -> list[Run]:
    others = runtimes(bench, model, corpus, *FLOAT32)
    return [transformers(bench, model, corpus), *others]


def every_block(bench: Bench, model: str, precision: str) -> Run:
    output(bench.soundbite("models", "get", model))
    return bench.extract(ENCODERS[model], EVERY_BLOCK, precision)


def float32(bench: Bench, model: str) -> Row:
    ours = every_block(bench, model, "float32")
    peers = exact_peers(bench, model, bench.corpus)
    return Row(ours, peers, None, partial(same_arrays, ours.out, peers), FLOPS[model] * bench.seconds)


@cache
def uar_of_blocks(bench: Bench, folder: Path) -> float:
    return bench.uar("--features", f"concat({','.join(f'file({folder}/block{i}.npy)' for i in range(13))})")


def near_float32(ours: float, exact: float) -> Verdict:
    return ours >= exact - UAR_MARGIN, f"UAR {ours:.1f}, and {exact:.1f} in float32"


def rounded(bench: Bench, model: str, precision: str, names: list[str], target: float | None) -> Row:
    """The first peer is in float32, and sets the UAR that soundbite and the int8 peers must keep."""

    def uar(run: Run) -> float:
        if run is not ours:
            shutil.copy(ours.out / "index.csv", run.out)
        return uar_of_blocks(bench, run.out)

    def fault(run: Run) -> str:
        return (
            ""
            if "int8" not in run.name or near_float32(uar(run), uar(peers[0]))[0]
            else f" (UAR {uar(run):.1f})"
        )

    ours = every_block(bench, model, precision)
    peers = runtimes(bench, model, bench.corpus, *FLOAT32, *names)
    peers = peers or exact_peers(bench, model, bench.corpus)
    return Row(
        ours,
        peers,
        target,
        lambda: near_float32(uar(ours), uar(peers[0])),
        FLOPS[model] * bench.seconds,
        fault,
    )


def evaluation(bench: Bench, *flags: object) -> Run:
    output(bench.soundbite("models", "get", WHISPER))
    return bench.run("soundbite", bench.soundbite("evaluate", bench.corpus, *flags, "--out", OUT))


def default(bench: Bench) -> Row:
    """soundbite's whole evaluation races the peer's network alone, on the same blocks."""
    ours, folder = evaluation(bench, "--augment", 0), converted(WHISPER, 4, 9, "meanstd")
    name = available("openvino bfloat16")
    command = peer("runtimes", *name.split(), folder, bench.corpus, OUT)
    theirs = bench.run(f"{name}, inference alone", command, inference_alone=True)
    return Row(ours, [theirs], 2, lambda: near_float32(headline(ours.out), bench.uar("--encoder", WHISPER)))


def released(bench: Bench) -> Row:
    """The whole default, with its degraded copies, races that of an earlier soundbite."""

    def check() -> Verdict:
        return True, f"UAR {headline(ours.out):.1f} and {headline(theirs.out):.1f}, from different systems"

    program = bench.arguments.released
    flags = ["--quiet", "--device", bench.device, "--out", OUT]
    ours = evaluation(bench)
    theirs = bench.run(
        "released", ["env", "-u", "SOUNDBITE_NATIVE", program, "evaluate", bench.corpus, *flags]
    )
    return Row(ours, [theirs], 1.5, check)


def predict(bench: Bench) -> Row:
    def check() -> Verdict:
        blocks = bench.work / "one-clip"
        output(bench.soundbite("extract", one, *encoder, "--features", EVERY_BLOCK, "--out", blocks))
        return same_arrays(blocks, peers)

    one = bench.subset("one", bench.clips[:1])
    few = bench.subset("few", bench.clips[:: max(1, len(bench.clips) // 30)])
    encoder, model = ["--encoder", WAV2VEC2, "--pool", "mean"], bench.work / "one.model"
    output(
        bench.soundbite("train", few, *PLAIN, *encoder, f"--features=concat({EVERY_BLOCK})", "--out", model)
    )
    ours = bench.soundbite("predict", model, bench.clips[0]["file"], "--precision", "float32")
    peers = exact_peers(bench, WAV2VEC2, one)
    return Row(bench.run("soundbite", ours), peers, None, check)


def finetune(bench: Bench) -> Row:
    """Whole commands train for the same number of epochs."""
    epochs = 3
    flags = ["--augment", 0, "--precision", "float32", "--classifier", f"finetune(lora=8,epochs={epochs})"]
    ours = bench.run("soundbite", bench.soundbite("train", bench.corpus, *flags, "--out", f"{OUT}/model"))
    theirs = bench.run("transformers and peft", peer("lora", WHISPER, bench.corpus, epochs, bench.device))
    return Row(ours, [theirs], 2, lambda: (True, "Not compared: the heads differ"))


def whisper_blocks(bench: Bench) -> Row:
    """The default's blocks and pooling in bfloat16, with random weights, against plain PyTorch."""
    model = bench.work / "random-whisper"
    output([sys.executable, ROOT / "scripts/gpu/random_whisper.py", model])
    flags = ["--encoder", f"{model}@trimmed", "--features", "block4..block9", "--pool", "meanstd"]
    command = bench.soundbite("extract", bench.corpus, *flags, "--precision", "bfloat16", "--out", OUT)
    theirs = peer("whisper_blocks", model, bench.corpus, OUT, "--blocks", 4, 9, "--device", bench.device)
    ours, peers = bench.run("soundbite", command), [bench.run("PyTorch", theirs)]
    return Row(ours, peers, 2, partial(same_arrays, ours.out, peers, 1e-2))


def at_each_precision(name: str, model: str) -> Rows:
    bfloat16, int8 = ["openvino bfloat16"], ["openvino int8", "onnxruntime int8"]
    return {
        name: lambda bench: float32(bench, model),
        f"{name}-bf16": lambda bench: rounded(bench, model, "bfloat16", bfloat16, None),
        f"{name}-int8": lambda bench: rounded(bench, model, "int8", bfloat16, 1.6),
        f"{name}-int8-peers": lambda bench: rounded(bench, model, "int8", bfloat16 + int8, 1.2),
    }


ROWS: Rows = {
    **at_each_precision("whisper", WHISPER),
    **at_each_precision("wav2vec2", WAV2VEC2),
    "default": default,
    "released": released,
    "predict": predict,
    "finetune": finetune,
}
GPU_ROWS: Rows = {"whisper-blocks": whisper_blocks}

"""The OpenVINO and ONNX Runtime peers, on a folder that convert.py wrote. They import no PyTorch.

Writes OUT_DIR/blockN.npy as hidden_states.py does, counting from the first block that was converted, and
OUT_DIR/inference, the seconds of the network alone. There is one single-threaded worker a core, and each
takes a clip at a time, so nothing is padded.
"""

import argparse
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from common import Samples, read_audio, read_manifest

FFT, HOP = 400, 160
Step = Callable[[Samples], Samples]
Network = Callable[[list[Samples]], list[Samples]]


def normalised(clip: Samples) -> Samples:
    return ((clip - clip.mean()) / np.sqrt(clip.var() + np.float32(1e-7)))[None]


def log_mel(filters: Samples, clip: Samples) -> Samples:
    """Return the columns of Whisper's spectrogram that hold audio, two for each frame."""
    columns = 2 * -(-len(clip) // (2 * HOP))
    padded = np.pad(np.pad(clip, (0, (columns + 4) * HOP - len(clip))), FFT // 2, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, FFT)[::HOP]
    power = np.abs(np.fft.rfft(windows * np.hanning(FFT + 1)[:-1].astype(np.float32))) ** 2
    levels = np.log10(np.maximum(power @ filters, 1e-10))
    return np.ascontiguousarray((np.maximum(levels, levels.max() - 8)[:columns].T[None] + 4) / 4)


def front_end(folder: Path) -> Step:
    return partial(log_mel, np.load(folder / "mel.npy")) if (folder / "mel.npy").exists() else normalised


def load_openvino(folder: Path, precision: str, workers: int, threads: int) -> Network:
    import openvino

    settings: dict[str, object] = {"NUM_STREAMS": workers, "INFERENCE_NUM_THREADS": workers * threads}
    settings["ENABLE_HYPER_THREADING"] = True  # otherwise it leaves out some of the cores that the others use
    # Around int8 products, OpenVINO chooses the fastest arithmetic itself.
    if precision != "int8":
        settings["INFERENCE_PRECISION_HINT"] = {"float32": "f32", "bfloat16": "bf16"}[precision]
    file = folder / ("int8.xml" if precision == "int8" else "float32.xml")
    model = openvino.Core().compile_model(file, "CPU", settings)
    if precision == "bfloat16" and model.get_property("INFERENCE_PRECISION_HINT") != openvino.Type.bf16:
        raise SystemExit("this processor has no bfloat16, and OpenVINO would use float32")

    queue = openvino.AsyncInferQueue(model, workers)

    def infer(clips: list[Samples]) -> list[Samples]:
        pooled: dict[int, Samples] = {}
        queue.set_callback(lambda request, i: pooled.update({i: request.get_output_tensor().data.copy()}))
        for i, clip in enumerate(clips):
            queue.start_async([clip], i)
        queue.wait_all()
        return [pooled[i] for i in range(len(clips))]

    return infer


def load_onnxruntime(folder: Path, precision: str, workers: int, threads: int) -> Network:
    """On x86 processors, ONNX Runtime has no bfloat16 products."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(folder / f"{precision}.onnx", options, ["CPUExecutionProvider"])
    executor = ThreadPoolExecutor(workers)
    return lambda clips: list(executor.map(lambda clip: session.run(None, {"clip": clip})[0], clips))


def main() -> None:
    runtimes = {"openvino": load_openvino, "onnxruntime": load_onnxruntime}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtime", choices=runtimes)
    parser.add_argument("precision", choices=["float32", "bfloat16", "int8"])
    for name in ("folder", "corpus", "out_dir"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()

    files = [row["file"] for row in read_manifest(arguments.corpus)]
    cores, prepare = len(os.sched_getaffinity(0)), front_end(arguments.folder)
    workers = min(cores, len(files))
    with ThreadPoolExecutor(workers) as executor:
        clips = list(executor.map(lambda file: prepare(read_audio(file)), files))
    infer = runtimes[arguments.runtime](arguments.folder, arguments.precision, workers, cores // workers)
    # Longest first: buffers are sized once, like shapes follow each other, and the workers end together.
    order = np.argsort([-clip.size for clip in clips])
    started = time.perf_counter()
    pooled = np.stack(infer([clips[i] for i in order]), axis=1)
    seconds = time.perf_counter() - started

    arguments.out_dir.mkdir(parents=True, exist_ok=True)
    (arguments.out_dir / "inference").write_text(str(seconds))
    for block, rows in enumerate(pooled[:, np.argsort(order)]):
        np.save(arguments.out_dir / f"block{block}.npy", rows)


if __name__ == "__main__":
    main()

"""The gated ConvNet in PyTorch: the mean of each tap for each clip, from a Torch7 checkpoint."""

import argparse
import mmap
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import torch
from common import RATE, read_audio, read_manifest
from torch import Tensor
from torch.nn import functional

BANDS, FRAME, HOP, FFT = 40, 400, 160, 512
ELEMENTS = {"Float": "<f4", "Cuda": "<f4", "Double": "<f8", "Long": "<i8"}


class Torch7:
    """Reads the values of a Torch7 file. Objects become their fields, and tensors flat arrays."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as stream:
            self.data = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        self.seen: dict[int, Any] = {}

    def unpack(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack("<" + layout, self.data.read(struct.calcsize("<" + layout)))

    def text(self) -> str:
        return self.data.read(self.unpack("i")[0]).decode()

    def value(self) -> Any:  # noqa: ANN401
        (tag,) = self.unpack("i")
        if tag in (0, 2):
            return self.text() if tag else None
        (number,) = self.unpack("d" if tag == 1 else "i")
        if tag in (1, 5):
            return number
        if number not in self.seen:
            self.seen[number] = self.table() if tag == 3 else self.instance()
        return self.seen[number]

    def table(self) -> dict[Any, Any]:
        return {self.value(): self.value() for _ in range(self.unpack("i")[0])}

    def instance(self) -> Any:  # noqa: ANN401
        _, name = self.text(), self.text()
        if name.endswith("Storage"):
            element = ELEMENTS[name.removeprefix("torch.").removesuffix("Storage")]
            array = np.frombuffer(self.data, element, self.unpack("q")[0], self.data.tell())
            self.data.seek(array.nbytes, 1)
            return array
        if name.endswith("Tensor"):
            (rank,) = self.unpack("i")
            layout, storage = self.unpack(f"{2 * rank + 1}q"), self.value()
            return None if storage is None else storage[layout[-1] - 1 :][: int(np.prod(layout[:rank]))]
        return self.value()


def load_layer(module: dict[str, Any], device: str) -> tuple[Tensor, Tensor]:
    """Return a convolution's weight, as channels-last [out, in, 1, kernel], and its bias."""
    normed = "v" in module
    conv = module["modules"][1] if normed else module
    bias, kernel = torch.tensor(module["bias"], device=device), int(conv["kW"])
    weight = torch.tensor(module["v" if normed else "weight"], device=device).view(len(bias), -1)
    if normed:
        gain = torch.tensor(module["g"], device=device)
        weight *= (gain / (weight.norm(dim=1).square() + 1e-4).sqrt())[:, None]
    temporal = "inputFrameSize" in conv
    weight = weight.view(len(bias), kernel, -1).mT if temporal else weight.view(len(bias), -1, kernel)
    return weight[:, :, None].contiguous(memory_format=torch.channels_last), bias


def tap_places(depth: int) -> dict[str, tuple[int, bool]]:
    """Return each distinct tap's convolution, and whether the tap is after its gate."""
    places = {"input": (0, False)}
    for number in range(1, depth):
        places |= {f"conv{number}": (number, False), f"glu{number}": (number, True)}
    return places | {"scores": (depth, False)}


def find_tap(name: str, depth: int) -> tuple[int, bool]:
    if not name.startswith("layer"):
        return tap_places(depth)[name]
    number, step = divmod(int(name.removeprefix("layer")) - 1, 3)
    return min(number, depth), step > 0 and 0 < number < depth


class Network:
    """The front end, and the layers as far as the deepest tap."""

    def __init__(self, checkpoint: Path, taps: str, device: str) -> None:
        file = Torch7(checkpoint)
        self.floor = file.value()["opt"]["melfloor"]
        modules = [module for _, module in sorted(file.value()["network"]["modules"].items())]
        convs = [module for module in modules if "bias" in module]
        names = tap_places(len(convs)) if taps == "all" else taps.split(",")
        self.taps = {name: find_tap(name, len(convs)) for name in names}
        self.layers = [load_layer(conv, device) for conv in convs[: max(self.taps.values())[0]]]
        self.field = 1 + sum(weight.shape[-1] - 1 for weight, _ in self.layers)
        self.window = 32768 * torch.hann_window(FRAME, periodic=False, device=device)
        edges = 700 * np.expm1(np.linspace(np.log1p(64 / 700), np.log1p(RATE / 1400), BANDS + 2))
        hertz = np.fft.rfftfreq(FFT, 1 / RATE)
        filters = np.stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)])
        self.filters = torch.tensor(filters.T, dtype=torch.float32, device=device)

    def features(self, path: str) -> Tensor:
        samples = torch.from_numpy(read_audio(path)).to(self.window.device)
        emphasised = samples - 0.97 * functional.pad(samples[:-1], (1, 0))
        spectra = torch.fft.rfft(emphasised.unfold(0, FRAME, HOP) * self.window, FFT).abs()
        energies = 2 * (spectra.clamp_min(self.floor) @ self.filters).log()
        return (energies - energies.mean()) / energies.std()

    def stages(self, x: Tensor) -> Iterator[tuple[tuple[int, bool], int, Tensor]]:
        """Yield each place, its receptive field and its [clips, channels, 1, frames]."""
        field = 1
        yield (0, False), field, x
        for number, (weight, bias) in enumerate(self.layers, 1):
            x, field = functional.conv2d(x, weight, bias), field + weight.shape[-1] - 1
            yield (number, False), field, x
            if (number, True) <= max(self.taps.values()):
                x = functional.glu(x, 1)
                yield (number, True), field, x

    @torch.inference_mode()
    def means(self, clips: list[Tensor]) -> dict[tuple[int, bool], Tensor]:
        """Average the frames centred on the audio. Only the padding that they depend on is added."""
        before = (self.field - 1) // 2
        x = torch.nn.utils.rnn.pad_sequence(clips, batch_first=True)
        x = functional.pad(x, (0, 0, before, self.field - 1 - before))[:, None].permute(0, 3, 1, 2)
        means = {}
        for place, field, frames in self.stages(x):
            if place in self.taps.values():
                centred = frames[:, :, 0, before - (field - 1) // 2 :]
                means[place] = torch.stack([centred[i, :, : len(c)].mean(1) for i, c in enumerate(clips)])
        return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checkpoint", "corpus", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--taps", required=True, help="a list such as layer10,glu4, or all")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--batch", type=int, help="clips of like length a batch (4; 64 on a GPU)")
    args = parser.parse_args()
    on_cpu = args.device == "cpu"
    torch.backends.cudnn.allow_tf32 = False
    network = Network(args.checkpoint, args.taps, args.device)

    # A batch on each core is faster than all cores on one batch.
    cores, size = torch.get_num_threads(), args.batch or (4 if on_cpu else 64)
    torch.set_num_threads(1)
    with ThreadPoolExecutor(cores) as pool:
        clips = list(pool.map(network.features, [row["file"] for row in read_manifest(args.corpus)]))
        order = sorted(range(len(clips)), key=lambda i: -len(clips[i]))
        batches = [[clips[i] for i in order[first : first + size]] for first in range(0, len(order), size)]
        results = list(pool.map(network.means, batches) if on_cpu else map(network.means, batches))

    args.out.mkdir(parents=True, exist_ok=True)
    for name, place in network.taps.items():
        means = torch.cat([result[place] for result in results]).cpu().numpy()
        np.save(args.out / f"{name}.npy", means[np.argsort(order)])


if __name__ == "__main__":
    main()

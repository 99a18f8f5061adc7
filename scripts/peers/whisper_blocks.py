"""Whisper's encoder in plain PyTorch, for a GPU: the mean and deviation of some blocks over each clip.

It spares the import of transformers and the padding to 30 s, reads audio on other threads, batches clips of
like length, multiplies in bfloat16, and waits for the GPU only at the end.
"""

import argparse
import json
import os
import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from common import RATE, read_audio, read_manifest
from torch import Tensor
from torch.nn import functional

FFT, HOP, FRAME = 400, 160, 320
BATCH = 64
# Most processors only emulate bfloat16.
OPERANDS = torch.bfloat16 if torch.cuda.is_available() else torch.float32


def read_weights(path: Path, depth: int, device: str) -> dict[str, Tensor]:
    """Return the float32 weights of a safetensors file, without the blocks that are not needed."""
    with path.open("rb") as stream:
        (size,) = struct.unpack("<Q", stream.read(8))
        header = json.loads(stream.read(size))
    data, weights = np.memmap(path, np.uint8, "c", 8 + size), {}
    for name, entry in header.items():
        if not name.startswith("layers.") or int(name.split(".")[1]) < depth:
            values = data[slice(*entry["data_offsets"])].view(np.float32).reshape(entry["shape"])
            weight = torch.from_numpy(values).to(device)
            weights[name] = weight if "norm" in name or "positions" in name else weight.to(OPERANDS)
    return weights


def mel_filters(bands: int) -> Tensor:
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, bands + 2)
    edges = np.where(mels > 15, 1000 * np.exp(step * (mels - 15)), mels * 1000 / 15)
    hertz = np.fft.rfftfreq(FFT, 1 / RATE)
    triangles = np.stack([np.interp(hertz, edges[band : band + 3], [0, 1, 0]) for band in range(bands)])
    return torch.tensor(triangles * 2 / (edges[2:] - edges[:-2])[:, None], dtype=torch.float32)


class Encoder:
    def __init__(self, folder: Path, depth: int, device: str) -> None:
        self.heads = json.loads((folder / "config.json").read_text())["encoder_attention_heads"]
        self.weights, self.depth = read_weights(folder / "model.safetensors", depth, device), depth
        self.filters = mel_filters(self.weights["conv1.weight"].shape[1]).to(device)
        self.window = torch.hann_window(FFT, device=device)

    def linear(self, name: str, x: Tensor) -> Tensor:
        return functional.linear(x, self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias"))

    def norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias).to(OPERANDS)

    def convolve(self, name: str, x: Tensor, stride: int) -> Tensor:
        """Multiply patches, since cuDNN would be loaded, and would plan again for each length."""
        patches = functional.pad(x, (0, 0, 1, 1)).unfold(1, 3, stride).flatten(2)
        weight, bias = self.weights[f"{name}.weight"].flatten(1), self.weights[f"{name}.bias"]
        return functional.gelu(functional.linear(patches, weight, bias))

    def embed(self, samples: Tensor, real: Tensor) -> Tensor:
        spectra = torch.stft(samples, FFT, HOP, window=self.window, return_complex=True)
        levels = (self.filters @ spectra.abs().square()).clamp_min(1e-10).log10()
        levels = (levels.maximum(levels.amax((1, 2), keepdim=True) - 8) + 4) / 4
        within = real.repeat_interleave(2, 1)[..., None]
        x = levels.mT[:, : within.shape[1]].to(OPERANDS)
        x = self.convolve("conv2", self.convolve("conv1", x * within, 1) * within, 2)
        return x + self.weights["embed_positions.weight"][: x.shape[1]]

    def blocks(self, x: Tensor, real: Tensor) -> Iterator[Tensor]:
        for block in range(self.depth):
            name = f"layers.{block}."
            y = self.norm(name + "self_attn_layer_norm", x)
            q, k, v = (
                self.linear(f"{name}self_attn.{part}_proj", y).unflatten(2, (self.heads, -1)).transpose(1, 2)
                for part in "qkv"
            )
            mixed = functional.scaled_dot_product_attention(q, k, v, real[:, None, None])
            x = x + self.linear(name + "self_attn.out_proj", mixed.transpose(1, 2).flatten(2))
            y = functional.gelu(self.linear(name + "fc1", self.norm(name + "final_layer_norm", x)))
            x = x + self.linear(name + "fc2", y)
            yield x


def read_batch(files: list[str], pin: bool) -> tuple[Tensor, Tensor]:
    """Return clips that are padded to the longest, and a mask of their real frames."""
    clips = [torch.from_numpy(read_audio(file)) for file in files]
    frames = torch.tensor([-(-len(clip) // FRAME) for clip in clips])
    samples = torch.zeros(len(clips), (int(frames.max()) + 2) * FRAME, pin_memory=pin)
    for row, clip in zip(samples, clips, strict=True):
        row[: len(clip)] = clip
    real = torch.arange(int(frames.max())) < frames[:, None]
    return samples, real.pin_memory() if pin else real


def pool(x: Tensor, real: Tensor) -> Tensor:
    shares = (real / real.sum(1, keepdim=True))[:, None]
    mean = shares @ x
    return torch.cat([mean, (shares @ (x - mean).square()).sqrt()], 2)[:, 0]


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "corpus", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--blocks", type=int, nargs=2, required=True, metavar=("FIRST", "LAST"))
    parser.add_argument("--device", default="cpu")
    args = parser.parse_args()
    torch.backends.cuda.enable_cudnn_sdp(False)  # it is rebuilt for each shape
    torch.set_num_threads(1)

    files = [row["file"] for row in read_manifest(args.corpus)]
    order = np.argsort([-os.path.getsize(file) for file in files])
    batches = [[files[i] for i in order[first : first + BATCH]] for first in range(0, len(files), BATCH)]
    first, last = args.blocks
    pooled = []
    with ThreadPoolExecutor(4) as readers:
        decoded = readers.map(lambda batch: read_batch(batch, args.device != "cpu"), batches)
        encoder = Encoder(args.model, last, args.device)
        for batch in decoded:
            samples, real = (tensor.to(args.device, non_blocking=True) for tensor in batch)
            states = enumerate(encoder.blocks(encoder.embed(samples, real), real), 1)
            pooled.append(torch.stack([pool(x, real) for block, x in states if block >= first]))

    args.out.mkdir(parents=True, exist_ok=True)
    for block, rows in enumerate(torch.cat(pooled, 1).cpu().numpy(), first):
        np.save(args.out / f"block{block}.npy", rows[np.argsort(order)])


if __name__ == "__main__":
    main()

"""Write PyTorch's gradients for the head, and for the small random encoders under a loss on two pooled taps.

Usage: python scripts/reference/finetune.py (needs the package torchfile)
"""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import torchfile
import transformers as tf
from transformer_encoders import ROOT, SPEECH, WAV2VEC2, WHISPER, whisper_taps

OUT = ROOT / "internal/model/finetune/testdata"
WAV2LETTER = ROOT / "testdata/wav2letter/torch7"


def save(name: str, taps: list[torch.Tensor], weights: dict[str, torch.Tensor]) -> None:
    pooled = torch.cat([part for tap in taps for part in (tap.mean(0), tap.std(0, correction=0))])
    loss = pooled @ torch.arange(len(pooled)).cos()
    gradients = torch.autograd.grad(loss, list(weights.values()))
    arrays: dict[str, Any] = {key: g.numpy().ravel() for key, g in zip(weights, gradients, strict=True)}
    np.savez(OUT / f"{name}.npz", **arrays)


def of_blocks(encoder: torch.nn.Module) -> dict[str, torch.Tensor]:
    """WavLM's table of biases lies in its first block, but all blocks share it, and it stays frozen."""
    named = encoder.named_parameters("encoder")
    return {key: w for key, w in named if ".layers." in key and "rel_attn_embed" not in key}


def write_wav2vec2(folder: Path) -> None:
    model = tf.AutoModel.from_pretrained(folder).float().eval()
    extractor = tf.AutoFeatureExtractor.from_pretrained(folder)
    values = extractor(SPEECH, sampling_rate=16000, return_tensors="pt").input_values
    states = model(values, output_hidden_states=True).hidden_states
    save(folder.name, [states[1][0], states[2][0]], of_blocks(model.encoder))


def write_whisper(folder: Path) -> None:
    encoder = tf.AutoModel.from_pretrained(folder).eval().encoder
    taps = whisper_taps(encoder, tf.AutoFeatureExtractor.from_pretrained(folder), True, False)
    save("whisper", [taps["block1"], taps["block2"]], of_blocks(encoder))


def write_convnet() -> None:
    """Run the second and third convolution on Torch7's own output of the first gate."""
    with (WAV2LETTER / "toy-cpu55-plain.bin").open("rb") as file:
        reader = torchfile.T7Reader(file)
        _options, network = reader.read_obj(), reader.read_obj()
    layers = [m for m in network[b"network"].modules if m.weight is not None]
    x = torch.from_numpy(np.load(WAV2LETTER / "modules/05.npy"))[:, 0]
    frames = len(np.load(WAV2LETTER / "mfsc_raw.npy").ravel()) // 40
    taps = []
    weights: dict[str, torch.Tensor] = {}
    for number in [2, 3]:
        layer = layers[number - 1]
        weight = torch.tensor(layer.weight).reshape(len(layer.bias), -1, len(x)).transpose(1, 2)
        weight, bias = weight.contiguous().requires_grad_(), torch.tensor(layer.bias, requires_grad=True)
        weights |= {f"conv{number}.weight": weight, f"conv{number}.bias": bias}
        x = torch.nn.functional.conv1d(x, weight, bias)
        margin = (x.shape[1] - frames + 1) // 2
        taps.append(x.T[margin : margin + frames])
        x = torch.nn.functional.glu(x, 0)
    save("convnet", taps, weights)


def write_head() -> None:
    """The head's losses and their gradients, without dropout, for six clips of four features."""
    random = torch.Generator().manual_seed(0)
    frozen, pooled, weight = (torch.randn(6, 4, generator=random) for _ in range(3))
    targets = torch.tensor([0, 0, 0, 1, 1, 2])
    spread = frozen.std(0, correction=0)
    standard = (pooled.requires_grad_() - pooled.mean(0)) / (spread + 0.01 * spread.mean())
    logits = standard @ weight[:3].T
    each = torch.nn.functional.cross_entropy(logits, targets, reduction="none", label_smoothing=0.1)
    numbers = (targets - targets.float().mean()) / targets.float().std(correction=0)
    losses = {
        "classes": each @ (6 / (3 * targets.bincount()))[targets],
        "numbers": (standard @ weight[0] - numbers).square().sum(),
    }
    arrays = {"frozen": frozen, "pooled": pooled, "weight": weight, "targets": targets.float()}
    for name, loss in losses.items():
        arrays |= {name: loss, f"{name}.gradient": torch.autograd.grad(loss, pooled, retain_graph=True)[0]}
    flat: dict[str, Any] = {key: array.detach().numpy().ravel() for key, array in arrays.items()}
    np.savez(OUT / "head.npz", **flat)


def main() -> None:
    OUT.mkdir(exist_ok=True)
    for name in ["base", "xls-r", "wavlm"]:
        write_wav2vec2(WAV2VEC2 / name)
    write_whisper(WHISPER / "small")
    write_convnet()
    write_head()


if __name__ == "__main__":
    main()

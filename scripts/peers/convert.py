"""Converts Whisper's encoder or wav2vec2 for the peers of runtimes.py. This is done once, and is not timed.

The graph takes one clip, stops at the last block asked for, and gives each block's pooled frames. Whisper
is trimmed. FOLDER gets a file for each runtime, in float32 and, with --calibration, in int8.
"""

import argparse
from pathlib import Path

import nncf
import numpy as np
import openvino
import torch
import transformers
from common import RATE, read_audio, read_manifest
from hidden_states import Model, pool
from onnxruntime.quantization import quantize_dynamic
from runtimes import front_end

CALIBRATION_CLIPS = 24


class Pooled(torch.nn.Module):
    """Maps [1, bands, columns] or [1, samples] to [blocks, pooled width]."""

    def __init__(self, model: Model, first: int, last: int, pooling: str) -> None:
        super().__init__()
        self.is_whisper = model.config.model_type == "whisper"
        self.model = model.encoder if self.is_whisper else model
        self.first, self.last, self.pooling = first, last, pooling

    def whisper(self, mel: torch.Tensor) -> list[torch.Tensor]:
        encoder, gelu = self.model, torch.nn.functional.gelu
        x = gelu(encoder.conv2(gelu(encoder.conv1(mel)))).transpose(1, 2)
        states = [x + encoder.embed_positions.weight[: x.shape[1]]]
        for layer in encoder.layers[: self.last]:
            states.append(layer(states[-1], None))
        if self.last == len(encoder.layers):
            states[-1] = encoder.layer_norm(states[-1])
        return states

    def wav2vec2(self, samples: torch.Tensor) -> list[torch.Tensor]:
        encoder = self.model.encoder
        x = self.model.feature_projection(self.model.feature_extractor(samples).transpose(1, 2))[0]
        states = [encoder.layer_norm(x + encoder.pos_conv_embed(x))]
        for layer in encoder.layers[: self.last]:
            states.append(layer(states[-1]))
        return states

    def forward(self, clip: torch.Tensor) -> torch.Tensor:
        states = self.whisper(clip) if self.is_whisper else self.wav2vec2(clip)
        return torch.cat([pool(block, self.pooling) for block in states[self.first :]])


def load(name: str, folder: Path) -> Model:
    """Return the model with no work left that depends on the weights alone, and save its mel filters."""
    model = transformers.AutoModel.from_pretrained(name, dtype=torch.float32).eval().requires_grad_(False)
    if model.config.model_type == "whisper":
        filters = transformers.AutoFeatureExtractor.from_pretrained(name).mel_filters
        np.save(folder / "mel.npy", filters.astype(np.float32))
    else:
        torch.nn.utils.parametrize.remove_parametrizations(model.encoder.pos_conv_embed.conv, "weight")
    return model


def quantise(folder: Path, corpus: Path) -> None:
    """Use what each runtime advises for transformers: scales found at run time, and SmoothQuant."""
    quantize_dynamic(
        folder / "float32.onnx", folder / "int8.onnx", op_types_to_quantize=["MatMul"], per_channel=True
    )
    rows, prepare = read_manifest(corpus), front_end(folder)
    clips = [prepare(read_audio(row["file"])) for row in rows[:: max(1, len(rows) // CALIBRATION_CLIPS)]]
    model = nncf.quantize(
        openvino.Core().read_model(folder / "float32.xml"),
        nncf.Dataset(clips),
        model_type=nncf.ModelType.TRANSFORMER,
        subset_size=len(clips),
    )
    openvino.save_model(model, folder / "int8.xml", compress_to_fp16=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--blocks", type=int, nargs=2, required=True, metavar=("FIRST", "LAST"))
    parser.add_argument("--pool", choices=["mean", "meanstd"], default="mean")
    parser.add_argument("--calibration", type=Path, help="the corpus that sets the scales of int8")
    arguments = parser.parse_args()
    folder, (first, last) = arguments.folder, arguments.blocks
    folder.mkdir(parents=True, exist_ok=True)

    network = Pooled(load(arguments.model, folder), first, last, arguments.pool).eval()
    example = torch.from_numpy(front_end(folder)(np.ones(RATE, np.float32)))
    axes = {"clip": {example.dim() - 1: "length"}}
    onnx = folder / "float32.onnx"
    torch.onnx.export(network, (example,), onnx, input_names=["clip"], dynamic_axes=axes, dynamo=False)
    # Converted from PyTorch, and not from ONNX, attention stays one operator.
    model = openvino.convert_model(network, example_input=example, input=[*example.shape[:-1], -1])
    openvino.save_model(model, folder / "float32.xml", compress_to_fp16=False)
    if arguments.calibration:
        quantise(folder, arguments.calibration)


if __name__ == "__main__":
    main()

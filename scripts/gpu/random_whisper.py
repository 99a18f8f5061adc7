"""Writes an encoder of whisper-small's shape with random weights, for timing where there is no network.

Usage: random_whisper.py OUT_DIR
"""

import json
import struct
import sys
from pathlib import Path

import numpy as np

BLOCKS, HEADS, WIDTH, INNER, BANDS, POSITIONS = 12, 12, 768, 3072, 80, 1500


def shapes() -> dict[str, tuple[int, ...]]:
    layers = {"conv1": (WIDTH, BANDS, 3), "conv2": (WIDTH, WIDTH, 3), "layer_norm": (WIDTH,)}
    for block in range(BLOCKS):
        parts = {f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in ("q", "k", "v", "out")}
        parts |= {"fc1": (INNER, WIDTH), "fc2": (WIDTH, INNER)}
        norms = dict.fromkeys(["self_attn_layer_norm", "final_layer_norm"], (WIDTH,))
        layers |= {f"layers.{block}.{name}": shape for name, shape in (parts | norms).items()}
    weights = {f"{name}.weight": shape for name, shape in layers.items()}
    biases = {f"{name}.bias": shape[:1] for name, shape in layers.items() if not name.endswith("k_proj")}
    return weights | biases | {"embed_positions.weight": (POSITIONS, WIDTH)}


def main(out: Path) -> None:
    random, header, arrays, offset = np.random.default_rng(0), {}, [], 0
    for name, shape in shapes().items():
        values = 0.02 * random.standard_normal(shape, np.float32) + name.endswith("norm.weight")
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [offset, offset + values.nbytes]}
        arrays.append(values)
        offset += values.nbytes
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 8)
    out.mkdir(parents=True, exist_ok=True)
    with (out / "model.safetensors").open("wb") as stream:
        stream.writelines([struct.pack("<Q", len(text)), text, *(values.tobytes() for values in arrays)])
    config = {
        "model_type": "whisper",
        "encoder_layers": BLOCKS,
        "encoder_attention_heads": HEADS,
        "d_model": WIDTH,
        "encoder_ffn_dim": INNER,
    }
    (out / "config.json").write_text(json.dumps(config))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

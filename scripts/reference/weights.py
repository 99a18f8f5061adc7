"""Write the same few tensors in every format that internal/part/weights reads.

Usage: python scripts/reference/weights.py
"""

from pathlib import Path

import torch
from safetensors.torch import save_file

OUT = Path(__file__).resolve().parents[2] / "internal/part/weights/testdata"


class Custom:
    """Stands for any object whose loading would run code."""

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return print, ("this must never be printed",)


def main() -> None:
    OUT.mkdir(exist_ok=True)
    values = torch.tensor([[1, -2, 0.5], [4, 0.25, -6]])
    module = torch.nn.Module()
    for name, tensor in {
        "single": values,
        "half_": values.half(),
        "brain": values.bfloat16(),
        "double_": values.double(),
        "transposed": values.T,
        "row": values[1],
        "counter": torch.tensor(7),
        "empty": torch.zeros(0, 3),
    }.items():
        module.register_buffer(name, tensor)
    state = module.state_dict()
    save_file(
        {name: tensor.contiguous().clone() for name, tensor in state.items()}, OUT / "plain.safetensors"
    )
    state["single"] = torch.nn.Parameter(values)
    torch.save(state, OUT / "archive.bin")
    torch.save(state, OUT / "protocol4.bin", pickle_protocol=4)
    torch.save(state, OUT / "series.bin", _use_new_zipfile_serialization=False)
    torch.save({"single": Custom()}, OUT / "custom.bin")


if __name__ == "__main__":
    main()

"""Prints the best rate of a large float32 matrix product on a device, in FLOP/s.

Usage: matrix_rate.py DEVICE
"""

import sys
import time

import torch

SIZE = 2048


def main(device: str) -> None:
    x, weight = torch.randn(2, SIZE, SIZE, device=device)
    products = [lambda: x @ weight]
    if device == "cpu":
        packed = torch.ops.mkldnn._reorder_linear_weight(weight, SIZE)
        products.append(lambda: torch.ops.mkldnn._linear_pointwise(x, packed, None, "none", [], ""))
    seconds = []
    for product in products * 15:
        started = time.perf_counter()
        product()[0, 0].item()  # waits for a GPU
        seconds.append(time.perf_counter() - started)
    print(2 * SIZE**3 / min(seconds))


if __name__ == "__main__":
    main(sys.argv[1])

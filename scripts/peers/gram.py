"""One float32 X @ X.T, the unit in which nested folds are timed. Writes its seconds to OUT_DIR/inference.

Usage: gram.py FEATURES.npy DEVICE OUT_DIR
"""

import sys
import time
from pathlib import Path

import numpy as np
import torch


def main(features: str, device: str, out: Path) -> None:
    x = torch.from_numpy(np.load(features)).to(device)
    (x[:64] @ x.T)[0, 0].item()
    started = time.perf_counter()
    (x @ x.T)[0, 0].item()  # waits for a GPU
    out.mkdir(parents=True, exist_ok=True)
    (out / "inference").write_text(str(time.perf_counter() - started))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))

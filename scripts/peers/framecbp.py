"""The peer of `framecbp`: each frame of two ConvNet taps fused by PyTorch's FFT, then averaged.

Usage: framecbp.py CHECKPOINT CORPUS SKETCHES.npz OUT.npy

SKETCHES.npz holds the width, and each tap's [2, channels] table of hashes and signs under its name.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from common import read_manifest
from glu import Network
from torch.nn import functional


def main(checkpoint: Path, corpus: Path, sketches: Path, out: Path) -> None:
    tables = {name: torch.from_numpy(table) for name, table in np.load(sketches).items()}
    width = int(tables.pop("width"))
    network = Network(checkpoint, ",".join(tables), "cpu")
    by_place = {network.taps[name]: table for name, table in tables.items()}
    before = (network.field - 1) // 2

    @torch.inference_mode()
    def fuse(file: str) -> torch.Tensor:
        features = network.features(file)
        x = functional.pad(features, (0, 0, before, network.field - 1 - before))[None, None]
        spectra = []
        for place, field, frames in network.stages(x.permute(0, 3, 1, 2)):
            if place in by_place:
                hashes, signs = by_place[place]
                centred = frames[0, :, 0].T.narrow(0, before - (field - 1) // 2, len(features))
                sketch = torch.zeros(len(features), width).index_add_(1, hashes.long(), centred * signs)
                spectra.append(torch.fft.rfft(sketch))
        return torch.fft.irfft((spectra[0] * spectra[1]).mean(0), width)

    cores = torch.get_num_threads()
    torch.set_num_threads(1)
    with ThreadPoolExecutor(cores) as pool:
        np.save(out, torch.stack(list(pool.map(fuse, [row["file"] for row in read_manifest(corpus)]))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""The peer of `acoustic`: openSMILE's ComParE set, with a process on each core.

Usage: smile.py CORPUS OUT.npy
"""

import argparse
import functools
import multiprocessing
import os
from pathlib import Path

import numpy as np
import numpy.typing as npt
import opensmile
from common import RATE, read_audio, read_manifest


@functools.cache
def extractor() -> opensmile.Smile:
    """Return this process's extractor."""
    return opensmile.Smile(opensmile.FeatureSet.ComParE_2016, opensmile.FeatureLevel.Functionals)


def describe(path: str) -> npt.NDArray[np.float32]:
    """Return one file's 6373 features. Calling the extractor itself spares building a data frame."""
    features: npt.NDArray[np.float32] = extractor()(read_audio(path), RATE).reshape(-1)
    return features


def main() -> None:
    """Write one row for each clip of the manifest."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    paths = [row["file"] for row in read_manifest(arguments.corpus)]
    extractor()  # forked workers inherit it, and the imports
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        np.save(arguments.out, np.stack(pool.map(describe, paths, chunksize=4)))


if __name__ == "__main__":
    main()

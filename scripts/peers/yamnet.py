"""The peer of builtin:eating: YAMNet's scores for chewing and biting, every 0.48 s."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

PATCH, HOP = 15600, 7680
CHEWING, BITING = 49, 50


def eating_scores(model: Path, samples: NDArray[np.float32]) -> list[float]:
    """Return the score of each patch, on one core."""
    network = Interpreter(str(model), num_threads=1)
    network.allocate_tensors()
    given, answer = network.get_input_details()[0], network.get_output_details()[0]
    scores = []
    for start in range(0, len(samples) - PATCH + 1, HOP):
        network.set_tensor(
            given["index"], samples[start : start + PATCH].astype(np.float32).reshape(given["shape"])
        )
        network.invoke()
        scores.append(float(network.get_tensor(answer["index"]).ravel()[[CHEWING, BITING]].sum()))
    return scores


def on_every_core(model: Path, samples: NDArray[np.float32]) -> None:
    """Score a recording in as many parts as there are cores."""
    cores = len(os.sched_getaffinity(0))
    with ThreadPoolExecutor(cores) as pool:
        list(pool.map(lambda part: eating_scores(model, part), np.array_split(samples, cores)))

"""Nested ridge in PyTorch: leaves out each speaker, and chooses alpha on 5 groups of the others.

Usage: ridge.py CORPUS OUT_DIR DEVICE

CORPUS holds x.npy, with a row for each line of its manifest. Each training set is standardised and balanced
by itself. One Gram matrix serves its whole grid, in float32. OUT_DIR/scores.npy gets each clip's held-out
scores, and OUT_DIR/alphas.npy its fold's alpha.
"""

import sys
from pathlib import Path

import numpy as np
import torch
from common import read_manifest
from torch import Tensor

ALPHAS = [10, 3, 1, 0.3, 0.1, 0.03, 0.01]
INNER_FOLDS = 5


def fit_and_score(x: Tensor, targets: Tensor, train: Tensor, test: Tensor, alphas: list[float]) -> Tensor:
    """Return the [alphas, test rows, classes] of a fit on the training rows."""
    rows, y = x[train], targets[train]
    shares = y @ (1 / y.sum(0)) / y.shape[1]
    centre, mean = shares @ rows, shares @ y
    rows -= centre
    factor = (shares @ rows.square()).rsqrt()
    roots = (shares * len(rows)).sqrt()[:, None]
    rows *= factor * roots
    dual, wanted = len(rows) < rows.shape[1], (y - mean) * roots
    square, right = (rows @ rows.T, wanted) if dual else (rows.T @ rows, rows.T @ wanted)
    diagonal, solutions = square.diagonal().clone(), []
    for alpha in alphas:
        square.diagonal().copy_(diagonal + alpha * rows.shape[1])
        lower = torch.linalg.cholesky_ex(square).L
        half = torch.linalg.solve_triangular(lower, right, upper=False)
        solutions.append(torch.linalg.solve_triangular(lower.T, half, upper=True))
    weights = rows.T @ torch.stack(solutions) if dual else torch.stack(solutions)
    return ((x[test] - centre) * factor) @ weights + mean


@torch.inference_mode()
def main(corpus: Path, out: Path, device: str) -> None:
    manifest = read_manifest(corpus)
    speakers, labels = (
        np.unique([row[column] for row in manifest], return_inverse=True)[1]
        for column in ("speaker", "label")
    )
    x = torch.from_numpy(np.load(corpus / "x.npy")).to(device)
    targets = torch.nn.functional.one_hot(torch.from_numpy(labels)).float().to(device)

    def rows(mask: np.ndarray) -> Tensor:
        return torch.from_numpy(np.flatnonzero(mask)).to(device)

    scores, chosen = torch.empty_like(targets), np.empty(len(x))
    for speaker in np.unique(speakers):
        others = speakers != speaker
        hits = torch.zeros(len(ALPHAS), targets.shape[1], device=device)
        for group in range(INNER_FOLDS):
            held = speakers % INNER_FOLDS == group
            test = rows(others & held)
            predicted = fit_and_score(x, targets, rows(others & ~held), test, ALPHAS).argmax(2)
            hits += (torch.nn.functional.one_hot(predicted, targets.shape[1]) * targets[test]).sum(1)
        chosen[~others] = alpha = ALPHAS[int((hits / targets[rows(others)].sum(0)).mean(1).argmax())]
        scores[rows(~others)] = fit_and_score(x, targets, rows(others), rows(~others), [alpha])[0]

    out.mkdir(parents=True, exist_ok=True)
    np.save(out / "scores.npy", scores.cpu().numpy())
    np.save(out / "alphas.npy", chosen)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])

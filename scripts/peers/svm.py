"""LinearSVC at its defaults, leaving one speaker out, for each of the nine values of C, on every core.

Usage: svm.py FEATURES.npy CORPUS OUT.csv

FEATURES.npy has one row a clip, in manifest order. OUT.csv has a line for each clip and C, with the
prediction and the objective (summed over the classes) of the model that made it.
"""

import csv
import sys
import warnings
from pathlib import Path

import numpy as np
import numpy.typing as npt
from common import read_manifest
from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

COSTS = [2.0**power for power in range(-7, 2)]

Features = npt.NDArray[np.float64]
Labels = npt.NDArray[np.str_]


def objective(model: LinearSVC, x: Features, labels: Labels) -> float:
    """Return what LinearSVC minimises: the squared hinge loss, with the bias penalised."""
    positives = model.classes_[-len(model.coef_) :]
    signs = np.where(labels[:, None] == positives, 1, -1)
    misses = np.maximum(0, 1 - signs * (x @ model.coef_.T + model.intercept_))
    return float((np.sum(model.coef_**2) + np.sum(model.intercept_**2)) / 2 + model.C * np.sum(misses**2))


def fold(x: Features, labels: Labels, held_out: npt.NDArray[np.bool_]) -> list[tuple[Labels, float]]:
    """Return the predictions for the held-out rows and the objective, for each C."""
    warnings.simplefilter("ignore", ConvergenceWarning)
    scaled = StandardScaler().fit(x[~held_out]).transform(x)
    train, known = scaled[~held_out], labels[~held_out]
    models = [LinearSVC(C=c, random_state=0).fit(train, known) for c in COSTS]
    return [(model.predict(scaled[held_out]), objective(model, train, known)) for model in models]


def main(features: Path, corpus: Path, out: Path) -> None:
    rows = read_manifest(corpus)
    x = np.load(features).astype(np.float64)
    if len(x) != len(rows):
        sys.exit(f"{features} has {len(x)} rows for {len(rows)} clips (extract it with --pool mean)")
    files, speakers, labels = (np.array([row[name] for row in rows]) for name in ("file", "speaker", "label"))
    masks = [speakers == speaker for speaker in np.unique(speakers)]
    folds = Parallel(n_jobs=-1)(delayed(fold)(x, labels, mask) for mask in masks)
    with out.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["file", "speaker", "c", "predicted", "objective"])
        for mask, results in zip(masks, folds, strict=True):
            for c, (predicted, value) in zip(COSTS, results, strict=True):
                for file, speaker, label in zip(files[mask], speakers[mask], predicted, strict=True):
                    writer.writerow([file, speaker, c, label, value])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

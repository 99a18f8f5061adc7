"""Writes scipy's and scikit-learn's answers on seeded samples, for the tests of stats/."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import stats
from sklearn import calibration, metrics

OUT = Path(__file__).resolve().parents[2] / "stats" / "testdata" / "scipy.json"
RANDOM = np.random.default_rng(0)

Case = dict[str, Any]
Array = NDArray[Any]


def normal(size: int, mean: float = 0, spread: float = 1, decimals: int = 4) -> Array:
    return RANDOM.normal(mean, spread, size).round(decimals)


def test(name: str, samples: list[Array], result: tuple[float, float]) -> Case:
    return {"name": name, "samples": samples, "statistic": result[0], "p": result[1]}


def tests() -> list[Case]:
    """Covers small samples, unequal spreads, ties, and p-values far below rounding error."""
    pairs = [
        [normal(2), normal(3, 1)],
        [normal(12), normal(30, 0.8, 3)],
        [normal(20, decimals=0), normal(20, 1, decimals=0)],
        [normal(150), normal(110, 4)],
    ]
    cases = [test("welch", pair, stats.ttest_ind(*pair, equal_var=False)) for pair in pairs]
    cases += [test("ks", pair, stats.ks_2samp(*pair, method="exact")) for pair in pairs]
    for groups in ([normal(1), normal(4), normal(3)], [normal(20 + k, k) for k in range(7)]):
        cases.append(test("anova", groups, stats.f_oneway(*groups)))
    for size, slope in ((3, 1), (40, -0.3), (120, 5)):
        x = normal(size)
        y = (slope * x + normal(size)).round(4)
        cases.append(test("pearson", [x, y], stats.pearsonr(x, y)))
    # Pearson's chi-squared without continuity correction is the square of the pooled z.
    for table in ([[692, 253], [640, 305]], [[9, 31], [52, 18]]):
        square, p, *_ = stats.chi2_contingency(table, correction=False)
        (a, b), (c, d) = table
        cases.append(test("z", list(np.array(table)), (np.sign(a * d - b * c) * np.sqrt(square), p)))
    return cases


def sign_flips() -> list[Case]:
    samples = [normal(6, 3), normal(10, 0.5), normal(14, 0.3, 0.4, decimals=1), normal(70, 0.2)]
    return [
        {"differences": d, "p": stats.permutation_test((d,), np.sum, **flip_settings(len(d))).pvalue}
        for d in samples
    ]


def flip_settings(speakers: int) -> Case:
    resamples = np.inf if speakers <= 20 else 200_000
    return {"permutation_type": "samples", "n_resamples": resamples, "batch": 10_000, "rng": RANDOM}


def classification() -> Case:
    """Has 12 speakers who differ in skill, unbalanced classes, and a class that no clip has."""
    speakers = np.repeat(np.arange(12), 30)
    truth = RANDOM.choice(4, len(speakers), p=[0.4, 0.3, 0.2, 0.1])
    right = RANDOM.random(len(speakers)) < np.linspace(0.3, 0.95, 12)[speakers]
    predicted = np.where(right, truth, RANDOM.integers(5, size=len(speakers)))
    return {
        "truth": truth,
        "predicted": predicted,
        "confusion": metrics.confusion_matrix(truth, predicted, labels=range(5)),
        "uar": metrics.recall_score(truth, predicted, labels=range(4), average="macro"),
    }


def regression() -> Case:
    """Lies far from zero, where sums of squares lose their digits."""
    truth = normal(50, 1e6)
    predicted = (1e6 + 0.7 * (truth - 1e6) + normal(50, 0.3, 0.5)).round(4)
    r = stats.pearsonr(truth, predicted).statistic
    error = metrics.mean_absolute_error(truth, predicted)
    offset = truth.mean() - predicted.mean()
    want = {
        "concordance": 2 * r * truth.std() * predicted.std() / (truth.var() + predicted.var() + offset**2),
        "correlation": r,
        "r2": r**2,
        "determination": metrics.r2_score(truth, predicted),
        "mean_absolute_error": error,
        "relative_absolute_error": error / np.abs(truth - truth.mean()).mean(),
    }
    return {"truth": truth, "predicted": predicted, "want": want}


def detection() -> Case:
    """Has tied scores, within a class and across the two."""
    positive = RANDOM.random(80) < 0.3
    scores = (1 / (1 + np.exp(-normal(80) - 1.5 * positive))).round(2)
    alarms, hits, thresholds = metrics.roc_curve(positive, scores, drop_intermediate=False)
    precision = metrics.precision_recall_curve(positive, scores)[0]
    cuts = zip(thresholds[1:], hits[1:], 1 - alarms[1:], precision[-2::-1], strict=True)
    accuracy, confidence = calibration.calibration_curve(positive, scores, n_bins=10, strategy="uniform")
    return {
        "positive": positive,
        "scores": scores,
        "curve": [
            dict(zip(("threshold", "sensitivity", "specificity", "precision"), c, strict=True)) for c in cuts
        ],
        "auc": metrics.roc_auc_score(positive, scores),
        "averagePrecision": metrics.average_precision_score(positive, scores),
        "bestBalanced": max(metrics.balanced_accuracy_score(positive, scores >= t) for t in scores),
        "accuracy": accuracy,
        "confidence": confidence,
    }


def main() -> None:
    cases = {
        "tests": tests(),
        "flips": sign_flips(),
        "classification": classification(),
        "regression": regression(),
        "detection": detection(),
    }
    OUT.parent.mkdir(exist_ok=True)
    OUT.write_text(json.dumps(cases, default=lambda array: array.tolist()) + "\n")


if __name__ == "__main__":
    main()

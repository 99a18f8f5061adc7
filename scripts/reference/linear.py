"""Write scikit-learn's answers for the linear classifiers to classify/linear/testdata/linear.json."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import numpy.typing as npt
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import Ridge
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR, LinearSVC
from sklearn.utils.class_weight import compute_sample_weight

Array = npt.NDArray[np.float64]
Case = tuple[str, str, Array]  # the classifier, its setting, and its scores on the held-out rows

CLASSES = 4
HELD_OUT = 12
OUT = Path(__file__).parents[2] / "classify/linear/testdata/linear.json"


def synthetic(rows: int, width: int, seed: int) -> tuple[Array, Array, Array]:
    """Return correlated, uncentred features of uneven scale, unbalanced classes, and values."""
    random = np.random.default_rng(seed)
    labels = random.choice(CLASSES, rows, p=[0.4, 0.3, 0.2, 0.1])
    causes = random.normal(size=(CLASSES, 6))[labels] + random.normal(size=(rows, 6))
    x = causes @ random.normal(size=(6, width)) + 0.5 * random.normal(size=(rows, width)) + 3
    x *= random.uniform(0.2, 2, width)
    x[:, 1] = 7.25
    values = 20 + 3 * causes[:, 0] + random.normal(size=rows)
    return np.round(x * 64) / 64, labels.astype(float), np.round(values, 3)


def ridge(x: Array, targets: Array, test: Array, alpha: float, weights: Array) -> Array:
    scaler = StandardScaler().fit(x, sample_weight=weights)
    varying = np.count_nonzero(np.ptp(x, axis=0))
    model = Ridge(alpha=alpha * varying).fit(scaler.transform(x), targets, sample_weight=weights)
    return np.asarray(model.predict(scaler.transform(test)))


def pls(x: Array, targets: Array, test: Array, components: int, weights: Array) -> Array:
    """PLSRegression takes no weights, so scale centred rows by their roots, mirrored for a mean of 0."""
    scaler, means = StandardScaler().fit(x, sample_weight=weights), np.average(targets, 0, weights)
    rows, wanted = ((np.sqrt(weights) * centred.T).T for centred in (scaler.transform(x), targets - means))
    model = PLSRegression(components, scale=False, tol=1e-16, max_iter=10**5)
    model.fit(np.concatenate([rows, -rows]), np.concatenate([wanted, -wanted]))
    return np.asarray(model.predict(scaler.transform(test)) + means)


def classification(x: Array, y: Array, test: Array) -> Iterator[Case]:
    unit, one_hot = MinMaxScaler().fit(x), np.eye(CLASSES)[y.astype(int)]
    for flag, weights in [("", compute_sample_weight("balanced", y)), (",balanced=false", np.ones(len(y)))]:
        standard = StandardScaler().fit(x, sample_weight=weights)
        for c in (1e-5, 0.01, 1.0):
            svm = LinearSVC(C=c, dual=False, tol=1e-12, max_iter=10**5)
            svm.fit(standard.transform(x), y, weights)
            yield f"svm(c=tune{flag})", f"c={c:g}", svm.decision_function(standard.transform(test))
            yield f"svm(c=tune,scale=none{flag})", f"c={c:g}", svm.fit(x, y, weights).decision_function(test)
        # With equal classes and every example at its bound, libsvm's rounding picks among many best biases.
        for c in (0.001, 0.1, 1.0) if flag else (0.1, 1.0):
            smo = SVC(kernel="linear", C=c, tol=1e-8).fit(unit.transform(x), y, weights)
            yield f"smo(c=tune{flag})", f"c={c:g}", smo.decision_function(unit.transform(test))
            if c == 0.1:
                yield f"smo(c=0.1{flag})", "", smo.decision_function(unit.transform(test))
        yield (
            f"svm(c=1{flag})",
            "",
            svm.fit(standard.transform(x), y, weights).decision_function(standard.transform(test)),
        )
        for alpha in (10, 0.01):
            yield f"ridge(alpha=0.01..10{flag})", f"alpha={alpha}", ridge(x, one_hot, test, alpha, weights)
        for components in (2, 8):
            yield (
                f"pls(components=list(2,8){flag})",
                f"components={components}",
                pls(x, one_hot, test, components, weights),
            )


def regression(x: Array, y: Array, test: Array) -> Iterator[Case]:
    unit, ones, deviation = MinMaxScaler().fit(x), np.ones(len(y)), y.std()
    for name, setting, c, epsilon in [
        ("svr(c=0.1)", "", 0.1, 0.1 * deviation),
        ("svr(c=tune)", "c/sd=0.0001", 0.0001 * deviation, 0.1 * deviation),
        ("svr(c=tune,epsilon=0.1)", "c/sd=10", 10 * deviation, 0.1),
        ("svr(c=1,epsilon=0)", "", 1, 0),
        ("svr(c=1,epsilon=2)", "", 1, 2),
    ]:
        model = SVR(kernel="linear", C=c, epsilon=epsilon, tol=1e-8).fit(unit.transform(x), y)
        yield name, setting, model.predict(unit.transform(test))
    yield "ridge", "alpha=0.1", ridge(x, y, test, 0.1, ones)
    yield "pls(components=3)", "", pls(x, y, test, 3, ones)


def ridge_folds(x: Array, y: Array, test: Array) -> Iterator[list[float]]:
    """Yield the scores at each of ridge's alphas, fitted afresh without every fifth row from row 0, 1, ..."""
    for fold in range(5):
        rows = np.arange(len(y)) % 5 != fold
        one_hot, weights = np.eye(CLASSES)[y[rows].astype(int)], compute_sample_weight("balanced", y[rows])
        for alpha in (10, 3, 1, 0.3, 0.1, 0.03, 0.01):
            yield np.round(ridge(x[rows], one_hot, test, alpha, weights), 7).ravel().tolist()


def problem(rows: int, width: int, seed: int) -> dict[str, object]:
    x, labels, values = synthetic(rows + HELD_OUT, width, seed)
    cases = [
        {"classifier": name, "setting": setting, "regression": targets is values, "want": want}
        for solve, targets in [(classification, labels), (regression, values)]
        for name, setting, scores in solve(x[:rows], targets[:rows], x[rows:])
        for want in [np.round(scores, 7).ravel().tolist()]
    ]
    return {
        "training": rows,
        "features": x.tolist(),
        "labels": labels.tolist(),
        "values": values.tolist(),
        "cases": cases,
        "folds": list(ridge_folds(x[:rows], labels[:rows], x[rows:])),
    }


if __name__ == "__main__":
    problems = {"wide": problem(50, 120, 1), "tall": problem(200, 14, 2)}
    OUT.write_text(json.dumps(problems, separators=(",", ":")) + "\n")

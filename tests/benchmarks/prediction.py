"""A fitted model's predictions through each interface, one row to a million, and import time."""

import dataclasses
import enum
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse, special
from sklearn.linear_model import LogisticRegression

import sumtoone as s1
from tests.benchmarks.kernels import SHAPES, measure, torch
from tests.benchmarks.timing import duration, heading, held_bytes, race, row

FEATURES = 20


def models(classes, frame=None):
    """Our model, and scikit-learn's with the very same parameters."""
    rng, k = np.random.default_rng(2), len(classes)
    X = rng.normal(size=(k, FEATURES))
    ours = (
        s1.SoftmaxRegression(s1.L2(0.1)).fit(frame(X) if frame else X, classes)
        if k <= 1000
        else wide(k)
    )
    peer = LogisticRegression()
    peer.coef_, peer.intercept_ = np.array(ours.coefficients), np.array(ours.intercepts)
    peer.classes_, peer.n_features_in_ = np.arange(k), FEATURES
    if frame:
        peer.feature_names_in_ = np.array(ours.feature_names, object)
    return ours, peer


def wide(k):
    """Fitting 50,000 classes takes 50,000 rows, so the parameters are drawn instead."""
    small, rng = models(range(3))[0], np.random.default_rng(3)
    slopes, biases = 0.3 * rng.normal(size=(k, FEATURES)), rng.normal(size=k)
    return dataclasses.replace(small, classes=tuple(range(k)), slopes=slopes, biases=biases)


def as_pandas(X):
    return pd.DataFrame(X).add_prefix("x")


def as_polars(X):
    return pl.DataFrame(X, orient="row")


def arrays():
    heading(
        "model.predict on an array of 20 features",
        "rows x classes",
        "sumtoone",
        "fastest peer",
        "ratio",
        "MB of output + peak extra",
    )
    for n, k in SHAPES:
        (ours, peer), X = models(range(k)), np.random.default_rng(4).normal(size=(n, FEATURES))
        array_row(ours, peer, X)


def array_row(ours, peer, X):
    W, b = peer.coef_, peer.intercept_
    peers = {
        "scikit-learn": lambda: peer.predict_proba(X),
        "SciPy": lambda: special.softmax(X @ W.T + b, axis=1),
    }
    if torch and len(X) * len(b) >= 1e6:
        tensors = [torch.from_numpy(array) for array in (X, W, b)]
        peers["torch"] = lambda: torch.nn.functional.linear(*tensors).softmax(1)
    np.testing.assert_allclose(ours.predict(X[:9]).values, peer.predict_proba(X[:9]), atol=1e-12)
    mine, name, theirs = measure(lambda: ours.predict(X), peers)
    kept, peak = held_bytes(lambda: ours.predict(X))
    memory = f"{kept / 1e6:.0f} + {(peak - kept) / 1e6:.1f}"
    row(
        f"{len(X):,} x {len(b):,}",
        duration(mine),
        f"{duration(theirs)} ({name})",
        f"{theirs / mine:.1f}",
        memory,
    )


def containers():
    sizes = 1, 1000, 200_000
    heading(
        "model.predict by container, 10 classes: scikit-learn's time / ours",
        "X",
        *(f"{n:,} rows" for n in sizes),
    )
    makers = {
        "lists": np.ndarray.tolist,
        "float32": np.float32,
        "pandas": as_pandas,
        "polars": as_polars,
    }
    makers["sparse"] = lambda X: sparse.csr_array(np.where(X > 1, X, 0))
    for name, make in makers.items():
        ours, peer = models(range(10), make if name in ("pandas", "polars") else None)
        inputs = [make(np.random.default_rng(5).normal(size=(n, FEATURES))) for n in sizes]
        row(name, *(ratio(ours.predict, peer.predict_proba, X) for X in inputs))


def ratio(ours, theirs, X):
    mine, peer = race(lambda: ours(X), lambda: theirs(X), seconds=0.2)
    return f"{peer / mine:.1f} ({duration(mine)})"


def one_row():
    heading(
        "One row: predict, then decide, against predict_proba alone", "labels", "ratio (our time)"
    )
    names = [f"team {i}" for i in range(10)]
    for kind, classes in {
        "int": range(10),
        "str": names,
        "Enum": list(enum.Enum("Team", names)),
    }.items():
        (ours, peer), X = models(classes), np.ones((1, FEATURES))
        by_action = {a: {k: float(a != k) for k in classes} for a in classes}
        costs = s1.Costs(by_action=by_action | {"escalate": dict.fromkeys(classes, 0.3)})
        row(
            kind,
            ratio(lambda X, m=ours, c=costs: s1.decide(m.predict(X), c), peer.predict_proba, X),
        )


def imports():
    def seconds(statement):
        code = f"import time; t = time.perf_counter(); {statement}; print(time.perf_counter() - t)"
        return float(subprocess.check_output([sys.executable, "-c", code]))

    statements = [
        "import numpy",
        "import sumtoone",
        "from sumtoone import SoftmaxRegression",
        "from sumtoone import *",
    ]
    times = np.min([[seconds(statement) for statement in statements] for _ in range(9)], axis=0)
    heading("Import time", "statement", "time", "times NumPy's")
    for statement, took in zip(statements, times, strict=True):
        row(f"`{statement}`", duration(took), f"{took / times[0]:.2f}")


def main():
    arrays()
    containers()
    one_row()
    imports()


if __name__ == "__main__":
    main()

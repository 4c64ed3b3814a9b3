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
    """A model with random parameters, and scikit-learn's with the very same ones."""
    rng, X = np.random.default_rng(2), np.eye(2, FEATURES)
    ours = dataclasses.replace(
        s1.SoftmaxRegression(s1.L2(1.0)).fit(frame(X) if frame else X, [0, 1]),
        classes=tuple(classes),
        slopes=0.3 * rng.normal(size=(len(classes), FEATURES)),
        biases=rng.normal(size=len(classes)),
    )
    return ours, as_peer(ours)


def as_peer(model):
    peer = LogisticRegression()
    peer.coef_, peer.intercept_ = np.array(model.coefficients), np.array(model.intercepts)
    peer.classes_, peer.n_features_in_ = np.arange(len(model.classes)), peer.coef_.shape[1]
    if model.feature_names:
        peer.feature_names_in_ = np.array(model.feature_names, object)
    return peer


def as_pandas(X):
    return pd.DataFrame(X).add_prefix("x")


def as_polars(X):
    return pl.DataFrame(X, orient="row")


def head_arrays(title):
    columns = "sumtoone", "fastest peer", "ratio", "MB of output + peak extra"
    heading(title, "rows x classes", *columns)


def arrays():
    head_arrays(f"model.predict on an array of {FEATURES} features")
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

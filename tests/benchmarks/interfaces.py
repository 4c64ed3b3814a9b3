"""The remaining calls, and the ways in and out: lists, frames, kinds of label, and files."""

import enum
import pickle
import tempfile
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import sumtoone as s1
from tests.benchmarks.calibration_cases import GivenLogits, fit_sklearn
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.fixtures import blobs

SIZES = [1000, 100_000]
NAMES = [f"class {k}" for k in range(10)]


def tables(n, path):
    """Each call's name, our call, and its peer's name and call. These peers check nothing."""
    p = np.random.default_rng(0).dirichlet(np.ones(10), n)
    d, lists, logs = s1.Distribution(p, NAMES), p.tolist(), np.log(p)
    dicts = [dict(zip(NAMES, values, strict=True)) for values in lists]
    pandas, polars = d.to_frame("pandas"), d.to_frame("polars")
    kind = s1.Distribution
    yield "Distribution(lists)", lambda: kind(lists, NAMES), "np.array", lambda: np.array(lists)
    yield "from_rows(dicts)", lambda: kind.from_rows(dicts), "pandas", lambda: pd.DataFrame(dicts)
    yield (
        "from_log_values",
        lambda: kind.from_log_values(logs, NAMES),
        "np.exp",
        lambda: np.exp(logs),
    )
    yield (
        "from_frame, pandas",
        lambda: kind.from_frame(pandas),
        "a copy",
        lambda: pandas.to_numpy().copy(),
    )
    yield (
        "from_frame, polars",
        lambda: kind.from_frame(polars),
        "a copy",
        lambda: polars.to_numpy(order="c"),
    )
    yield (
        "to_frame, pandas",
        lambda: d.to_frame("pandas"),
        "pandas",
        lambda: pd.DataFrame(p, columns=NAMES, copy=True),
    )
    yield (
        "to_frame, polars",
        lambda: d.to_frame("polars"),
        "polars",
        lambda: pl.DataFrame(p, NAMES, orient="row"),
    )
    yield "reorder", lambda: d.reorder(NAMES[::-1]), "NumPy", lambda: p[:, list(range(9, -1, -1))]
    yield (
        "save and load",
        lambda: (s1.save(d, path), s1.load(path, kind)),
        "pickle, not flushed to disk",
        lambda: (path.write_bytes(pickle.dumps(p)), pickle.loads(path.read_bytes())),
    )


def fits(n):
    """Both sides fit at C = 1 with their default tolerances, of which ours is the tighter."""
    X, y = blobs(n, 20, 10, spread=0.4)
    texts, members = np.array(NAMES)[y], np.array(list(enum.Enum("Kind", NAMES)))[y].tolist()
    learner, peer = s1.SoftmaxRegression(s1.L2(1 / n), standardize=False), LogisticRegression()
    for name, ours, theirs in (
        ("array, integers", (X, y), None),
        ("lists, strings", (X.tolist(), texts.tolist()), None),
        ("pandas, strings", (pd.DataFrame(X).add_prefix("x"), pd.Series(texts)), None),
        ("polars, strings", (pl.DataFrame(X, orient="row"), pl.Series(texts)), None),
        ("array, Enum", (X, members), (X, texts)),
    ):
        yield (
            f"fit: {name}",
            partial(learner.fit, *ours),
            "scikit-learn",
            partial(peer.fit, *theirs or ours),
        )


def multilabel(n):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, 20))
    Y = X @ rng.normal(size=(20, 10)) + 2 * rng.logistic(size=(n, 10)) > 3
    learner = s1.MultiLabel(s1.BinaryLogistic(s1.L2(1 / n), standardize=False))
    peer = OneVsRestClassifier(LogisticRegression())
    fit = partial(learner.fit, X, Y, classes=range(10))
    yield "MultiLabel.fit", fit, "scikit-learn", lambda: peer.fit(X, Y)
    scores = fit().predict(X)
    p = scores.values
    yield (
        "hamming_loss",
        lambda: s1.hamming_loss(scores, Y),
        "scikit-learn",
        lambda: metrics.hamming_loss(Y, p >= 0.5),
    )
    for measure, average in ((s1.micro_f1, "micro"), (s1.macro_f1, "macro")):
        theirs = partial(metrics.f1_score, Y, p >= 0.5, average=average)
        yield measure.__name__, partial(measure, scores, Y), "scikit-learn", theirs
    yield (
        "f1_thresholds",
        lambda: s1.f1_thresholds(scores, Y),
        "scikit-learn's curves",
        lambda: [metrics.precision_recall_curve(Y[:, k], p[:, k]) for k in range(10)],
    )


def calibrators(n):
    rng = np.random.default_rng(2)
    z = 2 * rng.normal(size=(n, 10))
    y = (z / 2 + rng.gumbel(size=z.shape)).argmax(axis=1)
    logits, scores = s1.Logits(z, range(10)), s1.IndependentScores.from_log_odds(z, range(10))
    for kind, table, method in (
        (s1.TemperatureScaling, logits, "temperature"),
        (s1.PlattScaling, scores, "sigmoid"),
        (s1.IsotonicCalibration, scores, "isotonic"),
    ):
        ours, theirs = kind().fit(table, y).apply, fit_sklearn(method, z, y, given=GivenLogits)
        yield f"{kind.__name__}: apply", partial(ours, table), "scikit-learn", partial(theirs, z)


def main():
    found = {}
    with tempfile.TemporaryDirectory() as folder:
        for n in SIZES:
            calls = chain(tables(n, Path(folder) / "table"), fits(n), multilabel(n), calibrators(n))
            for name, ours, peer, theirs in calls:
                mine, other = race(ours, theirs, seconds=0.2)
                found.setdefault((name, peer), []).append(f"{other / mine:.2g} ({duration(mine)})")
    columns = (f"{n:,} rows" for n in SIZES)
    heading("Interfaces, 10 classes: peer's time / ours (our time)", "call", "peer", *columns)
    for names, cells in found.items():
        row(*names, *cells)


if __name__ == "__main__":
    main()

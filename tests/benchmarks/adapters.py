"""What the adapters add to an estimator's own time, and SoftmaxClassifier against its peer."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from sumtoone import L2
from sumtoone.sklearn import SoftmaxClassifier, distribution_model, scores_model
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.fixtures import blobs

ESTIMATORS = {
    "LogisticRegression": (distribution_model, LogisticRegression()),
    "scaler and LogisticRegression": (
        distribution_model,
        make_pipeline(StandardScaler(), LogisticRegression()),
    ),
    "RandomForestClassifier": (distribution_model, RandomForestClassifier(10, max_depth=8)),
    "XGBClassifier": (distribution_model, XGBClassifier(n_estimators=10, n_jobs=1)),
    "LGBMClassifier": (distribution_model, LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)),
    "bag of LogisticRegression": (distribution_model, BaggingClassifier(LogisticRegression(), 5)),
    "OneVsRestClassifier": (scores_model, OneVsRestClassifier(LogisticRegression())),
    "SGDClassifier": (scores_model, SGDClassifier(loss="log_loss", alpha=0.01)),
    "CalibratedClassifierCV": (scores_model, CalibratedClassifierCV(LogisticRegression())),
}
SOLVERS = ("lbfgs", "newton-cg", "newton-cholesky")
GAP = 1e-6  # how near the optimum a fit must come


def compare(cells, ours, theirs):
    mine, peer = race(ours, theirs, seconds=0.3)
    row(*cells, duration(mine), duration(peer), f"{peer / mine:.2f}x")


def adapters():
    X, y = blobs(100_000, 20, 10, spread=0.4)
    heading("Adapters, 10 classes", "estimator", "rows", "predict", "predict_proba", "speed")
    for name, (adapt, estimator) in ESTIMATORS.items():
        model = adapt(estimator.fit(X[:2000], y[:2000]))
        for part in (X[:1], X):
            cells = name, f"{len(part):,}"
            compare(cells, partial(model.predict, part), partial(estimator.predict_proba, part))
    frame = pd.DataFrame(X).add_prefix("x")
    estimator = LogisticRegression().fit(frame[:2000], y[:2000])
    model = distribution_model(estimator)
    for part in (frame[:1], frame):
        cells = "LogisticRegression, pandas", f"{len(part):,}"
        compare(cells, partial(model.predict, part), partial(estimator.predict_proba, part))


def objective(fitted, X, y):
    return log_loss(y, fitted.predict_proba(X)) + (fitted.coef_**2).sum() / (2 * len(X))


def fastest_peer(X, y, optimum):
    """The quickest solver, each at the loosest tolerance that reaches the optimum."""
    peers = []
    for solver in SOLVERS:
        for tol in 10.0 ** -np.arange(2, 9):
            peer = LogisticRegression(solver=solver, tol=tol, max_iter=5000)
            if objective(peer.fit(X, y), X, y) <= optimum + GAP:
                peers.append(peer)
                break
    times = race(*(partial(peer.fit, X, y) for peer in peers), seconds=0, rounds=1)
    return peers[np.argmin(times)]


def classifier():
    columns = "SoftmaxClassifier", "LogisticRegression", "speed"
    heading(f"Fit at C=1, to within {GAP} of the optimum", "data", "solver", *columns)
    for rows, features, classes, mixed in (
        (150, 4, 3, False),
        (100_000, 20, 10, False),
        (30_000, 50, 10, True),
    ):
        X, y = blobs(rows, features, classes, spread=0.4)
        if mixed:
            X = X @ np.random.default_rng(0).normal(size=(features, features))
        ours = SoftmaxClassifier(L2(1 / rows), standardize=False).fit(X, y)
        exact = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(X, y)
        optimum = objective(exact, X, y)
        assert objective(ours, X, y) <= optimum + GAP
        peer = fastest_peer(X, y, optimum)
        data = (
            f"{rows:,} x {features} {'correlated' if mixed else 'independent'}, {classes} classes"
        )
        compare((data, peer.solver), partial(ours.fit, X, y), partial(peer.fit, X, y))

    heading("predict_proba, 20 features, 10 classes", "rows", *columns)
    X, y = blobs(1_000_000, 20, 10, spread=0.4)
    ours = SoftmaxClassifier(L2(1 / 2000), standardize=False).fit(X[:2000], y[:2000])
    peer = LogisticRegression().fit(X[:2000], y[:2000])
    for part in (X[:1], X[:1000], X):
        cells = (f"{len(part):,}",)
        compare(cells, partial(ours.predict_proba, part), partial(peer.predict_proba, part))


def main():
    warnings.filterwarnings("ignore", "X does not have valid feature names")
    adapters()
    classifier()


if __name__ == "__main__":
    main()

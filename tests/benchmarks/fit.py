"""Softmax fits against scikit-learn: at a given strength, and with the strength cross-validated.

At a given strength (C = 1), each of scikit-learn's solvers gets the loosest tolerance, in steps of
half a decade, that brings it within 1e-6 of the optimal objective. Ours runs with its defaults.
"""

import sys
import time
import warnings

import numpy as np
from scipy import sparse, special
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from sumtoone import L2, SoftmaxRegression, log_loss
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.data import DATA, banking77, tabular

SETS = ["wine", "digits", "letter", "satimage", "shuttle", "dna", "mnist5k", "banking77"]
GAP = 1e-6
PATIENCE = 12  # a solver is dropped once one run takes this many times as long as ours


def load(name):
    if name != "banking77":
        return tabular(name)
    texts, intents = banking77("train")
    return TfidfVectorizer().fit_transform(texts), np.unique(intents, return_inverse=True)[1]


def objective(coefficients, intercepts, X, y):
    logits = X @ coefficients.T + intercepts
    losses = special.logsumexp(logits, axis=1) - logits[np.arange(len(y)), y]
    return losses.mean() + (coefficients**2).sum() / (2 * len(y))


def loosest(solver, X, y, optimum, limit):
    """The solver's time at the loosest tolerance that gets there, or None past `limit` seconds."""

    def attempt(power):
        peer = LogisticRegression(solver=solver, tol=10.0**-power, max_iter=3000)
        began = time.perf_counter()
        peer.fit(X, y)
        took = time.perf_counter() - began
        arrived = objective(peer.coef_, peer.intercept_, X, y) <= optimum + GAP
        if arrived and took < 1:
            (took,) = race(lambda: peer.fit(X, y), seconds=0.05, rounds=2)
        return took, peer, arrived

    for power in range(2, 13):
        took, peer, arrived = attempt(power)
        if arrived:
            quicker, looser, arrived = attempt(power - 0.5)
            return (quicker, looser) if arrived else (took, peer)
        if took > limit or peer.n_iter_[0] >= peer.max_iter:
            break
    return took, None


def fastest_peer(X, y, optimum, limit):
    """The quickest solver that gets there. If none does within `limit` seconds, a lower bound."""
    solvers = ["newton-cg", "lbfgs"]
    # Beyond this size, one of its steps takes longer than the others' whole fits.
    if X.shape[1] * (y.max() + 1) <= 3000:
        solvers.insert(0, "newton-cholesky")
    best, bounds = None, []
    for solver in solvers:
        took, peer = loosest(solver, X, y, optimum, 1.5 * best[0] if best else limit)
        if peer is None:
            bounds.append(took)
        elif best is None or took < best[0]:
            best = took, peer
    if best and best[0] <= min(bounds, default=np.inf):
        return best
    return min(bounds), None


def compare_at_strength(label, X, y):
    """Print one row, and return the ratio."""
    ours = SoftmaxRegression(L2(1 / len(y)), standardize=False)
    began = time.perf_counter()
    model = ours.fit(X, y)
    limit = max(PATIENCE * (time.perf_counter() - began), 2)
    # The optimum is checked without trusting either side: a ridge of 1/n bounds the gap by
    # n |gradient|**2 / 2.
    reached = objective(model.coefficients, model.intercepts, X, y)
    errors = model.predict(X).values - np.eye(len(model.classes))[y]
    gradient = (X.T @ errors - np.outer(X.mean(axis=0), errors.sum(axis=0))).T + model.coefficients
    assert (np.asarray(gradient) ** 2).sum() / (2 * len(y)) <= GAP
    took, peer = fastest_peer(X, y, reached, limit)
    if peer is None:
        (mine,) = race(lambda: ours.fit(X, y), rounds=2)
        row(
            label,
            duration(mine),
            f"over {duration(took)}",
            "none got there",
            f"over {took / mine:.1f}",
        )
    else:
        mine, took = race(lambda: ours.fit(X, y), lambda: peer.fit(X, y), rounds=2)
        row(label, duration(mine), duration(took), peer.solver, f"{took / mine:.1f}")
    return took / mine


def compare_default(label, X, y):
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.25, stratify=y, random_state=0)
    scaler = StandardScaler(with_mean=not sparse.issparse(X)).fit(X)
    Z, Z_test = scaler.transform(X), scaler.transform(X_test)
    fitted = {}
    mine, took = race(
        lambda: fitted.update(ours=SoftmaxRegression().fit(Z, y)),
        lambda: fitted.update(peer=LogisticRegressionCV(scoring="neg_log_loss").fit(Z, y)),
        rounds=1,
    )
    loss = log_loss(fitted["ours"].predict(Z_test), y_test)
    logs = special.log_softmax(fitted["peer"].decision_function(Z_test), axis=1)
    theirs = -logs[np.arange(len(y_test)), y_test].mean()
    cells = duration(mine), duration(took), f"{took / mine:.1f}", f"{loss:.4f}", f"{theirs:.4f}"
    row(label, *cells, f"{loss / theirs - 1:+.1%}")


def head_at_strength(title):
    heading(title, "data", "sumtoone", "scikit-learn", "its fastest solver", "ratio")


def head_default(title):
    columns = "sumtoone", "LogisticRegressionCV", "ratio", "held-out log loss", "its log loss"
    heading(title, "data", *columns, "difference")


def main(names=SETS):
    warnings.simplefilter("ignore")
    if not DATA.is_dir():
        print("The reference data sets are absent (SUMTOONE_DATA): only wine and digits are run.")
        names = SETS[:2]
    head_at_strength("Fit at a given strength")
    ratios = []
    for name in names:
        X, y = load(name)
        ratios.append(
            compare_at_strength(f"{name}, {'TF-IDF' if sparse.issparse(X) else 'raw'}", X, y)
        )
        if not sparse.issparse(X):
            ratios.append(
                compare_at_strength(f"{name}, standardised", StandardScaler().fit_transform(X), y)
            )
    row("geometric mean", "", "", "", f"{np.exp(np.log(ratios).mean()):.1f}")
    head_default("Default fit, on standardised features")
    for name in names:
        compare_default(name, *load(name))


if __name__ == "__main__":
    main(sys.argv[1:] or SETS)

"""One-vs-rest and one-vs-one against scikit-learn, and coupling against libsvm."""

import time
import warnings
from itertools import combinations

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from sumtoone import L2, BinaryLogistic, OneVsOne, OneVsRest, PairwiseScores, couple
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.data import DATA, tabular
from tests.support.fixtures import blobs

SETS = ["wine", "digits"] + ["letter", "satimage", "shuttle", "dna"] * DATA.is_dir()
SIDES = "sumtoone", "scikit-learn", "ratio"
GAP = 1e-6  # how far any binary fit may be from its optimal objective, relatively


class AtStrength(LogisticRegression):
    """Reads `C` as 1 / strength, since pairs differ in their number of rows."""

    def fit(self, X, y):
        self.C /= len(y)
        return super().fit(X, y)


def questions(route, y):
    """The rows and answers of each binary fit."""
    classes = np.unique(y)
    if route is OneVsRest:
        return [(slice(None), y == k) for k in classes]
    pairs = [(np.isin(y, pair), pair[0]) for pair in combinations(classes, 2)]
    return [(rows, y[rows] == first) for rows, first in pairs]


def objectives(X, asked, strength, slopes, intercepts):
    return np.array(
        [
            np.logaddexp(0, np.where(yes, -1, 1) * (X[rows] @ w + b)).mean() + strength / 2 * w @ w
            for (rows, yes), w, b in zip(asked, slopes, intercepts, strict=True)
        ]
    )


def fastest_peer(wrapper, X, y, strength, close_enough):
    """Each solver at the loosest tolerance that gets there; then the quickest of those."""
    best = np.inf, None
    for solver in ("newton-cholesky", "newton-cg", "lbfgs"):
        for tol in 10.0 ** -np.arange(4, 11):
            peer = wrapper(AtStrength(C=1 / strength, solver=solver, tol=tol, max_iter=5000))
            start = time.process_time()
            peer.fit(X, y)
            spent = time.process_time() - start
            if spent > best[0]:
                break
            if close_enough(peer):
                best = spent, peer
                break
    return best[1]


def compare_fit(name, route, wrapper):
    X, y = tabular(name)
    X, strength, asked = StandardScaler().fit_transform(X), 1 / len(y), questions(route, y)
    learner = route(BinaryLogistic(L2(strength), standardize=False))
    model = learner.fit(X, y)
    ours = objectives(X, asked, strength, model.coefficients, model.intercepts)

    def theirs(peer):
        sign = 1 if route is OneVsRest else -1  # its positive class is the second of a pair
        fits = [(sign * fit.coef_[0], sign * fit.intercept_[0]) for fit in peer.estimators_]
        return objectives(X, asked, strength, *zip(*fits, strict=True))

    peer = fastest_peer(wrapper, X, y, strength, lambda p: (theirs(p) <= ours * (1 + GAP)).all())
    if (ours > theirs(peer) * (1 + GAP)).any():
        raise AssertionError(f"{route.__name__} stopped short of scikit-learn on {name}.")
    mine, other = race(lambda: learner.fit(X, y), lambda: peer.fit(X, y), seconds=0.5, rounds=2)
    setting = f"{peer.estimator.solver}, tol={peer.estimator.tol:.0e}"
    row(name, route.__name__, duration(mine), duration(other), setting, f"{other / mine:.1f}x")


def compare_fits():
    title = "Reductions: fit on standardised features at strength 1/n, to 1e-6 of each objective"
    heading(title, "data", "route", "sumtoone", "scikit-learn", "its fastest solver", "ratio")
    for route, wrapper in ((OneVsRest, OneVsRestClassifier), (OneVsOne, OneVsOneClassifier)):
        for name in SETS:
            compare_fit(name, route, wrapper)


def compare_prediction(rows, classes):
    X, y = blobs(rows=20 * classes, features=32, classes=classes, spread=0.5)
    fresh = np.resize(X, (rows, 32)) + np.random.default_rng(1).normal(size=(rows, 32))
    learner = BinaryLogistic(L2(0.01), standardize=False)
    rest, pairs = OneVsRest(learner).fit(X, y), OneVsOne(learner).fit(X, y)
    their_rest = OneVsRestClassifier(AtStrength(C=100)).fit(X, y)
    their_pairs = OneVsOneClassifier(AtStrength(C=100)).fit(X, y)
    for call, ours, theirs in (
        ("one-vs-rest scores", rest.predict, their_rest.predict_proba),
        ("one-vs-one labels", lambda X: pairs.predict(X).top(), their_pairs.predict),
    ):
        mine, other = race(*(lambda f=f: f(fresh) for f in (ours, theirs)), seconds=0.2, rounds=2)
        row(call, f"{rows:,} x {classes}", duration(mine), duration(other), f"{other / mine:.1f}x")


def compare_coupling(classes, sharpness):
    """libsvm's coupling has no entry of its own, so its time is predict_proba less predict."""
    peer = SVC(kernel="linear", probability=True, decision_function_shape="ovo", random_state=0)
    peer.fit(np.eye(classes), np.arange(classes))
    rng, pairs = np.random.default_rng(0), classes * (classes - 1) // 2
    peer._probA, peer._probB = np.full(pairs, -sharpness), rng.normal(0, 0.5, pairs)
    X = rng.normal(size=(1_000_000 // pairs, classes))
    margins = sharpness * peer.decision_function(X) - peer._probB
    scores = PairwiseScores.from_log_odds(margins, range(classes))
    error = abs(peer.predict_proba(X) - couple(scores).values).max()
    both, votes, mine, whole = race(
        lambda: peer.predict_proba(X),
        lambda: peer.predict(X),
        lambda: couple(scores),
        lambda: couple(PairwiseScores.from_log_odds(margins, range(classes))),
        seconds=0.5,
    )
    other = both - votes
    ratios = f"{other / mine:.1f}x", f"{other / whole:.1f}x"
    size = f"{len(X):,} x {classes}"
    row(size, f"{margins.std():.1f}", duration(mine), duration(other), *ratios, f"{error:.0e}")


def main():
    warnings.simplefilter("ignore")  # the peer's notes on loose tolerances and deprecations
    compare_fits()
    heading("Reductions: predict from 32 features", "call", "rows x classes", *SIDES)
    for rows, classes in ((1, 10), (1000, 10), (300_000, 3), (100_000, 10), (2000, 40)):
        compare_prediction(rows, classes)
    columns = "rows x classes", "spread of log odds", "couple", "libsvm", "ratio"
    extras = "with from_log_odds", "libsvm's largest error"
    heading("Coupling (libsvm's time includes its sigmoids)", *columns, *extras)
    for classes in (3, 10, 26, 100):
        for sharpness in (1.0, 4.0):
            compare_coupling(classes, sharpness)


if __name__ == "__main__":
    main()

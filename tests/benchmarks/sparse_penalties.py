"""L1 and elastic net fits beside scikit-learn's saga and adelie, at equal objective.

Ours is a whole default `fit`. A peer is timed at the loosest of its tolerances that comes within
1e-6 of our objective, and is not charged for the search. All get the same scaled columns.

adelie is optional. It asks for NumPy 1 but runs under NumPy 2, so install it in an environment of
its own and then upgrade NumPy there.
"""

import os
import time
import warnings

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from sumtoone import BinaryLogistic, ElasticNet, SoftmaxRegression
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.data import DATA, banking77, tabular

GAP = 1e-6  # of the objective
CAP = 6  # times our own time, or a second if that is more: where a peer's search ends
clock = time.process_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else time.perf_counter


class Problem:
    def __init__(self, X, y, strength, mix):
        self.X, self.y, self.strength, self.mix = X, y, strength, mix
        self.classes = y.max() + 1

    def objective(self, coefficients, intercepts):
        logits = self.X @ coefficients.T + intercepts
        if len(coefficients) == 1:
            logits = np.hstack([np.zeros_like(logits), logits])
        loss = -log_softmax(logits, axis=1)[np.arange(len(self.y)), self.y].mean()
        sizes = self.mix * np.abs(coefficients) + (1 - self.mix) / 2 * coefficients**2
        return loss + self.strength * sizes.sum()

    def ours(self):
        learner = BinaryLogistic if self.classes == 2 else SoftmaxRegression
        model = learner(ElasticNet(self.strength, self.mix), standardize=False).fit(self.X, self.y)
        free = int(self.classes == 2)
        return model.coefficients[free:], model.intercepts[free:]

    def saga(self, passes):
        model = LogisticRegression(
            C=1 / (len(self.y) * self.strength),
            l1_ratio=self.mix,
            solver="saga",
            tol=0,
            max_iter=passes,
            random_state=0,
        ).fit(self.X, self.y)
        return model.coef_, model.intercept_


def timed(problem, run):
    began = clock()
    parameters = run()
    return clock() - began, problem.objective(*parameters)


def time_saga(problem, best, cap):
    """The time, and the gap that is left. saga is told how many passes it needs."""
    passes = 2
    seconds, objective = timed(problem, lambda: problem.saga(passes))
    failed = 0
    while objective > best * (1 + GAP):
        if seconds >= cap:
            return seconds, objective / best - 1
        # Time is about proportional to passes: a cheap search doubles, a dear one jumps to the cap.
        growth = 2 if cap <= 1 and 8 * seconds < 1 else 1.15 * cap / seconds
        failed, passes = passes, int(passes * growth) + 1
        seconds, objective = timed(problem, lambda passes=passes: problem.saga(passes))
    while passes - failed > max(0.15 * passes, 1):
        middle = (passes + failed) // 2
        quicker, objective = timed(problem, lambda middle=middle: problem.saga(middle))
        if objective <= best * (1 + GAP):
            passes, seconds = middle, quicker
        else:
            failed = middle
    return seconds, 0.0


class Singletons:
    """adelie groups a feature's coefficients over the classes, by way of `groups * K`. This gives
    each coefficient a group of its own instead, which is our penalty."""

    def __init__(self, features):
        self.features = features

    def __mul__(self, classes):
        return np.arange(self.features * classes)


def time_adelie(adelie, problem, best, cap):
    """The time, and the gap that is left. adelie takes a short path down to the strength."""
    X, y, classes = problem.X, problem.y, problem.classes
    X = adelie.matrix.sparse(sparse.csc_matrix(X)) if sparse.issparse(X) else np.asfortranarray(X)

    def fit(tolerance):
        if classes == 2:
            family, scale, groups = adelie.glm.binomial(y.astype(float)), 1, None
        else:  # its loss is divided by the number of classes
            family, scale = adelie.glm.multinomial(np.eye(classes)[y]), classes
            groups = Singletons(X.shape[1])
        state = adelie.grpnet(
            X,
            family,
            groups=groups,
            alpha=problem.mix,
            lmda_path=problem.strength / scale * np.array([30.0, 10, 3, 1]),
            tol=min(1e-7, 1e4 * tolerance),  # its outer loop is the one that needs tightening
            irls_tol=tolerance,
            early_exit=False,
            progress_bar=False,
        )
        return state.betas[-1].toarray().reshape(-1, scale).T, state.intercepts[-1]

    for power in range(5, 16):
        seconds, objective = timed(problem, lambda power=power: fit(10.0**-power))
        if objective <= best * (1 + GAP):
            return seconds, 0.0
        if seconds >= cap:
            break
    return seconds, objective / best - 1


def cells(ours, seconds, gap):
    if not gap:
        return duration(seconds), f"{seconds / ours:.1f}x"
    return f"more than {duration(seconds)} (gap {gap:.0e})", f"more than {seconds / ours:.1f}x"


def problems():
    def scaled(name):
        X, y = tabular(name)
        return StandardScaler().fit_transform(X), y

    for name in ("digits", "dna", "satimage", "letter", "shuttle"):
        for mix in (1.0, 0.5):
            yield name, Problem(*scaled(name), 1e-3, mix)
    X, y = scaled("dna")
    yield "dna, two classes", Problem(X, (y == 2).astype(int), 1e-3, 1.0)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 5000)) + rng.normal(size=(200, 1))
    y = (X[:, :20] @ rng.normal(size=(20, 4))).argmax(axis=1)
    yield "generated, wide", Problem(X, y, 2e-2, 1.0)
    X, y = tabular("mnist5k")
    yield "mnist5k", Problem(X / 255, y, 1e-3, 1.0)
    yield "mnist5k, two classes", Problem(X / 255, y % 2, 1e-3, 0.5)
    texts, intents = banking77("train")
    X, y = TfidfVectorizer().fit_transform(texts), np.unique(intents, return_inverse=True)[1]
    yield "banking77 TF-IDF", Problem(X, y, 1e-4, 1.0)
    yield "banking77 TF-IDF", Problem(X, y, 1e-4, 0.5)


def main():
    if not DATA.is_dir():
        print("The sparse penalties benchmark needs the data sets: set SUMTOONE_DATA.")
        return
    try:
        import adelie
    except ImportError:
        adelie = None
        print("adelie is not installed, so it is left out.")
    columns = ["data", "rows x columns x classes", "strength", "mix", "non-zero", "ours"]
    columns += ["saga", "ratio"] + ["adelie", "ratio"] * bool(adelie)
    heading("L1 and elastic net at equal objective, one thread", *columns)
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for name, problem in problems():
            coefficients, intercepts = problem.ours()
            best = problem.objective(coefficients, intercepts)
            (ours,) = race(problem.ours, seconds=0.3, rounds=1)
            cap = max(CAP * ours, 1.0)
            peers = cells(ours, *time_saga(problem, best, cap))
            if adelie and name.startswith(("shuttle", "banking77")):  # it runs for minutes there
                peers += "not run", ""
            elif adelie:
                peers += cells(ours, *time_adelie(adelie, problem, best, max(cap, 3.0)))
            shape = " x ".join(f"{size:,}" for size in (*problem.X.shape, problem.classes))
            count = np.count_nonzero(coefficients)
            row(name, shape, problem.strength, problem.mix, count, duration(ours), *peers)


if __name__ == "__main__":
    main()

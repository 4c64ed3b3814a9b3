"""Seeded calibration problems on real data, and the peers that they are given to."""

import importlib.util
import os
import warnings
from typing import NamedTuple

import numpy as np
from joblib import Memory
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB

from sumtoone import SoftmaxRegression
from tests.support.data import LOGIT_SETS, logit_set, tabular

HAS_PROBMETRICS = importlib.util.find_spec("probmetrics") is not None
# Set CALIBRATION_CACHE to a folder to keep base predictions and the peers' losses between runs.
remember = Memory(os.environ.get("CALIBRATION_CACHE"), verbose=0).cache

TABLES = ["digits", "dna", "mnist5k", "satimage", "letter", "shuttle"]
MODELS = ["forest", "boosted trees", "naive Bayes", "softmax"]
SIZES = [50, 150, 500, 1500, 5000]


class Case(NamedTuple):
    data: str
    model: str
    seed: int
    rows: int

    def split(self):
        """Probabilities and labels to calibrate on, then those to be scored on."""
        p, y = predictions(self.data, self.model, self.seed)
        half = min(len(y) // 2, 5000)
        chosen = np.random.default_rng([self.seed, self.rows]).permutation(half)[: self.rows]
        return p[chosen], y[chosen], p[half:], y[half:]


def cases(seed):
    sources = [(name, "network") for name in LOGIT_SETS]
    sources += [(name, model) for name in TABLES for model in MODELS]
    for data, model in sources:
        available = len(predictions(data, model, seed)[1]) // 2
        yield from (Case(data, model, seed, rows) for rows in SIZES if rows <= available)


@remember
def predictions(data, model, seed):
    """A model's probabilities for rows that it was not trained on, shuffled, and their labels."""
    if model == "network":
        logits, y = logit_set(data)
        order = np.random.default_rng(seed).permutation(len(y))
        return softmax(logits[order].astype(np.float64), axis=1), y[order]
    X, y = tabular(data)
    size = min(len(y) // 3, 5000)
    X_train, X, y_train, y = train_test_split(X, y, train_size=size, stratify=y, random_state=seed)
    X, y = X[:25_000], y[:25_000]
    if model == "softmax":
        return np.array(SoftmaxRegression().fit(X_train, y_train).predict(X).values), y
    estimator = {
        "forest": RandomForestClassifier(random_state=seed),
        "boosted trees": HistGradientBoostingClassifier(
            max_iter=60, max_leaf_nodes=15, max_bins=32, l2_regularization=0.1, random_state=seed
        ),
        "naive Bayes": GaussianNB(),
    }[model]
    return estimator.fit(X_train, y_train).predict_proba(X), y


class Given(ClassifierMixin, BaseEstimator):
    """Hands its input on as its probabilities, so that scikit-learn can calibrate them."""

    def fit(self, X, y=None):
        self.classes_ = np.arange(X.shape[1])
        return self

    def predict(self, X):
        return X.argmax(axis=1)

    def predict_proba(self, X):
        return X


class GivenLogits(Given):
    def decision_function(self, X):
        return X


def fit_sklearn(method, values, y, weights=None, given=Given):
    """A function from values to calibrated probabilities. Every class must have a row."""
    every = np.arange(len(y))
    frozen = FrozenEstimator(given().fit(values))
    calibrator = CalibratedClassifierCV(frozen, method=method, cv=[(every, every)], ensemble=True)
    return calibrator.fit(values, y, sample_weight=weights).predict_proba


def fit_probmetrics(method, p, y):
    """A function from probabilities to calibrated ones."""
    from probmetrics.calibrators import get_calibrator

    with warnings.catch_warnings(action="ignore"):
        name, _, mixed = method.partition(" + ")
        return get_calibrator(name, calibrate_with_mixture=bool(mixed)).fit(p, y).predict_proba


def clipped_loss(p, y):
    """Log loss, clipped as scikit-learn does, so that one zero does not make a mean infinite."""
    return float(-np.log(np.maximum(p[np.arange(len(y)), y], 2.0**-52)).mean())


@remember
def peer_loss(library, method, case):
    """A peer's held-out log loss, or NaN if it raises."""
    p, y, p_test, y_test = case.split()
    try:
        if library == "probmetrics":
            calibrated = fit_probmetrics(method, p, y)
        else:  # a weightless row of each class, since it cannot do without any
            every = np.arange(p.shape[1])
            weights = np.repeat([1.0, 0.0], [len(y), len(every)])
            with warnings.catch_warnings(action="ignore"):
                calibrated = fit_sklearn(
                    method, np.vstack([p, p[0 * every]]), [*y, *every], weights
                )
        return clipped_loss(calibrated(p_test), y_test)
    except (ValueError, RuntimeError):
        return float("nan")

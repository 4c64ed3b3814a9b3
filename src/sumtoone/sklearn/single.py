"""Rules for estimators that hold no other classifier. Each follows its `predict_proba`."""

import copy
import json
from dataclasses import replace
from typing import Any

import numpy as np

from sumtoone.sklearn.outputs import Output, Scale
from sumtoone.sklearn.reading import DIVIDES, Origin, Reader, Reading


def shares(estimator: Any, seen: Reading, read: Reader) -> Reading:
    """Trees, neighbours and the like: joint, with nothing more exact than `predict_proba`."""
    return seen.joint()


def softmax_of_decisions(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return seen.joint().by_margins(estimator.decision_function)


def log_posterior(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return seen.joint().by_margins(estimator.predict_log_proba)


def gradient_boosting(estimator: Any, seen: Reading, read: Reader) -> Reading:
    if estimator.loss not in ("log_loss", "exponential"):
        return replace(seen, why="has a custom loss")
    factor = 2.0 if estimator.loss == "exponential" else 1.0
    return seen.joint().by_margins(estimator.decision_function, factor)


def logistic(estimator: Any, seen: Reading, read: Reader) -> Reading:
    scheme = getattr(estimator, "multi_class", "auto")  # gone from later versions
    if scheme == "multinomial":
        # For two classes it takes the softmax of (-margin, margin).
        factor = 2.0 if len(seen.labels) == 2 else 1.0
        return seen.joint().by_margins(estimator.decision_function, factor)
    if scheme in ("ovr", "warn") or estimator.solver == "liblinear":
        seen = seen.one_vs_rest(f"with liblinear or multi_class='ovr' {DIVIDES}")
        return seen.by_margins(estimator.decision_function)
    return softmax_of_decisions(estimator, seen, read)


def stochastic_gradient(estimator: Any, seen: Reading, read: Reader) -> Reading:
    seen = seen.one_vs_rest(DIVIDES)
    if estimator.loss == "log_loss":
        return seen.by_margins(estimator.decision_function)
    if seen.origin is Origin.JOINT:
        return seen

    def modified_huber(X: object) -> Output:
        return Output(Scale.PROBABILITIES, (np.clip(estimator.decision_function(X), -1, 1) + 1) / 2)

    return replace(seen, run=modified_huber)


def perceptron(estimator: Any, seen: Reading, read: Reader) -> Reading:
    # Without its last activation, the network's predict_proba gives margins.
    network = copy.copy(estimator)
    network.out_activation_ = "identity"
    if estimator.n_outputs_ == 1:
        return seen.joint().by_margins(lambda X: network.predict_proba(X)[:, 1])
    joint = estimator.out_activation_ == "softmax"
    seen = seen.joint() if joint else seen.multilabel(estimator.n_outputs_)
    return seen.by_margins(network.predict_proba)


def xgboost(estimator: Any, seen: Reading, read: Reader) -> Reading:
    # The booster knows what was fitted; the estimator's parameters only say what was asked for.
    fitted = json.loads(estimator.get_booster().save_config())["learner"]
    objective = fitted["objective"]["name"]
    targets = int(fitted["learner_model_param"]["num_target"])
    logistic_loss = objective in ("binary:logistic", "binary:logitraw", "reg:logistic")
    if not (logistic_loss or objective in ("multi:softprob", "multi:softmax")):
        return seen.no_probabilities(_gives_none(f"the objective {objective!r}"))
    if targets > 1:
        seen = seen.multilabel(targets)
    elif callable(estimator.objective):
        seen = replace(seen, why="has a custom objective, which may fit each class apart")
    else:
        seen = seen.joint()
    return seen.by_margins(lambda X: estimator.predict(X, output_margin=True))


def lightgbm(estimator: Any, seen: Reading, read: Reader) -> Reading:
    # The booster has resolved every alias, as in "multiclassova num_class:3 sigmoid:1".
    fitted = estimator.booster_.dump_model(num_iteration=1)
    objective, *settings = fitted.get("objective", "custom").split()
    if objective == "multiclassova":
        why = "with the objective 'multiclassova' fits each class against the rest"
        seen = replace(seen, origin=Origin.ONE_VS_REST, why=why)  # even for two classes
    elif objective in ("multiclass", "binary", "cross_entropy"):
        seen = seen.joint()
    else:
        return seen.no_probabilities(_gives_none(f"the objective {objective!r}"))
    if fitted["average_output"]:  # a random forest's raw scores are not averaged yet
        return seen
    slope = dict(setting.split(":") for setting in settings).get("sigmoid", 1.0)
    return seen.by_margins(lambda X: estimator.predict_proba(X, raw_score=True), float(slope))


def _gives_none(objective: str) -> str:
    return f"was fitted with {objective}, so its predict_proba does not give probabilities"

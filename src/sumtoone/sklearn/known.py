"""The estimators whose source we have read, found by name so that none need be imported."""

from dataclasses import replace
from typing import Any

import numpy as np

from sumtoone.sklearn import composite, single
from sumtoone.sklearn.reading import Origin, Reading, Rule

_SCIKIT_LEARN: dict[Rule, str] = {
    single.shares: """
        AdaBoostClassifier DecisionTreeClassifier DummyClassifier ExtraTreeClassifier
        ExtraTreesClassifier KNeighborsClassifier LabelPropagation LabelSpreading NuSVC
        RadiusNeighborsClassifier RandomForestClassifier SVC""",
    single.softmax_of_decisions: "LinearDiscriminantAnalysis",
    single.log_posterior: """
        BernoulliNB CategoricalNB ComplementNB GaussianNB MultinomialNB NearestCentroid
        QuadraticDiscriminantAnalysis""",
    single.gradient_boosting: "GradientBoostingClassifier HistGradientBoostingClassifier",
    single.logistic: "LogisticRegression LogisticRegressionCV",
    single.stochastic_gradient: "SGDClassifier",
    single.perceptron: "MLPClassifier",
    composite.search: "GridSearchCV HalvingGridSearchCV HalvingRandomSearchCV RandomizedSearchCV",
    composite.frozen: "FrozenEstimator",
    composite.threshold: "FixedThresholdClassifier TunedThresholdClassifierCV",
    composite.elimination: "RFE RFECV",
    composite.self_training: "SelfTrainingClassifier",
    composite.gaussian_process: "GaussianProcessClassifier",
    composite.pipeline: "Pipeline",
    composite.stacking: "StackingClassifier",
    composite.voting: "VotingClassifier",
    composite.bagging: "BaggingClassifier",
    composite.one_vs_rest: "OneVsRestClassifier",
    composite.multi_output: "MultiOutputClassifier",
    composite.chain: "ClassifierChain",
    composite.calibrated: "CalibratedClassifierCV",
}
_RULES: dict[tuple[str, str], Rule] = {
    **{("sklearn", name): rule for rule, names in _SCIKIT_LEARN.items() for name in names.split()},
    ("xgboost", "XGBClassifier"): single.xgboost,
    ("xgboost", "XGBRFClassifier"): single.xgboost,
    ("lightgbm", "LGBMClassifier"): single.lightgbm,
    ("sumtoone", "SoftmaxClassifier"): single.softmax_of_decisions,
}
# A subclass may replace these: the rules read the fitted state, however it came about.
_HARMLESS = ("__", "fit", "partial_fit", "score", "get_params", "set_")


def read(estimator: Any) -> Reading:
    """Find where a fitted estimator's rows come from."""
    seen = Reading.of(estimator)
    if not hasattr(estimator, "predict_proba"):
        return seen.no_probabilities("has no predict_proba")
    if seen.labels is None:  # as OneVsRestClassifier's stand-in for a constant target
        return seen
    known = next((kind for kind in type(estimator).__mro__ if _key(kind) in _RULES), None)
    rule = None if known is None else _RULES[_key(known)]
    if rule in (None, single.shares) and isinstance(seen.labels[0], np.ndarray):
        return composite.several_targets(estimator, seen, read)
    reading = seen if rule is None else rule(estimator, seen, read)
    if known is not None and (replaced := _overrides(estimator, known)):
        change = f"overrides {known.__name__}.{min(replaced)}"
        if Origin.ONE_VS_REST <= reading.origin <= Origin.HIDDEN_SCORES:
            why = f"fits each class against the rest, and {change}, which hides the scores"
            return replace(seen, origin=Origin.HIDDEN_SCORES, why=why)
        reading = replace(seen, why=f"{change}, so it may not be a joint model")
    if reading.origin is Origin.UNKNOWN and getattr(estimator, "multilabel_", False):
        return reading.multilabel(len(reading.labels))
    if reading.origin is Origin.UNKNOWN and len(seen.labels) == 2:
        return reading.joint()  # one yes/no answer is a distribution, however it was made
    return reading


def _key(kind: type) -> tuple[str, str]:
    return kind.__module__.partition(".")[0], kind.__name__


def _overrides(estimator: object, known: type) -> list[str]:
    """The methods of `known` that a subclass, or the object itself, has replaced."""
    added = [vars(kind) for kind in type(estimator).__mro__ if kind not in known.__mro__]
    return [
        name
        for members in (*added, vars(estimator))
        for name, member in members.items()
        if (callable(member) or hasattr(type(member), "__get__"))
        and not name.startswith(_HARMLESS)
        and any(name in vars(kind) for kind in known.__mro__)
    ]

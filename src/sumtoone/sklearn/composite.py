"""Rules for estimators that hold other classifiers. Each follows its `predict_proba`."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import numpy as np
from sklearn.utils.validation import validate_data

from sumtoone.sklearn.naming import in_fitted_order
from sumtoone.sklearn.outputs import Output, Scale, average, from_margins, side_by_side
from sumtoone.sklearn.reading import DIVIDES, Origin, Reader, Reading, feature_names

_Members = Iterator[tuple[Output, float]]


def search(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return _pass_on(seen, read(estimator.best_estimator_))


def frozen(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return _pass_on(seen, read(estimator.estimator))


def threshold(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return _pass_on(seen, read(getattr(estimator, "estimator_", estimator.estimator)))


def elimination(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return _after(estimator.transform, seen, read(estimator.estimator_))


def self_training(estimator: Any, seen: Reading, read: Reader) -> Reading:
    prepare = partial(_as_array, estimator, accept_sparse=True, dtype="numeric")
    return _after(prepare, seen, read(estimator.estimator_))


def gaussian_process(estimator: Any, seen: Reading, read: Reader) -> Reading:
    vectors = estimator.kernel is None or estimator.kernel.requires_vector_input
    prepare = partial(_as_array, estimator, ensure_2d=vectors)
    return _after(prepare, seen, read(estimator.base_estimator_))


def pipeline(estimator: Any, seen: Reading, read: Reader) -> Reading:
    *first, last = (step for _, step in estimator.steps)
    steps = [step for step in first if step is not None and not isinstance(step, str)]
    if not steps:
        return _pass_on(seen, read(last))
    # A ColumnTransformer finds its columns by name, and does without those that it drops.
    names = None if hasattr(steps[0], "transformers_") else feature_names(steps[0])
    prepare = partial(reduce, lambda X, step: step.transform(X), steps)
    return _after(prepare, replace(seen, names=names), read(last))


def stacking(estimator: Any, seen: Reading, read: Reader) -> Reading:
    """Only the final estimator counts: the others' outputs are merely its features."""
    final = _after(estimator.transform, seen, read(estimator.final_estimator_))
    return final if final.origin is Origin.MULTILABEL else replace(final, labels=seen.labels)


def voting(estimator: Any, seen: Reading, read: Reader) -> Reading:
    given = [1.0] * len(estimator.estimators) if estimator.weights is None else estimator.weights
    weights = [
        weight
        for weight, (_, member) in zip(given, estimator.estimators, strict=True)
        if not isinstance(member, str)  # "drop"
    ]
    members = [read(member) for member in estimator.estimators_]

    def outputs(X: object) -> _Members:
        for member, weight in zip(members, weights, strict=True):
            if weight:
                yield member.run(X), weight

    return _mean(seen, members, outputs)


def bagging(estimator: Any, seen: Reading, read: Reader) -> Reading:
    if not hasattr(estimator.estimators_[0], "predict_proba"):
        return seen.joint()  # each member gives its whole vote to one class
    members = [read(member) for member in estimator.estimators_]
    subsets = estimator.estimators_features_

    def outputs(X: object) -> _Members:
        cells = _as_array(estimator, X, accept_sparse=["csr", "csc"])
        for member, features in zip(members, subsets, strict=True):
            yield member.run(cells[:, features]).widen(member.labels, len(seen.labels)), 1.0

    return _mean(seen, members, outputs)


def one_vs_rest(estimator: Any, seen: Reading, read: Reader) -> Reading:
    if estimator.multilabel_:
        seen = seen.multilabel(len(seen.labels))
    elif len(estimator.estimators_) == 1:
        return replace(_pass_on(seen, read(estimator.estimators_[0])), labels=seen.labels)
    else:
        seen = seen.one_vs_rest(DIVIDES)
    members = [read(member) for member in estimator.estimators_]
    return _stack(seen, members, [1] * len(members))


def multi_output(estimator: Any, seen: Reading, read: Reader) -> Reading:
    members = [read(member) for member in estimator.estimators_]
    return _stack(several_targets(estimator, seen, read), members, _yes_columns(seen.labels))


def chain(estimator: Any, seen: Reading, read: Reader) -> Reading:
    return replace(several_targets(estimator, seen, read), run=seen.run)


def several_targets(estimator: Any, seen: Reading, read: Reader) -> Reading:
    """A fit on a matrix of targets, whose `predict_proba` gives a table for each."""
    if not all({*target.tolist()} <= {0, 1} for target in seen.labels):
        return seen.no_probabilities(
            "was fitted on several targets that are not all 0 or 1, so no one table holds its "
            "probabilities"
        )
    columns = _yes_columns(seen.labels)

    def run(X: object) -> Output:
        tables = (Output(Scale.PROBABILITIES, table) for table in estimator.predict_proba(X))
        return side_by_side(list(zip(tables, columns, strict=True)))

    return replace(seen.multilabel(len(columns)), run=run)


def calibrated(estimator: Any, seen: Reading, read: Reader) -> Reading:
    folds = estimator.calibrated_classifiers_
    method, width = folds[0].method, len(seen.labels)
    if method == "temperature":
        return seen.joint()
    if method not in ("sigmoid", "isotonic"):
        return seen
    why = f"with method={method!r} calibrates each class apart, and divides by the total"
    seen = seen.one_vs_rest(why)
    if width == 2 and method == "isotonic":
        return seen
    saw = [np.searchsorted(seen.labels, fold.estimator.classes_) for fold in folds]

    def run(X: object) -> Output:
        members = (
            (_calibrated_apart(fold, X).widen(columns, width), 1.0)
            for fold, columns in zip(folds, saw, strict=True)
        )
        return average(members, seen.origin is Origin.JOINT)

    return replace(seen, run=run, exact=True)


class _Listener:
    """Stands in for one class's calibrator, to learn what it would be given."""

    def predict(self, responses: Any) -> float:
        self.heard = responses
        return 0.5


def _calibrated_apart(fold: Any, X: object) -> Output:
    # What a fold hands to its calibrators differs between versions of scikit-learn, so it is asked.
    twin = copy.copy(fold)
    twin.calibrators = [_Listener() for _ in fold.calibrators]
    twin.predict_proba(X)
    pairs = [(c, ear.heard) for c, ear in zip(fold.calibrators, twin.calibrators, strict=True)]
    if fold.method == "isotonic":
        return Output(Scale.PROBABILITIES, np.column_stack([c.predict(x) for c, x in pairs]))
    margins = np.column_stack([-(c.a_ * x + c.b_) for c, x in pairs])
    return from_margins(margins[:, 0] if len(pairs) == 1 else margins, Scale.LOG_ODDS)


def _pass_on(seen: Reading, inner: Reading) -> Reading:
    return replace(inner, path=(*seen.path, *inner.path))


def _after(prepare: Callable[[Any], object], seen: Reading, inner: Reading) -> Reading:
    def run(X: object) -> Output:
        # A transformer may hand a frame on without having remembered its columns.
        return inner.run(in_fitted_order(prepare(X), inner.names))

    return replace(_pass_on(seen, inner), names=seen.names, run=run)


def _mean(seen: Reading, members: list[Reading], outputs: Callable[[Any], _Members]) -> Reading:
    worst = max(members, key=lambda member: member.origin)
    seen = seen.joint() if worst.origin is Origin.JOINT else seen.like(worst)
    if worst.origin is Origin.UNKNOWN or (
        worst.origin is Origin.JOINT and not any(member.exact for member in members)
    ):
        return seen
    joint = worst.origin is Origin.JOINT
    return replace(seen, run=lambda X: average(outputs(X), joint), exact=True)


def _stack(seen: Reading, members: list[Reading], columns: list[int | None]) -> Reading:
    for member in members:
        if member.origin is Origin.NO_PROBABILITIES:
            return seen.like(member)

    def run(X: object) -> Output:
        return side_by_side([(m.run(X), yes) for m, yes in zip(members, columns, strict=True)])

    return replace(seen, run=run, exact=any(member.exact for member in members))


def _yes_columns(targets: Any) -> list[int | None]:
    return [len(target) - 1 if target[-1] == 1 else None for target in targets]


def _as_array(estimator: Any, X: object, dtype: str | None = None, **options: Any) -> Any:
    return validate_data(estimator, X, reset=False, dtype=dtype, ensure_all_finite=False, **options)

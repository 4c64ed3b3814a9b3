"""Fitting one binary model for each yes/no question, in series or on an executor."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sumtoone.contracts.inputs import Weights, as_weights, require_same_index
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError, SumToOneError, WrongKindError
from sumtoone.linear.design import Design
from sumtoone.linear.folds import Fold, Folds, make_folds
from sumtoone.linear.learners import BinaryLogistic, LinearLearner
from sumtoone.linear.training import read_training_set
from sumtoone.numerics.arrays import Floats, Indices, Mask
from sumtoone.numerics.tasks import progress, run_tasks
from sumtoone.reductions.inputs import Inputs, read_inputs
from sumtoone.reductions.protocols import BinaryLearner, BinaryPredictor


@dataclass(frozen=True)
class Reduction(Record):
    """What OneVsRest, OneVsOne and MultiLabel share."""

    learner: BinaryLearner = BinaryLogistic()  # noqa: RUF009 (it is immutable)

    def __post_init__(self) -> None:
        require_learner(self.learner, type(self).__name__)

    def _read(self, X: object) -> Inputs:
        return read_inputs(X, "fit", isinstance(self.learner, LinearLearner))


def require_learner(learner: object, caller: str) -> None:
    """Refuse what cannot be a binary learner, before any data is read."""
    name = type(learner).__name__
    if isinstance(learner, type):
        raise WrongKindError(
            f"{caller} needs a learner, not its class: write {learner.__name__}()."
        )
    if hasattr(learner, "get_params"):
        raise WrongKindError(
            f"{caller} needs a binary learner, and {name} is a scikit-learn estimator: wrap it in "
            "sumtoone.sklearn.binary_learner(estimator)."
        )
    if isinstance(learner, Reduction) or not callable(getattr(learner, "fit", None)):
        raise WrongKindError(
            f"{caller} needs a binary learner such as BinaryLogistic(), not {name}. To write your "
            "own, see BinaryLearner."
        )


class Question(NamedTuple):
    """One binary problem: whether `truth` is `yes`, among `rows`."""

    title: str  # for errors
    truth: Indices | Mask  # for all rows, and shared among questions
    yes: int
    rows: Indices | None = None  # all, if None


@dataclass(frozen=True, eq=False)
class Training:
    """The training rows that the questions are about."""

    inputs: Inputs
    weights: Floats | None
    folds: int | list[Fold] | None = None

    def take(self, rows: Indices) -> "Training":
        """Only these rows."""
        folds = self.folds
        if isinstance(folds, list):
            folds = [Fold(train[rows], test[rows]) for train, test in folds]
        weights = None if self.weights is None else self.weights[rows]
        return Training(self.inputs.take(rows), weights, folds)

    def options(self) -> dict[str, Any]:
        """Keywords for the learner's `fit`: only those that the user gave."""
        folds: object = self.folds
        if isinstance(folds, list):
            usable = [fold for fold in folds if fold.train.any() and fold.test.any()]
            folds = [tuple(map(np.flatnonzero, fold)) for fold in usable]
        given = {"weights": self.weights, "folds": folds}
        return {name: value for name, value in given.items() if value is not None}


def read_training(
    learner: BinaryLearner,
    inputs: Inputs,
    given: tuple[object, object],
    strata: Indices,
    weights: Weights | None,
    folds: Folds | None,
    groups: object,
) -> Training:
    """Check all that the questions share. `given` is X and y as the user passed them.

    `strata` has each row's class, or -1 if its weight is 0.
    """
    require_same_index(X=given[0], y=given[1], weights=weights, groups=groups)
    inputs.require_finite(strata >= 0)
    checked = as_weights(weights, inputs.count)
    if folds is None and groups is None:
        return Training(inputs, checked)
    if not isinstance(learner, LinearLearner):
        raise ContractError(
            f"folds= and groups= serve to choose BinaryLogistic's strength, but the learner is "
            f"{type(learner).__name__}: leave them out."
        )
    if isinstance(folds, int | np.integer) and groups is None:
        return Training(inputs, checked, int(folds))  # each question stratifies its own answers
    return Training(inputs, checked, make_folds(folds, groups, strata, 0))


def fit_all(
    learner: BinaryLearner,
    training: Training,
    questions: Iterable[Question],
    executor: Executor | None,
    title: str,
) -> tuple[BinaryPredictor, ...]:
    """A model for each question, in order."""
    if not (executor is None or hasattr(executor, "submit")):
        raise WrongKindError(
            "executor must be a concurrent.futures.Executor, such as ThreadPoolExecutor(4), "
            f"not {executor!r}."
        )
    weights = training.weights
    if not (weights is None or weights.all() or isinstance(learner, LinearLearner)):
        # Another learner may still bin or scale by rows of weight 0, so it never sees them.
        live = np.flatnonzero(weights)
        questions = [q._replace(rows=live) if q.rows is None else q for q in questions]
    designs: list[Design] = []
    tasks = [_Task(learner, training, question, designs) for question in questions]
    with progress(title, "model", len(tasks)) as advance:
        return tuple(run_tasks(tasks, executor, advance))


@dataclass(frozen=True, eq=False)
class _Task:
    """One fit. Its rows are copied out only when it runs or is sent to another process."""

    learner: BinaryLearner
    training: Training
    question: Question
    designs: list[Design] | None = None  # shared by the linear fits that use every row

    def _own_rows(self) -> tuple[Training, Mask]:
        _, truth, yes, rows = self.question
        if rows is None:
            return self.training, truth == yes
        return self.training.take(rows), truth[rows] == yes

    def __reduce__(self) -> tuple[object, ...]:
        own, answers = self._own_rows()
        return _Task, (self.learner, own, Question(self.question.title, answers, True))

    def _fit(self, own: Training, answers: Mask) -> BinaryPredictor:
        options = own.options()
        if not isinstance(self.learner, LinearLearner) or self.question.rows is not None:
            return self.learner.fit(own.inputs.X, answers, **options)
        data = read_training_set(own.inputs.X, answers, own.weights)
        return self.learner._fit(data, options.get("folds"), designs=self.designs)

    def __call__(self) -> BinaryPredictor:
        (own, answers), where = self._own_rows(), f"While fitting {self.question.title}"
        try:
            model = self._fit(own, answers)
        except SumToOneError as error:
            raise type(error)(f"{where}: {error}") from None
        except Exception as error:
            error.add_note(f"{where}.")
            raise
        if model is self.learner or not hasattr(model, "predict"):  # type: ignore[comparison-overlap]
            raise WrongKindError(
                f"{type(self.learner).__name__}.fit must return a new model that has a predict "
                "method. If it returned itself, each class's fit would overwrite the last."
            )
        return model

"""Descriptions of a fit. `fit` returns a new model, and leaves the learner as it was."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import KW_ONLY, dataclass, replace
from enum import Enum
from typing import Any, ClassVar, Never, TypedDict, TypeVar, Unpack, final, overload

import numpy as np
from numpy.typing import NDArray

from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import Labels, TypedLabels, plain_label, show_labels
from sumtoone.errors import ContractError, ConvergenceError, WrongKindError
from sumtoone.linear.ascent import GradientAscent
from sumtoone.linear.design import Design, build_design
from sumtoone.linear.features import Features
from sumtoone.linear.fitting import fit_by_ascent, fit_penalised, fit_unpenalised
from sumtoone.linear.folds import Folds, make_folds
from sumtoone.linear.model import SoftmaxModel
from sumtoone.linear.penalties import L2, Penalty
from sumtoone.linear.report import PenaltyPath
from sumtoone.linear.scaling import Standardize
from sumtoone.linear.selection import choose_strength
from sumtoone.linear.training import TrainingSet, read_training_set
from sumtoone.numerics.arrays import Floats
from sumtoone.numerics.tasks import progress

_K = TypeVar("_K")


class FitOptions(TypedDict, total=False):
    """The keywords of `fit`."""

    weights: Weights | None
    folds: Folds | None
    groups: Labels[object] | None
    executor: Executor | None


@dataclass(frozen=True)
class _Choice:
    """The strength to fit at, and how it came about."""

    strength: float
    note: str = ""
    path: PenaltyPath | None = None
    start: Floats | None = None


@dataclass(frozen=True)
class LinearLearner(Record):
    """What SoftmaxRegression and BinaryLogistic share."""

    penalty: Penalty | None = L2()  # noqa: RUF009 (it is immutable)
    _: KW_ONLY
    standardize: Standardize = "auto"
    reference: str | int | Enum | None = None
    solver: GradientAscent | None = None
    require_convergence: bool = True
    _binary: ClassVar[bool]

    def __post_init__(self) -> None:
        if not isinstance(self.penalty, Penalty | None):
            raise WrongKindError(
                "penalty must be L2(), L1() or ElasticNet(), with or without a strength, or None, "
                f"not {self.penalty!r}."
            )
        if not isinstance(self.solver, GradientAscent | None):
            raise WrongKindError(
                f"solver must be GradientAscent(), not {self.solver!r}. Leave it out for the "
                "default, which suits all data."
            )
        if self.solver is not None and self.penalty is not None and self.penalty.mix > 0:
            raise ContractError(
                f"GradientAscent cannot fit {self.penalty!r}: an L1 term has no gradient at 0, so "
                "no coefficient would come to rest there. Leave solver= out, or use L2."
            )
        if not (isinstance(self.standardize, bool) or self.standardize == "auto"):
            raise ContractError(
                f"standardize must be True, False or 'auto', not {self.standardize!r}."
            )
        if not isinstance(self.require_convergence, bool):
            raise ContractError(
                f"require_convergence must be True or False, not {self.require_convergence!r}."
            )
        if self.reference is not None:
            self._settle(reference=plain_label(self.reference, "The reference"))

    # The first overload catches untyped arrays, which pyright would otherwise take for integers.
    @overload
    def fit(
        self, X: Features, y: NDArray[Never], **options: Unpack[FitOptions]
    ) -> SoftmaxModel[Any]: ...
    @overload
    def fit(
        self, X: Features, y: NDArray[np.integer[Any]], **options: Unpack[FitOptions]
    ) -> SoftmaxModel[int]: ...
    @overload
    def fit(
        self, X: Features, y: NDArray[np.str_], **options: Unpack[FitOptions]
    ) -> SoftmaxModel[str]: ...
    @overload
    def fit(
        self, X: Features, y: NDArray[np.bool_], **options: Unpack[FitOptions]
    ) -> SoftmaxModel[bool]: ...
    @overload
    def fit(
        self, X: Features, y: NDArray[np.generic], **options: Unpack[FitOptions]
    ) -> SoftmaxModel[Any]: ...
    @overload
    def fit(
        self, X: Features, y: TypedLabels[_K], **options: Unpack[FitOptions]
    ) -> SoftmaxModel[_K]: ...
    def fit(
        self,
        X: Features,
        y: object,
        *,
        weights: Weights | None = None,
        folds: Folds | None = None,
        groups: object = None,
        executor: Executor | None = None,
    ) -> SoftmaxModel[Any]:
        """Fit a new model.

        Args:
            X: A dense or memory-mapped array, a SciPy sparse matrix or a data frame.
            y: One label for each row.
            weights: One for each row. 0 drops a row, and 2 counts it twice.
            folds: For a penalty without a strength: a number of stratified folds, (train, test)
                pairs of row numbers, or a scikit-learn splitter. By default, one to five fifths
                of the rows are held out in turn, fewer on larger data.
            groups: Passed to the splitter.
            executor: Runs the folds. The result is the same as without it.

        Raises:
            ConvergenceError: If `require_convergence` and the fit is not at a finite optimum.
        """
        return self._fit(read_training_set(X, y, weights, groups), folds, groups, executor)

    def _fit(
        self,
        data: TrainingSet,
        folds: Folds | None = None,
        groups: object = None,
        executor: Executor | None = None,
        designs: list[Design] | None = None,
    ) -> SoftmaxModel[Any]:
        """Fits that differ only in their labels may share a list of `designs`, at first empty."""
        classes, name = data.targets.classes, type(self).__name__
        if self._binary and len(classes) != 2:
            raise ContractError(
                f"{name} needs two classes, but y has {len(classes)}: "
                f"{show_labels(classes.labels)}. Use SoftmaxRegression or OneVsRest."
            )
        reference = 0 if self._binary else None
        if self.reference is not None:
            reference = classes.position(self.reference, "The reference")
        if designs:
            design = designs[0].relabelled(data.targets.truth)
        else:
            design = build_design(
                data.sources, len(classes), self.standardize, data.names, data.in_memory
            )
            if designs is not None:
                designs.append(design)
        with progress(name, "step") as advance:
            choice = self._choose(design, data, folds, groups, executor, advance)
            if self.solver is not None:
                solution = fit_by_ascent(
                    self.solver,
                    design,
                    data,
                    choice.strength,
                    self._binary,
                    self.standardize,
                    reference,
                )
            elif self.penalty is None:
                solution = fit_unpenalised(design, data, advance)
            else:
                solution = fit_penalised(
                    design, choice.strength, self.penalty.mix, self._binary, choice.start, advance
                )
        report = solution.report
        if self.require_convergence and not report.converged:
            raise ConvergenceError(
                f"{name} did not converge. {report.message} "
                "To keep the model as it stands, pass require_convergence=False."
            )
        theta = solution.theta
        if len(theta) < len(classes):
            theta = np.vstack([np.zeros(theta.shape[1]), theta])
            if not self._binary:
                theta -= theta.mean(axis=0)
        slopes, biases, origin = solution.scaling.to_features(theta)
        return SoftmaxModel(
            classes=classes.labels,
            feature_names=data.names,
            reference=None if reference is None else classes.labels[reference],
            report=replace(report, message=f"{choice.note} {report.message}".strip())
            if choice.note
            else report,
            history=solution.history,
            path=choice.path,
            inference=solution.inference,
            slopes=slopes,
            biases=biases,
            origin=origin,
        )

    def _choose(
        self,
        design: Design,
        data: TrainingSet,
        folds: Folds | None,
        groups: object,
        executor: Executor | None,
        advance: Callable[[], None],
    ) -> _Choice:
        penalty, targets = self.penalty, data.targets
        if penalty is None or penalty.strength is not None:
            if folds is not None or groups is not None:
                raise ContractError(
                    "folds= and groups= serve to choose a strength, but the penalty is "
                    f"{penalty!r}: leave them out, or use a penalty without a strength, as in L2()."
                )
            return _Choice(0.0 if penalty is None else penalty.strength or 0.0)
        made = make_folds(folds, groups, targets.truth, penalty.seed)
        if not made:
            return _Choice(
                1 / design.count, "Too few rows to hold any out, so the strength is 1/n."
            )
        if design.width == 1:
            return _Choice(
                1 / design.count, "No column varies, so the strength (1/n) has no effect."
            )
        path, start = choose_strength(
            design, made, targets.weights, penalty.mix, self._binary, executor, advance
        )
        held = sum(int(fold.test.sum()) for fold in made)
        note = f"The strength was cross-validated on {held:,} held-out rows."
        return _Choice(float(path.strengths[path.log_loss.argmin()]), note, path, start)


@final
@dataclass(frozen=True)
class SoftmaxRegression(LinearLearner):
    """Multinomial logistic regression: one joint model, whose predictions are a `Distribution`.

    Attributes:
        penalty: `L2`, `L1`, `ElasticNet`, or None for maximum likelihood.
        standardize: The units in which the penalty sees each column. True: divided by its
            standard deviation. False: as given. "auto": like True, but a column that is more than
            half zeros is divided by the root mean square of its other entries.
        reference: A class to measure the parameters against. It changes no converged prediction.
        solver: None for Newton's method, or `GradientAscent` to watch a plain one.
        require_convergence: Whether a fit that is not at its optimum raises.
    """

    _binary = False


@final
@dataclass(frozen=True)
class BinaryLogistic(LinearLearner):
    """Logistic regression for two classes, with the options of `SoftmaxRegression`.

    Its model predicts a two-column `Distribution`. The first class is the default reference, so
    `coefficients[1]` holds the usual log odds ratios. At `L2(s)` it equals softmax at `L2(2 * s)`.
    """

    _binary = True

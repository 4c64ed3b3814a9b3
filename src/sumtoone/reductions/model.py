"""What the fitted reductions share: many binary models that answer as one table."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from sumtoone.contracts.classes import Classes
from sumtoone.contracts.display import counted, label_name, text_table
from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.inputs import whole_number
from sumtoone.contracts.kinds import Record, require_kind
from sumtoone.contracts.labels import L, show_labels
from sumtoone.errors import ContractError
from sumtoone.linear.affine import Affine
from sumtoone.linear.model import SoftmaxModel
from sumtoone.linear.report import FitReport
from sumtoone.numerics.arrays import Floats, seal
from sumtoone.reductions.inputs import Inputs, read_inputs
from sumtoone.reductions.protocols import BinaryPredictor

_Key = TypeVar("_Key")
_ANSWERS = Classes([False, True])
_MOST_LINES = 12


class Reports(Mapping[_Key, FitReport]):
    """A read-only mapping from a class, or a pair of classes, to the report of its fit."""

    def __init__(self, reports: Mapping[_Key, FitReport]) -> None:
        self._reports = dict(reports)

    def __getitem__(self, key: _Key) -> FitReport:
        return self._reports[key]

    def __iter__(self) -> Iterator[_Key]:
        return iter(self._reports)

    def __len__(self) -> int:
        return len(self._reports)

    def __repr__(self) -> str:
        # Failures come first in a list that is cut short, so that it never hides them all.
        shown = list(self.items())
        if len(shown) > _MOST_LINES:
            shown = sorted(shown, key=lambda item: item[1].converged)[:_MOST_LINES]
        lines = [["", "status", "iterations", "strength"]]
        for key, report in shown:
            name = " vs ".join(map(label_name, key if isinstance(key, tuple) else [key]))
            lines.append([name, report.status, str(report.iterations), f"{report.strength:.3g}"])
        more = f"\n... {len(self) - len(shown):,} more" * (len(shown) < len(self))
        return f"{self.tally()}\n{text_table(lines, left=2)}{more}"

    def tally(self) -> str:
        """How many of the fits converged."""
        converged = sum(report.converged for report in self.values())
        return f"{converged:,} of {counted(len(self), 'fit')} converged"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReducedModel(Record, Generic[L]):
    """Binary models over the same features, each the source of one column of predictions."""

    classes: tuple[L, ...]
    models: tuple[BinaryPredictor, ...]
    feature_names: tuple[str, ...] | None
    feature_count: int | None
    _noun: ClassVar[str] = "class"

    def __post_init__(self) -> None:
        self._settle(classes=self._classes.labels, models=tuple(self.models))
        names, width = self.feature_names, self.feature_count
        if len(self.models) != self._expected_models():
            raise ContractError(
                f"A {type(self).__name__} of {counted(len(self.classes), self._noun)} needs "
                f"{counted(self._expected_models(), 'binary model')}, not {len(self.models)}."
            )
        for model in self.models:
            if isinstance(model, SoftmaxModel):
                _ANSWERS.columns_in(model._classes, "a binary model")
            elif not hasattr(model, "predict"):
                raise ContractError(f"A binary model needs a predict method: {model!r} has none.")
        if width is not None:
            whole_number(width, "feature_count", 0)
        if names is not None and not (
            isinstance(names, tuple) and set(map(type, names)) <= {str} and len(names) == width
        ):
            raise ContractError(f"A model with {width} features needs {width} names, or None.")

    def _expected_models(self) -> int:
        return len(self.classes)

    @cached_property
    def _classes(self) -> Classes[L]:
        return Classes(self.classes, noun=self._noun)

    @cached_property
    def _affine(self) -> Affine | None:
        """All the log odds as one matrix product, if every model is a linear one of ours."""
        parts = []
        for model in self.models:
            if not isinstance(model, SoftmaxModel) or (model.feature_names, len(model.origin)) != (
                self.feature_names,
                self.feature_count,
            ):
                return None
            yes = model.classes.index(True)
            slopes, biases = (part[yes] - part[1 - yes] for part in (model.slopes, model.biases))
            parts.append(Affine(slopes[:, None], biases[None], model.origin))
        return Affine.side_by_side(parts)

    @property
    def coefficients(self) -> Floats:
        """A row of log odds ratios for each of `models`, in the units of X, if they are linear."""
        return seal(self._linear("coefficients").weights.T)

    @property
    def intercepts(self) -> Floats:
        """The log odds of each of `models` where all features are 0, if they are linear."""
        affine = self._linear("intercepts")
        return seal(affine.biases - affine.origin @ affine.weights)

    def _linear(self, wanted: str) -> Affine:
        if self._affine is None:
            raise self._lacks(wanted)
        return self._affine

    def _reports(self, keys: Sequence[_Key]) -> Reports[_Key]:
        reports: list[Any] = [getattr(model, "report", None) for model in self.models]
        if not all(isinstance(report, FitReport) for report in reports):
            raise self._lacks("report")
        return Reports(dict(zip(keys, reports, strict=True)))

    def _lacks(self, wanted: str) -> AttributeError:
        return AttributeError(
            f"This {type(self).__name__} has no {wanted}, since its binary models do not come "
            "from BinaryLogistic: look at them in .models."
        )

    def _read(self, X: object) -> Inputs:
        linear = self._affine is not None
        return read_inputs(X, "predict", linear, self.feature_names, self.feature_count)

    def _log_odds(self, inputs: Inputs) -> Floats:
        """n x models."""
        if self._affine is not None:
            return self._affine(inputs.X)
        result = np.empty((inputs.count, len(self.models)))
        for column, model in enumerate(self.models if inputs.count else ()):
            result[:, column] = _ask(model, inputs.X, inputs.count)
        return result

    def __repr__(self) -> str:
        width = "" if self.feature_count is None else f"{counted(self.feature_count, 'feature')}, "
        size = f"{width}{counted(len(self.classes), self._noun)} ({show_labels(self.classes)})"
        try:
            fits = self._reports(range(len(self.models))).tally()
        except AttributeError:
            fits = f"{len(self.models):,} x {type(self.models[0]).__name__}"
        return f"{type(self).__name__}: {size}\n{fits}"


def _ask(model: BinaryPredictor, X: object, count: int) -> Floats:
    """One model's log odds of True."""
    source = f"{type(model).__name__}.predict"
    answer = model.predict(X)
    require_kind(answer, Distribution, f"A reduction, as the result of {source},")
    if len(answer) != count:
        raise ContractError(f"{source} gave {len(answer)} rows for {count}: give one for each.")
    logs = answer._aligned(_ANSWERS, f"the result of {source}")._log_scale()
    return logs[:, 1] - logs[:, 0]

"""The table of a linear model's parameters, and the tests of an unpenalised fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any, Generic, final

import numpy as np

from sumtoone.contracts.display import counted, label_name
from sumtoone.contracts.exportable import Exportable
from sumtoone.contracts.inputs import is_real
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, label_text, show_label
from sumtoone.errors import ContractError
from sumtoone.evaluation.layout import Part, Printable
from sumtoone.linear.features import column_name
from sumtoone.linear.inference import Inference
from sumtoone.linear.report import FitReport
from sumtoone.linear.steps import LARGEST_MATRIX
from sumtoone.numerics.arrays import Floats, seal

_LINES = 120  # of parameters in print
_COLUMNS = {
    "coefficient": "coefficients",
    "standard_error": "standard_errors",
    "z": "z",
    "p_value": "p_values",
    "odds_ratio": "odds_ratios",
    "lower": "lower",
    "upper": "upper",
}


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Summary(Record, Printable, Exportable, Generic[L]):
    """What `SoftmaxModel.summary` returns. Print it, read its fields, or use `to_frame`.

    Arrays have a row for each of `classes` and a column for each of `terms`. Where a fit allows no
    test, they hold NaN. The statistics from `rows` on describe a maximum of the likelihood, and
    are None for a penalised or unconverged fit.

    Attributes:
        reference: The class that the others are measured against.
        classes: The other classes.
        terms: The features, then "intercept".
        redundant: The terms that were left out, being constant or made of earlier ones.
        notes: What is missing and why, and anything else that the fit had to say.
        level: The coverage of the intervals.
        coefficients: Log odds ratios, for one unit of each feature.
        standard_errors: From the inverse of the observed information.
        z: Each coefficient over its standard error.
        p_values: Of two-sided Wald tests.
        odds_ratios: The exponentials of the coefficients.
        lower: The lower end of each odds ratio's interval.
        upper: Its upper end.
        rows: The number of rows, each counted by its weight.
        log_likelihood: Summed over those rows.
        null_log_likelihood: The same for a model with intercepts only.
        likelihood_ratio: Twice their difference: the chi-squared statistic.
        degrees_of_freedom: Of that test: the parameters fitted, intercepts aside.
        likelihood_ratio_p_value: Its p-value.
        mcfadden_r2: 1 - log_likelihood / null_log_likelihood.
        aic: 2 * parameters - 2 * log_likelihood.
        bic: log(rows) * parameters - 2 * log_likelihood.
    """

    reference: L
    classes: tuple[L, ...]
    terms: tuple[str, ...]
    redundant: tuple[str, ...]
    notes: tuple[str, ...]
    level: float
    coefficients: Floats
    standard_errors: Floats
    z: Floats
    p_values: Floats
    odds_ratios: Floats
    lower: Floats
    upper: Floats
    rows: float | None = None
    log_likelihood: float | None = None
    null_log_likelihood: float | None = None
    likelihood_ratio: float | None = None
    degrees_of_freedom: int | None = None
    likelihood_ratio_p_value: float | None = None
    mcfadden_r2: float | None = None
    aic: float | None = None
    bic: float | None = None

    def __post_init__(self) -> None:
        for name in _COLUMNS.values():
            self._settle(**{name: seal(np.array(getattr(self, name), np.float64, order="C"))})

    def _frame_columns(self) -> Mapping[str, object]:
        labels = [label_text(label) if isinstance(label, Enum) else label for label in self.classes]
        return {
            "class": [label for label in labels for _ in self.terms],
            "term": list(self.terms) * len(labels),
            **{column: getattr(self, name).flatten() for column, name in _COLUMNS.items()},
        }

    def _parts(self) -> tuple[str, list[Part]]:
        parts: list[Part] = [self._parameter_lines()]
        if self.coefficients.size > _LINES:
            parts.append(f"And {self.coefficients.size - _LINES:,} more: to_frame has them all.")
        if self.rows is not None:
            test = f"likelihood ratio, {self.degrees_of_freedom} df"
            parts.append(
                [
                    ["statistic", "value"],
                    ["rows", f"{self.rows:,.10g}"],
                    ["log-likelihood", f"{self.log_likelihood:.3f}"],
                    ["null log-likelihood", f"{self.null_log_likelihood:.3f}"],
                    [test, f"{self.likelihood_ratio:.3f}"],
                    ["its p-value", _show_p(self.likelihood_ratio_p_value or 0.0)],
                    ["McFadden's R2", f"{self.mcfadden_r2:.4f}"],
                    ["AIC", f"{self.aic:.3f}"],
                    ["BIC", f"{self.bic:.3f}"],
                ]
            )
        return f"Summary: log odds against {show_label(self.reference)}", [*parts, *self.notes]

    def _parameter_lines(self) -> list[list[str]]:
        interval = f"{100 * self.level:g}% interval"
        lines = [["class, term", "coefficient", "std. error", "z", "p", "odds ratio", interval]]
        for place in range(min(self.coefficients.size, _LINES)):
            row, column = divmod(place, len(self.terms))
            if not column:
                lines.append([label_name(self.classes[row]), *[""] * 6])
            value, error, z, p, odds, lower, upper = (
                getattr(self, name)[row, column] for name in _COLUMNS.values()
            )
            cells = [f"{value:.4g}", f"{error:.4g}", f"{z:.2f}", _show_p(p), _show_odds(odds)]
            cells.append(f"{_show_odds(lower)} to {_show_odds(upper)}")
            if self.terms[column] in self.redundant:
                cells = ["redundant", *[""] * 5]
            lines.append([f"  {label_name(self.terms[column])}", *cells])
        untested = np.isnan(self.standard_errors).all()
        return [[line[0], line[1], line[5]] for line in lines] if untested else lines


def summarise(
    classes: tuple[L, ...],
    base: int,
    names: tuple[str, ...] | None,
    parameters: Floats,
    report: FitReport,
    inference: Inference | None,
    level: float,
) -> Summary[L]:
    """From the (K - 1) x (d + 1) `parameters` of the other classes against class `base`."""
    from scipy.special import ndtr, ndtri

    if not (is_real(level) and 0 < level < 1):
        raise ContractError(f"level must lie between 0 and 1, as in 0.95, not {level!r}.")
    terms = [column_name(names, column) for column in range(parameters.shape[1] - 1)]
    intercept = "intercept"
    while intercept in terms:
        intercept = f"({intercept})"
    redundant = [] if inference is None else list(inference.redundant)
    errors = np.full(parameters.shape, np.nan)
    if inference is not None and inference.standard_errors is not None:
        fitted = np.delete(np.arange(len(terms) + 1), redundant)
        errors[:, fitted] = np.delete(inference.standard_errors[:, :, base], base, axis=1).T
    with np.errstate(all="ignore"):  # an odds ratio may well be beyond float64
        z, reach = parameters / errors, -ndtri((1 - level) / 2) * errors
        odds, lower, upper = np.exp([parameters, parameters - reach, parameters + reach])
    return Summary(
        reference=classes[base],
        classes=classes[:base] + classes[base + 1 :],
        terms=(*terms, intercept),
        redundant=tuple(terms[column] for column in redundant),
        notes=tuple(filter(None, [_why_no_tests(report, inference), report.message])),
        level=float(level),
        coefficients=parameters,
        standard_errors=errors,
        z=z,
        p_values=2 * ndtr(-np.abs(z)),
        odds_ratios=odds,
        lower=lower,
        upper=upper,
        **({} if inference is None else _statistics(report.objective, inference, parameters.shape)),
    )


def _statistics(loss: float, inference: Inference, shape: tuple[int, ...]) -> dict[str, Any]:
    from scipy.special import chdtrc

    rows, null = inference.rows, inference.null_loss
    count = shape[0] * (shape[1] - len(inference.redundant))
    freedom = count - shape[0]
    gain = max(null - loss, 0.0)  # the null model is among those fitted, so less is rounding
    return {
        "rows": rows,
        "log_likelihood": -rows * loss,
        "null_log_likelihood": -rows * null,
        "likelihood_ratio": 2 * rows * gain,
        "degrees_of_freedom": freedom,
        "likelihood_ratio_p_value": float(chdtrc(freedom, 2 * rows * gain)) if freedom else 1.0,
        "mcfadden_r2": gain / null,
        "aic": 2 * count + 2 * rows * loss,
        "bic": math.log(rows) * count + 2 * rows * loss,
    }


def _why_no_tests(report: FitReport, inference: Inference | None) -> str:
    start = "No standard errors or p-values"
    if report.strength:
        return (
            f"{start}: the penalty (strength {report.strength:.3g}) pulls the coefficients "
            "towards 0, so the usual tests would be wrong. For those, fit with penalty=None."
        )
    if not report.converged:
        return f"{start}: the fit is not at an optimum, and these are the values where it stopped."
    if inference is None:
        return f"{start}."
    if inference.standard_errors is None:
        return (
            f"{start}: they are computed for at most {counted(LARGEST_MATRIX, 'parameter')}. "
            "Use fewer features or classes."
        )
    return ""


def _show_p(p: float) -> str:
    return "<0.0001" if p < 1e-4 else f"{p:.4f}"


def _show_odds(odds: float) -> str:
    """Four digits, or as many as it takes to show which side of 1 it is on."""
    gap = abs(odds - 1)
    return (
        f"{odds:.{min(1 - math.floor(math.log10(gap)), 10)}f}" if 0 < gap < 0.01 else f"{odds:.4g}"
    )

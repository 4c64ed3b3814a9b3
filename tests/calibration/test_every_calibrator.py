"""The rules that all calibrators keep."""

import copy
import math
import pickle
from dataclasses import FrozenInstanceError, fields, replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sumtoone import (
    AutoCalibration,
    ContractError,
    DirichletCalibration,
    Distribution,
    IndependentScores,
    IsotonicCalibration,
    JointCalibration,
    Logits,
    MatrixScaling,
    PairwiseScores,
    PlattScaling,
    TemperatureScaling,
    VectorScaling,
    WrongKindError,
    binary_log_loss,
    log_loss,
    softmax,
    strategies,
)
from tests.support.fixtures import LEVELS, Color, cyc

EXCLUSIVE = [
    TemperatureScaling(),
    TemperatureScaling(bias=True),
    VectorScaling(),
    MatrixScaling(),
    DirichletCalibration(),
]
AUTO = AutoCalibration([TemperatureScaling(), MatrixScaling()])
CURVES = [PlattScaling(), IsotonicCalibration()]


def distribution(z, classes):
    return softmax(Logits(z, classes))


def scores(z, classes):
    return IndependentScores.from_log_odds(z, classes)


def pairs(z, classes):
    margins = [z[:, i] - z[:, j] for i, j in combinations(range(z.shape[1]), 2)]
    return PairwiseScores.from_log_odds(np.transpose(margins), classes)


SINGLE = [
    *((calibrator, make) for calibrator in EXCLUSIVE for make in (Logits, distribution)),
    *((calibrator, make) for calibrator in CURVES for make in (scores, pairs)),
    (JointCalibration(), scores),
]
ROUTES = [*SINGLE, (AUTO, Logits), (AUTO, distribution)]


def name(thing):
    return getattr(thing, "__name__", None) or repr(thing)


every = pytest.mark.parametrize(("calibrator", "make"), ROUTES, ids=name)
exclusive = pytest.mark.parametrize("calibrator", EXCLUSIVE, ids=name)


def problem(make, classes=LEVELS, rows=90):
    rng = np.random.default_rng(0)
    z = rng.normal(size=(rows, 3))
    y = (z + np.array([1, 0, -0.5]) + rng.gumbel(size=z.shape)).argmax(axis=1)
    return make(3 * z, classes), np.array(list(classes), object)[y]


@every
def test_column_order_changes_nothing_and_is_kept(calibrator, make):
    table, y = problem(make)
    other = table.reorder(["high", "low", "mid"])
    expected = calibrator.fit(table, y).apply(table)
    for fit_on in (table, other):
        found = calibrator.fit(fit_on, y).apply(other)
        assert found.classes == other.classes
        assert found.reorder(LEVELS).values == pytest.approx(expected.values, abs=1e-12)


@every
def test_a_missing_or_extra_class_is_named(calibrator, make):
    with pytest.raises(ContractError, match="missing 'high'; extra 'top'"):
        calibrator.fit(*problem(make)).apply(problem(make, ["low", "mid", "top"])[0])


@every
@pytest.mark.parametrize("present", [(0, 2), (1,)])
def test_absent_classes_stay_finite_and_positive(calibrator, make, present):
    z, y = cyc(4)
    kept = np.isin(y, present)
    values = calibrator.fit(make(z[kept], range(3)), y[kept]).apply(make(z, range(3))).values
    assert ((values > 1e-4) & (values < 1)).all()


@every
@pytest.mark.parametrize("size", [4, -4, 1e6])
def test_all_right_or_all_wrong_gives_a_finite_fit(calibrator, make, size):
    z = cyc(1)[0]
    table = make(size * z, range(3))
    fitted = calibrator.fit(table, z.argmax(axis=1))
    assert np.isfinite(fitted.apply(table).values).all()
    assert fitted.report.converged or "no finite optimum" in fitted.report.message


@pytest.mark.parametrize(("calibrator", "make"), SINGLE, ids=name)
def test_weights_repeat_and_drop_rows(calibrator, make):
    table, y = problem(make)
    weights = np.arange(len(y)) % 4
    rows = np.repeat(np.arange(len(y)), weights)
    weighted, repeated = (
        calibrator.fit(table, y, weights=weights),
        calibrator.fit(table[rows], y[rows]),
    )
    assert weighted.apply(table).values == pytest.approx(repeated.apply(table).values, abs=1e-6)
    assert weighted.report.before == pytest.approx(repeated.report.before)


@every
def test_the_scale_of_fractional_weights_says_nothing(calibrator, make):
    table, y = problem(make)
    tiny = calibrator.fit(table, y, weights=np.full(len(y), 1e-9)).apply(table)
    assert tiny.values == pytest.approx(calibrator.fit(table, y).apply(table).values, abs=1e-6)


@every
def test_bad_rows_are_refused(calibrator, make):
    table, y = problem(make, rows=3)
    for labels, weights, message in [
        (y[:2], None, "3 rows but 2 labels"),
        (["low", "mid", "top"], None, "row 2 is 'top'"),
        (y, [1, -1, 1], "weight of row 1"),
        (y, [0, 0, 0], "All weights are zero"),
        (pd.Series(y), pd.Series([1, 1, 1], [2, 1, 0]), "different pandas indexes"),
    ]:
        with pytest.raises(ContractError, match=message):
            calibrator.fit(table, labels, weights=weights)
    with pytest.raises(ContractError, match="no rows to learn from"):
        calibrator.fit(table[:0], [])


@every
def test_one_row_fits_and_no_rows_apply(calibrator, make):
    table, y = problem(make)
    fitted = calibrator.fit(table[:1], y[:1])
    assert (fitted.apply(table).values > 0).all()
    assert fitted.apply(table[:0]).values.shape == (0, 3)


@every
def test_a_row_does_not_depend_on_the_others(calibrator, make):
    table, y = problem(make)
    fitted = calibrator.fit(table, y)
    assert fitted.apply(table[7:8]).values == pytest.approx(fitted.apply(table).values[7:8])


@every
def test_no_other_kind_gets_in(calibrator, make):
    table, y = problem(make)
    fitted = calibrator.fit(table, y)
    welcome = [other for known, other in ROUTES if known == calibrator]
    strangers = [problem(other)[0] for other in {Logits, distribution, scores, pairs} - {*welcome}]
    for stranger in [*strangers, table.values]:
        with pytest.raises(WrongKindError):
            calibrator.fit(stranger, y)
        with pytest.raises(WrongKindError):
            fitted.apply(stranger)


@every
def test_copies_are_sealed_and_give_the_same_answers(calibrator, make):
    table, y = problem(make, Color)
    fitted = calibrator.fit(table, y)
    assert fitted.classes == tuple(Color)
    for twin in (fitted, copy.deepcopy(fitted), pickle.loads(pickle.dumps(fitted))):
        assert twin.apply(table) == fitted.apply(table)
        arrays = [x for x in vars(twin).values() if isinstance(x, np.ndarray)]
        assert not any(x.flags.writeable for x in arrays)
        with pytest.raises(FrozenInstanceError):
            twin.classes = ()


@every
def test_a_damaged_field_is_refused(calibrator, make):
    fitted = calibrator.fit(*problem(make))
    for field in fields(fitted):
        value = getattr(fitted, field.name)
        if isinstance(value, np.ndarray | float):
            with pytest.raises(ContractError):
                replace(fitted, **{field.name: value * np.nan})


@pytest.mark.parametrize(("calibrator", "make"), [r for r in SINGLE if r[1] is not pairs], ids=name)
def test_the_report_has_the_score_of_the_output(calibrator, make):
    table, y = problem(make)
    fitted = calibrator.fit(table, y)
    score = binary_log_loss if calibrator in CURVES else log_loss
    assert fitted.report.after == pytest.approx(score(fitted.apply(table), y))
    if calibrator in EXCLUSIVE:
        assert fitted.report.before == pytest.approx(log_loss(*problem(distribution)))
    assert fitted.report.after < fitted.report.before
    assert "in-sample" in repr(fitted)


@exclusive
@pytest.mark.parametrize(("make", "size"), [(Logits, 4), (Logits, 1e6), (distribution, 30)])
def test_symmetric_overconfidence_is_undone_exactly(calibrator, make, size):
    z, y = cyc(size)
    table = make(z, range(3))
    assert calibrator.fit(table, y).apply(table).values.max(axis=1) == pytest.approx(0.6, abs=1e-5)


@exclusive
def test_a_masked_class_stays_at_zero_and_teaches_nothing_false(calibrator):
    z, y = cyc(4)
    masked = Logits(np.column_stack([z, np.full(len(z), -np.inf)]), range(4))
    values = calibrator.fit(masked, y).apply(masked).values
    assert (values[:, 3] == 0).all()
    assert values.max(axis=1) == pytest.approx(0.6, abs=1e-5)


@pytest.mark.parametrize("calibrator", [*EXCLUSIVE, AUTO], ids=name)
def test_a_masked_true_class_is_refused_unless_its_row_has_no_weight(calibrator):
    logits = Logits([[1, 0], [0, 1], [2, -np.inf]], ["b", "a"])
    with pytest.raises(ContractError, match="row 2 masks its true class 'a'"):
        calibrator.fit(logits, ["a", "a", "a"], weights=[0, 1, 1])
    assert calibrator.fit(logits, ["a", "a", "a"], weights=[1, 1, 0]).report.rows == 2


@exclusive
def test_a_true_class_rounded_to_zero_gives_a_finite_fit_that_says_so(calibrator):
    z, y = cyc(1)
    rounded = Distribution(z, range(3))
    fitted = calibrator.fit(rounded, y)
    assert fitted.apply(rounded).values.max(axis=1) == pytest.approx(0.6, abs=1e-5)
    assert fitted.report.before == math.inf
    assert "exactly 0 (60 cells, 12 at the true class)" in fitted.report.message


@pytest.mark.parametrize("calibrator", [*EXCLUSIVE, AUTO], ids=name)
@settings(max_examples=25)
@given(data=st.data())
def test_any_distribution_gives_a_valid_one(calibrator, data):
    table = data.draw(strategies.distributions().filter(len))
    labels = data.draw(strategies.labels_for(table))
    fitted = calibrator.fit(table, labels)
    result = fitted.apply(table)
    assert result.values.sum(axis=1) == pytest.approx(1)
    assert math.isfinite(log_loss(result, labels))
    assert fitted.report.status in ("converged", "separated")
    if calibrator == TemperatureScaling():
        assert result.top() == table.top()


@pytest.mark.parametrize("calibrator", [*CURVES, JointCalibration()], ids=name)
@settings(max_examples=25)
@given(data=st.data())
def test_any_scores_give_a_finite_loss(calibrator, data):
    table = data.draw(strategies.independent_scores().filter(len))
    report = calibrator.fit(table, data.draw(strategies.labels_for(table))).report
    assert math.isfinite(report.after)
    assert report.status in ("converged", "separated")

import copy
import math
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from statsmodels.api import Logit, MNLogit, add_constant

from sumtoone import (
    L1,
    L2,
    BinaryLogistic,
    ContractError,
    ElasticNet,
    GradientAscent,
    SoftmaxRegression,
)
from sumtoone.linear import fitting, training
from tests.support.data import DATA, needs_data, reference
from tests.support.fixtures import Color, blobs, three, two

PLAIN = SoftmaxRegression(None)
COLUMNS = "class term coefficient standard_error z p_value odds_ratio lower upper"
STATISTICS = {
    "log_likelihood": "llf",
    "null_log_likelihood": "llnull",
    "likelihood_ratio": "llr",
    "degrees_of_freedom": "df_model",
    "likelihood_ratio_p_value": "llr_pvalue",
    "mcfadden_r2": "prsquared",
    "aic": "aic",
    "bic": "bic",
}


def assert_same(first, second):
    for name in ("coefficients", "standard_errors", "p_values", "rows", *STATISTICS):
        assert_allclose(getattr(first, name), getattr(second, name), rtol=1e-6, atol=1e-8)


@needs_data
def test_stata_figures_for_the_election_study_are_reproduced():
    published, table = reference()["anes96"], pd.read_csv(DATA / "anes96.csv")
    summary = PLAIN.fit(table[published["terms"][:-1]], table["PID"]).summary()
    stata = published["stata"]
    assert list(summary.terms) == published["terms"]
    assert list(summary.classes) == published["classes"]
    assert_allclose(summary.coefficients, stata["coef"], rtol=0, atol=1e-6)
    assert_allclose(summary.standard_errors, stata["std_err"], rtol=0, atol=1e-6)
    assert summary.log_likelihood == pytest.approx(stata["log_likelihood"], abs=1e-6)
    assert summary.null_log_likelihood == pytest.approx(stata["null_log_likelihood"], abs=1e-6)


@pytest.mark.parametrize("base", range(4))
def test_every_figure_agrees_with_statsmodels_against_any_reference(base):
    X, y = blobs(300, 3, 4, spread=0.2)
    X = X * [1, 50, 0.01] + [3, -200, 0]
    others = [k for k in range(4) if k != base]
    peer = MNLogit(np.argsort([base, *others])[y], add_constant(X, prepend=False)).fit(disp=False)
    model = PLAIN.fit(X, y)
    summary = model.summary(reference=base, level=0.9)
    assert (summary.reference, list(summary.classes)) == (base, others)
    assert_allclose(summary.coefficients, peer.params.T, rtol=1e-6)
    assert_allclose(summary.standard_errors, peer.bse.T, rtol=1e-7)
    assert_allclose(summary.z, peer.tvalues.T, rtol=1e-6)
    assert_allclose(summary.p_values, peer.pvalues.T, rtol=1e-5)
    assert_allclose(summary.odds_ratios, np.exp(peer.params.T), rtol=1e-6)
    assert_allclose(np.dstack([summary.lower, summary.upper]), np.exp(peer.conf_int(0.1)), 1e-5)
    for ours, theirs in STATISTICS.items():
        assert getattr(summary, ours) == pytest.approx(getattr(peer, theirs), rel=1e-5)
    assert_same(model.with_reference(base).summary(), summary)
    assert_same(replace(PLAIN, reference=base).fit(X, y).summary(), summary)


def test_binary_logistic_agrees_with_statsmodels():
    X, y = blobs(200, 3, 2, spread=0.4)
    peer = Logit(y, add_constant(X, prepend=False)).fit(disp=False)
    summary = BinaryLogistic(None).fit(X, y).summary()
    assert_allclose(summary.coefficients[0], peer.params, rtol=1e-7)
    assert_allclose(summary.standard_errors[0], peer.bse, rtol=1e-7)
    assert summary.bic == pytest.approx(peer.bic)


@pytest.mark.parametrize("standardize", [True, False, "auto"])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    ("lo", "hi"), [(0, 1), (1.7e9, 1.7e9 + 86400), (1e6, 1e6 + 1), (0, 1e-4), (1e15, 1e15 + 1)]
)
def test_standard_errors_are_woolfs_wherever_the_column_lies(lo, hi, container, standardize):
    X, y = three(lo, hi)
    model = replace(PLAIN, standardize=standardize).fit(container(X), y)
    summary, step = model.summary(), hi - lo
    low, high = np.array([1 / 6 + 1 / 3, 1 / 6 + 1]), np.array([1 + 1 / 3, 1 + 1 / 6])
    assert_allclose(model.predict(X[:1]).values, [[0.6, 0.3, 0.1]], atol=1e-8)
    assert_allclose(summary.coefficients[:, 0], np.log([6, 36]) / step, rtol=1e-7)
    assert_allclose(summary.standard_errors[:, 0], np.sqrt(low + high) / step, rtol=1e-7)
    at_zero = np.sqrt(hi**2 * low + lo**2 * high) / step
    assert_allclose(summary.standard_errors[:, 1], at_zero, rtol=1e-7)


@settings(max_examples=15)
@given(st.integers(0, 999))
def test_whole_weights_count_as_repeated_rows(seed):
    X, y = blobs(90, 2, 3, seed, spread=0.3)
    weights = np.random.default_rng(seed).integers(0, 4, len(y))
    repeated = PLAIN.fit(X.repeat(weights, axis=0), y.repeat(weights))
    assert_same(PLAIN.fit(X, y, weights=weights).summary(), repeated.summary())


def test_many_blocks_on_disk_give_the_same_summary(tmp_path, monkeypatch):
    X, y = blobs(150, 3, 3, spread=0.5)
    X = np.column_stack([X, X[:, 0] - X[:, 1], X[:, 2] + 1e-6 * X[:, 0] ** 2])
    whole, cut = PLAIN.fit(X, y).summary(), training.cut

    def in_tens(cells, _, truth, weights, classes):
        parts = [slice(start, start + 10) for start in range(0, len(truth), 10)]
        return [cut(cells[p], p.start, truth[p], weights[p], classes)[0] for p in parts]

    monkeypatch.setattr(training, "cut", in_tens)
    np.save(tmp_path / "X.npy", X)
    assert_same(PLAIN.fit(np.load(tmp_path / "X.npy", mmap_mode="r"), y).summary(), whole)


@pytest.mark.parametrize("backend", ["pandas", "polars", "pyarrow"])
def test_the_frame_has_a_row_for_each_class_and_term(backend):
    X, y = three(0, 1)
    summary = PLAIN.fit(pd.DataFrame(X, columns=["dose"]), np.array(list(Color))[y]).summary()
    frame = summary.to_frame(backend)
    frame = frame if backend == "pandas" else frame.to_pandas()
    assert list(frame.columns) == COLUMNS.split()
    assert frame["class"].tolist() == ["green", "green", "blue", "blue"]
    assert frame["term"].tolist() == ["dose", "intercept"] * 2
    assert_allclose(frame["odds_ratio"], [6, 1 / 2, 36, 1 / 6])


def test_a_column_called_intercept_is_told_from_the_intercept():
    X, y = two(0, 1)
    summary = PLAIN.fit(pd.DataFrame({"intercept": 1.0, "x": X[:, 0]}), y).summary()
    assert summary.terms == ("intercept", "x", "(intercept)")
    assert summary.redundant == ("intercept",)


@pytest.mark.parametrize("penalty", [L2(0.1), L1(0.01), L2()])
def test_a_penalised_fit_shows_odds_ratios_and_says_why_it_has_no_tests(penalty):
    model = SoftmaxRegression(penalty).fit(*blobs())
    summary = model.summary()
    assert_allclose(summary.odds_ratios[:, :-1], np.exp(model.with_reference(0).coefficients[1:]))
    frame = summary.to_frame("pandas")
    assert frame[["standard_error", "z", "p_value", "lower", "upper"]].isna().all(axis=None)
    assert summary.aic is None
    assert "No standard errors or p-values: the penalty" in str(summary)
    assert "nan" not in str(summary)


def test_an_ascent_has_standard_errors_only_at_the_optimum():
    X, y = three(0, 1)

    def ascended(X, passes, **options):
        solver = GradientAscent(passes=passes)
        return replace(PLAIN, solver=solver, require_convergence=False, **options).fit(X, y)

    errors = PLAIN.fit(X, y).summary().standard_errors
    assert_allclose(ascended(X, 500).summary().standard_errors, errors)
    assert np.isnan(ascended(X, 3).summary().standard_errors).all()
    assert "redundant: 'x1'" in str(ascended(np.hstack([X, X]), 500).summary())
    assert ascended(X * 1e-7, 500, standardize=False).report.status == "stalled"


@pytest.mark.parametrize("penalty", [L1(0.1), ElasticNet()])
def test_an_ascent_refuses_a_penalty_with_a_corner(penalty):
    with pytest.raises(ContractError, match=r"GradientAscent cannot fit.*Leave solver= out"):
        SoftmaxRegression(penalty, solver=GradientAscent())


def test_a_fit_too_wide_for_standard_errors_keeps_its_likelihood(monkeypatch):
    X, y = blobs(spread=0.5)
    narrow = PLAIN.fit(X, y).summary()
    monkeypatch.setattr(fitting, "LARGEST_MATRIX", 5)
    summary = PLAIN.fit(X, y).summary()
    assert np.isnan(summary.standard_errors).all()
    assert summary.aic == pytest.approx(narrow.aic)
    assert "at most 3,000 parameters" in " ".join(summary.notes)


def test_a_long_table_is_cut_short_in_print():
    summary = SoftmaxRegression(L2(1)).fit(*blobs(30, 400)).summary()
    assert len(str(summary).splitlines()) < 140
    assert "682 more" in str(summary)
    assert len(summary.to_frame("pandas")) == 802


def test_an_odds_ratio_near_one_is_not_printed_as_one():
    assert "1.000032" in str(PLAIN.fit(*two(0, 86400)).summary())


def test_names_stay_text_in_a_notebook():
    X, y = two(0, 1)
    summary = PLAIN.fit(pd.DataFrame(X, columns=["<b>x"]), np.array(["<i>", "<u>"])[y]).summary()
    assert not any(tag in summary._repr_html_() for tag in ("<b>", "<i>", "<u>"))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_copies_keep_the_summary_and_stay_read_only(clone):
    model = PLAIN.fit(*blobs())
    assert_same(clone(model).summary(), model.summary())
    assert not clone(model).inference.standard_errors.flags.writeable
    assert not clone(model.summary()).p_values.flags.writeable
    assert not clone(model.boundary(0, 1)).coefficients.flags.writeable


def test_a_model_refuses_the_inference_of_another():
    other = PLAIN.fit(*two(0, 1)).inference
    with pytest.raises(ContractError, match="not that of a model with 4 features"):
        replace(PLAIN.fit(*blobs()), inference=other)
    with pytest.raises(ContractError, match="unpenalised"):
        replace(SoftmaxRegression(L2(1)).fit(*two(0, 1)), inference=other)


@pytest.mark.parametrize(
    ("options", "named"),
    [({"level": 95}, "level"), ({"level": math.nan}, "level"), ({"reference": 7}, "is 7")],
)
def test_bad_options_are_named(options, named):
    with pytest.raises(ContractError, match=named):
        PLAIN.fit(*two(0, 1)).summary(**options)


@pytest.mark.parametrize("penalty", [None, L2(0.1), L1(0.02)])
def test_any_reference_or_none_gives_the_same_predictions(penalty):
    X, y = blobs()
    model = SoftmaxRegression(penalty, reference=2).fit(X, y)
    for base in (0, 1, 2, None):
        moved = model.with_reference(base)
        parameters = np.column_stack([moved.coefficients, moved.intercepts])
        assert_allclose(parameters.sum(axis=0) if base is None else parameters[base], 0, atol=1e-12)
        odds = np.exp(X @ moved.coefficients.T + moved.intercepts)
        assert_allclose(odds / odds.sum(axis=1, keepdims=True), model.predict(X).values)
        assert_allclose(moved.predict(X).values, model.predict(X).values)


def test_a_boundary_gives_the_log_odds_of_its_two_classes():
    X, y = blobs()
    model = SoftmaxRegression(L2(0.1)).fit(X, y)
    boundary, logs = model.boundary(2, 0), model.predict(X).log_values
    assert boundary.classes == (2, 0)
    assert_allclose(X @ boundary.coefficients + boundary.intercept, logs[:, 2] - logs[:, 0])


def test_a_boundary_between_timestamps_lies_midway():
    boundary = PLAIN.fit(*two(1.7e9, 1.7e9 + 86400)).boundary(1, 0)
    assert -boundary.intercept / boundary.coefficients[0] == pytest.approx(1.7e9 + 43200, abs=1e-3)


@pytest.mark.parametrize(("pair", "named"), [((1, 1), "both are 1"), ((0, "z"), "'z'")])
def test_a_boundary_needs_two_of_the_classes(pair, named):
    with pytest.raises(ContractError, match=named):
        PLAIN.fit(*two(0, 1)).boundary(*pair)

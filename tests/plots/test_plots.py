import io
import subprocess
import sys
from dataclasses import replace
from html import escape

import matplotlib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from scipy.sparse import csr_array

import sumtoone as st
from sumtoone import L2, ContractError, SoftmaxRegression, WrongKindError, plots
from tests.support.fixtures import LEVELS, P3, Color, blobs

AWKWARD = ["$5 to $10", "_private", r"$\broken{$"]
X, CODES = blobs(300, 2, 3, spread=2)
Y = [AWKWARD[code] for code in CODES]


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


@pytest.fixture(scope="module")
def model():
    return SoftmaxRegression().fit(X, Y)


def drawn(ax):
    """The picture as SVG. Text that is drawn as typed stays in one piece."""
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(picture, format="svg")
    return picture.getvalue()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def draw(name, models, **options):
    tables = {key: model.predict(X) for key, model in models.items()}
    given = {
        "reliability_diagram": (tables, Y),
        "row_totals": (tables,),
        "decision_map": (models, X),
    }
    return getattr(plots, name)(*given.get(name, (models,)), **options)


@pytest.mark.parametrize("name", plots.__all__)
class TestEveryPlot:
    def test_names_show_as_typed(self, name, model):
        names = ["_a $1 or $2", r"<b>$\broken{$"]
        picture = drawn(draw(name, dict.fromkeys(names, model)))
        assert all(escape(text) in picture for text in names)

    @pytest.mark.parametrize(
        "make", [Figure.add_subplot, lambda f: f.add_axes((0.1, 0.1, 0.8, 0.8))]
    )
    def test_it_draws_on_the_given_axes_and_opens_no_figure(self, name, model, make):
        ax = make(Figure())
        assert draw(name, {"one": model}, ax=ax) is ax
        assert ax.has_data()
        assert not pyplot.get_fignums()

    def test_nothing_to_draw_and_other_axes_are_refused(self, name, model):
        with pytest.raises(ContractError, match="nothing to draw"):
            draw(name, {})
        with pytest.raises(WrongKindError, match="Axes"):
            draw(name, {"one": model}, ax=Figure())
        assert not pyplot.get_fignums()


def test_importing_without_matplotlib_names_the_extra():
    code = "import sys; sys.modules['matplotlib'] = None; import sumtoone.plots"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'sumtoone[plots]'" in result.stderr


class TestReliabilityDiagram:
    def test_it_draws_the_bins_and_intervals_of_reliability(self, model):
        d, options = model.predict(X), {"bins": 4, "binning": "equal_mass"}
        ax, bins = plots.reliability_diagram(d, Y, **options), st.reliability(d, Y, **options)
        assert ax.lines[2].get_xydata() == pytest.approx(np.c_[bins.confidence, bins.frequency])
        ends = np.array(ax.collections[0].get_segments())[:, :, 1]
        assert ends == pytest.approx(np.c_[bins.lower, bins.upper])
        assert legend(ax) == [f"{bins.calibration_error:.3f}"]

    def test_bars_stand_at_their_counts(self):
        d = st.Distribution([[0.9, 0.1]] * 100 + [[0.6, 0.4]] * 10, range(2))
        ax = plots.reliability_diagram(d, [0] * 110)
        side = ax.child_axes[0]
        ticks = {label.get_text(): label.get_position()[1] for label in side.get_yticklabels()}
        assert ax.patches[0].get_xy()[[1, 5], 1] == pytest.approx([ticks["10"], ticks["100"]])
        assert np.isnan(ax.lines[2].get_ydata()[1])  # the empty bins between are not bridged

    def test_each_class_gets_a_panel_matched_by_label(self, model):
        d = model.predict(X)
        both = {"before": d, "after": d.reorder(AWKWARD[::-1])}
        ax = plots.reliability_diagram(both, Y, per_class=True)
        panels = ax.figure.axes
        assert [panel.get_title() for panel in panels] == ["top label", *sorted(AWKWARD)]
        assert all(len(set(legend(panel))) == 1 for panel in panels[1:])
        picture = drawn(ax)
        assert all(label in picture for label in AWKWARD)

    def test_scores_are_drawn_per_class_only(self):
        scores, sets = st.IndependentScores(P3, list(Color)), [set(Color), set(), {Color.RED}]
        titles = [ax.get_title() for ax in plots.reliability_diagram(scores, sets).figure.axes]
        assert titles == ["RED", "GREEN", "BLUE"]

    def test_too_many_panels_are_refused_and_a_choice_is_drawn(self):
        d = st.Distribution(np.eye(100), range(100))
        with pytest.raises(ContractError, match="per_class="):
            plots.reliability_diagram(d, range(100), per_class=True)
        assert len(plots.reliability_diagram(d, range(100), per_class=[7, 3]).figure.axes) == 3
        with pytest.raises(ContractError, match="is 100"):
            plots.reliability_diagram(d, range(100), per_class=[100])

    def test_no_suspect_classes_leave_the_top_label(self):
        ax = plots.reliability_diagram(st.Distribution(P3, LEVELS), LEVELS, per_class=())
        assert ax.figure.axes == [ax]


def test_row_totals_shows_every_total_and_keeps_the_extremes_of_many():
    values = np.random.default_rng(0).random((50_000, 3))
    tables = [st.Distribution(P3, LEVELS), st.IndependentScores(values, LEVELS)]
    flat, spread = (line.get_ydata() for line in plots.row_totals(tables).lines[1:])
    assert flat == pytest.approx([1, 1, 1])
    assert spread[[0, -1]] == pytest.approx(np.quantile(values.sum(axis=1), [0, 1]))
    with pytest.raises(WrongKindError, match="softmax"):
        plots.row_totals(st.Logits(P3, LEVELS))
    with pytest.raises(ContractError, match="no rows"):
        plots.row_totals(tables[0][:0])


class Threshold:
    """Predicts "right" beyond a cut in the first feature."""

    def __init__(self, cut, order=("left", "right")):
        self.cut, self.order = cut, order

    def predict(self, X):
        margins = np.asarray(X)[:, :1] - self.cut
        return st.Logits(np.c_[-margins, margins], ["left", "right"]).reorder(self.order)


class TestDecisionMap:
    def test_disagreement_is_counted_and_ringed_by_label(self):
        points = np.c_[np.arange(101.0), np.arange(101.0) % 7]
        models = [Threshold(30.5), Threshold(58.5, ["right", "left"])]
        ax = plots.decision_map(models, points, resolution=113)  # whole numbers, from -6 to 106
        assert f"disagree on 28 of 101 rows and {28 / 113:.1%} of the map" in ax.get_title()
        assert ax.collections[-1].get_offsets()[:, 0].tolist() == list(range(31, 59))

    @pytest.mark.parametrize("classes", [3, 26])
    def test_each_region_is_named_where_its_class_wins(self, classes):
        points, codes = blobs(20 * classes, 2, classes, spread=5)
        names = [f"a label too long for the map {code:02}" for code in codes]
        model = SoftmaxRegression(penalty=L2(1e-3)).fit(points, names)
        ax = plots.decision_map(model, points, names, resolution=100)
        keys = dict(entry.split(": ") for entry in legend(ax))
        winners = model.predict([tag.get_position() for tag in ax.texts]).top()
        assert [keys[tag.get_text()] for tag in ax.texts] == winners
        looks = {(mark.get_color(), mark.get_marker()) for mark in ax.get_legend().legend_handles}
        assert len(looks) == classes

    def test_labels_show_as_typed(self, model):
        picture = drawn(plots.decision_map(model, X, Y, resolution=50))
        assert [picture.count(f">{label}<") for label in AWKWARD] == [2, 2, 2]

    @pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
    def test_frame_columns_are_matched_by_name(self, frame):
        columns = {"$a$": X[:, 0], "_b": X[:, 1]}
        model = SoftmaxRegression(penalty=L2(0.01)).fit(frame(columns), Y)
        first, second = (
            plots.decision_map(model, frame(columns)[order], resolution=50)
            for order in (["$a$", "_b"], ["_b", "$a$"])
        )
        assert (first.get_xlabel(), second.get_xlabel()) == ("$a$", "_b")
        assert (first.images[0].get_array() == second.images[0].get_array().swapaxes(0, 1)).all()

    def test_sparse_rows_and_a_single_row_are_drawn(self, model):
        ax = plots.decision_map(model, csr_array(X[:1]), resolution=10)
        assert ax.get_xlim() == pytest.approx((X[0, 0] - 1, X[0, 0] + 1))

    def test_what_cannot_be_mapped_is_refused(self, model):
        with pytest.raises(ContractError, match="exactly two features"):
            plots.decision_map(model, np.ones((4, 3)))
        with pytest.raises(ContractError, match="row 1"):
            plots.decision_map(model, [[0, 0], [np.nan, 0]])
        with pytest.raises(ContractError, match="one model or two"):
            plots.decision_map([model] * 3, X)
        with pytest.raises(ContractError, match="missing"):
            plots.decision_map([model, Threshold(0)], X)
        with pytest.raises(WrongKindError, match="fitted"):
            plots.decision_map(SoftmaxRegression(), X)


def test_fit_history_draws_each_recorded_measure():
    solver = st.GradientAscent(passes=40)
    model = SoftmaxRegression(penalty=L2(1e-4), solver=solver, require_convergence=False).fit(X, Y)
    ax, history = plots.fit_history(model), model.history
    shown = np.array([panel.lines[0].get_ydata() for panel in ax.figure.axes])
    assert (shown == [history.loss, history.slope_norm, history.accuracy]).all()
    assert legend(ax) == ["SoftmaxModel (iteration limit)"]


def test_a_fit_that_needed_no_pass_is_drawn(model):
    ax = plots.fit_history(replace(model, history=st.FitHistory([], [])))
    assert "converged" in drawn(ax)


def test_penalty_path_rings_the_choice(model):
    ax, path = plots.penalty_path(model), model.path
    assert (ax.lines[0].get_xydata() == np.c_[path.strengths, path.log_loss]).all()
    assert ax.collections[0].get_offsets().tolist() == [
        [model.report.strength, path.log_loss.min()]
    ]


def test_penalty_path_counts_coefficients_where_they_vary(model):
    counts = np.arange(len(model.path))
    ax = plots.penalty_path(replace(model, path=replace(model.path, nonzero=counts)))
    assert (ax.figure.axes[1].lines[0].get_ydata() == counts).all()


def test_a_given_strength_has_no_path_and_a_learner_no_history():
    with pytest.raises(ContractError, match="no strength"):
        plots.penalty_path(SoftmaxRegression(penalty=L2(0.1)).fit(X, Y))
    with pytest.raises(WrongKindError, match=r"\.fit"):
        plots.fit_history(SoftmaxRegression())


@pytest.mark.parametrize("plot", [plots.fit_history, plots.penalty_path])
def test_a_reduction_gives_a_curve_for_each_binary_fit(plot):
    def names(models):
        return [entry.rsplit(" (", 1)[0] for entry in legend(plot(models))]

    rest, pairs = st.OneVsRest().fit(X, Y), st.OneVsOne().fit(X, CODES)
    assert names(rest) == sorted(AWKWARD)
    assert names(pairs) == ["0 vs 1", "0 vs 2", "1 vs 2"]
    with pytest.raises(ContractError, match="36 fits"):
        plot([pairs] * 12)


def test_every_route_can_be_mapped_against_softmax(model):
    for learner in (st.OneVsRest(), st.OneVsOne()):
        other = learner.fit(X, Y)
        count = sum(np.array(model.predict(X).top()) != other.predict(X).top())
        assert (
            f"on {count} of 300" in plots.decision_map([model, other], X, resolution=20).get_title()
        )

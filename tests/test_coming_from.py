"""What docs/coming-from.md says about other libraries is true of them."""

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

import sumtoone as s
from tests.support.fixtures import LEVELS, P3, blobs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

X, Y = blobs(150, spread=0.6)
TIGHT = {"solver": "newton-cg", "tol": 1e-10}


def close(expected):
    return pytest.approx(np.asarray(expected), abs=1e-5)


def as_given(C):
    return {"penalty": s.L2(1 / (len(X) * C)), "standardize": False}


class TestScikitLearn:
    def test_c_is_one_over_n_times_strength(self):
        theirs = LogisticRegression(C=0.3, **TIGHT).fit(X, Y)
        ours = s.SoftmaxRegression(**as_given(0.3)).fit(X, Y)
        assert ours.coefficients == close(theirs.coef_)
        assert ours.logits(X).values == close(theirs.decision_function(X))
        assert ours.predict(X).top() == theirs.predict(X).tolist()

    def test_weights_count_as_rows(self):
        weights = 1.0 + Y
        theirs = LogisticRegression(**TIGHT).fit(X, Y, sample_weight=weights)
        ours = s.SoftmaxRegression(s.L2(1 / weights.sum()), standardize=False)
        assert ours.fit(X, Y, weights=weights).coefficients == close(theirs.coef_)

    def test_two_classes_match_binary_logistic(self):
        theirs = LogisticRegression(**TIGHT).fit(X, Y == 1)
        ours = s.BinaryLogistic(**as_given(1)).fit(X, Y == 1)
        assert ours.coefficients[1:] == close(theirs.coef_)

    def test_standardize_is_a_standard_scaler(self):
        scaled = StandardScaler().fit_transform(X)
        ours = s.SoftmaxRegression(s.L2(1 / len(X)), standardize=True).fit(X, Y).predict(X)
        assert ours.values == close(
            LogisticRegression(**TIGHT).fit(scaled, Y).predict_proba(scaled)
        )

    def test_one_vs_rest_divides(self):
        theirs = OneVsRestClassifier(LogisticRegression(**TIGHT)).fit(X, Y).predict_proba(X)
        ours = s.OneVsRest(s.BinaryLogistic(**as_given(1))).fit(X, Y).predict(X)
        assert s.assume_distribution(ours).values == close(theirs)

    def test_metrics_agree_on_ordinary_input(self):
        d = s.SoftmaxRegression(s.L2(0.1)).fit(X, Y).predict(X)
        assert s.log_loss(d, Y) == close(metrics.log_loss(Y, d.values))
        assert s.accuracy(d, Y) == close(metrics.accuracy_score(Y, d.top()))
        assert s.top_k_accuracy(d, Y, 2) == close(metrics.top_k_accuracy_score(Y, d.values, k=2))

    def test_columns_are_taken_to_be_sorted(self):
        assert metrics.log_loss(LEVELS, P3, labels=LEVELS) == close(1.6094379)
        assert s.log_loss(s.Distribution(P3, LEVELS), LEVELS) == close(0.3566749)

    def test_log_loss_clips_and_only_warns_of_bad_rows(self):
        rows = [[0.0, 1.0], [0.0, 1.0]]
        assert metrics.log_loss([0], rows[:1], labels=[0, 1]) == close(36.04365)
        assert s.log_loss(s.Distribution(rows, [0, 1]), [0, 1]) == np.inf
        with pytest.warns(UserWarning, match="sum to one"):
            metrics.log_loss([0, 1], [[0.9, 0.8], [0.9, 0.8]])

    def test_two_class_brier_is_halved(self):
        d = s.Distribution([[0.8, 0.2], [0.3, 0.7]], [0, 1])
        assert s.brier_score(d, [0, 1]) == close(2 * metrics.brier_score_loss([0, 1], d.column(1)))

    def test_top_k_ties_go_to_the_last_class(self):
        d = s.Distribution([[0.4, 0.4, 0.2]], range(3))
        assert metrics.top_k_accuracy_score([1], d.values, k=1, labels=range(3)) == 1
        assert s.top_k_accuracy(d, [0], 1) == 1

    def test_macro_f1_counts_an_absent_label_as_zero(self):
        assert metrics.f1_score([[1, 0]], [[1, 0]], average="macro") == 0.5
        assert s.macro_f1(s.IndependentScores([[0.9, 0.1]], ["a", "b"]), [{"a"}]) == 1

    def test_an_unfinished_fit_only_warns(self):
        with pytest.warns(UserWarning, match="converge"):
            LogisticRegression(max_iter=1).fit(X, Y)


class TestStatsmodels:
    def test_mnlogit_measures_against_the_first_class(self):
        theirs = sm.MNLogit(Y, sm.add_constant(X)).fit(disp=False)
        ours = s.SoftmaxRegression(None, reference=0).fit(X, Y)
        assert ours.coefficients[1:] == close(theirs.params[1:].T)
        assert ours.intercepts[1:] == close(theirs.params[0])
        assert not ours.coefficients[0].any()
        assert -len(Y) * s.log_loss(ours.predict(X), Y) == close(theirs.llf)

    def test_logit_is_binary_logistic(self):
        theirs = sm.Logit(Y == 1, sm.add_constant(X)).fit(disp=False)
        ours = s.BinaryLogistic(None).fit(X, Y == 1)
        assert ours.coefficients[1] == close(theirs.params[1:])
        assert ours.predict(X).column(True) == close(theirs.predict())

    def test_separated_classes_get_standard_errors(self):
        x, y = np.array([[0.0], [0], [0], [0], [1], [1]]), [0, 1, 0, 1, 1, 1]
        with pytest.warns(UserWarning, match="converge"):
            theirs = sm.Logit(y, sm.add_constant(x)).fit(disp=False)
        assert np.isfinite(theirs.bse).all()
        with pytest.raises(s.ConvergenceError, match="separat"):
            s.BinaryLogistic(None).fit(x, y)


class TestTorch:
    @pytest.fixture
    def torch(self):
        return pytest.importorskip("torch")

    def test_the_calls_agree(self, torch):
        z, y = torch.tensor(X[:, :3], requires_grad=True), torch.tensor(Y)
        d = s.softmax(s.Logits(z, range(3)))
        scores = s.IndependentScores.from_log_odds(z, range(3))
        z, F = z.detach(), torch.nn.functional
        assert d.values == close(z.softmax(1))
        assert d.log_values == close(z.log_softmax(1))
        assert s.Distribution.from_log_values(z.log_softmax(1), range(3)).values == close(d.values)
        assert s.log_loss(d, y) == close(F.cross_entropy(z, y))
        assert s.entropy(d) == close(torch.distributions.Categorical(logits=z).entropy())
        assert d.top_k(2) == list(map(tuple, z.topk(2).indices.tolist()))
        assert scores.values == close(z.sigmoid())
        theirs = F.binary_cross_entropy_with_logits(z, F.one_hot(y).double())
        assert s.binary_log_loss(scores, y) == close(theirs)
        by_class = torch.tensor([1.0, 2.0, 5.0], dtype=torch.float64)
        assert s.log_loss(d, y, weights=by_class[y]) == close(F.cross_entropy(z, y, by_class))

    def test_categorical_divides_by_the_total(self, torch):
        probs = torch.distributions.Categorical(probs=torch.tensor([0.9, 0.8, 0.7])).probs
        assert probs.numpy() == close(np.array([0.9, 0.8, 0.7]) / 2.4)

    def test_cross_entropy_takes_probabilities_for_logits(self, torch):
        loss = torch.nn.functional.cross_entropy(torch.tensor(P3), torch.arange(3))
        assert loss.item() == pytest.approx(0.768, abs=1e-3)

    def test_rows_labelled_minus_100_are_skipped(self, torch):
        z, y = torch.zeros(2, 3), torch.tensor([0, -100])
        assert torch.nn.functional.cross_entropy(z, y).item() == close(np.log(3))
        with pytest.raises(s.ContractError, match="-100"):
            s.log_loss(s.softmax(s.Logits(z, range(3))), y)

    def test_a_fully_masked_row_is_nan(self, torch):
        z = torch.full((1, 3), -torch.inf)
        assert z.softmax(1).isnan().all()
        with pytest.raises(s.ContractError, match="masks every class"):
            s.Logits(z, range(3))

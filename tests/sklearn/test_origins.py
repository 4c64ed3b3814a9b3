"""Which estimators are joint models, and that the numbers we read are theirs."""

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit, log_softmax
from sklearn import naive_bayes
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import RFE
from sklearn.frozen import FrozenEstimator
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    LogisticRegressionCV,
    SGDClassifier,
)
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.multioutput import ClassifierChain, MultiOutputClassifier
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid, RadiusNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.semi_supervised import LabelSpreading, SelfTrainingClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier, XGBRFClassifier

from sumtoone import (
    L2,
    Distribution,
    IndependentScores,
    SoftmaxRegression,
    WrongKindError,
    assume_distribution,
    log_loss,
)
from sumtoone.sklearn import SoftmaxClassifier, distribution_model, scores_model
from tests.support.fixtures import blobs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::FutureWarning")

X, Y = blobs(90)
TAGS = np.column_stack([X[:, 0] > 0, X[:, 1] > 0, Y == 1]).astype(int)
HAS_MULTI_CLASS = "multi_class" in LogisticRegression().get_params()
HAS_TEMPERATURE = "temperature" in CalibratedClassifierCV.__doc__


def sgd(loss="log_loss"):
    return SGDClassifier(loss=loss, alpha=0.1, random_state=0)


def lgbm(**options):
    return LGBMClassifier(n_estimators=4, min_child_samples=5, verbose=-1, n_jobs=1, **options)


def xgb(**options):
    return XGBClassifier(n_estimators=4, n_jobs=1, **options)


def mlp():
    return MLPClassifier((4,), max_iter=5, random_state=0)


def vote(*members, **options):
    named = [(f"m{i}", member) for i, member in enumerate(members)]
    return VotingClassifier(named, voting="soft", **options)


def fit(estimator, y=Y):
    return clone(estimator).fit(X, y)


def name(estimator):
    return " ".join(repr(estimator).split())[:60]


JOINT = [
    LogisticRegression(),
    LogisticRegressionCV(Cs=2, cv=2),
    LinearDiscriminantAnalysis(),
    QuadraticDiscriminantAnalysis(),
    naive_bayes.GaussianNB(),
    naive_bayes.BernoulliNB(),
    make_pipeline(MinMaxScaler(), naive_bayes.MultinomialNB()),
    make_pipeline(MinMaxScaler(), naive_bayes.ComplementNB()),
    NearestCentroid(),
    KNeighborsClassifier(),
    RadiusNeighborsClassifier(3.0),
    LabelSpreading(),
    DummyClassifier(),
    DecisionTreeClassifier(max_depth=2),
    RandomForestClassifier(3),
    ExtraTreesClassifier(3),
    AdaBoostClassifier(n_estimators=3),
    GradientBoostingClassifier(n_estimators=3),
    HistGradientBoostingClassifier(max_iter=3),
    SVC(probability=True),
    mlp(),
    SoftmaxClassifier(L2(0.1)),
    xgb(),
    xgb(booster="gblinear"),
    XGBRFClassifier(n_estimators=2, n_jobs=1),
    lgbm(),
    lgbm(boosting_type="rf", subsample=0.7, subsample_freq=1),
    BaggingClassifier(n_estimators=3),
    BaggingClassifier(LinearSVC(), n_estimators=3),
    vote(LogisticRegression(), "drop", DecisionTreeClassifier(max_depth=2), weights=[3, 9, 1]),
    StackingClassifier([("a", sgd())], cv=2),
]
ONE_VS_REST = [
    OneVsRestClassifier(LogisticRegression()),
    OneVsRestClassifier(DecisionTreeClassifier(max_depth=2, min_samples_leaf=25)),
    sgd(),
    sgd("modified_huber"),
    GaussianProcessClassifier(optimizer=None),
    CalibratedClassifierCV(LinearSVC(), ensemble=False, cv=2),
    CalibratedClassifierCV(naive_bayes.GaussianNB(), method="isotonic", ensemble=False, cv=2),
    CalibratedClassifierCV(naive_bayes.GaussianNB(), ensemble=False, cv=2),
]
if HAS_MULTI_CLASS:
    JOINT += [LogisticRegression(multi_class="multinomial")]
    ONE_VS_REST += [LogisticRegression(solver="liblinear"), LogisticRegression(multi_class="ovr")]
if HAS_TEMPERATURE:
    JOINT += [
        CalibratedClassifierCV(inner, method="temperature", cv=2)
        for inner in (LogisticRegression(), sgd(), naive_bayes.GaussianNB())
    ]

WRAPPERS = {
    "pipeline": lambda e: make_pipeline(StandardScaler(), e),
    "nested": lambda e: Pipeline(
        [("skip", "passthrough"), ("in", make_pipeline(MinMaxScaler(), e))]
    ),
    "search": lambda e: GridSearchCV(make_pipeline(e), {}, cv=2),
    "frozen": lambda e: FrozenEstimator(fit(e)),
    "voting": lambda e: vote(e),
    "bagging": lambda e: BaggingClassifier(e, n_estimators=1, max_features=3, random_state=0),
    "stacking": lambda e: StackingClassifier([("a", LogisticRegression())], e, cv=2),
    "elimination": lambda e: RFE(e, n_features_to_select=3),
    "self-training": SelfTrainingClassifier,
}


@pytest.mark.parametrize("y", [Y, Y % 2], ids=["three", "two"])
@pytest.mark.parametrize("estimator", JOINT, ids=name)
def test_a_joint_model_gives_its_own_probabilities(estimator, y):
    fitted = fit(estimator, y)
    predicted = distribution_model(fitted).predict(X)
    assert type(predicted) is Distribution
    assert predicted.classes == tuple(np.unique(y))
    single = "XGB" in type(estimator).__name__
    assert predicted.values == pytest.approx(fitted.predict_proba(X), abs=1e-6 if single else 1e-12)


@pytest.mark.parametrize("estimator", ONE_VS_REST, ids=name)
def test_one_vs_rest_is_refused_and_its_scores_come_undivided(estimator):
    fitted = fit(estimator)
    for assume_joint in (False, True):
        with pytest.raises(WrongKindError, match=r"total.*scores_model"):
            distribution_model(fitted, assume_joint=assume_joint)
    scores = scores_model(fitted).predict(X)
    assert type(scores) is IndependentScores
    totals = scores.values.sum(axis=1)
    assert abs(totals - 1).max() > 0.05
    some = totals > 0
    assert assume_distribution(scores[some]).values == pytest.approx(fitted.predict_proba(X)[some])


@pytest.mark.parametrize(
    "estimator",
    [
        *ONE_VS_REST,
        CalibratedClassifierCV(LinearSVC(), cv=2),
        LogisticRegression(solver="liblinear"),
        GradientBoostingClassifier(loss="exponential", n_estimators=3),
        FixedThresholdClassifier(LogisticRegression()),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=3),
        lgbm(sigmoid=2.5),
        lgbm(objective="xentropy"),
        lgbm(objective="softmax", num_class=2),
        xgb(objective="multi:softmax", num_class=2),
    ],
    ids=name,
)
def test_any_two_class_fit_is_a_distribution_or_scores(estimator):
    fitted = fit(estimator, Y % 2)
    expected = pytest.approx(fitted.predict_proba(X), abs=1e-6)
    assert distribution_model(fitted).predict(X).values == expected
    assert scores_model(fitted).predict(X).values == expected


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_wrappers_are_looked_into(wrap):
    joint = fit(wrap(LogisticRegression()))
    assert distribution_model(joint).predict(X).values == pytest.approx(joint.predict_proba(X))
    with pytest.raises(WrongKindError, match="is a joint model"):
        scores_model(joint)
    divided = fit(wrap(sgd()))
    with pytest.raises(WrongKindError, match=rf"SGDClassifier \(inside {type(divided).__name__}"):
        distribution_model(divided, assume_joint=True)
    scores = scores_model(divided).predict(X)
    assert abs(scores.values.sum(axis=1) - 1).max() > 0.01
    assert assume_distribution(scores).values == pytest.approx(divided.predict_proba(X))


def test_one_divided_member_spoils_a_vote():
    fitted = fit(vote(LogisticRegression(), sgd(), weights=[1, 3]))
    with pytest.raises(WrongKindError, match="SGDClassifier"):
        distribution_model(fitted, assume_joint=True)
    joint, apart = fitted.estimators_
    expected = (joint.predict_proba(X) + 3 * expit(apart.decision_function(X))) / 4
    assert scores_model(fitted).predict(X).values == pytest.approx(expected)


def test_a_bag_member_that_missed_a_class_gives_it_zero():
    y = np.where(np.arange(len(Y)) == 0, -1, Y)
    bag = fit(
        BaggingClassifier(make_pipeline(LogisticRegression()), 8, max_samples=0.5, random_state=0),
        y,
    )
    assert {len(member.classes_) for member in bag.estimators_} == {3, 4}
    assert distribution_model(bag).predict(X).values == pytest.approx(bag.predict_proba(X))


def test_calibrated_scores_are_the_mean_over_folds():
    fitted = fit(CalibratedClassifierCV(LinearSVC(), cv=3))
    folds = [
        [
            c.predict(m)
            for c, m in zip(f.calibrators, f.estimator.decision_function(X).T, strict=True)
        ]
        for f in fitted.calibrated_classifiers_
    ]
    assert scores_model(fitted).predict(X).values == pytest.approx(np.mean(folds, axis=0).T)


@pytest.mark.parametrize(
    "options",
    [
        *({"objective": alias} for alias in ("multiclassova", "multiclass_ova", "ova", "ovr")),
        {"application": "ova"},
        {"objective": "multiclass", "loss": "ovr", "sigmoid": 2.0},
    ],
    ids=str,
)
def test_lightgbm_one_vs_rest_is_found_under_any_alias(options):
    fitted = fit(lgbm(**options))
    with pytest.raises(WrongKindError, match="multiclassova"):
        distribution_model(fitted, assume_joint=True)
    assert scores_model(fitted).predict(X).values == pytest.approx(fitted.predict_proba(X))


def test_the_fitted_objective_counts_not_a_later_setting():
    fitted = fit(lgbm(objective="ova")).set_params(objective="multiclass")
    with pytest.raises(WrongKindError, match="multiclassova"):
        distribution_model(fitted)


def test_boosters_keep_their_early_stop():
    stopped = XGBClassifier(n_estimators=30, early_stopping_rounds=2, n_jobs=1)
    stopped.fit(X[:60], Y[:60], eval_set=[(X[60:], Y[60:][::-1])], verbose=False)
    assert stopped.best_iteration < stopped.get_booster().num_boosted_rounds() - 1
    expected = pytest.approx(stopped.predict_proba(X), abs=1e-6)
    assert distribution_model(stopped).predict(X).values == expected


def each_class_apart(y, margins):
    scores = expit(margins)
    return scores - np.eye(3)[y.astype(int)], scores * (1 - scores)


def test_custom_objectives_are_not_trusted():
    fitted = fit(xgb(objective=each_class_apart))
    with pytest.raises(WrongKindError, match=r"custom objective.*assume_joint=True"):
        distribution_model(fitted)
    with pytest.raises(WrongKindError, match="objective 'custom'"):
        distribution_model(fit(lgbm(objective=each_class_apart)), assume_joint=True)


@pytest.mark.parametrize(
    "estimator",
    [
        OneVsRestClassifier(LogisticRegression()),
        MultiOutputClassifier(LogisticRegression()),
        ClassifierChain(LogisticRegression()),
        RandomForestClassifier(3),
        KNeighborsClassifier(),
        make_pipeline(StandardScaler(), mlp()),
        xgb(),
    ],
    ids=name,
)
@pytest.mark.parametrize("width", [2, 3])
def test_multilabel_fits_are_scores_even_with_two_labels(estimator, width):
    fitted = fit(estimator, TAGS[:, :width])
    with pytest.raises(WrongKindError, match="several targets"):
        distribution_model(fitted, assume_joint=True)
    expected = fitted.predict_proba(X)
    if isinstance(expected, list):
        expected = np.column_stack([table[:, 1] for table in expected])
    scores = scores_model(fitted, classes=["c", "a", "b"][:width]).predict(X)
    assert scores.classes == ("c", "a", "b")[:width]
    assert scores.values == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "estimator", [OneVsRestClassifier(LogisticRegression()), DecisionTreeClassifier()], ids=name
)
def test_a_label_that_never_varies_scores_zero_or_one(estimator):
    tags = np.column_stack([0 * Y, Y % 2, 0 * Y + 1])
    scores = scores_model(fit(estimator, tags)).predict(X)
    assert (scores.values[:, [0, 2]] == [0, 1]).all()


@pytest.mark.parametrize("adapt", [distribution_model, scores_model])
@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        (LinearSVC(), Y, "no predict_proba"),
        (sgd("hinge"), Y, "no predict_proba"),
        (LinearRegression(), Y, "no predict_proba"),
        (OneVsOneClassifier(LogisticRegression()), Y, "no predict_proba"),
        (VotingClassifier([("a", LogisticRegression())]), Y, "no predict_proba"),
        (xgb(objective="binary:hinge"), Y % 2, "binary:hinge"),
        (lgbm(objective="regression"), Y % 2, "regression"),
        (DecisionTreeClassifier(), np.column_stack([Y, Y]), "not all 0 or 1"),
        (MultiOutputClassifier(LogisticRegression()), np.column_stack([Y, Y]), "not all 0 or 1"),
    ],
)
def test_what_gives_no_probabilities_is_refused(adapt, estimator, y, message):
    with pytest.raises(WrongKindError, match=message):
        adapt(fit(estimator, y))


def test_our_own_models_need_no_adapter():
    with pytest.raises(WrongKindError, match="need no adapter"):
        distribution_model(SoftmaxRegression(L2(1)).fit(X, Y))


class Stranger(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X):
        return np.full((len(X), len(self.classes_)), 1 / len(self.classes_))


class Divides(LogisticRegression):
    def predict_proba(self, X):
        return self._predict_proba_lr(X)


class Renamed(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X, y)


class Disguised(OneVsRestClassifier):
    def predict_proba(self, X):
        return super().predict_proba(X)


@pytest.mark.parametrize(
    "estimator",
    [
        Stranger(),
        Divides(),
        make_pipeline(StandardScaler(), Divides()),
        vote(LogisticRegression(), Stranger()),
        type("LogisticRegression", (Stranger,), {"__module__": __name__})(),
    ],
    ids=name,
)
def test_the_unknown_must_be_vouched_for_unless_it_has_two_classes(estimator):
    fitted = fit(estimator)
    with pytest.raises(WrongKindError, match="assume_joint=True"):
        distribution_model(fitted)
    vouched = distribution_model(fitted, assume_joint=True)
    assert vouched.predict(X).values == pytest.approx(fitted.predict_proba(X))
    two = fit(estimator, Y % 2)
    assert distribution_model(two).predict(X).values == pytest.approx(two.predict_proba(X))


def test_a_method_replaced_on_the_object_counts_as_an_override():
    fitted = fit(LogisticRegression())
    fitted.predict_proba = fitted._predict_proba_lr
    with pytest.raises(WrongKindError, match=r"overrides LogisticRegression\.predict_proba"):
        distribution_model(fitted)


def test_a_subclass_that_predicts_like_its_parent_is_its_parent():
    stack = type("Stack", (StackingClassifier,), {})([("a", sgd())], Renamed(), cv=2)
    fitted = fit(type("Steps", (Pipeline,), {})([("only", stack)]))
    assert distribution_model(fitted).predict(X).values == pytest.approx(fitted.predict_proba(X))


def test_no_subclass_makes_one_vs_rest_joint():
    fitted = fit(Disguised(LogisticRegression()))
    with pytest.raises(WrongKindError, match="against the rest"):
        distribution_model(fitted, assume_joint=True)
    with pytest.raises(WrongKindError, match="hides the scores"):
        scores_model(fitted)


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_no_wrapper_loses_what_underflows(wrap):
    fitted = fit(wrap(LinearDiscriminantAnalysis()))
    predicted = distribution_model(fitted).predict(1e4 * X)
    assert np.isfinite(predicted.log_values).all()
    assert np.isfinite(log_loss(predicted, Y))


def test_log_probabilities_are_exact_where_predict_proba_gives_zero():
    fitted, far = fit(LogisticRegression()), 1e4 * X
    assert fitted.predict_proba(far).min() == 0
    expected = log_softmax(fitted.decision_function(far), axis=1)
    assert distribution_model(fitted).predict(far).log_values == pytest.approx(expected)


@pytest.mark.parametrize("margins", [(-802, -801, -800), (40, 50, 60)])
@pytest.mark.parametrize("wrap", [lambda e: e, vote], ids=["alone", "voting"])
def test_saturated_scores_keep_their_order(margins, wrap):
    fitted = fit(wrap(OneVsRestClassifier(LogisticRegression())))
    inner = fitted.estimators_[0] if wrap is vote else fitted
    for member, margin in zip(inner.estimators_, margins, strict=True):
        member.intercept_[:] = margin
    scores = scores_model(fitted).predict(np.zeros((1, 4)))
    assert scores.top() == [2]
    assert scores.log_odds[0] == pytest.approx(margins)

import copy
import dataclasses
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse, special

from sumtoone import L2, ContractError, SoftmaxRegression, softmax
from tests.support.fixtures import Color, blobs

X, Y = blobs()
LEARNER = SoftmaxRegression(L2(0.01))
MODEL = LEARNER.fit(X, Y)
COLUMNS = dict(zip("abcd", X.T, strict=True))
frames = pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])


@pytest.mark.parametrize("container", [np.asarray, np.asfortranarray, sparse.csc_matrix])
@pytest.mark.parametrize("rows", [0, 1, 50_000])
@pytest.mark.parametrize("reference", [None, 1])
def test_predictions_follow_from_the_parameters(container, rows, reference):
    model, new = MODEL.with_reference(reference), np.random.default_rng(0).normal(size=(rows, 4))
    logits = new @ model.coefficients.T + model.intercepts
    np.testing.assert_allclose(model.logits(container(new)).values, logits, atol=1e-13)
    for d in (model.predict(container(new)), softmax(model.logits(new))):
        np.testing.assert_allclose(d.values, special.softmax(logits, axis=1), atol=1e-13)


@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float16, np.float32, bool])
def test_the_dtype_of_the_features_does_not_matter(dtype):
    whole = np.abs(20 * X).astype(int).astype(dtype)
    found, expected = LEARNER.fit(whole, Y), LEARNER.fit(whole.astype(float), Y)
    assert found.predict(whole) == expected.predict(whole.astype(float))


def test_classes_come_out_in_canonical_order():
    assert LEARNER.fit(X, np.array(["b", "c", "a"])[Y]).classes == ("a", "b", "c")
    assert LEARNER.fit(X, [list(Color)[-k] for k in Y]).classes == tuple(Color)


@frames
def test_frame_columns_are_matched_by_name(make):
    model = LEARNER.fit(make(COLUMNS), Y)
    assert model.feature_names == ("a", "b", "c", "d")
    shuffled = make({"note": ["x"] * len(X), **dict(reversed(COLUMNS.items()))})
    np.testing.assert_allclose(model.predict(shuffled).values, MODEL.predict(X).values, atol=1e-12)
    with pytest.raises(ContractError, match="lacks the column 'c'"):
        model.predict(make({name: COLUMNS[name] for name in "abd"}))
    with pytest.raises(ContractError, match="Column 'note' holds String"):
        LEARNER.fit(shuffled, Y)
    with pytest.raises(ContractError, match="inf in row 0, column 'd'"):
        model.predict(make({"a": [0], "b": [0], "c": [0], "d": [np.inf]}))


def test_numbered_columns_are_names_too():
    frame = pd.DataFrame(X)
    model = LEARNER.fit(frame, Y)
    np.testing.assert_allclose(model.predict(frame[[3, 1, 0, 2]]).values, MODEL.predict(X).values)


def test_pandas_indexes_must_agree():
    frame, y = pd.DataFrame(COLUMNS).sample(frac=1, random_state=0), pd.Series(Y)
    np.testing.assert_allclose(LEARNER.fit(frame, y[frame.index]).coefficients, MODEL.coefficients)
    with pytest.raises(ContractError, match="X and y have different pandas indexes"):
        LEARNER.fit(frame, y)


def test_the_wrong_width_and_overflow_are_refused():
    with pytest.raises(ContractError, match="3 columns, but the model was fitted on 4 features"):
        MODEL.predict(X[:, :3])
    with pytest.raises(ContractError, match="Row 1 of X is so large"):
        MODEL.predict([X[0], 1.7e308 * np.sign(MODEL.coefficients[0])])
    assert MODEL.predict([[1e200, 0, 0, 0]]).values.max() == 1


@pytest.mark.parametrize(
    "clone", [lambda m: m, copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))]
)
def test_a_model_cannot_be_changed(clone):
    model = clone(MODEL)
    assert model.predict(X) == MODEL.predict(X)
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.classes = (2, 1, 0)
    for array in (model.coefficients, model.intercepts, model.history.loss):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 0


def test_a_learner_is_only_a_description():
    assert not hasattr(LEARNER, "predict")
    assert SoftmaxRegression(L2(0.01)) == LEARNER

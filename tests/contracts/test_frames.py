"""Headers as files leave them, and frames that cannot be matched by name."""

import io

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.tree import DecisionTreeClassifier

from sumtoone import (
    ContractError,
    Costs,
    Distribution,
    Logits,
    OneVsRest,
    WrongKindError,
    expected_cost,
)
from sumtoone.sklearn import binary_learner, distribution_model
from tests.support.fixtures import LEVELS, P3, Color

TREES = OneVsRest(binary_learner(DecisionTreeClassifier()))


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_enum_classes_survive_a_csv_that_pandas_wrote(read):
    d = Distribution(P3, list(Color)[::-1])
    text = d.to_frame("pandas").to_csv(index=False)
    assert Distribution.from_frame(read(io.StringIO(text)), Color) == d


@pytest.mark.parametrize(
    ("headers", "classes"),
    [(["true", "false"], [False, True]), (["1.0", "0.0"], [0, 1]), ([1.0, 0.0], [0, 1])],
)
def test_other_spellings_of_a_header_find_their_class(headers, classes):
    d = Distribution.from_frame(pd.DataFrame([[0.75, 0.25]], columns=headers), classes)
    assert d == Distribution([[0.25, 0.75]], classes)


def test_two_spellings_of_one_class_are_refused():
    with pytest.raises(ContractError, match="'1' is given more than once"):
        Logits.from_frame(pd.DataFrame(P3, columns=["0", "1", "1.0"]), [0, 1])


def test_saved_row_numbers_do_not_become_a_class():
    frame = pd.DataFrame(P3, columns=LEVELS, index=[5, 3, 9])
    text = frame.to_csv()
    for saved in (pd.read_csv(io.StringIO(text)), pl.read_csv(io.StringIO(text)), pa.table(frame)):
        with pytest.raises(ContractError, match="looks like row numbers"):
            Logits.from_frame(saved)
    assert Logits.from_frame(pl.DataFrame({"": [1], "a": [2]}), ["a", ""]).top() == ["a"]


def test_actions_that_look_alike_do_not_overwrite_each_other():
    costs = Costs(by_action={Color.RED: {"a": 1}, "red": {"a": 2}})
    expected = expected_cost(Distribution([[1]], ["a"]), costs)
    assert expected.to_frame("pandas").to_numpy().tolist() == [[1, 2]]
    with pytest.raises(ContractError, match=r"Color\.RED, 'red' look alike"):
        expected.to_frame("polars")


@pytest.mark.parametrize(
    ("frame", "error", "message"),
    [
        (pl.LazyFrame({"a": [0, 1]}), WrongKindError, "Collect a lazy frame"),
        (pd.DataFrame([[0, 1], [1, 0]], columns=["a", "a"]), ContractError, "its own name"),
    ],
)
def test_every_route_refuses_an_unusable_frame_alike(frame, error, message):
    good, y = pd.DataFrame({"a": [0, 1]}), [0, 1]
    adapter = distribution_model(DecisionTreeClassifier().fit(good, y))
    for use in (lambda X: TREES.fit(X, y), TREES.fit(good, y).predict, adapter.predict):
        with pytest.raises(error, match=message):
            use(frame)


def test_features_that_look_alike_are_refused():
    with pytest.raises(ContractError, match="1, '1' look alike"):
        TREES.fit(pd.DataFrame([[0, 1], [1, 0]], columns=[1, "1"]), [0, 1])


def test_an_empty_token_is_still_a_class():
    d = Distribution([[1, 0]], ["", "a"])
    assert Distribution.from_frame(d.to_frame("polars")) == d

"""Errors name the likely cause, and their advice works."""

import numpy as np
import pandas as pd
import pytest

from sumtoone import ContractError, Distribution, IndependentScores, WrongKindError, log_loss
from tests.support.fixtures import LEVELS, P3


@pytest.mark.parametrize(
    ("top", "advice"), [(0.92, "export more\\."), (0.98, "Export more decimals or")]
)
def test_two_decimals_are_too_coarse_for_many_classes(top, advice):
    with pytest.raises(ContractError, match=f"too coarse for 77 classes.*{advice}"):
        Distribution(top * np.eye(1, 77), range(77))


def test_a_misspelt_label_is_matched_to_its_class():
    d = Distribution([[0.5, 0.5]], ["Refund_not_showing_up", "card_arrival"])
    with pytest.raises(ContractError, match="Did you mean 'Refund_not_showing_up'"):
        d.column("refund_not_showing_up")
    with pytest.raises(ContractError, match="Correct it or add it"):
        d.column("exchange_rate")


@pytest.mark.parametrize("labels", [list(LEVELS), np.array(LEVELS), pd.Series(LEVELS)])
def test_arguments_in_the_order_of_scikit_learn(labels):
    with pytest.raises(WrongKindError, match="labels, they come after the predictions"):
        log_loss(labels, Distribution(P3, LEVELS))


def test_a_frame_is_pointed_to_from_frame():
    with pytest.raises(WrongKindError, match=r"Distribution\.from_frame"):
        log_loss(pd.DataFrame(P3, columns=LEVELS), LEVELS)


@pytest.mark.parametrize("kind", [Distribution, IndependentScores])
def test_an_id_or_label_column_is_named(kind):
    frame = pd.DataFrame(P3, columns=LEVELS).assign(id=[1000, 1001, 1002])
    with pytest.raises(ContractError, match="Column 'id' looks like row numbers, ids or labels"):
        kind.from_frame(frame)
    with pytest.raises(ContractError, match=r"extra 'id', 'label'.*Drop the extra ones"):
        kind.from_frame(frame.assign(label=list(LEVELS)), classes=LEVELS)


def test_a_list_of_series_is_not_read_by_position():
    with pytest.raises(WrongKindError, match="make a frame of them"):
        Distribution([pd.Series({"b": 0.9, "a": 0.1})], ["a", "b"])


def test_a_wide_table_shows_each_rows_top_class():
    names = [f"a rather long name {k:02}" for k in range(77)]
    lines = repr(Distribution(np.eye(77)[[40]], names)).splitlines()
    assert lines[-1].endswith("g name 40     1.0000")
    assert max(map(len, lines)) < 110

import subprocess
import sys
from itertools import pairwise

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.model_selection import GroupKFold

import sumtoone as s
import sumtoone.dask as sd
from sumtoone.dask.blocks import DaskBlocks
from sumtoone.numerics.blocks import LocalBlocks, finish, pair_up
from tests.benchmarks.timing import peak_bytes
from tests.support.fixtures import Color, blobs, three

pytestmark = pytest.mark.usefixtures("local")
RIDGE = s.SoftmaxRegression(s.L2(0.01))
ASCENT = s.SoftmaxRegression(s.L2(1), solver=s.GradientAscent(passes=4), require_convergence=False)


def assert_same(model, expected):
    assert model.classes == expected.classes
    assert model.report.strength == pytest.approx(expected.report.strength, rel=1e-12)
    np.testing.assert_allclose(model.coefficients, expected.coefficients, rtol=1e-12, atol=1e-12)
    np.testing.assert_allclose(model.intercepts, expected.intercepts, rtol=1e-12, atol=1e-12)


@pytest.mark.parametrize(
    ("learner", "classes"),
    [
        (RIDGE, 3),
        (s.SoftmaxRegression(), 3),
        (s.SoftmaxRegression(None, reference=1), 3),
        (ASCENT, 3),
        (s.BinaryLogistic(s.L2(0.01), standardize=False), 2),
    ],
    ids=["given", "cross-validated", "unpenalised", "ascent", "binary"],
)
def test_the_model_is_the_in_memory_one(learner, classes):
    X, y = blobs(classes=classes)
    model = sd.fit(learner, da.from_array(X, (70, 3)), da.from_array(y, 50))
    assert_same(model, learner.fit(X, y))


def test_a_wide_fit_that_stops_at_its_bound_is_the_same_too():
    X, y = blobs(rows=2600, features=2047, classes=3, spread=0.05)  # blocks of 512 rows
    X, weights = X.astype(np.float32), np.ones(len(y))
    weights[:512] = weights[2000::3] = 0  # a whole block goes, and parts of others
    chunks = ((700, 0, 30, 20, 1298, 552), -1)
    learner = s.SoftmaxRegression(s.L2(30.0))
    model = sd.fit(learner, da.from_array(X, chunks, name=False), y, weights=weights)
    assert_same(model, learner.fit(X, y, weights=weights))


@given(count=st.integers(1, 40), cuts=st.lists(st.integers(0, 40)))
def test_sums_are_grouped_alike_however_blocks_are_shared_out(count, cuts):
    def bracket(a, b):
        return f"({a} {b})"

    runs = [(i, 1, str(i)) for i in range(count)]
    parts = [pair_up(runs[a:b], bracket) for a, b in pairwise([0, *sorted(cuts), count])]
    whole = LocalBlocks(list(range(count))).total(str, bracket)
    assert finish([run for part in parts for run in part], bracket) == whole
    assert whole.replace("(", "").replace(")", "").split() == list(map(str, range(count)))


def test_many_partitions_are_combined_in_order():
    blocks = DaskBlocks(lambda i: [(i, [i])], [[i] for i in range(70)])
    assert blocks.map(lambda block: block * 2).total(list) == np.repeat(range(70), 2).tolist()


def test_chains_of_steps_do_not_grow_with_the_iterations(monkeypatch):
    lengths, total = [], DaskBlocks.total

    def counting(self, *arguments):
        lengths.append(len(self.steps))
        return total(self, *arguments)

    monkeypatch.setattr(DaskBlocks, "total", counting)
    X, y = blobs()
    sd.fit(s.SoftmaxRegression(), da.from_array(X), y, folds=2)
    assert len(lengths) > 50
    assert max(lengths) <= 4


def test_labels_and_weights_come_in_any_container():
    X, codes = blobs()
    names, weights = np.array(["b", "a", "c"])[codes], np.arange(120) % 4
    lazy = da.from_array(X, (50, -1))
    model = sd.fit(RIDGE, lazy, da.from_array(names, 7), weights=da.from_array(weights, 90))
    assert_same(model, RIDGE.fit(X, names, weights=weights))
    colors = [list(Color)[code] for code in codes]
    assert_same(sd.fit(RIDGE, lazy, colors), RIDGE.fit(X, colors))


def test_groups_reach_the_splitter():
    X, y = blobs()
    groups, learner = np.arange(120) // 10, s.SoftmaxRegression()
    model = sd.fit(learner, da.from_array(X), y, folds=GroupKFold(2), groups=da.from_array(groups))
    assert_same(model, learner.fit(X, y, folds=GroupKFold(2), groups=groups))


def test_filtered_rows_of_unknown_count_are_fitted():
    X, y = blobs()
    lazy, labels = da.from_array(X, (25, -1)), da.from_array(y, 25)
    model = sd.fit(RIDGE, lazy[lazy[:, 0] > 0], labels[lazy[:, 0] > 0])
    assert_same(model, RIDGE.fit(X[X[:, 0] > 0], y[X[:, 0] > 0]))


def test_sparse_chunks_stay_sparse():
    X, y = blobs(features=30)
    X[abs(X) < 1.5] = 0
    lazy = da.from_array(X, (50, -1)).map_blocks(sparse.csr_array)
    assert_same(sd.fit(RIDGE, lazy, y), RIDGE.fit(sparse.csr_array(X), y))


def test_timestamps_keep_their_digits():
    X, y = three(1.7e9, 1.7e9 + 86400)
    model = sd.fit(s.SoftmaxRegression(None), da.from_array(X, (7, 1)), y)
    np.testing.assert_allclose(model.predict(X[:1]).values, [[0.6, 0.3, 0.1]], atol=1e-9)


def test_a_frame_gives_its_names_and_its_index_is_checked():
    X, y = blobs()
    frame = pd.DataFrame(X, columns=list("abcd")).assign(team=np.array(["x", "y", "z"])[y])
    lazy = dd.from_pandas(frame, npartitions=3)
    model = sd.fit(RIDGE, lazy[list("abcd")], lazy["team"])
    assert model.feature_names == tuple("abcd")
    assert_same(model, RIDGE.fit(frame[list("abcd")], frame["team"]))
    d = sd.predict(model, lazy[list("dcba")])
    expected = s.log_loss(model.predict(X), frame["team"])
    assert sd.log_loss(d, lazy["team"].repartition(npartitions=2)) == pytest.approx(expected)
    with pytest.raises(s.ContractError, match="different pandas indexes"):
        sd.fit(RIDGE, lazy[list("abcd")], frame["team"][::-1])
    with pytest.raises(s.ContractError, match="team"):
        sd.fit(RIDGE, lazy, y)


def test_a_missing_value_is_named_by_its_row_in_the_whole():
    X, y = blobs()
    X[101, 2] = np.nan
    with pytest.raises(s.ContractError, match="row 101, column 2"):
        sd.fit(RIDGE, da.from_array(X, (50, -1)), y)


def test_a_missing_value_in_a_frame_says_where_its_partition_begins():
    X, y = blobs()
    X[101, 2] = np.nan
    frame = dd.from_pandas(pd.DataFrame(X, columns=list("abcd")), chunksize=50)
    with pytest.raises(s.ContractError, match=r"rows from 100, .* Column 'c' .* in row 1:"):
        sd.fit(RIDGE, frame, y)


def test_groups_must_share_the_frames_index():
    X, y = blobs()
    frame, groups = dd.from_pandas(pd.DataFrame(X), 2), pd.Series(np.arange(len(y)) % 7)
    with pytest.raises(s.ContractError, match="X and groups have different pandas indexes"):
        sd.fit(s.SoftmaxRegression(), frame, y, folds=GroupKFold(3), groups=groups[::-1])


def test_wrong_arguments_point_to_the_right_call():
    X, y = blobs()
    lazy = da.from_array(X)
    with pytest.raises(s.WrongKindError, match=r"use sumtoone\.dask"):
        RIDGE.fit(lazy, y)
    with pytest.raises(s.WrongKindError, match=r"call \.fit itself"):
        sd.fit(RIDGE, X, y)
    with pytest.raises(s.WrongKindError, match="get_executor"):
        sd.fit(s.OneVsRest(), lazy, y)
    with pytest.raises(s.ContractError, match="2 dimensions, not 1"):
        sd.fit(RIDGE, lazy[:, 0], y)
    with pytest.raises(s.ContractError, match="120 rows but y has 119"):
        sd.fit(RIDGE, lazy, y[1:])
    with pytest.raises(s.ContractError, match="no rows"):
        sd.fit(RIDGE, lazy[:0], y[:0])


def test_chunks_that_misstate_their_size_are_refused():
    X, y = blobs()
    with pytest.raises(s.ContractError, match="should have 120 rows, but has 119"):
        sd.fit(RIDGE, da.from_array(X).map_blocks(lambda part: part[1:], dtype=float), y)


def test_without_dask_the_import_names_the_extra():
    script = "import sys; sys.modules['dask'] = None; import sumtoone; import sumtoone.dask"
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pip install 'sumtoone[dask]'" in result.stderr.splitlines()[-1]


def test_plain_fit_and_predict_leave_a_memory_map_on_disk(tmp_path):
    X, y = blobs(rows=50_000, features=200, spread=0.1)
    np.save(tmp_path / "X.npy", X)
    mapped, learner = np.load(tmp_path / "X.npy", mmap_mode="r"), s.SoftmaxRegression(s.L2(3.0))
    expected, models = learner.fit(X, y), []
    assert peak_bytes(lambda: models.append(learner.fit(mapped, y))) < X.nbytes / 3
    assert peak_bytes(lambda: models[0].predict(mapped)) < X.nbytes / 20
    np.testing.assert_allclose(models[0].coefficients, expected.coefficients, atol=1e-9)

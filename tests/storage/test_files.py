import copy
import os
import pickle
import stat
import struct
import sys
import tracemalloc
from enum import Enum, Flag, IntEnum, StrEnum, auto
from typing import Literal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sumtoone as s
from sumtoone import ContractError, WrongKindError, load, save, strategies
from sumtoone.storage import container
from tests.storage.samples import annotation, answers, samples
from tests.support.fixtures import LEVELS, P3, Color, blobs, three
from tests.support.saved import pack, unpack


@pytest.fixture
def path(tmp_path):
    return tmp_path / "thing.sumtoone"


def again(thing, path, kind=None):
    save(thing, path)
    return load(path, kind or type(thing))


def edited(thing, path, change):
    save(thing, path)
    manifest, arrays = unpack(path.read_bytes())
    change(manifest)
    path.write_bytes(pack(manifest, arrays))
    return path


@pytest.mark.parametrize("name", samples())
def test_every_kind_comes_back_whole_by_file_pickle_and_deepcopy(name, path):
    thing = samples()[name]
    loaded = again(thing, path, annotation(thing))
    content = path.read_bytes()
    for twin in (loaded, pickle.loads(pickle.dumps(loaded)), copy.deepcopy(loaded)):
        assert type(twin) is type(thing)
        assert answers(twin) == answers(thing)
        assert repr(twin) == repr(thing)
        save(twin, path)
        assert path.read_bytes() == content


@given(
    table=st.one_of(
        strategies.distributions(),
        strategies.independent_scores(),
        strategies.logits(),
        strategies.pairwise_scores(),
    )
)
def test_any_table_comes_back_bit_for_bit(table, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "table"
    loaded = again(table, path, type(table)[type(table.classes[0])])
    assert loaded == table
    assert loaded.classes == table.classes
    assert loaded.values.tobytes() == table.values.tobytes()
    assert not loaded.values.flags.writeable


def test_empty_and_strided_tables_come_back(path):
    table = s.Distribution(P3, LEVELS)
    assert again(table[:0], path) == table[:0]
    assert again(table[::-2], path) == table[::-2]


def test_a_model_keeps_its_feature_names_and_far_origin(path):
    X, y = three(1.7e9, 1.7e9 + 86400)
    frame = pd.DataFrame({"when": X[:, 0], "naïve": np.arange(20) % 2})
    model = s.SoftmaxRegression(s.L2(0.01)).fit(frame, y)
    loaded = again(model, path, s.SoftmaxModel[int])
    assert loaded.predict(frame[frame.columns[::-1]]) == model.predict(frame)


def test_scores_that_sum_to_one_stay_scores(path):
    save(s.IndependentScores(P3, LEVELS), path)
    with pytest.raises(WrongKindError, match="holds IndependentScores, not Distribution"):
        load(path, s.Distribution)
    with pytest.raises(WrongKindError):
        s.log_loss(load(path, s.IndependentScores), LEVELS)


def test_a_bad_row_in_a_file_is_named(path):
    scores = s.IndependentScores([[0.5, 0.5], [0.9, 0.43]], ["a", "b"])
    edited(scores, path, lambda manifest: manifest.update(kind="distribution"))
    with pytest.raises(ContractError, match=r"row 1 sums to 1\.33"):
        load(path, s.Distribution)


class TestLabelTypes:
    def test_enum_labels_need_their_enum(self, path):
        save(samples()["softmax_model"], path)
        with pytest.raises(WrongKindError, match=r"SoftmaxModel\[Color\]"):
            load(path, s.SoftmaxModel)
        assert load(path, s.SoftmaxModel[Color]).reference is Color.GREEN

    @pytest.mark.parametrize(
        ("classes", "wrong"),
        [
            (["red", "green", "blue"], Color),
            (LEVELS, int),
            (LEVELS, Literal["low", "mid"]),
            ([0, 1, 2], str),
            ([0, 1, 2], IntEnum("Number", "A B C", start=0)),
            (Color, str),
            (Color, Enum("Shade", "RED GREEN BLUE")),
            (Color, Literal[Color.RED]),
        ],
    )
    def test_another_label_type_is_refused(self, classes, wrong, path):
        with pytest.raises(WrongKindError, match="label"):
            again(s.Distribution(P3, classes), path, s.Distribution[wrong])

    @pytest.mark.parametrize("right", [str, str | int, Literal["low", "mid", "high", "unseen"]])
    def test_a_type_that_covers_the_labels_is_accepted(self, right, path):
        table = s.Distribution(P3, LEVELS)
        assert again(table, path, s.Distribution[right]) == table

    def test_costs_check_actions_and_classes_apart(self, path):
        action = StrEnum("Action", "RED WAIT")
        costs = s.Costs(by_action={a: dict.fromkeys(Color, 1.0) for a in action})
        assert again(costs, path, s.Costs[action, Color]).actions[0] is action.RED
        with pytest.raises(WrongKindError, match=r"Action\.RED is of type Action, not Color"):
            load(path, s.Costs[Color, action])

    def test_members_are_found_by_name_after_one_is_added(self, path):
        before, after = Enum("Team", "A B C"), Enum("Team", "NEW C A B")
        loaded = again(s.Distribution(P3, before), path, s.Distribution[after])
        assert loaded.classes == (after.A, after.B, after.C)

    def test_a_renamed_enum_still_loads(self, path):
        colour = Enum("Colour", {member.name: member.value for member in Color})
        assert again(s.Logits(P3, Color), path, s.Logits[colour]).classes == tuple(colour)

    def test_a_removed_member_is_named(self, path):
        with pytest.raises(WrongKindError, match=r"Color\.BLUE, which Color now lacks"):
            again(s.Logits(P3, Color), path, s.Logits[Enum("Color", "RED GREEN")])

    def test_flags_and_members_with_any_value_come_back(self, path):
        class Access(Flag):
            READ = auto()
            WRITE = auto()

        flags = (Access.READ, Access.READ | Access.WRITE, Access(0))
        assert again(s.Logits(P3, flags), path, s.Logits[Access]).classes == flags
        odd = Enum("Odd", {"A": (1, 2), "B": object(), "C": 0.5})
        assert again(s.Logits(P3, odd), path, s.Logits[odd]).classes == tuple(odd)

    def test_what_could_never_be_loaded_is_not_saved(self, path):
        with pytest.raises(WrongKindError, match=r"reference, which is Color\.RED"):
            save(s.SoftmaxRegression(reference=Color.RED), path)


class TestRefusals:
    @pytest.mark.parametrize("thing", [np.eye(2), {"a": 1}, None, s.SoftmaxModel])
    def test_other_things_are_refused_by_name(self, thing, path):
        with pytest.raises(WrongKindError, match=f"Cannot save {type(thing).__name__}"):
            save(thing, path)
        assert not list(path.parent.iterdir())

    def test_swapped_arguments_are_explained(self, path):
        with pytest.raises(WrongKindError, match=r"call save\(thing, path\)"):
            save(path, s.L2())
        with pytest.raises(WrongKindError, match=r"call load\(path, kind\)"):
            load(s.L2, path)
        with pytest.raises(WrongKindError, match="name the class"):
            load(path, "SoftmaxModel")

    def test_a_pickle_is_not_opened(self, path):
        path.write_bytes(pickle.dumps(s.L2()))
        with pytest.raises(ContractError, match=r"not a file that sumtoone\.save wrote"):
            load(path, s.L2)

    def test_every_truncation_is_reported_as_one(self, path):
        save(samples()["distribution"], path)
        content = path.read_bytes()
        for size in range(len(content)):
            path.write_bytes(content[:size])
            with pytest.raises(ContractError, match="truncated"):
                load(path, s.Distribution)

    def test_a_newer_format_kind_or_field_asks_for_an_upgrade(self, path):
        path.write_bytes(pack({}, b"", version=2))
        with pytest.raises(ContractError, match=r"version 2, newer.*Upgrade"):
            load(path, s.L2)
        with pytest.raises(ContractError, match=r"field 'decay'.*Upgrade"):
            load(edited(s.L2(), path, lambda m: m["fields"].update(decay=1)), s.L2)

    def test_a_kind_is_never_an_import_path(self, path):
        with pytest.raises(ContractError, match=r"the kind 'this\.s'"):
            load(edited(s.L2(), path, lambda m: m.update(kind="this.s")), s.L2)
        assert "this" not in sys.modules

    @pytest.mark.parametrize("sizes", [(2**28 + 8, 0), (8, 2**36 + 8)])
    def test_sizes_past_the_limits_are_refused_from_the_header(self, sizes, path):
        path.write_bytes(struct.pack("<8sQQQ", b"SUMTOONE", 1, *sizes))
        with pytest.raises(ContractError, match="past the limit"):
            load(path, s.L2)

    def test_what_is_past_a_limit_is_not_saved(self, path, monkeypatch):
        monkeypatch.setattr(container, "MAX_ARRAY_BYTES", 64)
        with pytest.raises(ContractError, match="72 bytes, past the limit of 64"):
            save(s.Logits(P3, LEVELS), path)

    @pytest.mark.parametrize("depth", [40, 100_000])
    def test_deep_nesting_is_refused(self, depth, path):
        nest = b"[" * depth + b"]" * depth
        path.write_bytes(pack(b'{"kind": "l2", "fields": {"seed": %s}}' % nest, b""))
        with pytest.raises(ContractError, match="nest more than 32 deep"):
            load(path, s.L2)

    @pytest.mark.parametrize("shape", [[10**9, 10**3], [2**39, 0], [-3, -3], [3, 2]])
    def test_a_shape_must_match_the_bytes(self, shape, path):
        table = s.Logits(P3, LEVELS)
        edited(table, path, lambda manifest: manifest["fields"]["values"].update(shape=shape))
        with pytest.raises(ContractError):
            load(path, s.Logits)

    def test_two_arrays_cannot_share_bytes(self, path):
        history = s.FitHistory(np.ones(2), np.zeros(2))
        edited(history, path, lambda manifest: manifest["fields"]["slope_norm"].update(offset=0))
        with pytest.raises(ContractError, match="overlap"):
            load(path, s.FitHistory)


class TestWriting:
    @pytest.mark.parametrize("failure", [OSError(28, "No space left"), KeyboardInterrupt()])
    def test_a_failed_write_leaves_the_old_file_and_nothing_else(self, failure, path, monkeypatch):
        def fail(_):
            raise failure

        save(s.L2(1.0), path)
        monkeypatch.setattr(os, "fsync", fail)
        with pytest.raises(type(failure)):
            save(s.L2(2.0), path)
        assert list(path.parent.iterdir()) == [path]
        assert load(path, s.L2) == s.L2(1.0)

    @pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions and links")
    def test_permissions_and_links_are_as_after_a_plain_write(self, path):
        plain, link = path.with_name("plain"), path.with_name("link")
        plain.write_bytes(b"")
        save(s.L2(1.0), path)
        assert path.stat().st_mode == plain.stat().st_mode
        link.symlink_to(path)
        for mode in (0o600, 0o666):
            path.chmod(mode)
            save(s.L2(mode), link)
            assert stat.S_IMODE(path.stat().st_mode) == mode
            assert load(path, s.L2) == s.L2(mode)

    def test_a_wrong_place_is_named(self, tmp_path):
        with pytest.raises(FileNotFoundError, match=r"absent.model"):
            save(s.L2(), tmp_path / "absent" / "model")
        with pytest.raises(ContractError, match="is a folder"):
            save(s.L2(), tmp_path)

    def test_saving_copies_no_array_and_loading_copies_each_once(self, path):
        table = s.Logits(blobs(rows=100_000, features=10)[0], range(10))
        tracemalloc.start()
        try:
            save(table, path)
            saving = tracemalloc.get_traced_memory()[1]
            load(path, s.Logits)
            loading = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert saving < 0.2 * table.values.nbytes
        assert loading < 2.1 * table.values.nbytes


@pytest.mark.parametrize(
    ("learner", "calibrator", "table"),
    [
        (s.OneVsRest, s.PlattScaling, s.IndependentScores),
        (s.OneVsOne, s.IsotonicCalibration, s.PairwiseScores),
        (s.OneVsRest, s.JointCalibration, s.Distribution),
    ],
)
def test_the_table_that_a_type_promises_is_checked(learner, calibrator, table, path):
    X, y = blobs()
    both = s.Calibrated(learner(s.BinaryLogistic(s.L2(0.1))), calibrator())
    model = both.fit(X, y)
    assert type(again(model, path, s.CalibratedModel[int, table[int]]).predict(X)) is table
    assert again(both, path, s.Calibrated[table]) == both
    for other in {s.IndependentScores, s.PairwiseScores, s.Distribution} - {table}:
        for thing, kind in [
            (model, s.CalibratedModel[int, other[int]]),
            (both, s.Calibrated[other]),
        ]:
            with pytest.raises(
                WrongKindError, match=f"gives {table.__name__}, not {other.__name__}"
            ):
                again(thing, path, kind)

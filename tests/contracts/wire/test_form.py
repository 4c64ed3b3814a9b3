"""Our types as pydantic fields: what gets in, what gets out, and what the schema says."""

import copy
import json
import pickle
from enum import Enum, IntEnum, StrEnum
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, NewType, TypeVar

import jsonschema
import numpy as np
import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    validate_call,
)
from pydantic_core import PydanticSerializationError

from sumtoone import (
    ContractError,
    Costs,
    Distribution,
    DistributionRow,
    IndependentScores,
    Logits,
    PairwiseScores,
    ScoresRow,
    Tolerance,
    WrongKindError,
    assume_distribution,
    brier_score,
    decide,
    log_loss,
    sample,
    softmax,
)
from sumtoone.contracts.wire.faults import MAX_CELLS, MAX_LABELS
from tests.support.fixtures import LEVELS, P3, Color

INF, NAN = float("inf"), float("nan")
Level = Literal["low", "mid", "high"]
RED, GREEN, BLUE = Color
D = Distribution(P3, LEVELS)
SCORES = IndependentScores(P3, LEVELS)
COSTS = Costs(
    by_action={RED: {RED: 0, GREEN: 5, BLUE: 5}, "escalate": {RED: 1, GREEN: 1, BLUE: -0.5}}
)

# Written by the first release. These files never change: every later release must read them.
SAMPLES = {
    "distribution": (Distribution[Level], Distribution([P3[0], [0, 1, 0]], LEVELS)),
    "distribution_underflow": (
        Distribution[int],
        Distribution.from_log_values([[0, -800], [0, -INF]], [1, 0]),
    ),
    "independent_scores": (
        IndependentScores[str],
        IndependentScores.from_log_odds([[40, INF], [0, -802]], ["cat", "dog"]),
    ),
    "logits": (Logits[Color], Logits([[2, -INF, 0]], Color)),
    "pairwise_scores": (PairwiseScores[str], PairwiseScores([[0.25, 0.5, 0.75]], list("abc"))),
    "distribution_row": (DistributionRow[str], DistributionRow({"cat": 0.7, "dog": 0.3})),
    "scores_row": (ScoresRow, IndependentScores.from_log_odds([[50, 0]], [1, 2])[0]),
    "costs": (Costs[Literal[Color.RED, "escalate"], Color], COSTS),
}


class Reply(BaseModel):
    p: Distribution[Level]


def table(values, classes=LEVELS, kind="distribution", **more):
    return {"kind": kind, "classes": classes, "values": values, **more}


def read(annotation, payload):
    return TypeAdapter(annotation).validate_json(json.dumps(payload))


def round_trip(annotation, value):
    adapter = TypeAdapter(annotation)
    return adapter.validate_json(adapter.dump_json(value))


def refusal(annotation, payload):
    """The one error for a payload, which is the same from JSON text and from Python."""
    with pytest.raises(ValidationError) as from_text:
        read(annotation, payload)
    with pytest.raises(ValidationError) as from_python:
        TypeAdapter(annotation).validate_python(payload)
    assert from_text.value.errors() == from_python.value.errors()
    [error] = from_text.value.errors()
    return error


@pytest.mark.parametrize("name", SAMPLES)
def test_stored_samples_are_read_and_written_unchanged(name):
    annotation, value = SAMPLES[name]
    text = (Path(__file__).parent / "samples" / f"{name}.json").read_bytes().strip()
    adapter = TypeAdapter(annotation)
    assert adapter.validate_json(text) == value
    assert adapter.validate_json(text, strict=True) == value
    assert adapter.dump_json(value) == text
    assert adapter.dump_python(value) == adapter.dump_python(value, mode="json") == json.loads(text)
    for mode in ("validation", "serialization"):
        jsonschema.validate(json.loads(text), adapter.json_schema(mode=mode))


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ([1, 1, 1], "sums to 3, not 1. One-vs-rest"),
        ([0.9, 0.8, 0.7], "sums to 2.4, not 1. One-vs-rest"),
        ([0.2, 0.3, 0.1], "sums to 0.6"),
        ([1.2, -0.2, 0], "cannot be negative"),
        ([NAN, 0.5, 0.5], "'low' is NaN"),
        ([INF, 0, 0], "sums to inf"),
        ([70, 20, 10], "percentages"),
        ([0.33, 0.33, 0.33], "annotate the field with Tolerance(0.015)"),
        ([0.5, 0.5], "has 2 numbers: give 3"),
        (0.5, "not a list"),
    ],
)
@pytest.mark.parametrize("before", [0, 2])
def test_a_bad_row_is_refused_at_its_place(row, words, before):
    error = refusal(Reply, {"p": table([*P3[:before], row])})
    assert error["loc"] == ("p", "values", before)
    assert f"row {before} " in error["msg"]
    assert words in error["msg"]


@pytest.mark.parametrize("cell", ["1", True, None, [1], {}, "NaN", 10**400])
def test_only_a_number_is_read_as_a_number(cell):
    assert refusal(Distribution, table([[0, cell, 0]]))["loc"] == ("values", 0, 1)
    row = {"kind": "scores_row", "values": {"a": 0, "b": cell}}
    assert refusal(ScoresRow, row)["loc"] == ("values", "b")
    costs = {"kind": "costs", "by_action": {"go": {"a": cell}}}
    assert refusal(Costs, costs)["loc"] == ("by_action", "go", "a")
    pairs = table([[0, 0, cell]], kind="pairwise_scores")
    assert "pair 'mid' vs 'high'" in refusal(PairwiseScores, pairs)["msg"]


def test_a_fault_deep_in_a_large_table_is_placed():
    rows = [P3[0]] * 30_000
    assert refusal(Distribution, table([*rows, [0, None, 1]]))["loc"] == ("values", 30_000, 1)
    assert refusal(Distribution, table([*rows, [1, 1, 1]]))["loc"] == ("values", 30_000)


def test_scores_that_sum_to_one_never_parse_as_a_distribution():
    error = refusal(Distribution, TypeAdapter(IndependentScores).dump_python(SCORES))
    assert (error["type"], error["loc"]) == ("wrong_kind", ("kind",))
    assert "JointCalibration" in error["msg"]
    row = TypeAdapter(ScoresRow).dump_python(SCORES[0])
    assert refusal(DistributionRow, row)["type"] == "wrong_kind"
    for annotation, given in [
        (Distribution, SCORES),
        (Distribution, table(SCORES)),
        (Distribution, table([SCORES[0]])),
        (DistributionRow, SCORES[0]),
        (DistributionRow, {"kind": "distribution_row", "values": SCORES[0]}),
    ]:
        with pytest.raises(ValidationError, match="Scores"):
            TypeAdapter(annotation).validate_python(given)


@pytest.mark.parametrize(
    ("payload", "place", "words"),
    [
        ({"classes": LEVELS, "values": P3}, ("kind",), '"kind" is missing'),
        ({"kind": "distribution", "values": P3}, ("classes",), "missing"),
        (table(P3, log_value=[]), ("log_value",), "Unknown field"),
        (table(None), ("values",), "list of rows, not null"),
        (P3, (), "Expected Distribution, not a list"),
    ],
)
def test_the_fields_are_exactly_those_of_the_form(payload, place, words):
    error = refusal(Distribution, payload)
    assert error["loc"] == place
    assert words in error["msg"]


@pytest.mark.parametrize("order", [[0, 1, 2], [2, 0, 1], [1, 0, 2]])
def test_class_order_changes_no_answer(order):
    classes = [LEVELS[k] for k in order]
    d = read(Distribution[Level], table(np.array(P3)[:, order].tolist(), classes))
    assert d == D
    assert log_loss(d, LEVELS) == pytest.approx(0.35667494)
    assert brier_score(d, LEVELS) == pytest.approx(0.14)
    row = {"values": {k: D[0][k] for k in classes}, "kind": "distribution_row"}
    assert read(DistributionRow[Level], row) == D[0]
    by_action = {"wait": {k: LEVELS.index(k) for k in classes}, "act": dict.fromkeys(LEVELS, 1.2)}
    costs = read(Costs[str, Level], {"kind": "costs", "by_action": by_action})
    assert decide(D, costs) == ["wait", "wait", "act"]


def test_numbers_may_be_written_as_other_languages_write_them():
    text = """{"values": [[1, 0, -0], [7E-1, 2.0e-1, 1e-01]], "log_values": null,
               "classes": [0, 1.0, 2e0], "kind": "distribution"}"""
    d = TypeAdapter(Distribution[int]).validate_json(text)
    assert d == Distribution([[1, 0, 0], P3[0]], range(3))
    assert read(Logits, table([[0, -INF, 1]], kind="logits")) == Logits([[0, -INF, 1]], LEVELS)


@pytest.mark.parametrize(
    ("labels", "classes", "words"),
    [
        (Any, [1, "1"], "mix types"),
        (Any, [NAN, 1], "Unknown class nan"),
        (Any, [None, "a"], "Unknown class null"),
        (Any, [0.5, 1], "Unknown class 0.5"),
        (Any, "ab", "must be a list"),
        (Any, ["a", "a"], "'a' is given more than once"),
        (Any, [], "No class"),
        (str, [0, 1], "Unknown class 0: expected any string"),
        (int, ["0", "1"], "Unknown class '0': expected any integer"),
        (int, [False, True], "Unknown class false"),
        (Literal[0, 1], [False, True], "Unknown class false"),
        (Color, ["red", "pink"], "Unknown class 'pink': expected 'red', 'green', 'blue'"),
        (Color, ["red", "blue"], "Color.GREEN is missing"),
    ],
)
def test_bad_labels_are_refused_by_name(labels, classes, words):
    error = refusal(Distribution[labels], table([[0.5, 0.5]], classes))
    assert error["loc"][0] == "classes"
    assert words in error["msg"]


def test_remembered_classes_do_not_confuse_one_with_true():
    adapter = TypeAdapter(Distribution)
    for classes in ([0, 1], [False, True], [0, 1]):
        d = adapter.validate_python(table([[0.5, 0.5]], classes))
        assert type(d.classes[0]) is type(classes[0])


Rank = IntEnum("Rank", {"LOW": 5, "HIGH": 2})
Pet = StrEnum("Pet", ["CAT", "DOG"])
Planet = Enum("Planet", {"MARS": (1, 2), "VENUS": 0.5})


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (int, [2**53, 2**53 + 1]),
        (Any, [2**53, 2**53 + 1]),
        (int, [-1, 0]),
        (bool, [True, False]),
        (Any, [True, False]),
        (Any, ["1", "true"]),
        (str, np.array(["kind", "naïve"])),
        (str | int, [1, 2]),
        (NewType("Id", int), [7, 8]),
        (Literal[3, 4], [4, 3]),
        (Rank, Rank),
        (Pet, Pet),
        (Planet, Planet),
    ],
)
def test_labels_come_back_with_their_type(labels, classes):
    d = Distribution([[0.25, 0.75]], classes)
    costs = Costs(by_action={action: dict(d[0]) for action in d.classes})
    returned = [
        round_trip(Distribution[labels], d).classes,
        tuple(round_trip(DistributionRow[labels], d[0])),
        round_trip(Costs[labels, labels], costs).classes,
        round_trip(Costs[labels, labels], costs).actions,
    ]
    assert list(map(repr, returned)) == [repr(d.classes)] * 4


def test_a_row_typed_with_integers_has_only_its_keys():
    payload = {"kind": "distribution_row", "values": {"0": 0.25, "1": 0.75}}
    row = DistributionRow({0: 0.25, 1: 0.75})
    assert TypeAdapter(DistributionRow[int]).dump_python(row) == payload
    assert read(DistributionRow[int], payload) == row
    assert "'01'" in refusal(DistributionRow[int], payload | {"values": {"01": 1}})["msg"]
    assert "exactly '0', '2'" in refusal(DistributionRow, payload | {"classes": [0, 2]})["msg"]


def test_actions_that_look_alike_as_keys_are_not_merged():
    with pytest.raises(PydanticSerializationError, match="look alike"):
        TypeAdapter(Costs).dump_json(Costs(by_action={1: {"a": 0}, "1": {"a": 1}}))


def test_a_label_type_that_cannot_be_enforced_is_refused_at_definition():
    with pytest.raises(WrongKindError, match="cannot be a label type"):
        TypeAdapter(Distribution[float])


def test_one_row_and_many_rows_are_read_to_the_same_bits():
    rng = np.random.default_rng(0)
    rows = rng.dirichlet(np.ones(3), 60) * (1 + np.geomspace(1e-17, 9e-5, 60))[:, None]
    adapter = TypeAdapter(Distribution)
    singly = [adapter.validate_python(table([row])).values[0] for row in rows.tolist()]
    assert np.array_equal(singly, Distribution(rows, LEVELS).values)


def test_float32_through_json_is_accepted_and_can_be_sampled():
    shares = np.random.default_rng(0).dirichlet(np.ones(1000), 4).astype(np.float32)
    d = read(Distribution[int], table(shares.tolist(), list(range(1000))))
    np.testing.assert_allclose(d.values.sum(axis=1), 1, rtol=1e-13)
    assert len(sample(d, rng=0)) == 4


def test_float16_is_rescaled_before_json_or_needs_a_tolerance_after():
    half = np.array([[0.6997, 0.2, 0.0998]], np.float16)
    assert round_trip(Distribution, Distribution(half, LEVELS)) == Distribution(half, LEVELS)
    assert "Tolerance(0.004)" in refusal(Distribution, table(half.tolist()))["msg"]
    d = read(Annotated[Distribution, Tolerance(0.004)], table(half.tolist()))
    assert sample(d, rng=0)[0] in LEVELS


def test_tolerance_belongs_to_its_own_field():
    class Both(BaseModel):
        loose: Annotated[Distribution[Level] | None, Tolerance(0.015)]
        exact: Distribution[Level]

    rounded = table([[0.33, 0.33, 0.33]])
    both = read(Both, {"loose": rounded, "exact": table(P3)})
    np.testing.assert_allclose(both.loose.values, 1 / 3)
    assert Both.model_validate_json(both.model_dump_json()) == both
    assert read(Both, {"loose": None, "exact": table(P3)}).loose is None
    assert refusal(Both, {"loose": rounded, "exact": rounded})["loc"][0] == "exact"
    assert refusal(Both, {"loose": table([[0.3] * 3]), "exact": table(P3)})["loc"][0] == "loose"


def test_tolerance_keeps_other_annotations_and_suits_rows():
    top = Annotated[DistributionRow, AfterValidator(DistributionRow.top), Tolerance(0.02)]
    assert read(top, {"kind": "distribution_row", "values": {"a": 0.33, "b": 0.66}}) == "b"


def test_a_misplaced_or_huge_tolerance_is_refused():
    with pytest.raises(ContractError, match=r"0\.05"):
        Tolerance(0.3)
    for annotation in (IndependentScores, list[Distribution]):
        with pytest.raises(WrongKindError, match="Tolerance applies to"):
            TypeAdapter(Annotated[annotation, Tolerance(0.01)])


def test_underflow_and_saturation_give_the_same_answers_after_json():
    d = round_trip(Distribution, softmax(Logits([[-1431.6158, 0]], [0, 1])))
    assert log_loss(d, [0]) == 1431.6158
    tiny = round_trip(Distribution, Distribution([[1e-30, 1], [0.5, 0.5]], [0, 1]))
    assert log_loss(tiny, [0, 1]) == pytest.approx(34.88535)
    margins = IndependentScores.from_log_odds([[-802, -801, -800], [40, 50, 60]], LEVELS)
    scores = round_trip(IndependentScores, margins)
    assert scores.top() == ["high", "high"]
    expected = [0.09003, 0.24473, 0.66524]
    np.testing.assert_allclose(assume_distribution(scores).values[0], expected, atol=1e-5)
    assert round_trip(ScoresRow, margins[1]).top() == "high"


@pytest.mark.parametrize("logs", [[[0, -1]], [[0, NAN]], [[0, "Infinity"]], [], [[0]]])
def test_logs_are_checked_against_the_values(logs):
    error = refusal(Distribution, table([[1, 0]], [0, 1], log_values=logs))
    assert error["loc"][0] == "log_values"


def test_large_and_empty_tables_round_trip():
    values = np.random.default_rng(0).normal(size=(25_000, 3))
    values[-1, 0] = -INF
    for logits in (Logits(values, LEVELS), Logits(values[:0], LEVELS)):
        assert round_trip(Logits, logits) == logits
        assert round_trip(Logits | Distribution, logits) == logits
        assert TypeAdapter(Logits).dump_python(logits)["values"][:2] == logits.values[:2].tolist()


def test_a_payload_past_the_limit_is_refused_by_its_shape():
    classes = list(range(1000))
    unread = [None] * (MAX_CELLS // 1000 + 1)
    assert "25,000,000 cells" in refusal(Logits, table(unread, classes, "logits"))["msg"]
    pairs = table([], list(range(10_000)), "pairwise_scores")
    assert "25,000,000 cells" in refusal(PairwiseScores, pairs)["msg"]
    assert "1,000,000" in refusal(Distribution, table([[1]], [0] * (MAX_LABELS + 1)))["msg"]


def test_one_class_makes_no_pair():
    assert "at least two" in refusal(PairwiseScores, table([[]], ["a"], "pairwise_scores"))["msg"]


@pytest.mark.parametrize("rows", [1, 3])
def test_a_validated_value_stays_valid(rows):
    source = table(copy.deepcopy(P3[:rows]), list(LEVELS))
    reply = Reply(p=source)
    source["values"][0][0] = 9
    source["classes"][0] = "other"
    reply.model_dump()["p"]["classes"].clear()
    copies = [reply, reply.model_copy(deep=True), pickle.loads(pickle.dumps(reply))]
    for held in copies:
        assert held.model_dump(mode="json") == {"p": table(P3[:rows])}
        with pytest.raises(ValueError, match="WRITEABLE"):
            held.p.values.flags.writeable = True


@pytest.mark.parametrize(
    "bad", [SCORES, table([[1, 1, 1]]), np.ones((1, 3)), None, D[0], Distribution(P3, range(3))]
)
def test_a_bad_assignment_cannot_be_serialised(bad):
    assigned = Reply(p=D)
    assigned.p = bad
    others = [Reply(p=D).model_copy(update={"p": bad}), Reply.model_construct(p=bad)]
    for reply in [assigned, *others]:
        for dump in (reply.model_dump, reply.model_dump_json):
            with pytest.raises(PydanticSerializationError, match=r"Expected Distribution|Unknown"):
                dump()


@pytest.mark.parametrize("name", SAMPLES)
def test_no_type_serialises_a_plain_dict(name):
    annotation, value = SAMPLES[name]
    adapter = TypeAdapter(annotation)
    with pytest.raises(PydanticSerializationError, match="Expected"):
        adapter.dump_json(adapter.dump_python(value))


@pytest.mark.parametrize("name", SAMPLES)
def test_a_validator_can_be_sent_to_a_worker(name):
    cloudpickle = pytest.importorskip("cloudpickle")
    annotation, value = SAMPLES[name]
    adapter = TypeAdapter(annotation)
    validator, serializer = pickle.loads(cloudpickle.dumps((adapter.validator, adapter.serializer)))
    assert validator.validate_json(serializer.to_json(value)) == value


def test_an_instance_must_have_the_labels_of_its_field():
    @validate_call
    def best(d: Distribution[Color]):
        return d.top()

    assert best(Distribution(P3, Color)) == best(table(P3, ["red", "green", "blue"])) == [*Color]
    with pytest.raises(ValidationError, match="Unknown class 'low'"):
        best(D)
    with pytest.raises(ValidationError, match=r"Color\.BLUE is missing"):
        best(Distribution([[0.5, 0.5]], [RED, GREEN]))


class Abstain(BaseModel):
    kind: Literal["abstain"] = "abstain"


EITHER = Distribution | IndependentScores | Logits | PairwiseScores
EITHER |= DistributionRow | ScoresRow | Costs | Abstain


@pytest.mark.parametrize("union", [EITHER, Annotated[EITHER, Field(discriminator="kind")]])
def test_a_union_keeps_each_kind(union):
    adapter = TypeAdapter(union)
    kindness = DistributionRow({"kind": 0.9, "rude": 0.1})
    costs = Costs(by_action={"go": {"a": 1}})
    others = [Logits(P3, LEVELS), PairwiseScores(P3, LEVELS), costs, Abstain()]
    for value in [D, SCORES, D[0], SCORES[0], kindness, *others]:
        assert adapter.validate_python(value) is value
        back = adapter.validate_json(adapter.dump_json(value))
        assert (type(back), back) == (type(value), value)
    assert kindness["kind"] == 0.9
    assert "kind" not in D[0]


def test_a_discriminated_union_maps_each_kind_to_a_named_schema():
    union = Annotated[Distribution[Color] | IndependentScores[Color], Field(discriminator="kind")]
    assert TypeAdapter(union).json_schema()["discriminator"]["mapping"] == {
        "distribution": "#/$defs/Distribution_Color_",
        "independent_scores": "#/$defs/IndependentScores_Color_",
    }


def test_fields_with_other_labels_do_not_share_a_schema():
    class Two(BaseModel):
        first: Distribution[Literal["a", "b"]]
        second: Distribution[Literal["c", "d"]]

    good = {"first": table([[1, 0]], ["a", "b"]), "second": table([[1, 0]], ["c", "d"])}
    jsonschema.validate(read(Two, good).model_dump(), Two.model_json_schema())
    assert refusal(Two, good | {"second": good["first"]})["loc"][0] == "second"


def test_generic_models_and_model_settings_leave_the_contract_alone():
    T = TypeVar("T")

    class Box(BaseModel, Generic[T]):
        model_config = ConfigDict(str_to_upper=True, use_enum_values=True, strict=True)
        p: Distribution[T]

    assert read(Box[Color], {"p": table(P3, ["red", "green", "blue"])}).p.classes == (*Color,)
    assert read(Box, {"p": table(P3)}).p == D


@pytest.mark.parametrize(
    ("annotation", "payload"),
    [
        (Distribution[Level], table([[0.5, 0.5]], ["low", "mid"])),
        (Distribution[Level], table(P3, ["low", "mid", "top"])),
        (Distribution[Level], table(P3, ["low", "mid", "mid"])),
        (Distribution[Level], table([[0.5, 0.5]])),
        (Distribution[Level], table([[1.2, -0.2, 0]])),
        (Distribution[Level], table(P3, kind="independent_scores")),
        (Distribution[Level], {"classes": LEVELS, "values": P3}),
        (Distribution[int], table(P3)),
        (Logits[Level], table([[0, "Infinity", 0]], kind="logits")),
        (DistributionRow[Color], {"kind": "distribution_row", "values": {"red": 1, "blue": 0}}),
        (ScoresRow[int], {"kind": "scores_row", "values": {"one": 1}}),
        (Costs[str, Color], {"kind": "costs", "by_action": {"go": {"red": 1}}}),
    ],
)
def test_the_json_schema_refuses_what_validation_refuses(annotation, payload):
    schema = TypeAdapter(annotation).json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    assert not jsonschema.Draft202012Validator(schema).is_valid(payload)
    refusal(annotation, payload)


def keyed(values, kind="scores_row", **more):
    return {"kind": kind, "values": values, **more}


def scores(values, classes=("a",), **more):
    return table(values, list(classes), "independent_scores", **more)


@pytest.mark.parametrize(
    ("annotation", "payload"),
    [
        (Distribution, P3),
        (Distribution, table(P3, extra=1)),
        (Distribution, table([], [])),
        (Distribution, table([[1]], "a")),
        (Distribution, table([[1]], [None])),
        (Distribution, table("rows")),
        (Distribution, table([1])),
        (Distribution[Level], table([[1, 0, 0, 0]])),
        (Distribution, table([[1, 0]], [0, 1], log_values=[[0, "Infinity"]])),
        (Distribution, table([[1, 0]], [0, 1], log_values=[[0, None]])),
        (Distribution, table([[1, 0]], [0, 1], log_values="logs")),
        (IndependentScores, scores([[1.5]])),
        (IndependentScores, scores([[-0.5]])),
        (IndependentScores, scores([["0.5"]])),
        (Logits, table([[0, None, 0]], kind="logits")),
        (ScoresRow, keyed({})),
        (ScoresRow, keyed([0.5])),
        (ScoresRow, keyed({"a": 1.5})),
        (ScoresRow[Literal["a"]], keyed([0.5])),
        (ScoresRow[Literal["a"]], keyed({"a": 1, "b": 1})),
        (ScoresRow[bool], keyed({"yes": 1})),
        (ScoresRow[bool], keyed({"1": 1})),
        (ScoresRow[int], keyed({"true": 1})),
        (ScoresRow[int | Literal["other"]], keyed({"one": 1})),
        (Costs, {"kind": "costs", "by_action": {"go": {"a": "1"}}}),
    ],
)
def test_the_json_schema_and_validation_refuse_the_same_shapes(annotation, payload):
    schema = TypeAdapter(annotation).json_schema()
    assert not jsonschema.Draft202012Validator(schema).is_valid(payload)
    assert refusal(annotation, payload)["input"] == "<omitted>"


@pytest.mark.parametrize(
    ("labels", "values", "classes"),
    [
        (str, {"true": 1}, ["true"]),
        (bool, {"true": 1, "false": 0}, [True, False]),
        (int | Literal["other"], {"other": 1}, ["other"]),
        (int | Literal["other", "none"], {"7": 1}, [7]),
        (str | Color, {"red": 1}, [RED]),
        (Rank, {"5": 1, "2": 0}, list(Rank)),
    ],
)
def test_keys_alone_spell_labels_that_the_type_can_tell_apart(labels, values, classes):
    adapter, row = TypeAdapter(ScoresRow[labels]), read(ScoresRow[labels], keyed(values))
    assert repr(list(row)) == repr(classes)
    assert adapter.dump_python(row) == keyed(values)
    jsonschema.validate(keyed(values), adapter.json_schema())
    whole = TypeAdapter(IndependentScores[labels])
    text = whole.dump_json(row.to_table())
    jsonschema.validate(json.loads(text), whole.json_schema())
    assert repr(list(whole.validate_json(text).classes)) == repr(classes)


def test_the_json_schema_gives_generators_a_name_and_plain_label_types():
    schema = TypeAdapter(Distribution[Level]).json_schema()
    assert schema["title"] == "Distribution"
    assert schema["description"].startswith("Probabilities of exclusive classes.")
    assert schema["properties"]["classes"] == {
        "type": "array",
        "items": {"type": "string", "enum": LEVELS},
        "minItems": 3,
        "maxItems": 3,
        "uniqueItems": True,
    }


def test_a_payload_from_python_may_hold_labels_as_they_are():
    for labels, classes in [(Color, list(Color)), (int, [2, 0, 1])]:
        payload = keyed(dict(zip(classes, P3[0], strict=True)), "distribution_row")
        row = TypeAdapter(DistributionRow[labels]).validate_python(payload)
        assert row == Distribution(P3, classes)[0]
    with pytest.raises(ValidationError, match="give exactly '1'"):
        TypeAdapter(ScoresRow).validate_python(keyed({1: 0.5, "1": 0.5}, classes=[1]))


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (Costs[str, Color], Costs(by_action={"go": {"a": 1}})),
        (Costs[int, str], Costs(by_action={"go": {"a": 1}})),
        (Costs[str, str], Costs(by_action={"go": {"a": 1}, 7: {"a": 1}})),
        (ScoresRow[int], ScoresRow({"a": 1})),
        (ScoresRow[int], ScoresRow({True: 1})),
        (ScoresRow[Rank], ScoresRow({5: 1, 2: 1})),
    ],
)
def test_rows_and_costs_must_have_the_labels_of_their_field_too(annotation, value):
    with pytest.raises(ValidationError, match="Unknown"):
        TypeAdapter(annotation).validate_python(value)


@pytest.mark.parametrize("labels", [Literal[1, "1"], Color | Literal["red"]])
def test_a_label_type_whose_labels_look_alike_is_refused(labels):
    with pytest.raises(WrongKindError, match="look alike in JSON"):
        TypeAdapter(Distribution[labels])


def test_one_row_is_checked_as_strictly_as_many():
    assert refusal(Distribution, scores([[1.0]]))["type"] == "wrong_kind"
    for cell in (INF, NAN):
        error = refusal(Logits, table([[0.0, cell, 0.0]], kind="logits"))
        assert (error["type"], error["loc"]) == ("broken_contract", ("values", 0))
    assert read(IndependentScores, scores([[0.99999]])).values.tolist() == [[0.99999]]
    assert not read(Distribution, table([[0.99999]], ["a"])).values.flags.writeable
    row = keyed({"a": 0.5}, "distribution_row")
    assert refusal(DistributionRow, row)["loc"] == ("values",)


@pytest.mark.parametrize(
    ("kind", "field", "value", "near", "far"),
    [
        (Distribution, "log_values", 0.5, np.log(0.5) + 1e-15, np.log(0.5) + 1e-7),
        (Distribution, "log_values", 0.0, -800, -700),
        (IndependentScores, "log_odds", 0.5, 1e-15, 1e-7),
        (IndependentScores, "log_odds", 0.0, -800, -700),
        (PairwiseScores, "log_odds", 0.5, 1e-15, 1e-7),
        (PairwiseScores, "log_odds", 0.0, -800, -700),
    ],
)
def test_logs_must_agree_to_rounding_however_small_the_value(kind, field, value, near, far):
    def payload(log):
        if kind is Distribution:
            values, logs = [value, 1 - value], [np.log1p(-value)]
        else:
            values, logs = [value], []
        classes = ["a"] if kind is IndependentScores else ["a", "b"]
        rows = [[near, *logs], [log, *logs]]
        return table([values] * 2, classes, kind.kind, **{field: rows})

    assert read(kind, payload(near)).values[1, 0] == value
    assert refusal(kind, payload(far))["loc"] == (field, 1)


def test_a_log_that_disagrees_deep_in_a_large_table_is_placed():
    payload = scores([[0.5]] * 33_001, log_odds=[[0]] * 33_000 + [[1]])
    assert refusal(IndependentScores, payload)["loc"] == ("log_odds", 33_000)


@pytest.mark.parametrize(("column", "pair"), list(enumerate(combinations("abcd", 2))))
def test_a_bad_cell_is_named_by_its_pair(column, pair):
    row = [None if k == column else 0.5 for k in range(6)]
    message = refusal(PairwiseScores, table([row], list("abcd"), "pairwise_scores"))["msg"]
    assert f"pair {pair[0]!r} vs {pair[1]!r} is null" in message
    assert '"-Infinity"' in message


@pytest.mark.parametrize(
    ("cell", "shown"),
    [
        (True, "true"),
        ({}, "an object"),
        (10**400, "a huge integer"),
        (-(10**400), "a huge integer"),
    ],
    ids=["true", "object", "huge", "minus huge"],
)
def test_a_cell_that_is_no_number_is_described_briefly(cell, shown):
    assert f"is {shown}: give" in refusal(IndependentScores, scores([[cell]]))["msg"]


def test_a_long_message_keeps_its_start_and_its_remedy():
    label = "x" * 5000
    error = refusal(ScoresRow, keyed({label: None}))
    assert error["msg"].startswith("class 'xxx")
    assert error["msg"].endswith('write -inf as "-Infinity".')
    assert max(len(error["msg"]), len(error["loc"][1])) < 1100


def test_an_instance_of_another_kind_is_told_the_way_across():
    with pytest.raises(ValidationError, match="JointCalibration"):
        TypeAdapter(Distribution).validate_python(SCORES)
    assert '"kind": "distribution"' in refusal(Distribution, P3)["msg"]
    assert refusal(Logits, scores([[1]]))["msg"].endswith("1.33 or 0.35.")


def test_tolerance_reaches_into_a_union_and_leaves_other_members_alone():
    inner = Annotated[Distribution, Field(description="shares")]
    union = Annotated[inner | IndependentScores | Costs | list[int], Tolerance(0.015)]
    np.testing.assert_allclose(read(union, table([[0.33] * 3])).values, 1 / 3)
    assert read(union, scores([[0.99]])).values.tolist() == [[0.99]]
    with pytest.raises(ValidationError, match="Expected kind"):
        read(union, table(P3, kind=[]))


def test_the_size_limit_holds_for_costs_and_on_the_way_out(monkeypatch):
    payload, large = TypeAdapter(Costs).dump_python(COSTS), D[[0] * 2000]
    monkeypatch.setattr("sumtoone.contracts.wire.faults.MAX_CELLS", 6)
    assert round_trip(Distribution, D[:2]) == D[:2]
    monkeypatch.setattr("sumtoone.contracts.wire.faults.MAX_CELLS", 5)
    assert "2 x 3 is past the limit" in refusal(Costs, payload)["msg"]
    for annotation, value in [(Costs, COSTS), (Distribution, large)]:
        with pytest.raises(PydanticSerializationError, match="past the limit"):
            TypeAdapter(annotation).dump_json(value)


def test_the_label_limit_holds_for_keys_and_on_the_way_out(monkeypatch):
    monkeypatch.setattr("sumtoone.contracts.wire.labels.MAX_LABELS", 2)
    assert len(read(ScoresRow, keyed({"a": 1, "b": 1}))) == 2
    assert "3 labels are past" in refusal(ScoresRow, keyed(dict(SCORES[0])))["msg"]
    with pytest.raises(PydanticSerializationError, match="3 labels are past"):
        TypeAdapter(Distribution).dump_json(D)


def test_pairwise_scores_are_bounded_and_carry_saturated_margins():
    margins = PairwiseScores.from_log_odds([[50]], ["a", "b"])
    payload = table([[1]], ["a", "b"], "pairwise_scores", log_odds=[[50]])
    assert TypeAdapter(PairwiseScores).dump_python(margins) == payload
    error = refusal(PairwiseScores, table([[1.5]], ["a", "b"], "pairwise_scores"))
    assert "lies in [0, 1]" in error["msg"]


def test_a_tolerance_cannot_be_widened_after_its_check():
    with pytest.raises(AttributeError, match="miss"):
        Tolerance(0.01).miss = 0.3


def test_logs_are_sent_only_where_the_values_would_lose_an_answer():
    for value in (
        softmax(Logits([[1, 2, 3], [0, -INF, 0]], LEVELS)),
        softmax(Logits([[0, -800, 0], [0, 0, 0]], LEVELS))[1:],
        IndependentScores.from_log_odds([[-INF, 2, INF]], LEVELS),
    ):
        assert TypeAdapter(type(value)).dump_python(value).keys() == {"kind", "classes", "values"}


def test_keys_keep_their_case():
    row = ScoresRow({"Cat": 0.5, "cat": 0.25})
    assert TypeAdapter(ScoresRow[str]).dump_python(row) == keyed({"Cat": 0.5, "cat": 0.25})


def test_a_listed_integer_is_not_spelled_as_text_in_a_list():
    error = refusal(Distribution[Literal[0, 1]], table([[1, 0]], ["0", "1"]))
    assert "Unknown class '0'" in error["msg"]


@pytest.mark.parametrize("label", [1, "a", True])
def test_a_label_type_may_list_labels_of_several_types(label):
    adapter = TypeAdapter(IndependentScores[bool | Literal[1, "a"]])
    payload = scores([[0]], [label], log_odds=[["-Infinity"]])
    jsonschema.validate(payload, adapter.json_schema())
    assert adapter.validate_python(payload) == IndependentScores([[0]], [label])


def test_keys_from_python_may_be_integers_beside_listed_labels():
    rows = TypeAdapter(ScoresRow[int | Literal["other"]])
    assert rows.validate_python(keyed({7: 0.5})) == ScoresRow({7: 0.5})


def test_a_log_that_overflows_is_refused_like_any_other():
    error = refusal(Distribution, table([[1, 0]], [0, 1], log_values=[[0, 1000]]))
    assert error["loc"] == ("log_values", 0)

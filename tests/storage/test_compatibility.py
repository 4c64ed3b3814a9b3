"""What users have stored must open in every later release."""

import json
from dataclasses import is_dataclass

import pytest

import sumtoone
from sumtoone.contracts.kinds import Prediction
from sumtoone.storage.kinds import KINDS, NAMES, field_names
from tests.storage.samples import FIXTURES, annotation, answers, samples
from tests.support.fixtures import three

# Add to this, and never change what is in it. A new field needs a default for older files.
TABLE = "classes values log_scale"
LINEAR_LEARNER = "penalty standardize reference solver require_convergence"
STORED_FIELDS = {
    "distribution": TABLE,
    "distribution_row": TABLE,
    "independent_scores": TABLE,
    "scores_row": TABLE,
    "logits": TABLE,
    "pairwise_scores": TABLE,
    "costs": "actions classes values",
    "softmax_regression": LINEAR_LEARNER,
    "binary_logistic": LINEAR_LEARNER,
    "l2": "strength seed",
    "l1": "strength seed",
    "elastic_net": "strength seed mix",
    "inference": "rows null_loss redundant standard_errors",
    "gradient_ascent": "step passes",
    "softmax_model": (
        "classes feature_names reference report history path slopes biases origin inference"
    ),
    "fit_report": "status iterations strength objective message",
    "fit_history": "loss slope_norm accuracy",
    "penalty_path": "strengths log_loss standard_error nonzero",
    "one_vs_rest": "learner",
    "one_vs_rest_model": "classes models feature_names feature_count learner",
    "one_vs_one": "learner",
    "one_vs_one_model": "classes models feature_names feature_count",
    "multi_label": "learner",
    "multi_label_model": "classes models feature_names feature_count cutoffs",
    "temperature_scaling": "bias",
    "vector_scaling": "strength",
    "matrix_scaling": "strength",
    "dirichlet_calibration": "strength",
    "auto_calibration": "candidates seed",
    "platt_scaling": "",
    "isotonic_calibration": "",
    "joint_calibration": "strength",
    "fitted_temperature": "classes report temperature biases log_floor",
    "fitted_scaling": "classes report temperature smoothing slopes biases log_floor",
    "fitted_blend": "classes report chosen parts shares log_floor unseen fallback",
    "fitted_platt": "classes report pairwise slopes origins levels lowest highest",
    "fitted_isotonic": "classes report pairwise knots levels ends",
    "fitted_joint": "classes report temperature smoothing origin slopes biases lowest highest",
    "calibration_report": "status iterations rows score before after in_sample message",
    "calibrated": "learner calibrator holdout seed",
    "calibrated_model": "model calibrator",
}


def test_the_stored_kinds_and_fields_are_as_pinned():
    found = {name: set(field_names(kind)) for name, kind in KINDS.items()}
    assert found == {name: set(fields.split()) for name, fields in STORED_FIELDS.items()}


def test_every_public_table_model_learner_and_calibrator_is_storable():
    public = [getattr(sumtoone, name) for name in sumtoone.__all__ if name[0].isupper()]
    wanted = {
        kind
        for kind in public
        if issubclass(kind, Prediction)
        or (
            not getattr(kind, "_is_protocol", False)
            and any(hasattr(kind, verb) for verb in ("fit", "predict", "apply"))
        )
        or (is_dataclass(kind) and hasattr(kind, "strength"))
    }
    assert sumtoone.SoftmaxModel in wanted
    assert not wanted - set(NAMES)


def test_every_kind_has_a_sample():
    assert {name: type(thing) for name, thing in samples().items()} == KINDS


@pytest.mark.parametrize("name", KINDS)
def test_a_file_from_the_first_release_of_its_kind_gives_the_same_answers(name, tmp_path):
    path = FIXTURES / f"{name}.sumtoone"
    thing = sumtoone.load(path, annotation(samples()[name]))
    text, numbers = json.loads(path.with_suffix(".json").read_text())
    # Exponentials differ in the last bit between processors.
    assert answers(thing) == (text, pytest.approx(numbers, rel=1e-12))
    sumtoone.save(thing, tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == path.read_bytes()


def test_a_summary_survives(tmp_path):
    model = sumtoone.SoftmaxRegression(None).fit(*three(0, 1))
    sumtoone.save(model, tmp_path / "model")
    assert repr(sumtoone.load(tmp_path / "model", sumtoone.SoftmaxModel).summary()) == repr(
        model.summary()
    )

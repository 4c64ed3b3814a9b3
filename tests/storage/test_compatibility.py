"""What users have stored must open in every later release."""

from dataclasses import is_dataclass

import sumtoone
from sumtoone.contracts.kinds import Prediction
from sumtoone.storage.kinds import KINDS, NAMES, field_names
from tests.storage.samples import samples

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
    "gradient_ascent": "step passes",
    "softmax_model": "classes feature_names reference report history path slopes biases origin",
    "fit_report": "status iterations strength objective message",
    "fit_history": "loss slope_norm accuracy",
    "penalty_path": "strengths log_loss standard_error nonzero",
    "one_vs_rest": "learner",
    "one_vs_rest_model": "classes models feature_names feature_count learner",
    "one_vs_one": "learner",
    "one_vs_one_model": "classes models feature_names feature_count",
    "multi_label": "learner",
    "multi_label_model": "classes models feature_names feature_count cutoffs",
}


def test_the_stored_kinds_and_fields_are_as_pinned():
    found = {name: set(field_names(kind)) for name, kind in KINDS.items()}
    assert found == {name: set(fields.split()) for name, fields in STORED_FIELDS.items()}


def test_every_public_table_model_learner_and_calibrator_is_storable():
    public = [value for value in vars(sumtoone).values() if isinstance(value, type)]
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

"""Every kind that a file may hold, by its name in the file, and the fields that it stores.

These names and fields are the file format. Never rename or remove one, and give a new field a
default that means what files without it meant.
"""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeAlias

from sumtoone import calibration, contracts, linear, reductions
from sumtoone.contracts.classes import Classes
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.rows import Row
from sumtoone.contracts.table import Table
from sumtoone.decisions import Costs
from sumtoone.errors import ContractError
from sumtoone.linear.inference import Inference

Storable: TypeAlias = Record | Table[Any] | Row[Any] | Costs[Any, Any]

KINDS: dict[str, type[Storable]] = {
    "distribution": contracts.Distribution,
    "distribution_row": contracts.DistributionRow,
    "independent_scores": contracts.IndependentScores,
    "scores_row": contracts.ScoresRow,
    "logits": contracts.Logits,
    "pairwise_scores": contracts.PairwiseScores,
    "costs": Costs,
    "softmax_regression": linear.SoftmaxRegression,
    "binary_logistic": linear.BinaryLogistic,
    "l2": linear.L2,
    "l1": linear.L1,
    "elastic_net": linear.ElasticNet,
    "gradient_ascent": linear.GradientAscent,
    "softmax_model": linear.SoftmaxModel,
    "fit_report": linear.FitReport,
    "fit_history": linear.FitHistory,
    "penalty_path": linear.PenaltyPath,
    "inference": Inference,
    "one_vs_rest": reductions.OneVsRest,
    "one_vs_rest_model": reductions.OneVsRestModel,
    "one_vs_one": reductions.OneVsOne,
    "one_vs_one_model": reductions.OneVsOneModel,
    "multi_label": reductions.MultiLabel,
    "multi_label_model": reductions.MultiLabelModel,
    "temperature_scaling": calibration.TemperatureScaling,
    "vector_scaling": calibration.VectorScaling,
    "matrix_scaling": calibration.MatrixScaling,
    "dirichlet_calibration": calibration.DirichletCalibration,
    "auto_calibration": calibration.AutoCalibration,
    "platt_scaling": calibration.PlattScaling,
    "isotonic_calibration": calibration.IsotonicCalibration,
    "joint_calibration": calibration.JointCalibration,
    "fitted_temperature": calibration.FittedTemperature,
    "fitted_scaling": calibration.FittedScaling,
    "fitted_blend": calibration.FittedBlend,
    "fitted_platt": calibration.FittedPlatt,
    "fitted_isotonic": calibration.FittedIsotonic,
    "fitted_joint": calibration.FittedJoint,
    "calibration_report": calibration.CalibrationReport,
    "calibrated": calibration.Calibrated,
    "calibrated_model": calibration.CalibratedModel,
}
NAMES: dict[type, str] = {kind: name for name, kind in KINDS.items()}


def field_names(kind: type[Any]) -> tuple[str, ...]:
    """The fields that a kind stores."""
    if issubclass(kind, Table | Row):
        return "classes", "values", "log_scale"
    if kind is Costs:
        return "actions", "classes", "values"
    return tuple(field.name for field in fields(kind) if field.init)


def take_apart(thing: object) -> dict[str, object]:
    """The stored fields of a table, row, Costs or dataclass."""
    table = thing._table if isinstance(thing, Row) else thing
    if isinstance(table, Table):
        logs = None if table._exact is None else table._log_scale()
        return {"classes": table.classes, "values": table.values, "log_scale": logs}
    return {name: getattr(thing, name) for name in field_names(type(thing))}


def put_together(kind: type[Any], given: Mapping[str, Any]) -> object:
    """Build through the constructor, which validates every field again."""
    if issubclass(kind, Row):
        table: Any = put_together(vars(kind)["_table_class"], given)
        if len(table) != 1:
            raise ContractError(f"A row is one row, not {len(table)}.")
        return kind._over(table)
    if issubclass(kind, Table):
        return kind._restore(given["values"], given["classes"], given["log_scale"])
    if kind is Costs:
        # As keys of a dict, repeated labels would pass unseen.
        actions = Classes(given["actions"], noun="action", mixed=True).labels
        classes = Classes(given["classes"]).labels
        rows = [dict(zip(classes, row, strict=True)) for row in given["values"].tolist()]
        return Costs(by_action=dict(zip(actions, rows, strict=True)))
    return kind(**given)

"""Typed probability contracts: fit, evaluate, calibrate, decide and serve multiclass models."""

from importlib import import_module
from typing import TYPE_CHECKING

from sumtoone.contracts import (
    Distribution,
    DistributionRow,
    IndependentScores,
    Logits,
    PairwiseScores,
    ScoresRow,
    Tolerance,
    assume_distribution,
    softmax,
)
from sumtoone.errors import ContractError, ConvergenceError, SumToOneError, WrongKindError

if TYPE_CHECKING:
    from sumtoone.calibration import (
        AutoCalibration,
        Calibrated,
        CalibratedModel,
        CalibrationReport,
        DirichletCalibration,
        FittedBlend,
        FittedIsotonic,
        FittedJoint,
        FittedPlatt,
        FittedScaling,
        FittedTemperature,
        IsotonicCalibration,
        JointCalibration,
        MatrixScaling,
        PlattScaling,
        TemperatureScaling,
        VectorScaling,
    )
    from sumtoone.decisions import (
        Costs,
        ExpectedCosts,
        decide,
        expected_cost,
        realized_cost,
        sample,
    )
    from sumtoone.evaluation import (
        ClassResult,
        ClassResults,
        Comparison,
        Estimate,
        Evaluation,
        evaluate,
    )
    from sumtoone.linear import (
        L1,
        L2,
        BinaryLogistic,
        Boundary,
        ElasticNet,
        FitHistory,
        FitReport,
        GradientAscent,
        PenaltyPath,
        SoftmaxModel,
        SoftmaxRegression,
        Summary,
    )
    from sumtoone.metrics import (
        Reliability,
        accuracy,
        binary_log_loss,
        brier_score,
        calibration_error,
        cost_thresholds,
        entropy,
        f1_thresholds,
        hamming_loss,
        log_loss,
        macro_f1,
        micro_f1,
        per_class_calibration_error,
        per_class_reliability,
        reliability,
        top_k_accuracy,
    )
    from sumtoone.reductions import (
        BinaryLearner,
        BinaryPredictor,
        MultiLabel,
        MultiLabelModel,
        OneVsOne,
        OneVsOneModel,
        OneVsRest,
        OneVsRestModel,
        couple,
    )
    from sumtoone.storage import load, save
else:
    # The other packages load on first use, so a service that only validates tables starts quickly.
    _LAZY = ("decisions", "metrics", "evaluation", "linear", "reductions", "calibration", "storage")

    def __getattr__(name):
        for package in _LAZY if name in __all__ else ():
            module = import_module(f"sumtoone.{package}")
            if name in module.__all__:
                globals()[name] = value = getattr(module, name)
                return value
        raise AttributeError(f"module 'sumtoone' has no attribute {name!r}")

    def __dir__():
        return [*__all__, *(name for name in globals() if name.startswith("__"))]


__all__ = [
    "L1",
    "L2",
    "AutoCalibration",
    "BinaryLearner",
    "BinaryLogistic",
    "BinaryPredictor",
    "Boundary",
    "Calibrated",
    "CalibratedModel",
    "CalibrationReport",
    "ClassResult",
    "ClassResults",
    "Comparison",
    "ContractError",
    "ConvergenceError",
    "Costs",
    "DirichletCalibration",
    "Distribution",
    "DistributionRow",
    "ElasticNet",
    "Estimate",
    "Evaluation",
    "ExpectedCosts",
    "FitHistory",
    "FitReport",
    "FittedBlend",
    "FittedIsotonic",
    "FittedJoint",
    "FittedPlatt",
    "FittedScaling",
    "FittedTemperature",
    "GradientAscent",
    "IndependentScores",
    "IsotonicCalibration",
    "JointCalibration",
    "Logits",
    "MatrixScaling",
    "MultiLabel",
    "MultiLabelModel",
    "OneVsOne",
    "OneVsOneModel",
    "OneVsRest",
    "OneVsRestModel",
    "PairwiseScores",
    "PenaltyPath",
    "PlattScaling",
    "Reliability",
    "ScoresRow",
    "SoftmaxModel",
    "SoftmaxRegression",
    "SumToOneError",
    "Summary",
    "TemperatureScaling",
    "Tolerance",
    "VectorScaling",
    "WrongKindError",
    "accuracy",
    "assume_distribution",
    "binary_log_loss",
    "brier_score",
    "calibration_error",
    "cost_thresholds",
    "couple",
    "decide",
    "entropy",
    "evaluate",
    "expected_cost",
    "f1_thresholds",
    "hamming_loss",
    "load",
    "log_loss",
    "macro_f1",
    "micro_f1",
    "per_class_calibration_error",
    "per_class_reliability",
    "realized_cost",
    "reliability",
    "sample",
    "save",
    "softmax",
    "top_k_accuracy",
]

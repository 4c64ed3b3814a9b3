"""Repairing probabilities."""

from sumtoone.calibration.auto import AutoCalibration, FittedBlend
from sumtoone.calibration.calibrated import Calibrated, CalibratedModel
from sumtoone.calibration.isotonic import FittedIsotonic, IsotonicCalibration
from sumtoone.calibration.joint import FittedJoint, JointCalibration
from sumtoone.calibration.platt import FittedPlatt, PlattScaling
from sumtoone.calibration.report import CalibrationReport
from sumtoone.calibration.scaling import (
    DirichletCalibration,
    FittedScaling,
    MatrixScaling,
    VectorScaling,
)
from sumtoone.calibration.temperature import FittedTemperature, TemperatureScaling

__all__ = [
    "AutoCalibration",
    "Calibrated",
    "CalibratedModel",
    "CalibrationReport",
    "DirichletCalibration",
    "FittedBlend",
    "FittedIsotonic",
    "FittedJoint",
    "FittedPlatt",
    "FittedScaling",
    "FittedTemperature",
    "IsotonicCalibration",
    "JointCalibration",
    "MatrixScaling",
    "PlattScaling",
    "TemperatureScaling",
    "VectorScaling",
]

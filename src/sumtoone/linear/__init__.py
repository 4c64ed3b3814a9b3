"""Softmax and binary logistic regression."""

from sumtoone.linear.ascent import GradientAscent
from sumtoone.linear.boundary import Boundary
from sumtoone.linear.learners import BinaryLogistic, SoftmaxRegression
from sumtoone.linear.model import SoftmaxModel
from sumtoone.linear.penalties import L1, L2, ElasticNet
from sumtoone.linear.report import FitHistory, FitReport, PenaltyPath
from sumtoone.linear.summary import Summary

__all__ = [
    "L1",
    "L2",
    "BinaryLogistic",
    "Boundary",
    "ElasticNet",
    "FitHistory",
    "FitReport",
    "GradientAscent",
    "PenaltyPath",
    "SoftmaxModel",
    "SoftmaxRegression",
    "Summary",
]

"""Typed probability contracts: fit, evaluate, calibrate, decide and serve multiclass models."""

# ruff: noqa: F403
from sumtoone.calibration import *
from sumtoone.contracts import *
from sumtoone.decisions import *
from sumtoone.errors import *
from sumtoone.evaluation import *
from sumtoone.linear import *
from sumtoone.metrics import *
from sumtoone.reductions import *
from sumtoone.storage import *

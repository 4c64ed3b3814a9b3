"""The one-call audit of a Distribution, and comparisons of two."""

from sumtoone.evaluation.audit import evaluate
from sumtoone.evaluation.by_class import ClassResult, ClassResults
from sumtoone.evaluation.comparison import Comparison
from sumtoone.evaluation.estimates import Estimate
from sumtoone.evaluation.report import Evaluation

__all__ = ["ClassResult", "ClassResults", "Comparison", "Estimate", "Evaluation", "evaluate"]

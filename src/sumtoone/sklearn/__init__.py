"""Models from scikit-learn, XGBoost and LightGBM under the contract, and ours under their API."""

try:
    import sklearn  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "sumtoone.sklearn needs scikit-learn: pip install 'sumtoone[sklearn]'.", name=error.name
    ) from error

from sumtoone.sklearn.classifier import SoftmaxClassifier
from sumtoone.sklearn.learner import EstimatorLearner, binary_learner
from sumtoone.sklearn.models import DistributionModel, ScoresModel, distribution_model, scores_model

__all__ = [
    "DistributionModel",
    "EstimatorLearner",
    "ScoresModel",
    "SoftmaxClassifier",
    "binary_learner",
    "distribution_model",
    "scores_model",
]

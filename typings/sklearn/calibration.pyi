from typing import Literal

from sklearn.base import BaseEstimator, ClassifierMixin

class CalibratedClassifierCV(ClassifierMixin, BaseEstimator):
    def __init__(
        self,
        estimator: object = None,
        *,
        method: str = "sigmoid",
        cv: object = None,
        n_jobs: int | None = None,
        ensemble: bool | Literal["auto"] = "auto",
    ) -> None: ...

"""How well thresholded scores match sets of labels."""

from collections.abc import Mapping
from collections.abc import Set as AbstractSet

import numpy as np

from sumtoone.contracts.inputs import Weights
from sumtoone.contracts.kinds import require_kind
from sumtoone.contracts.labels import L
from sumtoone.contracts.scores import IndependentScores
from sumtoone.errors import ContractError, WrongKindError
from sumtoone.metrics.averages import row_weights
from sumtoone.metrics.label_sets import LabelSets, read_label_sets
from sumtoone.numerics.arrays import Floats, Mask, row_blocks


def hamming_loss(
    scores: IndependentScores[L],
    label_sets: LabelSets[L],
    *,
    threshold: float | Mapping[L, float] = 0.5,
    weights: Weights | None = None,
) -> float:
    """The share of all n x K yes/no answers that `scores.above(threshold)` gets wrong."""
    _, wrong = _hits_and_errors(scores, label_sets, threshold, weights, "hamming_loss")
    return float(wrong.mean())


def micro_f1(
    scores: IndependentScores[L],
    label_sets: LabelSets[L],
    *,
    threshold: float | Mapping[L, float] = 0.5,
    weights: Weights | None = None,
) -> float:
    """F1 of `scores.above(threshold)` with all labels pooled, so common labels count most."""
    hits, wrong = _hits_and_errors(scores, label_sets, threshold, weights, "micro_f1")
    return _mean_f1(hits.sum(keepdims=True), wrong.sum(keepdims=True))


def macro_f1(
    scores: IndependentScores[L],
    label_sets: LabelSets[L],
    *,
    threshold: float | Mapping[L, float] = 0.5,
    weights: Weights | None = None,
) -> float:
    """The mean of each label's F1 for `scores.above(threshold)`, so all labels count alike.

    A label that is neither true nor predicted in any row has no F1, and is left out.
    """
    return _mean_f1(*_hits_and_errors(scores, label_sets, threshold, weights, "macro_f1"))


def require_scores(scores: object, caller: str) -> None:
    """Refuse anything but IndependentScores."""
    if isinstance(scores, list) and scores and isinstance(scores[0], AbstractSet):
        raise WrongKindError(
            f"{caller} needs IndependentScores first, not sets of labels, which do not say what "
            "other labels there are: pass model.predict(X), then the true sets."
        )
    require_kind(scores, IndependentScores, caller)


def read_answers(
    scores: IndependentScores[L], label_sets: LabelSets[L], weights: Weights | None, caller: str
) -> tuple[Mask, Floats]:
    """The true answer for each cell of the scores, and each row's weight."""
    require_scores(scores, caller)
    shares = row_weights(weights, len(scores), label_sets, caller)
    truth = read_label_sets(label_sets, scores._classes, len(scores))
    return truth, np.ones(len(scores)) if shares is None else shares


def _hits_and_errors(
    scores: IndependentScores[L],
    label_sets: LabelSets[L],
    threshold: float | Mapping[L, float],
    weights: Weights | None,
    caller: str,
) -> tuple[Floats, Floats]:
    """For each label, the share of rows that rightly get it, and the share answered wrongly."""
    truth, shares = read_answers(scores, label_sets, weights, caller)
    said = scores._reaches(threshold)
    hits, wrong = np.zeros((2, truth.shape[1]))
    for rows in row_blocks(*truth.shape):
        hits += shares[rows] @ (said[rows] & truth[rows])
        wrong += shares[rows] @ (said[rows] != truth[rows])
    return hits / shares.sum(), wrong / shares.sum()


def _mean_f1(hits: Floats, wrong: Floats) -> float:
    seen = hits + wrong > 0
    if not seen.any():
        raise ContractError(
            "F1 is 0 / 0 here, since no row has a label and none is predicted: give rows that "
            "have labels, or use hamming_loss."
        )
    return float(np.mean(2 * hits[seen] / (2 * hits[seen] + wrong[seen])))

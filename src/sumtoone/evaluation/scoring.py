"""Each row's part in every measure of an evaluation."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sumtoone.contracts.distribution import Distribution
from sumtoone.contracts.labels import L
from sumtoone.decisions.choice import decide
from sumtoone.decisions.costs import Costs
from sumtoone.metrics.calibration import Binning, binned_top
from sumtoone.metrics.evidence import Evidence
from sumtoone.metrics.proper import true_logs
from sumtoone.numerics.arrays import Floats, Indices, row_blocks
from sumtoone.numerics.shares import squared_errors


@dataclass(frozen=True, eq=False)
class ScoredRows:
    """The rows of positive weight. Classes are numbered in canonical order."""

    numbers: Indices  # each row's place in the table
    weights: Floats
    variances: Floats
    truth: Indices
    top: Indices
    hits: Floats
    confidence: Floats
    bins: Indices
    losses: Floats
    squared_errors: Floats
    costs: Floats | None

    def fingerprint(self) -> bytes:
        """Equal for equal labels and weights, which is all that resampling depends on."""
        import hashlib

        digest = hashlib.sha256()
        for column in (self.numbers, self.truth, self.weights, self.variances):
            digest.update(np.ascontiguousarray(column).data)
        return digest.digest()


def score_rows(
    d: Distribution[L], evidence: Evidence, costs: Costs[Any, L] | None, bins: int, binning: Binning
) -> ScoredRows:
    """Score every row, and keep those of positive weight."""
    truth, order, weights = evidence.truth, d._classes.order, evidence.weights
    kept = slice(None) if weights.all() else weights > 0
    paid = None
    if costs is not None:
        actions = decide(d, costs)
        columns = costs._classes.encode(d.classes).take(truth)
        paid = costs._values[costs._actions.encode(actions), columns][kept]
    _, places, confidence, hits = zip(*binned_top(d, evidence, bins, binning)[1], strict=True)
    errors = [squared_errors(d._values[rows], truth[rows]) for rows in row_blocks(*d._values.shape)]
    canonical = np.arange(len(d._classes)) if order is None else order.argsort()
    return ScoredRows(
        numbers=np.arange(len(d))[kept],
        weights=weights[kept],
        variances=(weights if evidence.variances is None else evidence.variances)[kept],
        truth=canonical.take(truth[kept]),
        top=canonical.take(d._top_columns()[kept]),
        hits=np.concatenate(hits, dtype=np.float64)[kept],
        confidence=np.concatenate(confidence)[kept],
        bins=np.concatenate(places)[kept],
        losses=0.0 - true_logs(d, truth)[kept],
        squared_errors=np.concatenate(errors)[kept],
        costs=paid,
    )

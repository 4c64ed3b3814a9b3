"""Acting on probabilities."""

from sumtoone.decisions.choice import ExpectedCosts, decide, expected_cost, realized_cost
from sumtoone.decisions.costs import Costs
from sumtoone.decisions.sampling import sample

__all__ = ["Costs", "ExpectedCosts", "decide", "expected_cost", "realized_cost", "sample"]

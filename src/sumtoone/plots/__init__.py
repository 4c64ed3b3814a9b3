"""Pictures of predictions and models. Each function takes an optional `ax`, and returns it."""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "sumtoone.plots needs matplotlib: pip install 'sumtoone[plots]'.", name=error.name
    ) from error

from sumtoone.plots.fits import fit_history, penalty_path
from sumtoone.plots.regions import decision_map
from sumtoone.plots.reliability import reliability_diagram
from sumtoone.plots.totals import row_totals

__all__ = ["decision_map", "fit_history", "penalty_path", "reliability_diagram", "row_totals"]

"""What an unpenalised fit keeps for its summary, since a model holds no data."""

from dataclasses import dataclass

from sumtoone.contracts.display import counted
from sumtoone.contracts.inputs import is_real, whole_number
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError
from sumtoone.linear.report import own_array
from sumtoone.numerics.arrays import Floats


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Inference(Record):
    """The facts about the training rows that `SoftmaxModel.summary` needs.

    Attributes:
        rows: The total of the weights, or without weights the number of rows.
        null_loss: The mean log loss of a model with intercepts only.
        redundant: The columns that were left out, being constant or made of earlier ones.
        standard_errors: Terms x K x K, for the difference between each two classes' parameters.
            The terms are the other columns, then the intercept. None if the fit was too wide.
    """

    rows: float
    null_loss: float
    redundant: tuple[int, ...]
    standard_errors: Floats | None

    def __post_init__(self) -> None:
        if not all(is_real(value) and value > 0 for value in (self.rows, self.null_loss)):
            raise ContractError("An Inference's rows and null_loss are positive numbers.")
        if not isinstance(self.redundant, tuple):
            raise ContractError("An Inference's redundant columns are a tuple of column numbers.")
        columns = {whole_number(column, "A redundant column", 0) for column in self.redundant}
        self._settle(redundant=tuple(sorted(columns)))
        if self.standard_errors is not None:
            errors = own_array(self.standard_errors, "standard errors", (None, None, None))
            if (errors < 0).any():
                raise ContractError("Standard errors cannot be negative.")
            self._settle(standard_errors=errors)

    def require_fit(self, classes: int, width: int) -> None:
        """Refuse to belong to a model of another shape."""
        shape, errors = (width + 1 - len(self.redundant), classes, classes), self.standard_errors
        if max(self.redundant, default=-1) >= width or not (
            errors is None or errors.shape == shape
        ):
            raise ContractError(
                f"The Inference is not that of a model with {counted(width, 'feature')} and "
                f"{counted(classes, 'class')}."
            )

    def __repr__(self) -> str:
        return f"Inference: {self.rows:,.10g} rows. Read it with model.summary()."

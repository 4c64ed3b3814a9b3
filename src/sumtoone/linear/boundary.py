"""The plane on which a linear model is torn between two classes."""

from dataclasses import dataclass
from typing import Generic, final

from sumtoone.contracts.display import counted, label_name
from sumtoone.contracts.kinds import Record
from sumtoone.contracts.labels import L, show_label
from sumtoone.linear.features import column_name
from sumtoone.linear.report import own_array
from sumtoone.numerics.arrays import Floats

_SHOWN = 6  # terms in a repr


@final
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Boundary(Record, Generic[L]):
    """What `SoftmaxModel.boundary` returns: `X @ coefficients + intercept` is the log odds of the
    first class against the second, and 0 on the boundary. A third class may beat both there.

    Attributes:
        classes: The two classes.
        feature_names: The column names, if the model was fitted on a data frame.
        coefficients: One for each feature, in the units of X.
        intercept: The log odds where all features are 0.
    """

    classes: tuple[L, L]
    feature_names: tuple[str, ...] | None
    coefficients: Floats
    intercept: float

    def __post_init__(self) -> None:
        self._settle(coefficients=own_array(self.coefficients, "coefficients", (None,)))

    def __repr__(self) -> str:
        first, second = map(show_label, self.classes)
        terms = [f"{self.intercept:.4g}"]
        for column, slope in enumerate(self.coefficients[:_SHOWN]):
            name = label_name(column_name(self.feature_names, column))
            terms.append(f"{'-' if slope < 0 else '+'} {abs(slope):.4g} {name}")
        if (rest := len(self.coefficients) - _SHOWN) > 0:
            terms.append(f"+ {counted(rest, 'more term')}")
        return f"Boundary: {first} is likelier than {second} where\n{' '.join(terms)} > 0"

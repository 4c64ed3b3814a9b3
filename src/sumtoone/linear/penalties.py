"""Penalties on the coefficients. Intercepts are never penalised.

The objective is glmnet's:

    weighted mean log loss + strength * (mix * sum|W| + (1 - mix) / 2 * sum(W**2))
"""

from dataclasses import KW_ONLY, dataclass
from typing import TypeAlias

from sumtoone.contracts.inputs import is_real, whole_number
from sumtoone.contracts.kinds import Record
from sumtoone.errors import ContractError


@dataclass(frozen=True)
class _Penalty(Record):
    strength: float | None = None
    _: KW_ONLY
    seed: int = 0

    def __post_init__(self) -> None:
        self._settle(seed=whole_number(self.seed, "seed", 0))
        if self.strength is None:
            return
        if not (is_real(self.strength) and self.strength > 0):
            raise ContractError(
                f"A penalty's strength must be a positive number, not {self.strength!r}. Leave "
                "it out to have it cross-validated, or pass penalty=None for no penalty."
            )
        self._settle(strength=float(self.strength))


@dataclass(frozen=True)
class L2(_Penalty):
    """Ridge: shrinks all coefficients. scikit-learn's `C` is `1 / (n * strength)`.

    Attributes:
        strength: If left out, it is chosen by cross-validated log loss.
        seed: Fixes the folds of that cross-validation.
    """

    @property
    def mix(self) -> float:
        """The share of L1 in the penalty: none."""
        return 0.0


Penalty: TypeAlias = L2

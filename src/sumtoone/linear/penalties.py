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


@dataclass(frozen=True)
class L1(_Penalty):
    """Lasso: sets coefficients to exactly zero, and more of them the stronger it is.

    Attributes:
        strength: If left out, it is chosen by cross-validated log loss.
        seed: Fixes the folds of that cross-validation.
    """

    @property
    def mix(self) -> float:
        """The share of L1 in the penalty: all of it."""
        return 1.0


@dataclass(frozen=True)
class ElasticNet(_Penalty):
    """A blend of `L1` and `L2`: exact zeros, with correlated columns sharing their weight.

    Attributes:
        strength: If left out, it is chosen by cross-validated log loss.
        mix: The share of L1, from 0 to 1: glmnet's `alpha` and scikit-learn's `l1_ratio`.
        seed: Fixes the folds of that cross-validation.
    """

    mix: float = 0.5

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (is_real(self.mix) and 0 <= self.mix <= 1):
            raise ContractError(
                f"mix is the penalty's share of L1: give a number from 0 to 1, not {self.mix!r}."
            )
        self._settle(mix=float(self.mix))


Penalty: TypeAlias = L2 | L1 | ElasticNet

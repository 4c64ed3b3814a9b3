"""Every error that sumtoone raises on purpose."""


class SumToOneError(Exception):
    """Base of all sumtoone errors."""


class ContractError(SumToOneError, ValueError):
    """A value breaks a rule. The message names the row, column or label, and the remedy."""


class WrongKindError(SumToOneError, TypeError):
    """An argument is the wrong kind of thing, such as scores where a Distribution is needed."""


class ConvergenceError(SumToOneError, RuntimeError):
    """A fit did not reach its optimum, or has none."""

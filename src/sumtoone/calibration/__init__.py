"""Repairing probabilities."""

__all__: list[str] = []

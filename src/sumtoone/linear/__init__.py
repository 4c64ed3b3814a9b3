"""Softmax and binary logistic regression."""

__all__: list[str] = []

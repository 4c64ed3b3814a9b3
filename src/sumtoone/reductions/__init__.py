"""Multiclass and multilabel models built from binary ones."""

__all__: list[str] = []

"""Models, tables and costs in one checked file each, with no pickle."""

from sumtoone.storage.files import load, save

__all__ = ["load", "save"]

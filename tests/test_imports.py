"""`import sumtoone` stays light, and its names are all there."""

import subprocess
import sys
from importlib import import_module

import pytest

import sumtoone


def test_no_public_name_loads_a_heavy_package_but_numpy():
    script = """
import sys
before = set(sys.modules)
from sumtoone import *
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert {name for name in loaded.split() if not name.startswith("_")} == {
        "numpy",
        "sumtoone",
        "typing_extensions",
    }


def test_the_public_names_are_those_of_the_packages():
    packages = [import_module(f"sumtoone.{name}") for name in ("contracts", *sumtoone._LAZY)]
    errors = {name for name in vars(sumtoone.errors) if name.endswith("Error")}
    assert set(sumtoone.__all__) == errors.union(*(package.__all__ for package in packages))
    assert set(sumtoone.__all__) <= set(dir(sumtoone))


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'Softmax'"):
        sumtoone.Softmax  # noqa: B018

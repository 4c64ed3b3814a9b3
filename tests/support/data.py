"""Real data sets and published values, which live outside the repository.

They are looked for in $SUMTOONE_DATA, or else in ../shared/data. Tests that need them are skipped
when they are absent.
"""

import csv
import gzip
import json
import os
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("SUMTOONE_DATA", ROOT.parent / "shared" / "data"))

needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="needs the reference data sets: set SUMTOONE_DATA to their folder"
)

LOGIT_SETS = [
    "cifar10_resnet20",
    "cifar10_vgg19",
    "cifar100_resnet20",
    "cifar100_vgg19",
    "agnews_gpt2",
]


def reference():
    return json.loads((DATA / "reference.json").read_text())


def logit_set(name):
    with np.load(DATA / f"logits_{name}.npz") as file:
        return file["logits"], file["y"]


def tabular(name):
    """X as float64, and y: wine, digits, letter, satimage, shuttle, dna or mnist5k."""
    if name in ("wine", "digits"):
        from sklearn import datasets

        return getattr(datasets, f"load_{name}")(return_X_y=True)
    with np.load(DATA / f"{name}.npz") as file:
        return file["X"].astype(np.float64), file["y"].astype(np.int64)


def vowel(split):
    table = np.genfromtxt(DATA / f"vowel_{split}.csv", delimiter=",", names=True)
    X = np.column_stack([table[f"x{i}"] for i in range(1, 11)])
    return X, table["y"].astype(np.int64)


def banking77(split):
    """Texts and their intents."""
    with gzip.open(DATA / f"banking77_{split}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return [row["text"] for row in rows], [row["category"] for row in rows]

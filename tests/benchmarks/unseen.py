"""Fits and predictions on data that played no part in the solver's design.

Fashion-MNIST comes from Debian's dataset-fashion-mnist. The banking77 embeddings need
sentence-transformers and the reference data; they are made once and kept in the temporary folder.
"""

import gzip
import importlib.util
import tempfile
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import make_classification
from sklearn.preprocessing import StandardScaler

from sumtoone import L2, SoftmaxRegression
from tests.benchmarks import fit, prediction
from tests.support.data import DATA, banking77

FASHION = Path("/usr/share/datasets/fashion-mnist")


def fashion(split="t10k"):
    def read(name, header):
        return np.frombuffer(gzip.decompress((FASHION / name).read_bytes()), np.uint8)[header:]

    y = read(f"{split}-labels-idx1-ubyte.gz", 8).astype(np.int64)
    return read(f"{split}-images-idx3-ubyte.gz", 16).reshape(len(y), -1) / 255, y


def embeddings():
    texts, intents = banking77("train")
    kept = Path(tempfile.gettempdir()) / "sumtoone-banking77-minilm.npy"
    if not kept.exists():
        if not importlib.util.find_spec("sentence_transformers"):
            return None
        from sentence_transformers import SentenceTransformer

        np.save(kept, SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts))
    return np.load(kept).astype(np.float64), np.unique(intents, return_inverse=True)[1]


def generated(rows, features, classes):
    shape = {"n_informative": features // 2, "n_redundant": features // 4, "n_classes": classes}
    X, y = make_classification(rows, features, n_clusters_per_class=1, random_state=rows, **shape)
    return StandardScaler().fit_transform(X), y


def data_sets():
    found = {
        "Fashion-MNIST, 10,000 x 784": fashion() if FASHION.is_dir() else None,
        "banking77 embeddings, 10,003 x 384": embeddings() if DATA.is_dir() else None,
        "generated, 500 x 20, 4 classes": generated(500, 20, 4),
        "generated, 100,000 x 40, 8 classes": generated(100_000, 40, 8),
    }
    for name in [name for name, data in found.items() if data is None]:
        print(f"Skipped, for want of its data: {name}")
        del found[name]
    return found


def main():
    warnings.simplefilter("ignore")
    sets = data_sets()
    fit.head_at_strength("Unseen data: fit at a given strength")
    for name, (X, y) in sets.items():
        fit.compare_at_strength(name, X, y)
    fit.head_default("Unseen data: default fit, on standardised features")
    for name, (X, y) in sets.items():
        fit.compare_default(name, X, y)
    prediction.head_arrays("Unseen data: model.predict")
    for X, y in sets.values():
        model = SoftmaxRegression(L2(0.01)).fit(X, y)
        prediction.array_row(model, prediction.as_peer(model), X)


if __name__ == "__main__":
    main()

"""An unpenalised fit with its standard errors and tests, beside statsmodels' MNLogit."""

import warnings

import numpy as np
from statsmodels.api import Logit, MNLogit, add_constant, datasets

from sumtoone import BinaryLogistic, SoftmaxRegression
from tests.benchmarks.timing import duration, heading, race, row
from tests.support.data import DATA, tabular, vowel
from tests.support.fixtures import blobs


def data_sets():
    survey = datasets.anes96.load_pandas().data
    terms = ["logpopul", "selfLR", "age", "educ", "income"]
    yield "generated", *blobs(100, 2, 3, spread=0.5)
    yield "ANES 1996", survey[terms].to_numpy(), survey["PID"].to_numpy(int)
    if DATA.is_dir():
        X, y = vowel("train")
        yield "vowel", X, y
        yield "satimage", *tabular("satimage")
    yield "generated", *blobs(100_000, 20, 5, spread=0.3)
    yield "generated", *blobs(10_000, 100, 5, spread=0.1)
    yield "generated", *blobs(1_000, 5, 2, spread=0.5)
    yield "generated", *blobs(200_000, 20, 2, spread=0.3)


def compare(name, X, y):
    classes = len(np.unique(y))
    learner, peer = (BinaryLogistic, Logit) if classes == 2 else (SoftmaxRegression, MNLogit)
    padded = add_constant(X, prepend=False)

    def ours():
        return learner(penalty=None).fit(X, y).summary()

    def theirs():
        # Its statistics are lazy, and the null model's takes a second fit. This leaves that out.
        result = peer(y, padded).fit(disp=False)
        return result.params, result.bse, result.pvalues, result.llf, result.conf_int()

    def theirs_in_full():
        return str(peer(y, padded).fit(disp=False).summary())

    errors = ours().standard_errors
    gap = np.abs(theirs()[1].T / errors - 1).max()
    mine, other, printed, full = race(ours, theirs, lambda: str(ours()), theirs_in_full, rounds=2)
    shape = f"{len(X):,} x {X.shape[1]}, {classes} classes"
    whole = duration(printed), duration(full), f"{full / printed:.1f}x"
    lean = duration(mine), duration(other), f"{other / mine:.1f}x"
    row(name, shape, peer.__name__, *whole, *lean, f"{gap:.0e}")


def main():
    whole = "fit and printed summary", "statsmodels", "ratio"
    lean = "fit and numbers", "statsmodels, no null model", "ratio"
    heading("Unpenalised fits", "data", "size", "peer", *whole, *lean, "standard errors differ by")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for case in data_sets():
            compare(*case)


if __name__ == "__main__":
    main()

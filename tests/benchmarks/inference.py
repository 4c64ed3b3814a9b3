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
        # Its statistics are lazy. The null model's is left out, since it would be a second fit.
        result = peer(y, padded).fit(disp=False)
        return result.params, result.bse, result.pvalues, result.llf, result.conf_int()

    errors = ours().standard_errors
    gap = np.abs(theirs()[1].T / errors - 1).max()
    mine, other = race(ours, theirs, rounds=2)
    shape = f"{len(X):,} x {X.shape[1]}, {classes} classes"
    times = duration(mine), f"{duration(other)} ({peer.__name__})"
    row(name, shape, *times, f"{other / mine:.1f}x", f"{gap:.0e}")


def main():
    columns = "data", "size", "sumtoone", "statsmodels", "ratio", "standard errors differ by"
    heading("Unpenalised fit and summary", *columns)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for case in data_sets():
            compare(*case)


if __name__ == "__main__":
    main()

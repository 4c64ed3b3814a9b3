"""A fit on more data than the workers' memory: memory-mapped, on Dask, and through a restart.

It writes a temporary file of 1.9 GB. Times are wall-clock, since workers are other processes.
"""

import tempfile
import threading
import time
from pathlib import Path

import dask
import dask.array as da
import numpy as np

import sumtoone as s
import sumtoone.dask as sd
from tests.benchmarks.timing import duration, heading, peak_bytes, row
from tests.support.clusters import two_workers

PARTS, HEIGHT, WIDTH, CLASSES = 120, 20_000, 100, 3
WORKER_BYTES = 300_000_000
LEARNER = s.SoftmaxRegression(s.L2(1e-3))


def write_data(path):
    rng = np.random.default_rng(0)
    centres, y = (
        0.1 * rng.normal(size=(CLASSES, WIDTH)),
        rng.integers(CLASSES, size=(PARTS, HEIGHT)),
    )
    with path.open("wb") as file:
        for labels in y:
            (centres[labels] + rng.normal(size=(HEIGHT, WIDTH))).tofile(file)
    return y.ravel()


def read_part(path, part):
    cells = HEIGHT * WIDTH
    return np.fromfile(path, count=cells, offset=8 * cells * part).reshape(HEIGHT, WIDTH)


def timed(run):
    start = time.perf_counter()
    return run(), time.perf_counter() - start


def megabytes(count):
    return f"{count / 1e6:,.0f} MB"


def on_dask(path, y, expected):
    parts = [dask.delayed(read_part)(path, part) for part in range(PARTS)]
    X = da.concatenate([da.from_delayed(part, (HEIGHT, WIDTH), float) for part in parts])
    with two_workers(WORKER_BYTES) as client:

        def peak():
            # /proc gives this process's own peak; getrusage would include its parent's at the fork.
            status = client.run(lambda: Path("/proc/self/status").read_text())
            return max(1024 * int(text.split("VmHWM:")[1].split()[0]) for text in status.values())

        workers = set(client.nthreads())
        restart = threading.Timer(5, client.restart_workers, [[min(workers)]])
        restart.start()
        model, seconds = timed(lambda: sd.fit(LEARNER, X, y))
        assert not restart.is_alive(), "the fit ended before the restart did"
        replaced = len(workers - set(client.nthreads()))
        gap = abs(model.coefficients - expected.coefficients).max()
        row(f"fit on Dask, {replaced} worker restarted", duration(seconds), megabytes(peak()), gap)
        loss, seconds = timed(lambda: sd.log_loss(sd.predict(model, X), y))
        row("predict and log loss on Dask", duration(seconds), megabytes(peak()), loss)


def main():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "features"
        y = write_data(path)
        X = np.memmap(path, float, "r", shape=(len(y), WIDTH))
        size = f"{len(y):,} x {WIDTH} ({megabytes(X.nbytes)})"
        title = f"{size}; two Dask workers of {megabytes(WORKER_BYTES)} each"
        heading(title, "what", "time", "peak memory", "log loss, or largest gap in coefficients")
        found = []
        peak = peak_bytes(lambda: found.extend(timed(lambda: LEARNER.fit(X, y))))
        model, seconds = found
        row("fit, memory-mapped", duration(seconds), megabytes(peak), "")
        peak = peak_bytes(lambda: found.extend(timed(lambda: s.log_loss(model.predict(X), y))))
        row("predict and log loss, memory-mapped", duration(found[3]), megabytes(peak), found[2])
        on_dask(path, y, model)
    print("\nPeak memory is the heap for a memory map, and the larger worker's RSS on Dask.")


if __name__ == "__main__":
    main()

"""Every benchmark, as Markdown tables: with one thread, and then with all cores.

    python -m tests.benchmarks [--threads one|all] [topic ...]

Each topic runs in a new process, since libraries read their thread counts as they load.
"""

import argparse
import os
import subprocess
import sys

THREADED = [
    "kernels",
    "prediction",
    "evaluation",
    "fit",
    "unseen",
    "reductions",
    "inference",
    "calibration_speed",
]
# More threads change nothing in these: they measure one-thread code, sizes or log loss.
SERIAL = [
    "interfaces",
    "adapters",
    "wire",
    "sparse_penalties",
    "growth",
    "large_data",
    "calibration_quality",
]
VARIABLES = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"]


def main():
    parser = argparse.ArgumentParser("python -m tests.benchmarks")
    parser.add_argument("topics", nargs="*", help=f"any of: {', '.join(THREADED + SERIAL)}")
    parser.add_argument("--threads", choices=["one", "all"], help="by default, both in turn")
    options = parser.parse_args()
    failed = []
    for mode, count, usual in (("one", 1, THREADED + SERIAL), ("all", os.cpu_count(), THREADED)):
        for topic in (options.topics or usual) if options.threads in (None, mode) else ():
            print(f"\n## {topic}, threads: {count}", flush=True)
            env = os.environ | dict.fromkeys(VARIABLES, str(count))
            command = [sys.executable, "-m", f"tests.benchmarks.{topic}"]
            if subprocess.run(command, env=env).returncode:
                failed.append(topic)
    return f"Failed: {', '.join(failed)}" if failed else 0


if __name__ == "__main__":
    sys.exit(main())

"""Side-by-side timing, and the tables that benchmarks print."""

import os
import time
import tracemalloc


def race(*contenders, seconds=1.0, rounds=3):
    """Each function's best time. They take turns, so that a noisy moment hits all alike.

    BENCHMARK_CLOCK=cpu counts CPU time instead, for one-thread runs on a busy machine.
    """
    clock = time.process_time if os.environ.get("BENCHMARK_CLOCK") == "cpu" else time.perf_counter
    best = [float("inf")] * len(contenders)
    began, done = clock(), 0
    while done < rounds or clock() - began < seconds:
        for place, run in enumerate(contenders):
            repeats = max(1, int(0.002 / max(best[place], 1e-7)))
            start = clock()
            for _ in range(repeats):
                run()
            best[place] = min(best[place], (clock() - start) / repeats)
        done += 1
    return best


def held_bytes(run):
    """What a call's result holds, and the most that Python and NumPy held at once on the way."""
    tracemalloc.start()
    try:
        _result = run()
        return tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()


def peak_bytes(run):
    return held_bytes(run)[1]


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def heading(title, *columns):
    """Start a Markdown table."""
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

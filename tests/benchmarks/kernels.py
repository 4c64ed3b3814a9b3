"""Every table operation against its fastest peer, at float64, with its peak memory.

Classes are 0 to K - 1 unless a row says otherwise. Where we return a list, so must the peer.
"""

import enum
import importlib.util
import sys
from functools import partial

import numpy as np
from scipy import special, stats
from sklearn import metrics

import sumtoone as s1
from tests.benchmarks.timing import duration, heading, held_bytes, race, row

SHAPES = [
    (1, 10),
    (1000, 10),
    (1_000_000, 3),
    (1_000_000, 10),
    (100_000, 100),
    (20_000, 1000),
    (200, 50_000),
]
torch = importlib.import_module("torch") if importlib.util.find_spec("torch") else None


def contests(n, k):
    """Each operation's name, our call, and its peers by name."""
    rng = np.random.default_rng(1)
    z, y, at = 3 * rng.normal(size=(n, k)), rng.integers(0, k, n), np.arange(n)
    logits = s1.Logits(z, range(k))
    d = s1.softmax(logits)
    p, scores = np.array(d.values), s1.IndependentScores(d.values, range(k))
    classes, names = np.arange(k), np.array([f"class {i:05}" for i in range(k)])
    named, texts = s1.Distribution(p, names), names[y]
    text_list = texts.tolist()
    members = list(enum.Enum("Kind", names.tolist()))
    by_member, member_list = s1.Distribution(p, members), [members[i] for i in y]
    matrix = rng.random((4, k))
    costs = s1.Costs(by_action={a: dict(enumerate(matrix[a].tolist())) for a in range(4)})
    actions, top = np.array(s1.decide(d, costs)), min(k, 3)
    if torch:
        tz, tp, ty = map(torch.from_numpy, (z, p, y))

    def numpy_softmax():
        e = np.exp(z - z.max(axis=1, keepdims=True))
        return e / e.sum(axis=1, keepdims=True)

    def numpy_top_k():
        best = np.argpartition(-p, top - 1, axis=1)[:, :top]
        return np.take_along_axis(best, np.argsort(-p[at[:, None], best], axis=1), axis=1)

    def numpy_brier():
        errors = p.copy()
        errors[at, y] -= 1
        return (errors**2).sum() / n

    def numpy_binary():
        yes = classes == y[:, None]
        return -np.log(np.where(yes, p, 1 - p)).mean()

    def sklearn_log_loss(labels, known):
        return {"scikit-learn": lambda: metrics.log_loss(labels, p, labels=known)}

    yield (
        "softmax",
        lambda: s1.softmax(logits),
        {
            "SciPy": lambda: special.softmax(z, axis=1),
            "NumPy": numpy_softmax,
            "torch": lambda: torch.softmax(tz, 1),
        },
    )
    yield (
        "entropy",
        lambda: s1.entropy(d),
        {
            "SciPy": lambda: stats.entropy(p, axis=1),
            "NumPy": lambda: -(p * np.log(p, out=np.zeros_like(p), where=p > 0)).sum(axis=1),
            "torch": lambda: torch.special.entr(tp).sum(1),
        },
    )
    yield (
        "brier_score",
        lambda: s1.brier_score(d, y),
        {
            "scikit-learn": lambda: metrics.brier_score_loss(y, p, labels=classes),
            "NumPy": numpy_brier,
            "torch": lambda: (tp - torch.nn.functional.one_hot(ty, k)).square().sum() / n,
        },
    )
    yield (
        "top_k(3)",
        lambda: d.top_k(top),
        {
            "NumPy": lambda: numpy_top_k().tolist(),
            "torch": lambda: torch.topk(tp, top).indices.tolist(),
        },
    )
    yield (
        "sample",
        lambda: s1.sample(d, rng=rng),
        {
            "NumPy": lambda: (p.cumsum(axis=1) < rng.random((n, 1))).sum(axis=1).tolist(),
            "torch": lambda: torch.multinomial(tp, 1).ravel().tolist(),
        },
    )
    yield "log_loss, integer array", lambda: s1.log_loss(d, y), sklearn_log_loss(y, classes)
    yield (
        "log_loss, string array",
        lambda: s1.log_loss(named, texts),
        sklearn_log_loss(texts, names),
    )
    yield (
        "log_loss, string list",
        lambda: s1.log_loss(named, text_list),
        sklearn_log_loss(text_list, names),
    )
    # scikit-learn cannot sort Enum members, so its users pass their names.
    yield (
        "log_loss, Enum list",
        lambda: s1.log_loss(by_member, member_list),
        {"scikit-learn": lambda: metrics.log_loss([m.name for m in member_list], p, labels=names)},
    )
    yield "Distribution(array)", lambda: s1.Distribution(p, range(k)), {"a plain copy": p.copy}
    yield "Logits(array)", lambda: s1.Logits(z, range(k)), {"a plain copy": z.copy}
    yield (
        "IndependentScores(array)",
        lambda: s1.IndependentScores(p, range(k)),
        {"a plain copy": p.copy},
    )
    yield (
        "top",
        d.top,
        {
            "NumPy": lambda: p.argmax(axis=1).tolist(),
            "torch": lambda: tp.argmax(1).tolist(),
        },
    )
    yield (
        "accuracy",
        lambda: s1.accuracy(d, y),
        {"scikit-learn": lambda: metrics.accuracy_score(y, p.argmax(axis=1))},
    )
    yield (
        "top_k_accuracy",
        lambda: s1.top_k_accuracy(d, y, 2),
        {"scikit-learn": lambda: metrics.top_k_accuracy_score(y, p, k=2, labels=classes)},
    )
    yield "binary_log_loss", lambda: s1.binary_log_loss(scores, y), {"NumPy": numpy_binary}
    yield (
        "assume_distribution",
        lambda: s1.assume_distribution(scores),
        {"NumPy": lambda: p / p.sum(axis=1, keepdims=True)},
    )
    yield (
        "above",
        lambda: scores.above(0.3),
        {"NumPy": lambda: [frozenset(classes[hits].tolist()) for hits in p >= 0.3]},
    )
    yield "expected_cost", lambda: s1.expected_cost(d, costs), {"NumPy": lambda: p @ matrix.T}
    yield (
        "decide",
        lambda: s1.decide(d, costs),
        {"NumPy": lambda: (p @ matrix.T).argmin(axis=1).tolist()},
    )
    yield (
        "realized_cost",
        lambda: s1.realized_cost(actions, y, costs),
        {"NumPy": lambda: matrix[actions, y].mean()},
    )


def measure(ours, peers):
    """Our time, and the name and time of the fastest peer."""
    peers = {name: run for name, run in peers.items() if torch or name != "torch"}
    first = dict(zip(peers, race(*peers.values(), seconds=0, rounds=1), strict=True))
    close = {
        name: run for name, run in peers.items() if first[name] < 3 * min(first.values()) + 0.01
    }
    if min(first.values()) > 0.3:  # slow enough that one run tells
        return race(ours, seconds=0.1)[0], *min(first.items(), key=lambda pair: pair[1])
    mine, *times = race(ours, *close.values(), seconds=0.1)
    return mine, *min(zip(close, times, strict=True), key=lambda pair: pair[1])


def floors():
    """What no kernel in NumPy can avoid, to set beside the times above."""
    times = {}
    for n, k in SHAPES[2:]:
        z = np.random.default_rng(1).normal(size=(n, k))
        calls = {
            "read the table once": z.max,
            "copy it": z.copy,
            "exp into a new array": partial(np.exp, z),
        }
        for name, took in zip(calls, race(*calls.values(), seconds=0.2), strict=True):
            times.setdefault(name, []).append(duration(took))
    heading("Floors", "step", *(f"{n:,} x {k:,}" for n, k in SHAPES[2:]))
    for name, cells in times.items():
        row(name, *cells)


def main(only=()):
    ratios, memory = {}, {}
    for n, k in SHAPES:
        for name, ours, peers in contests(n, k):
            if only and not name.startswith(tuple(only)):
                continue
            if n * k < 1e6 and peers.keys() & {"SciPy", "scikit-learn"}:
                peers = {peer: peers[peer] for peer in peers.keys() & {"SciPy", "scikit-learn"}}
            mine, peer, theirs = measure(ours, peers)
            ratios.setdefault(name, []).append(f"{theirs / mine:.3g} ({duration(mine)}; {peer})")
            kept, peak = held_bytes(ours)
            memory.setdefault(name, []).append(f"{kept / 1e6:.0f} + {(peak - kept) / 1e6:.1f}")
    shapes = [f"{n:,} x {k:,}" for n, k in SHAPES]
    titles = (
        "Tables: peer's time / ours (our time; fastest peer)",
        "Tables: MB of output + peak extra",
    )
    for title, table in zip(titles, (ratios, memory), strict=True):
        heading(title, "operation", *shapes)
        for name, cells in table.items():
            row(name, *cells)
    floors()


if __name__ == "__main__":
    main(sys.argv[1:])

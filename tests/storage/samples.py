"""One small thing of each kind that a file may hold, and what it must answer once loaded.

`python -m tests.storage.samples` writes the fixtures that are missing. Those that exist stand for
users' files, and are never written again.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np

import sumtoone as s
from sumtoone.contracts.rows import Row
from sumtoone.contracts.table import Table
from tests.support.fixtures import LEVELS, P3, Color, blobs

FIXTURES = Path(__file__).parent / "fixtures"
PROBE = [[0.0, 0.0], [1.5, -2.0], [-0.25, 3.0]]


@cache
def samples():
    """By the name of their kind."""
    X, codes = blobs(rows=60, features=2)
    y = [list(Color)[code] for code in codes]
    sets = [["low", "mid"][:code] for code in codes]
    binary = s.BinaryLogistic(s.L2(0.1))
    model = s.SoftmaxRegression(reference=Color.GREEN).fit(X, y)
    scores = s.IndependentScores.from_log_odds(
        [[40, 50, 60], [-802, -801, -800]], [3, 1, 2**53 + 1]
    )
    distribution = s.softmax(s.Logits([[0, -2000, -np.inf], [1, 2, 3]], LEVELS))
    exact = s.SoftmaxRegression(None).fit(np.column_stack([X[:, 0], 2 * X[:, 0]]), y)
    one_vs_rest, one_vs_one = s.OneVsRest(binary).fit(X, y), s.OneVsOne(binary).fit(X, codes)
    overconfident = s.Logits(8 * model.logits(X).values, model.classes)
    temperature = s.TemperatureScaling(bias=True).fit(overconfident, y)
    calibrated = s.Calibrated(s.OneVsRest(binary), s.JointCalibration(), holdout=0.4, seed=2)
    return {
        "distribution": distribution,
        "distribution_row": distribution[0],
        "independent_scores": scores,
        "scores_row": s.IndependentScores(P3, Color)[1],
        "logits": s.Logits([[2, -np.inf], [0.1, -0.0]], [True, False]),
        "pairwise_scores": s.PairwiseScores.from_log_odds([[50, -900, 0.3]], LEVELS),
        "costs": s.Costs(
            by_action={
                "escalate": dict.fromkeys(Color, 0.5),
                Color.RED: dict(zip(Color, [0, 1, 7.25], strict=True)),
            }
        ),
        "softmax_regression": s.SoftmaxRegression(None, reference="low", standardize=False),
        "binary_logistic": s.BinaryLogistic(s.L2(0.5), solver=s.GradientAscent(passes=3)),
        "l2": s.L2(0.1, seed=3),
        "l1": s.L1(),
        "elastic_net": s.ElasticNet(0.2, mix=0.25),
        "gradient_ascent": s.GradientAscent(0.5, 20),
        "softmax_model": model,
        "fit_report": model.report,
        "fit_history": model.history,
        "penalty_path": model.path,
        "inference": exact.inference,
        "one_vs_rest": s.OneVsRest(),
        "one_vs_rest_model": one_vs_rest,
        "one_vs_one": s.OneVsOne(binary),
        "one_vs_one_model": one_vs_one,
        "multi_label": s.MultiLabel(binary),
        "multi_label_model": s.MultiLabel(binary).fit(X, sets).with_thresholds(0.4),
        "temperature_scaling": s.TemperatureScaling(bias=True),
        "vector_scaling": s.VectorScaling(strength=2),
        "matrix_scaling": s.MatrixScaling(),
        "dirichlet_calibration": s.DirichletCalibration(),
        "auto_calibration": s.AutoCalibration([s.VectorScaling()], seed=1),
        "platt_scaling": s.PlattScaling(),
        "isotonic_calibration": s.IsotonicCalibration(),
        "joint_calibration": s.JointCalibration(strength=0.5),
        "fitted_temperature": temperature,
        "fitted_scaling": s.MatrixScaling().fit(overconfident, y),
        "fitted_blend": s.AutoCalibration().fit(overconfident, y, weights=codes > 0),
        "fitted_platt": s.PlattScaling().fit(one_vs_one.predict(X), codes),
        "fitted_isotonic": s.IsotonicCalibration().fit(one_vs_rest.predict(X), y),
        "fitted_joint": s.JointCalibration().fit(one_vs_rest.predict(X), y),
        "calibration_report": temperature.report,
        "calibrated": calibrated,
        "calibrated_model": calibrated.fit(X, y),
    }


def annotation(thing):
    """The second argument of `load` for a sample."""
    kind = type(thing)
    if kind is s.Costs:
        return s.Costs[Color | str, Color]
    labels = list(thing) if isinstance(thing, Row) else getattr(thing, "classes", [None])
    return kind[Color] if isinstance(labels[0], Color) else kind


def answers(thing):
    """What a user gets from it: some text, and some numbers."""
    if hasattr(thing, "predict"):
        return answers(thing.predict(PROBE))
    if hasattr(thing, "apply"):
        kind = s.Logits
        if isinstance(thing, s.FittedJoint | s.FittedPlatt | s.FittedIsotonic):
            pairwise = getattr(thing, "pairwise", False)
            kind = (s.PairwiseScores if pairwise else s.IndependentScores).from_log_odds
        return answers(thing.apply(kind([[0, 1, -2], [30, -0.5, 0.25]], thing.classes)))
    if isinstance(thing, Row):
        return answers(thing.to_table())
    if isinstance(thing, Table):
        text = f"{type(thing).__name__} {thing.classes} {thing.top()}"
        return text, [*thing.values.ravel().tolist(), *thing._log_scale().ravel().tolist()]
    if isinstance(thing, s.Costs):
        return f"{thing.actions} {thing.classes}", thing.values.ravel().tolist()
    return type(thing).__name__, []


def main():
    FIXTURES.mkdir(exist_ok=True)
    for name, thing in samples().items():
        path = FIXTURES / f"{name}.sumtoone"
        if not path.exists():
            s.save(thing, path)
            path.with_suffix(".json").write_text(json.dumps(answers(thing)) + "\n")
            print(f"wrote {path.name}")


if __name__ == "__main__":
    main()

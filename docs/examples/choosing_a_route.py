"""Draw the pictures of choosing-a-route.md."""

from pathlib import Path

import matplotlib.pyplot as plt
from sklearn.datasets import load_digits, load_wine
from sklearn.model_selection import train_test_split

import sumtoone as st
from sumtoone import plots

IMAGES = Path(__file__).resolve().parents[1] / "images"


def draw_totals():
    X, y = load_digits(return_X_y=True)
    X_train, X_test, y_train, _ = train_test_split(X, y, stratify=y, random_state=0)
    learners = {"softmax": st.SoftmaxRegression(), "one-vs-rest": st.OneVsRest()}
    tables = {name: each.fit(X_train, y_train).predict(X_test) for name, each in learners.items()}
    plots.row_totals(tables).figure.savefig(IMAGES / "routes_row_totals.png", dpi=90)


def draw_maps():
    X, y = load_wine(return_X_y=True, as_frame=True)
    X = X[["alcohol", "flavanoids"]]
    softmax = st.SoftmaxRegression().fit(X, y)
    rivals = {"one-vs-rest": st.OneVsRest(), "one-vs-one": st.OneVsOne()}
    figure, axes = plt.subplots(1, 2, figsize=(12, 4.6), layout="constrained")
    for ax, (name, learner) in zip(axes, rivals.items(), strict=True):
        plots.decision_map({"softmax": softmax, name: learner.fit(X, y)}, X, y, ax=ax)
        ax.get_legend().set_loc("upper right")
    figure.savefig(IMAGES / "routes_decision_maps.png", dpi=80)


if __name__ == "__main__":
    draw_totals()
    draw_maps()

"""Fit both routes on handwritten digits, then score and act on the one that sums to one."""

from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split

from sumtoone import (
    BinaryLogistic,
    Costs,
    OneVsRest,
    SoftmaxRegression,
    WrongKindError,
    accuracy,
    decide,
    log_loss,
    realized_cost,
)

X, y = load_digits(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)

# Softmax: one joint model. It scales the columns and chooses its own penalty.
model = SoftmaxRegression().fit(X_train, y_train)
d = model.predict(X_test)
print(model, d[:3], sep="\n\n")
print(f"\naccuracy {accuracy(d, y_test):.3f}, log loss {log_loss(d, y_test):.3f}")

# A wrong digit costs 10, and asking a person costs 1.
read_as = {f"read {a}": {k: 0 if k == a else 10 for k in d.classes} for a in d.classes}
costs = Costs(by_action=read_as | {"ask": dict.fromkeys(d.classes, 1)})
actions = decide(d, costs)
always_guess = [f"read {digit}" for digit in d.top()]
print(
    f"asking about {actions.count('ask')} of {len(d)} digits costs "
    f"{realized_cost(actions, y_test, costs):.3f} each; "
    f"never asking costs {realized_cost(always_guess, y_test, costs):.3f}"
)

# One-vs-rest: ten separate yes/no models. Good for ranking, but the rows have any total.
scores = OneVsRest(BinaryLogistic()).fit(X_train, y_train).predict(X_test)
totals = scores.values.sum(axis=1)
print(f"\n{scores[:3]}")
print(f"\naccuracy {accuracy(scores, y_test):.3f}, totals {totals.min():.2f} to {totals.max():.2f}")
try:
    log_loss(scores, y_test)  # type: ignore[arg-type]
except WrongKindError as error:
    print(f"\nWrongKindError: {error}")

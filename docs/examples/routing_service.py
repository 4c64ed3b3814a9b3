"""Route support tickets to the team, or the escalation, of least expected cost.

uvicorn routing_service:app --app-dir docs/examples
"""

import random
from enum import Enum
from pathlib import Path
from typing import Literal

from fastapi import FastAPI
from pydantic import BaseModel

from sumtoone import (
    Costs,
    Distribution,
    DistributionRow,
    SoftmaxModel,
    SoftmaxRegression,
    decide,
    load,
    save,
)


class Team(Enum):
    BILLING = "billing"
    SHIPPING = "shipping"
    SECURITY = "security"


Action = Team | Literal["escalate"]

COSTS = Costs[Action, Team](
    by_action={
        Team.BILLING: {Team.BILLING: 0, Team.SHIPPING: 4, Team.SECURITY: 20},
        Team.SHIPPING: {Team.BILLING: 4, Team.SHIPPING: 0, Team.SECURITY: 20},
        Team.SECURITY: {Team.BILLING: 6, Team.SHIPPING: 6, Team.SECURITY: 0},
        "escalate": {Team.BILLING: 1.5, Team.SHIPPING: 1.5, Team.SECURITY: 1.5},
    }
)
WORDS = ["refund", "invoice", "parcel", "late", "password", "hacked"]
MODEL_FILE = Path("router.sumtoone")


def features(text: str) -> list[float]:
    return [text.lower().count(word) for word in WORDS]


def past_tickets() -> tuple[list[list[float]], list[Team]]:
    """Generated stand-ins for real tickets: each team has two words that it sees most."""
    rng = random.Random(0)
    habits = {team: [10 if k // 2 == n else 1 for k in range(6)] for n, team in enumerate(Team)}
    teams = rng.choices(list(Team), k=600)
    return [features(" ".join(rng.choices(WORDS, habits[team], k=2))) for team in teams], teams


if not MODEL_FILE.exists():
    save(SoftmaxRegression().fit(*past_tickets()), MODEL_FILE)
model = load(MODEL_FILE, SoftmaxModel[Team])
app = FastAPI()


class Routing(BaseModel):
    action: Action
    probabilities: DistributionRow[Team]


@app.get("/route")
def route(text: str) -> Routing:
    d = model.predict([features(text)])
    return Routing(action=decide(d, COSTS)[0], probabilities=d[0])


@app.post("/decide")
def decide_for_another_model(d: Distribution[Team]) -> list[Action]:
    return decide(d, COSTS)

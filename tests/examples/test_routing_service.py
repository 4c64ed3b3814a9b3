"""The routing service, started by its documented command and called over HTTP."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from tests.support.data import ROOT

COMMAND = "uvicorn routing_service:app --app-dir docs/examples"
TEAMS = ["billing", "shipping", "security"]


@contextmanager
def serving(folder):
    *words, app_dir = COMMAND.split()
    with subprocess.Popen(
        [sys.executable, "-m", *words, ROOT / app_dir, "--port", "0", "--no-access-log"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")},
        stderr=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            log = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", log)):
                line = server.stderr.readline()
                assert line, log
                log += line
            with httpx.Client(base_url=address[0], trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.kill()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("service")


@pytest.fixture(scope="module")
def service(folder):
    with serving(folder) as client:
        yield client


def decide(service, values, classes=TEAMS, kind="distribution"):
    text = json.dumps({"kind": kind, "classes": classes, "values": values})
    return service.post("/decide", content=text, headers={"content-type": "application/json"})


def test_the_manual_gives_this_command():
    assert COMMAND in (ROOT / "docs" / "serving.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("text", "action"),
    [
        ("Refund my invoice", "billing"),
        ("The parcel is late", "shipping"),
        ("Hacked, password changed", "security"),
        ("Refund, I was hacked", "escalate"),
        ("", "escalate"),
    ],
)
def test_clear_tickets_are_routed_and_doubtful_ones_escalated(service, text, action):
    answer = service.get("/route", params={"text": text}).json()
    assert answer["action"] == action
    assert answer["probabilities"]["kind"] == "distribution_row"
    assert sum(answer["probabilities"]["values"].values()) == pytest.approx(1)


def test_decisions_follow_cost_in_any_class_order(service):
    # In the second row billing is likeliest, but costs 0.1 x 20 against 1.5 to escalate.
    rows = [[1, 0, 0], [0.9, 0, 0.1], [0, 0.1, 0.9]]
    expected = ["billing", "escalate", "security"]
    assert decide(service, rows).json() == expected
    assert decide(service, [row[::-1] for row in rows], TEAMS[::-1]).json() == expected
    assert decide(service, []).json() == []


@pytest.mark.parametrize(
    ("change", "place", "cause"),
    [
        ({"values": [[1, 0, 0], [0.9, 0.4, 0.03]]}, ["values", 1], "row 1 sums to 1.33"),
        ({"kind": "independent_scores"}, ["kind"], "not 'independent_scores'"),
        ({"values": [[float("nan"), 0.5, 0.5]]}, ["values", 0], "Team.BILLING is NaN"),
        ({"values": [[float("inf"), 0, 0]]}, ["values", 0], "sums to inf"),
        ({"classes": ["billing", "sales", "security"]}, ["classes", 1], "Unknown class 'sales'"),
    ],
)
def test_bad_requests_get_a_422_that_names_the_cause(service, change, place, cause):
    answer = decide(service, **{"values": [[1, 0, 0]]} | change)
    assert answer.status_code == 422
    [error] = answer.json()["detail"]
    assert error["loc"] == ["body", *place]
    assert cause in error["msg"]


def test_a_restart_reloads_the_saved_model_and_answers_the_same(service, folder):
    [saved] = folder.iterdir()
    written = saved.stat().st_mtime_ns
    with serving(folder) as restarted:
        answers = [client.get("/route?text=late+refund").content for client in (service, restarted)]
    assert answers[0] == answers[1]
    assert saved.stat().st_mtime_ns == written

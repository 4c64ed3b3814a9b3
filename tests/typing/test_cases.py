"""Each checker rejects exactly the lines of `cases/` that end in `# rejected`.

pyright and ty are checked where they are installed, as they are in CI.
"""

import importlib.util
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.data import ROOT

CASES = sorted((Path(__file__).parent / "cases").glob("*.py"))
README_BUG = ROOT / "docs" / "examples" / "type_error.py"
FILES = [*CASES, README_BUG]


def run(checker, *arguments):
    if importlib.util.find_spec(checker) is None:
        pytest.skip(f"{checker} is not installed: pip install '.[dev]'")
    command = [sys.executable, "-m", checker, *arguments, *map(str, FILES)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8")
    assert done.returncode == 1, done.stdout + done.stderr  # 1 means "found errors" to all three
    return done.stdout


def mypy():
    for line in run("mypy", "--strict", "--output=json").splitlines():
        if (found := json.loads(line))["severity"] == "error":
            yield found["file"], found["line"], found["message"]


def pyright():
    output = run("pyright", "--outputjson", "--pythonpath", sys.executable)
    for found in json.loads(output)["generalDiagnostics"]:
        if found["severity"] == "error":
            yield found["file"], found["range"]["start"]["line"] + 1, found["message"]


def ty():
    for found in json.loads(run("ty", "check", "--output-format=gitlab", "--python", sys.prefix)):
        place = found["location"]
        yield place["path"], place["positions"]["begin"]["line"], found["description"]


@pytest.mark.parametrize("checker", [mypy, pyright, ty])
def test_exactly_the_marked_lines_are_rejected(checker):
    marked = {
        (path.name, number)
        for path in FILES
        for number, line in enumerate(path.read_text("utf-8").splitlines(), 1)
        if re.search(r"# rejected\b", line)
    }
    found = {(Path(file).name, line): message for file, line, message in checker()}
    assert {place: found[place] for place in found.keys() - marked} == {}
    assert marked - found.keys() == set()
    if checker is mypy:
        readme = (ROOT / "README.md").read_text("utf-8")
        ((line, message),) = [(n, m) for (name, n), m in found.items() if name == README_BUG.name]
        assert README_BUG.read_text("utf-8") in readme
        assert f"{README_BUG.name}:{line}: error: {message}" in " ".join(readme.split())

"""Run each lesson with its own solutions filled in, then drive all its controls."""

import json
import re

import pytest

from course_utils import paths
from scripts.drive_controls import with_controls_driven
from scripts.execution import execute, read


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


@pytest.fixture(scope="module", params=paths.lessons(), ids=lambda path: path.stem)
def solved(request):
    notebook = read(request.param)
    pairs = zip(tagged(notebook, "exercise"), tagged(notebook, "solution"), strict=True)
    for starter, solution in pairs:
        # Appended, since a starter may also set out the data for its exercise.
        blocks = re.findall(r"```python\n(.*?)```", solution.source, re.DOTALL)
        starter.source = "\n".join([starter.source, *blocks])
    return execute(with_controls_driven(notebook))


def test_the_solutions_pass_their_checks(solved):
    verdicts = [cell.outputs[-1].data["text/plain"] for cell in tagged(solved, "check")]
    assert verdicts
    assert [verdict for verdict in verdicts if not verdict.startswith("Correct.")] == []


def test_the_controls_survive_their_extremes(solved):
    records = json.loads(solved.cells[-1].outputs[-1].text.splitlines()[-1])
    assert any(record["seconds"] for record in records)

"""What people hold from release 0.1.0 still works. The JSON files here are never regenerated.

They hold the code of its lessons with their solutions filled in, its manual's examples and names,
and the text of its homework sheets. Its saved files are opened in the tests of their readers.
"""

import json
import pkgutil
import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from course_utils.teaching.homework import homework_files
from scripts.execution import execute

pytestmark = pytest.mark.release

LESSONS, MANUAL, HOMEWORK = (
    json.loads(Path(__file__).with_name(f"{name}.json").read_text(encoding="utf-8"))
    for name in ("lessons", "manual", "homework")
)


@pytest.mark.parametrize("name", LESSONS)
def test_a_learners_copy_runs_and_its_answers_are_still_right(name):
    cells = execute(new_notebook(cells=list(map(new_code_cell, LESSONS[name])))).cells
    checks = [cell for cell in cells if re.match(r"check\.", cell.source)]
    verdicts = [cell.outputs[-1].data["text/plain"] for cell in checks]
    assert len(verdicts) >= 3
    assert [verdict for verdict in verdicts if not verdict.startswith("Correct.")] == []


@pytest.mark.parametrize("page", MANUAL["examples"])
def test_the_manuals_examples_run(page, run_examples):
    run_examples(MANUAL["examples"][page])


@pytest.mark.parametrize("name", MANUAL["names"])
def test_the_manuals_names_exist(name):
    owner, _, last = f"course_utils.{name}".rpartition(".")
    fields = getattr(pkgutil.resolve_name(owner), "__dataclass_fields__", ())
    assert last in fields or pkgutil.resolve_name(f"{owner}.{last}") is not None


@pytest.mark.parametrize("seed", HOMEWORK)
def test_a_seed_gives_the_same_sheet(seed):
    sheet, _ = homework_files(int(seed)).values()
    text = re.sub(r"(?s)<style.*?</style>|<svg.*?</svg>|<[^>]*>", " ", sheet)
    assert " ".join(text.split()) == HOMEWORK[seed]

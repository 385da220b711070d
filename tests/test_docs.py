"""The manual's links lead somewhere and its examples run."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*ROOT.glob("*.md"), ROOT / "data/README.md", *ROOT.glob("docs/*.md")]


def found(pattern):
    """The pages on which `pattern` occurs, with what it matches there."""
    matches = {
        page: re.findall(pattern, page.read_text(encoding="utf-8")) for page in sorted(PAGES)
    }
    return [pytest.param(page, hits, id=page.name) for page, hits in matches.items() if hits]


@pytest.mark.parametrize(("page", "targets"), found(r"\]\((?!https?:)([^)#]+)"))
def test_links(page, targets):
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(("page", "examples"), found(r"(?s)```python\n(.*?)```"))
def test_examples(page, examples, run_examples):
    run_examples(examples)

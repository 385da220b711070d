"""Lessons with their worked solutions taken out, and the folders that hold them."""

import json
from collections.abc import Iterable
from pathlib import Path

MARKER = ".chains-and-trees-student"  # outlasts the lessons, which a student may delete
MARKER_TEXT = b"The chains-and-trees command leaves the worked solutions out of this folder.\n"


def without_solutions(lesson: bytes) -> bytes:
    """The same notebook less its solution cells. Hints and checks stay."""
    notebook = json.loads(lesson)
    notebook["cells"] = [
        cell for cell in notebook["cells"] if "solution" not in cell["metadata"].get("tags", [])
    ]
    return (json.dumps(notebook, indent=1, ensure_ascii=False) + "\n").encode()


def lessons_in(folder: Path) -> dict[Path, bool]:
    """Whether each lesson here, under any name, has solutions.

    If none is left, those one folder down count: put away, or JupyterLab's checkpoints.
    """
    return _lessons(folder.glob("*.ipynb")) or _lessons(folder.glob("*/*.ipynb"))


def _lessons(notebooks: Iterable[Path]) -> dict[Path, bool]:
    contents = ((path, path.read_bytes()) for path in sorted(notebooks) if path.is_file())
    return {
        path: b"<summary>Solution" in content
        for path, content in contents
        if b"course_utils" in content and b"<summary>Hint" in content
    }

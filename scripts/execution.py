"""Find lessons and run them in a fresh kernel."""

from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from course_utils import paths


def named_lessons(names: Sequence[str]) -> list[Path]:
    """The notebooks meant by numbers such as "03", or by paths."""
    by_number = {path.name[:2]: path for path in paths.lessons()}
    found = [by_number.get(name, Path(name)) for name in names]
    for path in found:
        if not path.is_file():
            raise SystemExit(f"No lesson {path}. Give a path or one of {', '.join(by_number)}.")
    return found


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def execute(notebook: NotebookNode) -> NotebookNode:
    """A copy with fresh outputs. Raises on any error, even one that a widget only displayed."""
    notebook = deepcopy(notebook)
    with TemporaryDirectory() as folder:  # a lesson may write files, and needs none beside it
        NotebookClient(
            notebook,
            kernel_name="python3",
            timeout=600,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": folder}},
        ).execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            if output.output_type == "error" or output.get("name") == "stderr":
                problem = output.get("text") or "\n".join(output.traceback)
                raise RuntimeError(f"This cell:\n{cell.source}\nreported:\n{problem}")
    return notebook

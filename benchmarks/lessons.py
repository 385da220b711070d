"""Measure each lesson against its budgets, and print a Markdown table."""

import argparse
import json
import os
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter
from unittest.mock import patch

from nbformat.v4 import new_code_cell

from benchmarks.report import print_machine, print_table
from course_utils import paths
from scripts.drive_controls import with_controls_driven
from scripts.execution import execute, named_lessons, read

BUDGETS = {
    "first run (s)": 60,
    "Run All (s)": 30,
    "memory (MB)": 1000,
    "file (kB)": 1000,
    "slowest slider (ms)": 200,
}
CACHES = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR")
PEAK_MEGABYTES = (
    "import resource, sys\n"
    "peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss\n"
    "print(peak * (1 if sys.platform == 'darwin' else 1024) / 1e6)"
)


def measure(path: Path) -> list[float]:
    """The figures of one lesson, in the order of BUDGETS."""
    notebook = read(path)
    seconds = []
    with TemporaryDirectory() as empty, patch.dict(os.environ, dict.fromkeys(CACHES, empty)):
        for _ in ("with empty caches", "with full ones"):
            started = perf_counter()
            execute(notebook)
            seconds.append(perf_counter() - started)
        driven = with_controls_driven(notebook)
        driven.cells.append(new_code_cell(PEAK_MEGABYTES))
        *_, controls, memory = execute(driven).cells
    records = json.loads(controls.outputs[-1].text.splitlines()[-1])
    sliders = [median(r["seconds"]) for r in records if r["slider"] and r["seconds"]]
    kilobytes = path.stat().st_size / 1000
    return [*seconds, float(memory.outputs[0].text), kilobytes, 1000 * max(sliders, default=0)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="*", help="lesson numbers (default: all)")
    lessons = named_lessons(parser.parse_args().lessons) or paths.lessons()

    def cells(path: Path) -> list[str]:
        return [
            f"{figure:.0f}{' OVER' * (figure > budget)}" if figure else "none"
            for figure, budget in zip(measure(path), BUDGETS.values(), strict=True)
        ]

    print_machine()
    rows = [[path.stem, *cells(path)] for path in lessons]
    print_table(["lesson", *BUDGETS], rows)


if __name__ == "__main__":
    main()

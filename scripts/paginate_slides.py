"""Cut the named lessons into slides that fit the screen. A second run changes nothing."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import nbformat

from scripts import deck
from scripts.execution import named_lessons, read
from scripts.lab import Lab, chromium, serving, visiting
from scripts.pagination import buries_a_heading, slide_types

PADDING = 20  # JupyterLab's, above and below a slide together


def write_slides(source: Path, types: Sequence[str], target: Path) -> None:
    notebook = read(source)
    notebook.metadata[deck.STYLE_KEY] = deck.STYLE
    for cell, kind in zip(notebook.cells, types, strict=True):
        cell.metadata.slideshow = {"slide_type": kind}
    target.write_bytes((nbformat.writes(notebook) + "\n").encode())


def measure_cells(lab: Lab, path: Path) -> list[deck.Slide]:
    """Run a copy of the lesson, and present each cell on a slide of its own."""
    write_slides(path, ["slide"] * len(read(path).cells), lab.server.folder / path.name)
    lab.open(path.name[:2])
    lab.run_all()
    with deck.presenting(lab):
        return list(deck.slides(lab))


def paginate(lab: Lab, path: Path) -> bool:
    """Write one lesson's slide metadata, and say whether every cell fits on a slide."""
    before = path.read_bytes()
    alone = measure_cells(lab, path)
    if path.read_bytes() != before:
        raise SystemExit(f"{path.name} was edited while it ran, so it is left as it is.")
    cells = read(path).cells
    heights = [slide.height - PADDING for slide in alone]
    types = slide_types(cells, heights, [slide.has_controls for slide in alone])
    write_slides(path, types, path)
    outcome = "unchanged" if path.read_bytes() == before else "saved"
    print(f"{path.name}: {outcome}, {types.count('slide')} slides, tallest cell {max(heights)} px")
    if buried := [index for index, cell in enumerate(cells) if buries_a_heading(cell)]:
        print(f"  Cells {buried} would present better if split at their headings.")
    for index, (cell, slide) in enumerate(zip(cells, alone, strict=True)):
        if slide.overflows:
            print(
                f"  Cell {index} does not fit: {slide.height} px tall, {slide.hidden_width} px"
                f" too wide. Split or shorten it: {cell.source[:60]!r}"
            )
    return not any(slide.overflows for slide in alone)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lessons", nargs="+", help="lesson numbers, such as 03, or paths")
    lessons = named_lessons(parser.parse_args().lessons)
    fits = []
    with serving([]) as server, chromium() as browser:
        for path in lessons:
            with visiting(browser, server, deck.SCREEN) as lab:
                fits.append(paginate(lab, path))
    if not all(fits):
        raise SystemExit("Some cells do not fit on a slide.")


if __name__ == "__main__":
    main()

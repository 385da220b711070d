import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from course_utils import paths
from scripts import deck
from scripts.execution import read
from scripts.paginate_slides import write_slides
from scripts.pagination import ROOM

pytestmark = pytest.mark.browser

SCREENS = [(1280, 720), (1280, 1024), (1440, 900), (1920, 1080), (2560, 1440), (1366, 768)]
# JupyterLab lays its panels out again some frames after the window changes.
FILLS_THE_SCREEN = """([width, height]) => {
    const box = jupyterapp.shell.currentWidget.node.getBoundingClientRect();
    const near = (edge, screen) => 0.9 * screen < edge && edge <= screen + 1;
    return innerWidth === width && near(box.right, width) && near(box.bottom, height);
}"""
IMPORTS = """
from course_utils.show.arrow_editor import open_editor
from course_utils.show.controls import explore, slider
from course_utils.show.drawn_prior import draw_a_prior
from course_utils.show.views import message

def say(n):
    return message(f"n is {n}.")
"""


@pytest.fixture
def window():
    return {"width": 1366, "height": 768}


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(path, id=path.stem, marks=pytest.mark.lesson(path.name[:2], untouched=True))
        for path in paths.lessons()
    ],
)
def test_no_slide_overflows(lab, path):
    with deck.presenting(lab):
        slides = list(deck.slides(lab))
    assert [slide for slide in slides if slide.overflows] == []
    types = [cell.metadata.slideshow.slide_type for cell in read(path).cells]
    seen = [cell for slide in slides for cell in slide.cells]
    assert seen == [cell for cell, kind in enumerate(types) if kind != "skip"]


def open_slides(lab, number, cells):
    """Open a notebook of (slide type, cell) pairs, in the lessons' style."""
    path = lab.server.folder / f"{number}_slides.ipynb"
    notebook = new_notebook(cells=[cell for _, cell in cells])
    notebook.metadata.kernelspec = read(paths.lessons()[0]).metadata.kernelspec
    nbformat.write(notebook, path)
    write_slides(path, [kind for kind, _ in cells], path)
    lab.open(number)


def test_slides_scale_to_each_screen_and_overflow_is_noticed(lab):
    lines = "A line.\n\n" * 9
    cells = [
        ("slide", lines * 2),
        ("slide", lines * 2),
        ("fragment", lines * 2 + "The last line."),
        ("slide", f"<details><summary>Hint</summary>\n\n{lines * 4}</details>"),
        ("slide", "$$" + "x + " * 80 + "x$$"),
    ]
    open_slides(lab, "99", [(kind, new_markdown_cell(source)) for kind, source in cells])
    expect(lab.page.locator("mjx-container")).to_have_count(1)
    line = lab.page.locator(".jp-RenderedMarkdown p").first
    with deck.presenting(lab):
        assert [slide.overflows for slide in deck.slides(lab)] == [False, True, True, True]
        expect(line).to_have_css("font-size", "28px")

        deck.show(lab, 1)  # what is too tall can still be reached
        deck.show(lab, 2)
        lab.page.mouse.move(600, 400)
        lab.page.mouse.wheel(0, 5000)
        expect(lab.page.get_by_text("The last line.", exact=True).last).to_be_in_viewport(ratio=0.9)

        full = deck.show(lab, 0)
        assert full.height > ROOM
        for width, height in SCREENS:
            lab.page.set_viewport_size({"width": width, "height": height})
            lab.page.wait_for_function(FILLS_THE_SCREEN, arg=[width, height])
            assert deck.show(lab, 0) == full
            box = lab.page.locator(".jp-Deck .jp-WindowedPanel-viewport").bounding_box()
            assert box["width"] > 0.88 * width
    expect(line).to_have_css("font-size", "14px")


def test_the_down_key_reaches_controls_that_follow_the_mouse(lab):
    cells = [
        ("slide", new_markdown_cell("Three controls.")),
        ("skip", new_code_cell(IMPORTS)),
        ("fragment", new_code_cell('explore(say, n=slider("n", 0, 20, 0))')),
        ("slide", new_code_cell("draw_a_prior(successes=8, failures=2)")),
        ("slide", new_code_cell("explore(say, n=open_editor({}))")),
    ]
    open_slides(lab, "98", cells)
    lab.run_all()
    page = lab.page

    def point(target, across=0.5, down=0.5):
        box = target.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    with deck.presenting(lab):
        deck.show(lab, 0)
        page.locator(".jp-Cell.jp-mod-active").click()
        page.keyboard.press("ArrowDown")
        expect(lab.cell("n=slider")).to_have_css("opacity", "1")
        page.locator(".noUi-handle").first.hover()
        page.mouse.down()
        page.mouse.move(*point(page.locator(".noUi-base").first, 0.75), steps=5)
        page.mouse.up()
        expect(page.get_by_text("n is 15.")).to_be_in_viewport()

        deck.show(lab, 3)
        pad = page.get_by_role("slider", name="Height of the prior")
        x, y = point(pad, 0.81, 0.2)
        page.mouse.click(x, y)
        bars = [bar.bounding_box() for bar in pad.locator("div").all()]
        tallest = min(bars, key=lambda bar: bar["y"])
        assert tallest["x"] - 1 <= x <= tallest["x"] + tallest["width"] + 1
        assert tallest["y"] == pytest.approx(y, abs=1.5)

        deck.show(lab, 4)
        arrow = page.locator(".arrow-editor svg [role=button]").nth(3)
        page.mouse.click(*point(arrow))
        expect(arrow).to_have_class(re.compile("chosen"))

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook
from playwright.sync_api import expect

from course_utils import paths
from scripts import deck
from scripts.execution import read
from scripts.paginate_slides import write_slides

pytestmark = pytest.mark.browser


@pytest.fixture
def window():
    return deck.SCREEN


@pytest.mark.parametrize("path", paths.lessons(), ids=lambda path: path.stem)
def test_no_slide_overflows(lab, path):
    lab.open(path.name[:2])
    lab.run_all()
    with deck.presenting(lab):
        slides = list(deck.slides(lab))
    assert [slide for slide in slides if slide.overflows] == []
    types = [cell.metadata.slideshow.slide_type for cell in read(path).cells]
    seen = [cell for slide in slides for cell in slide.cells]
    assert seen == [cell for cell, kind in enumerate(types) if kind != "skip"]


def test_overflow_is_noticed_and_only_slides_have_large_type(lab):
    lines = "A line.\n\n" * 12
    cells = [
        ("slide", lines),
        ("slide", lines),
        ("fragment", lines),
        ("slide", f"<details><summary>Hint</summary>\n\n{lines * 2}</details>"),
        ("slide", "$$" + "x + " * 80 + "x$$"),
    ]
    path = lab.server.folder / "99_overflowing.ipynb"
    notebook = new_notebook(cells=[new_markdown_cell(source) for _, source in cells])
    notebook.metadata.kernelspec = read(paths.lessons()[0]).metadata.kernelspec
    nbformat.write(notebook, path)
    write_slides(path, [kind for kind, _ in cells], path)
    lab.open("99")
    expect(lab.page.locator("mjx-container")).to_have_count(1)
    line = lab.page.locator(".jp-RenderedMarkdown p").first
    with deck.presenting(lab):
        assert [slide.overflows for slide in deck.slides(lab)] == [False, True, True, True]
        expect(line).to_have_css("font-size", "28px")
    expect(line).to_have_css("font-size", "14px")


def test_the_down_key_reaches_a_slider_that_changes_its_figure(lab):
    sources = [cell.source for cell in read(paths.lessons()[0]).cells]
    index = next(i for i, source in enumerate(sources) if "show.explore_screening" in source)
    lab.open("00")
    lab.run_all()
    cell = lab.cell("show.explore_screening")
    image = cell.locator(".jupyter-widgets img")
    with deck.presenting(lab):
        deck.show(lab, index - 1)
        lab.page.locator(".jp-Cell.jp-mod-active").click()
        expect(image).to_be_hidden()
        lab.page.keyboard.press("ArrowDown")
        before = image.get_attribute("src")
        handle = cell.locator(".noUi-handle").first
        box = handle.bounding_box()
        lab.drag(handle, 100)
        expect(image).not_to_have_attribute("src", before)
        assert handle.bounding_box()["x"] == pytest.approx(box["x"] + 100, abs=30)
        expect(image).to_be_in_viewport(ratio=0.99)

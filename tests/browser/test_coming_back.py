"""Work in a lesson, save, stop the server, and return the next day."""

import re

import pytest
from playwright.sync_api import expect

from course_utils import paths
from scripts.execution import read
from scripts.lab import serving, visiting

pytestmark = pytest.mark.browser


def texts(path):
    return [
        o.data["text/plain"] for c in read(path).cells for o in c.get("outputs", []) if "data" in o
    ]


@pytest.mark.parametrize("engine", ["chromium", "firefox"])
def test_pictures_and_arrows_are_there_the_next_day(browser, window, tmp_path):
    (lesson,) = paths.NOTEBOOKS.glob("03_*.ipynb")
    saved = tmp_path / "lessons" / lesson.name

    def arrow(lab, name):
        cell = lab.cell("show.soloist(editor)")
        return cell.get_by_label(f"From {name[0]} to {name[1]}: ").and_(cell.locator("g"))

    with serving([lesson], tmp_path) as server, visiting(browser, server, window) as lab:
        lab.open("03")
        lab.run_all()
        expect(lab.page.locator(".course-panel")).to_have_count(3)
        expect(lab.page.locator(".course-asleep")).to_have_count(0)
        arrow(lab, "AB").focus()
        lab.page.keyboard.press("Enter")
        lab.page.keyboard.type("3/8\n")
        with lab.saving():
            lab.page.keyboard.press("Control+s")

    assert texts(saved) == texts(lesson)  # what nbval compares knows nothing of the arrows

    with serving([], tmp_path) as server, visiting(browser, server, window) as lab:
        lab.open("03")
        # Only in a trusted notebook would JupyterLab try a dead widget.
        cells = "[...jupyterapp.shell.currentWidget.model.cells]"
        assert lab.page.evaluate(f"{cells}.every(cell => cell.type !== 'code' || cell.trusted)")
        asleep = lab.page.locator(".jp-OutputArea-output", has=lab.page.locator(".course-asleep"))
        expect(asleep).to_have_count(3)
        for panel in asleep.all():
            expect(panel).to_contain_text("Run All Cells")
            expect(panel.locator("img").first).to_be_visible()
        expect(lab.page.get_by_text(re.compile("Error displaying|Loading widget"))).to_have_count(0)
        lab.run_all()
        expect(arrow(lab, "AA")).to_have_text("5/8")
        expect(lab.cell("check.motif_chain(editor)")).to_contain_text("Not yet")


def test_a_drawn_prior_survives_a_restart(lab):
    lab.open("01")
    lab.run_all()
    cell = lab.cell("draw_a_prior(successes")
    picture = cell.locator(".course-panel img")
    flat = picture.get_attribute("src")
    cell.get_by_role("button", name="Clear").click()
    cell.get_by_label("Height of the prior").click(position={"x": 200, "y": 20})
    expect(cell.locator(".course-outdated")).to_have_count(0)
    expect(picture).not_to_have_attribute("src", flat)
    drawn = picture.get_attribute("src")
    lab.restart()
    lab.run_all()
    expect(picture).to_have_attribute("src", drawn)

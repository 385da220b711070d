import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_saved_picture_shows_before_the_lesson_is_run(lab):
    lab.open("00")
    cell = lab.cell("show.explore_screening")
    image = cell.locator(".jp-OutputArea img")
    expect(image).to_be_visible()
    assert image.evaluate("image => image.naturalWidth") > 500
    assert "goats" in image.get_attribute("alt")
    expect(cell.locator(".jupyter-widgets")).to_have_count(0)


@pytest.mark.lesson("00")
def test_moving_a_slider_changes_the_figure(lab):
    cell = lab.cell("show.explore_screening")
    image = cell.locator(".jupyter-widgets img")
    before = image.get_attribute("src")
    lab.drag(cell.locator(".noUi-handle").first, 100)
    expect(image).not_to_have_attribute("src", before)


def test_a_solution_is_folded_until_asked_for(lab):
    lab.open("00")
    solution = lab.page.locator("details", has=lab.page.get_by_text("Solution", exact=True)).first
    expect(solution.locator("pre")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre")).to_be_visible()

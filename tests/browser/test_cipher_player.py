"""The play button is linked to its slider in the browser, where no other test can see it."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def test_a_passage_is_played_and_a_new_one_starts_afresh(lab, tmp_path):
    lab.open("05")
    lab.run_all()
    cell = lab.cell("panels.library(")
    cell.locator(".widget-play button").first.click()
    expect(cell.locator("img")).to_have_attribute("alt", re.compile(r"^Step \d\d"))

    cell.get_by_placeholder("words to find").fill("It was only flour")
    cell.get_by_role("button", name="Encipher and crack").click()
    expect(cell).to_contain_text("it was only flour of course")
    expect(cell.locator("img")).to_have_attribute("alt", re.compile("^Step 0"))
    cell.screenshot(path=tmp_path / "library.png")

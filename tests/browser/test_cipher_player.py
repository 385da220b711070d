"""Lesson 05's three panels, one after another."""

import re

import pytest
from playwright.sync_api import expect

from course_utils import cipher

pytestmark = pytest.mark.browser

NOTE = "the whole village had agreed that the dead had come for him in the middle of the night"


@pytest.mark.lesson("05")
def test_a_reader_cracks_a_passage_guesses_and_brings_a_cryptogram(lab, tmp_path):
    cell, keyboard = lab.cell("panels.library("), lab.page.keyboard
    frame = cell.locator(".widget-html img")
    cell.locator(".widget-play button").first.click()
    expect(frame).to_have_attribute("alt", re.compile(r"^Step \d\d"))
    cell.screenshot(path=tmp_path / "library.png")
    cell.get_by_label("or at").press_sequentially("It was only flour")
    expect(cell.locator(".course-outdated img")).to_have_count(1)
    keyboard.press("Enter")
    expect(cell.get_by_text(re.compile("^it was only flour of course")).first).to_be_visible()
    expect(frame).to_have_attribute("alt", re.compile("^Step 0"))
    for key in ("Tab", "Tab", "Enter"):
        keyboard.press(key)
    expect(cell).to_contain_text("Try 2")
    expect(cell.locator(".course-outdated")).to_have_count(0)

    cell = lab.cell("panels.consultation(")
    cell.get_by_label("Guesses").fill("8=elsie, 15=g?")
    keyboard.press("Enter")
    expect(cell.locator(".course-refusal")).to_contain_text("Word 15 has 3 figures")
    expect(cell.locator(".course-outdated img")).to_have_count(1)
    cell.screenshot(path=tmp_path / "guesses.png")
    keyboard.press("?")
    keyboard.press("Enter")
    expect(cell.locator("img")).to_have_attribute("alt", re.compile("^61 of 62"))

    cell = lab.cell("panels.inbox(")
    box, refusal = cell.get_by_label("Cryptogram"), cell.locator(".course-refusal")
    box.fill("xlihssv " * 15_000)
    keyboard.press("Control+Enter")
    expect(refusal).to_contain_text("past the limit of 100,000 characters")
    secret = cipher.encipher(NOTE, 3)
    lab.upload(cell.get_by_role("button", name="Upload"), "secret.txt", secret.encode())
    expect(cell).to_contain_text(NOTE)
    expect(box).to_have_value(secret)
    box.fill(secret.replace(" ", ""))
    expect(cell).to_contain_text("out of date")
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(cell).to_contain_text("With word breaks")
    cell.screenshot(path=tmp_path / "inbox.png")

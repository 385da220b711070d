"""Teach lesson 03's soloist with a real mouse and keyboard."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

MOTIF = {"AB": "1/2", "AC": "0.5", "BA": "3/5", "BC": "2/5", "CB": "3/8", "CD": "2/8", "CE": "2/8"}
MOTIF |= {"DC": "3/4", "DE": "1/4", "EA": "1/3", "ED": "2/3"}


@pytest.mark.lesson("03")
def test_clicked_arrows_reach_the_soloist_and_the_check(lab, tmp_path):
    cell, keyboard = lab.cell("show.soloist(editor)"), lab.page.keyboard
    music = cell.locator("img")

    def arrow(name):
        return cell.get_by_label(f"From {name[0]} to {name[1]}: ").and_(cell.locator("g"))

    def enter(name, text):
        arrow(name).locator("text").click()
        keyboard.type(text)
        keyboard.press("Enter")

    def verdict():
        check = lab.cell("check.motif_chain(editor)")
        check.locator(".jp-InputArea-editor").click()
        keyboard.press("Control+Enter")
        return check.locator(".jp-OutputArea")

    expect(music).to_have_attribute("alt", re.compile("plays (A ){25}"))
    enter("AB", "3/8")
    expect(arrow("AA")).to_have_text("5/8")
    enter("AC", "3/4")
    expect(cell).to_contain_text("The arrows out of A (3/8 + 3/4) come to more than 1")
    expect(cell.locator(".course-outdated img")).to_have_count(1)
    enter("AC", "dd<b>x")  # "d d" deletes a cell if JupyterLab hears it
    expect(cell).to_contain_text("says “dd<b>x”")

    # Moving on to another arrow keeps what was typed, and the keyboard alone will do.
    arrow("AC").locator("text").click()
    keyboard.type("1/8")
    arrow("BA").focus()
    keyboard.press("Enter")
    keyboard.type("1/4")
    keyboard.press("Enter")
    expect(arrow("AA")).to_have_text("1/2")
    expect(arrow("BB")).to_have_text("3/4")
    expect(verdict()).to_contain_text("Count again how often B follows A")

    for name, text in MOTIF.items():
        enter(name, text)
    expect(verdict()).to_contain_text("Correct.")
    expect(arrow("CC")).to_have_text("1/8")
    expect(music).to_have_attribute("alt", re.compile("plays A [BC] .*D"))
    expect(cell.locator("audio")).to_have_js_property("readyState", 4)
    assert cell.locator("audio").evaluate("player => player.duration") == pytest.approx(10, abs=0.5)
    cell.screenshot(path=tmp_path / "editor.png")
    assert cell.locator(".jp-OutputArea").bounding_box()["height"] < 600

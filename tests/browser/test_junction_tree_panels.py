"""Step through the construction and play the elimination game of lesson 07, with a real mouse."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


def press(cell, label):
    return cell.get_by_role("button", name=re.compile(rf"^\s*{label}\b"))


def expect_picture(cell, words):
    expect(cell.locator("img")).to_have_attribute("alt", re.compile(re.escape(words)))


@pytest.mark.lesson("07")
def test_the_stepper_and_the_game(lab, tmp_path):
    build_the_tree_in_either_order(lab.cell("construction.construction("), tmp_path)
    undo_win_and_restart(lab.cell("elimination_game.WINDOW"), tmp_path)


def build_the_tree_in_either_order(cell, tmp_path):
    expect(press(cell, "Back")).to_be_disabled()

    for _ in range(7):
        press(cell, "Next").click()
    expect_picture(cell, "Eliminate smoke: 8 entries, fill in lung–bronc")
    cell.screenshot(path=tmp_path / "eliminating.png")
    for _ in range(10):
        press(cell, "Next").click()
    expect_picture(cell, "The junction tree: 6 cliques, 40 entries")
    expect(press(cell, "Next")).to_be_disabled()
    press(cell, "Back").click()
    expect_picture(cell, "Join two cliques that share either")
    cell.screenshot(path=tmp_path / "joining.png")

    cell.get_by_role("combobox").select_option("either first")
    expect_picture(cell, "The junction tree: 3 cliques, 76 entries")
    cell.screenshot(path=tmp_path / "either_first.png")


def undo_win_and_restart(cell, tmp_path):
    press(cell, "A").dblclick()
    expect_picture(cell, "you 40,")
    expect(press(cell, "A")).to_be_disabled()
    for node in "CDE":
        press(cell, node).click()
    expect_picture(cell, "Eliminate E")
    cell.screenshot(path=tmp_path / "playing.png")
    press(cell, "Undo").click()
    expect_picture(cell, "you 144,")
    for node in "FBEGHI":
        press(cell, node).click()
    expect_picture(cell, "Perfect, and you beat every rule")
    cell.screenshot(path=tmp_path / "won.png")
    press(cell, "Start again").click()
    expect_picture(cell, "Choose the first node")

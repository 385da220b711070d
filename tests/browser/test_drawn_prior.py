"""Draw a prior in lesson 01 with a real mouse and keyboard."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


@pytest.mark.lesson("01")
def test_the_posterior_follows_the_drawing(lab):
    cell = lab.cell("draw_a_prior(successes")
    pad = cell.get_by_role("slider", name="Height of the prior")
    mouse, keyboard = lab.page.mouse, lab.page.keyboard

    def expect_prior_mean(mean):
        alt = re.compile(re.escape(f"A prior with mean {mean:.2f},"))
        expect(cell.locator("img")).to_have_attribute("alt", alt)

    expect_prior_mean(0.5)
    cell.get_by_role("button", name="Clear").click()
    expect(cell).to_contain_text("The prior is zero in every cell")

    # One jump, from the top at 0.21 to the floor at 0.81: a ramp with its mean a third along.
    pad.hover()
    box = pad.bounding_box()
    mouse.move(box["x"] + 0.21 * box["width"], box["y"] + 1)
    mouse.down()
    mouse.move(box["x"] + 0.81 * box["width"], box["y"] + box["height"] + 30)
    mouse.up()  # outside the pad, which must still end the stroke
    expect_prior_mean(0.40)
    pad.hover()
    expect(pad).to_have_attribute("aria-valuetext", "0% at θ = 0.81")

    cell.get_by_role("button", name="Clear").click()
    pad.focus()
    for key in ("ArrowLeft", "ArrowLeft", "ArrowUp", "ArrowUp", "ArrowDown"):
        keyboard.press(key)
    expect(pad).to_have_attribute("aria-valuetext", "10% at θ = 0.77")
    expect_prior_mean(0.77)

    cell.get_by_role("button", name="Flat").click()
    expect_prior_mean(0.5)


@pytest.mark.lesson("01")
def test_a_drawn_prior_survives_a_restart(lab):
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

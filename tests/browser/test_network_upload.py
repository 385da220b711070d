"""Bring networks to lesson 08, and question them."""

import pytest
from playwright.sync_api import expect

from course_utils.networks import burglary, dpin, format_bif

pytestmark = pytest.mark.browser


@pytest.mark.lesson("08")
def test_a_reader_brings_networks_of_their_own(lab, tmp_path):
    cell, keyboard = lab.cell("desk = NetworkDesk("), lab.page.keyboard
    upload, refusal = cell.get_by_role("button", name="Upload"), cell.locator(".course-refusal")
    variable, state, _ = cell.locator("select").all()

    def observe(name, key):
        """Down chooses yes, and End no. Letters would run together."""
        variable.select_option(label=name)
        expect(state).to_have_value("(not observed)")
        expect(cell).not_to_contain_text("Working…")
        state.press(key)

    observe("tub", "ArrowDown")
    expect(cell).to_contain_text("tub = yes")
    observe("either", "End")
    expect(refusal).to_contain_text("impossible")
    expect(state).to_have_value("(not observed)")
    cell.screenshot(path=tmp_path / "refused.png")

    (tmp_path / "huge.bif").write_bytes(bytes(70_000_000))
    with lab.page.expect_file_chooser() as chooser:
        upload.press("Enter")
    chooser.value.set_files(tmp_path / "huge.bif")
    expect(refusal).to_contain_text("huge.bif is past the limit")
    house = format_bif(burglary()).encode()
    lab.upload(upload, "house.bif", b"// a long preamble\n" * 650_000 + house)  # 12 MB
    expect(cell).to_contain_text("house.bif: 5 variables")
    for neighbour in ("john", "mary"):
        observe(neighbour, "ArrowDown")
        expect(cell).to_contain_text(f"{neighbour} = yes")
    expect(cell).to_contain_text("no: 0.716, yes: 0.284")

    cell.get_by_label("or its path").press_sequentially("weather.bif")
    keyboard.press("Enter")
    expect(refusal).to_contain_text("There is no file at")
    for sunny in (0.7, 0.8):
        weather = dpin({"天気": [sunny, 1 - sunny]}, ["晴れ", "雨"])
        (lab.server.folder / "weather.bif").write_text(format_bif(weather), encoding="utf-8")
        keyboard.press("Enter")
        expect(cell).to_contain_text(f"晴れ: {sunny}")
    expect(cell.locator(".course-refusal, .course-outdated")).to_have_count(0)
    cell.screenshot(path=tmp_path / "weather.png")

"""Upload a tune to lesson 03, and take its spin-off away again."""

import re

import pytest
from playwright.sync_api import expect

from course_utils.music import read_melody

pytestmark = pytest.mark.browser

WALTZ = b"X:1\nT:Owl waltz\nM:3/4\nL:1/4\nK:D\nD F A | d2 A | F A F | D3 |\n"


def test_upload_spin_off_download_and_save(lab, tmp_path):
    lab.open("03")
    lab.run_all()
    cell = lab.cell("spin_off.studio(")
    with lab.page.expect_file_chooser() as chooser:
        cell.get_by_role("button", name="Upload a tune").click()
    chooser.value.set_files({"name": "owl.abc", "mimeType": "text/plain", "buffer": WALTZ})
    expect(cell.locator("img")).to_have_attribute("alt", re.compile("After Owl waltz"))

    cell.get_by_role("button", name="Save").click()
    expect(cell).to_contain_text("Saved")
    file = lab.server.folder / "spin_off.mid"
    saved, content = read_melody(file), file.read_bytes()
    assert set(saved.pitches) <= {62, 66, 69, 74}
    assert (saved.metre, sum(saved.durations)) == ("3/4", 24)

    for kind in ("MIDI", "MusicXML"):
        with lab.page.expect_download() as download:
            cell.get_by_role("link", name=kind).click()
        download.value.save_as(copy := tmp_path / download.value.suggested_filename)
        melody = read_melody(copy)
        assert (melody.pitches, melody.durations) == (saved.pitches, saved.durations)

    cell.get_by_role("button", name="Another take").click()
    cell.get_by_role("button", name="Save").click()
    expect(cell).to_contain_text("already exists")
    assert file.read_bytes() == content
    cell.screenshot(path=tmp_path / "studio.png")

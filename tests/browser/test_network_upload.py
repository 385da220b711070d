"""Upload a network to lesson 08, and question it."""

import pytest
from playwright.sync_api import expect

from course_utils.networks import burglary, format_bif

pytestmark = pytest.mark.browser


def test_upload_and_observe(lab):
    lab.open("08")
    lab.run_all()
    cell = lab.cell("desk = NetworkDesk(")
    with lab.page.expect_file_chooser() as chooser:
        cell.get_by_role("button", name="Upload a BIF file").click()
    content = format_bif(burglary()).encode()
    chooser.value.set_files({"name": "house.bif", "mimeType": "text/plain", "buffer": content})
    expect(cell).to_contain_text("house.bif: 5 variables")

    variable, state, _ = cell.locator("select").all()
    for neighbour in ("john", "mary"):
        variable.select_option(label=neighbour)
        expect(state).to_have_value("(not observed)")
        state.select_option(label="yes")
        expect(cell).to_contain_text(f"{neighbour} = yes")
    expect(cell).to_contain_text("no: 0.716, yes: 0.284")

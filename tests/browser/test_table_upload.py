"""Upload a table to lesson 13, fit it, and download the network."""

import pytest
from playwright.sync_api import expect

from course_utils.networks import read_bif

pytestmark = pytest.mark.browser


def test_upload_fit_and_download(lab):
    lab.open("13")
    lab.run_all()
    cell = lab.cell("desk = TableDesk(")
    with lab.page.expect_file_chooser() as chooser:
        cell.get_by_role("button", name="Upload a CSV file").click()
    content = b"soil;slugs\r\nclay;None\r\nsand;Many\r\n"
    chooser.value.set_files({"name": "garden.csv", "mimeType": "text/csv", "buffer": content})
    expect(cell).to_contain_text("garden.csv: 2 rows")

    cell.get_by_placeholder("rain, hose -> wet").fill("soil -> slugs")
    cell.get_by_role("button", name="Fit", exact=True).click()
    expect(cell).to_contain_text("garden.csv: log-likelihood")
    with lab.page.expect_download() as download:
        cell.get_by_role("link", name="Download this network as BIF").click()
    assert read_bif(download.value.path()).states["slugs"] == ("Many", "None")

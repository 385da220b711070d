from functools import cache, partial

import pytest
from playwright.sync_api import sync_playwright

from course_utils import paths
from scripts.lab import FIREFOX, launch, serving, visiting


@pytest.fixture(scope="session")
def server():
    with serving(paths.lessons()) as server:
        yield server


@pytest.fixture(scope="session")
def browsers():
    with sync_playwright() as playwright:
        yield cache(partial(launch, playwright))


@pytest.fixture
def engine():
    """A test that is parametrized over `engine` runs in Firefox too."""
    return "chromium"


@pytest.fixture
def browser(browsers, engine):
    if engine == "firefox" and not FIREFOX:
        pytest.skip("firefox-esr is not on PATH")
    return browsers(engine)


@pytest.fixture
def window():
    return {"width": 1400, "height": 1000}


@pytest.fixture
def lab(browser, server, window):
    with visiting(browser, server, window) as lab:
        yield lab

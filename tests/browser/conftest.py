import pytest

from course_utils import paths
from scripts.lab import chromium, serving, visiting


@pytest.fixture(scope="session")
def server():
    with serving(paths.lessons()) as server:
        yield server


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def window():
    return {"width": 1400, "height": 1000}


@pytest.fixture
def lab(browser, server, window):
    with visiting(browser, server, window) as lab:
        yield lab

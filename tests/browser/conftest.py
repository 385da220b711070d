"""A real JupyterLab on loopback, serving a copy of the lessons to Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import Page, expect, sync_playwright

from course_utils import paths

PATIENCE_MS = 180_000
SETTINGS = {
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "notebook-extension/tracker": {"windowingMode": "none"},  # keeps every cell in the page
}


@dataclass
class Server:
    url: str
    token: str
    folder: Path


@dataclass
class Lab:
    page: Page
    server: Server

    def open(self, number):
        (lesson,) = self.server.folder.glob(f"{number}_*.ipynb")
        self.page.goto(f"{self.server.url}lab/tree/{lesson.name}?reset&token={self.server.token}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def run_all(self):
        self.page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells')")
        expect(self.page.locator(".jp-InputPrompt", has_text="*")).to_have_count(0)
        expect(self.page.locator("[data-mime-type$='jupyter.stderr']")).to_have_count(0)

    def cell(self, code):
        """The first code cell whose source contains `code`."""
        source = self.page.locator(".jp-InputArea", has_text=code)
        return self.page.locator(".jp-CodeCell", has=source).first


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("jupyter")
    folder = shutil.copytree(paths.NOTEBOOKS, home / "lessons")
    for name, values in SETTINGS.items():
        file = home / "config/lab/user-settings/@jupyterlab" / f"{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True)
        file.write_text(json.dumps(values))
    token = secrets.token_hex()
    folders = {f"JUPYTER_{k.upper()}_DIR": str(home / k) for k in ("config", "data", "runtime")}
    options = ["--no-browser", "--expose-app-in-browser", "--allow-root", "--ip=127.0.0.1"]
    options.append("--LabApp.extension_manager=readonly")  # the default one searches the web
    process = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *options],
        cwd=folder,
        env={**os.environ, **folders, "JUPYTER_TOKEN": token},
    )
    try:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while not list(home.glob("runtime/jpserver-*-open.html")):
            assert process.poll() is None and time.monotonic() < deadline, "Lab did not start"
            time.sleep(0.2)
        (details,) = home.glob("runtime/jpserver-*.json")
        yield Server(json.loads(details.read_text())["url"], token, folder)
    finally:
        process.terminate()
        process.wait()


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        # With no Chromium on PATH, Playwright looks for the one that `playwright install` fetches.
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def lab(browser, server):
    expect.set_options(timeout=PATIENCE_MS)
    page = browser.new_page(viewport={"width": 1400, "height": 1000})
    page.set_default_timeout(PATIENCE_MS)
    yield Lab(page, server)
    page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
    page.close()

"""Real JupyterLab, started by the real command, in real Chromium."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 180  # seconds; the first run compiles the kernels while other tests use the cores


@contextmanager
def jupyterlab(folder, *arguments):
    """Yields the server's address and its token."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token, home = secrets.token_hex(16), folder / ".home"
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = (
        os.environ | {name: str(home / name) for name in places} | {"JUPYTER_TOKEN": token}
    )
    # With no answer stored, JupyterLab asks about news in a box that covers the page's corner.
    asked = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    asked.mkdir(parents=True, exist_ok=True)
    (asked / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    options = [
        "--no-browser", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0",
        "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    command = [sys.executable, "-m", "ensemble_workbench", *arguments, *options]
    with (folder / ".log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"JupyterLab did not start:\n{(folder / '.log').read_text()}")
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}", token
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def chromium_page():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No Chromium was found. Put it on PATH, or set CHROMIUM to its path."
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE * 1000)
        expect.set_options(timeout=PATIENCE * 1000)
        yield page
        browser.close()


class Screen:
    """The workbench, as its user names its parts."""

    def __init__(self, page):
        self.page, self.whole = page, page.locator(".ew")
        self.score, self.canvas = page.locator(".ew-score b"), page.locator(".ew-canvas")

    def ready(self):
        expect(self.score).to_be_visible()
        self.page.wait_for_timeout(300)  # for the kernel to hear of the last click
        expect(self.whole.get_by_role("button", name="Cancel")).to_be_hidden()
        return self

    def control(self, label):
        return self.whole.get_by_label(label, exact=True)

    def choose(self, label, option, wait=True):
        self.control(label).select_option(label=option)
        return self.ready() if wait else self

    def press(self, name):
        self.whole.get_by_role("button", name=name, exact=True).click()

    def open(self, panel):
        tab = self.page.locator(".ew-tabs").get_by_role("button", name=panel, exact=True)
        tab.click()
        expect(tab).to_have_class("on")
        return self.ready()

    def chart(self, title):
        return self.canvas.locator(".ew-chart", has_text=title)


@pytest.fixture
def page():
    with chromium_page() as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        yield page
        assert errors == []


@pytest.fixture
def serve(tmp_path):
    return lambda *arguments: jupyterlab(tmp_path, *arguments)

"""Real JupyterLab, started by the real command, in real Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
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
    """Yields the address that the command printed."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home, log_file = folder / ".home", folder / ".log"
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    environment = os.environ | {name: str(home / name) for name in places}
    environment.pop("JUPYTER_TOKEN", None)  # a token from there is not printed
    # With no answer stored, JupyterLab asks about news in a box that covers the page's corner.
    asked = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    asked.mkdir(parents=True, exist_ok=True)
    (asked / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    options = [
        "--no-browser", "--ip=127.0.0.1", f"--port={port}", "--ServerApp.port_retries=0",
        "--expose-app-in-browser", "--LabApp.news_url=None", "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]  # fmt: skip
    command = [sys.executable, "-m", "ensemble_workbench", *options, *arguments]
    with log_file.open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + PATIENCE
        while not (printed := re.search(r"http://127\S+token=\w+", log_file.read_text())):
            if server.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"JupyterLab did not start:\n{log_file.read_text()}")
            time.sleep(0.2)
        yield printed[0]
    finally:
        if psutil.WINDOWS and server.poll() is None:  # there, JupyterLab is the command's child
            for child in psutil.Process(server.pid).children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    child.kill()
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
        context = browser.new_context(viewport={"width": 1280, "height": 900})
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        expect.set_options(timeout=PATIENCE * 1000)
        yield page
        browser.close()


def command(page, id, **arguments):
    """Run one of JupyterLab's commands, and wait for it."""
    run = "async ([id, given]) => { await jupyterapp.commands.execute(id, given); }"
    page.evaluate(run, [id, arguments])


def wait_for_kernel(page):
    """Of the notebook in view. JupyterLab drops a run that is asked for sooner."""
    kernel = "jupyterapp.shell.currentWidget.sessionContext?.session?.kernel"
    page.wait_for_function(f"() => {kernel}?.status == 'idle'")


def run_notebook(page):
    wait_for_kernel(page)
    page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")


class Screen:
    """The workbench in view, as its user names its parts."""

    def __init__(self, page):
        self.page, self.whole = page, page.locator(".ew:visible")
        self.score, self.canvas = (
            self.whole.locator(".ew-score b"),
            self.whole.locator(".ew-canvas"),
        )
        self.status = self.whole.locator(".ew-status")

    def ready(self):
        expect(self.score).to_be_visible()
        self.page.wait_for_timeout(300)  # for the kernel to hear of the last click
        expect(self.whole.get_by_role("button", name="Cancel")).to_be_hidden()
        return self

    def control(self, label):
        return self.whole.get_by_label(label, exact=True).filter(visible=True).first

    def offered(self, label, option):
        """Opens a menu that searches, and gives one of its lines."""
        self.control(label).click()
        return self.whole.locator(".ew-menu:visible").get_by_label(option, exact=True).first

    def choose(self, label, option, wait=True):
        control = self.control(label)
        if control.evaluate("one => one.tagName") == "SELECT":
            control.select_option(label=option)
        else:
            self.offered(label, option).click()
        return self.ready() if wait else self

    def enter(self, label, text):
        """Into a text box, or a slider's number."""
        slider = self.whole.locator(".widget-slider", has=self.page.get_by_text(label, exact=True))
        box = slider.locator(".widget-readout") if slider.count() else self.control(label)
        box.fill(text)
        box.press("Enter")
        return self.ready()

    def press(self, name):
        self.whole.get_by_role("button", name=name, exact=True).first.click()
        return self

    def open(self, panel):
        tab = self.whole.locator(".ew-tabs").get_by_role("button", name=panel, exact=True)
        tab.click()
        expect(tab).to_have_class("on")
        return self.ready()

    def drag(self, title, pixels, release=True):
        dot = self.chart(title).locator(".object_grp").last
        dot.hover()
        box = dot.bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(box["x"] + pixels, box["y"], steps=4)
        if release:
            self.page.mouse.up()
        return self

    def chart(self, title):
        return self.canvas.locator(".ew-chart", has_text=title)


@pytest.fixture
def errors():
    """What the browser complained of. There must be nothing left in it at the end."""
    return []


@pytest.fixture
def page(errors):
    with chromium_page() as page:
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        yield page
        assert errors == []


@pytest.fixture
def serve(tmp_path):
    return lambda *arguments: jupyterlab(tmp_path, *arguments)

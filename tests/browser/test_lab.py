"""The extension and the command, in real JupyterLab."""

import json
import re

import nbformat
import pytest
import requests
from playwright.sync_api import expect

from tests.browser.conftest import Screen, command, run_notebook, wait_for_kernel
from tests.helpers import blobs

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


def current_tab(page):
    return page.locator(".lm-DockPanel-tabBar .lm-mod-current")


@pytest.fixture
def lab(page, serve):
    """On the launcher, with nothing open."""
    with serve() as address:
        page.goto(address.replace("/tree/Workbench.ensemble", ""))
        expect(page.locator(".jp-LauncherCard").first).to_be_visible()
        yield page


def test_the_launcher_the_sidebar_and_the_palette(lab, page, tmp_path):
    cards = page.locator(".jp-LauncherCard", has=page.locator("[data-icon^=ensemble-workbench]"))
    expect(cards).to_have_text(["Ensemble Workbench", "Ensemble Tutorials", "Manual"])
    cards.first.click()
    expect(Screen(page).score).to_contain_text("%")
    expect(current_tab(page)).to_have_text("Workbench.ensemble")

    Screen(page).control("Pool").focus()
    page.keyboard.press("Control+Shift+C")
    page.keyboard.type("method catalogue")
    page.locator(".lm-CommandPalette-item", has_text="Show the Method Catalogue").click()
    page.get_by_label("Search the methods").fill("rodríguez rotation")
    page.locator(".ew-sidebar .item", has_text="Rotation forest").click()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text('"rotation-forest"')
    wait_for_kernel(page)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".jp-Cell.jp-mod-active .jp-OutputArea-output")).to_have_text(
        re.compile(r"^\s*(0\.9\d*|1\.0)\s*$")
    )

    mine, absent = sorted((tmp_path / "ensemble-tutorials").iterdir())[:2]
    mine.write_text(mine.read_text("utf-8").replace('"# ', '"# Edited ', 1), "utf-8")
    absent.unlink()
    for number, file in enumerate((mine, absent), 1):
        page.locator(".ew-sidebar .item", has_text=re.compile(f"^{number}\\. ")).click()
        expect(current_tab(page)).to_have_text(file.name)
    assert "# Edited" in mine.read_text("utf-8")
    assert json.loads(absent.read_text("utf-8"))["cells"]


def test_open_with_and_the_command_take_a_file_whatever_its_name(page, serve, tmp_path):
    X, y = blobs()
    name = "my 'table' & é) #1.csv"
    (tmp_path / "root").mkdir()
    X.assign(kind=y).to_csv(tmp_path / "root" / name, index=False)
    X[:90].assign(other=y[:90]).to_csv(tmp_path / "root/second.csv", index=False)

    def open_with(file):
        page.locator(".jp-DirListing-item", has_text=file).click(button="right")
        page.get_by_text("Open With Ensemble Workbench").click()

    with serve("--notebook-dir", "root", f"root/{name}") as address:
        page.goto(address)
        expect(page.get_by_text("The target is 'kind', with 3 classes")).to_be_visible()
        open_with("second.csv")
        expect(page.get_by_text("The target is 'other', with 3 classes")).to_be_visible()
        open_with(name)
        expect(page.get_by_text("The target is 'kind', with 3 classes")).to_be_visible()
        expect(page.locator(".ew")).to_have_count(2)


def test_the_server_makes_experiments_only_for_its_user_and_in_its_folder(serve, tmp_path):
    (tmp_path / "root/sub").mkdir(parents=True)
    for name in ("outside.csv", "root/sub/t.csv"):
        (tmp_path / name).write_text("a,b")
    with serve("--notebook-dir", "root") as address:
        site, token = address.partition("/lab/")[0], address.partition("token=")[2]

        def ask(path, token=token):
            url = f"{site}/ensemble-workbench/experiment/{path}?token={token}"
            return requests.post(url, timeout=60)

        assert ask("sub/t.csv", token="").status_code == 403
        assert [ask(path).status_code for path in ("..%2Foutside.csv", "absent.csv")] == [404, 404]
        assert [path.name for path in tmp_path.rglob("*.ensemble")] == ["Workbench.ensemble"]
        assert ask("sub/t.csv").json() == {"path": "sub/t.ensemble"}
        assert ask("sub").json() == {"path": "sub/Workbench.ensemble"}


def test_the_manual_opens_from_the_help_menu_and_the_sidebar(lab, page):
    page.get_by_role("menuitem", name="Help").click()
    page.get_by_text("Ensemble Workbench Manual").click()
    manual = page.locator(".ew-manual")
    expect(manual.locator("img").first).not_to_have_js_property("naturalWidth", 0)
    manual.get_by_role("link", name="the workbench", exact=True).click()
    expect(manual.locator("h2", has_text="Binder")).to_be_in_viewport()
    manual.get_by_role("button", name="Back").click()
    manual.get_by_role("link", name="Start here").click()
    expect(current_tab(page)).to_have_text("01-start-here.ipynb")
    command(page, "ensemble-workbench:catalogue")
    page.get_by_role("button", name="Read the manual").click()
    expect(manual.locator("h1")).to_contain_text("Ensemble Workbench")
    page.wait_for_function("() => jupyterapp.shell.currentWidget.title.label == 'Manual'")


def test_in_a_notebook_keys_stay_with_the_control_and_pictures_outlive_the_kernel(
    lab, page, tmp_path, errors
):
    cells = [
        "from ensemble_widgets import Workbench, bar_plot\nimport pandas as pd",
        "from tqdm.auto import tqdm\ntqdm(total=3, leave=False, disable=False).close()",
        "bar_plot(pd.Series({'a': 1, 'b': 2}), 'cm')",
        "Workbench(data='iris').wait()",
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "n.ipynb")
    command(page, "docmanager:open", path="n.ipynb")
    run_notebook(page)
    screen = Screen(page).ready()
    for control in (screen.control("Measure"), screen.control("Criterion"), screen.control("Pool")):
        control.focus()
        for key in "rmx":
            page.keyboard.press(key)
    expect(page.locator(".ew-menu:visible input")).to_have_value("rmx")
    expect(page.locator(".jp-CodeCell")).to_have_count(4)
    page.keyboard.press("Escape")
    command(page, "docmanager:save")
    assert "widget-view" in (tmp_path / "n.ipynb").read_text()

    pictures = page.locator(".jp-RenderedImage img")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(pictures).to_have_count(2)
    expect(page.locator(".ew")).to_have_count(0)
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    page.reload()
    expect(pictures).to_have_count(2)
    expect(page.get_by_text("model not found")).to_have_count(0)
    # ipywidgets and JupyterLab's debugger each log the loss of the kernel.
    errors[:] = [one for one in errors if not re.search("model not found|debugger state", one)]


def test_a_lessons_link_opens_the_manual(lab, page):
    command(page, "ensemble-workbench:tutorial")
    page.get_by_role("link", name="method reference").first.click()
    expect(current_tab(page)).to_have_text("Manual")
    expect(page.locator(".ew-manual h1")).to_contain_text("Method")

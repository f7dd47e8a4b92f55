"""The extension and the command, in real JupyterLab."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import Screen
from tests.helpers import blobs

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]


def test_the_launcher_the_sidebar_and_the_palette(page, serve, tmp_path):
    with serve() as (address, token):
        page.goto(f"{address}/lab?token={token}")
        page.locator(".jp-LauncherCard", has_text="Ensemble Workbench").click()
        expect(Screen(page).score).to_contain_text("%")
        expect(page.locator(".ew-chain")).to_contain_text("846 rows")

        page.keyboard.press("Control+Shift+C")
        page.keyboard.type("method catalogue")
        page.locator(".lm-CommandPalette-item", has_text="Show the Method Catalogue").click()
        page.get_by_label("Search the methods").fill("rodríguez rotation")
        page.locator(".ew-sidebar .item", has_text="Rotation forest").click()
        expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text('"rotation-forest"')
        page.keyboard.press("Control+Enter")
        expect(page.locator(".jp-Cell.jp-mod-active .jp-OutputArea-output")).to_have_text(
            re.compile(r"^\s*(0\.9\d*|1\.0)\s*$")
        )

        mine, absent = sorted((tmp_path / "ensemble-tutorials").iterdir())[:2]
        mine.write_text(mine.read_text("utf-8").replace('"# ', '"# Edited ', 1), "utf-8")
        absent.unlink()
        for number, file in enumerate((mine, absent), 1):
            page.locator(".ew-sidebar .item", has_text=re.compile(f"^{number}\\. ")).click()
            expect(page.locator(".lm-DockPanel-tabBar .lm-mod-current")).to_have_text(file.name)
        assert "# Edited" in mine.read_text("utf-8")
        assert json.loads(absent.read_text("utf-8"))["cells"]


def test_open_with_and_the_command_take_a_file_whatever_its_name(page, serve, tmp_path):
    X, y = blobs()
    name = "my 'table' & é) #1.csv"
    X.assign(kind=y).to_csv(tmp_path / name, index=False)
    X[:90].assign(other=y[:90]).to_csv(tmp_path / "second.csv", index=False)
    with serve(name) as (address, token):
        page.goto(f"{address}/?token={token}")
        expect(page.get_by_text("The target is 'kind', with 3 classes")).to_be_visible()
        page.locator(".lm-TabBar-tab[data-id=filebrowser]").click()
        page.locator(".jp-DirListing-item", has_text="second.csv").click(button="right")
        page.get_by_text("Open With Ensemble Workbench").click()
        expect(page.get_by_text("The target is 'other', with 3 classes")).to_be_visible()

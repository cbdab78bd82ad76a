"""The server's page, in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from support import INPUTS, locked, serving, written

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

MARKUP = '<img src=x onerror="alert(1)">'
QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
HAND_OVER = """([kind, bytes]) => {
    const data = new DataTransfer();
    data.items.add(new File([new Uint8Array(bytes)], "given.png"));
    document.dispatchEvent(
        kind === "drop"
            ? new DragEvent(kind, { dataTransfer: data })
            : new ClipboardEvent(kind, { clipboardData: data })
    );
}"""


@pytest.fixture(scope="module")
def browser(weights_dir):
    with serving("--weights-dir", weights_dir) as (url, _), sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET, chromium_sandbox=not is_root
        )
        yield chromium.new_context(base_url=url, permissions=["clipboard-read", "clipboard-write"]), url


@pytest.fixture
def tab(browser):
    context, url = browser
    expect.set_options(timeout=60_000)
    tab, asked, faults = context.new_page(), [], []
    tab.on("request", lambda request: asked.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: faults.append(dialog.message))
    tab.goto("/")
    yield tab
    tab.close()
    assert (faults, [each for each in asked if not each.removeprefix("blob:").startswith(url)]) == ([], [])


def test_by_keyboard_from_choosing_to_downloading(tab, tmp_path):
    written(["The porter sorted the jars", MARKUP]).save(path := tmp_path / "<b>a.png")
    with tab.expect_file_chooser() as chooser:
        tab.keyboard.press("Tab")
        expect(tab.get_by_role("button", name="Choose a file")).to_be_focused()
        tab.keyboard.press("Enter")
    chooser.value.set_files(path)
    expect(tab.get_by_role("status")).to_have_text("Read <b>a.png.")
    text = tab.get_by_label("The text", exact=True).input_value()
    assert text.startswith("The porter sorted the jars\n<img src")
    assert (tab.locator("polygon").count(), tab.locator("img").count(), tab.locator("b").count()) == (2, 1, 0)
    for key in ("Tab", "Enter"):
        tab.keyboard.press(key)
    expect(tab.get_by_role("status")).to_have_text("Copied.")
    assert tab.evaluate("navigator.clipboard.readText()") == text
    tab.get_by_label("Format").select_option("pdf")
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").press("Enter")
    assert download.value.path().read_bytes().startswith(b"%PDF-")


@pytest.mark.parametrize("kind", ["drop", "paste"])
def test_a_dropped_or_pasted_picture_fits_a_phone(tab, kind):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.evaluate(HAND_OVER, [kind, list((INPUTS / "plain.png").read_bytes())])
    expect(tab.get_by_role("status")).to_have_text("Read given.png.")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_pdfs_pages_are_turned(tab):
    tab.set_input_files("#file", INPUTS / "scan_three_pages.pdf")
    tab.get_by_role("button", name="Next").click()
    expect(tab.locator("#place")).to_have_text("Page 2 of 3")


def test_a_password_may_have_any_letters(tab, tmp_path):
    tab.set_input_files("#file", locked(tmp_path / "a.pdf", "Müller ключ", 6))
    expect(tab.get_by_role("alert")).to_contain_text("It is locked.")
    tab.locator("#secret-value").fill("Müller ключ")
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_have_text("Read a.pdf.")


def test_an_error_is_shown_and_a_password_is_asked_for(tab):
    tab.set_input_files("#file", INPUTS / "bad_password.pdf")
    expect(tab.get_by_role("alert")).to_contain_text("It is locked.")
    tab.keyboard.type("orchard\n")
    expect(tab.get_by_role("status")).to_have_text("Read bad_password.pdf.")

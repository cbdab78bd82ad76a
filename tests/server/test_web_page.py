"""The server's page, in headless Chromium."""

import json
import os
import shutil
from contextlib import contextmanager
from io import BytesIO

import httpx2 as httpx
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from shades import HELD, tiff

from ocrcli.outputs import Format
from support import INPUTS, ROOT, locked, serving

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

MARKUP = '<img src=x onerror="alert(1)">'
ARABIC = "PDF هو نوع من الملفات"
TOKEN = "€’ключах"  # Its last byte is a space in Latin-1.
PHONE = {"width": 360, "height": 640}
QUIET = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
HAND_OVER = """([kind, files]) => {
    const data = new DataTransfer();
    for (const [name, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name));
    document.dispatchEvent(
        kind === "drop"
            ? new DragEvent(kind, { dataTransfer: data })
            : new ClipboardEvent(kind, { clipboardData: data })
    );
}"""
# Every page that is read is noted. Some shades stand for pages that `shade` would never give.
BLANK, WITH_MARKUP, IN_ARABIC, IN_KHMER, EVERY_KIND, BROKEN = range(1, 7)
STAGED = f"""{HELD}
from dataclasses import replace
from ocrcli.errors import InputError
from ocrcli.results import Block, Cell, Kind
from ocrcli.server import readers
readers.MAX_REQUEST_PAGES = 5
def staged(self, image, *more):
    open("all", "a").write("x")
    page, shade = held(self, image, *more), image.pixels[0, 0, 0]
    region, outline = page.regions[0], page.regions[0].polygon
    def showing(text, *kinds):
        cell = (Cell(outline, text, 0, 0),)
        blocks = (Block(kind, outline, text, cells=cell if kind is Kind.TABLE else None) for kind in kinds)
        regions = (replace(region, text=text, block=index, line=index) for index in range(len(kinds)))
        return replace(page, regions=tuple(regions), blocks=tuple(blocks))
    if shade == {BROKEN}:
        raise InputError("A page is damaged.", "Leave it out with --pages.")
    return {{
        {BLANK}: showing(""),
        {WITH_MARKUP}: showing({MARKUP!r}, Kind.HEADING),
        {IN_ARABIC}: showing({ARABIC!a}, Kind.PARAGRAPH),
        {IN_KHMER}: replace(showing(""), unread=(outline,), unread_scripts=("Khmr",)),
        {EVERY_KIND}: showing({MARKUP!r}, *Kind),
    }}.get(shade, page)
InProcess.read_page = staged
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def url(folder):
    with serving("-m", "shade", "--threads", 1, before=STAGED, cwd=folder) as (url, _):
        yield url


@pytest.fixture(scope="module")
def context():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium's sandbox refuses root
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET, chromium_sandbox=not is_root
        )
        yield chromium.new_context(permissions=["clipboard-read", "clipboard-write"])


@contextmanager
def opened(context, url):
    tab, asked, faults = context.new_page(), [], []
    tab.on("request", lambda request: asked.append(request.url))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("dialog", lambda dialog: faults.append(dialog.message))
    tab.goto(url)
    yield tab
    tab.close()
    assert (faults, [each for each in asked if not each.removeprefix("blob:").startswith(url)]) == ([], [])


@pytest.fixture
def tab(context, url, folder):
    (folder / "go").unlink(missing_ok=True)
    with opened(context, url) as tab:
        yield tab
    (folder / "go").touch()


def choose(tab, content, name="a.tif"):
    tab.set_input_files("#file", {"name": name, "mimeType": "image/tiff", "buffer": content})


def read(tab, content, name="a.tif"):
    choose(tab, content, name)
    expect(tab.get_by_role("status")).to_contain_text(f"Read {name}.")


def downloaded(tab, format):
    tab.get_by_label("Format", exact=True).select_option(format)
    with tab.expect_download() as download:
        tab.get_by_role("button", name="Download").click()
    return download.value.path().read_bytes()


def copied(tab, format, outcome):
    tab.get_by_label("Format", exact=True).select_option(format)
    tab.get_by_role("button", name="Copy").click()
    expect(tab.locator("#outcome")).to_contain_text(outcome)
    return tab.evaluate("navigator.clipboard.readText()")


def test_a_real_page_behind_a_token_by_keyboard_and_pointer(context):
    with serving("-m", "dbnet:mini", env={"OCR_TOKEN": TOKEN}) as (url, _), opened(context, url) as tab:
        for token, message in (("ключ", "needs a token"), ("€", "token is wrong."), (TOKEN, "try 2")):
            expect(tab.get_by_role("alert")).to_contain_text(message)
            tab.keyboard.insert_text(token)
            tab.keyboard.press("Enter")
        with tab.expect_file_chooser() as chooser:
            tab.get_by_role("button", name="Choose files").press("Enter")
        chooser.value.set_files(ROOT / "examples/report.png")
        expect(tab.get_by_role("status")).to_have_text("Read report.png.")

        lines, outlines = tab.locator("#text span"), tab.locator("polygon.read")
        outlines.nth(2).hover()
        expect(tab.locator("#text .pointed")).to_have_text("Winter crossings")
        lines.nth(4).hover()
        expect(outlines.nth(4)).to_contain_class("pointed")
        tab.locator("#text").press("ArrowDown")
        for each in (lines, outlines):
            expect(each.nth(5)).to_contain_class("pointed")
        expect(tab.locator(".pointed")).to_have_count(2)

        tab.get_by_label("Formatted").check()
        expect(tab.get_by_role("heading", name="Winter crossings")).to_be_visible()
        expect(tab.get_by_role("row").nth(2).get_by_role("cell")).to_have_text(["January", "84", "1,976", ""])


def test_recognised_text_and_names_stay_text_in_every_kind_of_block(tab):
    read(tab, tiff(EVERY_KIND), "<b>a.tif")
    for view in ("Lines", "Formatted"):
        tab.get_by_label(view).check()
        assert set(tab.locator("#text > *").all_text_contents()) == {MARKUP}
        assert (tab.locator("img").count(), tab.locator("b").count()) == (1, 0)


def test_every_format_is_downloaded_as_the_api_gives_it_and_nothing_is_read_again(tab, url, folder, tmp_path):
    (path := tmp_path / "a.tif").write_bytes(content := tiff(20, EVERY_KIND))
    tab.set_input_files("#file", path)
    expect(tab.get_by_role("status")).to_have_text("Read a.tif.")
    path.unlink()  # The page has its own copy.
    count = (folder / "all").stat().st_size
    results = {format: downloaded(tab, format) for format in Format}
    assert (folder / "all").stat().st_size == count
    for format, result in results.items():
        query = {"format": format, "pages": "1" if format is Format.IMAGE else "1-2"}
        answer = httpx.post(f"{url}v1/spot", params=query, files={"file": ("a.tif", content)})
        is_zip = result.startswith(b"PK")  # An archive holds the time when it was made.
        assert answer.content[:2] == b"PK" if is_zip else answer.content == result


def test_pages_that_this_server_did_not_seal_are_read_again(tab, folder):
    def forge(route):
        answer = route.fetch(post_data=tiff(20), headers={"content-type": "image/tiff"})
        route.fulfill(response=answer, body=answer.text().replace('"sealed": "', '"sealed": "0'))

    tab.route("**/page/read*", forge)
    read(tab, tiff(20))
    count = (folder / "all").stat().st_size
    assert (downloaded(tab, "text"), (folder / "all").stat().st_size) == (b"shade 20\n", count + 1)


def test_the_text_follows_the_page_and_turning_cancels_no_download(tab):
    read(tab, tiff(20, 21, 22))
    waiting = []
    tab.route("**/page/write*", lambda route: waiting.append(route))
    with tab.expect_request("**/page/write*"):
        tab.get_by_role("button", name="Download").click()
    tab.get_by_role("button", name="Next").click()
    expect(tab.locator("#text")).to_have_text("shade 21")
    tab.get_by_label("Page", exact=True).select_option("Page 3 of 3")
    expect(tab.locator("#text")).to_have_text("shade 22")
    with tab.expect_download() as download:
        waiting[0].continue_()
    assert download.value.path().read_text() == "shade 20\n\fshade 21\n\fshade 22\n"


def test_pages_are_counted_and_shown_as_they_come_and_stopping_keeps_them(tab, folder):
    choose(tab, tiff(20, 21, 77, 23))
    expect(tab.get_by_role("status")).to_have_text("Reading a.tif: 2 of 4 pages…")
    expect(tab.locator("#text")).to_have_text("shade 20")
    tab.get_by_role("button", name="Stop", exact=True).click()
    assert downloaded(tab, "text") == b"shade 20\n\fshade 21\n"
    (folder / "go").touch()
    tab.get_by_role("button", name="Try again").click()
    expect(tab.get_by_role("status")).to_have_text("Read a.tif.")


def test_copy_takes_the_chosen_format_and_never_wipes_the_clipboard(tab):
    read(tab, tiff(WITH_MARKUP))
    assert copied(tab, "text", "Plain text") == f"{MARKUP}\n"
    assert json.loads(copied(tab, "json", "JSON"))["source"] == "a.tif"
    tab.evaluate("navigator.clipboard.writeText = () => Promise.reject(); 0")
    assert (markdown := copied(tab, "markdown", "Markdown")).startswith("# \\<img")
    read(tab, tiff(BLANK, BLANK), "blank.tif")
    assert copied(tab, "text", "It has no text.") == copied(tab, "csv", "It has no table.") == markdown
    tab.get_by_label("Format", exact=True).select_option("pdf")
    expect(tab.get_by_role("button", name="Copy")).to_be_disabled()


@pytest.mark.parametrize("kind", ["drop", "paste"])
def test_each_of_several_files_is_read(tab, kind):
    tab.evaluate(HAND_OVER, [kind, [("a.tif", list(tiff(20))), ("bad", [1]), ("b.tif", list(tiff(21)))]])
    expect(tab.locator("#files small")).to_have_text(["done", "failed", "done"])
    expect(tab.locator("#text")).to_have_text("shade 20")
    tab.get_by_role("button", name="b.tif done").click()
    expect(tab.locator("#text")).to_have_text("shade 21")
    tab.get_by_role("button", name="Close b.tif").click()
    expect(tab.get_by_role("alert")).to_contain_text("It is not an image")


def test_a_password_may_have_any_letters_and_serves_only_its_file(tab, tmp_path):
    content = locked(tmp_path / "a.pdf", password := "€ Müller’s ключ ", 6).read_bytes()
    choose(tab, content, "a.pdf")
    for attempt, message in (("€", "It is locked."), (password, "It is locked, and the password is wrong.")):
        expect(tab.get_by_role("alert")).to_have_text(f"{message} Enter its password below.")
        tab.keyboard.insert_text(attempt)
        tab.keyboard.press("Enter")
    expect(tab.get_by_role("status")).to_have_text("Read a.pdf.")
    assert downloaded(tab, "pdf").startswith(b"%PDF-")
    with tab.expect_request("**/page/read*") as request:
        read(tab, tiff(20))
    assert "ocr-password" not in request.value.headers


def test_advice_names_what_can_be_done_on_the_page(tab):
    read(tab, tiff(IN_KHMER))
    expect(tab.get_by_role("status")).to_contain_text("in Khmer. Ask the server's owner for a model")
    choose(tab, tiff(20, BROKEN, 22, 23, 24, 25), "long.tif")
    for pages, message in (
        ("x", "the limit is 5. Enter the pages to read below."),
        ("1-3", "'x' is not a range"),
        ("3-", "A page is damaged. Enter the pages to read below."),
    ):
        expect(tab.get_by_role("alert")).to_contain_text(message)
        tab.get_by_role("textbox", name="Pages").fill(pages)
        tab.keyboard.press("Enter")
    expect(tab.locator("#page option")).to_have_text([f"Page {number}" for number in range(3, 7)])


def test_each_fault_on_the_way_has_its_own_message(tab, folder, tmp_path):
    stream = {"content_type": "application/jsonl", "body": '{"count": 2}\n'}
    for fault, message in (
        (lambda route: route.fulfill(status=504, body="<html>"), "A proxy gave up waiting"),
        (lambda route: route.fulfill(content_type="text/html", body="<html>"), "other than the server"),
        (lambda route: route.fulfill(**stream), "connection to the server was lost"),
        (lambda route: route.abort(), "can't be reached"),
    ):
        tab.route("**/page/read*", fault, times=1)
        choose(tab, tiff(20))
        expect(tab.get_by_role("alert")).to_contain_text(message)

    choose(tab, tiff(77))
    (path := tmp_path / "moved.tif").write_bytes(tiff(20))
    tab.set_input_files("#file", path)
    expect(tab.get_by_role("status")).to_contain_text("waiting for its turn")
    path.unlink()
    (folder / "go").touch()
    expect(tab.get_by_role("alert")).to_contain_text("it has been moved")


def test_a_line_runs_the_way_of_most_of_its_letters(tab):
    read(tab, tiff(IN_ARABIC))
    for view in ("Lines", "Formatted"):
        tab.get_by_label(view).check()
        expect(tab.get_by_text(ARABIC)).to_have_css("direction", "rtl")


@pytest.mark.parametrize("colour", ["#1565c0", "#0d47a1", "white"])
def test_outlines_show_on_any_colour(tab, colour):
    Image.new("RGB", (16, 16), colour).save(data := BytesIO(), "PNG")
    read(tab, data.getvalue())
    shot = np.array(Image.open(BytesIO(tab.locator(".sheet").screenshot())).convert("L"), int)
    # This column crosses the outline's lower side, which lies at a quarter of the height.
    assert np.ptp(shot[len(shot) // 8 : len(shot) // 2, shot.shape[1] // 4]) > 60


def test_on_a_phone_messages_and_both_panes_are_in_sight(tab):
    tab.set_viewport_size(PHONE)
    read(tab, tiff(20, 21, size=(16, 200)), "a long name " * 8)
    copied(tab, "csv", "It has no table.")
    for selector in ("#status", "#outcome", "#next", "#desk", "#text"):
        expect(tab.locator(selector)).to_be_in_viewport(ratio=0.99)
    tab.set_input_files("#file", INPUTS / "bad_password.pdf")
    expect(tab.get_by_role("alert")).to_be_in_viewport(ratio=1)
    assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

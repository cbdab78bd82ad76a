"""The file that -o names is not lost to a forgotten name or to a job that fails."""

import shutil
from pathlib import Path

import pikepdf
import pypdf
import pytest
from PIL import Image

import ocrcli
from ocrcli.outputs import Format
from ocrcli.outputs.delivery import Delivery
from ocrcli.outputs.marks import is_our_picture, marked_picture
from ocrcli.outputs.named_output import NamedOutput
from support import INPUTS, ocr, shade, typed_pdf

pytestmark = pytest.mark.fast


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shade(tmp_path / "in/a.png", 1)
    shade(tmp_path / "in/b.png", 2)
    for name in ("a.pdf", "b.pdf"):
        typed_pdf(name, b"")


def spot(*arguments, **options):
    return ocr("spot", *arguments, "-m", "shade", **options)


def assert_refused(victim, *arguments):
    before = Path(victim).read_bytes()
    run = spot("-o", victim, *arguments, code=2, env={"SHADE_LOADS": "loads"})
    assert "would overwrite" in run.stderr
    assert Path(victim).read_bytes() == before
    assert not Path("loads").exists()
    return run.stderr


@pytest.mark.parametrize("inputs", [["b.pdf"], ["in"], ["b.pdf", "--dry-run"]])
def test_a_forgotten_name_costs_no_scan(inputs):
    assert "--force" in assert_refused("a.pdf", *inputs)


@pytest.mark.parametrize(
    ("name", "source"),
    [("x.jpg", "exif_3.jpg"), ("x.PNG", "plain.png"), ("x.txt", "plain.png"), ("x.tif", "expected.json")],
)
def test_a_picture_is_known_by_its_content_or_its_name(name, source):
    shutil.copy(INPUTS / source, name)
    assert_refused(name, "in/a.png")
    spot("in/a.png", "-o", name, "--force")
    assert Path(name).read_bytes() != (INPUTS / source).read_bytes()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF"])
def test_our_pictures_are_known_in_every_format(kind):
    picture, path = Image.new("RGB", (9, 9), "white"), Path("picture")
    picture.save(path, kind)
    assert not is_our_picture(path)
    path.write_bytes(marked_picture(picture, kind))
    assert is_our_picture(path)
    with Image.open(path) as saved:
        assert saved.getpixel((4, 4)) == (255, 255, 255)


@pytest.mark.parametrize("name", ["x.jpg", "x.pdf"])
def test_an_empty_file_and_then_our_own_are_replaced(name):
    (path := Path(name)).touch()
    spot("in/a.png", "-o", name)
    first = path.read_bytes()
    spot("in/b.png", "-o", name)
    assert b"" != first != path.read_bytes()


def test_a_searchable_copy_gives_way_only_to_a_copy_of_the_same_pdf():
    spot("a.pdf", "-o", "copy.pdf")
    assert "the searchable copy of another file" in assert_refused("copy.pdf", "b.pdf")
    typed_pdf("a.pdf", b"", b"")
    spot(Path("a.pdf").absolute(), "-o", "copy.pdf")
    assert len(pypdf.PdfReader("copy.pdf", strict=True).pages) == 2


def test_a_links_own_name_picks_the_format():
    Path("x.txt").symlink_to("elsewhere.pdf")
    spot("in/a.png", "-o", "x.txt")
    assert Path("elsewhere.pdf").read_text() == "shade 1\n"


def test_a_locked_copy_is_known_too():
    with pikepdf.open("a.pdf") as document:
        document.save("locked.pdf", encryption=pikepdf.Encryption(user="key", owner="key"))
    for _ in range(2):
        spot("locked.pdf", "--password", "key", "-o", "copy.pdf")
    with pikepdf.open("copy.pdf", password="key") as copy:
        assert copy.is_encrypted
        assert not copy.check_pdf_syntax()


@pytest.mark.parametrize("incremental", [False, True])
def test_a_copy_that_the_user_has_edited_is_theirs(incremental):
    spot("in/a.png", "-o", "copy.pdf")
    editor = pypdf.PdfWriter("copy.pdf", incremental=incremental)
    editor.add_metadata({"/Title": "With my notes"})
    editor.write("copy.pdf")
    assert_refused("copy.pdf", "in/a.png")


def test_a_book_among_its_pages_is_made_again(tmp_path):
    spot("in", "-o", "in/book.pdf")
    shade(tmp_path / "in/c.png", 3)
    spot("in", "-o", "in/book.pdf")
    assert len(pypdf.PdfReader("in/book.pdf").pages) == 3


def test_a_job_with_a_failure_writes_beside_the_earlier_file(tmp_path):
    for name in ("all.txt", "all.partial.txt"):
        Path(name).write_text("earlier")
    Path("all.txt").chmod(0o640)
    for force in ([], ["--force"]):
        log = spot("in/a.png", "typo.png", "-o", "all.txt", "-q", *force, code=1).stderr
        assert "all.txt was kept" in log
        assert f"The new result is in {tmp_path / 'all.partial2.txt'}" in log
    assert {path.name: path.read_text() for path in Path().glob("all*")} == {
        "all.txt": "earlier",
        "all.partial.txt": "earlier",
        "all.partial2.txt": "shade 1\n\f",
    }
    assert Path("all.partial2.txt").stat().st_mode & 0o777 == 0o640


def test_with_no_earlier_file_a_failure_changes_no_name():
    spot("in", "typo.png", "-o", "book.pdf", code=1)
    assert len(pypdf.PdfReader("book.pdf").pages) == 2
    spot("in/a.png", "typo.png", "-o", "book.pdf", code=1)
    assert [len(pypdf.PdfReader(name).pages) for name in ("book.pdf", "book.partial.pdf")] == [2, 1]


def deliver(path, failed=False, meanwhile=lambda: None):
    delivery = Delivery(failed=failed)
    with NamedOutput(path, Format.TEXT, {"a.png": "a.png"}).receiving(delivery) as receive:
        receive(Format.TEXT, b"new", "")
        meanwhile()
    return delivery.notices


def test_a_lone_input_that_is_mostly_unread_is_a_failure_too():
    (path := Path("x.txt")).write_text("earlier")
    assert deliver(path, failed=True) == [
        "x.txt was kept, since not every input was read. The new result is in x.partial.txt."
    ]
    assert (path.read_text(), Path("x.partial.txt").read_text()) == ("earlier", "new")


def test_a_scan_that_arrives_during_the_work_is_kept():
    (notice,) = deliver(path := Path("x.jpg"), meanwhile=lambda: shade(Path("x.jpg"), 7))
    assert "x.new.jpg" in notice
    assert (path.read_bytes()[:4], Path("x.new.jpg").read_text()) == (b"\x89PNG", "new")


def test_python_saves_by_the_same_rules(reader):
    document, before = reader.spot("in/a.png"), Path("a.pdf").read_bytes()
    with pytest.raises(ocrcli.UsageError, match="force=True"):
        document.save("a.pdf")
    assert Path("a.pdf").read_bytes() == before
    document.save("a.pdf", force=True)
    document.save("a.pdf")
    assert Path("a.pdf").read_bytes() != before
    with pytest.raises(ocrcli.UsageError, match="overwrite the input"):
        document.save("in/a.png", force=True)

import io
import socket
import subprocess
import sys

import pytest
from PIL import Image
from pypdf import PdfReader

from support import environment, serving, shade, typed_pdf, written

NOTHING_HEAVY = "import sys; sys.modules.update(dict.fromkeys(['numpy', 'PIL', 'typer']))"


@pytest.fixture
def run(tmp_path):
    def run(*arguments, code=0, model="shade", before="", env=None, **options):
        start = f"{before}\nfrom ocrcli.adapters.tesseract.command import main; main()"
        done = subprocess.run(
            [sys.executable, "-c", start, *arguments],
            cwd=tmp_path,
            env=environment({"OCR_MODEL": model} | (env or {})),
            capture_output=True,
            timeout=120,
            **options,
        )
        assert done.returncode == code, done.stderr
        assert b"Traceback" not in done.stderr
        return done

    return run


def test_standard_input_and_output(run, tmp_path):
    Image.new("L", (16, 16), 7).save(picture := io.BytesIO(), "PPM")
    assert run("stdin", "stdout", input=picture.getvalue()).stdout == b"shade 7\n"


def test_a_list_is_one_document(run, tmp_path):
    pages = [Image.new("L", (16, 16), value) for value in (1, 2)]
    pages[0].save(tmp_path / "a.tif", append_images=pages[1:])
    Image.new("L", (32, 16), 3).save(tmp_path / "é b.jpg")
    (tmp_path / "list").write_bytes("\ufeffa.tif\r\n\r\né b.jpg \r\n".encode())
    run("list", "out", "-c", "page_separator=|", "txt", "tsv", "pdf", "hocr")
    assert (tmp_path / "out.txt").read_text() == "shade 1\n|shade 2\n|shade 3\n"
    rows = [row.split("\t") for row in (tmp_path / "out.tsv").read_text().splitlines()]
    assert [row[1] for row in rows if row[0] == "1"] == ["1", "2", "3"]
    assert (tmp_path / "out.hocr").read_text("utf-8").count("image &quot;é b.jpg&quot;") == 1
    shown = [page.images[0].image for page in PdfReader(tmp_path / "out.pdf").pages]
    assert [picture.getpixel((0, 0)) for picture in shown] == [1, 2, 3]
    assert run("a.tif", "-", "-c", "tessedit_page_number=1").stdout == b"shade 2\n"


@pytest.mark.parametrize(
    ("listed", "message"),
    [("gone.png", "gone.png"), ("b.pdf", "b.pdf: It is a PDF"), ("cut.png", "cut.png: ")],
)
def test_a_bad_entry_is_named_and_the_old_result_stays(run, tmp_path, listed, message):
    (tmp_path / "cut.png").write_bytes(shade(tmp_path / "a.png", 1).read_bytes()[:40])
    typed_pdf(tmp_path / "b.pdf", b"")
    (tmp_path / "list").write_text(f"a.png\n{listed}\n")
    (tmp_path / "out.txt").write_text("earlier")
    assert message in run("list", "out", code=1).stderr.decode()
    assert (tmp_path / "out.txt").read_text() == "earlier"


def test_an_input_is_never_overwritten(run, tmp_path):
    shade(tmp_path / "a.png", 1)
    (tmp_path / "pages.txt").write_text("a.png\n")
    assert b"would overwrite the input" in run("pages.txt", "pages", code=1).stderr
    assert (tmp_path / "pages.txt").read_text() == "a.png\n"


def test_a_blank_page_has_no_orientation(run, tmp_path):
    written([" "]).save(tmp_path / "a.png")
    assert b"Too few characters" in run("a.png", "-", "--psm", "0", model="dbnet:mini", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.png"], "it needs an image"),
        (["a.png", "-", "--print-parameters"], "--print-parameters"),
        (["a.png", "-", "-l", "bod"], "'bod'"),
        (["a.png", "-", "--psm", "7"], "can't take a picture as one line"),
    ],
)
def test_every_failure_has_exit_code_1(run, tmp_path, arguments, message):
    shade(tmp_path / "a.png", 1)
    assert message in run(*arguments, code=1).stderr.decode()


@pytest.mark.parametrize("option", ["--version", "--list-langs", "--help-extra"])
def test_questions_import_nothing_heavy(run, option):
    assert run(option, model="dbnet:mini", before=NOTHING_HEAVY).stdout


@pytest.fixture(scope="module")
def server():
    """The settings that send a call to a server."""
    with serving("-m", "dbnet:mini", env={"OCR_TOKEN": "sécret"}) as (url, _):
        yield {"OCR_SERVER": url, "OCR_TOKEN": "sécret"}


@pytest.mark.parametrize(
    "options", [["-l", "eng+osd"], ["tsv"], ["--psm", "7", "-c", "tessedit_char_whitelist=0123456789+&"]]
)
def test_a_server_gives_the_same_result(run, tmp_path, server, options):
    written(["Parcel 4711"]).save(tmp_path / "a.png")
    served = run("a.png", "-", *options, env=server, before=NOTHING_HEAVY).stdout
    assert b"4711" in served
    assert served == run("a.png", "-", *options, model="dbnet:mini").stdout


@pytest.mark.parametrize(
    "options", [["--psm", "6"], ["hocr"], ["txt", "tsv"], ["-c", "tessedit_page_number=0"]]
)
def test_what_the_server_lacks_is_read_by_the_command(run, tmp_path, server, options):
    shade(tmp_path / "a.png", 7)
    assert b"shade" in run("a.png", "-", *options, env=server).stdout


def test_a_servers_faults_are_named_and_leave_no_result(run, tmp_path, server):
    def error(image, **changes):
        return run(image, "out", env=server | changes, code=1).stderr.decode()

    (tmp_path / "cut.png").write_bytes(shade(tmp_path / "a.png", 1).read_bytes()[:40])
    assert "cut.png: It is damaged" in error("cut.png")
    assert "Set OCR_TOKEN" in error("a.png", OCR_TOKEN="wrong")
    assert "Write it as in http://" in error("a.png", OCR_SERVER="127.0.0.1")
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "gave no answer" in error("a.png", OCR_SERVER=f"http://127.0.0.1:{deaf.getsockname()[1]}")
    assert not list(tmp_path.glob("out*"))

"""Nothing of the user's is lost, and stale or damaged state is noticed."""

import json
import shutil

import pytest

from support import INPUTS, ROOT, ocr, shade, start, wait_for

pytestmark = pytest.mark.fast

TEXT = ("-m", "shade", "-f", "text")


@pytest.fixture(autouse=True)
def scans(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shade(tmp_path / "in/a.png", 1)
    shade(tmp_path / "in/b.png", 2)


def records(folder):
    return [path for path in (folder / ".ocr/done").rglob("*") if path.is_file()]


@pytest.mark.parametrize("input_changes", [False, True])
def test_a_corrected_result_is_kept_until_forced(input_changes, tmp_path):
    ocr("spot", "in", *TEXT, "-o", "out")
    (result := tmp_path / "out/a.png.txt").write_text("shade l\n")
    if input_changes:
        shade(tmp_path / "in/a.png", 3)
    for _ in range(2):
        run = ocr("spot", "in", *TEXT, "-f", "json", "-o", "out", code=1)
        assert "a.png.txt was kept" in run.stderr
        assert result.read_text() == "shade l\n"
    assert (tmp_path / "out/a.png.json").exists()
    ocr("spot", "in", *TEXT, "-o", "out", "--force")
    assert result.read_text() == f"shade {3 if input_changes else 1}\n"


def test_the_users_files_and_links_with_our_names_are_kept(tmp_path):
    (out := tmp_path / "out").mkdir()
    for name in ("a.png.txt", "ocr-failures.log", "../notes"):
        (out / name).write_text("mine")
    (out / "b.png.txt").symlink_to("../notes")
    assert "0 done, 0 skipped, 2 failed" in ocr("spot", "in", *TEXT, "-o", "out", code=1).stderr
    assert [path.read_text() for path in out.glob("[!.]*")] == ["mine"] * 3
    ocr("spot", "in", *TEXT, "-o", "out", "--force")
    assert [(out / name).read_text() for name in ("ocr-failures.log", "../notes")] == ["mine"] * 2


def test_a_run_killed_between_a_record_and_its_result_is_no_edit(tmp_path):
    ocr("spot", "in", *TEXT, "-o", "out")
    shade(tmp_path / "in/a.png", 3)
    dying = """
import os, ocrcli.batch.folder as folder
move = folder.move_over
folder.move_over = lambda scratch, target: os._exit(9) if target.suffix else move(scratch, target)
"""
    ocr("spot", "in", *TEXT, "-o", "out", before=dying, code=9)
    assert "1 done, 1 skipped" in ocr("spot", "in", *TEXT, "-o", "out").stderr
    assert (tmp_path / "out/a.png.txt").read_text() == "shade 3\n"


@pytest.mark.parametrize("inputs", [["typo/a.png", "typo/b.png"], ["in", "--include", "*.gif"]])
def test_a_job_that_reads_nothing_keeps_the_earlier_file(inputs, tmp_path):
    (tmp_path / "all.txt").write_text("earlier")
    ocr("spot", *inputs, "-m", "shade", "-o", "all.txt", code=1)
    assert (tmp_path / "all.txt").read_text() == "earlier"


def test_the_pictures_of_pages_replace_no_other_file(tmp_path):
    arguments = "spot", INPUTS / "g4_three_pages.tif", "-m", "shade", "-o", "x.jpg"
    (other := tmp_path / "x.page2.jpg").write_text("mine")
    assert "x.page2.jpg was kept" in ocr(*arguments, code=1).stderr
    assert other.read_text() == "mine"
    ocr(*arguments, "--force")
    ocr(*arguments)  # the same pictures again lose nothing
    assert len(list(tmp_path.glob("x.page*.jpg"))) == 3


@pytest.mark.parametrize(("link", "target"), [("in/link.jpg", "../out/a.png.jpg"), ("in/linked", "../out")])
def test_an_input_behind_a_link_is_never_overwritten(link, target, tmp_path):
    photo = shade(tmp_path / "out/a.png.jpg", 9)
    before = photo.read_bytes()
    (tmp_path / link).symlink_to(target)
    run = ocr("spot", "in", "-m", "shade", "-f", "image", "-o", "out", "--force", code=1)
    assert "would overwrite the input" in run.stderr
    assert photo.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        (["in", "-o", "out", "--force"], "out/a.png.txt"),
        (["in", "-o", "x.txt"], "x.txt"),
        (["in/a.png", "-o", "x.txt"], "x.txt"),
    ],
)
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_replaced_file_keeps_its_permissions(arguments, name, mode, tmp_path):
    (tmp_path / "out").mkdir()
    (path := tmp_path / name).touch()
    path.chmod(mode)
    ocr("spot", *arguments, *TEXT)
    assert (path.stat().st_mode & 0o777, path.read_text()[:7]) == (mode, "shade 1")


def test_an_input_that_is_replaced_while_it_is_read_fails(tmp_path):
    shutil.copy(INPUTS / "exif_3.jpg", "photo.jpg")
    env = {"SHADE_SECONDS": 2, "SHADE_LOADS": tmp_path / "loads"}
    run = start("spot", "photo.jpg", "-m", "shade", "-o", "photo.pdf", env=env)
    wait_for((tmp_path / "loads").exists)
    shutil.copy(INPUTS / "exif_6.jpg", "photo.jpg")
    assert "photo.jpg: It changed while it was being read" in run.communicate()[1]
    assert run.returncode == 1
    assert not (tmp_path / "photo.pdf").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: json.dumps(record),
        lambda record: None,
        lambda record: "",
        lambda record: "[]",
        lambda record: json.dumps(record | {"files": []}),
        lambda record: json.dumps(record | {"files": {}}),
        lambda record: json.dumps(record | {"input": {"sha256": 1, "stamp": 2}}),
    ],
)
def test_a_result_never_becomes_an_input_whatever_its_record(damage, tmp_path):
    shutil.copy(INPUTS / "scan_rotate_key.pdf", "x.pdf")
    options = "-m", "shade", "-f", "pdf", "-o", "."
    ocr("spot", "x.pdf", *options)
    (path,) = records(tmp_path)
    record = damage(json.loads(path.read_text()))
    for inputs in (["x.pdf", "x.pdf.pdf"], [".", "--include", "*.pdf"]):
        path.unlink() if record is None else path.write_text(record)
        ocr("spot", *inputs, *options)
        assert sorted(file.name for file in tmp_path.glob("*.pdf")) == ["x.pdf", "x.pdf.pdf"]


def test_another_version_redoes_the_results():
    ocr("spot", "in", *TEXT, "-o", "out")
    upgraded = "import ocrcli; ocrcli.__version__ = '99'"
    assert "2 done" in ocr("spot", "in", *TEXT, "-o", "out", before=upgraded).stderr
    assert "2 skipped" in ocr("spot", "in", *TEXT, "-o", "out", before=upgraded).stderr


def test_a_changed_plugin_redoes_the_results(tmp_path):
    shutil.copytree(ROOT / "tests/fakes", "site")
    env = {"PYTHONPATH": tmp_path / "site"}
    ocr("spot", "in", *TEXT, "-o", "out", env=env)
    source = tmp_path / "site/fake_plugins.py"
    source.write_text(source.read_text().replace('f"shade ', 'f"the tone '))
    assert "2 done" in ocr("spot", "in", *TEXT, "-o", "out", env=env).stderr
    assert (tmp_path / "out/a.png.txt").read_text() == "the tone 1\n"

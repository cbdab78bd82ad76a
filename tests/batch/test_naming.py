"""Folder jobs with --keep-names."""

import pytest

from ocrcli.batch.finding import Input
from ocrcli.batch.naming import check_kept_names, kept_name
from ocrcli.errors import UsageError
from support import ocr, shade, typed_pdf

KEEPING = ("-m", "shade", "--keep-names")


def inputs(*names):
    return [Input(name, f"/nowhere/{name}", name) for name in names]


def test_only_an_images_or_pdfs_suffix_goes():
    names = map(kept_name, inputs("a/b.PDF", "b.v2.jpeg", "scan.2024", "stdin"))
    assert list(names) == ["a/b", "b.v2", "scan.2024", "stdin"]


@pytest.mark.parametrize(
    "names", [("a.png", "a.pdf"), ("a.png", "A.png"), ("é.png", "e\u0301.jpg"), ("a.page1.png", "a.pdf")]
)
def test_names_that_clash(names, tmp_path):
    with pytest.raises(UsageError, match="would share"):
        check_kept_names(inputs(*names), tmp_path, [".txt", ".jpg"])


def test_results_keep_their_names_and_are_resumed_beside_their_inputs(tmp_path):
    shade(tmp_path / "2024/a.png", 1)
    shade(tmp_path / "a.png", 2)
    arguments = "spot", tmp_path, "-o", tmp_path, "-f", "text", "-f", "pdf", *KEEPING
    assert "2 done" in ocr(*arguments).stderr
    assert (tmp_path / "2024/a.txt").read_text() == "shade 1\n"
    assert "0 done, 2 skipped, 0 failed" in ocr(*arguments).stderr
    scan = typed_pdf(tmp_path / "a.pdf", b"").read_bytes()  # A scanner reuses our result's name.
    assert "a.pdf" in ocr(*arguments, "--force", code=2).stderr
    assert (tmp_path / "a.pdf").read_bytes() == scan


@pytest.mark.parametrize("more", [[], ["--dry-run"]])
def test_a_clash_is_refused_before_any_work(more, tmp_path):
    for name in ("a.png", "z.png", "z.tif"):
        shade(tmp_path / "in" / name, 1)
    run = ocr("spot", "in", "-o", "out", *KEEPING, *more, cwd=tmp_path, code=2)
    assert "in/z.png and in/z.tif would share" in run.stderr
    assert not (tmp_path / "out").exists()


def test_an_input_is_never_replaced_even_through_a_link(tmp_path):
    (tmp_path / "out").mkdir()
    scan = typed_pdf(tmp_path / "out/a.pdf", b"").read_bytes()
    (tmp_path / "a.pdf").symlink_to("out/a.pdf")
    run = ocr("spot", "a.pdf", "-o", "out", "-f", "pdf", "--force", *KEEPING, cwd=tmp_path, code=2)
    assert "would overwrite the input" in run.stderr
    assert (tmp_path / "out/a.pdf").read_bytes() == scan


def test_it_needs_a_folder(tmp_path):
    assert "Give one with -o" in ocr("spot", shade(tmp_path / "a.png", 1), *KEEPING, code=2).stderr

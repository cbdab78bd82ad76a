import shlex

import pytest

from ocrcli.adapters.tesseract.arguments import parse
from ocrcli.adapters.tesseract.settings import settings_of
from ocrcli.errors import UsageError

pytestmark = pytest.mark.fast


def settings(line, notify=pytest.fail):
    given = parse(["a.png", "out", *shlex.split(line)])
    return settings_of(given.variables, given.configs, notify, given.tessdata_dir)


@pytest.mark.parametrize(
    "line",
    [
        "--oem 1 --loglevel OFF --tessdata-dir /nowhere --psm 11 quiet",
        "-c load_system_dawg=0 -c tessedit_do_invert=0 -c hocr_font_info=F -c tessedit_char_blacklist=",
    ],
)
def test_tuning_has_no_effect(line):
    assert settings(line) == settings("")


@pytest.mark.parametrize(
    ("line", "suffixes"),
    [
        ("", ".txt"),
        ("-c tessedit_create_tsv=1", ".tsv"),
        ("pdf -l eng txt", ".pdf .txt"),
        ("-c tessedit_create_hocr=1 tessedit_create_tsv=1 hocr", ".hocr .tsv"),
        ("--psm 0 hocr", ".osd"),
    ],
)
def test_formats(line, suffixes):
    assert settings(line).suffixes == tuple(suffixes.split())


def test_modes():
    assert [n for n in (1, *range(3, 14)) if settings(f"--psm {n}").options.line] == [7, 8, 10, 13]
    assert [n for n in (1, *range(3, 14)) if settings(f"--psm {n}").in_rows] == [4, 6]
    assert settings("--psm single_line") == settings("-c tessedit_pageseg_mode=7")


def test_characters():
    notices = []
    assert settings("outputbase digits", notices.append).options.characters == "-.0123456789"
    assert notices == ["There is no config file outputbase."]
    assert (
        settings("-c tessedit_char_whitelist={a}=b -c tessedit_char_blacklist=b").options.characters == "=a{}"
    )


def test_a_config_file_is_read_and_an_option_overrides_it(tmp_path):
    (tmp_path / "configs").mkdir()
    text = "\ufeff# ours\r\n\r\ntessedit_char_whitelist\tAB C \r\nuser_defined_dpi 200\r\ndebug_file\r\n"
    (tmp_path / "configs/plates").write_bytes(text.encode())
    by_path = settings(f"{tmp_path}/configs/plates")
    assert (by_path.options.characters, by_path.dpi) == ("ABC", 200)
    assert settings(f"--tessdata-dir {tmp_path} --dpi 300 plates").dpi == 300


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("--user-words words.txt", "--user-words"),
        ("--user-patterns patterns.txt", "--user-patterns"),
        ("-c tessedit_char_blacklist=|", "tessedit_char_blacklist"),
        ("-c lstm_choice_mode=2", "lstm_choice_mode"),
        ("lstmbox", "lstmbox"),
        ("--psm 2", "--psm 2"),
        ("--psm 14", "--psm 14"),
        ("--dpi high", "'high'"),
        ("-c tessedit_create_pdf", "NAME=VALUE"),
    ],
)
def test_what_we_cannot_honour_is_refused_by_name(line, name):
    with pytest.raises(UsageError, match=name):
        settings(line)

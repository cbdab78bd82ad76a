"""What Tesseract's variables and config files ask for. Those that only tune its engine are passed over."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

from ocrcli.errors import Notify, UsageError, describe
from ocrcli.inputs.options import ReadOptions, read_options

_SWITCHES = {  # Each turns on the format that has this suffix.
    "tessedit_create_hocr": ".hocr",
    "tessedit_create_alto": ".xml",
    "tessedit_create_tsv": ".tsv",
    "tessedit_create_pdf": ".pdf",
    "tessedit_create_boxfile": ".box",
    "tessedit_create_txt": ".txt",
}
#: The config files that come with Tesseract, as far as they matter here.
_CONFIGS = {
    **{name: f"tessedit_create_{name}=1" for name in ("txt", "tsv", "hocr", "alto", "pdf")},
    **{name: f"tessedit_create_{name}=1" for name in ("lstmbox", "wordstrbox")},
    **dict.fromkeys(("batch", "batch.nochop", "nobatch", "quiet", "logfile", "bigram", "api_config"), "="),
    **dict.fromkeys(("box.train", "box.train.stderr"), "tessedit_train_from_boxes=1"),
    **dict.fromkeys(("linebox", "rebox"), "tessedit_make_boxes_from_boxes=1"),
    "makebox": "tessedit_create_boxfile=1",
    "digits": "tessedit_char_whitelist=0123456789-.",
    "page": "tessedit_create_page_xml=1",
    "unlv": "tessedit_write_unlv=1",
    "get.images": "tessedit_write_images=1",
    "lstm.train": "tessedit_train_line_recognizer=1",
    "ambigs.train": "tessedit_ambigs_training=1",
}
#: These would change the result, and we can't do as they ask. Each may be switched off.
_REFUSED_SWITCHES = (
    *("hocr_char_boxes", "hocr_font_info", "lstm_choice_mode", "stream_filelist"),
    *("tessedit_create_lstmbox", "tessedit_create_page_xml", "tessedit_create_wordstrbox"),
    *("tessedit_write_images", "tessedit_write_unlv", "tessedit_make_boxes_from_boxes"),
    *("tessedit_ambigs_training", "tessedit_train_from_boxes", "tessedit_train_line_recognizer"),
)
_REFUSED_TEXTS = {
    "user_words_file": "--user-words (user_words_file)",
    "user_patterns_file": "--user-patterns (user_patterns_file)",
    **{name: name for name in ("user_words_suffix", "user_patterns_suffix")},
    **{name: name for name in ("document_title", "tessedit_write_params_to_file")},
}


class Mode(IntEnum):
    """The page segmentation modes. Newer Tesseracts also take them by these names."""

    OSD_ONLY, AUTO_OSD, AUTO_ONLY, AUTO, SINGLE_COLUMN, SINGLE_BLOCK_VERT_TEXT, SINGLE_BLOCK = range(7)
    SINGLE_LINE, SINGLE_WORD, CIRCLE_WORD, SINGLE_CHAR, SPARSE_TEXT, SPARSE_TEXT_OSD, RAW_LINE = range(7, 14)


_LINE_MODES = (Mode.SINGLE_LINE, Mode.SINGLE_WORD, Mode.SINGLE_CHAR, Mode.RAW_LINE)


@dataclass(frozen=True, slots=True)
class Settings:
    options: ReadOptions
    suffixes: tuple[str, ...]  # of the formats to write
    dpi: int | None  # in place of what the images state
    in_rows: bool  # Each row is read across the whole page.
    keeps_spaces: bool
    page_separator: str
    text_only_pdf: bool


def settings_of(
    variables: Iterable[str], configs: Iterable[str], notify: Notify, tessdata: str | None = None
) -> Settings:
    """`variables` are NAME=VALUE. As in Tesseract, they override the `configs`."""
    values: dict[str, str] = {}
    for assignment in (*(each for name in configs for each in _config(name, tessdata, notify)), *variables):
        name, is_assigned, value = assignment.partition("=")
        if not is_assigned:
            raise UsageError(f"-c {assignment} has no value.", "Write -c NAME=VALUE.")
        values[name] = value
    refused = [name for name in _REFUSED_SWITCHES if _is_on(values, name)]
    if refused := refused + [shown for name, shown in _REFUSED_TEXTS.items() if values.get(name)]:
        raise UsageError(f"This is not supported: {', '.join(refused)}.", "Leave it out, or use Tesseract.")
    mode, page = _mode(values), _number(values, "tessedit_page_number", -1)
    if (dpi := _number(values, "user_defined_dpi", 0)) < 0:
        raise UsageError(f"A resolution of {dpi} dpi is out of range.", "Check --dpi.")
    options = read_options(
        None if page < 0 else page + 1, None, None, line=mode in _LINE_MODES, characters=_characters(values)
    )
    suffixes = tuple(suffix for name, suffix in _SWITCHES.items() if _is_on(values, name)) or (".txt",)
    return Settings(
        options,
        (".osd",) if mode is Mode.OSD_ONLY else suffixes,
        dpi or None,
        in_rows=mode in (Mode.SINGLE_COLUMN, Mode.SINGLE_BLOCK),
        keeps_spaces=_is_on(values, "preserve_interword_spaces"),
        page_separator=values.get("page_separator", "\f"),
        text_only_pdf=_is_on(values, "textonly_pdf"),
    )


def _config(name: str, tessdata: str | None, notify: Notify) -> list[str]:
    """Return the assignments in a config file."""
    if name in _CONFIGS:
        return [_CONFIGS[name]]
    data = tessdata or os.environ.get("TESSDATA_PREFIX")
    places = [*(Path(data, folder, name) for folder in ("configs", "tessconfigs") if data), Path(name)]
    if not (path := next(filter(os.path.isfile, places), None)):
        if "=" in name:  # pytesseract puts -c before only the first of several assignments.
            return [name]
        # Tesseract goes on too, and the common `outputbase digits` relies on that.
        notify(f"There is no config file {name}.")
        return []
    try:
        lines = [line.split(maxsplit=1) for line in path.read_text("utf-8-sig").splitlines()]
    except (OSError, UnicodeError) as error:
        raise UsageError(
            f"The config file {path} can't be read: {describe(error)}.", "It must be UTF-8."
        ) from error
    return [f"{words[0]}={''.join(words[1:]).strip()}" for words in lines if words and words[0][0] != "#"]


def _is_on(values: Mapping[str, str], name: str) -> bool:
    return values.get(name, "")[:1].lower() not in ("", "0", "f", "n")


def _number(values: Mapping[str, str], name: str, default: int) -> int:
    try:
        return int(float(values.get(name, default)))
    except (OverflowError, ValueError) as error:
        raise UsageError(f"'{values[name]}' is not a number.", f"Check {name}, or its option.") from error


def _mode(values: Mapping[str, str]) -> Mode:
    given = values.get("tessedit_pageseg_mode", "auto").strip()
    mode = next((each for each in Mode if given.upper() in (each.name, str(each.value))), None)
    if mode is None or mode is Mode.AUTO_ONLY:
        raise UsageError(f"--psm {given} is not supported.", "Choose 0, 1, or 3 to 13.")
    return mode


def _characters(values: Mapping[str, str]) -> str | None:
    white, black, restored = (
        values.get(f"tessedit_char_{kind}", "") for kind in ("whitelist", "blacklist", "unblacklist")
    )
    if white:
        return "".join(each for each in white if each not in black) + restored
    if black:
        hint = "List the characters that do occur in tessedit_char_whitelist."
        raise UsageError("tessedit_char_blacklist is not supported on its own.", hint)
    return None

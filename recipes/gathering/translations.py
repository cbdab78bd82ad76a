"""Sentences from the translations of programs and their manuals."""

import gettext
import html
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from packages import debian

from ocrcli.writing.scripts import COMMON, HAN_AND_KANA, main_script

OFFICE = {"en": "en-gb", "pa": "pa-in"}
NOT_IN_OFFICE = ("ur", "hy", "my", "lo")
FIREFOX = {"hi": "hi-in", "ne": "ne-np", "hy": "hy-am", "gu": "gu-in", "pa": "pa-in"} | {
    code: code
    for code in "uk el vi ko ar fa ur he mr th bn ta my kk ka km kn si te ja zh-cn zh-tw".split()  # noqa: SIM905
}
HANDBOOK = {"en": "en-US", "ru": "ru-RU", "ar": "ar-MA", "fa": "fa-IR", "vi": "vi-VN", "el": "el-GR"}
HANDBOOK |= {"ja": "ja-JP", "zh-cn": "zh-CN", "zh-tw": "zh-TW"}
HELP = ("el", "vi", "ko", "hi")
_MARKUP = re.compile(r"\([~_&]\w\)|[~_&\u0640\u200b\u200e\u200f\u202a-\u202e]|%[A-Z0-9$]+|\{.*?\}|<.*?>|\\n")


def _raw_sentences(code: str, store: Path) -> Iterator[str]:
    if code not in NOT_IN_OFFICE:
        for path in sorted(debian(f"libreoffice-l10n-{OFFICE.get(code, code)}", store).rglob("*.mo")):
            with path.open("rb") as file:
                yield from vars(gettext.GNUTranslations(file))["_catalog"].values()
    if code in FIREFOX:
        with zipfile.ZipFile(next(debian(f"firefox-esr-l10n-{FIREFOX[code]}", store).rglob("*.xpi"))) as pack:
            for name in (name for name in pack.namelist() if name.endswith((".ftl", ".properties"))):
                yield from re.findall(r"(?m)^[^#=\n]*= *(.+)", pack.read(name).decode())
    pages = sorted(debian(f"libreoffice-help-{code}", store).rglob("*.html")) if code in HELP else []
    if code in HANDBOOK:
        pages += sorted(debian("debian-handbook", store).rglob(f"{HANDBOOK[code]}/*.html"))
    for page in pages:
        blocks = re.sub(r"</?(?:span|a|code|em|strong)\b[^>]*>", "", page.read_text("utf-8"))
        yield from map(html.unescape, re.split(r"<[^>]*>", blocks))
    if code == "ru":
        for path in sorted(debian("fortunes-ru", store).glob("usr/share/games/fortunes/ru/*.u8")):
            yield from path.read_text("utf-8").split("%\n")


def sentences(code: str, store: Path) -> list[str]:
    """Those that were translated, without their markup."""
    found = sorted({" ".join(_MARKUP.sub("", text).split()) for text in _raw_sentences(code, store)})
    counts = Counter(main_script(text) for text in found if not text.isascii() or code == "en")
    script = max(counts.keys() - {COMMON}, key=counts.__getitem__, default=COMMON)
    scripts = HAN_AND_KANA if script in HAN_AND_KANA else {script}
    untranslated = set() if code == "en" else {text for text in found if text.isascii()}
    return [t for t in found if len(t) > 14 and t not in untranslated and main_script(t) in scripts]

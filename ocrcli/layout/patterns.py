"""What a line's wording says about its role."""

import re

MIN_PROSE_CHARACTERS = 30  # a shorter line may be a label, which needs no full stop
SURE_PROSE_CHARACTERS = 120

RAISED = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹")
BULLETS = "•·●○◦▪■□◆◇➢➤►✓❖"
BULLET = re.compile(rf"(?:[{BULLETS}]\s*|[*–—-]\s+|o\s+(?=[A-Z]))(?=\S)")
ENUMERATOR = re.compile(
    r"(?:\d{1,3}[.)]|[(（\[](?:\d{1,3}|[a-zA-Z]|[ivx]+)[)）\]]|[a-z][.)]|[A-Z]\)|[ivx]+[.)])(?:\s+|(?=[^\x00-\x7f]))(?=\S)"
    r"|\d{1,2}\.(?=[A-Z][a-z])|\d{1,2}、|[①-⑳]"
)
SECTION = re.compile(r"(?:\d{1,2}(?:\.\d{1,2})*\.?|[A-Z](?:\.\d{1,2})+\.?|[IVX]+\.)\s+[^\W\d_a-z]")
_CAPTION_NUMBER = r"\.?\s*(?::|[A-Z]{0,2}[-.]?\d|[IVX]+\b)"
_FIGURES = "fig(?:ure|ura)?|exhibit|chart|diagram|graph|plate|photo|abb(?:ildung)?|рис(?:унок)?|图|圖|図|그림"
FIGURE_CAPTION = re.compile(f"(?:{_FIGURES}){_CAPTION_NUMBER}", re.IGNORECASE)
CAPTION = re.compile(
    f"(?:{_FIGURES}|tab(?:le|elle|leau|la|ela)?|listing|таблица|表|표){_CAPTION_NUMBER}", re.IGNORECASE
)
NOTE = re.compile(r"(?:(?:other |data )?sources?|notes?|资料来源|注)\s*[:：.]", re.IGNORECASE)
LEADER = re.compile(r"(?:[.…] ?){2,} ?\w+$")  # as in a table of contents
LABEL = re.compile(r"[^\W\d_a-z][\w./#'-]*(?: [\w./#'-]+){0,3} ?[:：]")  # of a form's field
_FIGURE = re.compile(
    r"[^\w]*\d[\d\s.,:/%()±×·x+−–⁰¹²³⁴-⁹⁻-]*[^\d]{0,3}|[-–—−†‡#*.…]+|n\.?/?a\.?", re.IGNORECASE
)
_MARKER = re.compile(rf"[{BULLETS}o☐☑*–—-]|\(?(?:\d{{1,3}}(?:\.\d+)*|[a-zA-Z]|[ivx]+)[.)]?")


def is_figure(text: str) -> bool:
    """A number with its signs and unit, or what stands in a table for a missing one."""
    return bool(_FIGURE.fullmatch(text))


def is_marker(text: str) -> bool:
    """What may stand alone before a list item, a footnote or a heading."""
    return bool(_MARKER.fullmatch(text))


def runs_on(before: str, after: str) -> bool:
    """Whether the second text finishes a sentence that the first leaves open."""
    last = before.rpartition("\n")[2]
    if len(last) < MIN_PROSE_CHARACTERS or ends_sentence(last) or ENUMERATOR.match(after):
        return False
    return after[:1].islower() or (len(last) > SURE_PROSE_CHARACTERS and not last.endswith((")", ";")))


def ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’)]»⁰¹²³⁴⁵⁶⁷⁸⁹0123456789 ").endswith((*".!?:。！？：…।؟", "¶"))

"""Gives a page's formula blocks their LaTeX."""

import re
from collections.abc import Callable
from dataclasses import replace

from ocrcli.arrays import Pixels
from ocrcli.geometry.polygons import shape
from ocrcli.plugin import FormulaReader
from ocrcli.reading.formula_pictures import GAP_HEIGHTS, cut_out, line_height
from ocrcli.results import UNREAD, Kind, Page

_TOKEN = re.compile(r"\\(?:begin|end) *\{[^{}]*\}|\\[A-Za-z]+|\\?.", re.DOTALL)
_SCRAP = re.compile(r"(?:(?![^\W\d]{2}).){1,12}", re.DOTALL)  # a few signs, with no word among them
_LOOP = re.compile(r"(.{1,80}?)\1{19}")  # twenty times the same, more than any row of a matrix has
#: These would end the formula, hide its rest, or have a renderer do something other than draw.
_FORBIDDEN = re.compile(
    r"[$%#\ufffd]|\\[()\[\]]?|\\end *\{document\}"
    r"|\\(?:[egx]?def|let|(?:re)?newcommand|catcode|csname|input|include\w*|open(?:in|out)|read|write"
    r"|special|directlua|href|url|require|html\w+)"
)


def with_latex(load: Callable[[], FormulaReader], page: Page, pixels: Pixels) -> Page:
    """`load` is called only if the page has a formula."""
    if not (groups := _formulas_of(page)):
        return page
    formulas, blocks = [cut_out(page, pixels, group) for group in groups], list(page.blocks)
    answers = load().read([formula.picture for formula in formulas])
    for group, formula, answer in zip(groups, formulas, answers, strict=True):
        latex = " ".join((answer or "").split())
        tag = rf" \tag{{{', '.join(formula.numbers)}}}" * bool(formula.numbers)
        first, rest = (latex + tag, "") if is_sound(latex) else (UNREAD, UNREAD)
        for index in group:
            blocks[index] = replace(
                blocks[index], kind=Kind.FORMULA, latex=first if index == group[0] else rest
            )
    return replace(page, blocks=tuple(blocks))


def _formulas_of(page: Page) -> list[list[int]]:
    """The blocks of each. Layout may have set a part of a formula apart, such as the limits of a sum."""
    if not any(block.kind is Kind.FORMULA for block in page.blocks):
        return []
    groups: list[list[int]] = []
    widest_gap = GAP_HEIGHTS[1] * line_height(page)
    for index, block in enumerate(page.blocks):
        if not (
            block.kind is Kind.FORMULA
            or (block.kind is Kind.PARAGRAPH and _SCRAP.fullmatch(block.text or ""))
        ):
            continue
        gap = shape(block.polygon).distance(shape(page.blocks[index - 1].polygon))
        if groups and groups[-1][-1] == index - 1 and gap < widest_gap:
            groups[-1].append(index)
        else:
            groups.append([index])
    return [group for group in groups if any(page.blocks[index].kind is Kind.FORMULA for index in group)]


def is_sound(latex: str) -> bool:
    """Whether it is one formula, with no loop, in which every group and environment is closed in turn."""
    awaited: list[str] = []
    for token in _TOKEN.findall(latex):
        if _FORBIDDEN.fullmatch(token):
            return False
        if token in ("{", r"\left") or token.startswith(r"\begin"):
            awaited.append({"{": "}", r"\left": r"\right"}.get(token) or token.replace("begin", "end", 1))
        elif (token in ("}", r"\right") or token.startswith(r"\end")) and awaited[-1:] != [token]:
            return False
        elif awaited[-1:] == [token]:
            awaited.pop()
    # TeX takes ^^ as the code of any character.
    return bool(latex) and not (awaited or "^^" in latex or _LOOP.search(latex))

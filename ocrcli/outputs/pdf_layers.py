"""Adds and removes the invisible text of a PDF's page."""

import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name

LAYER = "/OcrText"  # starts the names of our forms
INVISIBLE = 3  # the rendering mode
_SHOWING = ("Tj", "TJ", "'", '"')


def packed(document: pikepdf.Pdf, data: bytes, **entries: Any) -> pikepdf.Stream:
    """Compressed at once, since it stays in memory until the end."""
    return document.make_stream(zlib.compress(data), Filter=Name.FlateDecode, **entries)


def add_layer(document: pikepdf.Pdf, sheet: pikepdf.Page, text: bytes, fonts: Mapping[str, Any]) -> None:
    """As a form of its own, so the page's streams and fonts stay untouched."""
    box, resources = [-32767, -32767, 32767, 32767], Dictionary(Font=Dictionary(fonts))
    form = packed(document, text, Type=Name.XObject, Subtype=Name.Form, BBox=box, Resources=resources)
    forms = _own_forms(sheet)
    name = next(name for number in range(len(forms) + 1) if (name := f"{LAYER}{number}") not in forms)
    forms[name] = form
    # First, where no transformation that the page leaves in force can move it.
    sheet.contents_add(f"q {name} Do Q\n".encode(), prepend=True)


def remove_invisible_text(document: pikepdf.Pdf, sheet: pikepdf.Page) -> None:
    forms = _own_forms(sheet)
    ours = {name for name in forms.keys() if name.startswith(LAYER)}  # noqa: SIM118
    steps = pikepdf.parse_content_stream(sheet)
    kept = [step for step in steps if not (str(step.operator) == "Do" and str(step.operands[0]) in ours)]
    for name in ours:
        del forms[name]
    if len(visible := _visible(kept, sheet.Resources, 0, set())) < len(steps):
        sheet.Contents = packed(document, pikepdf.unparse_content_stream(visible))


def _own_forms(sheet: pikepdf.Page) -> Dictionary:
    """In copies, since pages may share these dictionaries."""
    resources = _copy(sheet.get(Name.Resources))
    resources.XObject = _copy(resources.get(Name.XObject))
    sheet.Resources = resources
    forms: Dictionary = sheet.Resources.XObject
    return forms


def _copy(entries: object) -> Dictionary:
    return Dictionary(dict(entries.items()) if isinstance(entries, Dictionary) else {})


def _visible(steps: Sequence[Any], resources: Any, mode: int, seen: set[tuple[int, int]]) -> list[Any]:
    """Less the text that is invisible from BT to ET. Amid visible text, it still moves the pen."""
    kept: list[Any] = []
    saved: list[int] = []
    start, shows = 0, False
    for step in steps:
        operator = str(step.operator)
        kept.append(step)
        if operator == "q":
            saved.append(mode)
        elif operator == "Q" and saved:
            mode = saved.pop()
        elif operator == "Tr" and step.operands:
            mode = int(step.operands[0])
        elif operator == "BT":
            start, shows = len(kept), False
        elif operator in _SHOWING:
            shows = shows or mode != INVISIBLE
        elif operator == "ET" and not shows:
            kept[start:] = [each for each in kept[start:] if str(each.operator) not in _SHOWING]
        elif operator == "Do" and step.operands:
            _clear_form(resources.get(Name.XObject, {}).get(step.operands[0]), resources, mode, seen)
    return kept


def _clear_form(form: Any, resources: Any, mode: int, seen: set[tuple[int, int]]) -> None:
    if isinstance(form, pikepdf.Stream) and form.get(Name.Subtype) == Name.Form and form.objgen not in seen:
        seen.add(form.objgen)
        steps = pikepdf.parse_content_stream(form)
        if len(kept := _visible(steps, form.get(Name.Resources, resources), mode, seen)) < len(steps):
            form.write(zlib.compress(pikepdf.unparse_content_stream(kept)), filter=Name.FlateDecode)

"""Adds and removes the invisible text of a PDF's page."""

import zlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count
from typing import Any

import pikepdf
from pikepdf import Dictionary, Name

from ocrcli.inputs.page import MIN_OPACITY

LAYER = "/OcrText"  # starts the names of our forms
_FILLING_MODES, _STROKING_MODES = (0, 2), (1, 2)
_CLIPPING_MODES = range(4, 8)
_SHOWING = ("Tj", "TJ", "'", '"')
_PAINTING = {*_SHOWING, "Do", "sh", "INLINE IMAGE", "S", "s", "f", "F", "f*", "B", "B*", "b", "b*"}
_UNTAGGED = pikepdf.ContentStreamInstruction([Name.Artifact], pikepdf.Operator("BMC"))


def packed(document: pikepdf.Pdf, data: bytes, **entries: Any) -> pikepdf.Stream:
    """Makes a stream and compresses it now, since it stays in memory until the PDF is saved."""
    return document.make_stream(zlib.compress(data), Filter=Name.FlateDecode, **entries)


def add_layers(
    document: pikepdf.Pdf, sheet: pikepdf.Page, texts: Mapping[int | None, bytes], fonts: Mapping[str, Any]
) -> None:
    """`texts` are keyed by MCID. Each becomes a form, so the page's streams and fonts stay untouched."""
    box, resources = [-32767, -32767, 32767, 32767], Dictionary(Font=Dictionary(fonts))
    forms, calls = _own_forms(sheet), []
    names = (name for number in count() if (name := f"{LAYER}{number}") not in forms)
    for (content_id, text), name in zip(texts.items(), names, strict=False):
        forms[name] = packed(
            document, text, Type=Name.XObject, Subtype=Name.Form, BBox=box, Resources=resources
        )
        call = f"q {name} Do Q"
        calls.append(f"{call}\n" if content_id is None else f"/Span <</MCID {content_id}>> BDC {call} EMC\n")
    # Prepend it, so that no transformation that the page leaves in force can move it.
    sheet.contents_add("".join(calls).encode(), prepend=True)


def remove_invisible_text(
    document: pikepdf.Pdf, sheet: pikepdf.Page, tagged: Collection[int], reused: Collection[int]
) -> bool:
    """`tagged` are the MCIDs of that text. Those in `reused` are freed, for the text that replaces it.

    A tag can't be handed on if it also holds something that shows, or lies within a form. Then nothing is
    removed, since screen readers would lose the text, and the answer is False.
    """
    forms = _own_forms(sheet)
    ours = {name for name in forms.keys() if name.startswith(LAYER)}  # noqa: SIM118
    steps = pikepdf.parse_content_stream(sheet)
    kept = [step for step in steps if not (str(step.operator) == "Do" and str(step.operands[0]) in ours)]
    remover = _Remover()
    visible = remover.visible(kept, sheet.Resources, _Paint())
    empty = _empty_tags(visible, sheet.Resources)
    if not all(content_id in empty for content_id in tagged):
        return False
    for content_id in reused:
        visible[empty[content_id]] = _UNTAGGED
    for name in ours:
        del forms[name]
    for form, own in remover.forms:
        form.write(zlib.compress(pikepdf.unparse_content_stream(own)), filter=Name.FlateDecode)
    if reused or len(visible) < len(steps):
        sheet.Contents = packed(document, pikepdf.unparse_content_stream(visible))
    return True


def _own_forms(sheet: pikepdf.Page) -> Dictionary:
    """The page's XObjects. The dictionaries are copied first, since pages may share them."""
    resources = _copy(sheet.get(Name.Resources))
    resources.XObject = _copy(resources.get(Name.XObject))
    sheet.Resources = resources
    forms: Dictionary = sheet.Resources.XObject
    return forms


def _copy(entries: object) -> Dictionary:
    return Dictionary(dict(entries.items()) if isinstance(entries, Dictionary) else {})


def _resource(resources: Any, kind: Name, name: Any) -> Any:
    entries = resources.get(kind) if isinstance(resources, Dictionary) else None
    return entries.get(name) if isinstance(entries, Dictionary) and isinstance(name, Name) else None


def _empty_tags(steps: Sequence[Any], resources: Any) -> dict[int, int]:
    """For each MCID whose content paints nothing, the index of the step that begins it."""
    empty, last_painted = {}, -1
    opened: list[tuple[Any, int]] = []
    for index, step in enumerate(steps):
        operator = str(step.operator)
        if operator in _PAINTING:
            last_painted = index
        elif operator in ("BMC", "BDC") and step.operands:
            properties = _resource(resources, Name.Properties, step.operands[-1]) or step.operands[-1]
            opened.append((properties.get(Name.MCID) if isinstance(properties, Dictionary) else None, index))
        elif operator == "EMC" and opened:
            content_id, start = opened.pop()
            if isinstance(content_id, int) and last_painted < start:
                empty[content_id] = start
    return empty


@dataclass(frozen=True, slots=True)
class _Paint:
    """The part of the graphics state that decides whether text shows."""

    mode: int = 0
    fills: bool = True
    strokes: bool = True

    @property
    def shows(self) -> bool:
        is_filled, is_stroked = self.mode in _FILLING_MODES, self.mode in _STROKING_MODES
        return (is_filled and self.fills) or (is_stroked and self.strokes) or self.mode in _CLIPPING_MODES

    def with_opacities(self, state: Any) -> "_Paint":
        def is_opaque(key: str, before: bool) -> bool:
            opacity = state.get(key) if isinstance(state, Dictionary) else None
            return opacity >= MIN_OPACITY if isinstance(opacity, int | Decimal) else before

        return replace(self, fills=is_opaque("/ca", self.fills), strokes=is_opaque("/CA", self.strokes))


@dataclass(slots=True)
class _Remover:
    """Finds what is left without the invisible text, and changes nothing yet."""

    forms: list[tuple[pikepdf.Stream, list[Any]]] = field(default_factory=list)  # with their new steps
    _seen: set[tuple[int, int]] = field(default_factory=set)

    def visible(self, steps: Sequence[Any], resources: Any, paint: _Paint, opaque: bool = True) -> list[Any]:
        """Drops text that is invisible from BT to ET. Among visible text it stays, since it moves the pen."""
        kept: list[Any] = []
        saved: list[_Paint] = []
        start, shows = 0, False
        for step in steps:
            operator = str(step.operator)
            kept.append(step)
            if operator == "q":
                saved.append(paint)
            elif operator == "Q" and saved:
                paint = saved.pop()
            elif operator == "Tr" and step.operands:
                paint = replace(paint, mode=int(step.operands[0]))
            elif operator == "gs" and step.operands:
                paint = paint.with_opacities(_resource(resources, Name.ExtGState, step.operands[0]))
            elif operator == "BT":
                start, shows = len(kept), False
            elif operator in _SHOWING:
                shows = shows or (opaque and paint.shows)
            elif operator == "ET" and not shows:
                kept[start:] = [each for each in kept[start:] if str(each.operator) not in _SHOWING]
            elif operator == "Do" and step.operands:
                self._clear(_resource(resources, Name.XObject, step.operands[0]), resources, paint, opaque)
        return kept

    def _clear(self, form: Any, resources: Any, paint: _Paint, opaque: bool) -> None:
        is_form = isinstance(form, pikepdf.Stream) and form.get(Name.Subtype) == Name.Form
        if is_form and form.objgen not in self._seen:
            self._seen.add(form.objgen)
            steps = pikepdf.parse_content_stream(form)
            # Nothing within a transparent group can make itself opaque again.
            opaque = opaque and (paint.fills or Name.Group not in form)
            kept = self.visible(steps, form.get(Name.Resources, resources), paint, opaque)
            if len(kept) < len(steps):
                self.forms.append((form, kept))

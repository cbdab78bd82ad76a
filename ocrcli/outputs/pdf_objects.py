"""Python values as pypdf objects."""

import zlib
from typing import Any

from pypdf import PdfWriter, generic


def pdf_object(value: Any) -> Any:
    """A plain string is a name, such as "/Font"; keys get their slash here."""
    match value:
        case generic.PdfObject():
            return value
        case dict():
            return generic.DictionaryObject(
                {generic.NameObject(f"/{k}"): pdf_object(v) for k, v in value.items()}
            )
        case list():
            return generic.ArrayObject(map(pdf_object, value))
        case str():
            return generic.NameObject(value)
    return generic.NumberObject(value)


def add_stream(document: PdfWriter, data: bytes, **entries: Any) -> generic.IndirectObject:
    """Compressed without loss, unless the entries name the `Filter` that the data is in already."""
    stream = generic.StreamObject()
    stream.set_data(data if "Filter" in entries else zlib.compress(data))
    stream.update(pdf_object({"Filter": "/FlateDecode"} | entries))
    return document._add_object(stream)

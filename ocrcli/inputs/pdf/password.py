"""Opens a locked PDF, however the program that locked it wrote the password."""

import unicodedata
from contextlib import suppress
from itertools import product
from pathlib import Path

import pikepdf


def spellings(password: str | None) -> list[str]:
    """The spellings to try. The empty password comes last, for the unlocked files of a mixed folder.

    A file does not say how its password is encoded. AES-256 asks for normalised UTF-8 and older ciphers for
    PDFDocEncoding, but programs use either. Bytes that are not UTF-8 are given as their Latin-1 characters.
    """
    texts = (
        [password, *(unicodedata.normalize(form, password) for form in ("NFC", "NFKC"))] if password else []
    )
    found = []
    for text in texts:
        with suppress(UnicodeError):
            found.append(text.encode().decode())
        found.append(text.encode(errors="surrogateescape").decode("latin-1"))
        with suppress(UnicodeError):
            found.append(text.encode("pdfdoc").decode("latin-1"))
    return list(dict.fromkeys([*found, ""]))


def unlocked(path: Path, password: str | None) -> pikepdf.Pdf:
    """PDFium tries each password in both of these encodings by itself, and qpdf does not."""
    for spelling, encoding in product(spellings(password), ("utf-8", "latin-1")):
        with suppress(pikepdf.PasswordError, UnicodeError):
            return pikepdf.open(path, password=spelling.encode(encoding))
    raise pikepdf.PdfError("its password does not open it for copying")

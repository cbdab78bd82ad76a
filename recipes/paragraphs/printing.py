"""Prints made-up pages with Chromium: python recipes/paragraphs/printing.py HANDBOOK MATERIAL OUT

HANDBOOK is the `html` folder of Debian's `debian-handbook`, and MATERIAL has the fonts of `dbnet:mini`.
In each PDF, a page is followed by its key, on which each block is a box in the colour of its label.
"""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from random import Random

from PIL import ImageFont
from typesetting import STYLE, Texts, Typesetter

PAGES_A_FILE = 80
LANGUAGES = "en-US de-DE en-US fr-FR en-US zh-CN en-US es-ES en-US ru-RU en-US en-US ja-JP en-US pt-BR en-US"
FACES = {"Regular": "", "Book": "", "Roman": "", "Bold": "font-weight:bold", "Italic": "font-style:italic"}


def faces(material: Path) -> Iterator[tuple[str, str]]:
    """Each font's family, and its rule in CSS. Those of offices count three times."""
    for kind in ("office", "office", "office", "body"):
        for path in sorted((material / kind).glob("*/*")):
            family, style = ImageFont.truetype(path).getname()
            if family and style in FACES:
                yield family, f"@font-face {{ font-family:'{family}'; src:url({path}); {FACES[style]} }}"


def main(handbook: Path, material: Path, out: Path) -> None:
    fonts, languages = list(faces(material)), LANGUAGES.split()
    texts = {language: Texts.of_handbook(handbook / language) for language in set(languages)}
    style = STYLE + "\n".join(dict.fromkeys(rule for _, rule in fonts))
    families = [family for family, rule in fonts if "font-weight" not in rule and "font-style" not in rule]
    out.mkdir(parents=True, exist_ok=True)
    for seed, language in enumerate(languages):
        random = Random(seed)
        pages = (Typesetter(random, texts[language], families).page() for _ in range(PAGES_A_FILE))
        sheets = "".join(page + page.replace("<main", "<main class=key") for page in pages)
        source = out / f"{seed:03}.{language}.html"
        source.write_text(f"<!doctype html><meta charset=utf-8><style>{style}</style>{sheets}", "utf-8")
        options = "--headless --no-sandbox --no-pdf-header-footer --disable-pdf-tagging"
        command = ["chromium", *options.split(), f"--print-to-pdf={source.with_suffix('.pdf')}", str(source)]
        subprocess.run(command, check=True, capture_output=True)


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:4]))

"""Collects the fonts of a table: python recipes/gathering/fonts.py STORE MATERIAL [--families FILE]

Gather the texts first. Each font is cut down to the characters of its texts, so that all fit on any machine.
"""

import argparse
import re
import tomllib
import unicodedata
from collections.abc import Iterator
from pathlib import Path

import uharfbuzz as hb
from packages import debian, google_font

from ocrcli.training.synthetic.prose import Text
from ocrcli.training.synthetic.scribe import UNLABELLED_FORMS
from ocrcli.weights.description import ASCII
from ocrcli.writing.scripts import is_attached

#: Faces that are no plain text, that draw other letters than they are given, or that are kept for testing.
LEFT_OUT = re.compile(
    r"math|symbol(?!a)|dingbat|D050000L|music|stam|rashi|hadasim|thin|hair|extralight|black|tifinagh\w|guides"
    r"|initials|sc[0-9-]|outline|kacst(qurn|one|titlel)|colored|cjk-bold|cmun(?!rm|bx|ti|ss|tt|sx|bmr)"
    r"|zawgyi|ayar|nk_ssmart|phiksel|bpg_.*(caps|block)|wenkaimono|dseg(14|weather|7segg)|unjamo|nanum\w+(extrabold|eb|_ac\w+|light)\.",
    re.IGNORECASE,
)
#: FreeFont shapes these wrongly.
NOT_IN_FREEFONT = ("Gujr", "Guru", "Orya", "Mlym", "Sinh")
GOOGLE_STYLES = re.compile(r"_(400Regular|400Regular_Italic|700Bold|300Light)\.ttf")
#: A subset loses these unless it is asked to keep them.
OPTIONAL_FEATURES = (b"onum", b"tnum", b"zero", b"dlig")
#: These draw ASCII digits as Arabic ones, so the digits are left to other fonts.
FALSE_DIGITS = ("kacst", "farsiweb", "freefarsi", "paktype", "nafees")
#: What a display of seven segments can show. Its letters are hardly letters.
SEGMENTS = set("0123456789 .:-")


def families(listing: Path, store: Path) -> Iterator[tuple[str, str, list[Path]]]:
    """Each family's kind, name and files."""
    table = tomllib.loads(listing.read_text("utf-8"))
    for kind, sources in table.items():
        for name in sources["debian"].split():
            folder = debian(name if name.startswith("culmus") else f"fonts-{name}", store)
            files = [path for path in sorted(folder.rglob("*.[ot]t[fc]")) if not path.is_symlink()]
            yield kind, name, [path for path in files if not LEFT_OUT.search(path.name)]
        for name in sources["google"].split():
            files = sorted({path.name: path for path in google_font(name, store).rglob("*.ttf")}.values())
            yield kind, name, [path for path in files if GOOGLE_STYLES.search(path.name)]


def inventory_of(text: Text) -> set[str]:
    """Some vowel signs are drawn in two parts, each of which needs its glyph."""
    characters = "".join(set(text.running))
    parts = unicodedata.normalize("NFD", "".join(filter(is_attached, characters)))
    return set(characters + characters.upper() + parts)


def can_write(font: Path, has: set[str], text: Text) -> bool:
    if re.match("Free(Sans|Serif|Mono)", font.name):
        # Its slanted faces serve only Armenian, whose usual book type leans as they do.
        is_slanted = re.search("Oblique|Italic", font.name)
        if text.script in NOT_IN_FREEFONT or (is_slanted and text.script != "Armn"):
            return False
    # Korean fonts have kana, but not the rest of Japanese.
    return text.letters <= has and (text.script != "Hira" or "読" in has)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("material", type=Path)
    parser.add_argument("--families", type=Path, default=Path(__file__).with_name("families.toml"))
    arguments = parser.parse_args()
    texts = [Text.of(path.read_text("utf-8")) for path in sorted(arguments.material.glob("texts/*.txt"))]
    inventories = [inventory_of(text) for text in texts]
    for kind, name, files in families(arguments.families, arguments.store):
        for path in files:
            blob = hb.Blob.from_file_path(path)
            face = hb.Face(blob, 1 if "CJK" in path.name else 0)  # the Korean face of Noto's collections
            has, wanted = set(map(chr, face.unicodes)), set()
            for text, inventory in zip(texts, inventories, strict=True):
                wanted |= inventory if can_write(path, has, text) else set()
            subset = hb.SubsetInput()
            if not wanted:
                continue
            wanted = wanted - set("0123456789") if name in FALSE_DIGITS else wanted | set(ASCII)
            wanted = SEGMENTS if name == "dseg" else wanted | set(UNLABELLED_FORMS)
            subset.unicode_set.update(hb.Set(map(ord, wanted)))
            subset.layout_feature_tag_set.update(hb.Set(map(int.from_bytes, OPTIONAL_FEATURES)))
            subset.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE
            (folder := arguments.material / kind / name).mkdir(parents=True, exist_ok=True)
            try:
                (folder / f"{path.stem}.otf").write_bytes(subset.subset(face).blob.data)
            except RuntimeError:
                print(f"Kept all of {path.name}, which can't be cut down")
                (folder / path.name).write_bytes(blob.data)


if __name__ == "__main__":
    main()

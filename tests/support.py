"""Helpers that the tests share."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pikepdf
import psutil
import pytest
from PIL import Image, ImageDraw, ImageFont

from ocrcli.results import Block, Kind, Page, Region, Word
from ocrcli.writing.bidi import is_right_to_left
from ocrcli.writing.scripts import clusters
from ocrcli.writing.shaping import shaped, typeface

ROOT = Path(__file__).parents[1]
INPUTS = ROOT / "tests/data/inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text("utf-8"))
SIGN = ROOT / "examples/sign.jpg"
WITH_PROGRESS_BARS = {"TQDM_POSITION": -1}  # The Hub's client then draws them on a pipe too.
SIGN_LINES = ["HARBOUR STREET", "Bakery", "since 1962", "FRESH EVERY DAY"]


def command(*arguments, before=""):
    """`before` is Python to run first in the same process."""
    start = ["-c", f"{before}\nfrom ocrcli.cli import main; main()"] if before else ["-m", "ocrcli"]
    return [sys.executable, *start, *map(str, arguments)]


def environment(changes=None):
    merged = os.environ | {"PYTHONPATH": str(ROOT / "tests/fakes")} | (changes or {})
    return {key: str(value) for key, value in merged.items() if value is not None}


def ocr(*arguments, code=0, env=None, before="", text=True, **options):
    """Run the command as a user would, and check how it ends."""
    options = {"capture_output": True, "timeout": 300} | options
    run = subprocess.run(command(*arguments, before=before), env=environment(env), text=text, **options)
    assert run.returncode == code, run.stderr
    assert "Traceback" not in str(run.stderr)
    return run


def start(*arguments, env=None, before="", **options):
    return subprocess.Popen(
        command(*arguments, before=before), env=environment(env), stderr=subprocess.PIPE, text=True, **options
    )


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def shared(relative):
    """Other people's files, which are not in the repository."""
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}")
    return path


def executor_of(reader):
    """What a `Reader` keeps to itself: its `chosen` weights and device, and `read_page`."""
    return reader._executor


def model_of(reader):
    """The plugin's model, as the reader has loaded it."""
    return executor_of(reader).prepare().model


def children_of(pid, module):
    found = []
    for child in psutil.Process(pid).children():
        with suppress(psutil.Error):
            found += [child] * (module in child.cmdline())
    return found


def texts(page):
    return (
        [region["text"] for region in page["regions"]]
        if isinstance(page, dict)
        else [r.text for r in page.regions]
    )


def written(lines, size=28, canvas=None, at=(30, 30), ink="black", ground="white", mode="RGB"):
    font = ImageFont.load_default(size)
    width = round(max(map(font.getlength, lines))) + 2 * at[0]
    image = Image.new(mode, canvas or (width, 2 * at[1] + round(1.6 * size * len(lines))), ground)
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((at[0], at[1] + 1.6 * size * number), line, ink, font)
    return image


@contextmanager
def serving(*arguments, **options):
    """The address of `ocr serve`, and its process."""
    with start("serve", "--port", 0, *arguments, **options) as server:
        try:
            yield next(line for line in server.stderr if line.startswith("Serving at")).split()[-1], server
        finally:
            server.kill()


def noto(family, style="Regular"):
    path = next(Path("/usr/share/fonts").rglob(f"Noto{family}-{style}.tt[fc]"), None)
    return path or pytest.skip("needs the Noto fonts")


def in_noto(lines, size=28):
    """A page in any script, shaped."""
    scripts = """Arabic Hebrew Devanagari Thai Bengali Tamil Georgian Ethiopic Khmer Armenian Lao Myanmar
        Gujarati Gurmukhi Oriya Kannada Telugu Malayalam Sinhala CJK"""
    families = ["Sans", *(f"Sans{script}" for script in scripts.split()), "SerifTibetan"]
    faces, inks = [typeface(noto(family)) for family in families], []
    for line in lines:
        own = [next(face for face in faces if face.characters >= set(cluster)) for cluster in clusters(line)]
        inks.append(shaped(clusters(line), own, is_right_to_left(line)).ink(size))
    page = Image.new(
        "RGB", (max(ink.shape[1] for ink, *_ in inks) + 60, round(1.8 * size * len(lines)) + 60), "white"
    )
    for number, (ink, _, top) in enumerate(inks):
        left = page.width - 30 - ink.shape[1] if is_right_to_left(lines[0]) else 30
        page.paste("black", (left, 30 + round(size * (1.8 * number + 1.1)) + top), Image.fromarray(ink))
    return page


def typed_pdf(path, *contents, picture=None, **entries):
    """A page for each content stream, with Helvetica as /F and the Pillow image `picture` as /P."""
    name, document = pikepdf.Name, pikepdf.new()
    font = pikepdf.Dictionary(Type=name.Font, Subtype=name.Type1, BaseFont=name.Helvetica)
    resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(F=font))
    if picture:
        size = {"Width": picture.width, "Height": picture.height, "BitsPerComponent": 8}
        pixels = picture.convert("L").tobytes()
        stream = document.make_stream(pixels, Subtype=name.Image, ColorSpace=name.DeviceGray, **size)
        resources.XObject = pikepdf.Dictionary(P=stream)
    for content in contents:
        page = document.add_blank_page(page_size=(400, 300))
        for key, value in {
            "Resources": resources,
            "Contents": document.make_stream(content),
            **entries,
        }.items():
            page[f"/{key}"] = value
    document.save(path)
    return path


def locked(path, password, revision):
    """A page that says "Locked away"."""
    typed_pdf(path, b"BT /F 12 Tf 30 250 Td (Locked away) Tj ET")
    with pikepdf.open(path, allow_overwriting_input=True) as document:
        document.save(encryption=pikepdf.Encryption(owner="secret", user=password, R=revision))
    return path


def shade(path, value, size=(16, 16)):
    """A page that the `shade` plugin reads as its value."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, value).save(path, "PNG")
    return path


def box(left, top, width, height=20):
    return (left, top), (left + width, top), (left + width, top + height), (left, top + height)


def line(text, left, top, width=None, height=20, **fields):
    """A region whose characters are evenly spaced."""
    step = (width or 10 * len(text)) / len(text)
    words, x = [], left
    for word in text.split(" "):
        words.append(Word(box(x, top, step * len(word), height), word, 0.9))
        x += step * (len(word) + 1)
    return Region(box(left, top, step * len(text), height), 0.9, text, 0.9, tuple(words), **fields)


def page_of(index, width, height, regions):
    """With a paragraph for each `block` of the regions."""
    blocks = (Block(Kind.PARAGRAPH, next(own).polygon) for _, own in groupby(regions, lambda r: r.block))
    return Page(index, width, height, tuple(regions), blocks=tuple(blocks))


def generation_of(tokens, scores, ended):
    """What a network of Transformers has written."""
    return SimpleNamespace(tokens=tokens, scores=scores, ended=ended)


def centres(regions):
    return np.array([np.mean(region.polygon, axis=0) for region in regions])

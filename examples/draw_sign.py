"""Draws sign.jpg. Needs the DejaVu fonts."""

import math
from pathlib import Path

from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIZE = (900, 700)
CENTRE = (450, 350)
GREEN, CREAM = "#1f4d3a", "#f6ecd2"


def write_on_arc(sign: Image.Image, text: str, font: ImageFont.FreeTypeFont, radius: float) -> None:
    """Over the top for a positive radius, along the bottom for a negative one."""
    for index, letter in enumerate(text):
        along = font.getlength(text[:index]) + font.getlength(letter) / 2 - font.getlength(text) / 2
        ink = Image.new("L", SIZE)
        ImageDraw.Draw(ink).text((CENTRE[0], CENTRE[1] - radius), letter, 255, font, anchor="mm")
        sign.paste(CREAM, mask=ink.rotate(-math.degrees(1.08 * along / radius), Image.Resampling.BICUBIC))


def main() -> None:
    sign = Image.new("RGB", SIZE, "#d9cbb3")
    canvas = ImageDraw.Draw(sign)
    canvas.circle(CENTRE, 305, GREEN)
    canvas.circle(CENTRE, 293, outline=CREAM, width=4)
    bold = ImageFont.truetype("DejaVuSerif-Bold.ttf", 50)
    write_on_arc(sign, "HARBOUR STREET", bold, 240)
    write_on_arc(sign, "FRESH EVERY DAY", bold.font_variant(size=40), -240)
    canvas.text((450, 320), "Bakery", "#f2c14e", bold.font_variant(size=84), anchor="mm")
    canvas.text((450, 420), "since 1962", CREAM, bold.font_variant(size=34), anchor="mm")
    sign.filter(ImageFilter.GaussianBlur(0.6)).save(Path(__file__).with_name("sign.jpg"), quality=88)


if __name__ == "__main__":
    main()

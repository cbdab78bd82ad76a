"""Any Pillow mode to 8-bit RGB, without losing the writing."""

import numpy as np
from PIL import Image, ImageFilter

BACKGROUNDS = (255, 0, 128)  # in order of preference


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = _eight_bits(image)
    if image.has_transparency_data:
        image = image.convert("RGBA")
        alpha = image.getchannel("A")
        flat = Image.new("RGB", image.size, (_background(image, alpha),) * 3)
        flat.paste(image, mask=alpha)
        return flat
    return image if image.mode == "RGB" else image.convert("RGB")


def _eight_bits(image: Image.Image) -> Image.Image:
    """Scaled by the brightest value: scanners put 10, 12 or 16 bits into the same container."""
    stored = np.asarray(image)
    values = np.nan_to_num(stored.astype(np.float32), copy=False, posinf=0, neginf=0)
    values -= min(values.min(), 0)
    values *= 255 / (values.max() or 1)
    grey = Image.fromarray(values.round(out=values).astype(np.uint8))
    if (key := image.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(stored != key).convert("L"))
    return grey


def _background(image: Image.Image, alpha: Image.Image) -> int:
    """Chooses the background grey that contrasts best with the pixels beside the transparent area."""
    opacity = np.asarray(alpha)
    if opacity.min() == 255:
        return BACKGROUNDS[0]
    touching = np.asarray(alpha.filter(ImageFilter.BoxBlur(1))) < 250
    edge = touching & (opacity > opacity.max() // 2)
    brightness = np.asarray(image.convert("L"))[edge].astype(np.int16)
    hidden = {grey: int((np.abs(brightness - grey) < 64).sum()) for grey in BACKGROUNDS}
    return min(BACKGROUNDS, key=lambda grey: max(hidden[grey], brightness.size // 100))

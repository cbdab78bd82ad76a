"""Files for the `shade` plugin, which reads a page as its grey level."""

from io import BytesIO

from PIL import Image

# A page of shade 77 notes that it is being read, and takes until the file `go` is there.
HELD = """
import os, time
from ocrcli.reading.executor import InProcess
read = InProcess.read_page
def held(self, image, *more):
    if image.pixels[0, 0, 0] == 77:
        open("read", "a").write("x")
        while not os.path.exists("go"):
            time.sleep(0.01)
    return read(self, image, *more)
InProcess.read_page = held
"""


def tiff(*shades, size=(16, 16)):
    """A file with a page for each shade."""
    first, *rest = (Image.new("L", size, shade) for shade in shades)
    first.save(data := BytesIO(), "TIFF", save_all=True, append_images=rest)
    return data.getvalue()

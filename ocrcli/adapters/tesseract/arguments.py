"""Parses Tesseract's command line."""

import argparse
from typing import NoReturn

from ocrcli.errors import UsageError

_DESCRIPTION = """\
Reads images with ocr, and takes the command line of Tesseract 5.
Set OCR_MODEL to choose a model from `ocr models`, and OMP_THREAD_LIMIT to use fewer cores.
Set OCR_SERVER to the address of a running `ocr serve`, and small images take a fraction of the time."""
_EPILOG = """\
page segmentation modes:
  0                   only tell the orientation and the script
  1, 3, 5, 9, 11, 12  find the layout (the default)
  4, 6                read each row across the whole page
  7, 8, 10, 13        take the image as one line"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"The command is wrong: {message}.", "See ocr-tesseract --help.")


def parse(arguments: list[str]) -> argparse.Namespace:
    """Its `variables` are the NAME=VALUE of each -c, and of each option that is short for one."""
    parser = _Parser(
        "ocr-tesseract",
        "%(prog)s IMAGE|LIST|stdin OUTPUTBASE|stdout [OPTIONS] [CONFIG...]",
        _DESCRIPTION,
        _EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        add_help=False,
        allow_abbrev=False,
    )
    add = parser.add_argument

    def add_variable(option: str, name: str, metavar: str, help: str = argparse.SUPPRESS) -> None:
        add(option, action="append", dest="variables", type=f"{name}={{}}".format, metavar=metavar, help=help)

    add("image", nargs="?", help="an image, a file that lists images, or stdin")
    add("outputbase", nargs="?", help="the results' path without a suffix, or stdout")
    add("configs", nargs="*", help="txt, tsv, hocr, alto, pdf, makebox, digits, or a file of variables")
    add("-l", dest="lang", default="", metavar="LANG[+LANG]", help="expect these languages")
    add("-c", action="append", dest="variables", default=[], metavar="NAME=VALUE", help="set a variable")
    add_variable("--psm", "tessedit_pageseg_mode", "N", "choose a page segmentation mode")
    add_variable("--dpi", "user_defined_dpi", "N", "take the images to have this resolution")
    add_variable("--user-words", "user_words_file", "PATH")
    add_variable("--user-patterns", "user_patterns_file", "PATH")
    add("--tessdata-dir", metavar="PATH", help="look for config files in PATH/configs")
    for option in ("--oem", "--loglevel"):
        add(option, metavar="ANY", help="has no effect")
    add("--list-langs", action="store_true", help="list the languages")
    add("-v", "--version", action="store_true", help="show the version")
    add("-h", "--help", "--help-extra", "--help-psm", "--help-oem", action="help", help="show this text")
    parsed = parser.parse_intermixed_args(arguments)
    if not (parsed.outputbase or parsed.list_langs or parsed.version):
        parser.error("it needs an image, and then stdout or a path for the results")
    return parsed

"""A plugin for OCRmyPDF: `ocrmypdf --plugin ocrcli.adapters.ocrmypdf in.pdf out.pdf`.

It has no entry point, since OCRmyPDF would then load it for every run.
"""

import logging
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from ocrmypdf import OcrEngine, OrientationConfidence, exceptions, hookimpl
from ocrmypdf.builtin_plugins import tesseract_ocr
from PIL import Image

from ocrcli.adapters.model import known_languages, model_choice
from ocrcli.adapters.orientation import orientation_of, skew_of
from ocrcli.adapters.tesseract.settings import Settings, settings_of
from ocrcli.adapters.tesseract.writing import write
from ocrcli.engines.devices import choose_device, usable_cores
from ocrcli.errors import InputError, Notify, OcrError, UsageError
from ocrcli.files import write_durably
from ocrcli.inputs.options import DEFAULTS, ReadOptions
from ocrcli.inputs.page import PageImage
from ocrcli.models.choice import ChosenModel, ModelChoice
from ocrcli.outputs.writer import Subject
from ocrcli.plugin import Task
from ocrcli.reading.executor import InProcess, import_libraries
from ocrcli.reading.service import Service, decode_in_process
from ocrcli.results import Page
from ocrcli.version import __version__

log = logging.getLogger("ocrmypdf.ocrcli")  # OCRmyPDF's own handlers then show it.
_loading = threading.Lock()

# Our decoder lifts Pillow's limit when it is imported, but here --max-image-mpixels is in charge.
_pixel_limit = Image.MAX_IMAGE_PIXELS
import_libraries("ocrcli.inputs.raster")
Image.MAX_IMAGE_PIXELS = _pixel_limit

# The rest of OCRmyPDF relies on the --tesseract options, so they stay although their plugin goes.
add_options = tesseract_ocr.add_options
filter_ocr_image = tesseract_ocr.filter_ocr_image
register_options = tesseract_ocr.register_options


@hookimpl
def initialize(plugin_manager: Any) -> None:
    """OCRmyPDF's own plugin would insist that Tesseract is installed."""
    plugin_manager.set_blocked(tesseract_ocr.__name__)


@hookimpl
def check_options(options: Any) -> None:
    """Fetch the weights and refuse what can't be done, before any page is rendered."""
    if options.ocr_engine == "tesseract":
        raise exceptions.BadArgsError(f"--ocr-engine tesseract does not go with --plugin {__name__}.")
    if options.ocr_engine == "none":
        return
    with _in_its_terms():
        if _settings(options, log.warning).suffixes == (".osd",):
            raise UsageError("--tesseract-pagesegmode 0 reads no text.", "Leave it out.")
        _fetched(model_choice(options.languages))
    if options.pdf_renderer == "auto":
        options.pdf_renderer = "sandwich"  # It takes our own text layer, which needs no fonts.
    if "openvino" in sys.modules or "torch" in sys.modules:
        options.use_threads = True  # A forked worker would wait forever for the engine's threads.


@hookimpl
def get_ocr_engine(options: Any) -> OcrEngine | None:
    return None if options and options.ocr_engine == "none" else Engine()


class Engine(OcrEngine):
    @staticmethod
    def version() -> str:
        return __version__

    @staticmethod
    def creator_tag(options: Any) -> str:
        return f"ocrcli {__version__}"

    def __str__(self) -> str:
        return f"ocrcli {__version__}"

    @staticmethod
    def languages(options: Any) -> set[str]:
        """`check_options` has accepted the user's, which may be spelt in other ways too."""
        return {*known_languages(), *options.languages}

    @staticmethod
    def get_orientation(input_file: Path, options: Any) -> OrientationConfidence:
        found = orientation_of(_read(input_file, options, Task.SPOT)[0])
        return OrientationConfidence(found.degrees, found.confidence)

    @staticmethod
    def get_deskew(input_file: Path, options: Any) -> float:
        return skew_of(_read(input_file, options, Task.DETECT)[0])

    @staticmethod
    def generate_hocr(input_file: Path, output_hocr: Path, output_text: Path, options: Any) -> None:
        _generate(input_file, {".hocr": output_hocr, ".txt": output_text}, options)

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: Any) -> None:
        _generate(input_file, {".pdf": output_pdf, ".txt": output_text}, options)


def _generate(picture: Path, targets: dict[str, Path], options: Any) -> None:
    if options.tesseract_timeout == 0:  # This is OCRmyPDF's way to ask for no text. It skips an empty file.
        for suffix, target in targets.items():
            target.write_bytes(b"[skipped page]" if suffix == ".txt" else b"")
        return
    settings = replace(_settings(options, log.debug), suffixes=tuple(targets), text_only_pdf=True)
    page, image = _read(picture, options, Task.SPOT, settings.options)
    with Image.open(picture) as rendered:  # Our decoder would distrust a poster's low resolution.
        dpi = rendered.info["dpi"][0]
    subject = Subject(picture.name, picture, str(Engine()))
    pages = [(subject, replace(page, dpi=dpi), replace(image, dpi=dpi))]
    for notice in write(subject, pages, settings, lambda suffix, data: write_durably(targets[suffix], data)):
        log.log(logging.WARNING if page.unread else logging.INFO, "%s", notice)


def _settings(options: Any, notify: Notify) -> Settings:
    given = {
        "tessedit_pageseg_mode": options.tesseract_pagesegmode,
        "user_words_file": options.user_words,
        "user_patterns_file": options.user_patterns,
    }
    variables = [f"{name}={value}" for name, value in given.items() if value is not None]
    return settings_of(variables, map(str, options.tesseract_config or ()), notify)


def _read(picture: Path, options: Any, task: Task, reading: ReadOptions = DEFAULTS) -> tuple[Page, PageImage]:
    # Threads share one model, with a stream for each. A process has its own, on one core.
    threads = min(options.jobs or usable_cores(), usable_cores()) if options.use_threads else 1
    with _in_its_terms():
        with _loading:
            service = _service(model_choice(options.languages), threads)
        with service.open(picture, reading) as file:
            (read,) = service.read(file, task)
    return read


@lru_cache(maxsize=1)
def _fetched(choice: ModelChoice) -> ChosenModel:
    """This touches no GPU, since a worker that is forked afterwards could then not use it."""
    return replace(choice, device="cpu").resolve(log.info, log.warning, fall_back=True)


@lru_cache(maxsize=1)
def _service(choice: ModelChoice, threads: int) -> Service:
    device = choose_device(choice.device, threads, choice.precision, log.warning)
    (executor := InProcess(replace(_fetched(choice), device=device))).prepare(threads)
    log.debug("Loaded %s", executor.chosen.name)
    return Service(decode_in_process, executor)


@contextmanager
def _in_its_terms() -> Iterator[None]:
    """OCRmyPDF prints its own errors without a traceback, and has an exit code for each."""
    try:
        yield
    except UsageError as error:
        raise exceptions.BadArgsError(str(error)) from error
    except InputError as error:
        raise exceptions.InputFileError(str(error)) from error
    except OcrError as error:
        raise exceptions.MissingDependencyError(str(error)) from error

"""Makes the model from PaddlePaddle's files or from ours, and writes exports. Importing it loads no torch."""

import importlib.util
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ocrcli.arrays import Array
from ocrcli.engines import Engine, Network, Normalisation, Samples, Stage
from ocrcli.engines.onnx_export import export_stages
from ocrcli.errors import UsageError
from ocrcli.files import sha256_of
from ocrcli.lines import LineModel
from ocrcli.lines.row_recogniser import Decode, Framing, RowRecogniser
from ocrcli.plugin import Task, Weights
from ocrcli.weights.description import STATE, read_description, write_description
from ocrcli.weights.stages import load_stages
from ocrcli.writing.beam_search import decoded
from ocrcli_dbnet import paddle_config
from ocrcli_dbnet.detector import DbDetector
from ocrcli_dbnet.preprocessing import PUBLISHED, TRAINED
from ocrcli_dbnet.recogniser import CtcRecogniser
from ocrcli_dbnet.samples import SHEET, sample_pages, sample_rows, sample_strips
from ocrcli_dbnet.settings import Settings
from ocrcli_dbnet.spelling import Speller

CODE_VERSION = 1  # part of the cache key: raise it when the modules change what they compute
CRNN_LEAST_SCORE = 0.75  # a CRNN is sure of nonsense too
DESCRIPTION = "dbnet.json"
STRIP_PIXELS = Normalisation((127.5,) * 3, (127.5,) * 3, bgr=True)  # of PaddlePaddle's recognisers
FRAMING = Framing(margin_along=0.25, margin_across=0.08, stretch=1, lead=0.08)


def stages_of(settings: Settings) -> dict[str, Stage]:
    strips = {"rows": ("", "", "width")} if settings.reader_blocks else {"strips": ("lines", "", "width")}
    maps = ("probability", "traits") if settings.backbone == "page" else ("probability",)
    return {
        "detector": Stage({"pixels": ("", "height", "width")}, maps),
        "recogniser": Stage(strips, ("probabilities",)),
    }


def classes_of(alphabet: str) -> list[str]:
    """CTC's blank comes first and the space last, as in PaddlePaddle's networks."""
    return ["", *alphabet.replace(" ", ""), " "]


def load(weights: Weights, task: Task, engine: Engine) -> LineModel:
    return (_trained if _is_trained(weights) else _published)(weights, task, engine)


def export(weights: Weights, folder: Path) -> None:
    if STATE in weights.files:
        settings, alphabet = read_description(weights.file(DESCRIPTION), Settings)
        export_stages(partial(_build, weights, settings, alphabet), stages_of(settings), folder)
        write_description(folder / DESCRIPTION, settings, alphabet)
    else:  # ONNX already
        for name, path in weights.files.items():
            shutil.copyfile(path, folder / name)


def export_int8(weights: Weights, folder: Path) -> None:
    if _is_trained(weights) or not importlib.util.find_spec("openvino"):
        raise UsageError("Only PaddlePaddle's recognisers have an int8 form, and it needs OpenVINO.")
    from ocrcli.engines.int8_export import rewrite_in_int8

    export(weights, folder)
    rewrite_in_int8(folder / "recogniser.onnx", STRIP_PIXELS, _samples(weights))


def _is_trained(weights: Weights) -> bool:
    return DESCRIPTION in weights.files or STATE in weights.files


def _published(weights: Weights, task: Task, engine: Engine) -> LineModel:
    settings = Settings(weights.settings["pixel_threshold"], weights.settings["region_threshold"])
    pixels = paddle_config.detector_normalisation(weights.file("detector.yml"))
    with ThreadPoolExecutor(2) as threads:  # loading is much of a small job's time
        finding = threads.submit(engine.load, weights.file("detector.onnx"), pixels=pixels)
        if task is Task.SPOT:
            reading = threads.submit(_published_reader, weights, engine, engine.int8 == "always")
            classes = paddle_config.alphabet(weights.file("recogniser.yml"))
    detector = DbDetector(finding.result(), settings, None, finds_any_direction=True)
    if task is Task.DETECT:
        return LineModel(detector)
    quicker = partial(_published_reader, weights, engine, True) if engine.int8 == "documents" else None
    return LineModel(
        detector, CtcRecogniser(reading.result(), classes, engine, PUBLISHED, load_quicker=quicker)
    )


def _published_reader(weights: Weights, engine: Engine, in_int8: bool) -> Network:
    path, samples = weights.file("recogniser.onnx"), _samples(weights) if in_int8 else None
    return engine.load(path, pixels=STRIP_PIXELS, best_class=True, samples=samples)


def _samples(weights: Weights, stage: str = "recogniser") -> Samples:
    return Samples(f"dbnet-{weights.digests[f'{stage}.onnx'][:32]}-{sha256_of(SHEET)[:8]}", sample_strips)


def _trained(weights: Weights, task: Task, engine: Engine) -> LineModel:
    settings, alphabet = read_description(weights.file(DESCRIPTION), Settings)
    stages = stages_of(settings)
    wanted = list(stages) if task is Task.SPOT else ["detector"]
    build = partial(_build, weights, settings, alphabet)
    is_page_network = settings.backbone == "page"
    makers = {
        "detector": is_page_network and sample_pages,
        "recogniser": settings.reader_blocks and sample_rows,
    }
    samples = {
        stage: replace(_samples(weights, stage), make=make, throughout=True)
        for stage, make in makers.items()
        if make and engine.int8 != "never" and f"{stage}.onnx" in weights.files
    }
    networks = load_stages(engine, weights, f"dbnet-{CODE_VERSION}", build, stages, wanted, samples)
    detector = DbDetector(
        networks["detector"], settings, settings.shrink_ratio, finds_any_direction=is_page_network
    )
    if task is Task.DETECT:
        return LineModel(detector)
    if settings.reader_blocks:
        classes = classes_of(alphabet)
        decode: Decode = Speller(classes) if settings.spelling else partial(decoded, ngrams=None)
        reader = RowRecogniser(networks["recogniser"], classes, FRAMING, decode, settings.leniency)
        return LineModel(detector, reader)
    network = partial(_best_class, networks["recogniser"])
    return LineModel(
        detector,
        CtcRecogniser(network, classes_of(alphabet), engine, TRAINED, settings.leniency, CRNN_LEAST_SCORE),
    )


def _best_class(network: Network, *strips: Array) -> list[Array]:
    (probabilities,) = network(*strips)
    return [
        probabilities.argmax(-1),
        probabilities.max(-1),
        probabilities[..., -1],
        np.array(probabilities.shape[-1:]),
    ]


def _build(weights: Weights, settings: Settings, alphabet: str) -> Any:
    from ocrcli_dbnet.stages import build_stages

    return build_stages(weights.file(STATE), settings, len(classes_of(alphabet)))

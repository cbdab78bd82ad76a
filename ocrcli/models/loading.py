"""Has the plugins build a chosen model, together with the readers of other scripts."""

from dataclasses import replace
from functools import partial

from ocrcli.engines import Engine
from ocrcli.engines.lazy import Lazy, LazyEngine
from ocrcli.errors import OcrError, PluginError, describe
from ocrcli.lines import LineModel
from ocrcli.lines.spotters.rereading import RereadingModel
from ocrcli.models.choice import ChosenModel, built_in_lines
from ocrcli.plugin import Model, Recogniser, ScriptFinder, Scripts, Task


class LoadedModel:
    """Its networks are compiled for one engine. Threads may share it."""

    def __init__(self, chosen: ChosenModel, engine: Engine) -> None:
        self.scripts = _scripts(chosen, engine)
        self.model = _model(chosen, engine)
        self._built_in_lines = Lazy(partial(_built_in_lines, chosen, engine))

    def with_options(self, expected_scripts: tuple[str, ...], min_score: float | None) -> Model:
        """The model as it reads one source: with other scripts routed, and with the user's cut-off."""
        model = self.model
        if self.scripts:
            scripts = replace(self.scripts, expected=expected_scripts or self.scripts.expected)
            if model.scripts:
                model = RereadingModel(model, scripts, self._built_in_lines)
            else:
                model = model.with_scripts(scripts)
        return model if min_score is None else model.with_min_score(min_score)


def _built_in_lines(chosen: ChosenModel, engine: Engine) -> LineModel:
    lines = _model(built_in_lines(chosen.device), engine)
    assert isinstance(lines, LineModel)
    return lines


def _model(chosen: ChosenModel, engine: Engine) -> Model:
    if chosen.detector and chosen.task is Task.DETECT:
        return _model(chosen.detector, engine)
    loaded = _from_plugin(chosen, engine)
    if not isinstance(loaded, Recogniser):
        return loaded
    finder = chosen.detector and _model(chosen.detector, engine)
    if not isinstance(finder, LineModel):
        raise PluginError(f"{chosen.name} only reads lines, and its plugin names no model that finds them.")
    return LineModel(finder.detector, loaded)


def _scripts(chosen: ChosenModel, engine: Engine) -> Scripts | None:
    if not chosen.readers:
        return None
    built_in, *extras = (_from_plugin(reader, engine) for reader in chosen.readers)
    assert isinstance(built_in, ScriptFinder)
    return Scripts(built_in, [each for each in extras if isinstance(each, Recogniser)], chosen.expected)


def _from_plugin(chosen: ChosenModel, engine: Engine) -> Model | Recogniser:
    parts = {name: partial(_model, part, LazyEngine(engine)) for name, part in chosen.parts.items()}
    try:
        return chosen.entry.plugin.load(replace(chosen.weights, parts=parts), chosen.task, engine)
    except OcrError:
        raise
    except Exception as error:
        raise PluginError(f"{chosen.name} can't be loaded: {describe(error)}.") from error

"""Finds plugins by their entry points, and imports each only when it is named."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import find_spec

from ocrcli.errors import PluginError, UsageError, describe
from ocrcli.plugin import Plugin
from ocrcli.weights import Variant, read_catalog

GROUP = "ocrcli.models"
DEFAULT_MODEL = "auto"
LINES_MODEL = "dbnet"  # finds lines for a spotter, and stands for the default in training and in exports
SCRIPTS_MODEL = "scripts"  # reads, for every other model, the scripts that it does not


@dataclass(frozen=True, slots=True)
class Entry:
    """One variant of one plugin."""

    plugin_name: str
    plugin: Plugin
    variant: Variant

    @property
    def name(self) -> str:
        return f"{self.plugin_name}:{self.variant.name}"

    def __reduce__(self) -> tuple[object, ...]:
        """A plugin need not survive pickling, so another process loads it by its name."""
        return _entry, (self.plugin_name, self.variant)


def _entry(plugin_name: str, variant: Variant) -> Entry:
    return Entry(plugin_name, load_plugin(plugin_name), variant)


def plugin_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def entry_point_of(name: str) -> EntryPoint:
    if name not in _installed().names:
        _installed.cache_clear()  # It may have been installed since the last search.
    if name not in _installed().names:
        raise UsageError(f"There is no model called '{name}'.", f"Installed: {', '.join(plugin_names())}.")
    return _installed()[name]


@cache
def _installed() -> EntryPoints:
    """A search opens a file of every installed package."""
    return entry_points(group=GROUP)


def load_plugin(name: str) -> Plugin:
    entry_point = entry_point_of(name)

    def broken(cause: str) -> PluginError:
        package = entry_point.dist.name if entry_point.dist else entry_point.module
        hint = f"Reinstall or remove the package {package}."
        return PluginError(f"The plugin '{name}' is broken: {cause}.", hint)

    try:
        plugin = entry_point.load()
    except (Exception, SystemExit) as error:
        raise broken(describe(error)) from error
    if not isinstance(plugin, Plugin):
        raise broken(f"{entry_point.value} is not a Plugin")
    return plugin


def find(model: str, lang: str | None = None) -> Entry:
    """Look up `PLUGIN[:VARIANT]`, with the files that read `lang` swapped in."""
    plugin_name, _, variant_name = model.partition(":")
    plugin = load_plugin(plugin_name)
    return Entry(plugin_name, plugin, plugin.catalog.select(variant_name or None, lang, handed_on()))


def check_installed(entry: Entry) -> None:
    """Raise if a library that the plugin needs is missing. This imports none of them."""
    for module, command in entry.plugin.needs.items():
        if not find_spec(module):
            raise PluginError(f"{entry.name} needs {module}, which is not installed.", f"Run: {command}")


def with_parts(entry: Entry, lang: str | None = None) -> list[Entry]:
    """The entry, and every other one whose files it needs."""
    return [entry, *parts_of(entry, lang).values()]


def parts_of(entry: Entry, lang: str | None) -> dict[str, Entry]:
    """One part that reads `lang` is enough, and the others stay as they are."""
    parts, refusals = {}, []
    for key, name in entry.variant.parts.items():
        try:
            parts[key] = find(name, lang)
        except UsageError as refusal:
            parts[key] = find(name)
            refusals.append(refusal)
    if parts and len(refusals) == len(parts):
        raise refusals[-1]
    return parts


def with_own_weights(model: str) -> str:
    """The model that training, exports and `--weights` mean by that name. The default has only parts."""
    return LINES_MODEL if model == DEFAULT_MODEL else model


@cache
def handed_on() -> tuple[str, ...]:
    """The languages that every model reads, through the reader of scripts."""
    return read_catalog(SCRIPTS_MODEL).select(None).languages


def survey() -> tuple[list[Entry], list[PluginError]]:
    """Every variant of every working plugin, and what is wrong with the others."""
    entries: list[Entry] = []
    broken = []
    for name in plugin_names():
        try:
            plugin = load_plugin(name)
        except PluginError as error:
            broken.append(error)
        else:
            entries += (Entry(name, plugin, variant) for variant in plugin.catalog.variants.values())
    return entries, broken

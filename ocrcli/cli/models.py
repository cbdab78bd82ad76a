"""`ocr models`: list, show and pull."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from ocrcli.cli import options
from ocrcli.cli.help import Command, Group
from ocrcli.cli.terminal import complain, notify, visible
from ocrcli.errors import OcrError
from ocrcli.models import zoo
from ocrcli.plugin import Task
from ocrcli.weights import store

SHOW, PULL = "ocr models show dbnet:medium", "ocr models pull auto --to weights/"

app = typer.Typer(cls=Group, epilog=f"ocr models\n{SHOW}\n{PULL}")

Name = Annotated[
    str,
    typer.Argument(
        metavar="MODEL", help="Name a plugin or plugin:variant.", autocompletion=options.complete_model
    ),
]


@app.callback(invoke_without_command=True)
def list_models(
    context: typer.Context, as_json: options.AsJson = False, weights_dir: options.WeightsDir = None
) -> None:
    """List the models, or show or download one."""
    if context.invoked_subcommand:
        return
    entries, broken = zoo.survey()
    for error in broken:
        complain(error)
    facts, usual = [_facts(entry, weights_dir) for entry in entries], _usual_model()
    facts.sort(key=lambda model: (model["name"] != usual, not model["downloaded"]))
    if as_json:
        print(json.dumps(facts, indent=2))
        return
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(
        Column("Model", no_wrap=True),
        "Tasks",
        "Languages",
        Column("Size", justify="right", no_wrap=True),
        Column("Licence", no_wrap=True),
        "Ready",
        box=None,
        pad_edge=False,
        collapse_padding=True,
    )
    for model in facts:
        languages = model["languages"] + model["languages_with_lang"]
        more = f" +{len(languages) - 2}" if len(languages) > 2 else ""
        table.add_row(
            model["name"] + "*" * model["default"],
            " ".join(model["tasks"]),
            " ".join(languages[:2]) + more,
            _megabytes(model["size"]),
            model["licence"],
            _availability(model["files"]),
        )
    console = Console(markup=False, highlight=False)
    if facts and facts[0]["name"] == usual:
        console.print(
            f"The default is {usual}." + " It is fetched on first use." * (not facts[0]["downloaded"])
        )
    console.print(table, "* its plugin's default")


@app.command(cls=Command, epilog=SHOW)
def show(
    name: Name,
    lang: options.Lang = None,
    as_json: options.AsJson = False,
    weights_dir: options.WeightsDir = None,
) -> None:
    """Show a model's terms, languages, settings and files."""
    model = _facts(zoo.find(name, lang), weights_dir)
    if as_json:
        print(json.dumps(model, indent=2))
        return
    rows = [
        (model["name"], model["summary"]),
        ("Tasks", " ".join(model["tasks"])),
        ("Languages", " ".join(model["languages"])),
        ("With --lang", " ".join(model["languages_with_lang"])),
        ("Licence", model["licence"]),
        ("Terms", model["notice"]),
        ("Settings", ", ".join(f"{key} {value}" for key, value in model["settings"].items())),
    ]
    lines = [f"{label}: {value}" for label, value in rows if value]
    for file in model["files"]:
        state = "built in" if file["built_in"] else "downloaded" if file["downloaded"] else "not downloaded"
        lines += ["", f"{file['repo']}/{file['path']} ({_megabytes(file['size'])}, {state})"]
        lines += [f"  revision {file['revision']}"] * bool(file["revision"]) + [
            f"  SHA-256  {file['sha256']}"
        ]
    print("\n".join(map(visible, lines)))


@app.command(cls=Command, epilog=PULL)
def pull(
    name: Name,
    to: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also copy the files here, for --weights-dir.")
    ] = None,
    lang: options.Lang = None,
) -> None:
    """Download a model's weights and check them."""
    entry = zoo.find(name, lang)
    for part in zoo.with_parts(entry, lang):
        weights = store.gather(part.variant, Task.SPOT, None, None, notify)
        # A copy of a built-in part would go on being used after an upgrade.
        if to and (part is entry or not part.variant.built_in):
            store.copy_to(to.expanduser(), part.variant, weights)
    notify(f"{entry.name} is ready" + (f": use it with --weights-dir {to}" if to else "."))


def _usual_model() -> str | None:
    """Name the variant that answers without -m. The list is still wanted if that one is broken."""
    with suppress(OcrError):
        return zoo.find(os.environ.get("OCR_MODEL") or zoo.DEFAULT_MODEL).name
    return None


def _facts(entry: zoo.Entry, weights_dir: Path | None) -> dict[str, Any]:
    variant, catalog = entry.variant, entry.plugin.catalog
    files = [
        {key: getattr(file, key) for key in ("repo", "revision", "path", "sha256", "size", "built_in")}
        | {"downloaded": store.is_present(file, weights_dir and weights_dir.expanduser())}
        for part in zoo.with_parts(entry)
        for file in part.variant.files.values()
    ]
    return {
        "name": entry.name,
        "default": variant.name == catalog.default,
        "summary": variant.summary,
        "tasks": ["formulas"] if entry.plugin.reads_formulas else sorted(entry.plugin.tasks),
        "languages": list(variant.languages),
        "languages_with_lang": [
            code
            for part in zoo.with_parts(entry)
            for script in part.plugin.catalog.scripts_for(part.variant).values()
            for code in script.languages
        ],
        "licence": variant.licence,
        "notice": variant.notice,
        "size": sum(file["size"] for file in files),
        "downloaded": all(file["downloaded"] for file in files),
        "settings": dict(variant.settings),
        "files": files,
    }


def _availability(files: list[dict[str, Any]]) -> str:
    if files and all(file["built_in"] for file in files):
        return "built in"
    present = [file["downloaded"] for file in files if not file["built_in"]]
    return "yes" if all(present) else "partly" if any(present) else "no"


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"

"""Formats help pages. Typer's own would show the names of Python types."""

from collections import defaultdict
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption


class _PlainHelp:
    def collect_usage_pieces(self: Any, context: Any) -> list[str]:
        arguments = [str(each.metavar) for each in self.params if isinstance(each, TyperArgument)]
        return ["[OPTIONS]", *arguments, *["COMMAND"] * isinstance(self, TyperGroup)]

    def format_help(self: Any, context: Any, formatter: Any) -> None:
        self.format_usage(context, formatter)
        formatter.write_paragraph()
        formatter.write_text(self.help or "")
        sections = defaultdict(list)
        for name in self.list_commands(context) if isinstance(self, TyperGroup) else ():
            sections["Commands"].append((name, self.get_command(context, name).help))
        for each in self.get_params(context):
            if isinstance(each, TyperArgument):
                sections["Arguments"].append((str(each.metavar), each.help))
            elif not each.hidden:
                sections[each.rich_help_panel or "Options"].append(_described(each))
        for title, rows in sections.items():
            with formatter.section(title):
                formatter.write_dl(rows)
        with formatter.section("Examples"):
            for line in self.epilog.split("\n"):
                formatter.write(f"  {line}\n")


class Command(_PlainHelp, TyperCommand):
    """A command whose `epilog` holds examples, one on each line."""


class Group(_PlainHelp, TyperGroup):
    """A group of commands whose `epilog` holds examples, one on each line."""


def _described(option: TyperOption) -> tuple[str, str]:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    notes = [option.help or ""]
    if option.default and not option.is_flag:
        notes.append(f"Default: {option.default}.")
    if option.envvar:
        notes.append(f"Or set {option.envvar}.")
    return names if option.is_flag else f"{names} {option.metavar}", " ".join(notes)

"""A block as it is while the page is being laid out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ocrcli.layout.grey_page import Type
from ocrcli.layout.runs import TextRun, enclosing
from ocrcli.layout.tables.grid import Table
from ocrcli.layout.text_rows import Row, usual_type
from ocrcli.results import Kind


@dataclass(eq=False)
class Part:
    kind: Kind
    rows: Sequence[Row]
    level: int | None = None  # a list item's depth
    table: Table | None = None
    members: Sequence[TextRun] = ()  # the runs in its table
    continues: bool = False

    @cached_property
    def box(self) -> TextRun:
        return self.table.box if self.table else enclosing([row.box for row in self.rows])

    @cached_property
    def type(self) -> Type:
        return usual_type(self.rows)

"""The routes' query parameters."""

from typing import Any

from pydantic import BaseModel, Field, model_validator

from ocrcli.errors import UsageError
from ocrcli.inputs.options import read_options
from ocrcli.outputs import Format
from ocrcli.plugin import Task
from ocrcli.server.readers import ReadRequest


class _Parameters(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A mistyped name would otherwise give another result than the client wants."""
        if unknown := given.keys() - cls.model_fields.keys():
            raise UsageError(
                f"There is no parameter '{min(unknown)}'.", f"Choose from: {', '.join(cls.model_fields)}."
            )
        return given


class PictureParameters(_Parameters):
    page: int = 1


class ReadParameters(_Parameters):
    format: str = Field("json", description=", ".join(Format))
    pages: str | None = Field(None, description="Read only these pages, as in 1-3,7,10-.")
    lang: str | None = Field(None, description="It is rarely needed. Try ru or rus+eng.")
    crop: str | None = Field(None, description="Read only the area X,Y,W,H, in pixels.")
    min_score: float | None = Field(None, description="Give a cut-off from 0 to 1.")
    line: bool = Field(False, description="Take each page, or its crop, as one upright line.")
    characters: str | None = Field(None, description="List all that can occur, as in 0123456789.")

    def request(self, task: Task, password: str | None) -> ReadRequest:
        options = read_options(
            self.pages,
            None,
            password,
            self.min_score,
            crop=self.crop,
            line=self.line,
            characters=self.characters,
        )
        # In a query, a plus stands for a space.
        return ReadRequest(task, options, self.lang and "+".join(self.lang.split()))

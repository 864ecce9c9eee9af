"""What a feature holds of an interview, as it hands it to the candidate's export."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from vivavoce_common.contracts.base import JsonObject
from vivavoce_orchestrator.core.interviews.rules.interview import Interview
from vivavoce_orchestrator.infra.tables import Table

if TYPE_CHECKING:
    from vivavoce_orchestrator.core.context import Context


class Section(NamedTuple):
    """Records of one kind. They become `NAME.json`, and a part of the interview's page."""

    name: str
    records: Sequence[JsonObject]
    shown_as: Literal["table", "fields", "link"] = "table"
    """A table suits short records with the same fields, and a link what only a program reads."""


class HeldFile(NamedTuple):
    """A file. The export chooses its path, so `title` may be anyone's text."""

    kind: str
    """Such as `recording` or `attachment`."""
    title: str
    content_type: str | None
    size: int
    read: Callable[[], AsyncIterator[bytes]]
    """Its first step raises FileNotFoundError if the file is gone."""


Holding = Section | HeldFile
Exporter = Callable[["Context", Interview], Awaitable[Sequence[Holding]]]
"""Gives all that a feature holds of an interview. It leaves out secrets, and other candidates."""


def as_stored(table: type[Table]) -> Exporter:
    """An exporter of a collection's documents that have the interview's `interview_id`."""

    async def export(ctx: "Context", interview: Interview) -> list[Holding]:
        documents = await ctx.store.documents_of(table, interview.id)
        return [Section(table.name, documents, "link")]

    return export

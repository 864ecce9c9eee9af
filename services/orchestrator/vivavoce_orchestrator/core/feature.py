"""How a feature declares its parts to the rest of the orchestrator."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from fastapi import APIRouter, FastAPI
from pydantic import BaseModel

from vivavoce_common.contracts.base import JsonObject, Model
from vivavoce_common.contracts.jobs import EventType
from vivavoce_common.settings import Settings
from vivavoce_orchestrator.core.holdings import Exporter
from vivavoce_orchestrator.core.interviews.rules.erased_videos import ErasedAnswer
from vivavoce_orchestrator.core.interviews.rules.events import Event
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import Analysis, Queue
from vivavoce_orchestrator.infra.loops import Loop
from vivavoce_orchestrator.infra.tables import Table

if TYPE_CHECKING:
    from vivavoce_orchestrator.core.context import Context

Handler = Callable[["Context", Job], Awaitable[JsonObject | BaseModel | None]]
"""Runs one attempt of a built-in job. It gives the result, or raises JobError."""
Follower = Callable[["Context", Sequence[Event]], Awaitable[Sequence[Job]]]
"""Gives the jobs that these events call for, under ids derived from the events."""
Eraser = Callable[["Context", str, Sequence[str]], Awaitable[Mapping[str, int]]]
"""Removes what a feature derived from a tenant's erased interviews, and gives counts by name."""
VideoEraser = Callable[["Context", ErasedAnswer], Awaitable[Mapping[str, int]]]
"""The same for one answer. Its recordings, their files and the jobs that name them go anyway."""


async def nothing_per_answer(ctx: "Context", answer: ErasedAnswer) -> dict[str, int]:
    """The video eraser of a feature whose records derive from no one answer."""
    return {}


@dataclass(frozen=True)
class JobKind:
    """A queue whose jobs run inside the orchestrator."""

    name: str
    queue: Queue
    """Its defaults, which `VIVAVOCE_QUEUES` overrides."""
    handle: Handler
    needs_setting: str | None = None
    """Its jobs are refused as `not_configured` while this setting is unset."""


@dataclass(frozen=True)
class Probe:
    """A service that health checks."""

    name: str
    title: str
    cure: str
    check: Callable[["Context"], Awaitable[str | None]]
    """Gives what is wrong with the service, if anything."""
    thorough_check: Callable[["Context"], Awaitable[str | None]] | None = None
    """Takes the place of `check` when somebody asks for the details. It may cost more."""
    needs_setting: str | None = None
    """It is skipped while this setting is unset."""


class EventDescription(NamedTuple):
    """A type of event, for the OpenAPI document."""

    meaning: str
    example: Model


@dataclass(frozen=True, kw_only=True)
class Feature:
    """Everything that one folder adds to the orchestrator."""

    settings: Sequence[type[Settings]] = ()
    job_kinds: Sequence[JobKind] = ()
    analyses: Mapping[str, Analysis] = field(default_factory=dict)
    """Steps that an interview may ask for, and that run on one of `job_kinds`."""
    worker_queues: Mapping[str, Queue] = field(default_factory=dict)
    """Queues on the broker whose jobs are not steps. Their workers call back as analyzers do."""
    routers: Sequence[APIRouter] = ()
    loops: Sequence[Callable[["Context"], Loop]] = ()
    collections: Sequence[type[Table]] = ()
    followers: Sequence[Follower] = ()
    erasers: Sequence[Eraser] = ()
    video_erasers: Sequence[VideoEraser] = ()
    exporters: Sequence[Exporter] = ()
    outlive_tenants: Sequence[type[Table]] = ()
    """Collections that name nobody, and that the erasure of a tenant leaves alone.

    From every other, it deletes the documents with that `tenant_id`, and for a record that has
    a `key`, that object of the media store.
    """
    probes: Sequence[Probe] = ()
    events: Mapping[EventType, EventDescription] = field(default_factory=dict)
    """The types of event that it raises."""
    tags: Mapping[str, str] = field(default_factory=dict)
    """Descriptions of its routes' tags. The OpenAPI document lists these tags first."""
    describe: Callable[[FastAPI, Sequence["Feature"]], None] | None = None
    """Adds to the OpenAPI document what its routes do not say."""
    extensions: Sequence[object] = ()
    """Values for a feature that it is built on, which finds them with `Context.extensions`."""

    def __post_init__(self) -> None:
        """Refuse a feature that an erasure or an export would pass over."""
        personal = ", ".join(table.name for table in self.collections if table.needs_eraser)
        duties = {
            "erasers": (self.erasers, f"Nothing erases {personal}"),
            "video_erasers": (self.video_erasers, f"Nothing erases one answer from {personal}"),
            "exporters": (self.exporters, f"Nothing exports {personal}"),
        }
        for part, (declared, fault) in duties.items():
            if personal and not declared:
                raise ValueError(
                    f"{fault}. Declare `{part}`, or set `needs_eraser = False` if it holds nothing"
                    " of an interview."
                )

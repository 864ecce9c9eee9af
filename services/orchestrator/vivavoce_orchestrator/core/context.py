"""What every action, loop and handler works with. `app` builds it."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass

import httpx
from pydantic import BaseModel

from vivavoce_common.contracts.base import JsonObject
from vivavoce_orchestrator.core.interviews.rules.events import Event
from vivavoce_orchestrator.core.jobs.observations import Observations
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import Catalog
from vivavoce_orchestrator.core.signals import Signals
from vivavoce_orchestrator.core.store import Store
from vivavoce_orchestrator.infra.broker import Broker
from vivavoce_orchestrator.infra.signing import Signer
from vivavoce_orchestrator.settings import OrchestratorSettings

Handler = Callable[["Context", Job], Awaitable[JsonObject | BaseModel | None]]
"""Runs one attempt of a built-in job. It gives the result, or raises JobError."""

Follower = Callable[["Context", Sequence[Event]], Awaitable[Sequence[Job]]]
"""Gives the jobs that these events call for, under ids derived from the events."""


Eraser = Callable[["Context", str, Sequence[str]], Awaitable[Mapping[str, int]]]
"""Removes what a feature derived from a tenant's erased interviews, and gives counts by name."""


@dataclass(frozen=True)
class Context:
    settings: OrchestratorSettings
    catalog: Catalog
    store: Store
    broker: Broker
    outbound: httpx.AsyncClient
    """For every address that a caller gave."""
    signer: Signer
    signals: Signals
    observations: Observations
    followers: Sequence[Follower]
    erasers: Sequence[Eraser]

"""The dispatcher's outlet to analyzers: keeps a short window of messages in each RabbitMQ queue."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

import structlog

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.messages import StepMessage
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.interviews.results import inputs_of
from vivavoce_orchestrator.core.jobs.attempts import report
from vivavoce_orchestrator.core.jobs.loops.dispatcher import Capacity
from vivavoce_orchestrator.core.jobs.rules import fair_dispatch, lifecycle
from vivavoce_orchestrator.core.jobs.rules.fair_dispatch import Hold
from vivavoce_orchestrator.core.jobs.rules.job import Job, State
from vivavoce_orchestrator.infra import clock, exact_json
from vivavoce_orchestrator.infra.broker import BrokerError

log = structlog.get_logger()

MAX_MESSAGE_BYTES = 16 * 2**20
"""RabbitMQ's default limit. A longer message would close the channel that every queue shares."""
_TOO_LARGE = Error(code="too_large", message="The results that it needs are over 16 MiB together.")


class Pace:
    """Events a second, over about the last second."""

    def __init__(self) -> None:
        self._count = 0.0
        self._at = time.monotonic()

    def add(self, events: int) -> float:
        now = time.monotonic()
        self._count, self._at = self._count * math.exp(self._at - now) + events, now
        return self._count


class Publisher:
    idle_seconds = 3.0
    """Whatever creates a step also wakes its replica's dispatcher, so this is only a safety net."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._paces: defaultdict[str, Pace] = defaultdict(Pace)

    def serves(self, queue: str) -> bool:
        return self._ctx.catalog.queue(queue).on_broker

    async def capacity(self, queue: str, holds: Sequence[Hold]) -> Capacity | None:
        try:
            depth = await self._ctx.broker.depth(queue)
        except BrokerError:
            return None
        unstarted = sum(hold.state is State.DISPATCHED for hold in holds)
        return Capacity(
            fair_dispatch.window(depth.ready, depth.workers, unstarted, self._paces[queue].add(0)),
            depth.workers,
        )

    def prepare(self, job: Job, now: datetime) -> Job:
        return lifecycle.dispatch(job, now)

    async def send(self, jobs: Sequence[Job]) -> None:
        messages = map(self._message, jobs, await inputs_of(self._ctx, jobs))
        unsent = await asyncio.gather(*map(self._publish, jobs, messages))
        report(self._ctx, await self._ctx.store.jobs.save_many(filter(None, unsent)))

    async def withdraw(self, queue: str) -> None:
        with suppress(BrokerError):
            await self._ctx.broker.purge(queue)

    async def _publish(self, job: Job, message: StepMessage) -> Job | None:
        """Publish a step. If that fails, return the job as it should be stored."""
        body = exact_json.encode(message).encode()
        if len(body) > MAX_MESSAGE_BYTES:
            return lifecycle.give_up(job, _TOO_LARGE, clock.now())
        try:
            await self._ctx.broker.publish(job.queue, body, job.trace)
        except BrokerError as error:
            log.warning("job.unpublished", **job.ids, error=str(error))
            return lifecycle.recall(job)
        log.info("job.published", **job.ids, dispatch=job.dispatch)
        self._paces[job.queue].add(1)
        return None

    def _message(self, job: Job, inputs: dict[str, JsonObject]) -> StepMessage:
        callback = f"{self._ctx.settings.internal_url}/callback/{job.queue}-analysis"
        query = f"?token={job.ticket.token(self._ctx.signer, job.queue)}"
        payload = exact_json.decode(job.payload)
        return StepMessage(
            job_id=job.id,
            video_url=f"{callback}/video{query}",
            callback_url=f"{callback}{query}",
            heartbeat_url=f"{callback}/heartbeat{query}",
            failure_url=f"{callback}/failure{query}",
            files_url=f"{callback}/files{query}",
            metadata=payload["metadata"],
            options=payload["options"],
            inputs=inputs,
            question=payload.get("question"),
            interview_id=job.interview_id,
            video_id=job.step.video_id if job.step else None,
            timeout_seconds=self._ctx.catalog.queue(job.queue).timeout_seconds,
        )

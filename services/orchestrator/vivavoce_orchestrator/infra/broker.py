"""The orchestrator's side of RabbitMQ. A message only wakes a worker, so losing one is safe."""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from typing import NamedTuple

import aio_pika
import structlog
from aio_pika.abc import AbstractChannel, AbstractConnection
from aiormq.exceptions import AMQPError, ChannelInvalidStateError, DeliveryError

from vivavoce_common.broker import Connection, declare_queue
from vivavoce_common.contracts.messages import QUEUE_PREFIX
from vivavoce_common.telemetry.tracing import TRACEPARENT
from vivavoce_orchestrator.infra.shortages import ShortageError

log = structlog.get_logger()

TIMEOUT_SECONDS = 10
RECONNECT_SECONDS = 1.0
HEARTBEAT_SECONDS = 10
MESSAGE_LIFETIME = timedelta(minutes=10)
"""A message carries personal data. One that expires unread is published again."""

_FAILURES = (AMQPError, ChannelInvalidStateError, OSError, RuntimeError, StopAsyncIteration)
"""aiormq raises the last where a load balancer accepts a connection and closes it at once."""


class Depth(NamedTuple):
    """A queue's ready messages and its consumers."""

    ready: int
    workers: int


class BrokerError(Exception):
    """RabbitMQ is unreachable, or did not confirm."""


class BlockedError(BrokerError, ShortageError):
    cure = (
        "Free its memory or disk, or raise its limits: `rabbitmq-diagnostics alarms` says which."
        " Submissions are accepted meanwhile, and their steps start when the alarm clears."
    )

    def __init__(self) -> None:
        super().__init__("RabbitMQ has a memory alarm or a disk alarm, and takes no messages.")


class Broker:
    """A connection to RabbitMQ. Any failure drops it, and `run_once` makes a new one."""

    def __init__(self, url: str, analyzers: Collection[str]) -> None:
        self._url = url
        self._analyzers = analyzers
        self._connection: AbstractConnection | None = None
        self._channel: AbstractChannel | None = None
        self._complained = False

    @property
    def connected(self) -> bool:
        return self._channel is not None and not self._channel.is_closed

    async def blocked(self) -> bool:
        """Whether RabbitMQ has stopped reading this connection, as it does during an alarm."""
        transport = self._connection.transport if self._connection else None
        if transport is None or transport.connection.is_closed:
            return False
        try:
            async with asyncio.timeout(0):  # It returns at once unless the connection is blocked.
                await transport.ready()
        except TimeoutError:
            return True
        return False

    async def run_once(self, now: datetime) -> float:
        """Connect and declare the queues, unless that is done."""
        # A new connection would hear of an alarm only once it had published.
        if not self.connected and not await self.blocked():
            await self.close()
            try:
                await self._connect()
            except _FAILURES as error:
                if not self._complained:
                    log.warning("broker.unreachable", error=type(error).__name__)
            self._complained = not self.connected
        return RECONNECT_SECONDS

    async def depth(self, analyzer: str) -> Depth:
        """Count a queue's ready messages and workers.

        This also declares the queue again if it was deleted.
        """
        async with self._using() as channel:
            declared = (await declare_queue(channel, analyzer)).declaration_result
        return Depth(declared.message_count or 0, declared.consumer_count or 0)

    async def publish(self, analyzer: str, body: bytes, trace: str | None) -> None:
        """Publish a step, and wait until the broker has confirmed it."""
        message = aio_pika.Message(
            body,
            content_type="application/json",
            delivery_mode=aio_pika.DeliveryMode.PERSISTENT,
            expiration=MESSAGE_LIFETIME,
            headers={TRACEPARENT: trace} if trace else None,
        )
        async with self._using() as channel:
            await channel.default_exchange.publish(message, QUEUE_PREFIX + analyzer)

    async def purge(self, analyzer: str) -> None:
        async with self._using() as channel:
            await (await declare_queue(channel, analyzer)).purge()

    async def close(self) -> None:
        connection, self._connection, self._channel = self._connection, None, None
        if connection:
            with suppress(*_FAILURES):
                await asyncio.wait_for(connection.close(), RECONNECT_SECONDS)

    async def _connect(self) -> None:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            self._connection = await aio_pika.connect(
                self._url, connection_class=Connection, heartbeat=HEARTBEAT_SECONDS
            )
            channel = await self._connection.channel(on_return_raises=True)
            for analyzer in self._analyzers:
                await declare_queue(channel, analyzer)
        self._channel = channel
        log.info("broker.connected")

    @asynccontextmanager
    async def _using(self) -> AsyncIterator[AbstractChannel]:
        channel = self._channel
        if await self.blocked():
            raise BlockedError
        if channel is None or channel.is_closed:
            raise BrokerError("not connected")
        try:
            async with asyncio.timeout(TIMEOUT_SECONDS):
                yield channel
        except DeliveryError as error:
            raise BrokerError("the message was not taken") from error
        except (*_FAILURES, asyncio.CancelledError) as error:
            # aiormq cancels the calls of a channel that closes, which must not end their task.
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            if self._channel is channel:
                self._channel = None
                log.warning("broker.lost", error=type(error).__name__)
            raise BrokerError(type(error).__name__) from error

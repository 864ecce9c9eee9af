"""The connection to RabbitMQ, and the one definition of an analyzer's queue."""

import aio_pika
from aio_pika.abc import AbstractChannel, AbstractQueue

from vivavoce_common.contracts.messages import QUEUE_PREFIX


class Connection(aio_pika.Connection):
    def __del__(self) -> None:
        """Do nothing, since its owner closes it.

        aio-pika would try to close even one that never opened, from any thread, and warn.
        """


async def declare_queue(channel: AbstractChannel, analyzer: str) -> AbstractQueue:
    """Declare the queue if it is missing. Its type is its only argument, so any client can too."""
    return await channel.declare_queue(
        QUEUE_PREFIX + analyzer, durable=True, arguments={"x-queue-type": "quorum"}
    )

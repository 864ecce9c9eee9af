"""The peer: a workflow of parallel no-op activities. It is driven as `run_celery` is."""

import asyncio
import os
import sys
import uuid
from datetime import timedelta

from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.worker import UnsandboxedWorkflowRunner, Worker


@activity.defn
async def step() -> dict[str, str]:
    return {}


@workflow.defn
class Interview:
    @workflow.run
    async def run(self, steps: int) -> int:
        timeout = timedelta(minutes=5)
        calls = [
            workflow.execute_activity(step, start_to_close_timeout=timeout) for _ in range(steps)
        ]
        return len(await asyncio.gather(*calls))


async def main(steps):
    client = await Client.connect(os.environ["TEMPORAL_ADDRESS"])

    def run_one():
        return client.execute_workflow(Interview.run, steps, id=uuid.uuid4().hex, task_queue="q")

    async with Worker(
        client,
        task_queue="q",
        workflows=[Interview],
        activities=[step],
        workflow_runner=UnsandboxedWorkflowRunner(),
        max_concurrent_activities=64,
    ):
        while line := await asyncio.to_thread(sys.stdin.readline):
            assert set(await asyncio.gather(*(run_one() for _ in range(int(line))))) == {steps}
            print(flush=True)


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1])))

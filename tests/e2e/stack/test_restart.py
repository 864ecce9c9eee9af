"""`vivavoce up` started again on another port, with a step in the queue and its key revoked."""

import asyncio
import subprocess
import sys

import aio_pika
import pytest

from tests.support.commands import Up, environment, eventually
from tests.support.recordings import ROOT
from vivavoce import ApiError, Client
from vivavoce.sample import answers
from vivavoce_common.broker import declare_queue


async def count_queued(amqp_url):
    async with await aio_pika.connect(amqp_url) as connection:
        queue = await declare_queue(await connection.channel(), "echo")
        return queue.declaration_result.message_count


@pytest.fixture(scope="module")
def restarted(tmp_path_factory):
    """The second stack, what the first handed out, a key that still works, and the interview."""
    arguments = (tmp_path_factory.mktemp("restart") / "data", "--face", 0, "--speech", 0)
    settings = {"analyzers": '{"echo": {}}'}
    with Up(*arguments, **settings) as first, first.client() as client:
        before = first.describe()
        interview = client.submit("c-1", [answers()[0][0]], analyses=["echo"])
        eventually(lambda: asyncio.run(count_queued(before["amqpUrl"])))
        spare = client.request("POST", "/api/v1/keys", json={"name": "spare", "role": "admin"})
        with Client(before["url"], spare["key"]) as admin:
            admin.request("DELETE", "/api/v1/keys/key_bootstrap")
        first.stop()
    with Up(*arguments, **settings) as second:
        assert second.describe()["url"] != before["url"]
        yield second, before, spare["key"], interview


@pytest.mark.heavy
def test_queued_step_reaches_the_new_address(restarted):
    stack, _, key, interview = restarted
    now = stack.describe()
    command = [sys.executable, ROOT / "examples/echo_worker.py"]
    with (
        subprocess.Popen(command, env=environment(amqp_url=now["amqpUrl"])) as worker,
        Client(now["url"], key) as client,
    ):
        try:
            assert client.wait(interview.id, timeout=90).status == "completed"
        finally:
            worker.kill()


@pytest.mark.heavy
def test_revoked_key_is_replaced_and_stays_revoked(restarted):
    stack, before, _, interview = restarted

    with stack.client() as client:
        assert client.get(interview.id).candidate_id == "c-1"
    with Client(stack.describe()["url"], before["apiKey"]) as old, pytest.raises(ApiError) as error:
        old.get(interview.id)

    assert error.value.status == 401
    assert stack.describe()["apiKey"] in (stack.data / "stack.env").read_text()
    assert "was revoked" in stack.said()

import asyncio

import pytest

from vivavoce_orchestrator.infra import offloading


@pytest.mark.parametrize(("turn", "order"), [(-1, [0, "other", 1, 2]), (3600, [0, 1, 2])])
async def test_other_tasks_run_only_once_a_turn_is_over(monkeypatch, turn, order):
    monkeypatch.setattr(offloading, "TURN_SECONDS", turn)
    done = []
    asyncio.get_running_loop().call_soon(done.append, "other")
    async for item in offloading.in_turns(range(3)):
        done.append(item)
    assert done == order

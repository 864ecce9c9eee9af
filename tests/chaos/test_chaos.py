import pytest

from tests.chaos.checker import Verdict
from tests.chaos.run import Options, run
from tests.chaos.victims import Backing, own_servers


@pytest.mark.timeout(900)  # It starts 15 processes in turn, each slowly on a loaded machine.
async def test_nothing_is_lost_doubled_or_stuck_whatever_dies(tmp_path):
    async with own_servers(tmp_path, 1) as backing:
        report = await run(Options(candidates=30), backing, tmp_path)
    assert report.verdict == Verdict()
    assert report.counts["interviews"] == 30
    assert report.counts["repeated requests"] > 0, "no fault reached the platform"


@pytest.mark.heavy
async def test_checker_fails_an_orchestrator_that_lacks_a_guard(
    amqp_url, mongo_url, mongo_database, tmp_path
):
    options = Options(seed=3, candidates=6, only="orchestrator 1", without="idempotency")
    report = await run(options, Backing(amqp_url, mongo_url, mongo_database), tmp_path)
    assert any("interviews of candidate-0" in finding for finding in report.verdict.doubled)

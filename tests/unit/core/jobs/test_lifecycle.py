from datetime import timedelta

import pytest

from tests.support.records import ANALYZER, T0, active_job, after, waiting_job
from vivavoce_common.contracts.errors import Error
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import State
from vivavoce_orchestrator.core.jobs.rules.queues import Queue
from vivavoce_orchestrator.core.settings import CoreSettings

FLAKY = Error(code="flaky", retryable=True)
LEASE = timedelta(seconds=CoreSettings.model_fields["lease_seconds"].default)


def expired(job, seconds, queue=ANALYZER, listening_since=T0):
    return lifecycle.expire(job, queue, LEASE, listening_since, after(seconds))


def test_failures_back_off_2_4_8_seconds_and_then_make_a_dead_letter():
    job, waits = waiting_job(), []
    while job.state is not State.FAILED:
        job = active_job(lifecycle.wake(job, job.run_at))
        job = lifecycle.fail(job, job.ticket, "w1", FLAKY, ANALYZER, T0)
        waits.append((job.run_at - T0).total_seconds())
    assert waits[:-1] == pytest.approx([2, 4, 8], rel=lifecycle.JITTER)
    assert [entry.attempt for entry in job.log if entry.error == FLAKY] == [1, 2, 3, 4]
    assert job.marked


def test_jobs_that_fail_together_retry_apart():
    jobs = [active_job(waiting_job(f"job_{n}")) for n in range(20)]
    assert len({lifecycle.backoff(job, ANALYZER, 1) for job in jobs}) > 15


def test_permanent_error_is_not_retried():
    job = active_job()
    failed = lifecycle.fail(job, job.ticket, "w1", Error(code="not_media"), ANALYZER, T0)
    assert (failed.state, failed.attempts) == (State.FAILED, 1)


def test_retry_after_outlasts_a_shorter_backoff():
    job, hour = active_job(), timedelta(hours=1)
    assert (
        lifecycle.fail(job, job.ticket, "w1", FLAKY, ANALYZER, T0, not_before=hour).run_at
        == T0 + hour
    )


def test_waiting_for_days_costs_no_attempt():
    job = waiting_job()
    for day in range(1, 4):
        job = lifecycle.recall(expired(lifecycle.dispatch(job, T0), day * 86400))
    assert (job.state, job.attempts) == (State.WAITING, 0)


def test_silent_worker_loses_its_job_within_30_seconds_of_its_last_heartbeat():
    job = active_job()
    job = lifecycle.heartbeat(job, job.ticket, "w1", 0.5, after(100))
    assert expired(job, 110) is job
    assert expired(job, 128).error.code == "worker_crashed"


def test_worker_without_heartbeats_has_the_whole_timeout():
    job = active_job(worker=None)
    assert expired(job, 299) is job
    assert expired(job, 300).error.code == "timeout"


def test_time_spent_preparing_does_not_count_against_the_timeout():
    job = active_job()
    job = lifecycle.heartbeat(job, job.ticket, "w1", None, after(295), untimed=True)
    assert expired(job, 301) is job
    job = lifecycle.heartbeat(job, job.ticket, "w1", None, after(594))
    assert expired(job, 595).error.code == "timeout"


def test_redelivery_shortens_the_lease_until_the_holder_is_heard():
    job = active_job()
    doubted = lifecycle.start(job, job.ticket, "w2", after(1))
    assert not lifecycle.holds(doubted, job.ticket, "w2")
    assert expired(doubted, 7).state is State.DELAYED
    alive = lifecycle.heartbeat(doubted, job.ticket, "w1", None, after(2))
    assert expired(alive, 20) is alive


def test_our_own_outage_gives_each_attempt_one_more_lease():
    job = active_job()
    assert expired(job, 1010, listening_since=after(1000)) is job
    assert expired(job, 1030, listening_since=after(1000)).state is State.DELAYED


def test_handler_lost_with_its_orchestrator_is_free_until_it_looks_like_the_cause():
    job, queue = waiting_job(), Queue(attempts=1)
    for _ in range(lifecycle.FREE_INTERRUPTIONS):
        job = expired(active_job(job), 30, queue)
        assert (job.state, job.attempts) == (State.WAITING, 0)
    assert expired(active_job(job), 30, queue).state is State.FAILED


def test_earlier_dispatch_may_complete_but_not_heartbeat_or_fail():
    first = active_job()
    second = active_job(lifecycle.release(first, first.ticket, "w1", T0), "w2")
    assert lifecycle.heartbeat(second, first.ticket, "w1", 1, T0) is second
    assert lifecycle.fail(second, first.ticket, "w1", FLAKY, ANALYZER, T0) is second
    assert lifecycle.complete(second, first.ticket, T0).state is State.COMPLETED


def test_result_of_an_earlier_run_is_dropped():
    first = active_job()
    again = lifecycle.revive(lifecycle.cancel(first, T0), T0)
    assert lifecycle.complete(again, first.ticket, T0) is again

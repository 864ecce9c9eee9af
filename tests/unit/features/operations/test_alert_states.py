"""When an alert starts and ends."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from vivavoce_orchestrator.features.operations.rules.alerts import Alert, persist, subside
from vivavoce_orchestrator.features.operations.rules.health import Finding

START = datetime(2026, 1, 1, tzinfo=UTC)
TICK = timedelta(seconds=10)
STALLED = Finding(kind="stalled", queue="face", message="It stalled.", recommendation="Restart.")


def events_of(looks):
    """`looks` are pairs of a tick, and whether the problem was seen then."""
    alert = Alert(id="alr_1", tenant_id="default", finding=STALLED, since=START, seen_at=START)
    for tick, present in looks:
        now = START + tick * TICK
        alert = persist(alert, STALLED, 3 * TICK, now) if present else subside(alert, 3 * TICK, now)
    return alert.outbox


def times_of(chart):
    events = events_of((tick, mark == "x") for tick, mark in enumerate(chart))
    return [(event.type, (event.timestamp - START) // TICK) for event in events]


def test_a_problem_that_does_not_last_raises_nothing():
    assert times_of("xxx.xxx.xxx.....") == []


def test_a_problem_that_comes_and_goes_is_one_alert():
    assert times_of("xxxx..x..x.....") == [("alert.started", 3), ("alert.ended", 12)]


@given(st.lists(st.tuples(st.integers(-2, 4), st.booleans()), min_size=20))
def test_each_start_has_one_end_though_replicas_report_out_of_order(looks):
    late = [(2 * place + skew, present) for place, (skew, present) in enumerate(looks)]
    events = events_of([*late, (10**6, False)])
    starts, ends = events[::2], events[1::2]
    assert [event.type for event in events] == ["alert.started", "alert.ended"] * len(starts)
    assert [e.data["alertId"] for e in starts] == [e.data["alertId"] for e in ends]
    assert len({event.id for event in events}) == len(events)

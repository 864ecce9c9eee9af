from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from vivavoce_orchestrator.features.schedules.rules import next_tick

BERLIN = ZoneInfo("Europe/Berlin")


def ticks(cron, start, hours, zone=BERLIN):
    """What a scheduler that asks every ten minutes is told, in UTC."""
    start = datetime.fromisoformat(start).replace(tzinfo=UTC)
    asked = (start + timedelta(minutes=10 * n) for n in range(hours * 6))
    return [f"{tick:%d %H:%M}" for tick in sorted({next_tick(cron, zone, now) for now in asked})]


def test_time_of_day_is_the_zones():
    istanbul = ZoneInfo("Europe/Istanbul")
    assert ticks("0 9 * * 1", "2027-01-04T05:00", 2, istanbul) == ["04 06:00", "11 06:00"]


def test_time_that_spring_skips_ticks_when_the_clocks_change():
    assert ticks("30 2 * * *", "2027-03-27T00:00", 30) == ["27 01:30", "28 01:00", "29 00:30"]


def test_time_that_autumn_repeats_ticks_once():
    assert ticks("30 2 * * *", "2027-10-30T00:00", 30) == ["30 00:30", "31 00:30", "01 01:30"]


@pytest.mark.parametrize("night", ["2027-03-27T23:00", "2027-10-30T23:00"])
def test_hourly_schedule_ticks_every_hour_through_a_change(night):
    assert [tick[-5:] for tick in ticks("0 * * * *", night, 4)] == [f"0{h}:00" for h in range(4)]

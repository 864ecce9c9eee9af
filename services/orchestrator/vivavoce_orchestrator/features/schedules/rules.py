"""When a schedule ticks, and the job of each tick."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from vivavoce_common.contracts.reports import ReportOptions, ScheduleRequest, ScheduleResource
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.tenants.rules.tenants import Caller
from vivavoce_orchestrator.features.privacy.rules.retention import cleanup_job
from vivavoce_orchestrator.features.reports.rules import report_job
from vivavoce_orchestrator.infra.records import Record, derived_id
from vivavoce_orchestrator.infra.refusals import InvalidError

_FIELDS = 5
_LONGEST_CLOCK_CHANGE = timedelta(hours=3)


class Schedule(Record):
    name: str | None
    cron: str
    time_zone: str
    report: str | None
    """Its `ReportOptions` as JSON text, or None for a cleanup."""
    scope: str | None
    created_at: datetime
    next_run_at: datetime | None
    last_job_id: str | None = None
    fingerprint: str

    def options(self) -> ReportOptions | None:
        return ReportOptions.model_validate_json(self.report) if self.report else None

    def resource(self) -> ScheduleResource:
        return ScheduleResource.picked_from(
            dict(self) | {"report": self.options(), "cleanup": not self.report}
        )


def create(
    schedule_id: str, caller: Caller, request: ScheduleRequest, fingerprint: str, now: datetime
) -> Schedule:
    try:
        zone = ZoneInfo(request.time_zone)
    except (KeyError, ValueError, OSError):
        raise InvalidError(
            "invalid_request", "timeZone: give one such as Europe/Istanbul."
        ) from None
    try:
        first = next_tick(request.cron, zone, now)
    except (CronSimError, ValueError) as error:
        detail = f"cron: {error}. Give five fields, such as 0 9 * * 1."
        raise InvalidError("invalid_request", detail) from None
    if first is None:
        raise InvalidError("invalid_request", "cron: no day matches it.")
    return Schedule(
        id=schedule_id,
        tenant_id=caller.tenant.id,
        name=request.name,
        cron=request.cron,
        time_zone=request.time_zone,
        report=request.report.model_dump_json() if request.report else None,
        scope=caller.scope,
        created_at=now,
        next_run_at=first,
        fingerprint=fingerprint,
    )


def next_tick(cron: str, zone: ZoneInfo, after: datetime) -> datetime | None:
    """Find a schedule's next tick.

    A time of day that a clock change skips ticks just after the change, and one that it repeats
    ticks once.
    """
    if len(cron.split()) != _FIELDS:  # cronsim would take a sixth, for seconds.
        raise ValueError("Wrong number of fields")
    # Starting inside a repeated hour, cronsim could not tell that its first pass had ticked.
    start = (after - _LONGEST_CLOCK_CHANGE).astimezone(zone)
    ticks = (tick.astimezone(UTC) for tick in CronSim(cron, start))
    return next((tick for tick in ticks if tick > after), None)


def tick(schedule: Schedule, now: datetime) -> tuple[Job, Schedule]:
    """Return the due tick's job, and the schedule after it.

    All the ticks missed in a downtime fire as one.
    """
    job_id = derived_id("job", schedule.id, str(schedule.next_run_at))
    if options := schedule.options():
        job = report_job(job_id, schedule.tenant_id, schedule.scope, options, now, now)
    else:
        job = cleanup_job(job_id, schedule.tenant_id, now)
    following = next_tick(schedule.cron, ZoneInfo(schedule.time_zone), now)
    return job, schedule.but(next_run_at=following, last_job_id=job_id)

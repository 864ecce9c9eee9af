"""Reports and cleanups that repeat on a cron schedule. Built on `reports` and `privacy`."""

from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.features.schedules import routes
from vivavoce_orchestrator.features.schedules.scheduler import Scheduler
from vivavoce_orchestrator.features.schedules.store import Schedules

FEATURE = Feature(
    routers=[routes.router],
    loops=[Scheduler],
    collections=[Schedules],
)

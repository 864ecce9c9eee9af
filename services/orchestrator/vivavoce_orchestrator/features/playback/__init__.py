"""Serves recordings, and has the playback worker make a playable copy and a poster of each."""

from vivavoce_common.contracts.playback import PLAYBACK
from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.features.playback import routes
from vivavoce_orchestrator.features.playback.actions import jobs_for
from vivavoce_orchestrator.features.playback.rules import QUEUE
from vivavoce_orchestrator.features.playback.store import PlaybackJobs
from vivavoce_orchestrator.features.playback.worker_watch import WorkerWatch

FEATURE = Feature(
    worker_queues={PLAYBACK: QUEUE},
    routers=[routes.router],
    loops=[lambda ctx: ctx.once(WorkerWatch)],
    collections=[PlaybackJobs],
    followers=[jobs_for],
)

"""The operations API, and finished jobs by the thousand."""

from datetime import timedelta

from tests.support.api import ok
from tests.support.waiting import until
from vivavoce_common.contracts.errors import Error
from vivavoce_orchestrator.core.jobs.rules import lifecycle
from vivavoce_orchestrator.core.jobs.rules.job import Line, new_job
from vivavoce_orchestrator.infra.records import new_id


async def see(api, what, **parameters):
    return ok(await api.get(f"/api/v1/queue/{what}", params=parameters))


async def do(api, what, **parameters):
    return ok(await api.post(f"/api/v1/queue/{what}", params=parameters))


async def seen(api, what, queue="", **expected):
    """The reply, once its fields have the expected values."""

    async def matching():
        reply = await see(api, what, queue=queue)
        return reply if expected.items() <= reply.items() else None

    return await until(matching)


def finished_job(at, queue="echo", tenant="default", *, code=None, waited=1, took=2, **fields):
    """A job that completed at that time, or failed with `code`, and has been settled."""
    started = at - timedelta(seconds=took)
    created = started - timedelta(seconds=waited)
    job = lifecycle.dispatch(new_job(new_id("job"), Line(queue, tenant), {}, created), started)
    job = lifecycle.start(job, job.ticket, None, started)
    if code:
        job = lifecycle.give_up(job, Error(code=code, message=f"It is {code}."), at)
    return lifecycle.complete(job, job.ticket, at).but(marked=False, **fields)


def audited(system, prefix):
    """The action, subject and tenant of the audit entries of one kind, oldest first."""
    entries = system.database().audit.find(sort=[("created_at", 1)])
    kind = (entry for entry in entries if entry["action"].startswith(prefix))
    return [(entry["action"], entry["subject"], entry["tenant_id"]) for entry in kind]

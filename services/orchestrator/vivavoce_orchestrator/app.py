"""The one place that wires it all: add a route, a kind of job or a loop to its list here."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI

from vivavoce_orchestrator import dashboard
from vivavoce_orchestrator.core.context import Context, Handler
from vivavoce_orchestrator.core.interviews import fetch
from vivavoce_orchestrator.core.interviews.routes import analysis, events, interviews, media
from vivavoce_orchestrator.core.interviews.settler import Settler
from vivavoce_orchestrator.core.jobs.catalog import build_catalog
from vivavoce_orchestrator.core.jobs.loops.dispatcher import Dispatcher
from vivavoce_orchestrator.core.jobs.loops.publisher import Publisher
from vivavoce_orchestrator.core.jobs.loops.republisher import Republisher
from vivavoce_orchestrator.core.jobs.loops.rescuer import Rescuer
from vivavoce_orchestrator.core.jobs.loops.runner import Runner
from vivavoce_orchestrator.core.jobs.loops.waker import Waker
from vivavoce_orchestrator.core.jobs.observations import Observations
from vivavoce_orchestrator.core.jobs.routes import callbacks, jobs
from vivavoce_orchestrator.core.jobs.rules.queues import FETCH, Analysis, Queue
from vivavoce_orchestrator.core.signals import Signals
from vivavoce_orchestrator.core.store import Store
from vivavoce_orchestrator.core.tenants.routes import audit, keys, tenants
from vivavoce_orchestrator.features.email import routes as emails
from vivavoce_orchestrator.features.email import send as email
from vivavoce_orchestrator.features.email.actions import erase_letters
from vivavoce_orchestrator.features.email.notices import notices_for
from vivavoce_orchestrator.features.operations.monitor import Monitor
from vivavoce_orchestrator.features.operations.routes import metrics, queue
from vivavoce_orchestrator.features.privacy import cleanup
from vivavoce_orchestrator.features.privacy import routes as erasures
from vivavoce_orchestrator.features.privacy.janitor import Janitor
from vivavoce_orchestrator.features.prompts import ask as prompt
from vivavoce_orchestrator.features.prompts import routes as prompts
from vivavoce_orchestrator.features.reports import routes as reports
from vivavoce_orchestrator.features.reports import write as report
from vivavoce_orchestrator.features.reports.actions import erase_reports
from vivavoce_orchestrator.features.review import routes as review
from vivavoce_orchestrator.features.schedules import routes as schedules
from vivavoce_orchestrator.features.schedules.scheduler import Scheduler
from vivavoce_orchestrator.features.search import index_job as index
from vivavoce_orchestrator.features.search import routes as search
from vivavoce_orchestrator.features.search.indexer import Indexer
from vivavoce_orchestrator.features.search.indexing import erase_transcripts
from vivavoce_orchestrator.features.search.server import SearchServer
from vivavoce_orchestrator.features.webhooks import deliver as webhook
from vivavoce_orchestrator.features.webhooks import routes as webhooks
from vivavoce_orchestrator.features.webhooks.deliveries import deliveries_for
from vivavoce_orchestrator.infra.address_rules import AddressRule
from vivavoce_orchestrator.infra.broker import Broker
from vivavoce_orchestrator.infra.database import connect
from vivavoce_orchestrator.infra.loops import Loop, running
from vivavoce_orchestrator.infra.media_store import open_objects
from vivavoce_orchestrator.infra.outbound import guarded_client
from vivavoce_orchestrator.infra.signing import Signer
from vivavoce_orchestrator.settings import OrchestratorSettings
from vivavoce_orchestrator.web import openapi as document
from vivavoce_orchestrator.web import probes
from vivavoce_orchestrator.web import swagger as manual
from vivavoce_orchestrator.web.problems import answer_errors_as_problems

# A request is matched in this order, so the busiest routes come first.
ROUTES = (
    callbacks,
    interviews,
    media,
    analysis,
    events,
    review,
    erasures,
    jobs,
    webhooks,
    search,
    emails,
    reports,
    schedules,
    prompts,
    tenants,
    keys,
    audit,
    queue,
    metrics,
    probes,
    manual,
    dashboard,
)

JOB_KINDS: dict[str, tuple[Queue, Handler]] = {
    FETCH: (fetch.QUEUE, fetch.handle),
    "webhook": (webhook.QUEUE, webhook.handle),
    "email": (email.QUEUE, email.handle),
    "report": (report.QUEUE, report.handle),
    "index": (index.QUEUE, index.handle),
    "prompt": (prompt.QUEUE, prompt.handle),
    "cleanup": (cleanup.QUEUE, cleanup.handle),
}
HANDLER_ANALYSES = {"digest": Analysis(queue="prompt", needs=("speech",))}


def build_context(settings: OrchestratorSettings) -> Context:
    """Connects to nothing yet. Raises ValueError where the settings do not fit together."""
    services = {
        "email": (settings.smtp_url, "VIVAVOCE_SMTP_URL"),
        "index": (settings.search_url, "VIVAVOCE_SEARCH_URL"),
        "prompt": (settings.prompt_url, "VIVAVOCE_PROMPT_URL"),
    }
    catalog = build_catalog(
        settings,
        {name: defaults for name, (defaults, _) in JOB_KINDS.items()},
        HANDLER_ANALYSES,
        unconfigured={name: setting for name, (value, setting) in services.items() if not value},
    )
    database = connect(settings.mongo_url.get_secret_value(), settings.mongo_database)
    search_url = settings.search_url and settings.search_url.get_secret_value()
    search_server = SearchServer(search_url, settings.search_index) if search_url else None
    store = Store(database, open_objects(settings.media_store), search_server)
    analyzers = [name for name, kind in catalog.queues.items() if kind.on_broker]
    return Context(
        settings=settings,
        catalog=catalog,
        store=store,
        broker=Broker(settings.amqp_url.get_secret_value(), analyzers),
        outbound=guarded_client(AddressRule.allowing(settings.outbound_allow)),
        signer=Signer(settings.secret.get_secret_value()),
        signals=Signals(catalog),
        observations=Observations(store.jobs),
        followers=(deliveries_for, notices_for),
        erasers=(erase_letters, erase_reports, erase_transcripts),
    )


def build_api(ctx: Context | None = None) -> FastAPI:
    """With no context it can only describe itself."""
    api = FastAPI(
        title="Vivavoce",
        version=version("vivavoce"),
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        # Its own telemetry would record URLs, whose queries hold tokens.
        telemetry={"tracing": False, "metrics": False, "logs": False, "operation_spans": False},
    )
    api.state.ctx = ctx
    answer_errors_as_problems(api)
    for module in ROUTES:
        api.include_router(module.router)
    document.describe(api)
    return api


@asynccontextmanager
async def run_loops(ctx: Context) -> AsyncIterator[None]:
    """Do the background work for as long as the block lasts."""
    chosen = JOB_KINDS if ctx.settings.handlers is None else ctx.settings.handlers
    runner = Runner(
        ctx, {name: handle for name, (_, handle) in JOB_KINDS.items() if name in chosen}
    )
    # Each loop, and the signal that wakes it early.
    loops: dict[Loop, asyncio.Event | None] = {
        ctx.broker: None,
        Dispatcher(ctx, Publisher(ctx)): ctx.signals.analyzer_work,
        Dispatcher(ctx, runner): ctx.signals.handler_work,
        Settler(ctx): ctx.signals.finished_work,
        Waker(ctx): ctx.signals.delayed_work,
        Rescuer(ctx): None,
        Republisher(ctx): None,
        Monitor(ctx): None,
        Scheduler(ctx): None,
        Indexer(ctx): None,
        Janitor(ctx): None,
    }
    try:
        async with running(loops):
            yield
    finally:
        await runner.stop(ctx.settings.grace_seconds)

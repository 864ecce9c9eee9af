"""MongoDB, the media store and the search server. No other package knows them."""

import asyncio

import pymongo

from vivavoce_orchestrator.core.interviews.store.events import Events
from vivavoce_orchestrator.core.interviews.store.interviews import Interviews
from vivavoce_orchestrator.core.interviews.store.media import MediaRecords
from vivavoce_orchestrator.core.interviews.store.progress import Progress
from vivavoce_orchestrator.core.jobs.store.jobs import Jobs
from vivavoce_orchestrator.core.jobs.store.pauses import Pauses
from vivavoce_orchestrator.core.jobs.store.rates import Rates
from vivavoce_orchestrator.core.tenants.store.audit import Audit
from vivavoce_orchestrator.core.tenants.store.tenants import Keys, Tenants
from vivavoce_orchestrator.features.email.store import Letters
from vivavoce_orchestrator.features.operations.store.alerts import Alerts
from vivavoce_orchestrator.features.operations.store.listing import Listing
from vivavoce_orchestrator.features.operations.store.overview import Overview
from vivavoce_orchestrator.features.privacy.store.erasures import Erasures
from vivavoce_orchestrator.features.privacy.store.retention import Retention
from vivavoce_orchestrator.features.reports.store.reports import ReportContents, Reports
from vivavoce_orchestrator.features.reports.store.rows import ReportRows
from vivavoce_orchestrator.features.schedules.store import Schedules
from vivavoce_orchestrator.features.search.server import SearchServer
from vivavoce_orchestrator.features.search.store import Transcripts, Unindexed
from vivavoce_orchestrator.features.webhooks.store.deliveries import Deliveries
from vivavoce_orchestrator.features.webhooks.store.endpoints import Endpoints, Keyrings
from vivavoce_orchestrator.infra.database import Database, check_reachable
from vivavoce_orchestrator.infra.media_store import Objects
from vivavoce_orchestrator.infra.migrations import migrate
from vivavoce_orchestrator.infra.tables import Table

PREPARE_TIMEOUT_SECONDS = 3600
"""A migration or a new index may have millions of documents to read."""


class Store:
    def __init__(
        self, database: Database, objects: Objects, search_server: SearchServer | None
    ) -> None:
        self._database = database
        self.objects = objects
        self.search_server = search_server
        self.alerts = Alerts(database)
        self.audit = Audit(database)
        self.deliveries = Deliveries(database)
        self.endpoints = Endpoints(database)
        self.erasures = Erasures(database)
        self.events = Events(database)
        self.interviews = Interviews(database)
        self.jobs = Jobs(database)
        self.keyrings = Keyrings(database)
        self.keys = Keys(database)
        self.letters = Letters(database)
        self.listing = Listing(database)
        self.media = MediaRecords(database)
        self.overview = Overview(database)
        self.pauses = Pauses(database)
        self.progress = Progress(database)
        self.rates = Rates(database)
        self.report_contents = ReportContents(database)
        self.report_rows = ReportRows(database)
        self.reports = Reports(database)
        self.retention = Retention(database)
        self.schedules = Schedules(database)
        self.tenants = Tenants(database)
        self.transcripts = Transcripts(database)
        self.unindexed = Unindexed(database)

    async def prepare(self) -> None:
        """Bring the data to this release's format, and build the indexes."""
        await self.ping()
        tables = [table for table in vars(self).values() if isinstance(table, Table)]
        with pymongo.timeout(PREPARE_TIMEOUT_SECONDS):
            await migrate(self._database)
            await asyncio.gather(*(table.create_indexes() for table in tables))

    def check_reachable(self) -> None:
        check_reachable(self._database)

    async def ping(self) -> None:
        await self._database.command("ping")

    async def close(self) -> None:
        self._database.client.close()
        if self.search_server:
            await self.search_server.close()

"""The ledger of analysed minutes, for billing and for monthly caps."""

from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.core.interviews.metering import Meter
from vivavoce_orchestrator.features.usage import routes
from vivavoce_orchestrator.features.usage.actions import record
from vivavoce_orchestrator.features.usage.backfill import Backfill
from vivavoce_orchestrator.features.usage.quota import check_quota
from vivavoce_orchestrator.features.usage.store import CompletedSteps, Ledger

FEATURE = Feature(
    routers=[routes.router],
    loops=[Backfill],
    collections=[Ledger, CompletedSteps],
    outlive_tenants=[Ledger],
    extensions=[Meter(record, check_quota)],
)

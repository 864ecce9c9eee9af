"""The ledger of analysed minutes, for billing and for monthly caps."""

from vivavoce_orchestrator.core.feature import Feature

FEATURE = Feature()

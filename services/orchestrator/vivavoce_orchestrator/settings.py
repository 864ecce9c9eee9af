"""All of the orchestrator's settings: the core's, and the groups that the features declare."""

from vivavoce_orchestrator.app import FEATURES
from vivavoce_orchestrator.core.settings import CoreSettings

_GROUPS = (CoreSettings, *(group for each in FEATURES.values() for group in each.settings))


class OrchestratorSettings(*_GROUPS):  # type: ignore[misc]
    """Every group in one."""

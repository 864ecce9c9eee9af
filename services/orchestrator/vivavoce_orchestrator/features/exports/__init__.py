"""Archives of all that is held on a candidate."""

from vivavoce_orchestrator.core.feature import Feature

FEATURE = Feature()

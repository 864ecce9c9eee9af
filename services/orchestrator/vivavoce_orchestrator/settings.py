"""The orchestrator's settings, in one group for each concern."""

from vivavoce_orchestrator.core.retention_settings import RetentionSettings
from vivavoce_orchestrator.core.settings import CoreSettings
from vivavoce_orchestrator.features.email.settings import MailSettings
from vivavoce_orchestrator.features.operations.settings import AlertSettings
from vivavoce_orchestrator.features.prompts.settings import PromptSettings
from vivavoce_orchestrator.features.search.settings import SearchSettings


class OrchestratorSettings(
    CoreSettings, MailSettings, SearchSettings, PromptSettings, AlertSettings, RetentionSettings
):
    """All of them."""

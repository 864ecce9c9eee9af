"""The orchestrator's settings, in one group for each concern."""

from vivavoce_orchestrator.settings.alerts import AlertSettings
from vivavoce_orchestrator.settings.core import CoreSettings
from vivavoce_orchestrator.settings.mail import MailSettings
from vivavoce_orchestrator.settings.prompts import PromptSettings
from vivavoce_orchestrator.settings.retention import RetentionSettings
from vivavoce_orchestrator.settings.search import SearchSettings


class OrchestratorSettings(
    CoreSettings, MailSettings, SearchSettings, PromptSettings, AlertSettings, RetentionSettings
):
    """All of them."""

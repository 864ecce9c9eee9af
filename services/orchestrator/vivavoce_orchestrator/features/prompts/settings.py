"""The settings of prompts and digests."""

from pydantic import SecretStr

from vivavoce_common.settings import Settings
from vivavoce_orchestrator.core.settings import BaseUrl


class PromptSettings(Settings):
    """AI prompts."""

    prompt_url: BaseUrl | None = None
    """An OpenAI-compatible API, up to and including its `/v1`. Transcripts are sent to it."""
    prompt_key: SecretStr | None = None
    """Its bearer key."""
    prompt_model: str | None = None
    """The model for digests, and for prompts that name none."""

"""The settings of cleaning up. How long interviews are kept is in each tenant's policy."""

from pydantic import Field, PositiveFloat

from vivavoce_common.contracts.tenants import MAX_RETENTION_DAYS
from vivavoce_common.settings import Settings


class RetentionSettings(Settings):
    """Cleaning up."""

    cleanup_seconds: PositiveFloat = 300
    """How often each tenant is checked for data that has had its time."""
    history_days: float = Field(30, gt=0, le=MAX_RETENTION_DAYS)
    """How long events are kept, and finished jobs that are not steps, such as deliveries."""

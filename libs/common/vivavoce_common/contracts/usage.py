"""What a tenant had analysed, for billing. Days are UTC."""

from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from vivavoce_common.contracts.base import Model, added_later


def _day_in_utc(given: Any) -> Any:
    if not isinstance(given, str):
        return given
    try:
        time = datetime.fromisoformat(given.strip())
        return (time.astimezone(UTC) if time.tzinfo else time).date()
    except (ValueError, OverflowError):
        raise ValueError("give a day such as 2027-01-31") from None


Day = Annotated[date, BeforeValidator(_day_in_utc)]
"""A time stands for its whole day."""


class Amount(Model):
    videos: int = Field(description="Completed analyses. A video analysed again counts again.")
    media_seconds: float = Field(description="The length of those recordings.")
    unmeasured_videos: int | None = added_later(
        "Those that add no seconds, since no analyzer gave their length. Left out if none."
    )


class UsageDay(Amount):
    """What one analyzer completed on one day."""

    day: date
    analyzer: str


class Quota(Model):
    """The present calendar month, whatever days were asked for."""

    minutes_per_month: float | None = Field(description="The plan's cap. `null` is none.")
    minutes_used: float = Field(description="Those of the analyzer that has analysed the most.")
    resets_at: datetime


class Usage(Model):
    tenant_id: str
    from_: date = Field(alias="from", description="The first day that is included.")
    to: date = Field(description="The last day that is included.")
    totals: dict[str, Amount] = Field(description="By analyzer.")
    days: list[UsageDay] = Field(description="Oldest first. A day with no usage has no row.")
    quota: Quota

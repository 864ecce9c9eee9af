"""What a tenant had analysed, for billing. Days are UTC."""

from datetime import date, datetime

from pydantic import Field

from vivavoce_common.contracts.base import Model


class Amount(Model):
    videos: int = Field(description="Completed analyses. A video analysed again counts again.")
    media_seconds: float = Field(description="The length of those recordings.")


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

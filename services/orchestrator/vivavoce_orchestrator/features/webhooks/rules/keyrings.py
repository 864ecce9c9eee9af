"""The secrets that sign webhooks.

Only seeds are stored. A secret is derived from its seed and the installation's own secret, so a
copy of the database cannot forge a webhook.
"""

from base64 import b64encode
from datetime import datetime, timedelta

from vivavoce_common.contracts.webhooks import SecretResource
from vivavoce_orchestrator.infra.records import Record, Value, derived_id
from vivavoce_orchestrator.infra.signing import Signer

MAX_RETIRING = 9
"""Each adds a signature to a header that servers limit in size."""


class Retiring(Value):
    seed: str
    until: datetime


class Keyring(Record):
    """An endpoint's, or a tenant's for its callbacks. It is stored once it has been rotated."""

    seed: str = ""
    retiring: tuple[Retiring, ...] = ()
    """Newest first."""

    def secrets(self, signer: Signer, now: datetime) -> list[str]:
        """Return the secrets that sign at this time, the current one first."""
        seeds = [self.seed, *(old.seed for old in self._overlapping(now))]
        keys = (signer.derive("webhook", f"{self.id}/{seed}") for seed in seeds)
        return [f"whsec_{b64encode(key).decode()}" for key in keys]

    def resource(self, signer: Signer, now: datetime) -> SecretResource:
        ends_at = max((old.until for old in self._overlapping(now)), default=None)
        return SecretResource(secret=self.secrets(signer, now)[0], overlap_ends_at=ends_at)

    def rotated(self, seed: str, overlap: timedelta, now: datetime) -> "Keyring":
        """Switch to a new seed.

        Earlier secrets sign until the overlap ends, so an overlap of 0 revokes them at once.
        """
        until = now + overlap
        earlier = (old.but(until=min(old.until, until)) for old in self._overlapping(now))
        retiring = (Retiring(seed=self.seed, until=until), *earlier)
        return self.but(seed=seed, retiring=retiring[:MAX_RETIRING])

    def _overlapping(self, now: datetime) -> list[Retiring]:
        return [old for old in self.retiring if now < old.until]


def first_keyring(tenant_id: str, endpoint_id: str | None) -> Keyring:
    return Keyring(id=derived_id("ring", tenant_id, endpoint_id or ""), tenant_id=tenant_id)

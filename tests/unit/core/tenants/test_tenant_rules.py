from datetime import UTC, datetime

import pytest
from pydantic import ValidationError

from vivavoce_common.contracts.tenants import TenantChanges
from vivavoce_orchestrator.core.tenants.rules.tenants import Tenant, amend

ACME = Tenant(id="acme", tenant_id="acme", name="Acme", created_at=datetime(2027, 1, 1, tzinfo=UTC))


def changed(tenant=ACME, **changes):
    return amend(tenant, TenantChanges.model_validate(changes))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("free", ("free", 2, 10)),
        ("Starter", ("starter", 5, 50)),
        ({"name": "pro"}, ("pro", 10, 200)),
        ("enterprise", ("enterprise", 20, 1000)),
        ("none", ("none", None, None)),
        ({"concurrency": 7}, ("custom", 7, None)),
        ({"name": "free", "concurrency": 7}, ("custom", 7, 10)),
    ],
)
def test_plan_is_named_or_custom_and_can_be_sent_back_as_it_was_read(given, expected):
    tenant = changed(changed(plan="pro"), plan=given)
    assert tuple(tenant.resource().plan.model_dump().values()) == expected
    assert changed(plan=tenant.resource().plan.model_dump()) == tenant


def test_fields_that_are_left_out_or_null_stay():
    before = changed(language="TR", notifyEmails=["a@b.example"], policy={"legalHold": True})
    after = changed(before, name=None, policy={"mediaRetentionDays": 0, "legalHold": None})
    assert after == before.but(policy=before.policy.but(media_retention_days=0))
    assert changed(before, language="auto", notifyEmails=[], policy={"legalHold": False}) == ACME


@pytest.mark.parametrize(
    "changes",
    [
        {"plan": "gold"},
        {"plan": {"concurrency": 0}},
        {"policy": {"mediaRetentionDays": -1}},
        {"policy": {"resultRetentionDays": 1e9}},
        {"notifyEmails": ["a@b.example\r\nBcc: c@d.example"]},
        {"language": "turkish"},
    ],
)
def test_bad_change_is_refused_naming_its_field(changes):
    with pytest.raises(ValidationError) as refused:
        changed(**changes)
    assert [fault["loc"][0] for fault in refused.value.errors()] == list(changes)

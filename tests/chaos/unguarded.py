"""`python -m tests.chaos.unguarded GUARD`: an orchestrator that lacks one guard.

It shows that the checker can fail. The product has no such switch.
"""

import sys
from unittest import mock

from vivavoce_orchestrator.infra.records import new_id


async def _nothing_marked(self, limit):
    return []


async def _nothing_recorded(ctx, due, steps):
    pass


GUARDS = {
    "idempotency": ("infra.idempotency.resource_id", lambda kind, *_: new_id(kind)),
    "lease": ("core.jobs.rules.lifecycle.expire", lambda job, *_: job),
    "marks": ("infra.marked_tables.MarkedRecords.marked", _nothing_marked),
    "first-result": ("core.jobs.rules.lifecycle.may_complete", lambda job, ticket: True),
    "usage-once": ("features.usage.rules.entry_id", lambda *_: new_id("use")),
    "usage-first": ("core.interviews.advance.record_steps", _nothing_recorded),
}

if __name__ == "__main__":
    from vivavoce_orchestrator.__main__ import main

    target, replacement = GUARDS[sys.argv[1]]
    with mock.patch(f"vivavoce_orchestrator.{target}", replacement):
        main()

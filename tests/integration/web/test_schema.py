"""Generated requests, valid and not, get no 5xx and no reply that the document does not allow."""

import asyncio

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.core.failures import FailureGroup
from schemathesis.specs.openapi import checks

from tests.support.marks import heavy
from tests.support.waiting import PATIENCE_SECONDS
from vivavoce_orchestrator.core.jobs.rules.job import Ticket

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


def exercise(estate, operation, route, session, statuses, examples):
    cases = operation.as_strategy(GenerationMode.POSITIVE) | operation.as_strategy(
        GenerationMode.NEGATIVE
    )

    @settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=HealthCheck)
    @given(cases, st.booleans())
    def send(case, as_generated):
        if not as_generated:  # Chance alone would seldom get past a 404 or a required field.
            case.path_parameters = estate.arguments(route)
            if "token" in case.query:
                ticket = Ticket(estate.ids["job_id"], run=1, dispatch=1)
                case.query["token"] = ticket.token(estate.system.ctx.signer, "speech")
            if isinstance(case.body, dict):
                case.body = case.body | (estate.body(route) or {})
        case.body = estate.on_loopback(case.body)
        case.query.pop("wait", None)
        headers = {"Authorization": estate.owner.headers["Authorization"]}
        reply = case.call(
            estate.system.url, session, headers, allow_redirects=False, timeout=PATIENCE_SECONDS
        )
        statuses.append(reply.status_code)
        case.validate_response(reply, CHECKS)

    send()


def exercise_all(estate, examples):
    """Gives what went wrong on each route, and the status of every reply."""
    schema = schemathesis.openapi.from_dict(estate.document)
    schema.config.generation.update(with_security_parameters=False)
    # Lists are read last, when they hold all that the generated requests made.
    routes = sorted(estate.routes, key=lambda r: r.method == "GET" and not r.parameters)
    failures, statuses = {}, []
    with requests.Session() as session:
        session.trust_env = False
        for route in routes:
            try:
                operation = schema[route.path][route.method]
                exercise(estate, operation, route, session, statuses, examples)
            except FailureGroup as failure:
                failures[str(route)] = failure.message
    return failures, statuses


@pytest.mark.parametrize("per_route", [4, *heavy(12)])
async def test_generated_requests_get_only_replies_that_the_document_allows(estate, per_route):
    failures, statuses = await asyncio.to_thread(exercise_all, estate, per_route)
    assert not failures, "\n".join(f"{route}: {why}" for route, why in failures.items())
    assert {200, 201, 202, 404, 422} <= set(statuses)
    assert sum(status < 300 for status in statuses) > len(statuses) / 5

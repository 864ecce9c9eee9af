"""The OpenAPI document."""

import json
from typing import get_args

import jsonschema_rs
import pytest

from vivavoce_common.contracts.jobs import EventType
from vivavoce_orchestrator.app import build_api


@pytest.fixture(scope="module")
def document():
    return build_api().openapi()


def operations(document):
    return [operation for path in document["paths"].values() for operation in path.values()]


def test_every_event_type_is_described_as_a_webhook(document):
    assert sorted(document["webhooks"]) == sorted(get_args(EventType))


def test_every_route_answers_errors_as_problems_and_nothing_else(document):
    for operation in operations(document):
        refusal = operation["responses"]["4XX"]["content"]["application/problem+json"]
        assert refusal["schema"] == {"$ref": "#/components/schemas/Problem"}
    assert "ValidationError" not in json.dumps(document)


def test_every_request_body_has_an_example_that_fits_its_schema(document):
    everything = [*operations(document), *(hook["post"] for hook in document["webhooks"].values())]
    bodies = json.dumps([operation.get("requestBody") for operation in everything])
    schemas = document["components"]["schemas"]
    names = [name for name in schemas if f'/{name}"' in bodies]
    assert [name for name in names if not schemas[name].get("examples")] == []
    for name in names:
        validator = jsonschema_rs.validator_for(
            {"$ref": f"#/components/schemas/{name}", "components": document["components"]}
        )
        for example in schemas[name]["examples"]:
            validator.validate(example)

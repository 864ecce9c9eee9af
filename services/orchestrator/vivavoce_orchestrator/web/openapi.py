"""The OpenAPI document."""

import threading
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from vivavoce_common.contracts.errors import Problem
from vivavoce_common.contracts.fields import MAX_METADATA_BYTES, MAX_METADATA_DEPTH, MAX_URL_LENGTH
from vivavoce_common.contracts.privacy import ExportResult
from vivavoce_common.contracts.prompts import Digest, PromptResult
from vivavoce_common.contracts.submissions import MAX_VIDEOS
from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.web import problems
from vivavoce_orchestrator.web.parameters import MAX_PAGE
from vivavoce_orchestrator.web.routing import MAX_BODY_BYTES, Exact

DESCRIPTION = f"""\
Analysis of recorded job interviews. Submit a candidate's answers and get an id at once; then wait
for it, follow the event feed, or take a webhook.

- **Authentication.** Send `Authorization: Bearer KEY`. A key belongs to one tenant and has a role:
  `viewer` reads, `integrator` submits, `operator` steers queues, and `admin` runs the installation.
  A `monitor` reads only metrics and demand.
- **Errors** are `application/problem+json`. `code` is stable, and `detail` names the cure.
- **Repeats** are safe with an `Idempotency-Key`. After 429 or 503, wait for `Retry-After`.
- **Lists** are `{{items, nextCursor}}`, and take `cursor` and `limit` (up to {MAX_PAGE:,}).
- **Limits.** {MAX_VIDEOS} videos an interview, {MAX_BODY_BYTES // 2**20} MiB of JSON a request,
  {MAX_URL_LENGTH:,} characters a URL, and {MAX_METADATA_BYTES // 2**10} KiB of `metadata`, nested
  at most {MAX_METADATA_DEPTH} deep. A recording may be 2 GiB, unless the operator set another size.
- **Webhooks** follow Standard Webhooks. Their bodies are listed below the routes.
"""

LAST_TAG = {"name": "Analyzers", "description": "What an analyzer calls, with its step's token."}

_PROBLEM_EXAMPLES = {
    "4XX": Problem(
        title="Unprocessable Entity",
        status=422,
        code="invalid_request",
        detail="videos[0].videoURL: Unknown field; did you mean videoUrl?",
    ),
    "503": Problem(
        title="Service Unavailable",
        status=503,
        code="database_unavailable",
        detail="MongoDB is unavailable. Repeat the request, with the same Idempotency-Key.",
    ),
}


def describe(app: FastAPI, features: Sequence[Feature]) -> None:
    """Serve the document, with what the routes alone do not say. It is made on first use."""
    generate, making = app.openapi, threading.Lock()

    @cache
    def openapi() -> dict[str, Any]:
        for feature in features:
            if feature.describe:
                feature.describe(app, features)
        document = generate()
        document["info"] |= {"description": DESCRIPTION, "license": {"name": "Apache-2.0"}}
        document["tags"] = _tags(document, features)
        _share_problems(document)
        _name_job_results(document)
        for operation in _operations(document["paths"]):
            operation["summary"] = operation["summary"].capitalize()
        return document

    def serve(_: Request) -> Response:
        """Not async, so that a thread makes it. That would hold the event loop for a second."""
        with making:
            return Exact(openapi())

    app.openapi = openapi  # type: ignore[method-assign]
    app.add_route("/openapi.json", serve, include_in_schema=False)


def _operations(paths: dict[str, Any]) -> Iterator[dict[str, Any]]:
    return (operation for methods in paths.values() for operation in methods.values())


def _tags(document: dict[str, Any], features: Sequence[Feature]) -> list[dict[str, str]]:
    """List the described tags first, and then the others in the order of their routes."""
    described = {name: text for feature in features for name, text in feature.tags.items()}
    used = (tag for operation in _operations(document["paths"]) for tag in operation["tags"])
    others = [tag for tag in dict.fromkeys(used) if tag not in (*described, LAST_TAG["name"])]
    first = [{"name": name, "description": description} for name, description in described.items()]
    return [*first, *({"name": name} for name in others), LAST_TAG]


def _share_problems(document: dict[str, Any]) -> None:
    """Define each kind of error reply once, so that a generated client has one class for it."""
    components = document["components"]
    components["schemas"]["Problem"] = Problem.model_json_schema()
    schema = {"$ref": "#/components/schemas/Problem"}
    for operation in _operations(document["paths"]):
        for status, example in _PROBLEM_EXAMPLES.items():
            if reply := operation["responses"].get(status):
                content = {problems.MEDIA_TYPE: {"schema": schema, "example": example.model_dump()}}
                reply["content"] = reply["content"] | content


class _JobResultNames(GenerateJsonSchema):
    def normalize_name(self, name: str) -> str:
        """Keep a prompt's `Usage` apart from a tenant's, which the document already holds."""
        return "TokenUsage" if name == "Usage" else super().normalize_name(name)


def _name_job_results(document: dict[str, Any]) -> None:
    """Add the shapes of a job's `result`. No route refers to them, since any object may be one."""
    _, described = models_json_schema(
        [(shape, "serialization") for shape in (Digest, ExportResult, PromptResult)],
        ref_template="#/components/schemas/{model}",
        schema_generator=_JobResultNames,
    )
    for name, schema in described["$defs"].items():
        document["components"]["schemas"].setdefault(name, schema)

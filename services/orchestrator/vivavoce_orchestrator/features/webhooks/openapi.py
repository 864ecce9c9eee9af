"""The webhooks that the OpenAPI document describes, each with an example."""

from typing import Annotated, Any, Literal, NamedTuple

from fastapi import FastAPI, Header, Response
from pydantic import ConfigDict, create_model

from vivavoce_common.contracts.base import JsonObject, Model
from vivavoce_common.contracts.errors import Error
from vivavoce_common.contracts.events import (
    AlertData,
    EndpointData,
    ErasureData,
    InterviewData,
    JobData,
    VideoData,
)
from vivavoce_common.contracts.jobs import EventResource, EventType


class Payload(NamedTuple):
    meaning: str
    example: Model


_INTERVIEW = InterviewData(
    interview_id="int_6f1c0a9e52d4b7380c9e41aa",
    candidate_id="c-17",
    external_id="application-204",
    status="completed",
    version=3,
)
_VIDEO = VideoData(**dict(_INTERVIEW), video_id="q1", revision=1)
_ERASURE = ErasureData(erasure_id="era_90b3e7d15a6c48f2017d3c5e")
_JOB = JobData(job_id="job_2d8e4b60f7a1c935e08b6d47", queue="report")
_TIMEOUT = Error(code="timeout", message="It ran past its queue's timeout.", retryable=True)
_ALERT = AlertData(
    alert_id="alr_c47a19e0d3b85f26a1904e7b",
    kind="no_worker",
    queue="speech",
    message="No worker takes the steps of speech.",
    recommendation="Start a speech analyzer.",
)
_FAILED = {"status": "failed"}

PAYLOADS: dict[EventType, Payload] = {
    "interview.completed": Payload("It ended as completed or partial.", _INTERVIEW),
    "interview.failed": Payload("No analysis completed.", _INTERVIEW.model_copy(update=_FAILED)),
    "interview.cancelled": Payload(
        "It was cancelled.", _INTERVIEW.model_copy(update={"status": "cancelled"})
    ),
    "interview.erased": Payload("An erasure of interviews is complete.", _ERASURE),
    "candidate.erased": Payload("An erasure of a candidate is complete.", _ERASURE),
    "video.completed": Payload("One answer ended as completed or partial.", _VIDEO),
    "video.failed": Payload("No analysis of it completed.", _VIDEO.model_copy(update=_FAILED)),
    "job.completed": Payload("A job that you submitted, such as a report, is done.", _JOB),
    "job.failed": Payload(
        "A job became a dead letter.", _JOB.model_copy(update={"error": _TIMEOUT})
    ),
    "alert.started": Payload("A queue or a dependency needs an operator.", _ALERT),
    "alert.ended": Payload("That problem is over.", _ALERT),
    "webhook.test": Payload(
        "You asked for a test.", EndpointData(endpoint_id="whk_5e02c8a7b94d1f63e7a0b218")
    ),
}

_ANSWERS: dict[int | str, dict[str, Any]] = {
    410: {"description": "Disables the endpoint."},
    "default": {"description": "Tried again for about a day. `Retry-After` is honoured."},
}


def describe_webhooks(app: FastAPI) -> None:
    for kind, payload in PAYLOADS.items():
        app.webhooks.post(
            kind,
            operation_id=f"on_{kind.replace('.', '_')}",
            summary=payload.meaning,
            response_class=Response,
            response_description="Any 2xx means delivered.",
            responses=_ANSWERS,
        )(_receiver(_body(kind, payload.example)))


def _body(kind: EventType, data: Model) -> type[EventResource]:
    example: JsonObject = {
        "id": "evt_8a41d7c02e9f5b36c1d04a79",
        "type": kind,
        "timestamp": "2027-01-31T09:00:00Z",
        "data": data.model_dump(),
    }
    fields: dict[str, Any] = {"type": Literal[kind], "data": type(data)}
    return create_model(
        kind.title().replace(".", ""),
        __base__=EventResource,
        __config__=ConfigDict(json_schema_extra={"examples": [example]}),
        **fields,
    )


def _receiver(body: Any) -> Any:
    """FastAPI describes a webhook from the signature of a function that would receive it."""

    def receive(
        event: body,
        webhook_id: Annotated[str, Header(description="The event's `id`, the same on every try.")],
        webhook_timestamp: Annotated[int, Header(description="Of this try, in Unix seconds.")],
        webhook_signature: Annotated[str, Header(description="`v1,BASE64` for each live secret.")],
        event_type: Annotated[str, Header(alias="X-Event-Type")],
        attempt: Annotated[int, Header(alias="X-Attempt", description="From 1.")],
    ) -> None:
        """Verify the signature over the raw body, and answer within 30 s."""

    return receive

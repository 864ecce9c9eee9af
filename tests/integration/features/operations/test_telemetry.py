"""Metrics and traces, from real processes."""

import json
import re

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

from tests.support.api import Api, problem, video_bytes
from tests.support.processes import ROOT, Orchestrator, ScriptedAnalyzer
from tests.support.system import ADMIN_KEY, base_settings
from tests.support.waiting import until
from tests.support.webhooks import received

MONITORING = ROOT / "deploy" / "monitoring"
CALLERS_TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
SECRET = "signature-of-a-presigned-url"


@pytest.fixture
async def services(amqp_url, mongo_url, mongo_database, tmp_path, web, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", web.serve("/v1/traces", b""))
    monkeypatch.setenv("OTEL_BSP_SCHEDULE_DELAY", "50")
    settings = base_settings(amqp_url, mongo_url, mongo_database, tmp_path / "media")
    async with (
        Orchestrator(settings, tmp_path / "orchestrator.log") as orchestrator,
        ScriptedAnalyzer(amqp_url, tmp_path / "analyzer.log") as analyzer,
        Api(orchestrator.url, ADMIN_KEY) as api,
    ):
        yield api, analyzer


def spans_at(web):
    return [
        span
        for seen in web.requests_to("/v1/traces")
        for resource in ExportTraceServiceRequest.FromString(seen.body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]


async def scrape(api, url="/metrics"):
    families = text_string_to_metric_families((await api.get(url)).raise_for_status().text)
    return {
        (sample.name, *sorted(sample.labels.values())): sample.value
        for family in families
        for sample in family.samples
    }


async def test_one_trace_follows_an_interview_to_its_webhook_and_holds_no_secret(services, web):
    api, _ = services
    body = await api.request_for(
        [{"videoUrl": f"{web.serve('/video', video_bytes())}?sig={SECRET}"}],
        candidateId="candidate-ayse",
        callbackUrl=f"{web.serve('/hook', b'')}?sig={SECRET}",
    )
    parent = {"traceparent": f"00-{CALLERS_TRACE}-00f067aa0ba902b7-01"}
    (await api.post("/api/v1/interviews", json=body, headers=parent)).raise_for_status()
    await received(web, "/hook")

    callback = "POST /callback/{analyzer}-analysis"
    parents = {
        "fetch": "POST /api/v1/interviews",
        "analyze echo": "POST /api/v1/interviews",
        "GET /callback/{analyzer}-analysis/video": "analyze echo",
        callback: "analyze echo",
        "webhook": "POST /api/v1/interviews",
    }
    await until(lambda: {*parents, *parents.values()} <= {span.name for span in spans_at(web)})
    trace = {span.span_id: span for span in spans_at(web) if span.trace_id.hex() == CALLERS_TRACE}
    children = [span for span in trace.values() if span.name in parents]
    assert {span.name: trace[span.parent_span_id].name for span in children} == parents

    exported = b"".join(seen.body for seen in web.requests_to("/v1/traces"))
    for private in (SECRET, ADMIN_KEY, "token", "candidate-ayse"):
        assert private.encode() not in exported


async def test_the_services_export_every_metric_that_the_rules_and_charts_name(services, tmp_path):
    api, analyzer = services
    script = {"onlyOnce": str(tmp_path / "once"), "fail": {"code": "busy", "retryable": True}}
    await api.ended(await api.submit(metadata=script))
    await api.submit(2, analyses=["other"])

    samples = await scrape(api) | await scrape(api, f"{analyzer.url}/metrics")
    assert samples["vivavoce_jobs_finished_total", "completed", "echo"] == 1
    assert samples["vivavoce_jobs_finished_total", "echo", "failed"] == 0
    assert samples["vivavoce_job_retries_total", "echo"] == 1
    assert samples["vivavoce_job_duration_seconds_count", "echo"] == 1
    assert samples["vivavoce_queue_jobs", "other", "waiting"] == 2
    assert samples["vivavoce_queue_oldest_wait_seconds", "other"] > 0
    assert samples["vivavoce_queue_workers", "echo"] == 1
    assert samples["vivavoce_problem", "no_worker", "other"] == 1

    charts = json.loads((MONITORING / "grafana/provisioning/dashboards/vivavoce.json").read_text())
    queries = [target["expr"] for panel in charts["panels"] for target in panel["targets"]]
    queries += re.findall(r"expr: (.+)", (MONITORING / "rules.yml").read_text())
    named = set(re.findall(r"vivavoce_\w+", " ".join(queries)))
    assert len(named) > 10
    assert named <= {name for name, *_ in samples}


async def test_metrics_need_an_admin(system):
    problem(await (await system.client()).get("/metrics"), 401, "missing_key")
    problem(await (await system.tenant("acme", "operator")).get("/metrics"), 403, "forbidden")

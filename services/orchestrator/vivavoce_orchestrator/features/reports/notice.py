"""The e-mail that says a report is ready."""

from vivavoce_common.contracts.base import JsonObject
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.features.email.mime import File
from vivavoce_orchestrator.features.email.notices import NoticeSource
from vivavoce_orchestrator.features.email.rules import Email
from vivavoce_orchestrator.features.reports.actions import find_report, link, read_file
from vivavoce_orchestrator.infra import clock

MAX_ATTACHED_BYTES = 10 * 2**20
"""A larger report is sent as its link alone."""


async def _load(ctx: Context, email: Email) -> tuple[JsonObject, list[File]]:
    report = await find_report(ctx, email.report_id or "", clock.now())
    variables = {"filename": report.filename, "link": link(ctx, report, report.expires_at)}
    if report.size > MAX_ATTACHED_BYTES:
        return variables, []
    content = b"".join([chunk async for chunk in await read_file(ctx, report)])
    return variables, [File(report.filename, content, report.content_type)]


REPORT_READY = NoticeSource("report_ready", _load)

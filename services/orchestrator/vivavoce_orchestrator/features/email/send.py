"""Send one e-mail to one recipient."""

import asyncio

from vivavoce_common.contracts.emails import EmailRequest
from vivavoce_common.contracts.errors import JobError
from vivavoce_orchestrator.core.context import Context
from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.core.jobs.rules.queues import Queue
from vivavoce_orchestrator.features.email import smtp
from vivavoce_orchestrator.features.email.actions import about_interview
from vivavoce_orchestrator.features.email.addresses import parse_address
from vivavoce_orchestrator.features.email.mime import File, compose
from vivavoce_orchestrator.features.email.rendering import Content, render
from vivavoce_orchestrator.features.email.rules import Email
from vivavoce_orchestrator.features.reports import actions as reports
from vivavoce_orchestrator.infra import clock

QUEUE = Queue(concurrency=10, attempts=9, backoff_seconds=[2, 4, 8, 60, 300, 900, 1800, 3600])
"""The later waits outlast greylisting, which turns a new sender away for some minutes."""

MAX_ATTACHED_REPORT_BYTES = 10 * 2**20
"""A larger report is sent as its link alone."""


async def handle(ctx: Context, job: Job) -> dict[str, str]:
    if ctx.settings.smtp_url is None:
        raise JobError("not_configured", "VIVAVOCE_SMTP_URL is not set on this replica.")
    email = Email.model_validate_json(job.payload)
    content, files = (
        await _letter(ctx, job, email) if email.letter_id else await _notice(ctx, job, email)
    )
    try:
        sender, to = parse_address(ctx.settings.mail_from), parse_address(email.to)
    except ValueError as error:
        raise JobError("invalid_address", f"to: {error}.") from None
    message = await asyncio.to_thread(compose, job, sender, to, content, files)
    await smtp.send(ctx.settings.smtp_url.get_secret_value(), message, sender, to)
    return {"to": email.to, "messageId": str(message["Message-ID"])}


async def _letter(ctx: Context, job: Job, email: Email) -> tuple[Content, list[File]]:
    letter = await ctx.store.letters.get(email.letter_id or "")
    if letter is None:
        raise JobError("email_gone", "Its text is no longer kept. Submit it again.")
    request = EmailRequest.model_validate_json(letter.request)
    files = [File(each.filename, each.content, each.content_type) for each in request.attachments]
    if request.template is None:
        return Content(request.subject or "", request.text, request.html), files
    templated = email.but(template=request.template, variables=request.variables)
    return await _fill(ctx, job, templated), files


async def _notice(ctx: Context, job: Job, email: Email) -> tuple[Content, list[File]]:
    if email.report_id is None:
        return await _fill(ctx, job, email), []
    report = await reports.find_report(ctx, email.report_id, clock.now())
    variables = {"filename": report.filename, "link": reports.link(ctx, report, report.expires_at)}
    files = []
    if report.size <= MAX_ATTACHED_REPORT_BYTES:
        chunks = await reports.read_file(ctx, report)
        files = [File(report.filename, b"".join([c async for c in chunks]), report.content_type)]
    return await _fill(ctx, job, email.but(variables=variables)), files


async def _fill(ctx: Context, job: Job, email: Email) -> Content:
    known = await about_interview(ctx, job.tenant_id, job.interview_id, job.id, clock.now())
    return render(
        ctx.settings.mail_templates, email.template or "", email.language, known | email.variables
    )

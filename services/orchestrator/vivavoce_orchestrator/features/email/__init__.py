"""E-mail that callers submit, and the notices that follow from events. Built on `review`."""

from vivavoce_orchestrator.core.feature import Feature, JobKind, nothing_per_answer
from vivavoce_orchestrator.features.email import routes, send
from vivavoce_orchestrator.features.email.actions import erase_bodies
from vivavoce_orchestrator.features.email.export import export_emails
from vivavoce_orchestrator.features.email.notices import notices_for
from vivavoce_orchestrator.features.email.rules import EMAIL
from vivavoce_orchestrator.features.email.settings import MailSettings
from vivavoce_orchestrator.features.email.store import EmailBodies

FEATURE = Feature(
    settings=[MailSettings],
    job_kinds=[JobKind(EMAIL, send.QUEUE, send.handle, needs_setting="smtp_url")],
    routers=[routes.router],
    collections=[EmailBodies],
    followers=[notices_for],
    erasers=[erase_bodies],
    video_erasers=[nothing_per_answer],
    exporters=[export_emails],
)

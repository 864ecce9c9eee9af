"""Build a MIME message."""

import mimetypes
from collections.abc import Iterable
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime
from typing import NamedTuple

from vivavoce_orchestrator.core.jobs.rules.job import Job
from vivavoce_orchestrator.features.email.rendering import Content

_ANY_TYPE = "application/octet-stream"


class File(NamedTuple):
    name: str
    content: bytes
    content_type: str | None = None


def compose(
    job: Job, sender: Address, to: Address, content: Content, files: Iterable[File]
) -> EmailMessage:
    """Build the MIME message.

    Every attempt of a job has the same Message-ID, by which a receiver can drop a repeat.
    """
    message = EmailMessage(SMTP.clone(cte_type="7bit"))
    message["From"], message["To"] = sender, to
    message["Subject"] = " ".join(content.subject.split())
    message["Date"] = format_datetime(job.created_at)
    message["Message-ID"] = f"<{job.id}@{sender.domain}>"
    message["Auto-Submitted"] = "auto-generated"
    if content.text:
        message.set_content(content.text)
    if content.html:
        add = message.add_alternative if content.text else message.set_content
        add(content.html, subtype="html")
    if html := message.get_body(["html"]):
        for name, image in content.images.items():
            html.add_related(image.content, "image", image.format, cid=f"<{name}>")
    for file in files:
        kind = file.content_type or mimetypes.guess_type(file.name)[0] or _ANY_TYPE
        if kind.lower().startswith(("multipart/", "message/")):  # These must not be base64.
            kind = _ANY_TYPE
        maintype, subtype = kind.split("/")
        message.add_attachment(
            file.content, maintype, subtype, filename=" ".join(file.name.split())
        )
    return message

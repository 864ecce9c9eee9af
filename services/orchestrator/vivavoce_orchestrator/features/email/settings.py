"""The settings of e-mail."""

from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, DirectoryPath, Field, SecretStr

from vivavoce_common.contracts.mail_addresses import parse_address
from vivavoce_common.settings import Settings
from vivavoce_orchestrator.core.settings import CommaList


def _smtp_address(url: SecretStr) -> SecretStr:
    parts = urlsplit(url.get_secret_value())
    if parts.scheme not in ("smtp", "smtps") or not parts.hostname or parts.port == 0:
        raise ValueError("give smtp://USER:PASSWORD@HOST:587 or smtps://USER:PASSWORD@HOST:465")
    return url


def _sender(text: str) -> str:
    parse_address(text)
    return text


class MailSettings(Settings):
    """E-mail."""

    smtp_url: Annotated[SecretStr, AfterValidator(_smtp_address)] | None = None
    """`smtp://USER:PASSWORD@HOST:587` insists on STARTTLS and a valid certificate, unless the host
    is on loopback or the URL ends in `?tls=off`. `smtps://` uses TLS from the start."""
    mail_from: Annotated[str, AfterValidator(_sender)] = "Vivavoce <vivavoce@localhost>"
    """The sender, as `NAME <USER@DOMAIN>` or `USER@DOMAIN`."""
    mail_templates: DirectoryPath | None = None
    """A folder of your own templates, which also replace the built-in ones of the same name."""
    alert_emails: CommaList = Field([])
    """The operators who are sent each alert."""

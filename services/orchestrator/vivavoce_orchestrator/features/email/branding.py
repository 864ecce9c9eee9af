"""Put a tenant's name, sender, logo and colour on its mail."""

from email.headerregistry import Address

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.branding import BrandingResource, Image, embedded_image
from vivavoce_common.contracts.mail_addresses import parse_address
from vivavoce_common.templates import html_templates
from vivavoce_orchestrator.core.tenants.rules.tenants import Branding
from vivavoce_orchestrator.features.email.rendering import Content

LOGO_ID = "logo@tenant.invalid"
"""Many mail readers draw no `data:` URL, so an embedded logo goes as a part with this id."""

_FRAME = html_templates(__package__, "frames")


def sender_of(branding: Branding, default: str) -> Address:
    """The tenant's own address or else the installation's, under the name that fits it best."""
    sender = parse_address(branding.email_from or default)
    has_own_name = branding.email_from and sender.display_name
    if branding.display_name and not has_own_name:
        return Address(branding.display_name, sender.username, sender.domain)
    return sender


def variables_of(branding: Branding) -> JsonObject:
    """What a template is given as `branding`."""
    given = BrandingResource.picked_from(branding.model_dump()).model_dump()
    return given | ({"logoUrl": f"cid:{LOGO_ID}"} if _embedded_logo(branding) else {})


def branded(content: Content, branding: Branding, link: object) -> Content:
    """Set a template's text under the tenant's logo and colour, unless it has HTML of its own."""
    html = content.html
    if html is None and content.text and (branding.logo_url or branding.color):
        paragraphs = [each.splitlines() for each in content.text.strip().split("\n\n")]
        html = _FRAME.get_template("branded.html").render(
            branding=variables_of(branding), paragraphs=paragraphs, link=link
        )
    logo = _embedded_logo(branding) if html and f"cid:{LOGO_ID}" in html else None
    return content._replace(html=html, images={LOGO_ID: logo} if logo else {})


def _embedded_logo(branding: Branding) -> Image | None:
    return embedded_image(branding.logo_url or "")

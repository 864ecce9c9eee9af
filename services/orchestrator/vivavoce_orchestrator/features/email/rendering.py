"""A template, `NAME.LANGUAGE.txt`, is a subject, an empty line and a text. `.html` may join it."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jinja2 import FileSystemLoader, StrictUndefined, Template, TemplateNotFound, select_autoescape
from jinja2.sandbox import ImmutableSandboxedEnvironment

from vivavoce_common.contracts.base import JsonObject
from vivavoce_common.contracts.branding import Image
from vivavoce_orchestrator.infra.refusals import InvalidError

FALLBACK_LANGUAGE = "en"
_BUILT_IN = Path(__file__).with_name("templates")


class Content(NamedTuple):
    subject: str
    text: str | None
    html: str | None
    images: Mapping[str, Image] = {}
    """Those that the HTML shows from the message itself, by their content id."""


def render(folder: Path | None, name: str, language: str | None, variables: JsonObject) -> Content:
    environment = _environment(folder)
    try:
        text = environment.select_template(
            [f"{name}.{each}.txt" for each in (language, FALLBACK_LANGUAGE)]
        )
        subject, _, body = _source(text).partition("\n\n")
        html = None
        with suppress(TemplateNotFound):
            html = environment.get_template(f"{text.name}".removesuffix("txt") + "html").render(
                variables
            )
        # Each is rendered apart, so that a line break in a variable cannot end the subject.
        subject, body = (
            environment.from_string(part).render(variables) for part in (subject, body)
        )
    except TemplateNotFound:
        known = ", ".join(sorted({each.split(".")[0] for each in environment.list_templates()}))
        raise InvalidError("unknown_template", f"template: {name} is not one of {known}.") from None
    except Exception as error:  # A template is a program, and can raise anything.
        raise InvalidError("invalid_template", f"variables: {str(error).rstrip('.')}.") from None
    return Content(subject, body, html)


def _source(template: Template) -> str:
    """Read a template's text, without the byte order mark that editors on Windows add."""
    return Path(template.filename or "").read_text("utf-8-sig")


@cache
def _environment(folder: Path | None) -> ImmutableSandboxedEnvironment:
    return ImmutableSandboxedEnvironment(
        loader=FileSystemLoader([folder, _BUILT_IN] if folder else _BUILT_IN, "utf-8-sig"),
        autoescape=select_autoescape(["html"], default_for_string=False),
        undefined=StrictUndefined,
    )

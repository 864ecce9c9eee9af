"""The options of an analysis, checked so that a mistake is named before anything starts."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer
from pydantic import TypeAdapter, ValidationError

from vivavoce.commands.terminal import fail
from vivavoce_common.contracts.fields import SpokenLanguage, Vocabulary

Value = TypeVar("Value")

Language = Annotated[
    str | None,
    typer.Option(
        metavar="L",
        help="The spoken language, such as en or tr, or auto to detect it. By default, the "
        "tenant's language, or else auto.",
    ),
]
Expressions = Annotated[
    bool, typer.Option("--expressions", help="Also report facial expression classes.")
]
Terms = Annotated[
    list[str] | None,
    typer.Option(
        metavar="TERMS",
        help="Names and terms to recognise, separated by commas, or a .txt file with one on "
        "each line. May be repeated.",
    ),
]
ReportLanguage = Annotated[
    str,
    typer.Option(
        metavar="en|tr",
        envvar=["LC_ALL", "LC_MESSAGES", "LANG"],
        show_default=False,
        show_envvar=False,
        help="The language of the summary and the report. By default, that of your locale.",
    ),
]


def read_language(given: str | None) -> str | None:
    """The language's primary code, or `auto`."""
    return _checked("--language", SpokenLanguage, given) if given else None


def read_vocabulary(values: Iterable[str]) -> list[str]:
    """The terms of each value: a `.txt` file's lines, or else its parts between commas."""
    terms = [term for value in values for term in _terms(value) if term.strip()]
    return _checked("--vocabulary", Vocabulary, terms)


def _terms(value: str) -> list[str]:
    if not value.lower().endswith(".txt"):
        return value.replace("\n", ",").split(",")
    try:
        return Path(value).read_text("utf-8-sig").splitlines()
    except OSError as error:
        fail(f"--vocabulary: cannot read {value}: {error.strerror}.")
    except UnicodeDecodeError:
        fail(f"--vocabulary: {value} is not UTF-8. Save it with that encoding.")


def _checked(option: str, kind: Any, value: Value) -> Value:
    try:
        checked: Value = TypeAdapter(kind).validate_python(value)
    except ValidationError as error:
        fault = error.errors()[0]
        where = f", term {int(fault['loc'][0]) + 1}" if fault["loc"] else ""
        fail(f"{option}{where}: {fault['msg'].removeprefix('Value error, ')}.")
    return checked

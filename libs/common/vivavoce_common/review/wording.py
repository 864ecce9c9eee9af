"""Words, numbers and dates in the reader's language."""

import re
import tomllib
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

LANGUAGES = ("en", "tr")


class Wording:
    """One language's texts, from `texts/LANGUAGE.toml`."""

    def __init__(self, language: str) -> None:
        self.language = language
        source = files(__package__) / "texts" / f"{language}.toml"
        self.texts: dict[str, dict[str, str]] = tomllib.loads(source.read_text(encoding="utf-8"))

    def __call__(self, key: str, **values: object) -> str:
        """The text at `section.name`, with its blanks filled."""
        section, name = key.split(".")
        return self.texts[section][name].format(**values)

    def term(self, section: str, name: str) -> str:
        """The word for a name from an open set, such as an analyzer's; else the name itself."""
        return self.texts[section].get(name, name.replace("_", " "))

    def number(self, value: float, decimals: int = 0) -> str:
        marks = {",": self("format.thousands"), ".": self("format.decimal")}
        return f"{value:,.{decimals}f}".translate(str.maketrans(marks))

    def percent(self, ratio: float) -> str:
        return self("format.percent", value=round(ratio * 100))

    def seconds(self, value: float) -> str:
        return self("format.seconds", value=self.number(value, 1))

    def counted(self, count: int, noun: str) -> str:
        """Such as `1 smile` or `3 smiles`, for a name in the section `noun`."""
        key = "format.one" if count == 1 else "format.several"
        return self(key, count=count, noun=self.term("noun", noun))

    def date(self, moment: datetime) -> str:
        return moment.astimezone(UTC).strftime(self("format.date"))


def wording_for(tag: str) -> Wording:
    """The wording for a tag such as `tr-TR`; English where there is no translation."""
    language = re.split("[-_]", tag.lower())[0]
    return _load(language if language in LANGUAGES else "en")


@cache
def _load(language: str) -> Wording:
    return Wording(language)


def clock(seconds: float) -> str:
    """An offset as a player shows it: `1:05`, or `1:02:05`."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute}:{second:02}"

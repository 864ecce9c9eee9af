"""Recognise the header of a sheet, in English or Turkish."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from vivavoce.commands.backlog.candidates import InputError

_HEADINGS = {
    "candidate": [
        "(candidate|applicant|aday|basvuran)(id|no|number|numarasi|kodu|kimligi)",
        "candidate|applicant|aday|basvuran",
        "(candidate|applicant|full)?name|adayadi(soyadi)?|adi?soyadi?|isim",
    ],
    "video": [
        "(video|recording|kayit)(url|link|linki|path|file|adresi|yolu|dosyasi)",
        "videos?|recording|kayit",
        "file(name|path)?|path|url|link|dosya(adi|yolu)?|baglanti",
        "answer|cevap|yanit",
    ],
    "question": ["question(text)?|soru(metni)?"],
    "language": ["language|lang|dil"],
    "reference": ["externalid|reference|referans|application(id|no)|basvuru(id|no)"],
    "consent": ["consent(date|givenat|givenon)|(acik)?rizatarihi|onaytarihi"],
}
"""The headings of each column, folded. Where a sheet has several, the earlier pattern wins."""
_NUMBERED = ("video", "question")
"""A row may hold several, as in `Video 1` and `Video 2`."""


@dataclass(frozen=True)
class Header:
    """The place of each column, from 0."""

    candidate: int
    answers: Sequence[tuple[int, int | None]]
    """Each video's column, with that of its question."""
    language: int | None
    reference: int | None
    consent: int | None

    def uses(self, place: int) -> bool:
        answers = (each for pair in self.answers for each in pair)
        return place in (self.candidate, self.language, self.reference, self.consent, *answers)


def fold(text: str) -> str:
    """Lower-case letters and digits alone, without accents: `ADAY ADI` is `adayadi`."""
    letters = unicodedata.normalize("NFKD", text.replace("ı", "i")).casefold()
    return "".join(filter(str.isalnum, letters))


def is_header(cells: Sequence[str]) -> bool:
    return bool(_places(cells, "candidate") and _places(cells, "video"))


def read_header(cells: Sequence[str]) -> Header:
    """Raises InputError where two columns could be meant."""
    columns = {name: _only_one(cells, name) for name in _HEADINGS}
    videos, questions = columns["video"], columns["question"]
    return Header(
        columns["candidate"][0],
        [(place, questions.get(number)) for number, place in sorted(videos.items())],
        columns["language"].get(0),
        columns["reference"].get(0),
        columns["consent"].get(0),
    )


def _only_one(cells: Sequence[str], column: str) -> dict[int, int]:
    places: dict[int, int] = {}
    for number, place in _places(cells, column):
        if number in places:
            raise InputError(
                f'both "{cells[places[number]]}" and "{cells[place]}" could be the {column} '
                "column. Rename one of them."
            )
        places[number] = place
    return places


def _places(cells: Sequence[str], column: str) -> list[tuple[int, int]]:
    """The number in each heading of this column, or 0, and its place."""
    folded = [fold(cell) for cell in cells]
    numbers = [re.sub("[^0-9]", "", text) if column in _NUMBERED else "" for text in folded]
    for pattern in _HEADINGS[column]:
        found = [
            (int(number or 0), place)
            for place, (text, number) in enumerate(zip(folded, numbers, strict=True))
            if len(number) < 4 and re.fullmatch(pattern, text.replace(number, ""))
        ]
        if found:
            return found
    return []

"""Read a CSV file as a spreadsheet saves it, with a row for each answer or for each candidate."""

import csv
import io
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice, product
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from vivavoce.commands.backlog.candidates import (
    Answer,
    Candidate,
    InputError,
    file_answer,
    tidy,
    url_answer,
)
from vivavoce.commands.backlog.header import Header, fold, is_header, read_header
from vivavoce.commands.backlog.paths import locate
from vivavoce.commands.terminal import warn
from vivavoce_common.contracts.fields import SpokenLanguage, Url

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 100
MAX_SHEET_BYTES = 100 * 2**20
"""Far more than any list, and it keeps a recording that was given by mistake out of memory."""

_LANGUAGE_NAMES = {"english": "en", "ingilizce": "en", "turkish": "tr", "turkce": "tr"}
_DATES = ("%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%Y", "%m/%d/%Y")
_LOST_ID = re.compile(r"\d([.,]\d+)?E\+\d+|#N/A|#YOK|#[\w/]+[!?]")
"""A rounded number, or a formula's error. As an id, it would join several people's answers."""
_TOTAL = re.compile(r"((grand|sub)?total|(genel|ara)?toplam)\d*")
_URL = re.compile(r"(?!file:)[a-z][a-z0-9+]+://", re.I)
_LANGUAGE: TypeAdapter[str] = TypeAdapter(SpokenLanguage)
_WEB_ADDRESS: TypeAdapter[str] = TypeAdapter(Url)

Line = tuple[int, list[str]]
"""A row's cells, after the number of the line that it starts on."""


@dataclass(frozen=True)
class _Entry:
    """One answer, as the sheet gives it."""

    line: int
    candidate: str
    reference: str
    source: str
    question: str
    language: str | None
    consented_on: date | None


def read_sheet(path: Path, encoding: str) -> list[Candidate]:
    """The candidates in the order of their first rows. Paths are relative to the sheet."""
    try:
        entries = list(_entries(_read_text(path, encoding)))
        by_candidate: defaultdict[str, list[_Entry]] = defaultdict(list)
        for entry in entries:
            by_candidate[entry.candidate].append(entry)
        if not by_candidate:
            raise InputError("it has no rows below its header.")
        _warn_of_twins(by_candidate)
        paths = {each.source for each in entries if each.source and not _URL.match(each.source)}
        files = locate(sorted(paths), path.parent)
        return [_candidate(own, files) for own in by_candidate.values()]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _read_text(path: Path, encoding: str) -> str:
    if path.stat().st_size > MAX_SHEET_BYTES:
        raise InputError(f"it is over {MAX_SHEET_BYTES // 2**20} MiB. Give a CSV file or a folder.")
    try:
        text = path.read_text(encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown. Try cp1254 or utf-16.") from None
    except UnicodeError:
        raise InputError(
            f'it is not {encoding} text. Save it as "CSV UTF-8", or name its encoding, as in '
            "--encoding cp1254 for Turkish Windows, cp1252 for Western, or utf-16."
        ) from None
    if "\0" in text:
        raise InputError('it is not plain text. Save it as "CSV UTF-8".')
    return text.removeprefix("\N{BYTE ORDER MARK}")


def _entries(text: str) -> Iterator[_Entry]:
    source = io.StringIO(text).readlines()
    separator, start = _find_header(source)
    lines = _lines(source, separator, start)
    _, headings = next(lines)
    try:
        header = read_header(headings)
    except InputError as error:
        raise InputError(f"line {start}: {error}") from None
    if unused := [f'"{name}"' for at, name in enumerate(headings) if name and not header.uses(at)]:
        warn(f"Columns that are not read: {', '.join(unused)}.")
    for number, cells in lines:
        if any(cells[len(headings) :]):
            raise InputError(
                f"line {number} has more cells than the header. Put quotes around a cell that "
                f"holds {separator!r}."
            )
        if any(cells) and [*map(fold, cells)] != [*map(fold, headings)]:
            yield from _row_entries(header, number, dict(enumerate(cells)))


def _find_header(source: Sequence[str]) -> tuple[str, int]:
    """The separator, and the number of the first line from which it reads a header."""
    for skipped, separator in product(range(HEADER_WITHIN_LINES), SEPARATORS):
        with suppress(InputError, StopIteration):
            if is_header(next(_lines(source, separator, skipped + 1))[1]):
                return separator, skipped + 1
    raise InputError(
        f"none of its first {HEADER_WITHIN_LINES} lines is a header. It needs the columns "
        '"candidate" and "video", separated by commas, semicolons or tabs.'
    )


def _lines(source: Sequence[str], separator: str, start: int) -> Iterator[Line]:
    rest = islice(source, start - 1, None)
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    number = start
    try:
        for cells in reader:
            yield number, [cell.strip() for cell in cells]
            number = start + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {number} is not CSV ({error}). Check its quotes.") from None


def _row_entries(header: Header, line: int, cells: Mapping[int | None, str]) -> Iterator[_Entry]:
    candidate = tidy(cells.get(header.candidate, ""))
    # "Copy as path" on Windows puts quotes around a path.
    given = [(cells.get(v, "").strip('"'), cells.get(q, "")) for v, q in header.answers]
    answers = [(source, question) for source, question in given if source]
    if not answers and (not fold(candidate) or _TOTAL.fullmatch(fold(candidate))):
        warn(f"Left out line {line}: it has no candidate and no recording.")
        return
    if not candidate:
        raise InputError(f"line {line} has a recording and no candidate. Fill in every row's.")
    if _LOST_ID.fullmatch(candidate):
        raise InputError(
            f"line {line}: the spreadsheet turned the candidate's id into {candidate}. Format "
            "that column as text, and enter the ids again."
        )
    reference = tidy(cells.get(header.reference, ""))
    language = _language(cells.get(header.language, ""), line)
    consented_on = _day(cells.get(header.consent, ""), line)
    for source, question in answers or [("", "")]:
        yield _Entry(line, candidate, reference, source, question, language, consented_on)


def _day(cell: str, line: int) -> date | None:
    """Read a date, without any time of day after it. With slashes, the month may come first."""
    if not cell:
        return None
    days = set()
    for spelling in _DATES:
        with suppress(ValueError):
            days.add(datetime.strptime(re.split("[ T]", cell)[0], spelling).date())  # noqa: DTZ007
    if len(days) != 1:
        fault = "could be two dates" if days else "is not read as a date"
        raise InputError(f'line {line}: "{cell}" {fault}. Write it as 2027-01-31 or 31.01.2027.')
    return days.pop()


def _language(cell: str, line: int) -> str | None:
    try:
        return _LANGUAGE_NAMES.get(fold(cell)) or _LANGUAGE.validate_python(cell) if cell else None
    except ValidationError:
        raise InputError(
            f'line {line}: "{cell}" is no language code. Give one such as en or tr, or none.'
        ) from None


def _warn_of_twins(by_candidate: Mapping[str, Sequence[_Entry]]) -> None:
    """Ids that differ only in case may be two people's, so they are never joined."""
    first: dict[str, str] = {}
    for name in by_candidate:
        if (twin := first.setdefault(fold(name) or name, name)) != name:
            warn(f'"{twin}" and "{name}" are read as two candidates. If they are one, use one id.')


def _candidate(entries: Sequence[_Entry], files: Mapping[str, Path]) -> Candidate:
    references = {entry.reference: entry.line for entry in entries if entry.reference}
    if len(references) > 1:
        lines = " and ".join(map(str, list(references.values())[:2]))
        raise InputError(
            f"lines {lines} give {entries[0].candidate} two references. A batch takes one "
            "interview for each candidate, so put the other in a second sheet."
        )
    # A row that was pasted twice is one answer.
    answers = dict.fromkeys(_answer(entry, files) for entry in entries)
    questions = Counter(each.video.question for each in answers if each.video)
    if any(question and count > 1 for question, count in questions.items()):
        warn(f"{entries[0].candidate} answers a question twice. Give two people two ids.")
    consented_on = min(filter(None, (entry.consented_on for entry in entries)), default=None)
    reference = next(iter(references), None)
    return Candidate(entries[0].candidate, list(answers), reference, consented_on)


def _answer(entry: _Entry, files: Mapping[str, Path]) -> Answer:
    if not entry.source:
        return Answer(f"line {entry.line}", problem="It names no recording.")
    if entry.source in files:
        answer = file_answer(files[entry.source])
    else:
        try:
            answer = url_answer(_WEB_ADDRESS.validate_python(entry.source))
        except ValidationError:
            return Answer(f"line {entry.line}", problem="Give a file, or a whole http(s) address.")
    return answer.asked(entry.question or None, entry.language)

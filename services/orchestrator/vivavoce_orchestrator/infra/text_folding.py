"""Words as they are compared: without case or accents, and with Turkish I, ı, İ and i as one."""

import re
import unicodedata

_TERM = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold().replace("ı", "i"))
    return "".join(letter for letter in decomposed if not unicodedata.combining(letter))


def terms(text: str) -> list[str]:
    return _TERM.findall(fold(text))

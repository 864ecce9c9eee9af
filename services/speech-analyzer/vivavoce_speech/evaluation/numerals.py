"""Whole numbers as words, because a model may write "6" where a transcript has "altı"."""

from dataclasses import dataclass


@dataclass(frozen=True)
class _Names:
    small: str
    """From zero up to where the tens take over."""
    tens: str
    """From twenty."""
    powers: dict[int, str]
    unnumbered: tuple[int, ...] = ()
    """The powers that take no "one" before them."""


_NAMES = {
    "en": _Names(
        "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
        "fifteen sixteen seventeen eighteen nineteen",
        "twenty thirty forty fifty sixty seventy eighty ninety",
        {10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"},
    ),
    "tr": _Names(
        "sıfır bir iki üç dört beş altı yedi sekiz dokuz on",
        "yirmi otuz kırk elli altmış yetmiş seksen doksan",
        {10**9: "milyar", 10**6: "milyon", 1000: "bin", 100: "yüz"},
        unnumbered=(100, 1000),
    ),
}
LANGUAGES = frozenset(_NAMES)


def in_words(number: int, language: str) -> list[str]:
    names = _NAMES[language]
    small = names.small.split()
    if number < len(small):
        return [small[number]]
    power = next((power for power in names.powers if number >= power), 10)
    count, rest = divmod(number, power)
    if power == 10:
        head = [[small[10], *names.tens.split()][count - 1]]
    elif count == 1 and power in names.unnumbered:
        head = [names.powers[power]]
    else:
        head = [*in_words(count, language), names.powers[power]]
    return head + (in_words(rest, language) if rest else [])

"""Telling a full stop from the point of an abbreviation, an initial or an ordinal."""

import re

_ENDS = tuple(".?!…。\N{FULLWIDTH QUESTION MARK}\N{FULLWIDTH EXCLAMATION MARK}")
_BRACKETS = "\"'“\N{LEFT SINGLE QUOTATION MARK}”’()«»"
_LEADING = re.compile(
    r"(Mr|Mrs|Ms|Dr|Prof|Assoc|Asst|Rev|Capt|Lt|Sgt|Mt|vs|[eE]\.g|[iI]\.e|cf|approx"
    r"|Doç|Yrd|Öğr|Gör|Arş|Uzm|Müh|Av|Sn|Op|Hz|[öÖ]rn|[bB]kz)\."
)
"""Abbreviations that belong to the next word."""
_TRAILING = re.compile(
    r"(Inc|Ltd|Corp|Co|Bros|Jr|Sr|St|Ave|Rd|Dept|Univ|etc|al|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
    r"|Şti|San|Tic|Üniv?|Fak|Mah|Cad|Sok|Apt|vb|vs|vd|yy|dk)\."
    r"|([^\W\d]{1,2}\.){2,}|[^\W\da-zI]\.|[BM]Sc\."
)
"""Abbreviations and initials, which may also be the last word of a sentence."""
_OPENERS = re.compile(
    r"(I|We|You|He|She|It|They|My|Our|Their|The|An?|This|That|There|These|Those|Then|And|But|So"
    r"|After|Before|When|While|Since|Because|If|In|At|For|As|Now|Later|What|How|Well|Yes|U[hm]"
    r"|Ben|Biz|Siz|Onlar|O|Bu|Bunu|Bir|Orada|Burada|Sonra|Daha|Ama|Fakat|Ancak|Çünkü|Şimdi|Şu"
    r"|Yani|Ayrıca|Evet|Eee)\b(?!\.)"
)
"""English and Turkish words that have a capital only at the start of a sentence."""
_POINTED_ORDINALS = frozenset(
    {"tr", "az", "de", "da", "no", "fi", "et", "lv", "pl", "cs", "sk", "sl", "hr", "hu"}
)
"""Languages that write "3." for "third"."""


def ends_sentence(word: str, following: str = "", language: str | None = None) -> bool:
    """Whether a sentence ends with this word, given the word after it, if there is one."""
    word, following = word.strip(_BRACKETS), following.lstrip(_BRACKETS)
    if not word.endswith((".", "…")):
        return word.endswith(_ENDS)
    # In Turkish, "vs." means "and so on".
    if _LEADING.fullmatch(word) and (word, language) != ("vs.", "tr"):
        return False
    if following.islower() and following[0].isalpha():
        return False
    if word == "No.":
        return not following[:1].isdigit()
    is_ordinal = language in _POINTED_ORDINALS and re.fullmatch(r"\d{1,3}\.|[IVX]+\.", word)
    if following and (is_ordinal or _TRAILING.fullmatch(word)):
        return bool(_OPENERS.match(following))
    return True

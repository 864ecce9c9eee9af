"""Greedy decoding of Parakeet's tokens, with repairs for two things that it leaves out."""

import re
from dataclasses import replace
from statistics import geometric_mean

from vivavoce_speech.asr.hallucinations import SURE_CONFIDENCE
from vivavoce_speech.asr.parakeet.spelling import Speller
from vivavoce_speech.asr.parakeet.transducer import Token, Transducer
from vivavoce_speech.runtime.sessions import Floats

_EARLY_STEPS = 3
"""A word that is found fewer steps than this before the next token is only that token, heard early.
"""

_NAMES = {"++": "plus plus", "+": "plus", "#": "sharp", "&": "and", "@": "at"}
_ENDINGS = ("++", "#")
"""The symbols that the model may leave out without writing `<unk>`."""
_LEAST_SCORE = -12.0
"""The least log probability of a symbol's name. One that was said mostly scores over -8, and any
other under -13."""
_REPEAT_ALLOWANCE = 5.0
"""A bonus for "++" over "+". The transducer can skip a second "plus" at no cost, while a "plus"
that was not said costs it over 10."""
_LONE_LETTER = re.compile(r" [A-Z]")


def decode(sound: Floats, transducer: Transducer, speller: Speller) -> list[Token]:
    """The tokens in a sound, including those of a last sentence that is cut off.

    Parakeet was trained on whole sentences. After a full stop, it may therefore write nothing of a
    sentence that is cut off by the end of the recording, of the window, or by a gap. It does write
    those words if it is not shown the full stop, which then becomes a comma.
    """
    tokens, at = list(transducer.greedy(sound)), 0
    while at < len(tokens):
        stop, at = tokens[at], at + 1
        end = tokens[at].start - _EARLY_STEPS if at < len(tokens) else len(sound)
        if not speller.ends_sentence(stop.number) or stop.start + 1 >= end:
            continue
        chances, _ = transducer.chances(sound[stop.start + 1 : end], stop.before)
        for step, likeliest in enumerate(chances.argmax(axis=1).tolist(), stop.start + 1):
            if speller.opens_word(likeliest):
                passed = transducer.greedy(sound[:end], stop.before, step)
                if geometric_mean(token.probability for token in passed) >= SURE_CONFIDENCE:
                    comma = replace(stop, number=speller.comma)
                    tokens[at - 1 :] = [comma, *transducer.greedy(sound, stop.before, step)]
                break
    return tokens


def with_symbols(
    tokens: list[Token], sound: Floats, transducer: Transducer, speller: Speller
) -> list[Token]:
    """Restore the characters that Parakeet has no token for, as in "C++", "C#" and "R&D".

    It writes one `<unk>` for any run of them, and after a lone letter sometimes nothing at all. So
    the transducer scores each symbol's spoken name against the sound at that place.
    """

    def named(after: Token, end: int, symbols: tuple[str, ...]) -> str:
        """The symbol whose name is said between a token and the step `end`, if there is one."""
        score = transducer.scorer(
            sound[min(after.end, end - 1) : end], transducer.after(after.before, after.number)
        )
        scores = {symbol: score(speller.tokens(_NAMES[symbol]), _LEAST_SCORE) for symbol in symbols}
        scores["++"] += _REPEAT_ALLOWANCE
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] >= _LEAST_SCORE else ""

    restored: list[Token] = []
    for at, token in enumerate(tokens):
        following = tokens[at + 1] if at + 1 < len(tokens) else None
        end = max(following.start if following else len(sound), token.start + 1)
        if at and speller.is_unknown(token.number):
            restored.append(replace(token, symbol=named(tokens[at - 1], end, tuple(_NAMES))))
            continue
        restored.append(token)
        ends_word = not following or speller.ends_word(following.number)
        is_lone = ends_word and _LONE_LETTER.fullmatch(speller.piece(token.number))
        if is_lone and end > token.end and (symbol := named(token, end, _ENDINGS)):
            restored.append(replace(token, start=token.end, end=token.end + 1, symbol=symbol))
    return restored

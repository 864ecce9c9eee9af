"""Finding the question among the first words, where a loudspeaker or a person read it out."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.fuzz import ratio

from vivavoce_common.contracts.results import Span
from vivavoce_common.contracts.speech import TextSpan
from vivavoce_common.sentences import ends_sentence
from vivavoce_speech.audio.windows import PAUSE_SECONDS

_SAME_PERCENT = 80
"""How similar the letters must be to the question's. A word or two may be misheard, while an answer
that only borrows some of its words scores less."""
_PREAMBLE_WORDS = 12
"""Room for something like "Question two. You have a minute to answer." before it."""
_REQUEST = re.compile(
    r"^(please,? )?((can|could|would) you (please )?)?"
    r"((tell|give|walk|talk) (us|me) (about|an example|through|how|why|what)|describe|explain)\b"
    r"|\b(anlat|bahse[dt]|söz e[dt]|açıkla|tanıt)(\w+ m[ıi]s[ıi]n[ıi]z|y?[ıi]n([ıi]z)?)\W*$",
    re.IGNORECASE,
)
"""How an interviewer asks someone to talk, in English and Turkish. No answer starts like this."""


def find_question(words: Sequence[TextSpan], question: str | None) -> Span | None:
    """The stretch from the first word to the end of the question, if it precedes the answer.

    The question is also found if the recording starts as late as its middle.
    """
    if not words or not (asked := _letters(question or "")):
        return _opening_request(words)
    ends, best = _phrase_ends(words), (0.0, 0)
    for first in [0, *(end for end in ends if end <= _PREAMBLE_WORDS)]:
        # With fewer words after it than before, the answer came first and repeated the question.
        for end in (end for end in ends if first < end <= len(words) - first):
            heard = _letters("".join(word.text for word in words[first:end]))
            if len(heard) > 2 * len(asked):
                break
            is_tail = first == 0 and len(heard) >= len(asked) / 2
            similarity = max(ratio(heard, asked), is_tail * ratio(heard, asked[-len(heard) :]))
            best = max(best, (similarity, end))
    similarity, end = best
    return (
        Span(start=words[0].start, end=words[end - 1].end) if similarity >= _SAME_PERCENT else None
    )


def _opening_request(words: Sequence[TextSpan]) -> Span | None:
    """Where the question is not known: a first sentence that asks for talk, if a pause follows."""
    for count, (word, following) in enumerate(pairwise(words), 1):
        if ends_sentence(word.text, following.text):
            asks = _REQUEST.search(" ".join(each.text for each in words[:count]))
            waits = following.start - word.end >= PAUSE_SECONDS
            return Span(start=words[0].start, end=word.end) if asks and waits else None
    return None


def _phrase_ends(words: Sequence[TextSpan]) -> list[int]:
    """The number of words before each punctuation mark or pause, and before the end."""
    return [
        *(
            count
            for count, (word, following) in enumerate(pairwise(words), 1)
            if not word.text[-1].isalnum() or following.start - word.end >= PAUSE_SECONDS
        ),
        len(words),
    ]


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold().replace("ı", "i"))

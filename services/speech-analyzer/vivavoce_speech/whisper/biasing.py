"""Favouring a vocabulary's terms while decoding."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from vivavoce_speech.sessions import Floats

_START_BONUS, _CONTINUATION_BONUS = 1.5, 4.0
"""Added to a token's log probability."""


class TermBias:
    def __init__(self, spellings: Iterable[Sequence[int]]) -> None:
        """Each spelling is a term's tokens."""
        following: defaultdict[tuple[int, ...], set[int]] = defaultdict(set)
        for tokens in spellings:
            for at, token in enumerate(tokens):
                following[tuple(tokens[:at])].add(token)
        self._following = {begun: list(tokens) for begun, tokens in following.items()}
        self._longest = max(map(len, following), default=0)

    def choose(self, scores: Floats, written: list[int]) -> int:
        """The best token to follow those written, once terms have had their bonus."""
        favoured = scores.copy()
        for length in range(min(self._longest, len(written)) + 1):
            tokens = self._following.get(tuple(written[len(written) - length :]), [])
            favoured[tokens] = scores[tokens] + (_CONTINUATION_BONUS if length else _START_BONUS)
        return int(favoured.argmax())

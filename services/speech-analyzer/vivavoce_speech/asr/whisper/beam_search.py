"""Beam search for several drafts of one sound, side by side."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from vivavoce_speech.asr.whisper.checkpoint import Config
from vivavoce_speech.asr.whisper.engine import Draft, TermBias, looped_tokens, token_limit
from vivavoce_speech.audio.masks import Mask, widened
from vivavoce_speech.audio.windows import FEW_WORDS_FRAMES
from vivavoce_speech.runtime.sessions import Floats, log_softmax

Prefix = tuple[int, ...]
"""A text that the decoder has been given, as the numbers under which it holds the tokens."""
Extended = tuple[Prefix, Floats, Floats]
"""A text after one step of the decoder: its prefix, the next token's scores and the attention."""

_BEAM_MARGIN = 3.0
"""A beam is dropped if its log probability is this far under the best. One that is 20 times less
likely seldom recovers, so clear speech is decoded with only one or two beams."""
_TOKEN_REACH_FRAMES = 20
"""A token accounts for the speech within 0.4 s of where the decoder attended as it wrote it."""
_REJOINED_TOKENS = 4
"""Beams that end in this many equal tokens will go on alike, so only the likeliest is kept."""


@dataclass(frozen=True)
class _Beam:
    prefix: Prefix
    """The tokens that the decoder has already been given."""
    pending: list[int]
    """The tokens that it gets at the next step."""
    written: tuple[int, ...] = ()
    """Every token after the opening, timestamps included."""
    score: float = 0.0
    tokens: tuple[int, ...] = ()
    """The tokens of the text alone, without timestamps."""
    probabilities: tuple[float, ...] = ()
    attention: tuple[Floats, ...] = ()
    """The decoder's attention for each token of the text, and for the step after the last one."""


class Search:
    """Finds the likeliest text after one opening, among the texts that skip no speech."""

    def __init__(
        self, config: Config, opening: list[int], spoken: Mask, bias: TermBias, width: int
    ) -> None:
        """`spoken` marks the frames of certain speech. A timestamp after them ends the text."""
        self._config, self._bias, self._width = config, bias, width
        self._spoken = np.flatnonzero(spoken)
        self._start, self._limit = opening[-1], token_limit(opening, len(spoken))
        self._stop = config.first_timestamp_id + len(spoken)
        self._ended: list[tuple[bool, float, Draft]] = []
        """For each finished beam: whether it reached a proper end, its score and its draft."""
        self._best_ended = -np.inf
        self.beams = [_Beam((), opening)]

    def ranked(self) -> list[Draft]:
        """The finished drafts, likeliest first. Those that were cut off count only if all were.

        The score is not divided by the length, as is usual, since no draft may end before the
        speech does. Dividing would favour a draft that repeats a sentence, which costs little.
        """
        proper = [ended for ended in self._ended if ended[0]] or self._ended
        return [draft for *_, draft in sorted(proper, key=lambda ended: -ended[1])]

    def advance(self, steps: list[Extended]) -> None:
        """Extend the beams by one token, given the decoder's output for each of them."""
        end = self._config.eos_token_id
        options: list[tuple[float, int, float, _Beam, Floats]] = []
        for beam, (prefix, scores, attention) in zip(self.beams, steps, strict=True):
            fed = replace(beam, prefix=prefix)
            if len(beam.attention) == len(beam.tokens):
                fed = replace(fed, attention=(*beam.attention, attention))
            looped = looped_tokens(beam.tokens)
            if looped or len(beam.written) >= self._limit:
                self._end(fed, is_whole=False, dropped=looped)
                continue
            options += [
                (beam.score + gain, token, probability, fed, attention)
                for token, gain, probability in self._choices(beam, scores)
            ]
        options.sort(key=lambda option: -option[0])
        self.beams = []
        endings: set[tuple[int, ...]] = set()
        for score, token, probability, beam, attention in options:
            if score < max(options[0][0], self._best_ended) - _BEAM_MARGIN:
                break
            ending = tuple(min(t, end + 1) for t in (*beam.written, token)[-_REJOINED_TOKENS:])
            if ending in endings or len(endings) == self._width:
                continue
            endings.add(ending)
            grown = replace(beam, pending=[token], written=(*beam.written, token), score=score)
            if token == end or token >= self._stop:
                self._end(grown, is_whole=True)
                self._best_ended = max(self._best_ended, score)
            elif token > end:
                self.beams.append(grown)
            else:
                self.beams.append(
                    replace(
                        grown,
                        tokens=(*beam.tokens, token),
                        probabilities=(*beam.probabilities, probability),
                        attention=(*beam.attention[:-1], attention),
                    )
                )

    def _choices(self, beam: _Beam, scores: Floats) -> Iterator[tuple[int, float, float]]:
        """Each token that may follow, what it adds to the score, and the model's own probability.

        All timestamps count as one choice. Otherwise beams would differ only by 20 ms.
        """
        config, end = self._config, self._config.eos_token_id
        scores[config.suppress_tokens] = -np.inf
        written = (self._start, self._start, *beam.written)
        latest = max(written)
        # A segment's end is followed by the next one's start, and that by text.
        follows_text, follows_one_time = written[-1] < end, written[-2] < end < written[-1]
        # While a few words are still ahead, the text may not end, and the next segment must start
        # within the first half of them.
        ahead = self._spoken[self._spoken >= latest - config.first_timestamp_id]
        must_go_on = len(ahead) >= FEW_WORDS_FRAMES
        times = scores[latest + follows_text :]
        if must_go_on and follows_one_time:
            times = scores[latest : config.first_timestamp_id + ahead[FEW_WORDS_FRAMES // 2] + 1]
        has_time = len(times) and (follows_text or follows_one_time)
        chances = np.append(scores[: end + 1], np.logaddexp.reduce(times) if has_time else -np.inf)
        if follows_one_time:
            chances[:end] = -np.inf
        own = log_softmax(chances)
        favoured = self._bias.favour(own, beam.tokens)
        if must_go_on and (has_time or not follows_text):
            favoured[end] = -np.inf
        favoured = log_softmax(favoured)
        likely = np.flatnonzero(favoured >= favoured.max() - _BEAM_MARGIN)
        for choice in likely[np.argsort(-favoured[likely])][: self._width].tolist():
            token = choice if choice <= end else latest + follows_text + int(times.argmax())
            yield token, float(favoured[choice]), float(np.exp(own[choice]))

    def _end(self, beam: _Beam, is_whole: bool, dropped: int = 0) -> None:
        kept = len(beam.tokens) - dropped
        draft = Draft(
            list(beam.tokens[:kept]),
            list(beam.probabilities[:kept]),
            list(beam.attention[: kept + 1]),
        )
        self._ended.append((is_whole, beam.score, draft))


def run_searches(
    step: Callable[[list[tuple[Prefix, list[int]]]], list[Extended]], searches: list[Search]
) -> list[list[Draft]]:
    """Advance all the searches together until each has ended, and give their ranked drafts."""
    while beams := [beam for search in searches for beam in search.beams]:
        steps = iter(step([(beam.prefix, beam.pending) for beam in beams]))
        for search in searches:
            search.advance([next(steps) for _ in search.beams])
    return [search.ranked() for search in searches]


def most_complete(ranked: list[Draft], spoken: Mask) -> Draft:
    """The likeliest draft that does not skip much more of the `spoken` frames than another does.

    Whisper can leave a sentence out of a segment whose timestamps cover it, and that text is often
    likelier than the whole one. The decoder's attention shows which speech it passed over.
    """
    skipped = []
    for draft in ranked:
        attended = np.zeros(len(spoken), bool)
        peaks = (heads.sum(axis=0).argmax() for heads in draft.attention[: len(draft.tokens)])
        attended[[peak for peak in peaks if peak < len(spoken)]] = True
        skipped.append(int((spoken & ~widened(attended, _TOKEN_REACH_FRAMES)).sum()))
    tolerated = min(skipped) + FEW_WORDS_FRAMES
    return next(draft for draft, count in zip(ranked, skipped, strict=True) if count < tolerated)

"""Deciding how far a transcript can be trusted, and which measures are reliable at each moment."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from vivavoce_common.contracts.results import Flag, Span, UnreliableSpan
from vivavoce_common.contracts.speech import Word
from vivavoce_common.fillers import is_hesitation
from vivavoce_common.spans import overlap, seconds_in
from vivavoce_speech.audio.masks import bridged, covered, runs
from vivavoce_speech.audio.speech import Sound
from vivavoce_speech.audio.windows import FRAME_SECONDS, PAUSE_FRAMES, PAUSE_SECONDS
from vivavoce_speech.models import is_parakeet
from vivavoce_speech.transcript.assembly import Transcript

LOW_CONFIDENCE = 0.16
"""A transcript is flagged from this expected error rate on. It lies about midway between a good
transcript's 10% and a bad one's 25%."""
_PARAKEET_ERRORS, _WHISPER_ERRORS = 2.75, 1.0
"""The expected word errors for each unit of `1 - confidence`. Parakeet is overconfident."""
_BENEFIT_SECONDS = 1.0
"""This much time is counted as correct, so that one odd word does not get a short answer flagged.
"""

_RHYTHM = ["wordsPerMinute", "pauses", "fillers"]
_DELIVERY = [*_RHYTHM, "speakingSeconds", "pitch"]
_WITHHELD: dict[Flag, list[str]] = {
    "gaps": _RHYTHM,
    "truncated": _RHYTHM,
    "low_confidence": [*_RHYTHM, "secondsToFirstWord"],
    "echo": [*_DELIVERY, "otherVoices"],
    "noisy": [*_DELIVERY, "secondsToFirstWord", "otherVoices"],
    "other_voice": [*_DELIVERY, "secondsToFirstWord"],
    "wrong_speed": [*_DELIVERY, "secondsToFirstWord"],
}
"""The measures that are withheld for each cause."""

_DROWNING_POWER, _VOWEL_PERCENTILE = 10 ** (-6 / 10), 75
"""A sound within 6 dB of the speaker's vowels can hide a phrase."""
_MUFFLED_TREBLE = 10 ** (-43 / 10)
"""A phrase is muffled if its treble has less than this share of its power. Speech into a microphone
has over -40 dB, and speech through a wall about -50 dB."""
_DROWNED_FRAMES = round(1 / FRAME_SECONDS)
"""Noise counts only if it lasts a second. A cough or a knock hides no more than a word."""
PHRASE_SECONDS = 2
"""Less speech than this may be a stray word or an exclamation, and says little of the answer."""
_EQUAL_SHARE = 1 / 2
"""If another voice is marked for this share of the main voice's time, either may be the candidate.
Two who talk equally long reach less than 1, since some of the other's speech goes unmarked."""


def expected_error_rate(transcript: Transcript, model_of: Callable[[str], str]) -> float:
    """Estimate the word error rate from the model's confidence in its words.

    Speech that got no words counts as wrong. `model_of` names each language's model.
    """
    errors: list[float] = []
    for stretch in transcript.stretches:
        scale = _PARAKEET_ERRORS if is_parakeet(model_of(stretch.language)) else _WHISPER_ERRORS
        said = (word for word in stretch.words if not is_hesitation(word.text, stretch.language))
        errors += [scale * (1 - word.confidence) for word in said]
    read, unread = seconds_in(transcript.spoken_words), seconds_in(transcript.unread)
    misread = read * sum(errors) / max(len(errors), 1)
    return (misread + unread) / (read + unread + _BENEFIT_SECONDS)


def unreadable_sound(
    sound: Sound, transcript: Transcript, wrong_speed: bool
) -> list[UnreliableSpan]:
    """The stretches that a fault of the sound spoils, whoever speaks in them."""
    if not (words := transcript.spoken_words):
        return []
    recording = sound.recording
    end = Span(start=recording.duration, end=recording.duration)
    drowned = list(_drowned(sound, transcript))
    return [
        *_marked("noisy", [*drowned, *_beside(drowned, words)]),
        *_marked("echo", (echo for echo in sound.echoes if overlap(echo, words))),
        *_marked("gaps", _beside(recording.sound.gaps, words)),
        *_marked("truncated", _beside([end] * recording.truncated, words)),
        *_marked("wrong_speed", [Span(start=0, end=recording.duration)] * wrong_speed),
    ]


def unreadable_speech(
    sound: Sound, transcript: Transcript, others: Sequence[Span], is_doubted: bool
) -> Iterator[UnreliableSpan]:
    """The stretches in which it is not known what was said, or by whom."""
    words, own = transcript.answer(), transcript.answer(others)
    unread = (
        span for span in transcript.unread if is_doubted or seconds_in([span]) >= PHRASE_SECONDS
    )
    yield from _marked("low_confidence", unread)
    if others and seconds_in(words) >= (1 + _EQUAL_SHARE) * seconds_in(own):
        yield from _marked("other_voice", [Span(start=0, end=sound.recording.duration)])


def _marked(cause: Flag, spans: Iterable[Span]) -> Iterator[UnreliableSpan]:
    for span in spans:
        yield UnreliableSpan(start=span.start, end=span.end, cause=cause, withheld=_WITHHELD[cause])


def _drowned(sound: Sound, transcript: Transcript) -> Iterator[Span]:
    """Where the background may hide the voice, or was itself written down as words."""
    power, treble = sound.levels.frame_powers()
    said = covered(transcript.words, len(power), FRAME_SECONDS)
    muffled = np.zeros(len(power), bool)
    for start, end in runs(bridged(said, PAUSE_FRAMES)):
        muffled[start:end] = treble[start:end].sum() < _MUFFLED_TREBLE * power[start:end].sum()
    found = runs(muffled) if muffled.sum() >= _DROWNED_FRAMES else []
    if (clear := said & ~muffled).any():
        loud = power > _DROWNING_POWER * np.percentile(power[clear], _VOWEL_PERCENTILE)
        loud &= ~said & ~covered(transcript.unread, len(power), FRAME_SECONDS)
        found += [
            (start, end)
            for start, end in runs(bridged(loud, PAUSE_FRAMES))
            if loud[start:end].sum() >= max(_DROWNED_FRAMES, (end - start) / 2)
        ]
    for start, end in np.minimum(np.array(found) * FRAME_SECONDS, sound.recording.duration):
        yield Span(start=start, end=end)


def _beside(cuts: Sequence[Span], words: Sequence[Word]) -> Iterator[Span]:
    """The words that touch a gap or a loud noise with no pause. The model partly guesses them."""
    for cut in cuts:
        before = (w.start for w in words if cut.start - PAUSE_SECONDS < w.end <= cut.end)
        after = (w.end for w in words if cut.start <= w.start < cut.end + PAUSE_SECONDS)
        if (start := min(before, default=cut.start)) < cut.start:
            yield Span(start=start, end=cut.start)
        if (end := max(after, default=cut.end)) > cut.end:
            yield Span(start=cut.end, end=end)

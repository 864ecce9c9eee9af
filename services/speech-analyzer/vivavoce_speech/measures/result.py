"""Building the result: the transcript, and each measure over the stretches where it is reliable."""

from collections.abc import Sequence

from vivavoce_common.contracts.results import Span, UnreliableSpan
from vivavoce_common.contracts.speech import SpeechResult, Word
from vivavoce_common.fillers import FILLER_LANGUAGES, find_fillers
from vivavoce_common.spans import lies_in, mark_unreliable, overlap, seconds_in, unreadable
from vivavoce_speech.audio.speech import Sound
from vivavoce_speech.measures import pace
from vivavoce_speech.measures.reliability import unreadable_speech
from vivavoce_speech.transcript.assembly import Transcript, find_segments, join

_MEASURES = ("wordsPerMinute", "speakingSeconds", "pauses", "fillers", "pitch", "otherVoices")
"""The measures that are taken over many words, and so can leave some of them out."""
_ENOUGH_SECONDS = 3
"""A measure needs this much time in reliable words, about a sentence, or else most of the answer.
"""


def measured(
    sound: Sound,
    transcript: Transcript,
    language: str,
    voices: Sequence[Span],
    unreliable: Sequence[UnreliableSpan],
    doubted: bool,
) -> SpeechResult:
    """The text has every word. The measures leave out the question and the other `voices`."""
    result = SpeechResult(measurable=bool(transcript.words), words=transcript.words)
    if doubted:
        result.flags.append("low_confidence")
    if not result.measurable:
        result.reason = "no_speech"
        if sound.levels.may_drown_speech():
            result.flags.append("noisy")
        return result

    gaps, stretches = sound.recording.sound.gaps, transcript.stretches
    result.language, result.terms = language, transcript.terms
    result.text = " ".join(join(stretch.words, stretch.language) for stretch in stretches)
    result.segments = [s for it in stretches for s in find_segments(it.words, it.language, gaps)]
    result.question_heard = transcript.question
    result.other_voices = list(voices)
    if voices:
        result.flags.append("other_voice")
    result.flags += sound.levels.flags()
    result.loudness = sound.levels.loudness()
    unknown = unreadable_speech(sound, transcript, result.other_voices, doubted)
    mark_unreliable(result, [*unreliable, *unknown])
    _add_delivery(result, transcript, language, [*gaps, *transcript.unread])
    return result


def _add_delivery(
    result: SpeechResult, transcript: Transcript, language: str, lost: list[Span]
) -> None:
    """`lost` is where the words are not known: gaps, and speech that could not be read."""
    voices = result.other_voices
    own = transcript.answer(voices)

    readable: dict[str, list[Word]] = {}
    unknown: dict[str, list[Span]] = {}
    for measure in _MEASURES:
        spoiled = unreadable(result.unreliable, measure)
        words = [word for word in own if not lies_in(word, spoiled)]
        if spoiled and seconds_in(words) <= min(seconds_in(own) / 2, _ENOUGH_SECONDS):
            result.withheld.append(measure)
            words = []
        readable[measure], unknown[measure] = words, [*lost, *spoiled]

    words, breaks = readable["wordsPerMinute"], unknown["wordsPerMinute"]
    result.words_per_minute = pace.words_per_minute(words, language, breaks, voices)
    if words := readable["speakingSeconds"]:
        result.speaking_seconds = pace.speaking_seconds(words, unknown["speakingSeconds"] + voices)
    result.pauses = pace.find_pauses(readable["pauses"], unknown["pauses"] + voices)
    result.pitch = transcript.pitch.pitch(readable["pitch"])
    if language in FILLER_LANGUAGES:
        starts = {word.start for word in readable["fillers"]}
        fillers = (f for it in transcript.stretches for f in find_fillers(it.words, it.language))
        result.fillers = [filler for filler in fillers if filler.start in starts]
    elif "fillers" not in result.withheld:
        result.withheld.append("fillers")
    if own:
        wait = Span(start=transcript.question.end if transcript.question else 0, end=own[0].end)
        if overlap(wait, [*lost, *unreadable(result.unreliable, "secondsToFirstWord")]):
            result.withheld.append("secondsToFirstWord")
        else:
            result.seconds_to_first_word = own[0].start

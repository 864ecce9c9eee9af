"""Answers among other sounds and voices, and sounds that have no answer in them."""

from collections import Counter

import numpy as np

from benchmarks.scorecard.card import MEDIA, Row
from benchmarks.scorecard.speech.reads import (
    PACE_SHARE,
    WARNINGS,
    excerpts_of,
    heard,
    listed,
)
from benchmarks.speech import scenes, sentences, voice_sets
from tests.support.sounds import noise, read
from vivavoce_common.contracts.results import Span
from vivavoce_common.spans import between, lies_in, overlap, seconds_in
from vivavoce_speech.evaluation.scoring import count_errors
from vivavoce_speech.measures.pace import words_per_minute

WORDLESS = ("speech/music_", "video/mediarecorder_")
SCENE_ANSWERS = 12
TURKISH_STRIDE = 6
TURKISH_KINDS = (
    "Murmur after the answer",
    "Music after the answer",
    "Murmur or music before it",
    "A mislabelled sample rate",
)
PITCH_SEMITONES, LATE_SECONDS = 2, 0.5
"""A measure that is further than this from the right one is a false statement."""


def no_speech(analyze, _cache):
    sounds = [noise(30), noise(30, slope=1), *(scenes.music(10, seed) for seed in range(8))]
    for model, by_whisper in (("Parakeet", False), ("Whisper", True)):
        results = [heard(analyze, sound, by_whisper=by_whisper) for sound in sounds]
        for path in (path for prefix in WORDLESS for path in MEDIA.glob(f"{prefix}*")):
            results += [analyze(path, given, by_whisper=by_whisper) for given in (None, "tr", "en")]
        spoken = sum(result.measurable for result in results)
        material = f"{len(results)} of music, noise or a room, by {model}"
        yield Row("No speech", material, f"{spoken} with text", spoken)


def surroundings(analyze, cache):
    excerpts = excerpts_of(listed(analyze, "accents/"), analyze, cache)
    answers = [*listed(analyze, "speech/LJ001-0001", "speech/fleurs-en-005", "speech/mfa")]
    answers += excerpts[:: len(excerpts) // (SCENE_ANSWERS - len(answers))]
    for kind, make in scenes.KINDS.items():
        faults, stated, unwarned = Counter[str](), 0, 0
        for number, answer in enumerate(answers[:SCENE_ANSWERS]):
            scene = make(read(MEDIA / answer.name), number)
            result = heard(analyze, scene.sound, question=scene.question)
            faults.update(found := list(false_statements(result, answer.result, scene.delay)))
            # No flag on the sound excuses another voice, which reads as an accusation.
            is_warned = not WARNINGS.isdisjoint(result.flags)
            unwarned += found.count("other voices") if is_warned else len(found)
            stated += result.words_per_minute is not None
        accuracy = f"pace given in {stated}" + "".join(
            f", {f} wrong: {n}" for f, n in faults.items()
        )
        yield Row(kind, f"{SCENE_ANSWERS} answers", accuracy, unwarned)


def turkish_surroundings(analyze, _cache):
    """Whisper writes words for sounds that it cannot make out, where Parakeet writes none."""
    answers = sentences.sentences("tr")[::TURKISH_STRIDE]
    for kind in TURKISH_KINDS:
        added, fillers, unwarned = 0, 0, 0
        for number, clip in enumerate(answers):
            result = heard(analyze, scenes.KINDS[kind](read(clip.path), number).sound, "tr")
            invented = count_errors(clip.reference, result.text, "tr").insertions
            added, fillers = added + invented, fillers + len(result.fillers)
            unwarned += invented > 1 and WARNINGS.isdisjoint(result.flags)
        accuracy = f"{added} words and {fillers} fillers added"
        yield Row(kind, f"{len(answers)} Turkish sentences", accuracy, unwarned)


def several_voices(analyze, _cache):
    speakers = voice_sets.long_speakers()
    sets = {"meetings": voice_sets.meetings(), **voice_sets.interviews(speakers)}
    sets["dialogues of equal turns"] = voice_sets.dialogues(speakers)
    for name, cases in sets.items():
        results = [heard(analyze, case.sound) for case in cases]
        true = [[Span(start=a, end=b) for a, b in case.others] for case in cases]
        pairs = list(zip(results, true, strict=True))
        right = sum(overlap(voice, t) for r, t in pairs for voice in r.other_voices)
        marked = seconds_in(voice for result in results for voice in result.other_voices)
        flagged = [result for result in results if "other_voice" in result.flags]
        paced = sum(result.words_per_minute is not None for result in flagged)
        accuracy = f"{len(flagged)} flagged, with a pace in {paced}"
        if "equal" in name:
            yield Row("Other voice", f"{len(cases)} {name}", accuracy, paced)
            continue
        accuracy += f"; {right:.0f} s marked rightly and {marked - right:.0f} s wrongly"
        blamed = sum(
            sum(overlap(voice, t) for voice in r.other_voices) < seconds_in(r.other_voices) / 2
            for r, t in pairs
        )
        yield Row("Other voice", f"{len(cases)}: {name}", accuracy, blamed)


def false_statements(result, alone, delay=0.0):
    """The measures of an answer in a scene that are given, and are not those of it `alone`."""

    def later(spans):
        return [Span(start=span.start + delay, end=span.end + delay) for span in spans]

    silences = later(between(alone.words))
    yield from ("pauses" for p in result.pauses if overlap(p, silences) < seconds_in([p]) / 2)
    yield from ("fillers" for f in result.fillers if not overlap(f, later(alone.fillers)))
    if "other_voice" in result.flags:
        yield "other voices"
    pace, first = result.words_per_minute, result.seconds_to_first_word
    if pace is not None and abs(pace / _pace_outside(result, alone, delay) - 1) > PACE_SHARE:
        yield "paces"
    if first is not None and abs(first - delay - alone.seconds_to_first_word) > LATE_SECONDS:
        yield "first words"
    hertz = result.pitch and result.pitch.median_hz
    if hertz and abs(12 * np.log2(hertz / alone.pitch.median_hz)) > PITCH_SEMITONES:
        yield "pitches"


def _pace_outside(result, alone, delay):
    """The pace of the answer `alone`, over the time that the `result` claims to have read."""
    lost = [
        Span(start=span.start - delay, end=span.end - delay)
        for span in result.unreliable
        if "wordsPerMinute" in span.withheld
    ]
    words = [word for word in alone.words if not lies_in(word, lost)]
    return words_per_minute(words, "en", lost) or alone.words_per_minute

from types import SimpleNamespace

import numpy as np
import pytest
from swift_f0 import SwiftF0

from tests.support.sounds import RATE, noise, silence
from vivavoce_common.contracts.results import Span
from vivavoce_common.media.coverage import Coverage
from vivavoce_speech.asr.interface import PlacedWord
from vivavoce_speech.audio.speech import Sound, Speech
from vivavoce_speech.audio.vad import Voice
from vivavoce_speech.language.code_switching import Reading
from vivavoce_speech.measures.reliability import (
    LOW_CONFIDENCE,
    expected_error_rate,
    unreadable_sound,
)
from vivavoce_speech.measures.result import measured
from vivavoce_speech.transcript.assembly import Transcript

SECONDS = 30
MODEL = SwiftF0(threads=1, spin=False)


def vowel(hertz, seconds, glide=0.0):
    time = np.arange(round(seconds * RATE)) / RATE
    phase = 2 * np.pi * hertz * (time + glide * time**2 / 2)
    return (0.2 * sum(np.sin(n * phase) / n for n in range(1, 30))).astype(np.float32)


def said(text, start, hertz=120, confidence=0.99, then=None):
    """Words of half a second each, and `then` a sound that no word was written for."""
    words = [PlacedWord(w, 25 * at, 25 * at + 25, confidence) for at, w in enumerate(text.split())]
    wordless = [] if then is None else [silence(0.2), then]
    samples = np.concatenate([vowel(hertz, len(words) / 2), *wordless])
    sounding = samples.reshape(-1, 320).any(axis=1)
    return Reading(Speech(start, samples, Voice(sounding, sounding)), "en", words)


def measure(*readings, gaps=(), voices=(), question=None, truncated_at=None):
    """The result of readings that are known, in a recording that holds only their sound."""
    duration = truncated_at or SECONDS
    coverage = Coverage(duration, truncated=bool(truncated_at))
    for gap in gaps:
        coverage.add_gap(*gap)
    sound = Sound(
        SimpleNamespace(duration=duration, truncated=bool(truncated_at), sound=coverage), None
    )
    transcript, samples = Transcript(MODEL, duration), silence(SECONDS)
    for reading in readings:
        speech = reading.speech
        samples[round(speech.start * RATE) :][: len(speech.samples)] = speech.samples
        transcript.add(reading)
    for start, end in gaps:
        samples[round(start * RATE) : round(end * RATE)] = 0
    sound.levels.add(samples, np.zeros(SECONDS * 50, bool))
    transcript.finish(coverage.gaps, (), None, question)
    voices = [Span(start=start, end=end) for start, end in voices]
    error_rate = expected_error_rate(transcript, lambda _language: "parakeet")
    unreliable = unreadable_sound(sound, transcript, wrong_speed=False)
    return measured(sound, transcript, "en", voices, unreliable, error_rate >= LOW_CONFIDENCE)


def stretches(result):
    return [(span.start, span.end, span.cause) for span in result.unreliable]


def test_gap_holds_no_word_pause_or_filler_and_does_not_slow_the_pace():
    before, after = said("one two three four um five", 0), said("six seven eight", 8)
    result = measure(before, after, gaps=[(1.9, 8)])
    assert [part.text for part in result.segments] == ["one two three four", "six seven eight"]
    assert (result.words[3].end, result.pauses, result.fillers) == (1.9, [], [])
    assert (result.speaking_seconds, result.words_per_minute) == (3.4, 120)


def test_words_that_run_into_a_cut_stay_in_the_text_and_count_for_no_pace():
    first, cut_off = said("one two three four five", 0), said("so 1,200,000", 5)
    result = measure(first, cut_off, gaps=[(3.2, 4)], truncated_at=6)
    assert result.text.endswith("so 1,200,000")
    assert stretches(result) == [(5.5, 6, "truncated")]
    assert result.words_per_minute == round(60 * 6 / 4.7, 1)


def test_time_to_the_first_word_is_withheld_after_a_gap():
    result = measure(said("one two", 5), gaps=[(1, 4)])
    assert (result.seconds_to_first_word, result.withheld) == (None, ["secondsToFirstWord"])


def test_other_voice_keeps_its_words_and_counts_for_no_measure():
    own = said("I led three large teams", 2), said("for five years in Izmir.", 10)
    other = said("Why?", 0, 240), said("Um, how long?", 5, 240)
    result = measure(other[0], own[0], other[1], own[1], voices=[(0, 0.5), (5, 6.5)])

    assert result.text == "Why? I led three large teams Um, how long? for five years in Izmir."
    assert (result.flags, len(result.other_voices)) == (["other_voice"], 2)
    assert (result.pauses, result.fillers, result.seconds_to_first_word) == ([], [], 2)
    assert (result.speaking_seconds, result.words_per_minute) == (5, 120)
    assert result.pitch.median_hz == pytest.approx(120, rel=0.02)
    assert result.pitch.range_semitones < 1


def test_of_two_voices_that_talk_about_as_long_neither_is_measured():
    result = measure(said("one two three four five", 0), said("a b c d", 5, 240), voices=[(5, 7)])
    assert stretches(result) == [(0, SECONDS, "other_voice")]
    assert (result.words_per_minute, result.pitch, result.seconds_to_first_word) == (None,) * 3
    assert {"wordsPerMinute", "pitch", "pauses"} <= set(result.withheld)


def test_question_keeps_its_words_and_the_answer_starts_after_it():
    asked, answer = said("Um, why do you want it?", 0, 240), said("I like the team", 6)
    result = measure(asked, answer, question="Why do you want it?")
    assert (result.question_heard, len(result.words)) == (Span(start=0, end=3), 10)
    assert (result.flags, result.other_voices, result.pauses, result.fillers) == ([],) * 4
    assert (result.seconds_to_first_word, result.words_per_minute) == (6, 120)
    assert result.pitch.median_hz == pytest.approx(120, rel=0.02)


def test_question_with_no_answer_gives_no_measure():
    result = measure(said("Why do you want it?", 0), question="Why do you want it?")
    assert (result.words_per_minute, result.pitch, result.seconds_to_first_word) == (None,) * 3


@pytest.mark.parametrize(
    ("sound", "fillers"),
    [(vowel(110, 0.5), 1), (vowel(110, 0.1), 0), (vowel(110, 0.5, glide=2), 0), (noise(0.5), 0)],
    ids=["held vowel", "blip", "exclamation", "cough"],
)
def test_held_vowel_with_no_word_is_a_filler(sound, fillers):
    result = measure(said("I think", 0, then=sound))
    assert [(each.text, each.start, each.end) for each in result.fillers] == [
        ("uh", 1.2, 1.7)
    ] * fillers


def test_held_sound_far_from_any_word_is_no_filler():
    result = measure(said("I think", 0, then=np.append(silence(3), vowel(110, 0.5))))
    assert (result.text, result.pauses) == ("I think", [])


def test_doubted_words_are_flagged():
    assert measure(said("one two three", 0), said("four", 2, confidence=0.7)).flags == []
    assert measure(said("one two", 0), said("a b", 2, confidence=0.2)).flags == ["low_confidence"]


def test_unread_phrase_in_a_long_answer_is_an_unreliable_stretch():
    result = measure(said("word " * 30, 0, then=noise(2)), said("word " * 20, 18))
    assert (stretches(result), result.pauses) == ([(15.2, 17.2, "low_confidence")], [])


def test_speech_that_could_not_be_read_is_flagged_and_is_no_pause():
    result = measure(said("one two", 0, then=noise(3)), said("three four", 5))
    assert (result.flags, result.pauses) == (["low_confidence"], [])

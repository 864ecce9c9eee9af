"""A real answer reads as it does alone, or the result says where it cannot be read."""

import numpy as np
import pytest

from benchmarks.scorecard.speech.surroundings import false_statements
from benchmarks.speech import scenes
from tests.damage import clips
from tests.support.readings import moving
from tests.support.recordings import recording
from tests.support.sounds import RATE, SAMPLE, noise, read, write


@pytest.fixture(scope="module")
def answer():
    recording("meetings")
    return read(recording("speech/LJ001-0009.wav"))


@pytest.fixture(scope="module")
def hear(analyze_by_default, tmp_path_factory):
    path = tmp_path_factory.mktemp("scenes") / "scene.wav"
    return lambda scene: analyze_by_default(write(path, scene.sound), "en", question=scene.question)


@pytest.fixture(scope="module")
def alone(hear, answer):
    return hear(scenes.Scene(answer))


def causes(result):
    return {span.cause for span in result.unreliable}


@pytest.mark.parametrize("background", [scenes.murmur, scenes.music])
@pytest.mark.parametrize("decibels", [0, -15])
def test_background_after_the_answer_changes_no_measure(hear, answer, alone, background, decibels):
    result = hear(scenes.followed_by(answer, background(8), decibels))
    assert list(false_statements(result, alone)) == []
    assert result.words_per_minute == pytest.approx(alone.words_per_minute, rel=0.03)


def test_murmur_that_outlasts_the_answer_is_not_the_main_speaker(hear):
    short = read(recording("speech/LJ001-0011.wav"))
    result = hear(scenes.followed_by(short, scenes.murmur(20), -30))
    assert (result.other_voices, result.pauses, result.fillers) == ([], [], [])
    assert result.words_per_minute == pytest.approx(205, rel=0.05)


@pytest.mark.parametrize(("seconds", "strength"), [(0.3, 0.35), (0.7, 0.9)])
def test_own_echo_is_flagged_as_an_echo_and_is_no_other_voice(hear, answer, seconds, strength):
    result = hear(scenes.echoed(answer, seconds, strength, scenes.from_a_loudspeaker))
    assert (causes(result), result.other_voices, result.words_per_minute) == ({"echo"}, [], None)


def test_reverberant_room_is_no_echo(hear, answer):
    result = hear(scenes.Scene(scenes.reverberant(answer, 1.0) / 2))
    assert "echo" not in result.flags


def test_question_from_the_loudspeaker_counts_for_no_measure(hear, answer, alone):
    result = hear(scene := scenes.asked(answer))
    assert list(false_statements(result, alone, scene.delay)) == []
    assert (result.flags, result.withheld) == ([], [])
    assert result.question_heard.end == pytest.approx(5.1, abs=0.3)


def test_drowned_voice_is_no_pause_and_the_rest_is_measured(hear, answer, alone):
    result = hear(scenes.drowned(answer, noise(3, slope=0.5), 18))
    (stretch,) = result.unreliable
    middle = len(answer) / RATE / 2
    # It also takes in the words beside the din.
    assert (stretch.start, stretch.end) == pytest.approx((middle - 2, middle + 2), abs=0.5)
    assert (stretch.cause, result.pauses, result.withheld) == ("noisy", [], [])
    assert result.pitch.median_hz == pytest.approx(alone.pitch.median_hz, rel=0.1)


@pytest.mark.parametrize("speed", [2, 1.5])
def test_mislabelled_sound_gives_no_pace_or_pitch(analyze_by_default, tmp_path, speed):
    sound = read(SAMPLE / "answer-2.mp4")[: 6 * RATE]
    clip = clips.Clip(moving(6).pictures, scenes.at_speed(sound, speed).sound)
    result = analyze_by_default(clips.store(clip, clips.CONTAINERS["mp4"], tmp_path / "a"), "en")
    assert "wrong_speed" in causes(result)
    assert (result.words_per_minute, result.pitch) == (None, None)


@pytest.mark.parametrize("speed", [1 / 2, 2, 3])
def test_mislabelled_sound_with_no_picture_gives_no_pace_or_pitch(hear, speed):
    """At half speed this woman has the pitch and the pace of a slow man."""
    result = hear(scenes.at_speed(read(recording("video/hdtf_1.mp4")), speed))
    assert (result.words_per_minute, result.pitch) == (None, None)


def test_slow_deep_voice_is_measured(hear):
    result = hear(scenes.Scene(read(recording("accents/mandarin_m_0739.ogg"))[: 10 * RATE]))
    assert result.pitch.median_hz < 140
    assert result.words_per_minute < 110


def test_mans_voice_that_ends_halfway_through_the_picture_is_measured(analyze_by_default, tmp_path):
    sound = read(recording("speech/mfa_acoustic_corpus.wav"))[: 4 * RATE]
    clip = clips.Clip(moving(8).pictures, sound)
    result = analyze_by_default(clips.store(clip, clips.CONTAINERS["mp4"], tmp_path / "a"), "en")
    assert (result.flags, result.withheld) == (["gaps"], [])


def test_years_in_digits_count_as_they_were_said(analyze_by_default):
    result = analyze_by_default(recording("speech/LJ001-0007.wav"), "en")
    seconds = result.words[-1].end - result.words[0].start
    # The reader says 19 words, of which "fourteen fifty five" are three.
    assert np.isclose(result.words_per_minute * seconds / 60, 19, atol=1.1)


def test_strong_accent_that_is_misheard_is_flagged(hear):
    sound = read(recording("accents/mandarin_m_1064.ogg"))[: round(12.5 * RATE)]
    assert hear(scenes.Scene(sound)).flags == ["low_confidence"]


def test_whisper_keeps_a_sentence_that_is_really_said_twice(analyze, tmp_path):
    once = read(SAMPLE / "answer-3.mp4")[: round(3.5 * RATE)]
    alone = analyze(write(tmp_path / "once.wav", once), "en")
    twice = analyze(write(tmp_path / "twice.wav", once, noise(1, 0.001), once * 0.7), "en")
    assert len(twice.words) == pytest.approx(2 * len(alone.words), abs=1)

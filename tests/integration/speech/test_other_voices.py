import tracemalloc

import numpy as np
import pytest

from benchmarks.speech import voice_sets
from benchmarks.speech.other_voices import overheard, spans, ticks
from tests.support.recordings import recording
from tests.support.sounds import RATE, SAMPLE, noise, read, silence, tone
from vivavoce_common.contracts.results import Span
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.diarization.diarizer import diarizing
from vivavoce_speech.diarization.segmentation import Segmenter, segmentation_model
from vivavoce_speech.runtime.cores import shared_cores


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter(segmentation_model())


@pytest.fixture(scope="module")
def answer():
    return np.concatenate([read(SAMPLE / f"answer-{number}.mp4") for number in (1, 2, 3)])


@pytest.fixture(scope="module")
def question():
    return read(recording("speech/mfa_cold_corpus.wav"))[RATE : 6 * RATE]


@pytest.mark.parametrize("change", voice_sets.CHANGES)
def test_lone_speaker_whose_sound_changes_is_not_marked(segmenter, answer, change):
    if "music" in change:
        recording("speech/music_vibe_ace.ogg")
    case = voice_sets.changed(voice_sets.Case("The sample", answer[: 18 * RATE]), change)
    assert spans(segmenter, case.sound) == []


@pytest.mark.parametrize("name", ["f_0594", "m_1064"])
def test_speaker_whom_the_model_splits_in_two_is_not_marked(segmenter, name):
    assert spans(segmenter, read(recording(f"accents/mandarin_{name}.ogg"))) == []


def test_speakers_own_odd_phrase_is_not_marked_with_the_voice_before_it(segmenter, answer):
    hoarse = read(recording("speech/mfa_cold_corpus.wav"))[: 12 * RATE]
    marks = spans(segmenter, np.concatenate([answer[: 4 * RATE], silence(3.5), hoarse]))
    assert marks
    assert marks[-1][1] < 5


def test_odd_phrase_in_a_short_answer_is_not_marked(segmenter):
    sound = read(recording("accents/mandarin_m_1064.ogg"))[: round(13.5 * RATE)]
    assert spans(segmenter, sound) == []


@pytest.mark.parametrize(
    "sound", [silence(0), silence(12), tone(200, 0.01), tone(200, 0.6), noise(10.3)], ids=len
)
def test_sound_with_no_speech_is_not_marked(segmenter, sound):
    assert spans(segmenter, sound) == []


def test_interviewer_is_marked_though_first_to_speak_and_again_after_a_long_silence(
    segmenter, answer, question
):
    first, second = overheard(segmenter, [(0, question), (5.5, answer), (300, question / 10)])
    assert first == pytest.approx((0, 5), abs=0.6)
    assert second == pytest.approx((300, 305), abs=0.6)


def test_marks_do_not_depend_on_how_the_sound_is_cut_into_blocks(segmenter, answer, question):
    sound = np.concatenate([answer[: 15 * RATE], silence(0.5), question])
    blocks = [(at / RATE, sound[at : at + 12_345]) for at in range(0, len(sound), 12_345)]
    assert overheard(segmenter, blocks) == spans(segmenter, sound) != []


def test_voice_that_says_none_of_the_words_is_not_marked(segmenter, answer, question):
    parts = [(0, question), (5.5, answer[: 15 * RATE])]
    assert overheard(segmenter, parts) != []
    assert overheard(segmenter, parts, [Span(start=5.5, end=20.5)]) == []


@pytest.mark.parametrize(("name", "found"), [("trn09", 0.6), ("trn08", 0.35)])
def test_talk_over_the_main_speaker_in_a_meeting_is_marked(segmenter, name, found):
    recording("meetings")
    (meeting,) = (case for case in voice_sets.meetings() if name in case.name)
    marked, true = ticks(spans(segmenter, meeting.sound), meeting), ticks(meeting.others, meeting)
    assert marked[true].mean() > found
    assert true[marked].mean() > 0.95


def test_several_short_interruptions_are_marked(segmenter):
    recording("meetings")
    (meeting,) = (case for case in voice_sets.meetings() if "trn06" in case.name)
    marked, true = ticks(spans(segmenter, meeting.sound), meeting), ticks(meeting.others, meeting)
    assert marked.any()
    assert true[marked].mean() > 0.9


def test_sound_is_not_kept_in_memory(segmenter, answer):
    tracemalloc.start()
    with shared_cores(lambda: 1) as cores, diarizing(segmenter, cores) as diarizer:
        list(diarizer.overhear(Speech(at, answer[: 20 * RATE], None) for at in range(0, 1200, 20)))
        _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2 * answer.nbytes

import numpy as np
import pytest

from tests.support.sounds import noise, tone
from vivavoce_speech.asr.interface import PlacedWord
from vivavoce_speech.asr.whisper.engine import TermBias
from vivavoce_speech.asr.whisper.grounding import ungrounded
from vivavoce_speech.asr.whisper.merging import (
    lacks_punctuation,
    punctuated_example,
    with_punctuation,
)
from vivavoce_speech.asr.whisper.on_onnx import stand_ins
from vivavoce_speech.asr.whisper.recogniser import empty_frames
from vivavoce_speech.asr.whisper.spelling import SpelledWord
from vivavoce_speech.asr.whisper.timing import place
from vivavoce_speech.audio.speech import Speech
from vivavoce_speech.audio.vad import Voice


def spelled(text):
    return [SpelledWord(word) for word in text.split()]


@pytest.mark.parametrize(
    ("language", "text", "lacks"),
    [
        ("tr", "evet geçen yıl bitirdim", True),
        ("en", "Yes, I did. " + "and so on " * 10, True),
        ("en", "Yes. I finished it last year and", False),
        ("en", "", False),
        ("th", "สวัส ดี", False),
    ],
)
def test_draft_with_no_punctuation_is_noticed(language, text, lacks):
    assert lacks_punctuation(spelled(text), language) == lacks


def test_case_and_punctuation_come_from_the_other_draft_and_words_do_not():
    plain, other = spelled("ışık yandı izmire gittik"), spelled("Işık yandı. Eee, İzmire gitti.")
    written = with_punctuation(plain, other, "tr")
    assert [word.text for word in written] == ["Işık", "yandı.", "İzmire", "gittik"]


def test_example_of_punctuation_is_in_the_drafts_own_words():
    example = punctuated_example(spelled("ich habe dort zwei jahre gearbeitet"))
    assert example == "Ich habe, dort zwei. Jahre gearbeitet."


def test_term_is_favoured_only_once_begun_and_never_against_the_sound():
    def choose(scores, written):
        return TermBias([[1, 2], []]).favour(np.float32(scores), written).argmax()

    assert choose([0, -0.5, -9], []) == 0
    assert choose([0, -3, -3], []) == 0
    assert choose([0, -3, -3], [0, 1]) == 2
    assert choose([0, -9, -9], [1]) == 0


def test_pause_is_skimmed_but_not_a_faint_sound_that_the_voice_detector_missed():
    sound = noise(8, 0.001)
    sound[:16_000] += tone(300, 1)
    sound[64_000:80_000] += tone(300, 1, peak=0.01)
    heard = np.arange(400) < 50
    empty = empty_frames(Speech(0, sound, Voice(heard, heard)))
    assert not empty[:55].any()
    assert not empty[195:255].any()
    assert empty[60:190].all()
    frames_per_stand_in = np.bincount(stand_ins(empty))[stand_ins(empty)]
    assert (frames_per_stand_in[:400][~empty] == 1).all()
    assert (frames_per_stand_in[70:180] == 6).all()


def test_word_is_not_placed_in_silence_to_which_the_decoder_attended():
    def attending(*frames):
        return np.isin(np.arange(400), frames)[None].astype(np.float32)

    first = SpelledWord("I", [1], [attending(*range(30), *range(300, 306))], [0])
    second = SpelledWord("agree.", [1], [attending(*range(280, 300), *range(310, 340))], [0])
    voiced = (np.arange(400) >= 300) & (np.arange(400) < 340)
    placed = place([first, second], attending(*range(340, 400)), voiced, audible=voiced)
    assert [word.start for word in placed] == pytest.approx([300, 310], abs=5)


@pytest.mark.parametrize(
    ("attended", "is_kept"),
    [(range(200, 220), True), (range(20), False), (range(400), False)],
    ids=["said again", "copied", "invented"],
)
def test_sentence_is_kept_only_if_one_head_attended_to_its_sound(attended, is_kept):
    def word(frames):
        following = np.isin(np.arange(400), frames) / len(frames)
        idle = np.eye(1, 400)[0]
        return SpelledWord("Evet.", [1], [np.stack([idle, following, idle])], [0])

    first, second = word(range(20)), word(attended)
    placed = {first: PlacedWord("Evet.", 0, 20, 1), second: PlacedWord("Evet.", 200, 220, 1)}
    assert ungrounded(placed) == (set() if is_kept else {second})

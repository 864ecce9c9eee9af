from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vivavoce_speech.asr.hallucinations import without_hallucinations
from vivavoce_speech.asr.interface import PlacedWord
from vivavoce_speech.asr.whisper.engine import looped_tokens
from vivavoce_speech.asr.whisper.timing import first_frames
from vivavoce_speech.audio.vad import Voice


@given(tokens=st.integers(2, 4), frames=st.integers(4, 9), seed=st.integers(0, 999))
def test_alignment_is_the_best_of_all_paths(tokens, frames, seed):
    affinities = np.random.default_rng(seed).normal(size=(tokens, frames)).astype(np.float32)

    def total(cuts):
        parts = np.split(np.arange(frames), cuts)
        return sum(row[part].sum() for row, part in zip(affinities, parts, strict=True))

    best = max(combinations(range(1, frames), tokens - 1), key=total)
    assert first_frames(affinities).tolist() == [0, *best]


def test_endless_repetition_is_cut_to_one_saying_but_emphasis_stays():
    assert looped_tokens([9, 8, *[1, 2, 3] * 8]) == 21
    assert looped_tokens([9, 8, *[1, 2] * 5]) == 0


def said(text, confidence, start=0, each=15):
    return [
        PlacedWord(word, start + at * each, start + (at + 1) * each, confidence)
        for at, word in enumerate(text.split())
    ]


def voice_until(frame):
    return Voice(np.arange(500) < frame, np.arange(500) < frame)


@pytest.mark.parametrize(
    "credit",
    ["Altyazı M.K.", "İzlediğiniz için teşekkürler.", "Thanks for watching!", "Thank you."],
)
def test_subtitle_credit_is_kept_only_where_somebody_says_it(credit):
    answer = said("That is all.", 0.9)
    words = answer + said(credit, 0.99, start=200)
    assert without_hallucinations(words, voice_until(50)) == answer
    assert without_hallucinations(words, voice_until(500)) == words


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        ("Altyazı M.K.", False),
        ("İzlediğiniz için teşekkür ederim.", False),
        ("Thanks for watching!", False),
        ("Thank you.", True),
        ("Altyazı çevirmeni olarak çalıştım.", True),
        ("Customers subscribe by the month.", True),
    ],
)
def test_credit_over_a_voice_is_dropped_if_its_first_word_is_doubted(text, is_kept):
    first, rest = text.split(maxsplit=1)
    words = said(first, 0.75) + said(rest, 0.99, start=15)
    assert without_hallucinations(words, voice_until(500)) == words * is_kept


@pytest.mark.parametrize("repeat", ["Why so he asks", "He asks.", "Why, so?"])
def test_repeated_words_are_kept_only_where_somebody_says_them_again(repeat):
    first = said("Why so, he asks.", 0.99)
    words = first + said(repeat, 0.99, start=200)
    assert without_hallucinations(words, voice_until(100)) == first
    assert without_hallucinations(words, voice_until(500)) == words


def test_either_witness_is_enough_to_keep_a_sentence():
    assert without_hallucinations(said("Hard to hear.", 0.2), voice_until(500))
    assert without_hallucinations(said("Softly but clearly.", 0.9), voice_until(0))
    assert not without_hallucinations(said("Some music.", 0.3), voice_until(0))

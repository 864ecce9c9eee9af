import pytest

from vivavoce_common.contracts.speech import Word
from vivavoce_orchestrator.features.prompts.rules import check

SAID = "I led the team. We hired five people, and İstanbul'da ışık didn't go out."
WORDS = [Word(text=text, start=n, end=n + 0.5, confidence=1) for n, text in enumerate(SAID.split())]


@pytest.mark.parametrize(
    ("sentence", "start", "end"),
    [
        ('She says "i LED the team".', 0, 3.5),
        ("She says “the team. We hired five” with pride.", 2, 6.5),
        ("Aday «istanbul'da IŞIK» diyor.", 9, 10.5),
        ("The speaker's words are 'didn't go out'.", 11, 13.5),
    ],
)
def test_true_quotation_is_kept_with_its_time(sentence, start, end):
    digest = check(sentence, WORDS)
    assert (digest.summary, digest.removed_sentences) == (sentence, 0)
    assert [(span.start, span.end) for span in digest.quotations] == [(start, end)]


@pytest.mark.parametrize(
    "sentence",
    [
        'She says "I led the company".',
        'She says "led the team" and "ten people".',
        'She was cut off at "I never',
        "I would give this 8/10.",
        "This is a strong candidate.",
        "Adayın işe alınması uygundur.",
    ],
)
def test_sentence_that_misquotes_or_judges_is_dropped(sentence):
    digest = check(f"It is about a team. {sentence}", WORDS)
    assert (digest.summary, digest.quotations, digest.removed_sentences) == (
        "It is about a team.",
        [],
        1,
    )


def test_candidates_own_word_is_no_judgement():
    assert check("They hired five people.", WORDS).removed_sentences == 0

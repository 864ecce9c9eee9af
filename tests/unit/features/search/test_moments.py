import pytest

from tests.support.transcripts import speech
from vivavoce_common.contracts.speech import SpeechResult
from vivavoce_orchestrator.features.search.rules import MAX_MOMENTS, moments, query_terms


def starts(text, query):
    words = SpeechResult.model_validate(speech(text)).words
    return [moment.start for moment in moments(words, query_terms(query))]


@pytest.mark.parametrize(
    ("said", "query"),
    [
        ("İSTANBUL'da", "istanbul"),
        ("ışık", "ISIK"),
        ("Işık", "işik"),
        ("çalıştım.", "CALISTIM"),
        ("öğrenci", "o\u0308g\u0306renci"),
        ("Résumé,", "resume"),
        ("projelerimizde", "proje"),
    ],
)
def test_case_accents_and_suffixes_do_not_hide_a_word(said, query):
    assert starts(f"evet {said} tamam", query) == [1]


def test_short_term_matches_only_itself():
    assert starts("going to go", "go") == [2]


def test_words_in_a_row_beat_the_same_words_apart():
    assert starts("billing was a system and the billing system grew", "billing system") == [6]


def test_words_apart_lead_to_the_rarest():
    assert starts("the team and the team lead used kafka", "kafka team") == [7]


def test_answer_that_lacks_a_term_has_no_moment():
    assert starts("the billing system", "billing kafka") == []


def test_one_answer_gives_only_its_first_moments():
    assert starts("yes " * 50, "yes") == list(range(MAX_MOMENTS))


@pytest.mark.parametrize(
    ("said", "query", "marked"),
    [
        ("the billing system and the rest", "the billing", ["the billing"]),
        ("🙂 Iğdır'da projelerimizde çalıştım", "igdir calis", ["Iğdır'da", "çalıştım"]),
        ("our team lead used kafka", "kafka lead team", ["team lead", "kafka"]),
    ],
)
def test_what_matched_is_marked(said, query, marked):
    words = SpeechResult.model_validate(speech(said)).words
    (moment,) = moments(words, query_terms(query))
    assert [moment.snippet[start:end] for start, end in moment.highlights] == marked

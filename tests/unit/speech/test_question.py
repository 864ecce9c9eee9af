import pytest

from tests.unit.speech.test_words import timed
from vivavoce_speech.transcript.question import find_question

ASKED = "Tell us about a time when you had to solve a difficult problem at work."
ANSWER = "Last year our main supplier closed, and I found another within a week."


@pytest.mark.parametrize(
    ("question", "heard"),
    [
        (ASKED, ASKED),
        (ASKED, "Tell us about the time you had to sold a difficult problem at work?"),
        (ASKED, f"Question two. {ASKED}"),
        (ASKED, "you had to solve a difficult problem at work."),
        ("Welcome. Why us? Take your time.", "Welcome, why us? Take your time."),
        ("İŞİNİZDE NEYİ SEVİYORSUNUZ?", "İşinizde neyi seviyorsunuz?"),
    ],
)
def test_question_is_found_though_misheard_announced_or_joined_late(question, heard):
    found = find_question(timed(f"{heard} {ANSWER}"), question)
    assert (found.start, found.end) == (0, len(heard.split()) / 2)


@pytest.mark.parametrize(
    ("first", "is_question"),
    [
        (ASKED, True),
        ("Could you please describe your last job?", True),
        ("Walk me through your CV.", True),
        ("Bize son işinizden bahseder misiniz?", True),
        ("Lütfen kendinizi tanıtın.", True),
        ("Zor bir gününüzü anlatır mısınız?", True),
        ("Give me a deadline and I will meet it.", False),
        ("Can you hear me?", False),
        ("Do you offer remote work?", False),
        ("They asked me to describe the fault.", False),
        ("Size son işimden bahsedeyim.", False),
        ("Sesim geliyor mu?", False),
    ],
)
def test_request_before_a_wait_is_the_question_where_none_was_given(first, is_question):
    words = timed(first) + timed(ANSWER, start=9)
    assert bool(find_question(words, None)) == is_question
    assert find_question(timed(f"{first} {ANSWER}"), None) is None


def test_question_with_no_punctuation_ends_at_the_wait():
    words = timed(ASKED.rstrip(".")) + timed(ANSWER, start=9)
    assert find_question(words, ASKED).end == 7.5


@pytest.mark.parametrize(
    ("question", "said"),
    [
        (None, ANSWER),
        ("?", ANSWER),
        (ASKED, ANSWER),
        (ASKED, "A time when I had to solve a difficult problem at work was when we moved."),
        (ASKED, f"{ANSWER} So that was a time when I had to solve a difficult problem at work."),
        ("What is your greatest strength?", "My greatest strength is patience."),
        ("Which team would you join, sales or customer service?", "Customer service."),
        ("What's your favourite language?", "Python. That's my favourite language."),
    ],
)
def test_answer_that_borrows_the_questions_words_is_not_taken_for_it(question, said):
    assert find_question(timed(said), question) is None

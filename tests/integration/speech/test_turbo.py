import pytest

from benchmarks.speech import scenes
from benchmarks.speech.sentences import recordings, sentences
from tests.support.recordings import recording
from tests.support.sounds import RATE, read, write
from vivavoce_speech.settings import TURBO

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def turbo(speech_analyzer):
    return speech_analyzer(speech_model=TURBO)


def test_turbo_punctuates_speech_that_starts_in_mid_sentence(turbo, tmp_path):
    mid_sentence = read(recording("meetings/ami_trn03.ogg"))[17 * RATE :]
    text = turbo(write(tmp_path / "a.wav", mid_sentence), "en").text
    assert "Java thing" in text
    assert "Well, at the moment" in text
    assert "," in text
    assert "." in text


def test_turbo_keeps_a_sentence_that_its_likeliest_text_leaves_out(turbo, tmp_path):
    recording("languages/de/common_voice_de_17337456.mp3")  # Skips if the recordings are absent.
    answer = read(recordings("de", "clean", tmp_path)[0].path)
    text = turbo(write(tmp_path / "a.wav", answer[: 30 * RATE]), "de").text
    assert "Ärmel" in text
    assert "Überschrift" in text


@pytest.mark.parametrize(
    ("language", "clip", "words"),
    [
        ("tr", 21318155, "her yıl biraz daha"),  # With silence as padding, it is Icelandic.
        ("tr", 20310931, "başbakanı oldu"),  # The hesitant draft adds fillers after it.
        ("id", 20954110, "di kamarnya"),  # The small model takes it for Hindi.
    ],
)
def test_turbo_writes_one_read_sentence_in_its_language_with_no_fillers(
    turbo, language, clip, words
):
    result = turbo(recording(f"languages/{language}/common_voice_{language}_{clip}.mp3"), language)
    assert words in result.text
    assert result.language == language
    assert not result.fillers


def test_turbo_does_not_repeat_the_last_sentence_of_a_window(turbo, tmp_path):
    recording("languages/id/common_voice_id_20954110.mp3")  # Skips if the recordings are absent.
    text = turbo(recordings("id", "clean", tmp_path)[0].path, "id").text
    assert text.count("rumahnya sendiri") == 1


def test_voice_that_cannot_be_made_out_gets_no_subtitle_credit(turbo, tmp_path):
    garbled = scenes.at_speed(read(recording("video/hdtf_2.mp4"))[:90_000], 2).sound
    result = turbo(write(tmp_path / "garbled.wav", garbled), "tr")
    assert "zlediğiniz" not in result.text
    assert "low_confidence" in result.flags


@pytest.mark.parametrize(
    ("number", "background"), [(3, scenes.music), (4, scenes.music), (4, scenes.murmur)]
)
def test_turbo_writes_nothing_over_a_background_after_the_answer(
    turbo, tmp_path, number, background
):
    recording("meetings")  # Skips if the recordings are absent.
    clip = sentences("tr")[6 * number]
    scene = scenes.followed_by(read(clip.path), background(8, number), -6 * (number % 3))
    result = turbo(write(tmp_path / "a.wav", scene.sound), "tr")
    assert result.text == clip.reference
    assert (result.pauses, result.fillers) == ([], [])

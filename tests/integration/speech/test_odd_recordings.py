import pytest

from benchmarks.speech.scoring import normalized
from tests.support import synthetic
from tests.support.marks import heavy
from tests.support.recordings import recording
from tests.support.sounds import SAMPLE
from vivavoce_common.analyzer import JobError

SOURCE, SECONDS = SAMPLE / "answer-3.mp4", 5


@pytest.fixture(scope="module")
def clean(analyze, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    return analyze(synthetic.encode(SOURCE, folder / "clean.mp4", SECONDS))


def assert_same_words(result, clean, delay=0.0):
    assert normalized(result.text) == normalized(clean.text)
    assert [word.start - delay for word in result.words] == pytest.approx(
        [word.start for word in clean.words], abs=0.15
    )


@pytest.mark.parametrize(
    "form",
    [
        synthetic.browser_webm,
        synthetic.one_channel,
        synthetic.opposite_phase,
        synthetic.eight_khz,
        # These differ only to the reader, which has tests of its own.
        *heavy(synthetic.fragmented_mp4, synthetic.resolution_change, synthetic.hevc),
        *heavy(synthetic.audio_alone, synthetic.cover_art),
        *heavy(synthetic.wrong_extension, synthetic.no_extension),
    ],
)
def test_odd_recording_gives_the_result_of_a_clean_one(analyze, clean, tmp_path, form):
    result = analyze(form(SOURCE, tmp_path, SECONDS))
    assert_same_words(result, clean)
    assert result.flags == []
    assert result.duration_seconds == pytest.approx(SECONDS, abs=0.15)
    assert result.loudness.lufs == pytest.approx(clean.loudness.lufs, abs=1)
    assert result.pitch.median_hz == pytest.approx(clean.pitch.median_hz, rel=0.03)


def test_late_audio_is_timed_from_the_start_of_the_picture(analyze, clean, tmp_path):
    result = analyze(synthetic.late_audio(SOURCE, tmp_path, SECONDS))
    assert_same_words(result, clean, synthetic.LATE_AUDIO_SECONDS)


def test_cut_off_upload_gives_what_is_there(analyze, clean, tmp_path):
    result = analyze(synthetic.cut_off(SOURCE, tmp_path, SECONDS))
    assert "truncated" in result.flags
    assert normalized(result.text)[:4] == normalized(clean.text)[:4]
    assert result.words[-1].end <= result.duration_seconds < SECONDS - 1


def test_video_alone_has_nothing_to_measure(analyze, tmp_path):
    result = analyze(synthetic.video_alone(SOURCE, tmp_path, 1))
    assert (result.measurable, result.reason, result.loudness) == (False, "no_audio", None)
    assert result.duration_seconds == pytest.approx(1, abs=0.1)


def test_web_page_is_refused_as_not_media(analyze, tmp_path):
    (page := tmp_path / "answer.mp4").write_text("<html>Sign in</html>")
    with pytest.raises(JobError, match="not_media"):
        analyze(page)


def test_real_browser_recording_is_timed_by_its_packets(analyze):
    result = analyze(recording("video/mediarecorder_chrome57.webm"))
    assert result.duration_seconds == pytest.approx(7.61, abs=0.1)
    assert (result.reason, result.flags) == ("no_speech", [])

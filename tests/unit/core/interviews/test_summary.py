from vivavoce_orchestrator.core.interviews.rules.summary import Measures, summarize


def test_longer_answers_weigh_more_and_unmeasured_ones_weigh_nothing():
    short = Measures(
        duration_seconds=10, speaking_seconds=10, words_per_minute=200, face_visible_ratio=0
    )
    long = Measures(
        duration_seconds=30, speaking_seconds=30, words_per_minute=100, face_visible_ratio=1
    )
    summary = summarize([short, long, Measures(duration_seconds=600)], completed_videos=3)
    assert (summary.speaking_seconds, summary.words_per_minute) == (40, 125)
    assert summary.face_visible_ratio == 0.75


def test_what_no_answer_measured_is_null():
    summary = summarize([Measures()], completed_videos=0)
    assert summary.model_dump(exclude_none=True) == {"videos": 1, "completedVideos": 0, "flags": []}

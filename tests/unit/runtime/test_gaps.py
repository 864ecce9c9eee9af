"""Where the reader finds a gap or a turn, and where it must not."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from tests.damage import clips
from tests.damage.clips import CONTAINERS, Container
from tests.support import sounds
from tests.support.readings import heard, moving, seen, speechlike
from tests.support.recordings import recording
from vivavoce_common.contracts.results import Result
from vivavoce_common.media.container import open_recording
from vivavoce_common.media.coverage import Coverage
from vivavoce_common.media.video import sample_frames

CLIP = moving(6)
both_codecs = pytest.mark.parametrize("form", ["mp4", "live_webm"])


@pytest.fixture
def store(tmp_path):
    """Gives `store(form, pictures=, sound=, lose=)`, where `lose(kind, time)` drops a packet."""

    def stored(form, lose=lambda _kind, _time: False, **changes):
        container = CONTAINERS.get(form) if isinstance(form, str) else form
        clip = replace(CLIP, **changes) if changes else CLIP
        tracks = [
            replace(track, packets=[p for p in track.packets if not lose(track.kind, p.shown)])
            for track in clips.tracks_of(clip, container.video, container.audio)
        ]
        return clips.mux(tracks, container, tmp_path / "recording")

    return stored


def near(*spans, within=0.15):
    return [pytest.approx(span, abs=within) for span in spans]


def frozen(start, end, pictures=CLIP.pictures):
    held = pictures[round(start * clips.FPS)][1]
    return [(time, held if start <= time < end else planes) for time, planes in pictures]


@pytest.mark.parametrize("form", ["mp4", "fragmented_mp4", "live_webm", "ts"])
@pytest.mark.parametrize("span", [(0, 2), (1.5, 4.2), (3, 6)], ids=["late", "stalls", "ends"])
def test_a_camera_that_sends_nothing_is_a_gap_in_the_picture_alone(store, form, span):
    path = store(form, pictures=[p for p in CLIP.pictures if not span[0] <= p[0] < span[1]])
    picture = seen(path)
    assert (picture.gaps, picture.causes, picture.flags) == (near(span), ["missing"], ["gaps"])
    assert picture.result.observed_seconds == pytest.approx(6 - span[1] + span[0], abs=0.15)
    assert heard(path).flags == []


@both_codecs
@pytest.mark.parametrize("span", [(0, 2), (1.5, 4.2), (3, 6)])
@pytest.mark.parametrize("light", [1, 0.25])
def test_a_repeated_picture_is_frozen(store, form, span, light):
    dimmed = CLIP.with_planes(lambda p: [(p[0] * light).astype(np.uint8), *p[1:]])
    picture = seen(store(form, pictures=frozen(*span, dimmed.pictures)))
    assert (picture.gaps, picture.causes) == (near(span, within=0.3), ["frozen"])
    assert not any(f.repeated for f in picture.frames if not span[0] <= f.time <= span[1])
    assert sum(frame.repeated for frame in picture.frames) > 10


def test_a_freeze_is_found_while_the_encoder_still_sharpens_it(store):
    busy = clips.film(recording("video/hdtf_2.mp4"), 6).pictures
    pictures = frozen(2.64, 4.36, busy)
    assert seen(store("mkv", pictures=pictures)).gaps == near((2.64, 4.36))


@pytest.mark.parametrize("sound_seconds", [3.3, 5], ids=["recording_ends", "camera_ends"])
def test_a_short_freeze_is_found_where_the_picture_ends_in_it(store, sound_seconds):
    busy = clips.film(recording("video/hdtf_2.mp4"), 3.3).pictures
    path = store("mp4", pictures=frozen(1.7, 3.3, busy), sound=sounds.silence(sound_seconds))
    picture = seen(path)
    assert (picture.gaps[:1], picture.causes[0]) == (near((1.7, 3.3)), "frozen")


def with_noise():
    noise = np.random.default_rng(1)
    still = replace(CLIP, pictures=frozen(0, 6))
    return still.with_planes(
        lambda p: [noise.normal(p[0], 4).clip(0, 255).astype(np.uint8), *p[1:]]
    ).pictures


def with_a_live_tile():
    screen = moving(1 / clips.FPS, size=(360, 640)).pictures[0][1]

    def share(planes):
        luma = screen[0].copy()
        luma[-24:, -24:] = planes[0][:24, :24]
        return [luma, *screen[1:]]

    return moving(6, speed=5).with_planes(share).pictures


def in_a_dark_room():
    person = clips.film(sounds.SAMPLE / "answer-1.mp4", 4)
    dimmed = (16 + (np.arange(256) - 16).clip(0) * 0.15).astype(np.uint8)
    return person.with_planes(lambda p: [dimmed[p[0]], *p[1:]]).pictures


STILL_LIVES = {
    "sensor_noise": with_noise,
    "slow_drift": lambda: moving(6, speed=0.5).pictures,
    "shared_screen": with_a_live_tile,
    "one_frame_a_second": lambda: CLIP.pictures[::25],
    "one_frame_in_two_seconds": lambda: CLIP.pictures[::50],
    "rate_falls_midway": lambda: CLIP.pictures[:50] + CLIP.pictures[50::25],
    "padded_rate": lambda: [(t, CLIP.pictures[int(t) * 25][1]) for t, _ in CLIP.pictures],
}


@both_codecs
@pytest.mark.parametrize("name", STILL_LIVES)
def test_a_still_scene_or_a_low_rate_is_no_gap(store, form, name):
    assert seen(store(form, pictures=STILL_LIVES[name]())).flags == []


def test_a_person_in_a_dark_room_is_not_frozen(store):
    path = store("live_webm", pictures=in_a_dark_room(), sound=CLIP.sound[: 4 * sounds.RATE])
    assert seen(path).flags == []


def blacked_out(start, end, level=16, noise=0):
    chance = np.random.default_rng(1)

    def black(luma, *colour):
        return [chance.normal(level, noise, luma.shape).clip(0, 255).astype(np.uint8), *colour]

    return [(time, black(*p) if start <= time < end else p) for time, p in CLIP.pictures]


@both_codecs
@pytest.mark.parametrize("span", [(2, 2.4), (4, 6), (0, 6)])
@pytest.mark.parametrize("black", [{}, {"level": 22, "noise": 4}], ids=["off", "covered_lens"])
def test_a_black_picture_is_a_gap(store, form, span, black):
    picture = seen(store(form, pictures=blacked_out(*span, **black)))
    assert (picture.gaps, picture.causes) == (near(span), ["black"])
    assert not any(span[0] + 0.05 < time < span[1] - 0.05 for time in picture.times)


@pytest.mark.parametrize("span", [(0, 0.5), (2, 2.1)], ids=["camera_opens", "a_frame_or_two"])
def test_an_instant_of_black_is_no_gap(store, span):
    assert seen(store("mp4", pictures=blacked_out(*span))).flags == []


def test_a_very_dim_scene_is_not_black(store):
    dim = CLIP.with_planes(lambda p: [16 + p[0] // 8, *p[1:]])
    assert seen(store("mp4", pictures=dim.pictures)).flags == []


@pytest.mark.parametrize("form", ["mkv", "ts", "fragmented_mp4"])
def test_reordered_frames_at_a_low_rate_are_all_kept(store, form):
    picture = seen(store(form, pictures=moving(6, speed=1).pictures[::20]))
    assert (len(picture.frames), picture.flags) == (8, [])


@pytest.mark.parametrize("form", ["mp4", "live_webm", "ts", "mkv"])
@pytest.mark.parametrize("kinds", [("video", "audio"), ("video",)])
def test_lost_packets_are_a_gap_until_the_next_keyframe(store, form, kinds):
    path = store(form, lose=lambda kind, time: kind in kinds and 1.7 <= time < 2.4)
    picture, sound = seen(path), heard(path)
    assert picture.gaps == near((1.65, 3), within=0.25)
    assert sound.gaps == (near((1.7, 2.4)) if "audio" in kinds else [])


@both_codecs
def test_a_recorder_that_paused_is_a_gap_no_longer_than_the_pause(store, form):
    slow = moving(6, speed=5).pictures
    pictures = [picture for picture in slow if not 1.2 <= picture[0] < 3.1]
    path = store(form, lambda kind, t: kind == "audio" and 1.2 <= t < 3.1, pictures=pictures)
    assert seen(path).gaps == near((1.2, 3.1))


def test_a_smear_that_no_keyframe_ends_is_a_gap_to_the_end(store):
    picture = seen(store("mp4", lose=lambda kind, time: kind == "video" and 4.9 <= time < 5.2))
    assert picture.gaps == near((4.85, 6), within=0.25)
    assert picture.times[-1] < 5


@pytest.mark.parametrize("form", ["live_webm", "webm", "mkv", "ts", "safari_mp4", "fragmented_mp4"])
def test_a_lost_chunk_is_a_gap_in_both_and_the_rest_keeps_its_time(store, form):
    path = store(form)
    expected = {round(frame.time, 1): frame.planes[0] for frame in seen(path).frames[::3]}
    data = path.read_bytes()
    path.write_bytes(data[: len(data) * 40 // 100] + data[len(data) * 60 // 100 :])
    picture, sound = seen(path), heard(path)
    assert picture.flags == sound.flags == ["gaps"]
    assert picture.duration == pytest.approx(6, abs=0.1)
    for [(start, end)] in (picture.gaps, sound.gaps):
        assert 1 < start < 2.8 < 3.2 < end < 5.1
    start, end = sound.gaps[0]
    assert not sound.samples[round((start + 0.01) * 16_000) : round((end - 0.01) * 16_000)].any()
    last = picture.frames[-3]
    assert np.array_equal(last.planes[0], expected[round(last.time, 1)])


@both_codecs
@pytest.mark.parametrize("span", [(0, 2), (2, 2.6), (4, 6)], ids=["late", "hole", "ends"])
def test_missing_sound_is_a_gap_in_the_sound_alone(store, form, span):
    path = store(form, lose=lambda kind, time: kind == "audio" and span[0] - 0.05 <= time < span[1])
    assert heard(path).gaps == near(span)
    assert seen(path).flags == []


@both_codecs
def test_a_muted_pause_and_a_noise_gate_are_no_gaps(store, form):
    gated = np.where(np.abs(sound := speechlike(6)) < 0.01, 0, sound)
    gated[2 * sounds.RATE : 5 * sounds.RATE] = 0
    assert heard(store(form, sound=gated)).flags == []


def test_opus_that_sends_few_packets_in_a_pause_has_no_gap(store):
    sound = np.concatenate([sounds.tone(300, 1), sounds.noise(4, 0.002), sounds.tone(300, 1)])
    packets = itertools.count()

    def in_the_pause(kind, time):
        return kind == "audio" and 1.2 < time < 4.95 and next(packets) % 20 > 0

    reading = heard(store("live_webm", lose=in_the_pause, sound=sound))
    assert reading.flags == []
    assert np.flatnonzero(np.abs(reading.samples[32_000:]) > 0.1)[0] / 16_000 == pytest.approx(
        3, abs=0.12
    )


def test_hevc_smear_is_a_gap_too(store):
    hevc = Container("matroska", "hevc", "aac")
    path = store(hevc, lose=lambda kind, time: kind == "video" and 1.7 <= time < 2.4)
    [(start, end)] = seen(path).gaps
    assert 1.3 < start < 1.9 < 2.8 < end < 3.2


def test_chromes_own_stalls_are_gaps_and_its_jitter_is_not():
    laggy, steady = (recording(f"video/mediarecorder_chrome{n}.webm") for n in (52, 57))
    assert seen(laggy).gaps == near((12, 13.1), (16.9, 20.2), (26.5, 50.5))
    assert heard(laggy).flags == heard(steady).flags == seen(steady).flags == []


def marked(planes):
    """White along the top, which stands in for an upright face."""
    luma = planes[0] // 2
    luma[:16] = 255
    return [luma, *planes[1:]]


def is_upright(frame):
    rows, columns = frame.planes[0].shape
    x, y = frame.orientation @ (0, -0.46)
    return float(frame.planes[0][round((0.5 + y) * rows), round((0.5 + x) * columns)] > 220)


def turned(quarters):
    square = moving(3, size=(96, 96), speed=2).with_planes(marked)
    return square.with_planes(lambda planes: [np.rot90(p, quarters) for p in planes]).pictures


@pytest.mark.parametrize("quarters", range(4))
def test_an_untagged_picture_is_turned_until_the_face_is_upright(store, quarters):
    picture = seen(store("mp4", pictures=turned(quarters), sound=CLIP.sound[:48_000]), is_upright)
    assert all(map(is_upright, picture.frames))
    assert picture.flags == (["rotated"] if quarters else [])


def test_a_phone_that_is_turned_midway_is_followed(store):
    pictures = turned(0)[:40] + turned(1)[40:]
    picture = seen(store("mp4", pictures=pictures, sound=CLIP.sound[:48_000]), is_upright)
    assert all(map(is_upright, picture.frames))
    assert picture.flags == ["rotated"]


def test_a_picture_with_no_face_is_not_turned_and_seldom_scored(store):
    scored = []
    picture = seen(store("mp4"), lambda frame: scored.append(frame.time) or 0.3)
    assert picture.flags == []
    assert len(set(scored)) <= 5


def test_a_second_pass_starts_afresh(store):
    with open_recording(store("live_webm", pictures=frozen(1, 3))) as opened:
        first = [frame.time for frame in sample_frames(opened, 15)], opened.picture.gaps
        next(sample_frames(opened, 15))
        assert opened.picture.gaps == []
        assert ([frame.time for frame in sample_frames(opened, 15)], opened.picture.gaps) == first


def test_gaps_come_in_order_and_never_overlap():
    coverage, result = Coverage(10, truncated=True), Result(measurable=True, flags=["dark"])
    for gap in [(8, 12, "missing"), (1, 3, "frozen"), (2, 4, "missing"), (4.1, 5, "missing")]:
        coverage.add_gap(*gap)
    coverage.fill(result)
    found = [(gap.start, gap.end, gap.cause) for gap in result.gaps]
    assert found == [(1, 3, "frozen"), (3, 5, "missing"), (8, 10, "missing")]
    assert (result.duration_seconds, result.observed_seconds) == (10, 4)
    assert result.flags == ["dark", "truncated", "gaps"]

"""Takes, sound tracks, edit lists and the clock: what the reader makes of a file's packets."""

import base64
import io
import re
import struct
from dataclasses import replace

import av
import numpy as np
import pytest

from tests.damage import clips
from tests.damage.clips import CONTAINERS, Container
from tests.support import sounds
from tests.support.readings import heard, moving, seen, speechlike
from vivavoce_common.analyzer import JobError
from vivavoce_common.media.audio import read_audio
from vivavoce_common.media.container import open_recording
from vivavoce_common.media.signatures import known_fault, why_not_media

FORMS = CONTAINERS | {
    "index_last": Container("mp4", "h264", "aac"),
    "flv": Container("flv", "h264", "aac"),
    "hevc_ts": Container("mpegts", "hevc", "mp2"),
}
CLIP = moving(4)


def stored(tmp_path, form, clip=CLIP):
    return clips.store(clip, FORMS[form], tmp_path / "part").read_bytes()


def write(tmp_path, *parts):
    (path := tmp_path / "recording").write_bytes(b"".join(parts))
    return path


def pitch_at(sound, seconds):
    spectrum = np.abs(np.fft.rfft(sound[seconds * sounds.RATE :][: sounds.RATE // 2]))
    return 2 * int(spectrum.argmax())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *((form, form) for form in FORMS),
        ("live_webm", "mkv"),
        ("safari_mp4", "live_webm"),
        ("ts", "hevc_ts"),
        ("hevc_ts", "ts"),
    ],
)
def test_joined_takes_are_read_in_order_on_one_clock(tmp_path, first, second):
    other = moving(2, size=(48, 128), hertz=700)
    path = write(tmp_path, stored(tmp_path, first), stored(tmp_path, second, other))
    picture, sound = seen(path), heard(path)
    assert picture.duration == pytest.approx(6, abs=0.2)
    assert picture.flags == sound.flags == []
    assert picture.times == sorted(picture.times)
    assert len(picture.times) == pytest.approx(6 * 15, abs=3)
    turn = next(frame for frame in picture.frames if frame.planes[0].shape == (48, 128))
    assert turn.time == pytest.approx(4, abs=0.15)
    assert [pitch_at(sound.samples, at) for at in (1, 3, 5)] == [300, 300, 700]


@pytest.mark.parametrize(
    ("container", "codec"),
    [("wav", "pcm_s16le"), ("ogg", "opus"), ("flac", "flac"), ("adts", "aac"), ("mp3", "mp3")],
)
def test_joined_sound_files_are_read_in_order(tmp_path, container, codec):
    def take(hertz):
        track = clips.encode_sound(sounds.tone(hertz, 2), codec)
        return clips.mux([track], Container(container, "", codec), tmp_path / "part").read_bytes()

    sound = heard(write(tmp_path, take(300), take(500), take(700)))
    assert (sound.duration, sound.flags) == (pytest.approx(6, abs=0.2), [])
    assert [pitch_at(sound.samples, at) for at in (1, 3, 5)] == [300, 500, 700]


@pytest.mark.parametrize("form", ["live_webm", "ts"])
def test_the_same_take_twice_is_two_takes(tmp_path, form):
    picture = seen(write(tmp_path, *[stored(tmp_path, form)] * 2))
    assert (picture.duration, picture.flags) == (pytest.approx(8, abs=0.2), [])


def test_a_take_that_was_cut_off_is_followed_by_the_next(tmp_path):
    first, second = (
        stored(tmp_path, "live_webm"),
        stored(tmp_path, "live_webm", moving(2, hertz=700)),
    )
    sound = heard(write(tmp_path, first[: len(first) * 6 // 10], second))
    assert 3.5 < sound.duration < 5
    assert "truncated" in sound.flags
    assert pitch_at(sound.samples, 3) == 700


def test_a_take_with_no_picture_is_a_gap_in_the_picture_alone(tmp_path):
    sound_alone = clips.tracks_of(CLIP, "vp8", "opus")[1:]
    first = clips.mux(sound_alone, FORMS["live_webm"], tmp_path / "part").read_bytes()
    path = write(tmp_path, first, stored(tmp_path, "live_webm"))
    assert seen(path).gaps == [pytest.approx((0, 4), abs=0.1)]
    assert heard(path).gaps == []


def test_a_recording_attached_to_another_is_no_take(tmp_path):
    path = tmp_path / "attached.mkv"
    with av.open(io.BytesIO(stored(tmp_path, "mkv"))) as source, av.open(path, "w") as output:
        stream = output.add_stream_from_template(source.streams.audio[0])
        output.add_attachment("other.webm", "video/webm", stored(tmp_path, "webm"))
        for packet in source.demux(audio=0):
            packet.stream = stream
            output.mux([packet] * bool(packet.size))
    assert heard(path).duration == pytest.approx(4, abs=0.1)


def test_an_upload_that_started_again_is_read_once(tmp_path):
    whole = stored(tmp_path, "live_webm")
    picture = seen(write(tmp_path, whole[: len(whole) // 3], whole))
    assert (picture.duration, picture.flags) == (pytest.approx(4, abs=0.1), [])


def clusters(tmp_path):
    head, *rest = re.split(b"(?=\x1f\x43\xb6\x75)", stored(tmp_path, "live_webm"))
    return head, rest


def test_a_chunk_that_was_stored_twice_is_read_once(tmp_path):
    head, chunks = clusters(tmp_path)
    expected = heard(write(tmp_path, head, *chunks)).samples
    path = write(tmp_path, head, *chunks[:5], *chunks[2:])
    assert np.array_equal(heard(path).samples, expected)
    assert seen(path).flags == []


@pytest.mark.parametrize(
    ("order", "gap"), [((0, 1, 3, 2, 4, 5), (1.4, 2)), ((0, 1, 2, 5, 3, 4), (2, 3.4))]
)
def test_a_chunk_out_of_its_turn_is_a_gap_and_moves_nothing(tmp_path, order, gap):
    head, chunks = clusters(tmp_path)
    sound = heard(write(tmp_path, head, *(chunks[number] for number in order)))
    assert sound.duration == pytest.approx(4, abs=0.1)
    assert sound.gaps == [pytest.approx(gap, abs=0.1)]


def test_a_take_whose_header_was_lost_still_follows_the_first(tmp_path):
    _, *second = re.split(
        b"(?=\x1f\x43\xb6\x75)", stored(tmp_path, "live_webm", moving(2, hertz=700))
    )
    sound = heard(write(tmp_path, stored(tmp_path, "live_webm"), *second))
    assert (sound.duration, sound.gaps) == (pytest.approx(6, abs=0.1), [])
    assert pitch_at(sound.samples, 5) == 700


def test_an_mpeg_take_whose_clock_starts_hours_later_follows_at_once(tmp_path):
    later = [
        replace(track, packets=[packet.moved(30_000) for packet in track.packets])
        for track in clips.tracks_of(CLIP, "h264", "aac")
    ]
    second = clips.mux(later, FORMS["ts"], tmp_path / "later").read_bytes()
    picture = seen(write(tmp_path, stored(tmp_path, "ts"), second))
    assert (picture.duration, picture.flags) == (pytest.approx(8, abs=0.2), [])


@pytest.mark.parametrize(("start", "length"), [(0, 1.5), (1.4, 2), (2.2, 1.8)])
def test_an_edit_list_leaves_only_what_a_player_shows(tmp_path, start, length):
    steps = np.concatenate([sounds.tone(300 + 200 * second, 1) for second in range(4)])
    data = bytearray(stored(tmp_path, "index_last", replace(CLIP, sound=steps)))
    scales = [struct.unpack(">I", m[1])[0] for m in re.finditer(b"mdhd.{12}(.{4})", data, re.S)]
    (movie,) = struct.unpack_from(">I", data, data.rindex(b"mvhd") + 16)
    for box, scale in zip(list(re.finditer(b"elst.{8}", data, re.S)), scales, strict=True):
        _, skipped = struct.unpack_from(">II", data, box.end())
        edit = round(length * movie), skipped + round(start * scale)
        struct.pack_into(">II", data, box.end(), *edit)
    picture, sound = seen(write(tmp_path, data)), heard(write(tmp_path, data))
    assert picture.duration == pytest.approx(length, abs=0.1)
    assert picture.flags == sound.flags == []
    assert len(sound.samples) / sounds.RATE == pytest.approx(length, abs=0.1)
    assert pitch_at(sound.samples, 0) == 300 + 200 * int(start)
    shown = CLIP.pictures[round(start * clips.FPS)][1][0].astype(int)
    assert np.abs(picture.frames[0].planes[0] - shown).mean() < 15  # Within a frame.


def with_tracks(tmp_path, *tracks):
    encoded = [clips.encode_sound(track, "flac") for track in tracks]
    return clips.mux(encoded, CONTAINERS["mkv"], tmp_path / "tracks.mkv")


VOICE = speechlike(4)


@pytest.mark.parametrize(
    "other",
    [sounds.silence(4), sounds.tone(50, 4, 0.9), sounds.noise(4, 0.3)],
    ids=["silence", "hum", "noise"],
)
def test_the_track_with_speech_is_read_wherever_it_stands(tmp_path, other):
    for tracks in [(VOICE, other), (other, VOICE)]:
        assert np.abs(heard(with_tracks(tmp_path, *tracks)).samples - VOICE).max() < 0.02


def test_a_copy_of_the_speech_on_another_track_is_not_added_as_an_echo(tmp_path):
    sound = heard(with_tracks(tmp_path, VOICE, np.roll(VOICE, 300)))
    assert np.abs(sound.samples - VOICE).max() < 0.02


def test_both_sides_of_a_conversation_are_read(tmp_path):
    asks = np.arange(len(VOICE)) < len(VOICE) // 4
    sound = heard(with_tracks(tmp_path, VOICE * asks, VOICE * ~asks))
    assert np.abs(sound.samples - VOICE).max() < 0.02


def test_an_analyzers_own_ear_chooses_between_tracks_that_both_come_in_bursts(tmp_path):
    def high_notes(samples):
        return (np.diff(np.sign(samples.reshape(-1, 320))) != 0).sum(axis=1) > 30

    high = speechlike(4, hertz=1000)
    with open_recording(with_tracks(tmp_path, VOICE, high)) as recording:
        sound = np.concatenate(list(read_audio(recording, recording.audio, high_notes)))
    assert np.abs(sound - high).max() < 0.02


def refusal(path):
    with pytest.raises(JobError) as raised, open_recording(path):
        pass
    assert raised.value.error.code == "not_media"
    return raised.value.error.message


@pytest.mark.parametrize("lost", [1, 5, 100, 2500])
@pytest.mark.parametrize(
    ("form", "named"),
    [("live_webm", "WebM"), ("mkv", "Matroska"), ("index_last", "MP4"), ("safari_mp4", "MP4")],
)
def test_a_lost_start_is_named(tmp_path, form, named, lost):
    message = refusal(write(tmp_path, stored(tmp_path, form)[lost:]))
    assert re.match(f"The start of this .*{named}.* is missing", message)


def test_an_mp4_whose_index_no_longer_fits_says_that_a_part_was_lost(tmp_path):
    data = stored(tmp_path, "index_last")
    assert "Part of this MP4 file was lost" in refusal(write(tmp_path, data[:5000], data[9000:]))


def test_a_later_chunk_alone_is_named_as_a_lost_start(tmp_path):
    fragments = stored(tmp_path, "safari_mp4")
    assert "start of this MP4" in refusal(
        write(tmp_path, fragments[fragments.index(b"moof") - 4 :])
    )
    assert "start of this WebM" in refusal(write(tmp_path, clusters(tmp_path)[1][3][40:]))


@pytest.mark.parametrize("form", ["live_webm", "index_last", "ts"])
@pytest.mark.parametrize("line_end", [b"\r\n", b"\n"])
def test_a_multipart_wrapper_is_named(tmp_path, form, line_end):
    lines = [b"------b0", b'Content-Disposition: form-data; name="file"', b""]
    body = line_end.join([*lines, stored(tmp_path, form), b"------b0--"])
    assert "multipart wrapper" in refusal(write(tmp_path, body))


@pytest.mark.parametrize("form", ["live_webm", "index_last"])
@pytest.mark.parametrize("prefix", [b"", b"data:video/webm;base64,"])
def test_base64_is_named(tmp_path, form, prefix):
    assert "base64" in why_not_media(prefix + base64.b64encode(stored(tmp_path, form)))


def test_other_bytes_are_not_taken_for_the_remains_of_a_recording():
    for seed in range(5):
        assert known_fault(b"PK" + np.random.default_rng(seed).bytes(2**20)) is None

"""A clip re-encoded into each odd form in which candidates' recordings arrive.

Every form is `form(source, folder, seconds=None) -> Path`, and keeps the source's timing unless it
says otherwise. Sources must be upright and have both video and audio.
"""

import contextlib
import functools
import itertools
import os
import random
import tempfile
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import psutil

LATE_AUDIO_SECONDS = 1.5
CUT_OFF_SHARE = 0.6

_MILLISECOND = Fraction(1, 1000)
_FAST = {
    "libx264": {"preset": "ultrafast", "crf": "20"},
    "libx265": {"preset": "ultrafast", "crf": "20", "x265-params": "log-level=none"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8", "crf": "10", "b": "4M"},
    "libsvtav1": {"preset": "12", "crf": "25", "svtav1-params": "lp=1"},
}
_LIVE_WEBM = {"live": "1"}
_FRAGMENTS = {"movflags": "empty_moov+delay_moov+default_base_moof", "frag_duration": "500000"}

os.environ.setdefault("SVT_LOG", "1")


def browser_webm(source, folder, seconds=None):
    """VP8 and Opus with no duration or index, and with frames dropped and jittered."""
    chance = random.Random(15)

    def uneven(frames):
        for time, frame in frames:
            if time == 0 or chance.random() > 0.2:
                yield time + (time and chance.uniform(-0.008, 0.008)), frame

    options = {"video": "libvpx", "audio": "libopus", "rate": 48000, "muxer": _LIVE_WEBM}
    return encode(source, folder / "browser.webm", seconds, edit_video=uneven, **options)


def fragmented_mp4(source, folder, seconds=None):
    return encode(source, folder / "fragmented.mp4", seconds, muxer=_FRAGMENTS)


def rotated(source, folder, seconds=None, degrees=90):
    """Stored on its side as a phone does, to be turned `degrees` anticlockwise for display."""
    turn = each_picture(lambda pixels: np.rot90(pixels, -degrees // 90))
    target = folder / f"rotated{degrees}.mp4"
    return encode(source, target, seconds, edit_video=turn, rotation=degrees)


def hevc(source, folder, seconds=None):
    return encode(source, folder / "hevc.mp4", seconds, video="libx265")


def ten_bit(source, folder, seconds=None):
    return encode(source, folder / "ten_bit.mp4", seconds, video="libx265", pixels="yuv420p10le")


def av1(source, folder, seconds=None):
    return encode(source, folder / "av1.mp4", seconds, video="libsvtav1")


def portrait(source, folder, seconds=None):
    """The middle of the picture, 9 wide by 16 high."""

    def crop(pixels):
        height, width, _ = pixels.shape
        margin = max(0, width - height * 9 // 16) // 2
        return pixels[:, margin : width - margin]

    return encode(source, folder / "portrait.mp4", seconds, edit_video=each_picture(crop))


def four_k(source, folder, seconds=None):
    """2160 lines high. The slowest form, so pass `seconds`."""

    def enlarge(frames):
        return ((time, _scaled(frame, 2160 / frame.height)) for time, frame in frames)

    return encode(source, folder / "four_k.mp4", seconds, edit_video=enlarge)


def resolution_change(source, folder, seconds=None):
    """A WebM whose picture halves midway, as a browser's does when its machine is busy."""
    with av.open(source) as container:
        midway = min(seconds or np.inf, container.duration / av.time_base) / 2

    def shrink(frames):
        return ((time, _scaled(frame, 1 if time < midway else 0.5)) for time, frame in frames)

    options = {"video": "libvpx", "audio": "libopus", "rate": 48000}
    return encode(source, folder / "resolution_change.webm", seconds, edit_video=shrink, **options)


def late_audio(source, folder, seconds=None):
    """All of the sound, starting `LATE_AUDIO_SECONDS` after the picture."""
    return encode(source, folder / "late_audio.mkv", seconds, audio_delay=LATE_AUDIO_SECONDS)


def one_channel(source, folder, seconds=None):
    """Stereo, silent on the left."""
    return encode(source, folder / "one_channel.mp4", seconds, gains=(0, 1))


def opposite_phase(source, folder, seconds=None):
    """Stereo whose channels cancel when they are mixed."""
    return encode(source, folder / "opposite_phase.mp4", seconds, gains=(1, -1))


def eight_khz(source, folder, seconds=None):
    return encode(source, folder / "eight_khz.mp4", seconds, rate=8000)


def audio_alone(source, folder, seconds=None):
    return encode(source, folder / "audio_alone.m4a", seconds, video=None)


def cover_art(source, folder, seconds=None):
    """An MP3 with the clip's first frame as its cover."""
    options = {"video": "mjpeg", "pixels": "yuvj420p", "audio": "libmp3lame", "cover": True}
    return encode(source, folder / "cover_art.mp3", seconds, **options)


def video_alone(source, folder, seconds=None):
    return encode(source, folder / "video_alone.mp4", seconds, audio=None)


def wrong_extension(source, folder, seconds=None):
    return encode(source, folder / "answer.mp4", seconds).rename(folder / "answer.jpg")


def no_extension(source, folder, seconds=None):
    return encode(source, folder / "answer.mp4", seconds).rename(folder / "answer")


def cut_off(source, folder, seconds=None):
    """An MP4 with its index first, ending after `CUT_OFF_SHARE` of its bytes."""
    return cut(encode(source, folder / "cut_off.mp4", seconds, muxer={"movflags": "faststart"}))


def cut(path, share=CUT_OFF_SHARE):
    """Shorten a file of your own in place, as a broken upload does."""
    os.truncate(path, int(path.stat().st_size * share))
    return path


def encode(
    source,
    target,
    seconds=None,
    *,
    video="libx264",
    pixels="yuv420p",
    edit_video=iter,
    rotation=0,
    cover=False,
    audio="aac",
    rate=44100,
    gains=(1,),
    audio_delay=0,
    muxer=None,
):
    """Re-encode. `edit_video` maps an iterator of (time, frame) to another."""
    with av.open(target, "w", options=muxer) as output:
        tracks = []
        if video:
            frames = edit_video(_read_video(source, seconds))
            frames = itertools.islice(frames, 1) if cover else frames
            tracks.append(_encode_video(output, frames, video, pixels, rotation, cover))
        if audio:
            samples = np.outer(gains, _read_audio(source, seconds, rate)).astype(np.float32)
            tracks.append(_encode_audio(output, samples, audio, rate, audio_delay))
        packets = itertools.chain(*tracks)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return target


def pattern(target, seconds=2.0, size=(160, 120), fps=25):
    """A clip that needs no recording: a white top left corner, moving noise, and a 440 Hz tone."""
    width, height = size
    noise = np.random.default_rng(4).integers(0, 128, (height, width, 3), np.uint8)

    def frames():
        for index in range(round(seconds * fps)):
            picture = np.roll(noise, index, axis=1)
            picture[: height // 4, : width // 4] = 255
            yield index / fps, av.VideoFrame.from_ndarray(picture, format="rgb24")

    tone = 0.3 * np.sin(2 * np.pi * 440 * np.arange(int(seconds * 16000)) / 16000)
    with av.open(target, "w") as output:
        packets = _encode_video(output, frames(), "libx264", "yuv420p", 0, cover=False)
        packets += _encode_audio(output, tone[None].astype(np.float32), "aac", 16000, 0)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return target


@functools.cache
def tiny_video():
    """The bytes of a real MP4 of a few kilobytes, with no face and no speech."""
    with tempfile.TemporaryDirectory() as folder:
        return pattern(Path(folder, "tiny.mp4"), 0.5, (32, 32), fps=10).read_bytes()


def each_picture(edit):
    def edit_all(frames):
        for time, frame in frames:
            pixels = np.ascontiguousarray(edit(frame.to_ndarray(format="rgb24")))
            yield time, av.VideoFrame.from_ndarray(pixels, format="rgb24")

    return edit_all


def _scaled(frame, factor):
    return frame.reformat(round(frame.width * factor), round(frame.height * factor))


def _read_video(source, seconds):
    with av.open(source) as container:
        for frame in container.decode(video=0):
            if seconds and frame.time >= seconds:
                return
            yield frame.time, frame


def _read_audio(source, seconds, rate):
    resampler = av.AudioResampler("flt", "mono", rate)
    with av.open(source) as container:
        frames = itertools.chain(container.decode(audio=0), [None])
        pieces = [out.to_ndarray()[0] for frame in frames for out in resampler.resample(frame)]
    return np.concatenate(pieces)[: seconds and int(seconds * rate)]


def _encode_video(output, frames, codec, pixels, rotation, cover):
    """An encoder holds one picture size, so each run of one size gets its own."""
    stream = output.add_stream(codec, rate=30, options=_FAST.get(codec))
    if rotation:
        stream.set_display_rotation(rotation)
    if cover:
        stream.disposition = av.stream.Disposition.attached_pic
    packets = []
    for (width, height), run in itertools.groupby(frames, lambda f: (f[1].width, f[1].height)):
        encoder = av.CodecContext.create(codec, "w") if packets else stream.codec_context
        encoder.width, encoder.height = width // 2 * 2, height // 2 * 2
        encoder.pix_fmt, encoder.time_base, encoder.thread_count = pixels, _MILLISECOND, 1
        encoder.options = dict(_FAST.get(codec, {}))
        encoder.open()
        _leave_real_time()
        for time, frame in run:
            frame.pts, frame.time_base = round(time * 1000), _MILLISECOND
            frame.pict_type = av.video.frame.PictureType.NONE
            packets += encoder.encode(frame)
        packets += encoder.encode(None)
    for packet in packets:
        packet.stream, packet.time_base = stream, _MILLISECOND
    return packets


def _leave_real_time():
    """As root, SVT-AV1 gives its caller real-time priority, and every later child inherits that.

    Two busy children would then starve all other tests on a machine with two cores.
    """
    if hasattr(os, "sched_getscheduler") and os.sched_getscheduler(0) == os.SCHED_FIFO:
        for thread in psutil.Process().threads():
            with contextlib.suppress(ProcessLookupError):
                os.sched_setscheduler(thread.id, os.SCHED_OTHER, os.sched_param(0))


def _encode_audio(output, samples, codec, rate, delay):
    layout = "mono" if len(samples) == 1 else "stereo"
    stream = output.add_stream(codec, rate=rate, layout=layout)
    frame = av.AudioFrame.from_ndarray(samples, format="fltp", layout=layout)
    frame.sample_rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(delay * rate)
    return stream.encode(frame) + stream.encode(None)

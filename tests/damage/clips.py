"""A few seconds of a recording as pictures and samples, and the stages that make a file of them."""

import functools
import io
import itertools
from dataclasses import dataclass, field, replace
from fractions import Fraction

import av
import numpy as np

from tests.support import sounds

FPS = 25
KEYFRAME_SECONDS = 1
_MILLISECOND = Fraction(1, 1000)
_LINES = 480
_ENCODERS = {
    "h264": ("libx264", {"preset": "superfast", "crf": "22", "sc_threshold": "0"}),
    "vp8": ("libvpx", {"deadline": "realtime", "cpu-used": "-8", "b": "1M"}),
    "hevc": ("libx265", {"preset": "ultrafast", "x265-params": "log-level=none:pools=none"}),
    "aac": ("aac", {"aac_coder": "fast", "b": "64k"}),
    "opus": ("libopus", {"compression_level": "3", "b": "48k"}),
}


@dataclass(frozen=True)
class Container:
    format: str
    video: str
    audio: str
    options: dict = field(default_factory=dict)


_FRAGMENTS = "empty_moov+delay_moov+frag_keyframe"
CONTAINERS = {
    "mp4": Container("mp4", "h264", "aac", {"movflags": "faststart"}),
    "fragmented_mp4": Container("mp4", "h264", "aac", {"movflags": _FRAGMENTS}),
    "safari_mp4": Container("mp4", "h264", "aac", {"movflags": f"{_FRAGMENTS}+default_base_moof"}),
    "mkv": Container("matroska", "h264", "aac"),
    "ts": Container("mpegts", "h264", "aac"),
    "live_webm": Container("webm", "vp8", "opus", {"live": "1", "cluster_time_limit": "700"}),
    "webm": Container("webm", "vp8", "opus"),
}


@dataclass(frozen=True, eq=False)
class Clip:
    pictures: list
    """Pairs of a time and the Y, U and V planes."""
    sound: np.ndarray

    def with_planes(self, edit):
        return replace(self, pictures=[(time, edit(planes)) for time, planes in self.pictures])


@dataclass(frozen=True)
class Packet:
    shown: float
    decoded: float
    seconds: float
    is_keyframe: bool
    data: bytes

    def moved(self, seconds):
        return replace(self, shown=self.shown + seconds, decoded=self.decoded + seconds)


@dataclass(frozen=True)
class Track:
    kind: str
    packets: list
    template: bytes
    """A file whose one stream has this track's codec and its parameters."""


def film(video, seconds, sound=None):
    """The start of a video, played to and fro if it is short, over its own sound or another."""
    with av.open(video) as container:
        frames = itertools.takewhile(lambda f: f.time < seconds, container.decode(video=0))
        stored = {round(frame.time * FPS): _planes(frame) for frame in frames}
    steady = [
        stored[max(n for n in stored if n <= index)]
        for index in range(min(stored), max(stored) + 1)
    ]
    pictures = itertools.islice(itertools.cycle(steady + steady[-2:0:-1]), round(seconds * FPS))
    samples = np.concatenate([sounds.read(sound or video), sounds.silence(seconds)])
    timed = [(index / FPS, planes) for index, planes in enumerate(pictures)]
    return Clip(timed, samples[: round(seconds * sounds.RATE)])


def _planes(frame):
    scale = min(1, _LINES / min(frame.width, frame.height))
    width, height = (round(side * scale / 8) * 8 for side in (frame.width, frame.height))
    stacked = frame.reformat(width, height, "yuv420p").to_ndarray()
    return [stacked[:height], *stacked[height:].reshape(2, height // 2, width // 2)]


def encode_pictures(pictures, codec, **options):
    def frames(stream):
        context = stream.codec_context
        context.height, context.width = pictures[0][1][0].shape
        context.time_base, context.gop_size = _MILLISECOND, KEYFRAME_SECONDS * FPS
        for time, planes in pictures:
            stacked = np.concatenate([plane.ravel() for plane in planes]).reshape(-1, context.width)
            frame = av.VideoFrame.from_ndarray(stacked, "yuv420p")
            frame.pts, frame.time_base = round(time * 1000), _MILLISECOND
            yield frame

    return _encode("video", codec, FPS, frames, options)


def encode_sound(samples, codec, **options):
    def frames(stream):
        stream.codec_context.layout = "mono"
        frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "fltp", "mono")
        frame.sample_rate, frame.time_base, frame.pts = sounds.RATE, Fraction(1, sounds.RATE), 0
        yield frame

    return _encode("audio", codec, 48_000, frames, options)


def _encode(kind, codec, rate, frames, options):
    name, usual = _ENCODERS.get(codec, (codec, {}))
    template = io.BytesIO()
    with av.open(template, "w", "matroska") as output:
        stream = output.add_stream(name, rate, usual | options)
        stream.codec_context.thread_count = 1
        encoded = [
            p for frame in itertools.chain(frames(stream), [None]) for p in stream.encode(frame)
        ]
        packets = [_stored(packet) for packet in encoded]
        output.mux(encoded)
    # A muxer reframes H.264, and the template describes it as reframed.
    with av.open(io.BytesIO(template.getvalue())) as stored:
        pairs = zip(packets, stored.demux(), strict=False)
        packets = [replace(packet, data=bytes(read)) for packet, read in pairs]
    return Track(kind, packets, template.getvalue())


def _stored(packet):
    shown, decoded, seconds = (
        float(ticks * packet.time_base) for ticks in (packet.pts, packet.dts, packet.duration or 0)
    )
    return Packet(shown, decoded, seconds or 1 / FPS, packet.is_keyframe, bytes(packet))


def mux(tracks, container, path):
    """Store the tracks in a file, interleaved by time."""
    tick = Fraction(1, 48_000)
    with av.open(path, "w", container.format, container.options) as output:
        queue = []
        for track in tracks:
            with av.open(io.BytesIO(track.template)) as template:
                stream = output.add_stream_from_template(template.streams[0], opaque=True)
            queue += [(stored, stream) for stored in track.packets]
        for stored, stream in sorted(queue, key=lambda pair: pair[0].decoded):
            packet = av.Packet(stored.data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, stored.is_keyframe
            packet.pts, packet.dts = round(stored.shown / tick), round(stored.decoded / tick)
            packet.duration = round(stored.seconds / tick)
            output.mux(packet)
    return path


def store(clip, container, path):
    """The clip as an undamaged file."""
    return mux(tracks_of(clip, container.video, container.audio), container, path)


@functools.lru_cache(maxsize=8)
def tracks_of(clip, video, audio):
    return [encode_pictures(clip.pictures, video), encode_sound(clip.sound, audio)]

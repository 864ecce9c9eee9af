"""Opening a stranger's file as a recording, and reading it through whatever damage it has."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any, overload

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from vivavoce_common.contracts.errors import JobError
from vivavoce_common.media.framing import is_cut_off

MAX_BYTES = 2 * 2**30
"""The default of `VIVAVOCE_MAX_MEDIA_BYTES`. The orchestrator alone enforces that."""
MAX_SECONDS = 2 * 3600
MAX_PIXELS = 8192 * 4320
"""8K, in either orientation."""

_CONTAINERS = "mov,matroska,avi,mpeg,mpegts,flv,asf,ogg,wav,w64,aiff,caf,flac,mp3,aac,amr"
"""FFmpeg's names. A playlist or a script is not among them, since it would name other files."""
_OPEN_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
_LENIENT_TAGS: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}
)
"""PyAV 18 raises on a tag that is not UTF-8 unless told not to. Later ones never do."""
_NOT_FOOTAGE = Disposition.attached_pic | Disposition.timed_thumbnails | Disposition.still_image


@dataclass(frozen=True)
class Recording:
    """An open file, good for one pass over one stream. Times are seconds from its start."""

    container: InputContainer
    video: av.VideoStream | None
    audio: av.AudioStream | None
    origin: float
    """The timestamp of time zero, which both streams share."""
    duration: float
    """From the packets, as a header's may be absent or wrong."""
    truncated: bool

    def share(self, time: float) -> float:
        """How far through the recording a time is, from 0 to 1."""
        return min(max(time / self.duration, 0.0), 1.0) if self.duration else 1.0

    def packets(self, stream: Stream) -> Iterator[Any]:
        """Each readable packet of a stream, and last an empty one that drains the decoder."""
        for other in self.container.streams:
            other.discard = Discard.default if other is stream else Discard.all
        try:
            yield from self.container.demux(stream)
        except av.FFmpegError:
            drain = av.Packet()
            drain.stream, drain.time_base = stream, stream.time_base or Fraction(1)
            yield drain

    @overload
    def frames(self, stream: av.VideoStream) -> Iterator[tuple[float, av.VideoFrame]]: ...
    @overload
    def frames(self, stream: av.AudioStream) -> Iterator[tuple[float, av.AudioFrame]]: ...
    def frames(self, stream: Stream) -> Iterator[tuple[float, Any]]:
        """Each frame that decodes, with its time. Damaged packets are skipped."""
        time, decoded, damaged = 0.0, False, False
        for packet in self.packets(stream):
            try:
                frames = packet.decode()
            except av.FFmpegError:
                damaged = True
                continue
            for frame in frames:
                if frame.time is not None:
                    time = frame.time - self.origin
                if isinstance(frame, av.VideoFrame):
                    _check_picture_size(frame.width, frame.height)
                decoded = True
                yield time, frame
                if isinstance(frame, av.AudioFrame):
                    time += frame.samples / frame.sample_rate
        if damaged and not decoded and not self.truncated:
            raise JobError("not_media", f"The file's {stream.type} is too damaged to decode.")


@contextmanager
def open_recording(path: Path) -> Iterator[Recording]:
    """Open a file by its content, or raise `JobError` with `not_media` or `too_large`."""
    if path.stat().st_size == 0:
        raise JobError("not_media", "The file is empty.")
    with _open(path) as container:
        streams = [stream for stream in _main_streams(container) if stream]
        origin = min(_start(stream) for stream in streams)
        duration, broke_off = _survey(container, streams, origin)
    # Opened afresh, because a recording with no index cannot be trusted to seek back.
    with _open(path) as container:
        video, audio = _main_streams(container)
        yield Recording(container, video, audio, origin, duration, broke_off or is_cut_off(path))


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    # A bare descriptor has no name, so FFmpeg cannot be misled by an extension.
    with os.fdopen(os.open(path, os.O_RDONLY), "rb", buffering=0) as file:
        try:
            container = av.open(file, "r", container_options=_OPEN_OPTIONS, **_LENIENT_TAGS)
        except (av.FFmpegError, OSError):
            if is_cut_off(path):
                raise JobError(
                    "not_media", "The file was cut off before its index. Upload it again."
                ) from None
            raise JobError(
                "not_media", "The file is not a video or audio recording, such as MP4 or WebM."
            ) from None
        with container:
            yield container


def _main_streams(
    container: InputContainer,
) -> tuple[av.VideoStream | None, av.AudioStream | None]:
    def is_default(stream: Stream) -> bool:
        return Disposition.default in stream.disposition

    # A stream has no codec context when FFmpeg has no decoder for it.
    videos = [s for s in container.streams.video if s.codec_context]
    videos = [s for s in videos if not s.disposition & _NOT_FOOTAGE]
    audios = [s for s in container.streams.audio if s.codec_context]
    video = max(videos, key=lambda s: (is_default(s), _pixels(s)), default=None)
    audio = max(audios, key=is_default, default=None)
    if not video and not audio:
        raise JobError("not_media", "The file holds no video or audio that can be decoded.")
    if video:
        _check_picture_size(video.codec_context.width, video.codec_context.height)
    return video, audio


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height


def _start(stream: Stream) -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _survey(container: InputContainer, streams: list[Any], origin: float) -> tuple[float, bool]:
    """Read every packet without decoding it. Gives the duration, and whether reading broke off."""
    tick_seconds = {stream.index: float(stream.time_base) for stream in streams}
    end, broke_off = None, False
    try:
        for packet in container.demux(streams):
            ticks = packet.dts if packet.pts is None else packet.pts
            if ticks is None:
                continue
            broke_off = packet.is_corrupt
            time = (ticks + (packet.duration or 0)) * tick_seconds[packet.stream_index] - origin
            if end is None or time > end:
                end = time
                if round(end) > MAX_SECONDS:
                    hours = MAX_SECONDS // 3600
                    raise JobError("too_large", f"The recording is longer than {hours} hours.")
    except av.FFmpegError:
        broke_off = True
    if end is None:
        raise JobError("not_media", "The file ends before any video or audio.")
    return max(end, 0.0), broke_off


def _check_picture_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise JobError("too_large", f"The picture is {width}×{height}, which is larger than 8K.")

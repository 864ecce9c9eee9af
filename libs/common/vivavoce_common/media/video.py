"""A recording's pictures at a steady rate, whatever its codec, size or timing."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import av
import numpy as np
from av.stream import Stream
from av.video.plane import VideoPlane
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from numpy.typing import NDArray

from vivavoce_common.media.container import Recording

_PLANAR_8_BIT = {f"yuv{kind}{layout}p" for kind in ("", "j") for layout in (420, 422, 444)}
_MAX_CONVERTED_PIXELS = 1920
"""A frame that needs converting is also shrunk to this length, which makes converting cheaper."""
_MAX_REORDERING = 16
"""The most frames by which H.264 and HEVC store one out of its order."""
_TICK_SLACK = 0.05
"""In ticks. WebM rounds times to the millisecond, which can put a frame just before its tick."""
_RED_AND_BLUE_WEIGHTS = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
"""By FFmpeg's number for the colour space: BT.709 and BT.2020. Any other is read as BT.601."""


@dataclass(frozen=True)
class Frame:
    """A picture as it was stored: not yet turned upright, and not yet RGB."""

    time: float
    planes: list[NDArray[np.uint8]]
    """Y, U and V. The last two may be smaller than the first."""
    to_rgb: NDArray[np.float32]
    """The matrix that takes (Y, U, V, 1) to red, green and blue from 0 to 1."""
    orientation: NDArray[np.float64]
    """The turn or mirroring, as a matrix, that takes a displayed (x, y) to the stored one."""
    pixel_aspect: float


def tick(time: float, rate: float) -> int:
    """The number of the interval, of `rate` a second, that a time falls in."""
    return math.floor(time * rate + _TICK_SLACK)


def sample_frames(recording: Recording, rate: float) -> Iterator[Frame]:
    """One frame for each tick that has any, timed by its timestamp and never by a stated rate."""
    stream = recording.video
    if stream is None:
        return
    stream.codec_context.thread_count = 1
    pixel_aspect = float(stream.sample_aspect_ratio or 1)
    reformatter, last_tick, orientation = VideoReformatter(), -1, None
    for time, frame in _Thinned(**vars(recording), rate=rate).frames(stream):
        if tick(time, rate) > last_tick:
            last_tick = tick(time, rate)
            orientation = _orientation(frame) if orientation is None else orientation
            planar = _planar(frame, reformatter)
            full_range = planar.color_range == ColorRange.JPEG or "yuvj" in planar.format.name
            yield Frame(
                time=max(time, 0.0),
                planes=[_view(plane) for plane in planar.planes],
                to_rgb=_rgb_matrix(planar.colorspace, full_range),
                orientation=orientation,
                pixel_aspect=pixel_aspect,
            )


def in_bursts(frames: Iterator[Frame], burst_bytes: int = 16_000_000) -> Iterator[Frame]:
    """The same frames, decoded several at a time: a dozen of 720p, or one of 8K.

    A decoder and a model that take turns push each other out of the processor's cache, which costs
    a tenth of their time.
    """
    burst: list[Frame] = []
    for frame in frames:
        burst.append(frame)
        if sum(plane.nbytes for held in burst for plane in held.planes) >= burst_bytes:
            yield from burst
            burst.clear()
    yield from burst


@dataclass(frozen=True)
class _Thinned(Recording):
    """Lets the decoder skip a frame that no other depends on, once its tick has a frame."""

    rate: float

    def packets(self, stream: Stream) -> Iterator[Any]:
        taken: deque[int] = deque(maxlen=_MAX_REORDERING)
        for packet in super().packets(stream):
            spare = False
            if packet.pts is not None:
                number = tick(float(packet.pts * packet.time_base) - self.origin, self.rate)
                spare = number in taken
                taken.append(number)
            packet.stream.codec_context.skip_frame = "NONREF" if spare else "DEFAULT"
            yield packet


def _orientation(frame: av.VideoFrame) -> NDArray[np.float64]:
    """Not from `frame.rotation`, which reads a front camera's mirroring as upside down."""
    display = frame.side_data.get("DISPLAYMATRIX")
    if display is None:
        return np.eye(2)
    matrix = np.frombuffer(bytes(display), np.int32).reshape(3, 3)[:2, :2]
    # The nearest pure turn or mirroring, as the matrix may also scale.
    left, _, right = np.linalg.svd(matrix.astype(float))
    return np.asarray(left @ right)


def _planar(frame: av.VideoFrame, reformatter: VideoReformatter) -> av.VideoFrame:
    if frame.format.name in _PLANAR_8_BIT:
        return frame
    scale = min(1, _MAX_CONVERTED_PIXELS / max(frame.width, frame.height))
    width, height = math.ceil(frame.width * scale), math.ceil(frame.height * scale)
    if frame.format.name.startswith("yuv"):
        return reformatter.reformat(frame, width, height, "yuv420p", threads=1)
    return reformatter.reformat(
        frame,
        width,
        height,
        "yuv420p",
        dst_colorspace=Colorspace.ITU601,
        dst_color_range=ColorRange.MPEG,
        threads=1,
    )


def _view(plane: VideoPlane) -> NDArray[np.uint8]:
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)
    return rows[:, : plane.width]


@cache
def _rgb_matrix(colour_space: int, full_range: bool) -> NDArray[np.float32]:
    red, blue = _RED_AND_BLUE_WEIGHTS.get(colour_space, (0.299, 0.114))
    luma = np.array([red, 1 - red - blue, blue])
    blue_difference = (np.array([0, 0, 1]) - luma) / (2 - 2 * blue)
    red_difference = (np.array([1, 0, 0]) - luma) / (2 - 2 * red)
    black, luma_span, chroma_span = (0, 255, 255) if full_range else (16, 219, 224)
    to_yuv = [luma * luma_span, blue_difference * chroma_span, red_difference * chroma_span]
    matrix = np.linalg.inv(to_yuv)
    return np.column_stack([matrix, -matrix @ (black, 128, 128)]).astype(np.float32)

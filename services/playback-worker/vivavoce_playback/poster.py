"""The still that a player shows before it starts."""

from fractions import Fraction

import av
from av.video.reformatter import ColorRange, Colorspace

from vivavoce_common.media.container import Recording
from vivavoce_playback.pictures import Canvas, decode_pictures

LONGEST_SIDE = 640
_SETTLED_SECONDS = 1.0
"""By then a webcam has found its exposure."""
_LATEST_SECONDS = 5.0
"""How far a blank opening is searched for something to show."""
_BLANK_LEVELS = 4
"""A picture whose brightness varies less than this, of 255, shows nothing."""
_QUANTIZER = 5
"""From 2, the finest, to 31."""


def take_poster(recording: Recording) -> bytes | None:
    """A JPEG from near the start, or None where there is no picture."""
    chosen = None
    for time, frame in decode_pictures(recording):
        if frame:
            chosen = frame
            if time >= _LATEST_SECONDS or (time >= _SETTLED_SECONDS and not _is_blank(frame)):
                break
    if chosen is None:
        return None
    picture = Canvas(recording, chosen, LONGEST_SIDE, 0).draw(chosen)
    picture = picture.reformat(
        format="yuvj420p", dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.JPEG
    )
    picture.pts = None
    encoder = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height, encoder.pix_fmt = picture.width, picture.height, "yuvj420p"
    encoder.time_base, encoder.qmin, encoder.qmax = Fraction(1), _QUANTIZER, _QUANTIZER
    return b"".join(map(bytes, encoder.encode(picture) + encoder.encode(None)))


def _is_blank(frame: av.VideoFrame) -> bool:
    return float(frame.to_ndarray(width=32, height=32, format="gray").std()) < _BLANK_LEVELS

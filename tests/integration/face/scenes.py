"""Short videos staged from the demo's sample, so that they need no recording."""

import av
import cv2
import numpy as np

from tests.support import synthetic
from tests.support.recordings import recording
from vivavoce import sample

PORTRAIT = sample.answers()[0][0]


def staged(folder, edit, seconds=3, source=PORTRAIT):
    """The sample with `edit(time, pixels) -> pixels` applied to each frame."""

    def edit_all(frames):
        for time, frame in frames:
            pixels = np.ascontiguousarray(edit(time, frame.to_ndarray(format="rgb24")))
            yield time, av.VideoFrame.from_ndarray(pixels, "rgb24")

    target = folder / "staged.mp4"
    return synthetic.encode(source, target, seconds, edit_video=edit_all, audio=None)


def person(name):
    """The demo's sample for `sample`, or else a real recording."""
    return PORTRAIT if name == "sample" else recording(f"video/{name}")


def first_picture(source):
    with av.open(source) as container:
        return next(container.decode(video=0)).to_ndarray(format="rgb24")


def pasted(canvas, pixels, left, top, height):
    """The canvas, with the pixels scaled to a height and laid over it."""
    width = pixels.shape[1] * height // pixels.shape[0]
    scaled = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
    canvas[top : top + height, left : left + width] = scaled
    return canvas


def with_noise(pixels, time, levels=4):
    """As a sensor adds it, new in each frame."""
    chance = np.random.default_rng(round(time * 1000))
    noise = chance.standard_normal((*pixels.shape[:2], 1), np.float32) * levels
    return (pixels + noise).clip(0, 255).astype(np.uint8)


def swayed(pixels, time, degrees=4):
    """As a camera sees it that pans, tilts and rolls about once and a half a second."""
    height, width, _ = pixels.shape
    lens = np.array([[0.8 * width, 0, width / 2], [0, 0.8 * width, height / 2], [0, 0, 1]])
    turn, _ = cv2.Rodrigues(np.radians(degrees) * np.sin(time * np.array([9.4, 7, 5])) / (1, 2, 2))
    view = lens @ turn @ np.linalg.inv(lens)
    return cv2.warpPerspective(pixels, view, (width, height), borderMode=cv2.BORDER_REPLICATE)


def spans(result, kind):
    return [(event.start, event.end) for event in result.events if event.type == kind]

"""What each measure is worth on a poor recording: `python -m benchmarks.face.degraded [VIDEO...]`.

Clean clips are shrunk, dimmed, backlit and slowed, and each copy's reading, with nothing withheld,
is compared with the clean one. The table decides what the analyzer withholds.
"""

import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

from benchmarks.face.accuracy import count_matches, f1
from benchmarks.face.clips import CALIBRATION, HELD_OUT, measure
from benchmarks.face.peer import VIDEOS
from tests.support import synthetic
from vivavoce import sample
from vivavoce_face.reading.expressions import read_expressions
from vivavoce_face.reading.series import median
from vivavoce_face.result import summarise

SENSOR_NOISE = 3
"""In levels of 255. A webcam turns up its gain in poor light."""
EVENTS = ("blink", "smile", "look_away", "nod", "head_shake", "hand_gesture")


def shrunk(eye_pixels, clean, frames):
    scale = min(1, eye_pixels / median(clean["eye_pixels"]))
    return _edited(
        frames, partial(cv2.resize, dsize=None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    )


def dimmed(gain, clean, frames):
    chance = np.random.default_rng(0)

    def dim(pixels):
        noise = chance.standard_normal((*pixels.shape[:2], 1), np.float32) * SENSOR_NOISE
        return (pixels * np.float32(gain) + noise).clip(0, 255).astype(np.uint8)

    return _edited(frames, dim)


def backlit(gain, clean, frames):
    def between_windows(pixels):
        margin = pixels.shape[1] // 4
        return np.pad(pixels, ((margin, 0), (margin, margin), (0, 0)), constant_values=255)

    return _edited(dimmed(gain, clean, frames), between_windows)


def slowed(rate, clean, frames):
    due = 0
    for time, frame in frames:
        if time >= due:
            due += 1 / rate
            yield time, frame


DAMAGE = {
    "Encoded again": lambda clean, frames: frames,
    **{f"Eyes {pixels} px apart": partial(shrunk, pixels) for pixels in (45, 35, 25, 18)},
    **{f"Light × {gain}": partial(dimmed, gain) for gain in (0.3, 0.15)},
    "Backlit, × 0.3": partial(backlit, 0.3),
    **{f"{rate} frames a second": partial(slowed, rate) for rate in (8, 5, 3)},
}


def _edited(frames, edit):
    for time, frame in frames:
        pixels = edit(frame.to_ndarray(format="rgb24"))
        yield time, av.VideoFrame.from_ndarray(pixels, "rgb24")


def read(video, edit, folder):
    return measure(synthetic.encode(video, folder / "copy.mp4", edit_video=edit, audio=None))


def labels(track):
    """The expression on each tick."""
    named = np.full(len(track), "", object)
    for span in read_expressions(track).spans:
        named[track.index(span.start) : track.index(span.end)] = span.label
    return named


def table_row(pairs):
    counts, agreeing, errors = {kind: np.zeros(3, int) for kind in EVENTS}, Counter(), []
    for clean, damaged in pairs:
        right, ours = (summarise(track, withhold=False) for track in (clean, damaged))
        length = min(len(clean), len(damaged))
        agreeing.update(ticks=clean.has_face[:length].sum())
        if not ours.measurable:
            continue
        for kind in EVENTS:
            expected = [(event.start, event.end) for event in right.events if event.type == kind]
            counts[kind] += count_matches([e for e in ours.events if e.type == kind], expected)
        both = clean.has_face[:length] & damaged.has_face[:length]
        same = labels(clean)[:length] == labels(damaged)[:length]
        agreeing.update(face=both.sum(), expression=same[both].sum())
        errors += [abs(clean[name][:length] - damaged[name][:length]) for name in ("yaw", "pitch")]
    return {
        "Face found": f"{agreeing['face'] / agreeing['ticks']:.0%}",
        "Angle error": f"{np.nanmean(np.concatenate(errors)):.1f}°",
        **{f"`{kind}`": f1(*counts[kind]) for kind in EVENTS},
        "Same expression": f"{agreeing['expression'] / agreeing['face']:.0%}",
    }


def main():
    videos = [*CALIBRATION, *HELD_OUT, *VIDEOS.glob("asl_*"), *map(Path, sys.argv[1:])]
    videos += [video for video, _ in sample.answers()[:2]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        clean = [measure(video) for video in videos]
        for number, (title, damage) in enumerate(DAMAGE.items()):
            pairs = []
            for video, track in zip(videos, clean, strict=True):
                pairs.append((track, read(video, partial(damage, track), folder)))
            row = table_row(pairs)
            if number == 0:
                print("| Copy |", " | ".join(row), "|\n|" + " --- |" * (len(row) + 1))
            print("|", title, "|", " | ".join(row.values()), "|", flush=True)


if __name__ == "__main__":
    main()

"""The playback worker's CPU for each minute of video: `python -m benchmarks.playback VIDEO`

The video is looped to a minute and stored in three forms. The peer is decoding each form once.
"""

import sys
import tempfile
import time
from pathlib import Path

import av

from tests.damage import clips
from tests.damage.clips import CONTAINERS, Container
from vivavoce_common.analyzer import Step
from vivavoce_playback.worker import PlaybackWorker

SECONDS = 60
FORMS = {
    "H.264 MP4": CONTAINERS["mp4"],
    "a browser's WebM": CONTAINERS["live_webm"],
    "HEVC MOV": Container("mov", "hevc", "aac"),
}


def decode(path):
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode())


def cpu_seconds(work, *arguments):
    began = time.process_time()
    result = work(*arguments)
    return time.process_time() - began, result


def main():
    clip = clips.film(sys.argv[1], SECONDS)
    with tempfile.TemporaryDirectory() as folder:
        for name, container in FORMS.items():
            path = clips.store(clip, container, Path(folder, "video"))
            ours, result = cpu_seconds(PlaybackWorker().analyze, Step(path))
            peer, _ = cpu_seconds(decode, path)
            print(f"{name}: {ours:.2f} CPU s, {ours / peer:.2f} times decoding; {result['copy']}")


if __name__ == "__main__":
    main()

"""What the reader's checks add to a clean recording's CPU: `python -m benchmarks.reading VIDEO...`

The peer is the first release, from git, whose reader only decoded. Both readers take turns, and the
least time of each counts. The difference is then set against that release's whole analyzer.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

RELEASE = "3dc71c9"
FOLDERS = ["libs/common", "services/face-analyzer", "services/speech-analyzer"]
ROUNDS = 5


def reading(kind, *, turning):
    from vivavoce_common.media.audio import read_audio
    from vivavoce_common.media.container import open_recording
    from vivavoce_common.media.video import sample_frames

    lent = []
    if kind == "face" and turning:
        from vivavoce_face import models
        from vivavoce_face.vision.networks import Networks
        from vivavoce_face.vision.upright import upright_face_score

        lent = [partial(upright_face_score, Networks(models.paths()))]

    def read(path):
        with open_recording(path) as recording:
            if kind == "face":
                return sum(1 for _ in sample_frames(recording, 15, *lent))
            return recording.audio and sum(1 for _ in read_audio(recording, recording.audio))

    return read


def analysing(kind):
    from vivavoce_common.analyzer import Step
    from vivavoce_face.analyzer import FaceAnalyzer
    from vivavoce_speech.analyzer import SpeechAnalyzer

    analyzer = FaceAnalyzer() if kind == "face" else SpeechAnalyzer()
    analyzer.setup()
    return lambda path: analyzer.analyze(Step(path, {}))


def serve(job, kind):
    """In a child: do the job on each path that comes in, and print its CPU seconds."""
    work = analysing(kind) if job == "whole" else reading(kind, turning=job == "now")
    for line in sys.stdin:
        started = time.process_time()
        work(Path(line.strip()))
        print(time.process_time() - started, flush=True)


def child(job, kind, release):
    paths = [] if job == "now" else [str(Path(release, folder)) for folder in FOLDERS]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    command = [sys.executable, "-m", "benchmarks.reading", "--serve", job, kind]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def cpu_seconds(process, video):
    print(video, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(videos):
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE, *FOLDERS])
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        for kind in ("face", "speech"):
            then, now, whole = (child(job, kind, release) for job in ("then", "now", "whole"))
            with then, now, whole:
                for video in videos:
                    rounds = [[cpu_seconds(p, video) for p in (then, now)] for _ in range(ROUNDS)]
                    before, after = map(min, zip(*rounds, strict=True))
                    total = cpu_seconds(whole, video)
                    print(
                        f"{kind} {Path(video).name}: reading {before:.3f} -> {after:.3f} CPU s, "
                        f"which adds {(after - before) / total:.1%} to {total:.2f}",
                        flush=True,
                    )


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1] == "--serve" else main(sys.argv[1:])

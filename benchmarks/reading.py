"""CPU against the first release, which sought no faults: `python -m benchmarks.reading VIDEO...`

The two take turns, and the least time of each counts. Face is the whole analyzer. Sound is the
reader alone, since that release had another speech model.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RELEASE = "3dc71c9"
FOLDERS = ["libs/common", "services/face-analyzer"]
ROUNDS = 3


def face():
    from vivavoce_common.analyzer import Step
    from vivavoce_face.analyzer import FaceAnalyzer

    analyzer = FaceAnalyzer()
    analyzer.setup()
    return lambda path: analyzer.analyze(Step(path, {}))


def sound():
    from vivavoce_common.media.audio import read_audio
    from vivavoce_common.media.container import open_recording

    def read(path):
        with open_recording(path) as recording:
            return recording.audio and sum(1 for _ in read_audio(recording, recording.audio))

    return read


JOBS = {"face": face, "sound": sound}


def serve(job):
    """In a child: do the job on each path that comes in, and print its CPU seconds."""
    work = JOBS[job]()
    for line in sys.stdin:
        started = time.process_time()
        work(Path(line.strip()))
        print(time.process_time() - started, flush=True)


def child(job, paths):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
    command = [sys.executable, "-m", "benchmarks.reading", "--serve", job]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)


def cpu_seconds(process, video):
    print(video, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main(videos):
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.check_output(["git", "archive", RELEASE, *FOLDERS])
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
        for job in JOBS:
            with child(job, [Path(release, f) for f in FOLDERS]) as then, child(job, []) as now:
                for video in videos:
                    rounds = [[cpu_seconds(p, video) for p in (then, now)] for _ in range(ROUNDS)]
                    before, after = map(min, zip(*rounds, strict=True))
                    print(
                        f"{job} {Path(video).name}: {before:.3f} -> {after:.3f} CPU s, "
                        f"{after / before - 1:+.1%}",
                        flush=True,
                    )


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1] == "--serve" else main(sys.argv[1:])

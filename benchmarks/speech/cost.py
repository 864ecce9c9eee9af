"""`python -m benchmarks.speech.cost [MODEL [ENGINE...]]`: CPU and errors beside faster-whisper."""

import sys
import tempfile
from pathlib import Path

from benchmarks.speech import peer, scoring
from benchmarks.speech.answers import answers
from benchmarks.speech.worker import speech_worker
from tests.support.sounds import SAMPLE


def main(model=None, *engines):
    with tempfile.TemporaryDirectory() as folder:
        clips = answers(Path(folder))
        print(f"{len(clips)} answers, {sum(clip.seconds for clip in clips):.0f} s")
        theirs = peer.transcribe(peer.MODEL, clips, word_timestamps=True)
        baseline = sum(run["cpuSeconds"] for run in theirs)
        report("faster-whisper", clips, [run["text"] for run in theirs], baseline, baseline)
        for engine in engines or ["onnxruntime"]:
            with speech_worker(model, engine) as worker:
                worker.analyze(SAMPLE / "answer-1.mp4")  # The first step loads the model.
                ours = [worker.analyze(clip.path) for clip in clips]
            texts = [result.text for result, _ in ours]
            report(engine, clips, texts, sum(seconds for _, seconds in ours), baseline)


def report(name, clips, texts, cpu_seconds, baseline):
    references = [clip.reference for clip in clips]
    found, said, invented = scoring.fillers(references, texts)
    print(
        f"{name:15} {cpu_seconds / sum(clip.seconds for clip in clips):.3f} CPU-s per s,",
        f"{baseline / cpu_seconds:.1f} times less,",
        f"WER {scoring.word_error_rate(references, texts):.1f}%,",
        f"{found} of {said} fillers and {invented} invented",
        flush=True,
    )


if __name__ == "__main__":
    main(*sys.argv[1:])

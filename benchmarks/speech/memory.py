"""`python -m benchmarks.speech.memory [MODEL]`: the worker's peak at 2 and then 20 minutes."""

import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.speech.answers import clips
from benchmarks.speech.worker import speech_worker
from benchmarks.usage import peak_megabytes
from tests.support.sounds import RATE, read, write


def main(model=None):
    speech = np.concatenate([read(clip.path) for clip in clips("en")])
    with tempfile.TemporaryDirectory() as folder, speech_worker(model) as worker:
        for minutes in (2, 20):
            path = write(Path(folder, "answer.wav"), np.resize(speech, minutes * 60 * RATE))
            result, cpu_seconds = worker.analyze(path)
            print(
                f"{minutes:2} min: peak {peak_megabytes(worker.processes)} MB,",
                f"{shared_megabytes(worker.processes)} MB of it in weights that workers share,",
                f"{cpu_seconds:.0f} CPU-s,",
                f"{len(result.words)} words, {len(result.model_dump_json()) // 1024} kB of result",
                flush=True,
            )


def shared_megabytes(processes):
    maps = (each for process in processes for each in process.memory_maps())
    return sum(each.rss - each.anonymous for each in maps if each.path.endswith(".weights")) >> 20


if __name__ == "__main__":
    main(*sys.argv[1:])

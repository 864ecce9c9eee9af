"""CPU and memory of a whole worker: `python -m benchmarks.face.cost [speed] [memory]`.

The worker is the real one. It takes steps from a real RabbitMQ, downloads each video, sends its
heartbeats and posts the result, and both of its processes are counted. Start-up is left out for
the worker and for the peer alike.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.face.answers import ANSWERS, SECONDS, answer, repeated
from benchmarks.face.peer import script_cpu_seconds
from benchmarks.usage import cpu_seconds, family, peak_megabytes
from tests.integration.runtime.rig import Rig
from tests.support.commands import eventually
from tests.support.servers import RabbitCluster


@contextlib.contextmanager
def worker(amqp_url):
    with tempfile.TemporaryDirectory() as folder, Rig(amqp_url, Path(folder), "face") as rig:
        eventually(rig.start("-m", "vivavoce_face", VIVAVOCE_CHECKS="false").is_ready)
        try:
            yield rig
        finally:
            rig.process.terminate()
            rig.process.wait()
            rig.process = None


def worker_cpu_seconds(rig, video):
    processes = family(rig.process.pid)
    rig.server.video, before = video.read_bytes(), cpu_seconds(processes)
    job = rig.submit(options={"expressions": True})
    while not (job.accepted("result") or job.accepted("failure")):
        if rig.process.poll() is not None:
            sys.exit(rig.output.read_text())
        time.sleep(0.1)
    if job.accepted("failure") or not job.result()["measurable"]:
        sys.exit(f"The worker measured nothing in {video}: {job.accepted('failure')}")
    return cpu_seconds(processes) - before


def speed(amqp_url):
    print("| Answer | The usual script, CPU s | Worker, CPU s | Ratio |\n" + "| --- " * 4 + "|")
    with worker(amqp_url) as rig:
        for name in ANSWERS:
            # Once on either side of the peer, so that a change in the machine's load evens out.
            first = worker_cpu_seconds(rig, answer(name))
            theirs = script_cpu_seconds(answer(name))
            ours = (first + worker_cpu_seconds(rig, answer(name))) / 2
            print(f"| {name} | {theirs:.1f} | {ours:.1f} | {theirs / ours:.1f} |", flush=True)


def memory(amqp_url):
    print("| Minutes | Peak MB, each process | In all |\n" + "| --- " * 3 + "|")
    for minutes in (2, 20):
        with worker(amqp_url) as rig:
            times = minutes * 60 // SECONDS
            worker_cpu_seconds(rig, repeated(answer("talking.mp4"), times, rig.folder / "long.mp4"))
            peaks = [peak_megabytes([process]) for process in family(rig.process.pid)]
        print(f"| {minutes} | {peaks} | {sum(peaks)} |", flush=True)


def main():
    parts = {"speed": speed, "memory": memory}
    with tempfile.TemporaryDirectory() as folder, RabbitCluster(Path(folder), size=1) as broker:
        for name in sys.argv[1:] or parts:
            parts[name](broker.nodes[0].url)


if __name__ == "__main__":
    main()

"""The local stack's start-up, and what it uses while idle: `python -m benchmarks.idle`."""

import tempfile
import time
from pathlib import Path

from benchmarks.usage import cpu_by_kind, peak_megabytes, processes_by_kind
from tests.support.commands import Up

SETTLE_SECONDS = 5
IDLE_SECONDS = 60


def report_idle(stack):
    time.sleep(SETTLE_SECONDS)
    before = cpu_by_kind(stack)
    time.sleep(IDLE_SECONDS)
    used = cpu_by_kind(stack) - before
    for kind, processes in processes_by_kind(stack).items():
        share = used[kind] / IDLE_SECONDS
        print(f"{kind:13}{peak_megabytes(processes):5} MB at most, {share:.1%} of a core")


def main(folder):
    for data, watch in (("new", False), ("existing", True)):
        began = time.perf_counter()
        with Up(folder / "data", speech_model="") as stack:
            print(f"Ready in {time.perf_counter() - began:.1f} s, with {data} data", flush=True)
            if watch:
                report_idle(stack)
            stack.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

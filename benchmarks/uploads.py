"""Memory with 200 uploads at once, and the last byte's wait: `python -m benchmarks.uploads`.

Memory is the orchestrator's highest so far, on Linux. `--s3` stores in SeaweedFS.
"""

import asyncio
import contextlib
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

import aiohttp
import psutil

from benchmarks.usage import cpu_seconds, peak_megabytes
from tests.support.api import Api
from tests.support.bucket import BUCKET, S3Server
from tests.support.processes import Orchestrator
from tests.support.servers import Servers, database, virtual_host
from tests.support.system import ADMIN_KEY, base_settings
from tests.support.tus import BYTES, VERSION, Tus, new_link, padded_video
from tests.support.workers import Worker

AT_ONCE = 200
BURST_MEGABYTES = (1, 5, 15)
ANSWER_SECONDS = (30, 120)
CHUNK_BYTES = 312_500
"""A second at 2.5 Mbit/s, which is MediaRecorder's default."""
ROUNDS = 3


async def wait_after_last_byte(api, worker, process, seconds):
    """From the start of a recorder's last request until an analyzer has the step: time, and CPU."""
    tus, video = Tus(api), padded_video(seconds * CHUNK_BYTES)
    upload = await tus.create((await new_link(api))[1])
    *offsets, last = range(0, len(video), CHUNK_BYTES)
    for offset in offsets:
        await tus.append(upload, offset, video[offset : offset + CHUNK_BYTES])
    began, cpu = time.perf_counter(), cpu_seconds(process)
    ending = asyncio.create_task(tus.append(upload, last, video[last:], len(video)))
    step = await worker.take()
    waited = time.perf_counter() - began, cpu_seconds(process) - cpu
    assert (await step.get_video()).content == video
    await asyncio.gather(ending, step.complete())
    return waited


async def burst(api, megabytes):
    """Every upload is one request, and none ends before all are half sent."""
    tus, video = Tus(api), memoryview(padded_video(megabytes * 10**6))
    links = [await new_link(api) for _ in range(AT_ONCE)]
    uploads = [await tus.create(url, len(video)) for _, url in links]
    halfway = asyncio.Barrier(AT_ONCE)

    async def body():
        for offset in range(0, len(video), 250_000):
            if offset == len(video) // 2:
                await halfway.wait()
            yield video[offset : offset + 250_000]

    async def send(http, upload):
        headers = VERSION | BYTES | {"Upload-Offset": "0"}
        async with http.patch(upload, data=body(), headers=headers) as reply:
            assert reply.headers.get("Upload-Offset") == str(len(video)), await reply.text()

    unlimited = aiohttp.TCPConnector(limit=0)
    async with aiohttp.ClientSession(connector=unlimited, timeout=aiohttp.ClientTimeout()) as http:
        await asyncio.gather(*(send(http, upload) for upload in uploads))


async def measure(servers, folder, store):
    with virtual_host(servers) as amqp_url, database(servers) as name:
        settings = base_settings(amqp_url, servers.mongo_url, name, store)
        async with (
            Orchestrator(settings, folder / "orchestrator.log") as orchestrator,
            Api(orchestrator.url, ADMIN_KEY) as api,
        ):
            children = psutil.Process().children()
            process = [each for each in children if "vivavoce_orchestrator" in each.cmdline()]
            print(f"Before: {peak_megabytes(process)} MB", flush=True)
            async with Worker(amqp_url) as worker:
                for seconds in ANSWER_SECONDS:
                    waits = [
                        await wait_after_last_byte(api, worker, process, seconds)
                        for _ in range(ROUNDS)
                    ]
                    wait, cpu = map(statistics.median, zip(*waits, strict=True))
                    print(f"{seconds} s answer: {wait:.2f} s, {cpu:.2f} CPU s", flush=True)
            for megabytes in BURST_MEGABYTES:
                before = cpu_seconds(process)
                await burst(api, megabytes)
                peak, cpu = peak_megabytes(process), cpu_seconds(process) - before
                print(f"{AT_ONCE} × {megabytes} MB: peak {peak} MB, {cpu:.0f} CPU s", flush=True)


def main(folder):
    with contextlib.ExitStack() as running:
        store = folder / "media"
        if "--s3" in sys.argv:
            s3, store = S3Server(folder), f"s3://{BUCKET}"
            running.callback(s3.kill)
            s3.start()
            os.environ.update(s3.variables)
        asyncio.run(measure(running.enter_context(Servers(folder)).addresses, folder, store))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""The time and memory of long reports: `python -m benchmarks.reports`.

Memory is the highest that the orchestrator's process has held so far, on Linux.
"""

import asyncio
import tempfile
import time
from pathlib import Path

import psutil
import pymongo

from benchmarks.engine.ours import installation
from benchmarks.usage import peak_megabytes
from tests.support.servers import Servers
from tests.support.waiting import until
from vivavoce_orchestrator.infra.database import Document

ROWS = (10_000, 100_000)


def copy_interview(interviews, rows):
    """Copy the first interview until there are that many."""
    original = interviews.find_one() | {"media_ids": [], "marked": False, "unindexed": False}
    numbers = range(interviews.count_documents({}), rows)
    interviews.insert_many(
        original | {"_id": f"int_{n}", "candidate_id": f"ş-{n}"} for n in numbers
    )


async def report(platform, kind):
    job = await platform.call("POST", "/reports", json={"format": kind})

    async def result():
        return (await platform.call("GET", f"/jobs/{job['id']}"))["result"]

    return await until(result, seconds=300)


async def main(folder):
    with Servers(folder) as servers, pymongo.MongoClient[Document](servers.mongodb.url) as client:
        async with installation(servers.addresses, folder) as (platform, name):
            children = psutil.Process().children()
            orchestrator = [each for each in children if "vivavoce_orchestrator" in each.cmdline()]
            await platform.run_one()
            print(f"Before: {peak_megabytes(orchestrator)} MB")
            for rows in ROWS:
                await asyncio.to_thread(copy_interview, client[name]["interviews"], rows)
                for kind in ("csv", "json", "xlsx"):
                    began = time.perf_counter()
                    written = await report(platform, kind)
                    seconds, peak = time.perf_counter() - began, peak_megabytes(orchestrator)
                    print(f"{written['rows']:7,} rows, {kind:4}: {seconds:4.1f} s, peak {peak} MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))

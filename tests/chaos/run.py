"""One chaos run, from the first submission to the verdict."""

import asyncio
import contextlib
import random
from dataclasses import dataclass

import pymongo

from tests.chaos import havoc
from tests.chaos.backend import Backend, invite
from tests.chaos.checker import Evidence, Verdict, check
from tests.chaos.victims import ANALYSES, services
from tests.support.api import Api
from tests.support.system import ADMIN_KEY
from tests.support.waiting import until
from tests.support.web import web_server
from vivavoce_orchestrator.core.jobs.rules.job import FINISHED


@dataclass(frozen=True)
class Options:
    seed: int = 1
    rounds: int = 1
    candidates: int = 100
    patience: float = 150
    """Seconds after the last fault, past which unfinished work is stuck."""
    only: str = ""
    """Spare the processes whose names lack this text."""
    without: str | None = None
    """A guard of `tests.chaos.unguarded` to remove."""


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    counts: dict[str, int]


async def run(options, backing, folder, tell=print):
    dice = random.Random(options.seed)
    candidates = invite(options.candidates, dice)
    launcher = ("tests.chaos.unguarded", options.without) if options.without else None
    async with (
        services(backing, folder, launcher or ("vivavoce_orchestrator",)) as running,
        web_server() as web,
        Api(running.url, ADMIN_KEY) as api,
    ):
        victims = [v for v in (*running.victims, *backing.victims) if options.only in v.name]
        faults = havoc.deal(victims, options.rounds, dice)
        backend, finished = Backend(api, web), asyncio.Event()
        async with asyncio.TaskGroup() as reader:
            reader.create_task(backend.follow_feed(finished))
            async with asyncio.TaskGroup() as interviews:
                tasks = []

                def send_wave(place):
                    for candidate in candidates[place :: len(faults)]:
                        task = backend.interview(candidate)
                        tasks.append(interviews.create_task(task, name=candidate.id))

                await havoc.inflict(faults, send_wave, tell)
                amid_faults = await asyncio.to_thread(_completed_steps, backing)
                # Some of them wait for their interview's end, and then ask for more.
                _, waiting = await asyncio.wait(tasks, timeout=2 * options.patience)
                for task in waiting:
                    task.cancel()
            tell("every process is back, and the backend has no more to ask")
            leftovers = [task.get_name() for task in waiting]
            leftovers += await _await_rest(backing, 0 if waiting else options.patience)
            finished.set()

        for victim in running.victims:
            await victim.find()  # Raises if it has died by itself.
        usage = await backend.call("GET", "/usage", params={"from": "2000-01-01"})
        evidence = Evidence(
            promises=backend.promises,
            refusals=backend.refusals,
            interviews=[await backend.read(each) for each in await backend.all_of("/interviews")],
            followed=backend.followed,
            feed=await backend.all_of("/events"),
            completions=[
                line["jobId"]
                for orchestrator in running.orchestrators
                for line in orchestrator.logged(event="job.completed")
            ],
            leftovers=leftovers,
            usage={name: usage["totals"].get(name, {}) for name in ANALYSES},
        )
    counts = {
        "faults": len(faults),
        **_counts(evidence),
        "steps done by the last fault's end": amid_faults,
        "repeated requests": backend.repeats,
    }
    return Report(check(evidence), counts)


def _completed_steps(backing):
    with pymongo.MongoClient(backing.mongo_url) as client:
        jobs = client[backing.mongo_database].jobs
        return jobs.count_documents({"step": {"$ne": None}, "state": "completed"})


async def _await_rest(backing, patience):
    """Wait until no work is left, and give the ids of what still is."""
    with pymongo.MongoClient(backing.mongo_url, readConcernLevel="majority") as client:
        database = client[backing.mongo_database]

        def leftovers():
            unfinished = {"step": {"$ne": None}, "state": {"$nin": FINISHED}}
            unsettled = {"$or": [{"marked": True}, {"status": "processing", "erasure_id": None}]}
            return [
                *database.jobs.distinct("_id", {"$or": [{"marked": True}, unfinished]}),
                *database.interviews.distinct("_id", unsettled),
            ]

        async def at_rest():
            return not await asyncio.to_thread(leftovers)

        with contextlib.suppress(AssertionError):
            await until(at_rest, patience)
        return await asyncio.to_thread(leftovers)


def _counts(evidence):
    videos = [video for interview in evidence.interviews for video in interview["videos"]]
    steps = [step for video in videos for step in video["steps"].values()]
    return {
        "interviews": len(evidence.promises),
        "videos": len(videos),
        "retakes": sum(promise.extra == "retake" for promise in evidence.promises),
        "analyses billed": sum(each.get("videos", 0) for each in evidence.usage.values()),
        "steps": len(steps),
        "attempts lost": sum(max(step["attempts"] - 1, 0) for step in steps),
        "events": len(evidence.feed),
    }

"""How each queue runs its jobs, and which analyses exist."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter

from pydantic import Field, PositiveFloat, PositiveInt

from vivavoce_common.contracts.base import Model
from vivavoce_orchestrator.infra.records import Value
from vivavoce_orchestrator.infra.refusals import InvalidError, NotConfiguredError

FETCH = "fetch"


class Rate(Model, extra="forbid"):
    """At most `count` in any stretch of `seconds`."""

    count: int = Field(ge=1, le=100_000)
    seconds: PositiveFloat = 1


class QueueSettings(Model, extra="forbid"):
    """What an operator may set for a queue."""

    attempts: PositiveInt = 4
    timeout_seconds: PositiveFloat = 300
    backoff_seconds: list[PositiveFloat] = Field([2, 4, 8, 16, 32, 60], min_length=1)
    """The wait after each failed attempt. The last one repeats."""
    concurrency: PositiveInt | None = None
    """Jobs at once, over all replicas and tenants."""
    rate: Rate | None = None


class AnalyzerQueueSettings(QueueSettings):
    needs: list[str] = Field(default_factory=list)


class Queue(QueueSettings):
    """A queue's settings, with what its kind of job fixes."""

    on_broker: bool = False
    """Its jobs go to analyzers. The others go to a handler inside an orchestrator."""
    concurrency_per_line: bool = False
    """`concurrency` holds for each line apart, so that a slow one delays no other."""
    optional: bool = False
    """No interview waits for it, and an installation need not run its worker.

    It is listed only while it has jobs, and health minds only their failures.
    """
    exempt_from_plans: bool = False
    droppable: bool = True
    """An operator who drops the waiting jobs drops these too."""


class Analysis(Value):
    """A step that an interview can ask for."""

    queue: str
    needs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Catalog:
    """Every queue and analysis of this installation."""

    queues: Mapping[str, Queue]
    analyses: Mapping[str, Analysis]
    unconfigured: Mapping[str, str] = field(default_factory=dict)
    """For a queue whose service is not set up, the setting that is missing."""

    def __post_init__(self) -> None:
        graph = {name: analysis.needs for name, analysis in self.analyses.items()}
        if unknown := {need for needs in graph.values() for need in needs} - set(graph):
            raise ValueError(f"needs names {', '.join(sorted(unknown))}, which is no analyzer")
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            raise ValueError(f"needs runs in a circle: {' needs '.join(error.args[1])}") from None

    def queue(self, name: str) -> Queue:
        """Look up a queue.

        One that is no longer in the settings counts as an analyzer's, with the defaults.
        """
        return self.queues.get(name) or Queue(on_broker=True)

    def require(self, queue: str) -> None:
        if setting := self.unconfigured.get(queue):
            raise NotConfiguredError(f"The {queue} service", setting)

    def pipeline(self, names: Iterable[str]) -> dict[str, Analysis]:
        """The named analyses and all that they need, each after what it needs."""
        steps: dict[str, Analysis] = {}
        for name in names:
            if name not in self.analyses:
                raise InvalidError(
                    "unknown_analysis",
                    f"analyses: {name!r} is not one of {', '.join(self.analyses)}."
                    " VIVAVOCE_ANALYZERS adds more.",
                )
            analysis = self.analyses[name]
            self.require(analysis.queue)
            steps |= self.pipeline(analysis.needs) | {name: analysis}
        return steps

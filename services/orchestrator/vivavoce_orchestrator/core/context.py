"""What every action, loop and handler works with. `app` builds it."""

from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, TypeVar

import httpx

from vivavoce_common.settings import Settings
from vivavoce_orchestrator.core.feature import Feature
from vivavoce_orchestrator.core.jobs.observations import Observations
from vivavoce_orchestrator.core.jobs.rules.queues import Catalog
from vivavoce_orchestrator.core.settings import CoreSettings
from vivavoce_orchestrator.core.signals import Signals
from vivavoce_orchestrator.core.store import Store
from vivavoce_orchestrator.infra.broker import Broker
from vivavoce_orchestrator.infra.signing import Signer

T = TypeVar("T")
Group = TypeVar("Group", bound=Settings)


@dataclass(frozen=True)
class Context:
    settings: CoreSettings
    features: Mapping[str, Feature]
    """By name, the core's own declaration first."""
    catalog: Catalog
    store: Store
    broker: Broker
    outbound: httpx.AsyncClient
    """For every address that a caller gave."""
    signer: Signer
    signals: Signals
    observations: Observations
    on_exit: AsyncExitStack = field(default_factory=AsyncExitStack)
    """Closes the features' own clients when the orchestrator stops."""
    _built: dict[object, Any] = field(default_factory=dict)

    def settings_of(self, group: type[Group]) -> Group:
        """The settings, typed as a group that a feature declared."""
        settings: object = self.settings
        if not isinstance(settings, group):
            raise TypeError(f"No feature declares {group.__name__}.")
        return settings

    def extensions(self, kind: type[T]) -> list[T]:
        """The values of this class that the features declared."""
        declared = (each for feature in self.features.values() for each in feature.extensions)
        return [each for each in declared if isinstance(each, kind)]

    def once(self, build: Callable[["Context"], T]) -> T:
        """Call `build` on first use, and give the same value from then on."""
        if build not in self._built:
            self._built[build] = build(self)
        built: T = self._built[build]
        return built

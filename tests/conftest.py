import gc

import structlog
from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.api",
    "tests.support.browser",
    "tests.support.mailbox",
    "tests.support.routes",
    "tests.support.servers",
    "tests.support.system",
    "tests.support.web",
    "tests.support.bucket",  # After `web`, which it imports.
    "tests.support.candidates",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# The default draws each traceback with all its variables, which takes seconds.
structlog.get_config()["processors"][-1].exception_formatter = structlog.dev.plain_traceback

SLOW_FIRST = ("chaos", "e2e", "faults", "damage", "integration")


def pytest_collection_modifyitems(items):
    """Start with the folders whose tests take longest, so that no worker ends far behind."""

    def place(item):
        return next((n for n, name in enumerate(SLOW_FIRST) if name in item.nodeid.split("/")), 9)

    items.sort(key=place)
    gc.freeze()  # All that the tests import lives for good, so collections need not walk it.

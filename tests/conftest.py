import gc

import pytest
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

gc.set_threshold(50_000)  # The default of 700 spends a fifth of each import on collections.

SLOW_FIRST = ("chaos", "e2e", "faults", "damage", "integration")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give each file to one worker, and all that share the local stack to the same one.

    The folders whose tests take longest come first, so that no worker ends far behind.
    """

    def place(item):
        return next((n for n, name in enumerate(SLOW_FIRST) if name in item.nodeid.split("/")), 9)

    with_stack = {item.path for item in items if "stack" in item.fixturenames}
    for item in items:
        group = "stack" if item.path in with_stack else item.nodeid.split("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=place)
    gc.freeze()  # All that the tests import lives for good, so collections need not walk it.

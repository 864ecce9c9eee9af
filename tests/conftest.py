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

SLOW_FIRST = ("chaos", "e2e", "faults", "damage", "integration")


def pytest_collection_modifyitems(items):
    """Start with the folders whose tests take longest, so that no worker ends far behind."""

    def place(item):
        return next((n for n, name in enumerate(SLOW_FIRST) if name in item.nodeid.split("/")), 9)

    items.sort(key=place)

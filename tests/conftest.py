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

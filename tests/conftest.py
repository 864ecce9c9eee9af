from hypothesis import HealthCheck, settings

pytest_plugins = [
    "tests.support.api",
    "tests.support.browser",
    "tests.support.bucket",
    "tests.support.mailbox",
    "tests.support.routes",
    "tests.support.servers",
    "tests.support.system",
    "tests.support.web",
]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

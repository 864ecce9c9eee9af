import pytest

from tests.support.routes import Estate, refuse_lookups


@pytest.fixture
async def estate(start_system, web, monkeypatch):
    looked_up = refuse_lookups(monkeypatch)
    yield await Estate.build(start_system, web)
    assert (looked_up, web.seen) == ([], [])

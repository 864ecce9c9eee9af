import pytest

from tests.support.api import Api
from tests.support.bucket import BUCKET
from tests.support.tus import Tus


@pytest.fixture
async def tus():
    """A client that has no key."""
    async with Api("") as http:
        yield Tus(http)


@pytest.fixture
def stored(tmp_path):
    """Gives the sizes of the files in the installation's folder."""

    def sizes():
        while True:
            try:
                files = (path for path in (tmp_path / "media").rglob("*") if path.is_file())
                return sorted(path.stat().st_size for path in files)
            except FileNotFoundError:  # Deleted while they were listed.
                continue

    return sizes


@pytest.fixture(params=["folder", pytest.param("s3", marks=pytest.mark.heavy)])
def store(request, stored, tmp_path):
    """Each kind of media store in turn: its setting, and a function like `stored`."""
    if request.param == "folder":
        return str(tmp_path / "media"), stored
    server = request.getfixturevalue("s3")
    prefix = f"{BUCKET}/{tmp_path.name}"
    return f"s3://{prefix}", lambda: sorted(server.files(f"/buckets/{prefix}").values())

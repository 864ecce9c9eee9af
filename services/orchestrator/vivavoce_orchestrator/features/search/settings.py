"""The settings of the search server."""

from pydantic import Field, SecretStr

from vivavoce_common.settings import Settings


class SearchSettings(Settings):
    """Search. With none of these it runs on MongoDB."""

    search_url: SecretStr | None = None
    """OpenSearch or Elasticsearch, as `https://USER:PASSWORD@HOST:9200`."""
    search_index: str = Field("vivavoce", pattern=r"^[a-z0-9][a-z0-9_-]{0,99}$")
    """The alias to search and write through. Its indexes' names start with it."""

"""Name the other side of a request in an error, with nothing that could grant access to it."""

import httpx


def host_of(url: httpx.URL) -> str:
    """The host, with its port unless that is the usual one."""
    return url.netloc.decode()

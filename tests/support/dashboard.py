"""The dashboard, as a browser reaches it."""

import re
from urllib.parse import urlencode

from tests.support.api import ok


def form_token(response):
    return re.search(r'name="form-token" content="(\w+)"', response.text)[1]


async def sign_in_link(api):
    return ok(await api.post("/api/v1/sign-in-links"))["url"]


async def signed_in(system, api):
    """A client with no key, but with the cookie and the form token of the one that `api` has."""
    visitor = await system.client()
    page = await visitor.get(await sign_in_link(api), follow_redirects=True)
    assert page.status_code == 200, page.text
    visitor.headers["X-Form-Token"] = form_token(page)
    return visitor


async def open_dashboard(page, system, path=""):
    """Sign the browser in as the admin, and go to one of the pages."""
    await page.goto(await sign_in_link(system.api) + "&" + urlencode({"next": f"/dashboard{path}"}))


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)

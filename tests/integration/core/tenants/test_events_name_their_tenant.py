from tests.support.api import ok
from tests.support.webhooks import add_endpoint, received, verified


async def test_webhook_and_feed_name_the_tenant(system, web):
    acme = await system.tenant("acme")
    endpoint = await add_endpoint(acme, web.serve("/hook", b""))

    await acme.act(await acme.submit(), "cancel")

    (sent,) = await received(web, "/hook", 1)
    (event,) = ok(await acme.get("/api/v1/events"))["items"]
    assert event["tenantId"] == "acme"
    assert verified(sent, endpoint["secret"]) == event

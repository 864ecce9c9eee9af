"""The e-mails that follow from events."""

import re

from tests.support.api import ok
from tests.support.waiting import until


async def test_interview_ready_carries_a_working_link_in_the_tenants_language(
    start_system, mailbox
):
    system = await start_system(smtp_url=mailbox.url)
    (await system.worker()).answer_all()
    await system.api.ended(await system.api.submit())
    api = await system.tenant("acme", language="tr", notify_emails=["ik@example.com"])
    await api.submit(candidateId="Ayşe-17")

    (message,) = await mailbox.received()
    assert message["To"] == "ik@example.com"
    assert re.match("Mülakat.*Ayşe-17", message["Subject"])
    link = re.search(r"http\S+", message.get_content())[0]
    assert "Ayşe-17" in (await (await system.client()).get(link)).text


async def test_operators_hear_of_an_alerts_start_and_end_once(start_system, mailbox):
    settings = {
        "smtp_url": mailbox.url,
        "alert_emails": "ops@example.com",
        "alert_interval_seconds": 0.1,
        "alert_after_seconds": 0,
        "health_window_seconds": 3,
    }
    system, _ = await start_system(**settings), await start_system(**settings)
    branding = {"branding": {"emailFrom": "jobs@acme.example"}}
    ok(await system.api.patch("/api/v1/tenants/default", json=branding))
    worker = await system.worker()
    await system.api.submit()
    await (await worker.take()).fail()

    def subjects():
        every = [str(offer.message["Subject"]) for offer in mailbox.accepted]
        return [subject for subject in every if "dead_letters" in subject]

    await until(lambda: len(subjects()) >= 2)
    assert subjects() == [f"Vivavoce alert {x}: dead_letters in echo" for x in ("started", "ended")]
    assert {each["From"] for each in await mailbox.received()} == {"Vivavoce <vivavoce@localhost>"}
    assert ok(await system.api.get("/api/v1/queue/jobs?queue=email&status=failed"))["total"] == 0

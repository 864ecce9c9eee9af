"""A tenant's name, sender, logo and colour in its mail."""

from tests.support.api import ok
from tests.support.logos import DATA_URL, PNG

NAME = 'Şen & Oğul, "İK" <b>'


async def brand(system, **branding):
    ok(await system.api.patch("/api/v1/tenants/default", json={"branding": branding}))


async def sent(system, mailbox, **request):
    count = len(mailbox.accepted) + 1
    ok(await system.api.post("/api/v1/emails", json={"to": ["a@example.com"], **request}))
    return (await mailbox.received(count))[-1]


def sender(message):
    (address,) = message["From"].addresses
    return address.display_name, address.addr_spec


async def test_notice_bears_its_own_tenants_branding(start_system, mailbox):
    system = await start_system(smtp_url=mailbox.url)
    (await system.worker()).answer_all()
    await brand(
        system, displayName=NAME, logoUrl=DATA_URL, color="#0a66c2", emailFrom="ik@sen.example"
    )
    ok(await system.api.patch("/api/v1/tenants/default", json={"notifyEmails": ["a@example.com"]}))
    await system.api.submit(candidateId="<i>https://elsewhere.example")
    (branded,) = await mailbox.received()
    await (await system.tenant("rival", notify_emails=["b@example.com"])).submit()
    _, plain = await mailbox.received(2)

    text, html = (branded.get_body([kind]).get_content() for kind in ("plain", "html"))
    (logo,) = (part for part in branded.walk() if part.get_content_type() == "image/png")
    assert sender(branded) == (NAME, "ik@sen.example")
    assert text.splitlines()[-2:] == ["", NAME]
    assert logo.get_content() == PNG
    assert f'src="cid:{logo["Content-ID"].strip("<>")}"' in html
    assert "#0a66c2" in html
    assert "<b>" not in html
    assert "<i>" not in html
    assert html.count("<a ") == html.count(f'<a href="{system.url}/review/') == 1
    assert sender(plain) == ("Vivavoce", "vivavoce@localhost")
    assert plain.get_content().splitlines()[-1].startswith("The link works")


async def test_callers_own_words_get_the_sender_and_nothing_else(start_system, mailbox):
    system = await start_system(smtp_url=mailbox.url, mail_from="Us <mail@us.example>")

    for branding, expected in [
        ({"displayName": "Acme", "logoUrl": DATA_URL}, ("Acme", "mail@us.example")),
        ({"emailFrom": "Acme Jobs <jobs@acme.example>"}, ("Acme Jobs", "jobs@acme.example")),
        ({"displayName": "", "emailFrom": "jobs@acme.example"}, ("", "jobs@acme.example")),
        ({"emailFrom": ""}, ("Us", "mail@us.example")),
    ]:
        await brand(system, **branding)
        message = await sent(system, mailbox, subject="Hello", text="Our words.")
        assert sender(message) == expected
        assert message.get_content().strip() == "Our words."


async def test_operators_template_places_the_branding_itself(start_system, mailbox, tmp_path):
    (tmp_path / "invite.en.txt").write_text("From {{ branding.displayName }}\n\nWelcome.")
    (tmp_path / "invite.en.html").write_text('<img src="{{ branding.logoUrl }}">')
    system = await start_system(smtp_url=mailbox.url, mail_templates=tmp_path)
    await brand(system, displayName="Acme", logoUrl="https://acme.example/logo.png")

    message = await sent(system, mailbox, template="invite")

    assert message["Subject"] == "From Acme"
    html = message.get_body(["html"]).get_content()
    assert html.strip() == '<img src="https://acme.example/logo.png">'

"""The Node.js example, run as its README says."""

import asyncio
import os
from datetime import timedelta
from pathlib import Path

from standardwebhooks.webhooks import Webhook

from tests.support.api import ok, video_bytes
from tests.support.programs import node
from tests.support.system import ADMIN_KEY
from tests.support.webhooks import WEBHOOKS
from vivavoce_orchestrator.infra import clock

BACKEND = Path(__file__).parents[4] / "examples/node-backend/backend.mjs"


def signed(secret, time):
    signature = Webhook(secret).sign("evt_1", time, "{}")
    timestamp = str(int(time.timestamp()))
    return {"webhook-id": "evt_1", "webhook-timestamp": timestamp, "webhook-signature": signature}


async def test_backend_submits_and_believes_only_the_genuine_webhook(system, tmp_path):
    (tmp_path / "answer.mp4").write_bytes(video_bytes())
    settings = {"VIVAVOCE_URL": system.url, "VIVAVOCE_API_KEY": ADMIN_KEY}
    backend = await asyncio.create_subprocess_exec(
        node(),
        BACKEND,
        tmp_path / "answer.mp4",
        env={"PATH": os.environ["PATH"], **settings},
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        _, interview_id = (await backend.stdout.readline()).decode().split()
        url = (await system.api.read({"id": interview_id}))["callbackUrl"]
        secret = ok(await system.api.get(f"{WEBHOOKS}/secret"))["secret"]
        forger, now = await system.client(), clock.now()
        for body, headers in (
            ("{}", {}),
            ("{}", signed("whsec_Z3Vlc3M=", now)),
            ("{}", signed(secret, now - timedelta(hours=1))),
            ("{ }", signed(secret, now)),
        ):
            assert (await forger.post(url, content=body, headers=headers)).status_code == 401

        ok(await system.api.post(f"{WEBHOOKS}/secret/rotate"))
        (await system.worker("face")).answer_all({"measurable": True, "durationSeconds": 1})
        speech = {"measurable": True, "durationSeconds": 1, "text": "Merhaba"}
        (await system.worker("speech")).answer_all(speech)
        said, _ = await backend.communicate()
    finally:
        if backend.returncode is None:
            backend.kill()
    assert said.decode().splitlines() == ["Verified interview.completed: completed", "1: Merhaba"]
    assert backend.returncode == 0

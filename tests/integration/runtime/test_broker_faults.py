from tests.integration.runtime.rig import Rig
from tests.support.commands import eventually
from tests.support.servers import RabbitCluster


def test_deleted_queue_is_declared_again_and_consumed(worker):
    pid = worker.submit().result()["pid"]
    spells = len(worker.log(event="consuming"))
    worker.with_queue(lambda queue: queue.delete(if_unused=False, if_empty=False))
    eventually(lambda: len(worker.log(event="consuming")) > spells)
    assert worker.submit().result()["pid"] == pid


def test_dropped_connection_neither_aborts_the_step_nor_starts_a_second(worker, servers, tmp_path):
    gate = tmp_path / "gate"
    job, pid = worker.submit_running({"waitFor": str(gate)}, answers={"video": [200, 410]})
    following = worker.submit()
    name = job.calls["video"][0].headers["Vivavoce-Worker"]
    with servers.management() as api:
        link = eventually(
            lambda: [
                connection["name"]
                for connection in api.get("/connections").json()
                if connection.get("user_provided_name") == name
            ]
        )
        api.delete(f"/connections/{link[-1]}").raise_for_status()
    eventually(lambda: not worker.is_ready())
    beats = len(job.calls["beat"])
    eventually(lambda: len(job.calls["beat"]) > beats)
    assert not following.calls["video"]

    gate.touch()
    assert following.result()["pid"] == pid
    eventually(lambda: len(job.calls["video"]) == 2)
    worker.submit().result()
    assert len(job.calls["result"]) == 1


def test_worker_is_unready_until_a_broker_that_lost_everything_takes_it_back(worker, servers):
    pid = worker.submit().result()["pid"]
    host = "/vhosts/" + worker.amqp_url.rpartition("/")[2]
    with servers.management() as api:
        api.delete(host).raise_for_status()
        eventually(lambda: worker.log(event="broker_unavailable"))
        assert not worker.is_ready()
        assert worker.probe("/healthz").is_success
        api.put(host, json={}).raise_for_status()
    eventually(worker.is_ready)
    assert worker.submit().result()["pid"] == pid
    password = worker.amqp_url.partition("@")[0].rpartition(":")[2]
    assert password not in worker.output.read_text()


def test_step_that_outlasts_the_brokers_consumer_timeout_still_completes_once(tmp_path):
    broker, gate = RabbitCluster(tmp_path, size=1), tmp_path / "gate"
    [node] = broker.nodes
    # In the form in which Compose and the Kubernetes trial give theirs.
    node.command += ["-rabbit", "consumer_timeout", "500", "-rabbit", "channel_tick_interval", "99"]
    with broker, Rig(node.url, tmp_path) as rig:
        job, _ = rig.start().submit_running({"waitFor": str(gate)}, answers={"video": [200, 410]})
        eventually(lambda: not rig.is_ready())
        gate.touch()
        rig.submit().result()
    assert len(job.calls["result"]) == 1

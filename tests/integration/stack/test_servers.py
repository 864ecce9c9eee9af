import shutil

import aio_pika
import httpx
import pymongo
import pytest

from tests.support.commands import eventually
from tests.support.servers import RabbitCluster, ReplicaSet, Servers
from vivavoce_cli.stack import programs
from vivavoce_cli.stack.mongodb import REPLICA_SET, MongoDB
from vivavoce_cli.stack.ports import LOOPBACK, free_port


async def test_neither_server_lets_a_stranger_in(servers):
    address = servers.amqp_url.rpartition("@")[2]
    with pytest.raises(aio_pika.exceptions.AMQPError, match="ACCESS_REFUSED"):
        await aio_pika.connect(f"amqp://guest:guest@{address}")
    with (
        pymongo.MongoClient("mongodb://" + servers.mongo_url.rpartition("@")[2]) as client,
        pytest.raises(pymongo.errors.OperationFailure, match="requires authentication"),
    ):
        client.vivavoce.jobs.find_one()


@pytest.mark.heavy
def test_mongodb_keeps_its_data_when_it_must_move_to_another_port(tmp_path):
    def start():
        server = MongoDB(tmp_path / "db", tmp_path / "log", password="a" * 32, port=free_port())
        server.start()
        return server

    first = start()
    with pymongo.MongoClient(first.url) as client:
        client.test.notes.insert_one({"_id": 1})
    first.kill()

    second = start()
    with pymongo.MongoClient(second.url) as client:
        client.test.notes.insert_one({"_id": 2})
        assert client.test.notes.count_documents({}) == 2
    second.kill()


def test_mongodb_does_not_log_what_a_slow_write_held(tmp_path):
    with ReplicaSet(tmp_path, 1) as single, pymongo.MongoClient(single.url) as client:
        client.test.notes.insert_one({})
        client.test.notes.update_one(
            {"$where": "sleep(200); true"}, {"$set": {"text": "a transcript"}}
        )

    assert "a transcript" not in single.members[0].log.read_text()


@pytest.mark.heavy
async def test_servers_run_from_a_cache_with_a_space_in_its_path(tmp_path, monkeypatch):
    downloads = programs.install(programs.SERVERS).parent
    cache = tmp_path / "Ayşe Yılmaz" / "cache"
    (cache / "programs").mkdir(parents=True)
    (cache / "programs/packages").symlink_to(downloads / "packages")
    monkeypatch.setenv("VIVAVOCE_CACHE_DIR", str(cache))

    with Servers(cache.parent / "my data") as pair:
        assert pair.rabbitmq.command[0].is_relative_to(cache)
        async with await aio_pika.connect(pair.rabbitmq.url) as connection:
            await (await connection.channel()).declare_queue("plain", durable=True)
        with pair.addresses.management() as api:
            assert api.get("/queues/%2F/plain").json()["type"] == "quorum"
    shutil.rmtree(cache)


@pytest.mark.heavy
def test_three_nodes_and_three_members_find_each_other(tmp_path):
    with RabbitCluster(tmp_path) as cluster:
        # Just after the cluster forms, this can answer with an error.
        url = f"{cluster.nodes[2].management_url}/nodes"
        reply = eventually(lambda: (got := httpx.get(url, trust_env=False)).is_success and got)
        assert len(reply.json()) == 3
    with ReplicaSet(tmp_path) as members, pymongo.MongoClient(members.url, w=3) as client:
        assert client.test.notes.insert_one({}).acknowledged


@pytest.mark.heavy
def test_new_set_becomes_ready_when_its_founder_loses_the_first_election(tmp_path):
    members = ReplicaSet(tmp_path)
    founder, *others = members.members
    # The set is formed here, so that its founder cannot be elected and has made no user yet.
    configuration = {
        "_id": REPLICA_SET,
        "members": [
            {"_id": n, "host": f"{LOOPBACK}:{member.port}", "priority": int(member is not founder)}
            for n, member in enumerate(members.members)
        ],
    }

    def ask(member, *command):
        with pymongo.MongoClient(LOOPBACK, member.port, directConnection=True) as client:
            return client.admin.command(*command)

    try:
        for member in members.members:
            member.launch()
        for member in members.members:
            ask(member, "hello")  # The client waits until the member listens.
        ask(others[0], "replSetInitiate", configuration)
        eventually(lambda: "setName" in ask(founder, "hello"))

        members.start()
        with pymongo.MongoClient(members.url) as client:
            client.test.notes.insert_one({})
            assert client.primary[1] != founder.port
    finally:
        members.kill()

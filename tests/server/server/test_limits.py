"""Past a limit, a refusal names its setting, and other clients are served."""

import contextlib
import os
import resource
import socket

import pytest
from thrift.Thrift import TException, TType

from metastore import ttypes
from support.client import (
    Client,
    changed,
    commit_of,
    hive_table,
    iceberg_table,
    in_background,
    lock_on,
    refusal,
)
from support.icelatch import Icelatch
from support.process import wait_until
from support.wire import STOP, RawConnection, field, frame, i32, message

MEGABYTE = 2**20
transports = pytest.mark.parametrize("framed", [False, True], ids=["unframed", "framed"])


@pytest.fixture
def limited(idle_store, start_node):
    return lambda name, value: start_node(idle_store.url, {f"limits.{name}": value})


def answers(node):
    with contextlib.suppress(TException), Client(node.port) as client:
        return client.get_database("default")


@transports
@pytest.mark.parametrize("limit", ["message-size", "request-memory"])
def test_a_client_that_is_still_sending_hears_why(limited, connect, framed, limit):
    node = limited(limit, "1MB")
    table = hive_table("default", parameters={"large": "x" * 40 * MEGABYTE})
    assert f"limits.{limit}" in refusal(
        TException, connect(node, framed=framed).create_table, table
    )
    assert answers(node)


def test_a_large_table_is_within_the_defaults(client, db):
    table = hive_table(db, parameters={f"key{number}": "x" * MEGABYTE for number in range(20)})
    assert client.created(table).parameters.items() >= table.parameters.items()


@transports
def test_elements(limited, connect, framed):
    node = limited("elements", 100)
    assert connect(node).get_table_objects_by_name("default", ["t"] * 100) == []
    call = connect(node, framed=framed).get_table_objects_by_name
    assert "limits.elements" in refusal(TException, call, "default", ["t"] * 101)


def test_nesting(limited):
    with RawConnection(limited("nesting", 8).port) as raw:
        for depth, is_refused in ((7, False), (8, True)):
            body = field(TType.STRUCT, 99) * depth + STOP * (depth + 1)
            assert ("limits.nesting" in str(raw.ask(message("getName", body)))) == is_refused


def test_filter_depth(limited, connect):
    search = connect(limited("filter-depth", 5)).get_table_names_by_filter
    shallow = "(" * 4 + 'hive_filter_field_owner__ = "nobody"' + ")" * 4
    assert search("default", shallow, -1) == []
    assert "limits.filter-depth" in refusal(TException, search, "default", f"((({shallow})))", -1)


def test_pattern_cost(client, db):
    client.create_table(hive_table(db, "a" * 60 + "b"))
    assert "limits.pattern-cost" in refusal(TException, client.get_tables, db, "(a+)+(c+)?a")


def test_a_half_sent_request(limited):
    with RawConnection(limited("request-time", "200ms").port) as raw:
        raw.send(
            frame(message("get_database", field(TType.STRING, 1, i32(4)) + b"name" + STOP))[:-3]
        )
        assert "limits.request-time" in raw.read_reply()[1].message
        assert raw.stream.read() == b""


def test_an_idle_connection(limited):
    node = limited("idle-time", "200ms")
    with RawConnection(node.port) as raw:
        assert raw.stream.read() == b""
    node.wait_for_log("limits.idle-time")


@transports
def test_connections(limited, connect, framed):
    node = limited("connections", 3)
    clients = [connect(node) for _ in range(3)]
    extra = connect(node, framed=framed)
    assert "limits.connections" in refusal(TException, extra.get_all_databases)
    assert all(client.get_database("default") for client in clients)
    clients[0].close()
    wait_until(lambda: answers(node), "a free place")


def commit(client, table, version):
    lock = client.acquire(lock_on(table.dbName))
    result = client.altered(commit_of(table, version))
    client.release(lock)
    return result


def test_clients_cannot_take_the_stores_descriptors(idle_store, start_node, connect, new_db):
    node = start_node(idle_store.url)
    client = connect(node)
    table = client.created(iceberg_table(new_db(client)))
    resource.prlimit(node.process.pid, resource.RLIMIT_NOFILE, (64, 64))
    crowd = [connect(node) for _ in range(40)]
    assert "file descriptors" in refusal(TException, crowd[-1].get_all_databases)
    assert commit(client, table, 1)
    for each in crowd:
        each.close()
    wait_until(lambda: answers(node), "a free descriptor")


def test_no_descriptors_at_all(idle_store, start_node, connect):
    node = start_node(idle_store.url)
    limits = resource.prlimit(node.process.pid, resource.RLIMIT_NOFILE)
    highest = max(map(int, os.listdir(f"/proc/{node.process.pid}/fd")))
    resource.prlimit(node.process.pid, resource.RLIMIT_NOFILE, (highest + 2, limits[1]))
    messages = []
    for _ in range(highest + 4):
        with contextlib.suppress(TException), Client(node.port) as client:
            held = connect(node)
            messages.append(in_background(client.get_all_databases).exception(30))
            held.close()
        if "file descriptors" in str(messages):
            break
        connect(node)
    assert "file descriptors" in str(messages)
    resource.prlimit(node.process.pid, resource.RLIMIT_NOFILE, limits)
    wait_until(lambda: answers(node), "a free descriptor")


def overreach(port, way):
    """Claim or send a request that is too large, or never finish one. Return the answer."""
    start = message("create_table", field(TType.STRUCT, 1))
    piece = field(TType.STRING, 99, i32(MEGABYTE)) + b"x" * MEGABYTE
    with socket.create_connection(("127.0.0.1", port), timeout=120) as connection:
        if way == "claim":
            connection.sendall(start + field(TType.STRING, 99, i32(2**31 - 1)))
        elif way == "claim-frame":
            connection.sendall(i32(2**31 - 1) + start)
        else:
            connection.sendall(start)
            with contextlib.suppress(ConnectionError):
                for _ in range(90 if way == "trickle" else 110):
                    connection.sendall(piece)
        return connection.recv(1000)


@pytest.mark.memory
def test_fifty_oversized_requests_in_a_gigabyte(server_store, tmp_path, connect, cleanup, new_db):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    settings = {"limits.request-time": "5s"}
    node = cleanup.enter_context(Icelatch(server_store.url, tmp_path, settings, preexec_fn=cap))
    client = connect(node)
    table = client.created(iceberg_table(new_db(client)))
    ways = ["claim"] * 5 + ["claim-frame"] * 5 + ["flood"] * 20 + ["trickle"] * 20
    crowd = [in_background(overreach, node.port, way) for way in ways]
    version = 0
    while not all(each.done() for each in crowd) or version < 10:
        version += 1
        table = commit(client, changed(table, {"wide": "x" * 100_000}), version)
    assert all(b"(limits." in each.result() for each in crowd)
    assert isinstance(client.reread(table), ttypes.Table)

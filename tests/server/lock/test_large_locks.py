"""Requests of thousands of components keep their order, and hold up nobody else."""

import random
import re

import pytest
from thrift.Thrift import TApplicationException

from metastore.ttypes import LockState, LockType
from support.client import (
    PATIENCE,
    commit_of,
    component,
    iceberg_table,
    in_background,
    lock_of,
    lock_on,
    race,
    refusal,
)
from support.rows import MINUTE, ended_locks, lock_rows, silence, stock_lock, values

SHAPES = {
    "partitions": lambda db, number: component(db, "big", f"p={number}"),
    "tables": lambda db, number: component(db, f"big{number}"),
    "databases": lambda db, number: component(f"{db}_{number}"),
}


def large(db, count=1000, first=0, shape="partitions"):
    return lock_of(*(SHAPES[shape](db, first + number) for number in range(count)))


def states(store, lock_id):
    statement = "SELECT HL_LOCK_STATE, COUNT(*) FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ? GROUP BY 1"
    return dict(store.sql(statement, lock_id))


def commit_under_lock(client, table):
    lock_id = client.acquire(lock_on(table.dbName))
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)
    client.release(lock_id)
    return lock_id


@pytest.fixture
def slow_node(server_store, proxy, start_node):
    return start_node(server_store.url_through(proxy.port), {"store.pool-size": 3})


@pytest.mark.parametrize("shape", SHAPES)
def test_a_commit_passes_while_the_rows_are_written(slow_node, connect, proxy, new_db, shape):
    client = connect(slow_node)
    db = new_db(client)
    table = client.created(iceberg_table(db))
    trap = proxy.set_trap("delay", at=r"INSERT INTO HIVE_LOCKS.*\), \(")
    request = large(db, 300, shape=shape)
    replies = [in_background(connect(slow_node).lock, request) for _ in range(5)]
    assert trap.sprung.wait(PATIENCE)
    bystander = commit_under_lock(client, table)
    assert not any(reply.done() for reply in replies)

    trap.released.set()
    ids = sorted(reply.result(PATIENCE).lockid for reply in replies)
    assert bystander < ids[0]
    for lock_id in ids:
        assert client.poll(lock_id) == LockState.ACQUIRED
        client.release(lock_id)


def test_a_commit_passes_while_a_long_queue_is_read(slow_node, connect, proxy, new_db):
    client = connect(slow_node)
    db = new_db(client)
    table = client.created(iceberg_table(db))
    holder = client.acquire(large(db, 5000))
    trap = proxy.set_trap("delay", at="^SELECT(?!.*LIMIT).*HL_LOCK_TYPE")
    reply = in_background(connect(slow_node).enqueue, lock_on(db, "big"))
    assert trap.sprung.wait(PATIENCE)
    commit_under_lock(client, table)
    assert not reply.done()

    trap.released.set()
    waiter = reply.result(PATIENCE)
    shown = client.locks(db, "big")[-1]
    assert (shown.lockid, shown.blockedByExtId, shown.blockedByIntId) == (waiter, holder, 5000)
    for lock_id in (holder, waiter):
        client.release(lock_id)


def test_one_long_queue_is_read_at_a_time(slow_node, connect, proxy, new_db):
    client = connect(slow_node)
    db = new_db(client)
    table = client.created(iceberg_table(db))
    holder = client.acquire(large(db, 5000))
    whole = "^SELECT(?!.*LIMIT).*HL_LOCK_TYPE"
    trap = proxy.set_trap("delay", at=whole)
    proxy.forget()
    replies = [in_background(connect(slow_node).enqueue, lock_on(db, "big")) for _ in range(6)]
    assert trap.sprung.wait(PATIENCE)
    commit_under_lock(client, table)
    assert len([each for each in proxy.statements if re.search(whole, each)]) == 1

    trap.released.set()
    for lock_id in (holder, *(reply.result(PATIENCE) for reply in replies)):
        client.release(lock_id)


def test_a_long_queue_still_shows_each_rival(client, store, db_name):
    read = LockType.SHARED_READ
    first = client.acquire(large(db_name, 5000))
    store.sql(
        "UPDATE HIVE_LOCKS SET HL_PARTITION = 'P=7' WHERE HL_DB = ? AND HL_PARTITION = 'p=7'",
        db_name,
    )
    apart = [client.acquire(lock_on(db_name, "big", name, read)) for name in ("p=5000", "p=é")]
    near = [client.enqueue(lock_on(db_name, "big", name, read)) for name in ("p=7", None)]
    writer = client.enqueue(lock_on(db_name, "big", "p=5000"))
    assert {client.poll(each) for each in (*near, writer)} == {LockState.WAITING}
    for lock_id in (first, *apart, *near):
        assert client.poll(lock_id) == LockState.ACQUIRED
        client.release(lock_id)
    assert client.poll(writer) == LockState.ACQUIRED
    client.release(writer)


def test_a_stock_lock_that_comes_meanwhile_is_first(
    slow_node, connect, proxy, server_store, db_name
):
    client = connect(slow_node)
    trap = proxy.set_trap("delay", at="UPDATE NEXT_LOCK_ID")
    reply = in_background(connect(slow_node).enqueue, large(db_name))
    assert trap.sprung.wait(PATIENCE)
    stock = stock_lock(server_store, db_name, "big")
    trap.released.set()
    waiter = reply.result(PATIENCE)
    later = stock_lock(server_store, db_name, "big", state="w")
    assert stock < waiter < later

    client.release(stock)
    assert client.poll(waiter) == LockState.ACQUIRED
    for lock_id in (waiter, later):
        client.release(lock_id)


def test_one_that_the_counter_overtook_starts_again(
    slow_node, connect, proxy, server_store, db_name
):
    trap = proxy.set_trap("delay", at="UPDATE NEXT_LOCK_ID")
    reply = in_background(connect(slow_node).enqueue, large(db_name, 100))
    assert trap.sprung.wait(PATIENCE)
    server_store.sql("UPDATE NEXT_LOCK_ID SET NL_NEXT = NL_NEXT + 5000000")
    stock = stock_lock(server_store, db_name, "big")
    trap.released.set()
    waiter = reply.result(PATIENCE)
    assert waiter > stock
    assert connect(slow_node).lock_ids(db_name) == [stock, waiter]
    assert states(server_store, waiter) == {"w": 100}


def test_the_largest_requests_queue_and_are_granted_whole(client, store, db_name):
    first = client.acquire(large(db_name, 10_000))
    apart = client.acquire(large(db_name, 1000, first=20_000))
    second = client.enqueue(large(db_name, 10_000, first=9999))
    assert states(store, first) == {"a": 10_000}
    assert states(store, second) == {"w": 10_000}
    blockers = lock_rows(store, second, "HL_BLOCKEDBY_EXT_ID, HL_BLOCKEDBY_INT_ID")
    assert blockers == [(first, 10_000)] + [(None, None)] * 9999

    silence(store, first, 5 * MINUTE)
    [silenced] = set(lock_rows(store, first, "HL_LAST_HEARTBEAT"))
    client.beat(first)
    assert min(lock_rows(store, first, "HL_LAST_HEARTBEAT")) > silenced

    silence(store, first, 61 * MINUTE)
    assert client.poll(second) == LockState.ACQUIRED
    assert states(store, second) == {"a": 10_000}
    assert ended_locks(store, db_name) == [(first, "timeout")]
    for lock_id in (apart, second):
        client.release(lock_id)
    assert client.locks(db_name) == []


def test_racing_nodes_grant_one_at_a_time(store, node, start_node, connect, client, db_name):
    clients = [connect(each) for each in (node, start_node(store.url)) for _ in range(3)]
    requests = [large(db_name, count) for count in (300, 300, 1) * 2]
    calls = [lambda a=a, b=b: a.lock(b) for a, b in zip(clients, requests, strict=True)]
    ids = sorted(reply.lockid for reply in race(calls))
    assert sorted(set(client.lock_ids(db_name))) == ids
    for place, lock_id in enumerate(ids):
        assert [client.poll(each) == LockState.ACQUIRED for each in ids[place:]] == [
            each == lock_id for each in ids[place:]
        ]
        client.release(lock_id)


def test_a_value_too_long_leaves_none_of_the_rows(client, store, db_name):
    request = large(db_name)
    request.component[-1].partitionname = "p" * 768
    assert "HL_PARTITION" in refusal(TApplicationException, client.lock, request)
    assert values(store, "SELECT COUNT(*) FROM HIVE_LOCKS WHERE HL_DB = ?", db_name) == [0]


def conflict(layout, one, other):
    """Hive's rule, pair by pair."""
    names = ("dbname", "tablename", "partitionname")
    pairs = [(getattr(one, name), getattr(other, name)) for name in names]
    if any(None not in pair and pair[0] != pair[1] for pair in pairs):
        return False
    for reader, rest in ((one, other), (other, one)):
        reads_database = reader.type == LockType.SHARED_READ and not reader.tablename
        if layout != "2.3" and reads_database and rest.tablename:
            return False
    kinds = {one.type, other.type}
    if LockType.EXCLUSIVE in kinds:
        return True
    return LockType.SHARED_READ not in kinds and layout < "4.0"


def test_random_requests_wait_by_hives_rule(client, store, layout, db_name):
    choose = random.Random(14).choice
    kinds = [LockType.SHARED_READ] * 3 + [LockType.SHARED_WRITE, LockType.EXCLUSIVE]
    standing = {}
    for _ in range(120):
        components = [
            component(db_name, choose([None, *"abcd"]), choose([None, *"123"]), choose(kinds))
            for _ in range(choose([1, 2, 3]))
        ]
        nearest = [
            max(
                (
                    (lock_id, number)
                    for lock_id, others in standing.items()
                    for number, other in enumerate(others, 1)
                    if conflict(layout, own, other)
                ),
                default=(None, None),
            )
            for own in components
        ]
        reply = client.lock(lock_of(*components))
        assert (reply.state == LockState.WAITING) == any(lock_id for lock_id, _ in nearest)
        fields = "HL_BLOCKEDBY_EXT_ID, HL_BLOCKEDBY_INT_ID"
        assert lock_rows(store, reply.lockid, fields) == nearest
        standing[reply.lockid] = components
        if len(standing) > 4:
            client.release(oldest := min(standing))
            del standing[oldest]

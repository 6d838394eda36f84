"""A waiting lock's reply is held back.

The patient node holds for longer than a client waits, so any reply from it was cut short.
"""

import time

import pytest

from metastore import ttypes
from metastore.ttypes import LockState, LockType
from support.client import PATIENCE, changed, external_table, iceberg_table, in_background, lock_on
from support.http_port import HTTP, metrics
from support.process import wait_until
from support.rows import MINUTE, ended_locks, silence, stock_lock


def held_lock(waiter, observer, request):
    """Send a lock request, and return its future reply once it is in the queue."""
    db = request.component[0].dbname
    before = len(observer.lock_ids(db))
    reply = in_background(waiter.lock, request)
    wait_until(lambda: len(observer.lock_ids(db)) > before, "the request to be queued")
    return reply


@pytest.mark.parametrize("call", ["lock", "check_lock"])
@pytest.mark.parametrize("unlocked_by", ["same-node", "other-node", "stock-server"])
def test_it_comes_when_the_lock_is_free(
    client, patient_node, connect, store, db_name, iceberg, call, unlocked_by
):
    holder = client.acquire(lock_on(db_name))
    waiter = connect(patient_node)
    if call == "lock":
        reply = held_lock(waiter, client, lock_on(db_name))
    else:
        request = ttypes.CheckLockRequest(client.enqueue(lock_on(db_name)))
        reply = in_background(waiter.check_lock, request)
    time.sleep(0.05)
    assert not reply.done()

    if unlocked_by == "stock-server":
        store.sql("DELETE FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ?", holder)
    else:
        (connect(patient_node) if unlocked_by == "same-node" else client).release(holder)
    assert reply.result(PATIENCE).state == LockState.ACQUIRED


def test_it_comes_when_the_holders_lease_runs_out(
    client, patient_node, connect, store, db, iceberg
):
    holder = client.acquire(lock_on(db))
    reply = held_lock(connect(patient_node), client, lock_on(db))
    silence(store, holder, 11 * MINUTE)
    assert reply.result(PATIENCE).state == LockState.ACQUIRED


def test_it_does_not_grant_a_waiter_that_was_unlocked(
    client, patient_node, connect, db_name, iceberg
):
    holder = client.acquire(lock_on(db_name))
    reply = held_lock(connect(patient_node), client, lock_on(db_name))
    for lock_id in (client.lock_ids(db_name)[1], holder):
        client.release(lock_id)
    assert reply.result(PATIENCE).state != LockState.ACQUIRED
    assert client.locks(db_name) == []


def test_it_is_held_for_the_hold_and_no_longer(idle_store, start_node, connect, new_db, db_name):
    client = connect(start_node(idle_store.url, {"lock.hold": "300ms"}))
    client.create_table(iceberg_table(new_db(client)))
    client.acquire(lock_on(db_name))
    start = time.monotonic()
    assert client.poll(client.enqueue(lock_on(db_name))) == LockState.WAITING
    assert time.monotonic() - start > 0.55


@pytest.mark.parametrize("kind", ["hudi", "mirror", "missing", "shared", "partition", "database"])
def test_a_first_reply_is_held_only_for_a_commit_lock(patient_node, connect, db, iceberg, kind):
    client = connect(patient_node)
    hudi = {"spark.sql.sources.provider": "hudi"}
    client.create_table(external_table(db, "hudi", parameters=hudi))
    client.create_table(changed(iceberg_table(db, "mirror", 1), hudi))
    request = {
        "shared": lock_on(db, kind=LockType.SHARED_READ),
        "partition": lock_on(db, partition="p=1"),
        "database": lock_on(db, None),
    }.get(kind, lock_on(db, kind))
    client.acquire(lock_on(db, request.component[0].tablename))
    client.release(client.enqueue(request))
    assert len(client.lock_ids(db)) == 1


def test_icebergs_java_client_is_held_only_briefly(patient_node, connect, db_name):
    client = connect(patient_node)
    client.acquire(lock_on(db_name))
    waiter = client.enqueue(lock_on(db_name, agent="Iceberg-1"))
    assert client.poll(waiter) == LockState.WAITING


def test_it_occupies_no_database_connection(idle_store, start_node, connect, db_name):
    node = start_node(idle_store.url, {"lock.hold": "2m", "store.pool-size": 2})
    client = connect(node)
    holder = client.acquire(lock_on(db_name))
    waiters = [client.enqueue(lock_on(db_name, kind=LockType.SHARED_READ)) for _ in range(24)]
    replies = [in_background(connect(node).check_lock, ttypes.CheckLockRequest(w)) for w in waiters]
    time.sleep(0.1)
    assert not any(reply.done() for reply in replies)
    assert client.get_database("default").name == "default"
    client.release(holder)
    assert {reply.result(PATIENCE).state for reply in replies} == {LockState.ACQUIRED}


def test_it_is_a_sign_of_life(idle_store, start_node, connect, new_db):
    """On the real clock: a waiter held for longer than the lease keeps its place."""
    settings = {"lock.hold": "2m", "lock.commit-lease": "1500ms"}
    nodes = [start_node(idle_store.url, settings) for _ in range(2)]
    client = connect(nodes[0])
    db = new_db(client)
    client.create_table(iceberg_table(db))
    stock = stock_lock(idle_store, db)
    first, second = (held_lock(connect(node), client, lock_on(db)) for node in nodes)
    time.sleep(2)
    assert ended_locks(idle_store, db) == []

    client.release(stock)
    assert first.result(PATIENCE).state == LockState.ACQUIRED
    client.release(first.result().lockid)
    assert second.result(PATIENCE).state == LockState.ACQUIRED


@pytest.fixture
def watched_node(server_store, proxy, start_node, connect, new_db):
    node = start_node(server_store.url_through(proxy.port), HTTP | {"lock.hold": "2m"})
    client = connect(node)
    client.create_table(iceberg_table(new_db(client)))
    return node


def test_a_store_failure_while_it_is_held_is_answered_logged_and_counted(
    watched_node, connect, server_store, proxy, db_name
):
    client, waiter = connect(watched_node), connect(watched_node)
    holder = client.acquire(lock_on(db_name))
    reply = held_lock(waiter, client, lock_on(db_name))
    trap = proxy.set_trap("cut-before", at="HL_LOCK_TYPE")
    server_store.sql("DELETE FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ?", holder)

    answer = reply.result(PATIENCE)
    assert trap.sprung.is_set() and answer.state == LockState.WAITING
    watched_node.wait_for_log(rf"error +lock {answer.lockid} is answered as waiting.*: \S+")
    assert metrics(watched_node)["store_errors_total"] == 1
    assert waiter.check_lock(ttypes.CheckLockRequest(answer.lockid)).state == LockState.ACQUIRED


def test_a_waiter_that_was_unlocked_is_no_store_failure(watched_node, connect, db_name):
    client = connect(watched_node)
    client.acquire(lock_on(db_name))
    reply = held_lock(connect(watched_node), client, lock_on(db_name))
    client.release(client.lock_ids(db_name)[1])

    assert reply.result(PATIENCE).state == LockState.WAITING
    assert metrics(watched_node)["store_errors_total"] == 0
    watched_node.stop()
    assert "answered as waiting" not in watched_node.log

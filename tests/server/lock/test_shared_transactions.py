"""Requests that arrive together share a transaction, and so do an unlock and the next grant."""

import time

import pytest

from metastore import ttypes
from metastore.ttypes import LockState, LockType
from support.client import PATIENCE, in_background, lock_on
from support.process import wait_until
from support.rows import Transaction, lock_rows, stock_lock, values

GRANT = "UPDATE HIVE_LOCKS SET HL_LOCK_STATE = 'a'"
COUNTING = "UPDATE NEXT_LOCK_ID"


@pytest.fixture
def node(server_store, proxy, start_node):
    return start_node(server_store.url_through(proxy.port), {"lock.hold": "2m"})


def sent(proxy, beginning):
    return [each for each in proxy.statements if each.startswith(beginning)]


def arrive_behind_another(node, connect, proxy, db, requests, then=lambda: None):
    """Send them while an earlier request's COMMIT is held up, and return their futures."""
    first, *clients = (connect(node) for _ in range(len(requests) + 1))
    trap = proxy.set_trap("delay")
    leader = in_background(first.acquire, lock_on(db, "first"))
    assert trap.sprung.wait(PATIENCE)
    proxy.forget()
    replies = [in_background(each.lock, ask) for each, ask in zip(clients, requests, strict=True)]
    # Nothing shows that they have come. Any that is late only has a transaction of its own.
    time.sleep(0.03)
    then()
    trap.released.set()
    leader.result(PATIENCE)
    return replies


def test_requests_that_come_together_take_their_ids_together(node, connect, proxy, db):
    def shared(attempt):
        requests = [lock_on(db, f"t{attempt}_{number}") for number in range(6)]
        replies = [
            r.result(PATIENCE) for r in arrive_behind_another(node, connect, proxy, db, requests)
        ]
        assert {reply.state for reply in replies} == {LockState.ACQUIRED}
        assert len({reply.lockid for reply in replies}) == 6
        client = connect(node)
        client.release(client.locks(db, "first")[0].lockid)
        return len(sent(proxy, COUNTING)) < 6

    assert any(shared(attempt) for attempt in range(10))


def test_rivals_in_one_transaction_keep_the_order_of_their_ids(
    node, connect, proxy, server_store, db
):
    requests = [lock_on(db) for _ in range(6)]
    replies = [
        r.result(PATIENCE) for r in arrive_behind_another(node, connect, proxy, db, requests)
    ]
    first, *others = sorted(replies, key=lambda reply: reply.lockid)
    assert first.state == LockState.ACQUIRED
    assert {reply.state for reply in others} == {LockState.WAITING}
    for reply in others:
        [(state, blocker)] = lock_rows(
            server_store, reply.lockid, "HL_LOCK_STATE, HL_BLOCKEDBY_EXT_ID"
        )
        assert state == "w" and first.lockid <= blocker < reply.lockid
    assert stock_lock(server_store, db, state="w") == others[-1].lockid + 1


def test_a_bad_request_fails_alone(node, connect, proxy, server_store, db):
    """The database refuses it, so that it fails inside the shared transaction."""
    rule = f"CONSTRAINT not_{db} CHECK (HL_DB <> '{db}' OR HL_USER <> 'bad')"
    server_store.sql(f"ALTER TABLE HIVE_LOCKS ADD {rule}")
    requests = [lock_on(db, "a", user="bad"), *(lock_on(db, name) for name in "abc")]
    bad, *others = arrive_behind_another(node, connect, proxy, db, requests)
    assert bad.exception(PATIENCE) is not None
    for reply in others:
        fields = "HL_LOCK_STATE, HL_BLOCKEDBY_EXT_ID"
        assert lock_rows(server_store, reply.result(PATIENCE).lockid, fields) == [("a", None)]
    server_store.sql(f"ALTER TABLE HIVE_LOCKS DROP CONSTRAINT not_{db}")


@pytest.mark.parametrize("action", ["cut-before", "cut-after"])
def test_nobody_is_answered_for_a_shared_commit_that_is_in_doubt(
    node, connect, proxy, server_store, db, action
):
    requests = [lock_on(db, f"t{number}") for number in range(4)]
    replies = arrive_behind_another(
        node, connect, proxy, db, requests, lambda: proxy.set_trap(action, after=f"^{COUNTING}")
    )
    granted = [reply.result().lockid for reply in replies if reply.exception(PATIENCE) is None]
    assert len(granted) < 4
    assert all(lock_rows(server_store, each) == [("a",)] for each in granted)
    names = values(server_store, "SELECT HL_TABLE FROM HIVE_LOCKS WHERE HL_DB = ?", db)
    assert len(names) == len(set(names))


def test_a_request_does_not_wait_for_a_company_that_is_stuck(node, connect, proxy, db):
    trap = proxy.set_trap("delay", at=f"^{COUNTING}")
    stuck = in_background(connect(node).acquire, lock_on(db, "stuck"))
    assert trap.sprung.wait(PATIENCE)
    early = connect(node).acquire(lock_on(db))
    trap.released.set()
    assert stuck.result(PATIENCE) > early


def waiting_for(client, waiter, request, db):
    """Its id and future reply, once that is held."""
    before = client.lock_ids(db)
    reply = in_background(waiter.lock, request)
    wait_until(lambda: client.lock_ids(db) != before, "the request to be queued")
    time.sleep(0.1)
    return client.lock_ids(db)[-1], reply


def test_a_lock_is_handed_on_in_the_transaction_that_frees_it(
    node, client, connect, proxy, server_store, db, iceberg
):
    holder = client.acquire(lock_on(db))
    heir, reply = waiting_for(client, connect(node), lock_on(db), db)
    last, later = waiting_for(client, connect(node), lock_on(db), db)
    trap = proxy.set_trap("delay", after=f"^{GRANT}")
    unlock = in_background(client.release, holder)
    assert trap.sprung.wait(PATIENCE)
    time.sleep(0.1)
    assert not reply.done() and lock_rows(server_store, holder) == [("a",)]
    trap.released.set()
    unlock.result(PATIENCE)
    assert reply.result(PATIENCE) == ttypes.LockResponse(heir, LockState.ACQUIRED)
    assert [lock_rows(server_store, each) for each in (holder, heir, last)] == [
        [],
        [("a",)],
        [("w",)],
    ]
    client.release(heir)
    assert later.result(PATIENCE).state == LockState.ACQUIRED


@pytest.mark.parametrize("rival", ["stock waiter", "second holder"])
def test_it_is_not_handed_past_another_lock(
    node, client, connect, server_store, db, iceberg, rival
):
    kind = LockType.SHARED_READ if rival == "second holder" else LockType.EXCLUSIVE
    holder = client.acquire(lock_on(db, kind=kind))
    other = stock_lock(
        server_store, db, **({"state": "w"} if kind == LockType.EXCLUSIVE else {"kind": "r"})
    )
    heir, reply = waiting_for(client, connect(node), lock_on(db), db)
    client.release(holder)
    time.sleep(0.1)
    assert not reply.done() and lock_rows(server_store, heir) == [("w",)]
    client.release(other)
    assert reply.result(PATIENCE).state == LockState.ACQUIRED


@pytest.mark.parametrize("action", ["cut-before", "cut-after"])
def test_a_handover_that_is_in_doubt_still_ends_with_one_holder(
    node, client, connect, proxy, server_store, db, iceberg, action
):
    holder = client.acquire(lock_on(db))
    heir, reply = waiting_for(client, connect(node), lock_on(db), db)
    trap = proxy.set_trap(action, after=f"^{GRANT}")
    client.release(holder)
    assert trap.sprung.is_set()
    assert reply.result(PATIENCE).state == LockState.ACQUIRED
    assert client.lock_ids(db) == [heir]


def test_an_heir_that_is_removed_meanwhile_is_not_told_that_it_holds(
    node, client, connect, proxy, server_store, db, iceberg
):
    holder = client.acquire(lock_on(db))
    heir, reply = waiting_for(client, connect(node), lock_on(db), db)
    trap = proxy.set_trap("delay", at="^DELETE FROM HIVE_LOCKS")
    unlock = in_background(client.release, holder)
    assert trap.sprung.wait(PATIENCE)
    server_store.sql("DELETE FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ?", heir)
    trap.released.set()
    unlock.result(PATIENCE)
    assert reply.result(PATIENCE).state != LockState.ACQUIRED
    assert client.lock_ids(db) == []


def test_an_unlock_succeeds_though_its_heirs_row_is_held(
    server_store, start_node, connect, db, iceberg
):
    node = start_node(server_store.url, {"lock.hold": "2m", "store.timeout": "2s"})
    client = connect(node)
    holder = client.acquire(lock_on(db))
    heir, _ = waiting_for(client, connect(node), lock_on(db), db)
    with Transaction(server_store) as other:
        other.sql(f"UPDATE HIVE_LOCKS SET HL_HOST = 'other' WHERE HL_LOCK_EXT_ID = {heir}")
        client.release(holder)
        assert lock_rows(server_store, holder) == []
    assert client.poll(heir) == LockState.ACQUIRED

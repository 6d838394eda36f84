"""Hive's transactions, with their locks and write ids, on every layout."""

import functools
from concurrent import futures

import pytest
from thrift.Thrift import TApplicationException

from metastore import ttypes
from metastore.ttypes import (
    DataOperationType,
    LockState,
    LockType,
    MetaException,
    NoSuchLockException,
    NoSuchTxnException,
    TxnAbortedException,
)
from support import rows
from support.client import PATIENCE, component, in_background, lock_of, lock_on, race, refusal
from support.icelatch import Icelatch
from support.process import wait_until
from support.rows import HOUR, MINUTE

SETTINGS = {"lock.timeout": "60m", "lock.hold": "5ms", "server.janitor-interval": "50ms"}


@pytest.fixture(scope="module", params=["2.3", "3.1", "4.0"])
def layout_here(request):
    return request.param


@pytest.fixture(scope="module")
def store(new_store, layout_here):
    return new_store(layout_here)


@pytest.fixture(scope="module")
def node(store, tmp_path_factory):
    with Icelatch(store.url, tmp_path_factory.mktemp("warehouse"), SETTINGS) as started:
        yield started


def begin(client, count=1, **fields):
    ids = client.open_txns(ttypes.OpenTxnRequest(count, "hive", "worker-1", **fields)).txn_ids
    return ids[0] if count == 1 else ids


def commit(client, txn):
    client.commit_txn(ttypes.CommitTxnRequest(txn))


def abort(client, txn):
    client.abort_txn(ttypes.AbortTxnRequest(txn))


def beat(client, txn, lock_id=0):
    client.heartbeat(ttypes.HeartbeatRequest(lock_id, txn))


def bits(data):
    return int.from_bytes(data, "little")


def states(client, *ids):
    """As the list of ids gives them: o for open, a for aborted, and c for any other."""
    listed = client.get_open_txns()
    assert max(ids) <= listed.txn_high_water_mark
    aborted = bits(listed.abortedBits)
    found = {txn: "oa"[aborted >> place & 1] for place, txn in enumerate(listed.open_txns)}
    return "".join(found.get(txn, "c") for txn in ids)


def test_a_transactions_life(client):
    first, second, third = ids = begin(client, 3)
    assert ids == [first, first + 1, first + 2]
    beat(client, first)
    commit(client, first)
    abort(client, second)
    abort(client, second)
    assert states(client, *ids) == "cao"
    described = {each.id: each for each in client.get_open_txns_info().open_txns}
    assert (described[third].user, described[third].hostname) == ("hive", "worker-1")
    beaten = client.heartbeat_txn_range(ttypes.HeartbeatTxnRangeRequest(first, third + 1))
    assert (beaten.aborted, beaten.nosuch) == ({second}, {first, third + 1})

    refusal(TxnAbortedException, commit, client, second)
    refusal(TxnAbortedException, beat, client, second)
    refusal(NoSuchTxnException, abort, client, first)
    refusal(NoSuchTxnException, commit, client, 2**50)
    client.abort_txns(ttypes.AbortTxnsRequest([first, third, 2**50]))
    assert states(client, *ids) == "caa"


def test_how_many_are_opened(client):
    assert "number of txns" in refusal(TApplicationException, begin, client, 0)
    ids = begin(client, 5000)
    assert len(ids) == 1000
    client.abort_txns(ttypes.AbortTxnsRequest(ids))
    assert set(states(client, *ids)) == {"a"}


def test_racing_clients_get_ids_of_their_own(node, connect, client):
    results = race([functools.partial(begin, connect(node), 5) for _ in range(8)])
    ids = sorted(sum(results, []))
    assert ids == list(range(ids[0], ids[0] + 40))
    client.abort_txns(ttypes.AbortTxnsRequest(ids))


def test_a_commit_and_an_abort_cannot_both_win(node, connect, client):
    for txn in begin(client, 10):
        results = race([functools.partial(end, connect(node), txn) for end in (commit, abort)])
        assert results.count(None) == 1, results
        assert states(client, txn) == "ca"[results.index(None)]


@pytest.mark.parametrize("end", [commit, abort])
def test_locks_last_as_long_as_their_transaction(client, db_name, end):
    txn, other = begin(client, 2)
    holder = client.acquire(lock_on(db_name, txnid=txn))
    client.acquire(lock_on(db_name, kind=LockType.SHARED_READ, txnid=txn))
    waiter = client.enqueue(lock_on(db_name, txnid=other))
    beat(client, txn, holder)
    refusal(ttypes.TxnOpenException, client.release, holder)
    end(client, txn)
    refusal(NoSuchLockException, client.poll, holder)
    assert client.poll(waiter) == LockState.ACQUIRED
    end(client, other)
    assert client.locks(db_name) == []


@pytest.mark.parametrize("wish", ["zeroWaitReadEnabled", "exclusiveCTAS"])
def test_a_request_that_would_rather_fail_than_wait(client, db_name, wish):
    first, second = begin(client, 2)
    request = lock_on(db_name, kind=LockType.SHARED_READ, txnid=second, **{wish: True})
    holder = client.acquire(lock_on(db_name, txnid=first))
    response = client.lock(request)
    assert (response.state, client.lock_ids(db_name)) == (LockState.NOT_ACQUIRED, [holder])
    assert f"lockid:{holder}" in response.errorMessage
    commit(client, first)
    client.acquire(request)
    commit(client, second)


def test_a_held_reply_comes_when_the_transaction_ends(start_node, connect, client, store, db_name):
    txn = begin(client)
    client.acquire(lock_on(db_name, txnid=txn))
    patient = connect(start_node(store.url, {"lock.hold": "2m"}))
    waiter = ttypes.CheckLockRequest(patient.enqueue(lock_on(db_name)))
    reply = in_background(patient.check_lock, waiter)
    assert not futures.wait([reply], 0.05).done
    commit(client, txn)
    assert reply.result(PATIENCE).state == LockState.ACQUIRED


def test_a_silent_transaction_is_aborted_with_its_locks(client, store, db_name):
    silent, alive = begin(client, 2)
    lost = client.acquire(lock_on(db_name, txnid=silent))
    kept = client.acquire(lock_on(db_name, "u", txnid=alive))
    rows.silence_transaction(store, alive, 59 * MINUTE)
    rows.silence_transaction(store, silent, 61 * MINUTE)
    wait_until(lambda: client.lock_ids(db_name) == [kept], "the janitor")
    assert rows.ended_locks(store, db_name) == [(lost, "timeout")]
    assert states(client, silent, alive) == "ao"
    refusal(TxnAbortedException, commit, client, silent)
    commit(client, alive)


def test_finished_rows_are_pruned_and_ids_are_never_used_again(client, store):
    first, last = begin(client, 2)
    abort(client, first)
    commit(client, last)
    for txn in first, last:
        rows.silence_transaction(store, txn, 2 * HOUR)
    wait_until(lambda: not store.sql("SELECT 1 FROM TXNS WHERE TXN_ID = ?", first), "the janitor")
    following = begin(client)
    assert following == last + 1
    commit(client, following)


def test_of_two_that_change_the_same_rows_the_first_wins(client, db_name):
    change = component(db_name, "t", None, LockType.SHARED_WRITE, DataOperationType.UPDATE)
    change.isTransactional = True
    first, second = begin(client, 2)
    client.acquire(lock_of(change, txnid=first))
    commit(client, first)
    client.acquire(lock_of(change, txnid=second))
    assert "write conflict" in refusal(TxnAbortedException, commit, client, second)
    assert (states(client, first, second), client.locks(db_name)) == ("ca", [])


def test_a_first_write_id_waits_for_a_stock_servers(database, start_node, connect):
    store = database.new_store("3.1")
    client = connect(start_node(store.url))
    rows.insert(store, "AUX_TABLE", MT_KEY1="WriteIdAllocator", MT_KEY2=0)
    request = ttypes.AllocateTableWriteIdsRequest("db", "t", [begin(client)])
    with rows.Transaction(store) as stock:
        stock.sql("SELECT 1 FROM AUX_TABLE WHERE MT_KEY1 = 'WriteIdAllocator' FOR UPDATE")
        allocating = in_background(client.allocate_table_write_ids, request)
        rows.await_row_waits(store, 1)
        stock.sql("INSERT INTO NEXT_WRITE_ID VALUES ('db', 't', 5)")
    assert [each.writeId for each in allocating.result(PATIENCE).txnToWriteIds] == [5]


def test_write_ids(client, db_name, layout_here):
    def allocate(*ids):
        request = ttypes.AllocateTableWriteIdsRequest(db_name, "T", list(ids))
        return [each.writeId for each in client.allocate_table_write_ids(request).txnToWriteIds]

    done, undone, running = begin(client, 3)
    if layout_here == "2.3":
        assert "layout" in refusal(MetaException, allocate, done)
        return
    assert allocate(done, undone) == [1, 2]
    assert allocate(undone, running) == [2, 3]
    commit(client, done)
    abort(client, undone)
    refusal(TxnAbortedException, allocate, undone)
    request = ttypes.GetValidWriteIdsRequest([f"{db_name}.t"])
    [valid] = client.get_valid_write_ids(request).tblValidWriteIds
    assert (valid.writeIdHighWaterMark, valid.invalidWriteIds) == (3, [2, 3])
    assert (valid.minOpenWriteId, bits(valid.abortedBits)) == (3, 1)
    request.validTxnList = f"{done}:{2**63 - 1}::"
    [valid] = client.get_valid_write_ids(request).tblValidWriteIds
    assert (valid.writeIdHighWaterMark, valid.invalidWriteIds) == (1, [])
    request.validTxnList = "soon"
    assert "soon" in refusal(MetaException, client.get_valid_write_ids, request)


def test_compactions_are_shown(client, store, db_name):
    names = {"CQ_DATABASE": db_name, "CQ_TABLE": "t"}
    rows.insert(store, "COMPACTION_QUEUE", CQ_ID=7, CQ_STATE="i", CQ_TYPE="a", **names)
    [shown] = client.show_compact(ttypes.ShowCompactRequest()).compacts
    assert (shown.id, shown.dbname, shown.state) == (7, db_name, "initiated")
    assert shown.type == ttypes.CompactionType.MAJOR

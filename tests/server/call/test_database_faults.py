"""A database server that is slow, cuts its connections, deadlocks or restarts."""

import re
import threading
import time

import pytest
from thrift.transport.TTransport import TTransportException

from metastore import ttypes
from metastore.ttypes import InvalidOperationException, MetaException
from support.client import (
    PATIENCE,
    changed,
    commit_of,
    hive_table,
    iceberg_table,
    in_background,
    lock_on,
    pointer,
    pointer_of,
    refusal,
)
from support.endpoint import Endpoint, as_empty_bucket
from support.rows import Transaction, await_row_waits, history, table_ids

RECORDING = "INSERT.*ICELATCH_HISTORY"


@pytest.fixture
def node(server_store, proxy, start_node):
    return start_node(server_store.url_through(proxy.port))


def assert_closed_without_a_reply(call, *arguments):
    with pytest.raises(TTransportException) as caught:
        call(*arguments)
    assert caught.value.type == TTransportException.END_OF_FILE


@pytest.mark.parametrize(("action", "version"), [("cut-before", 0), ("cut-after", 1)])
def test_an_unknown_commit_gets_no_reply_and_can_be_resent(
    node, client, connect, proxy, server_store, db, iceberg, action, version
):
    proxy.set_trap(action, after=RECORDING)
    assert_closed_without_a_reply(client.alter_table, db, "t", commit_of(iceberg, 1))
    client = connect(node)
    assert pointer_of(client.reread(iceberg)) == pointer(version)
    assert client.altered(commit_of(iceberg, 1)) == commit_of(iceberg, 1)
    assert history(server_store, db, "KIND") == [("create",), ("commit",)]


def test_a_resend_has_no_commit_to_be_in_doubt_of(client, proxy, db, iceberg):
    client.altered(commit_of(client.altered(commit_of(iceberg, 1)), 2))
    trap = proxy.set_trap("cut-after")
    client.alter_table(db, "t", commit_of(iceberg, 1))
    assert not trap.sprung.is_set()


def test_an_unknown_create_keeps_its_folder_and_can_be_resent(node, client, connect, proxy, db):
    table = hive_table(db, parameters=iceberg_table(db).parameters)
    proxy.set_trap("cut-after", after=RECORDING)
    assert_closed_without_a_reply(client.create_table, table)
    assert (node.warehouse / f"{db}.db" / "t").is_dir()
    assert pointer_of(connect(node).created(table)) == pointer(0)


@pytest.mark.parametrize("timeout", ["1s", "30s"], ids=["seen meanwhile", "seen afterwards"])
def test_a_transaction_lost_during_a_move_is_a_certain_rollback(
    server_store, proxy, start_node, connect, cleanup, db_name, timeout
):
    def answer(request):
        if f"prefix={db_name}%2Ft%2F" in request.path:
            key = f"<Contents><Key>{db_name}/t/a</Key><Size>1</Size></Contents>"
            request.reply(200, f"<List><IsTruncated>false</IsTruncated>{key}</List>".encode())
        elif request.command != "PUT" or not request.path.endswith("/u/a"):
            as_empty_bucket(request)
        elif copying.is_set():
            request.reply(403)
        else:
            copying.set()
            bucket.woken.wait()
            request.reply(200, b"<CopyObjectResult><ETag>1</ETag></CopyObjectResult>")

    copying = threading.Event()
    bucket = cleanup.enter_context(Endpoint())
    settings = {"warehouse.other-roots": "s3://lake", "s3.endpoint": bucket.url}
    node = start_node(server_store.url_through(proxy.port), settings | {"store.timeout": timeout})
    client = connect(node)
    client.create_database(ttypes.Database(db_name, locationUri=f"s3://lake/{db_name}"))
    table = client.created(hive_table(db_name))
    bucket.answer = answer
    renaming = in_background(client.alter_table, db_name, "t", changed(table, tableName="u"))
    assert copying.wait(PATIENCE)
    proxy.cut_all()
    time.sleep(0.5)
    bucket.woken.set()

    assert isinstance(renaming.exception(PATIENCE), (MetaException, InvalidOperationException))
    assert client.get_all_tables(db_name) == ["t"]
    deleted = re.findall("<Key>(.*?)</Key>", "".join(each.body for each in bucket.requests))
    assert set(deleted) == {f"{db_name}/u/a"}


def test_an_unknown_lock_is_not_queued_twice(node, client, connect, proxy, db_name):
    proxy.set_trap("cut-after", after="INSERT.*HIVE_LOCKS")
    assert_closed_without_a_reply(client.lock, lock_on(db_name))
    assert len(connect(node).locks(db_name)) == 1


@pytest.mark.parametrize("statement", ["^(UPDATE|INSERT|REPLACE).*TABLE_PARAMS", RECORDING])
def test_an_error_means_that_nothing_was_written(
    client, proxy, server_store, db, iceberg, statement
):
    trap = proxy.set_trap("cut-after", at=statement)
    failure = in_background(client.altered, commit_of(iceberg, 1)).exception(PATIENCE)
    assert trap.sprung.is_set()
    assert isinstance(failure, MetaException | None)
    assert client.reread(iceberg) == (iceberg if failure else commit_of(iceberg, 1))
    assert len(history(server_store, db)) == (1 if failure else 2)


def test_a_swap_and_its_history_are_one_transaction(node, client, proxy, server_store, db, iceberg):
    def stored():
        statement = "SELECT PARAM_VALUE FROM TABLE_PARAMS WHERE TBL_ID = ? AND PARAM_KEY = ?"
        tbl_id = table_ids(server_store, iceberg)[0]
        [(location,)] = server_store.sql(statement, tbl_id, "metadata_location")
        return location, len(history(server_store, db))

    trap = proxy.set_trap("delay", after=RECORDING)
    reply = in_background(client.altered, commit_of(iceberg, 1))
    assert trap.sprung.wait(PATIENCE)
    assert stored() == (pointer(0), 1)
    trap.released.set()
    reply.result(PATIENCE)
    assert stored() == (pointer(1), 2)


def test_sigterm_finishes_a_commit_in_progress(node, client, proxy, server_store, db, iceberg):
    trap = proxy.set_trap("delay", at=RECORDING)
    reply = in_background(client.alter_table, db, "t", commit_of(iceberg, 1))
    assert trap.sprung.wait(PATIENCE)
    node.process.terminate()
    time.sleep(0.3)
    assert node.process.poll() is None
    trap.released.set()
    assert reply.exception(PATIENCE) is None
    assert node.process.wait(PATIENCE) == 0
    assert history(server_store, db)[-1] == ("commit", pointer(0), pointer(1))


def test_a_deadlock_is_retried(client, server_store, db, iceberg):
    tbl_id = table_ids(server_store, iceberg)[0]
    with Transaction(server_store) as rival:
        # InnoDB rolls back the lighter of two deadlocked transactions, and PostgreSQL the first.
        ballast = ", ".join(f"('{db}', {number})" for number in range(200))
        rival.sql(f"INSERT INTO AUX_TABLE (MT_KEY1, MT_KEY2) VALUES {ballast}")
        rival.sql(f"SELECT 1 FROM TABLE_PARAMS WHERE TBL_ID = {tbl_id} FOR UPDATE")
        reply = in_background(client.altered, commit_of(iceberg, 1))
        await_row_waits(server_store, 1)
        rival.sql(f"SELECT 1 FROM TBLS WHERE TBL_ID = {tbl_id} FOR UPDATE")
    assert reply.result(PATIENCE) == commit_of(iceberg, 1)


def test_a_silent_database_gets_an_answer_in_time(server_store, proxy, start_node, connect):
    client = connect(start_node(server_store.url_through(proxy.port), {"store.timeout": "1s"}))
    trap = proxy.set_trap("delay", at="DBS")
    failure = in_background(client.get_database, "default").exception(PATIENCE)
    assert trap.sprung.is_set()
    assert isinstance(failure, MetaException | None)
    assert client.get_database("default").name == "default"


def test_idle_connections_that_were_cut_go_unnoticed(client, proxy, iceberg):
    proxy.cut_all()
    assert client.reread(iceberg) == iceberg
    proxy.cut_all()
    assert client.altered(commit_of(iceberg, 1)) == commit_of(iceberg, 1)


def test_a_database_restart(database, server_store, start_node, connect, new_db):
    client = connect(start_node(server_store.url))
    table = client.created(iceberg_table(new_db(client)))
    database.stop()
    try:
        # Not NoSuchObjectException, which a client would believe.
        refusal(MetaException, client.reread, table)
        refusal(MetaException, client.altered, commit_of(table, 1))
    finally:
        database.start()
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)

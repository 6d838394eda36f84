"""Faults of the store get clear errors, and heal with no restart."""

import contextlib
import resource
import signal

import pymysql
import pytest

from metastore.ttypes import LockType, MetaException
from support.client import (
    PATIENCE,
    changed,
    commit_of,
    iceberg_table,
    in_background,
    lock_on,
    refusal,
)
from support.icelatch import run_icelatch
from support.process import wait_until
from support.rows import Transaction, table_ids
from support.stores import PASSWORD, USER, new_sqlite_store
from support.wire import RawConnection, call, frame


@pytest.fixture
def node(server_store, proxy, start_node):
    return start_node(server_store.url_through(proxy.port), {"store.timeout": "2s"})


@contextlib.contextmanager
def meanwhile(database, statement, undoing):
    database.sql(statement)
    try:
        yield
    finally:
        database.sql(undoing)


def await_no_transaction(database):
    wait_until(lambda: not database.open_transactions(), "the transactions to end", interval=0.15)


@contextlib.contextmanager
def read_only(store, proxy):
    if store.kind == "mysql":
        with meanwhile(store, "SET GLOBAL read_only = 1", "SET GLOBAL read_only = 0"):
            yield
        return
    setting = f"ALTER DATABASE {store.name} SET default_transaction_read_only ="
    with meanwhile(store.server, f"{setting} on", f"{setting} off"):
        proxy.cut_all()
        yield


def test_a_read_only_database(server_store, proxy, start_node, connect, new_db):
    # Unlike the usual account, this one may not write regardless.
    server_store.new_user("plain", "ALL")
    client = connect(start_node(server_store.url_through(proxy.port, "plain:secret@")))
    table = client.created(iceberg_table(new_db(client)))
    with read_only(server_store, proxy):
        assert "read-only" in refusal(MetaException, client.altered, commit_of(table, 1))
        assert client.reread(table) == table
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)


@contextlib.contextmanager
def no_connection_left(database):
    """Gives the words of the server's refusal."""
    if database.kind == "postgres":
        limit = f"ALTER USER {USER} CONNECTION LIMIT"
        with meanwhile(database, f"{limit} 0", f"{limit} -1"):
            yield "too many connections"
        return
    # MySQL has no limit below one, so that one is taken.
    limit = f"ALTER USER {USER}@'127.0.0.1' WITH MAX_USER_CONNECTIONS"
    with (
        meanwhile(database, f"{limit} 1", f"{limit} 0"),
        pymysql.connect(host="127.0.0.1", port=database.port, user=USER, password=PASSWORD),
    ):
        yield "max_user_connections"


def test_a_database_that_is_out_of_connections(database, client, proxy, iceberg):
    with no_connection_left(database) as words:
        proxy.cut_all()
        assert words in refusal(MetaException, client.reread, iceberg)
    assert client.altered(commit_of(iceberg, 1)) == commit_of(iceberg, 1)


def test_a_row_that_somebody_else_holds(client, server_store, iceberg):
    with Transaction(server_store) as rival:
        rival.sql(
            f"SELECT 1 FROM TBLS WHERE TBL_ID = {table_ids(server_store, iceberg)[0]} FOR UPDATE"
        )
        assert server_store.server.HELD in refusal(
            MetaException, client.altered, commit_of(iceberg, 1)
        )
    assert client.altered(commit_of(iceberg, 1)) == commit_of(iceberg, 1)


def test_a_frozen_node_does_not_keep_the_lock_counter(
    node, client, server_store, proxy, start_node, connect, db
):
    other = connect(start_node(server_store.url))
    trap = proxy.set_trap("delay", at="INSERT.*HIVE_LOCKS")
    frozen_call = in_background(client.lock, lock_on(db, "first"))
    assert trap.sprung.wait(PATIENCE)
    node.process.send_signal(signal.SIGSTOP)
    try:
        assert other.acquire(lock_on(db, "second"))
    finally:
        node.process.send_signal(signal.SIGCONT)
        trap.released.set()
    frozen_call.exception(PATIENCE)
    assert client.acquire(lock_on(db, "third"))


def test_a_client_that_leaves_during_its_transaction(node, database, client, proxy, db, iceberg):
    trap = proxy.set_trap("delay", at="INSERT.*ICELATCH_HISTORY")
    with RawConnection(node.port) as raw:
        raw.send(frame(call("alter_table", db, "t", commit_of(iceberg, 1))))
        assert trap.sprung.wait(PATIENCE)
    trap.released.set()
    await_no_transaction(database)
    assert client.altered(commit_of(client.reread(iceberg), 2))


def test_a_client_that_never_reads_holds_no_transaction(
    database, server_store, start_node, connect, new_db
):
    node = start_node(server_store.url, {"store.pool-size": 1})
    client = connect(node)
    table = client.created(changed(iceberg_table(new_db(client)), {"large": "x" * 10_000_000}))
    with RawConnection(node.port) as raw:
        raw.send(frame(call("get_table_objects_by_name", table.dbName, ["t"])) * 5)
        assert raw.stream.read(4)
        await_no_transaction(database)
        assert client.get_all_tables(table.dbName) == ["t"]


def test_a_full_disk_under_sqlite(start_node, connect, new_db, tmp_path):
    store = new_sqlite_store(tmp_path)
    node = start_node(store.url)
    client = connect(node)
    table = client.created(iceberg_table(new_db(client)))
    limits = resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE)
    size = (tmp_path / "metastore.db-wal").stat().st_size
    # A cap on the size of files needs no privilege, as a small file system would.
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, (size + 100_000, limits[1]))
    large = changed(commit_of(table, 1), {"large": "x" * 1_000_000})
    assert "File too large" in refusal(MetaException, client.altered, large)
    assert client.reread(table) == table
    resource.prlimit(node.process.pid, resource.RLIMIT_FSIZE, limits)
    assert client.altered(large) == large
    assert store.sql("PRAGMA integrity_check") == [("ok",)]


def test_an_unlock_that_fails_halfway_says_so(node, client, server_store, db):
    locks = [client.acquire(lock_on(db, kind=LockType.SHARED_READ)) for _ in range(2)]
    refusing, undoing = {
        "mysql": (
            f"CREATE TRIGGER {db} BEFORE DELETE ON HIVE_LOCKS FOR EACH ROW"
            f" IF OLD.HL_LOCK_EXT_ID = {locks[1]} THEN SIGNAL SQLSTATE '45000'; END IF",
            f"DROP TRIGGER {db}",
        ),
        "postgres": (
            f"CREATE FUNCTION {db}() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE $$no$$; END';"
            f" CREATE TRIGGER {db} BEFORE DELETE ON HIVE_LOCKS FOR EACH ROW"
            f" WHEN (OLD.HL_LOCK_EXT_ID = {locks[1]}) EXECUTE FUNCTION {db}()",
            f"DROP FUNCTION {db} CASCADE",
        ),
    }[server_store.kind]
    with meanwhile(server_store, refusing, undoing):
        result = run_icelatch("unlock", "--table", f"{db}.t", "--force", "--server", node.uri)
    assert "1 of the locks were removed" in result.stderr
    assert client.lock_ids(db) == locks[1:]

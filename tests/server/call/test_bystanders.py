"""Calls that are held up hold up nobody else. Each test shows that by order: the bystander has
finished while the others still wait."""

import itertools
import re
import select

import pytest
from thrift.Thrift import TMessageType

from metastore import ttypes
from metastore.ttypes import MetaException
from support.client import (
    PATIENCE,
    changed,
    columns,
    commit_of,
    hive_table,
    iceberg_table,
    in_background,
    lock_on,
    pointer,
    pointer_of,
    race,
    refusal,
)
from support.http_port import HTTP, metrics
from support.partitions import partition
from support.process import wait_until
from support.rows import Transaction, await_row_waits, table_ids, values

CROWD = 40
# So long that a bystander who waits for the crowd fails, and is not merely late.
SETTINGS = {"store.timeout": "5m", "notifications.write": "true"}


@pytest.fixture
def store(server_store):
    return server_store


@pytest.fixture
def pool_size():
    return 16


@pytest.fixture
def node(store, start_node, pool_size):
    return start_node(store.url, SETTINGS | HTTP | {"store.pool-size": pool_size})


@pytest.fixture
def crowd(node, connect):
    return [connect(node) for _ in range(CROWD)]


@pytest.fixture
def other(client, new_db):
    """An Iceberg table in another database, which also has the Hive table `days`."""
    db = new_db(client, "other")
    days = client.created(hive_table(db, "days", partitionKeys=columns("day string")))
    client.add_partition(partition(days, "1"))
    return client.created(iceberg_table(db, version=1000))


def have_replies(clients):
    return bool(select.select([each.socket.handle for each in clients], [], [], 0)[0])


def read(client, table):
    assert client.reread(table).tableName == table.tableName
    assert len(client.get_partitions(table.dbName, "days", -1)) == 1


def commit(client, table, times=5):
    for version in range(1001, 1001 + times):
        table = client.altered(commit_of(table, version))
    assert pointer_of(table) == pointer(1000 + times)


def commit_locked(client, table):
    lock = client.acquire(lock_on(table.dbName))
    commit(client, table)
    client.release(lock)


def hold_table(store, table):
    return f"SELECT 1 FROM TBLS WHERE TBL_ID = {table_ids(store, table)[0]} FOR UPDATE"


def send_alters(crowd, tables):
    for number, (each, table) in enumerate(zip(crowd, tables, strict=True)):
        each.send_alter_table(table.dbName, table.tableName, changed(table, {"by": str(number)}))


@pytest.mark.parametrize("pool_size", [2, 4, 16])
def test_alters_that_wait_for_one_row(client, store, crowd, iceberg, other, pool_size):
    with Transaction(store) as rival:
        rival.sql(hold_table(store, iceberg))
        send_alters(crowd, [iceberg] * CROWD)
        await_row_waits(store, pool_size // 2)
        read(client, other)
        commit_locked(client, other)
        assert not have_replies(crowd)
    assert [each.recv_alter_table() for each in crowd] == [None] * CROWD


def test_alters_that_wait_for_a_row_each(client, store, crowd, db, other):
    tables = [client.created(iceberg_table(db, f"t{number}", number)) for number in range(CROWD)]
    with Transaction(store) as rival:
        for table in tables:
            rival.sql(hold_table(store, table))
        send_alters(crowd, tables)
        await_row_waits(store, 8)
        read(client, other)
        commit_locked(client, other)
        assert not have_replies(crowd)
    for number, (each, table) in enumerate(zip(crowd, tables, strict=True)):
        each.recv_alter_table()
        assert client.reread(table).parameters["by"] == str(number)


def test_bystanders_that_meet_each_other(node, client, connect, store, crowd, iceberg, other):
    """They need the same two counters, and may not wait for those either."""
    tables = [client.created(iceberg_table(other.dbName, f"t{n}", 2000 + n)) for n in range(6)]

    def work(own, table):
        for count in range(10):
            lock = own.acquire(lock_on(table.dbName, table.tableName))
            table = own.altered(changed(table, {"count": str(count)}))
            own.release(lock)
        return table.parameters["count"]

    with Transaction(store) as rival:
        rival.sql(hold_table(store, iceberg))
        send_alters(crowd, [iceberg] * CROWD)
        await_row_waits(store, 8)
        pairs = [(connect(node), table) for table in tables]
        assert race([lambda pair=pair: work(*pair) for pair in pairs]) == ["9"] * len(tables)
        assert not have_replies(crowd)
    assert client.locks(other.dbName) == []


def test_creates_that_wait_for_their_database(client, store, crowd, db, other):
    [database] = values(store, "SELECT DB_ID FROM DBS WHERE NAME = ?", db)
    with Transaction(store) as rival:
        rival.sql(f"SELECT 1 FROM DBS WHERE DB_ID = {database} FOR UPDATE")
        for number, each in enumerate(crowd):
            each.send_create_table(hive_table(db, f"t{number}"))
        await_row_waits(store, 8)
        read(client, other)
        commit_locked(client, other)
        assert not have_replies(crowd)
    for each in crowd:
        each.recv_create_table()
    assert len(client.get_all_tables(db)) == CROWD


def test_creates_that_wait_for_new_ids(node, client, connect, store, crowd, db, other):
    with Transaction(store) as rival:
        rival.sql(
            "SELECT 1 FROM SEQUENCE_TABLE"
            " WHERE SEQUENCE_NAME = 'org.apache.hadoop.hive.metastore.model.MDatabase' FOR UPDATE"
        )
        # This node has ids for some of them.
        waiters = crowd + [connect(node) for _ in range(CROWD)]
        for number, each in enumerate(waiters):
            each.send_create_database(ttypes.Database(f"{db}_{number}"))
        reserving = {
            "mysql": "SELECT 1 FROM information_schema.PROCESSLIST"
            " WHERE DB = DATABASE() AND INFO LIKE 'SELECT NEXT_VAL FROM SEQUENCE_TABLE%'",
            "postgres": "SELECT 1 FROM pg_stat_activity"
            " WHERE wait_event_type = 'Lock' AND query LIKE 'SELECT _NEXT_VAL_ FROM%'",
        }[store.kind]
        wait_until(lambda: store.sql(reserving), "the ids to run out")
        wait_until(lambda: metrics(node)["pool_waiting_calls"] >= 30, "the others to queue")
        for _ in range(10):
            read(client, other)
        commit_locked(client, other)
        client.create_table(hive_table(other.dbName, "new"))
        assert len(client.get_databases(f"{db}_*")) < len(waiters)
    for each in waiters:
        each.recv_create_database()
    assert len(client.get_databases(f"{db}_*")) == len(waiters)


def test_locks_that_wait_for_their_counter(client, store, crowd, db, other):
    with Transaction(store) as rival:
        rival.sql("SELECT * FROM NEXT_LOCK_ID FOR UPDATE")
        for number, each in enumerate(crowd):
            each.send_lock(lock_on(db, f"t{number}"))
        await_row_waits(store, 8)
        read(client, other)
        commit(client, other)
        assert not have_replies(crowd)
    assert sorted(each.recv_lock().lockid for each in crowd) == client.lock_ids(db)


def test_heartbeats_that_wait_for_their_row(client, store, crowd, db, other):
    lock = client.acquire(lock_on(db))
    with Transaction(store) as rival:
        rival.sql(
            f"SELECT 1 FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = {lock} AND HL_LOCK_INT_ID = 1"
            " FOR UPDATE"
        )
        for each in crowd:
            each.send_heartbeat(ttypes.HeartbeatRequest(lock))
        await_row_waits(store, 8)
        read(client, other)
        commit(client, other)
        assert not have_replies(crowd)
    assert [each.recv_heartbeat() for each in crowd] == [None] * CROWD


LONG_READS = {
    "PARTITION_PARAMS": lambda client, db: client.send_get_partitions(db, "days", -1),
    "FUNCS": lambda client, db: client.send_get_all_functions(),
    "ROLES": lambda client, db: client.send_get_role_names(),
}


def await_stalled_reads(store, least):
    wait_until(lambda: store.server.table_waits() >= least, "the reads to stall")


@pytest.mark.parametrize("table", LONG_READS)
def test_long_reads(client, store, crowd, other, table):
    with Transaction(store) as rival:
        rival.sql(store.table_lock([table]))
        for each in crowd:
            LONG_READS[table](each, other.dbName)
        await_stalled_reads(store, 8)
        commit_locked(client, other)
        assert client.get_all_tables(other.dbName) == ["days", "t"]
        assert not have_replies(crowd)
    assert {each._iprot.readMessageBegin()[1] for each in crowd} == {TMessageType.REPLY}


def test_long_reads_of_many_kinds(client, store, crowd, other):
    with Transaction(store) as rival:
        rival.sql(store.table_lock(LONG_READS))
        for each, send in zip(crowd, itertools.cycle(LONG_READS.values())):
            send(each, other.dbName)
        await_stalled_reads(store, 12)
        commit_locked(client, other)
        assert not have_replies(crowd)
    assert {each._iprot.readMessageBegin()[1] for each in crowd} == {TMessageType.REPLY}


def test_a_drop_of_a_database(node, client, connect, store, db, other):
    tables = [client.created(iceberg_table(db, f"t{number:02}", number)) for number in range(20)]
    dropper = connect(node)
    before = client.get_current_notificationEventId().eventId
    with Transaction(store) as rival:
        rival.sql(hold_table(store, tables[-1]))
        dropper.send_drop_database(db, True, True)
        await_row_waits(store, 1)
        commit_locked(client, other)
        client.create_table(hive_table(other.dbName, "new"))
        assert not have_replies([dropper])
    dropper.recv_drop_database()
    events = client.get_next_notification(ttypes.NotificationEventRequest(before)).events
    assert [event.eventId for event in events] == list(range(before + 1, before + 28))
    assert [event.tableName for event in events[6:]] == [*(t.tableName for t in tables), None]


@pytest.mark.parametrize("heavy", ["many events", "one large event"])
def test_the_writing_of_events(client, store, proxy, start_node, connect, db, other, heavy):
    slow = connect(start_node(store.url_through(proxy.port), SETTINGS))
    table = client.created(hive_table(db, partitionKeys=columns("day string")))
    days = [partition(table, str(number)) for number in range(200)]
    if heavy == "many events":
        client.add_partitions(days)
        days = client.get_partitions(db, "t", -1)
    before = client.get_current_notificationEventId().eventId
    trap = proxy.set_trap("delay", at="INSERT INTO NOTIFICATION_LOG")
    if heavy == "many events":
        call, count = in_background(slow.alter_partitions, db, "t", days), len(days)
    else:
        call, count = in_background(slow.add_partitions, days), 1
    assert trap.sprung.wait(PATIENCE)
    commit_locked(client, other)
    assert not call.done()
    trap.released.set()
    call.result(PATIENCE)
    events = client.get_next_notification(ttypes.NotificationEventRequest(before)).events
    assert [event.eventId for event in events] == list(range(before + 1, before + 6 + count))
    assert [event.dbName for event in events] == [other.dbName] * 5 + [db] * count
    assert client.get_current_notificationEventId().eventId == events[-1].eventId


def test_a_call_that_may_not_wait_gives_up_in_the_end(client, store, start_node, connect, iceberg):
    node = start_node(store.url, {"store.timeout": "2s", "store.pool-size": 4})
    crowd = [connect(node) for _ in range(12)]
    with Transaction(store) as rival:
        rival.sql(hold_table(store, iceberg))
        send_alters(crowd, [iceberg] * len(crowd))
        for each in crowd:
            message = refusal(MetaException, each.recv_alter_table)
            assert re.search("Lock wait timeout|NOWAIT|somebody holds the rows", message)
    assert client.reread(iceberg) == iceberg


class TestOneWriter:
    @pytest.fixture
    def store(self, sqlite_store):
        return sqlite_store

    def test_writes_that_wait_leave_room_for_reads(self, client, store, crowd, iceberg, other):
        with Transaction(store):
            send_alters(crowd, [iceberg] * CROWD)
            for _ in range(50):
                read(client, other)
            assert not have_replies(crowd)
        assert [each.recv_alter_table() for each in crowd] == [None] * CROWD

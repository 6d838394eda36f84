"""Replies share a budget of memory and have a deadline, and long ones arrive unchanged."""

import random
import re
import socket
import time

import pytest
from thrift.Thrift import TException, TMessageType

from metastore import ttypes
from support.certificates import ELLIPTIC, Authority
from support.client import PATIENCE, commit_of, hive_table, iceberg_table, lock_on, race, refusal
from support.icelatch import Icelatch
from support.large_requests import statistics_of
from support.long_tables import cap_memory, long_table, multiply_partitions, skim_list
from support.partitions import partition
from support.process import wait_until
from support.rows import table_ids
from support.secure_client import tls_context
from support.stores import new_sqlite_store
from support.wire import STOP, RawConnection, call, frame, list_field, message, text_field

MEGABYTE = 2**20
# Replies of 128 KB are then packed, and a batch may take half a megabyte.
TIGHT = {"limits.reply-memory": "8MB"}


def noise(size, seed=0):
    """Text that packs to no less than half."""
    return random.Random(seed).randbytes(size // 2).hex()


def ask_without_reading(cleanup, node, request):
    connection = cleanup.enter_context(RawConnection(node.port))
    connection.socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    connection.send(frame(request))
    return connection


def await_first_byte(connection):
    assert connection.socket.recv(1, socket.MSG_PEEK)


def commit(client, table, version):
    lock = client.acquire(lock_on(table.dbName, table.tableName))
    table = client.altered(commit_of(table, version))
    client.release(lock)
    return table


@pytest.fixture
def capped(cleanup, tmp_path):
    def start(store, settings=None):
        return cleanup.enter_context(Icelatch(store.url, tmp_path, settings, preexec_fn=cap_memory))

    return start


@pytest.fixture
def listing(client, db):
    """A request whose reply of 30 MB is more than sockets hold."""
    long_table(client, db, 800, 1000)
    return call("get_partitions", db, "t", -1)


def test_packed_replies_are_the_same_as_plain_ones(node, client, store, start_node, db):
    table = long_table(client, db, 3000, 30)
    names = client.get_partition_names(db, "t", -1)
    for name in names[:100]:
        client.update_partition_column_statistics(statistics_of(table, name))
    tables = [f"u{number}" for number in range(40)]
    for seed, name in enumerate(tables):
        client.create_table(hive_table(db, name, "gs://b/u", {"noise": noise(60_000, seed)}))
    column_names = [each.name for each in table.sd.cols]
    requests = [
        call("get_partitions", db, "t", -1),
        call("get_partitions_with_auth", db, "t", -1, "ann", ["staff"]),
        call("get_partitions_by_filter", db, "t", 'day > "0000100"', -1),
        call("get_partitions_by_names", db, "t", names),
        call("get_partitions_pspec", db, "t", -1),
        call("get_partition_names", db, "t", -1),
        call("get_partition_values", ttypes.PartitionValuesRequest(db, "t", table.partitionKeys)),
        call("get_table_objects_by_name", db, tables),
        call(
            "get_partitions_statistics_req",
            ttypes.PartitionsStatsRequest(db, "t", column_names, names[:100]),
        ),
    ]
    tight = start_node(store.url, TIGHT)
    with RawConnection(node.port) as plain, RawConnection(tight.port) as packed:
        for request in requests:
            expected = plain.ask(request)
            assert not isinstance(expected, Exception)
            assert packed.ask(request) == expected


def test_a_packed_reply_through_each_layer(
    sqlite_store, start_node, connect, connect_securely, sign_in, kdc, new_db, tmp_path
):
    authority = Authority(tmp_path, "authority", ELLIPTIC)
    client = connect(start_node(sqlite_store.url, TIGHT))
    db = new_db(client)
    long_table(client, db, 500, 100)
    expected = client.get_partitions(db, "t", -1)
    assert [each.values for each in expected] == [[f"{day:07}"] for day in range(500)]
    with_tls = start_node(sqlite_store.url, TIGHT | authority.server_settings())
    with_sasl = start_node(sqlite_store.url, TIGHT | kdc.settings)
    for secured in (
        connect_securely(with_tls, tls=tls_context(authority)),
        sign_in(with_sasl, protection="auth-conf"),
    ):
        assert secured.get_partitions(db, "t", -1) == expected


def test_a_client_that_does_not_read_is_cut_off(store, start_node, cleanup, listing):
    node = start_node(store.url, {"limits.reply-time": "300ms"})
    connection = ask_without_reading(cleanup, node, listing)
    node.wait_for_log(r"was cut off, as it was not reading \(limits.reply-time\)")
    with pytest.raises((AssertionError, ConnectionError)):
        skim_list(connection)


def test_a_client_that_reads_may_take_longer(store, start_node, cleanup, listing):
    node = start_node(store.url, {"limits.reply-time": "2s"})
    connection = ask_without_reading(cleanup, node, listing)
    size = int.from_bytes(connection.stream.read(4), "big")
    for _ in range(25):
        size -= len(connection.stream.read(300_000))
        time.sleep(0.1)
    assert len(connection.stream.read(size)) == size > 0


def test_a_stop_does_not_wait_for_a_client_that_does_not_read(store, start_node, cleanup, listing):
    node = start_node(store.url, {"limits.reply-time": "60m", "limits.request-time": "60m"})
    await_first_byte(ask_without_reading(cleanup, node, listing))
    node.process.terminate()
    assert node.process.wait(PATIENCE) == 0
    assert "was not keeping up, and the server is stopping" in node.log


def test_one_that_does_not_read_gives_way(store, start_node, connect, client, cleanup, db):
    names = [f"t{number}" for number in range(50)]
    for seed, name in enumerate(names):
        client.create_table(hive_table(db, name, "gs://b/t", {"noise": noise(500_000, seed)}))
    node = start_node(store.url, {"limits.reply-memory": "24MB", "limits.reply-time": "60m"})
    request = call("get_table_objects_by_name", db, names)
    await_first_byte(ask_without_reading(cleanup, node, request))
    assert connect(node).get_table(db, "t0") == client.get_table(db, "t0")
    assert len(connect(node).get_table_objects_by_name(db, names)) == len(names)
    node.wait_for_log(r"other replies need the room \(limits.reply-memory\)")


def test_readers_that_do_not_fit_together_take_turns(store, start_node, connect, listing):
    node = start_node(store.url, TIGHT)

    def read():
        with RawConnection(node.port) as connection:
            connection.send(frame(listing))
            return skim_list(connection)[0]

    assert race([read] * 12) == [800] * 12
    assert "cut off" not in node.log


def test_a_reply_that_can_never_fit_is_refused(store, start_node, connect, client, db):
    names = [f"t{number}" for number in range(40)]
    for seed, name in enumerate(names):
        client.create_table(hive_table(db, name, "gs://b/t", {"noise": noise(500_000, seed)}))
    tight = connect(start_node(store.url, TIGHT))
    reason = refusal(TException, tight.get_table_objects_by_name, db, names)
    assert "(limits.reply-memory). Ask for less" in reason
    assert len(tight.get_table_objects_by_name(db, names[:5])) == 5


def test_a_change_is_answered_however_large_its_reply(store, start_node, connect, client, db):
    table = long_table(client, db, 1, 3)
    days = [partition(table, f"day{number}") for number in range(40)]
    for seed, each in enumerate(days):
        each.parameters = {f"noise{n}": noise(4000, seed * 200 + n) for n in range(125)}
    tight = connect(start_node(store.url, TIGHT))
    added = tight.add_partitions_req(ttypes.AddPartitionsRequest(db, "t", days, False, True))
    assert len(added.partitions) == len(days)
    assert added.partitions[-1].parameters.items() >= days[-1].parameters.items()


def test_a_poller_gets_fewer_events_at_a_time(new_store, start_node, connect):
    node = start_node(new_store().url, TIGHT | {"notifications.write": "true"})
    client = connect(node)
    for number in range(60):
        client.create_table(hive_table("default", f"t{number}", None, {"noise": noise(200_000)}))
    seen, polls = [], 0
    while events := client.get_next_notification(ttypes.NotificationEventRequest(len(seen))).events:
        seen += [event.tableName for event in events]
        polls += 1
    assert seen == [None, *(f"t{number}" for number in range(60))]
    assert polls > 1


def test_a_poller_gets_past_one_event_that_is_too_large(new_store, start_node, connect):
    client = connect(start_node(new_store().url, TIGHT | {"notifications.write": "true"}))
    large = {f"noise{seed}": noise(MEGABYTE, seed) for seed in range(10)}
    client.create_table(hive_table("default", "large", None, large))
    [event] = client.get_next_notification(ttypes.NotificationEventRequest(1)).events
    assert event.tableName == "large" and large["noise9"] in event.message


@pytest.mark.parametrize("framed", [False, True], ids=["unframed", "framed"])
def test_the_upstreams_replies_count_too(sqlite_store, start_node, stock, framed):
    stock.framed = framed
    url = {"upstream.url": stock.url, "upstream.framed": str(framed).lower()}
    with RawConnection(start_node(sqlite_store.url, TIGHT | url).port) as connection:
        for body in (text_field(0, b"x" * 30 * MEGABYTE), list_field(0, 10, 10**5, bytes(800_000))):
            stock.bodies["get_open_txns"] = body + STOP
            connection.send(frame(message("get_open_txns")))
            expected = message("get_open_txns", body + STOP, kind=TMessageType.REPLY)
            assert connection.read_frame() == expected
        stock.bodies["get_open_txns"] = text_field(0, noise(30 * MEGABYTE).encode()) + STOP
        assert "limits.reply-memory" in connection.ask(message("get_open_txns")).message


@pytest.mark.memory
def test_fifty_clients_that_never_read_in_a_gigabyte(idle_store, capped, connect, cleanup, new_db):
    node = capped(idle_store, {"limits.reply-time": "5s"})
    client = connect(node)
    db = new_db(client)
    long_table(client, db, 5000, 1000)
    table = client.created(iceberg_table(db, "busy"))
    for _ in range(50):
        ask_without_reading(cleanup, node, call("get_partitions", db, "t", -1))

    def all_have_heard_why():
        nonlocal table
        table = commit(client, table, next(versions))
        assert len(client.get_partitions(db, "t", 3)) == 3
        return len(re.findall(r"(cut off|refused).*\(limits\.reply-", node.log)) == 50

    versions = iter(range(1, 10**6))
    wait_until(all_have_heard_why, "an end to each reply", 4 * PATIENCE, interval=0.1)
    assert (
        skim_list(ask_without_reading(cleanup, node, call("get_partitions", db, "t", -1)))[0]
        == 5000
    )


@pytest.mark.memory
def test_a_million_partitions_in_a_gigabyte(tmp_path, capped, connect, layout):
    store = new_sqlite_store(tmp_path, layout)
    node = capped(store)
    table = long_table(connect(node), "default", 5000, 20)
    multiply_partitions(store, table_ids(store, table)[0], 200)
    with RawConnection(node.port) as connection:
        connection.socket.settimeout(10 * PATIENCE)
        for method in ("get_partition_names", "get_partitions"):
            connection.send(frame(call(method, "default", "t", -1)))
            assert skim_list(connection)[0] == 1_000_000

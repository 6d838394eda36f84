"""Calls that are within the limits, but would take far more memory than their size."""

import base64
import json
import os
import random

import pytest
from thrift.Thrift import TException

from metastore import ttypes
from metastore.ttypes import MetaException
from support.client import hive_table, race, refusal
from support.icelatch import Icelatch
from support.long_tables import cap_memory, long_table
from support.process import resident_megabytes
from support.wire import RawConnection, call, frame

MEGABYTE = 2**20
EVENTS = {"notifications.write": "true"}
IS_SANITIZED = "ICELATCH_SANITIZED" in os.environ


def events_since(client, last):
    while events := client.get_next_notification(ttypes.NotificationEventRequest(last, 50)).events:
        yield from events
        last = events[-1].eventId


def assert_stayed_small(node):
    assert IS_SANITIZED or resident_megabytes(node.process.pid, "VmHWM") < 130


def test_the_events_of_a_change_are_written_as_they_come(new_store, start_node, connect):
    """They come to 200 MB."""
    node = start_node(new_store().url, EVENTS)
    client = connect(node, timeout=120)
    count = 100 if IS_SANITIZED else 500
    table = hive_table("default", parameters={"long": "x" * 400_000})
    client.create_table(table)
    inserts = [ttypes.InsertEventRequestData(filesAdded=[f"file{n}"]) for n in range(count)]
    data = ttypes.FireEventRequestData(insertDatas=inserts)
    ids = client.fire_listener_event(ttypes.FireEventRequest(True, data, "default", "t")).eventIds
    assert_stayed_small(node)
    assert ids == list(range(3, 3 + count))
    found = [(each.eventId, json.loads(each.message)["files"]) for each in events_since(client, 2)]
    assert found == [(3 + number, [f"file{number}###"]) for number in range(count)]


def test_many_wide_partitions_make_several_events(new_store, start_node, connect):
    client = connect(start_node(new_store().url, EVENTS), timeout=120)
    long_table(client, "default", 400, 1000)
    messages = [json.loads(each.message) for each in events_since(client, 2)]
    assert len(messages) > 1
    days = [each["day"] for message in messages for each in message["partitions"]]
    assert days == [f"{day:07}" for day in range(400)]
    assert all(len(each["partitions"]) == len(each["partitionListJson"]) for each in messages)


def test_an_exchange_of_wide_partitions(sqlite_store, start_node, connect, new_db):
    node = start_node(sqlite_store.url)
    client = connect(node, timeout=120)
    db = new_db(client)
    keys = [ttypes.FieldSchema(name, "string") for name in ("year", "day")]
    wide = [ttypes.FieldSchema(f"c{number}", "bigint") for number in range(1000)]
    for name in ("to", "from"):
        table = hive_table(db, name, partitionKeys=keys)
        table.sd.cols = wide
        table = client.created(table)
    days = [ttypes.PartitionWithoutSD(["1", str(day)]) for day in range(1000)]
    shared = ttypes.PartitionSpecWithSharedSD(days, table.sd)
    client.add_partitions_pspec([ttypes.PartitionSpec(db, "from", None, shared)])
    moved = client.exchange_partitions({"year": "1"}, db, "from", db, "to")
    assert_stayed_small(node)
    assert len(moved) == 1000 and moved[-1].sd.cols == wide
    assert client.get_partition(db, "to", moved[-1].values).sd.cols == wide


def test_what_a_shared_descriptor_grows_to_is_counted(sqlite_store, start_node, connect, new_db):
    client = connect(start_node(sqlite_store.url, {"limits.request-memory": "32MB"}))
    db = new_db(client)
    table = long_table(client, db, 1, 3)
    table.sd.serdeInfo.parameters = {"long": "x" * 90_000}
    days = [ttypes.PartitionWithoutSD([str(day)]) for day in range(10_000)]
    spec = ttypes.PartitionSpec(db, "t", None, ttypes.PartitionSpecWithSharedSD(days, table.sd))
    assert "limits.request-memory" in refusal(TException, client.add_partitions_pspec, [spec])
    assert len(client.get_partition_names(db, "t", -1)) == 1


def test_fixed_limits(sqlite_store, start_node, connect, new_db):
    client = connect(start_node(sqlite_store.url))
    db = new_db(client)
    keys = long_table(client, db, 1, 3).partitionKeys
    request = ttypes.PartitionValuesRequest(db, "t", keys * 1001)
    assert "at most 1000" in refusal(MetaException, client.get_partition_values, request)
    assert "longer than" in refusal(MetaException, client.get_database, "x" * 33 * MEGABYTE)


@pytest.mark.memory
@pytest.mark.parametrize("method", ["get_database", "get_config_value"])
def test_fifty_long_texts_in_a_gigabyte(sqlite_store, tmp_path, cleanup, connect, method):
    node = cleanup.enter_context(Icelatch(sqlite_store.url, tmp_path, preexec_fn=cap_memory))
    text = base64.b32encode(random.Random(1).randbytes(12 * MEGABYTE)).decode()
    request = frame(call(method, *([text] if method == "get_database" else ["hive.x", text])))
    for _ in range(50):
        cleanup.enter_context(RawConnection(node.port)).send(request)
    assert connect(node).get_database("default").name == "default"


def test_large_requests_take_turns_and_are_all_served(sqlite_store, start_node, connect):
    node = start_node(sqlite_store.url, {"limits.request-memory": "128MB"})
    text = "x" * 5 * MEGABYTE
    clients = [connect(node) for _ in range(6)]
    calls = [lambda each=each: each.get_config_value("hive.x", text) for each in clients]
    assert race(calls) == [text] * len(calls)

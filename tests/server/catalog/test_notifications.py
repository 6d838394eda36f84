"""Hive's notification log."""

import json

import pytest
from thrift.protocol.TJSONProtocol import TJSONProtocolFactory
from thrift.TSerialization import deserialize

from metastore import ttypes
from support.client import changed, commit_of, iceberg_table, refusal
from support.icelatch import Icelatch
from support.partitions import partition, partitioned_table
from support.process import wait_until


def latest(client):
    return client.get_current_notificationEventId().eventId


def events_after(client, start, **fields):
    return client.get_next_notification(ttypes.NotificationEventRequest(start, **fields)).events


def carried(event, key, kind):
    return deserialize(kind(), json.loads(event.message)[key].encode(), TJSONProtocolFactory())


@pytest.fixture
def writer(idle_store, start_node, connect):
    settings = {"notifications.write": "true", "server.janitor-interval": "50ms"}
    return connect(start_node(idle_store.url, settings))


def test_each_change_makes_an_event(writer, new_db):
    start = latest(writer)
    db = new_db(writer)
    writer.alter_database(db, ttypes.Database(db, "described"))
    table = writer.created(partitioned_table(db))
    altered = writer.altered(changed(table, {"note": '订单 "quoted"'}))
    added = writer.add_partition(partition(table, "2024-01-01", "1", "a"))
    writer.alter_partition(db, "t", changed(added, {"k": "v"}))
    insert = ttypes.FireEventRequestData(ttypes.InsertEventRequestData(False, ["file:/x"]))
    fired = writer.fire_listener_event(ttypes.FireEventRequest(True, insert, db, "t", added.values))
    writer.drop_partition(db, "t", added.values, True)
    writer.drop_database(db, True, True)

    events = events_after(writer, start)
    expected = "CREATE_DATABASE ALTER_DATABASE CREATE_TABLE ALTER_TABLE ADD_PARTITION"
    expected += " ALTER_PARTITION INSERT DROP_PARTITION DROP_TABLE DROP_DATABASE"
    assert " ".join(event.eventType for event in events) == expected
    assert [event.eventId for event in events] == list(range(start + 1, latest(writer) + 1))
    assert {(event.dbName, event.messageFormat) for event in events} == {(db, "json-0.2")}
    assert carried(events[1], "dbObjAfterJson", ttypes.Database).description == "described"
    assert carried(events[3], "tableObjBeforeJson", ttypes.Table) == table
    assert carried(events[3], "tableObjAfterJson", ttypes.Table) == altered
    assert json.loads(events[4].message)["partitions"] == [
        {"day": "2024-01-01", "hour": "1", "site": "a"}
    ]
    assert fired.eventIds == [events[6].eventId]

    assert (
        events_after(writer, start, maxEvents=2, eventTypeSkipList=["CREATE_DATABASE"])
        == events[1:3]
    )
    assert events_after(writer, start, dbName=db, tableNames=["t"]) == events[2:9]
    count = ttypes.NotificationEventsCountRequest(start, db, toEventId=start + 4)
    assert writer.get_notification_events_count(count).eventsCount == 4


def test_a_refused_change_makes_none(writer, new_db):
    table = writer.created(iceberg_table(new_db(writer)))
    writer.altered(commit_of(table, 1))
    start = latest(writer)
    refusal(ttypes.MetaException, writer.altered, commit_of(table, 2))
    assert (latest(writer), events_after(writer, start)) == (start, [])


def test_none_is_written_unless_asked_for(client, new_db):
    start = latest(client)
    new_db(client)
    assert latest(client) == start


def test_old_events_are_pruned(writer, idle_store, new_db):
    start = latest(writer)
    new_db(writer, "_old")
    idle_store.sql("UPDATE NOTIFICATION_LOG SET EVENT_TIME = EVENT_TIME - 2 * 86400")
    new_db(writer)
    wait_until(lambda: len(events_after(writer, 0)) == 1, "the pruning")
    assert events_after(writer, 0)[0].eventId == start + 2


def test_hive_site_asks_for_events(idle_store, tmp_path, connect, new_db):
    site = tmp_path / "hive-site.xml"
    site.write_text(
        '<configuration><property name="hive.metastore.transactional.event.listeners"'
        ' value="com.example.Audit, org.apache.hive.hcatalog.listener.DbNotificationListener"/>'
        "</configuration>"
    )
    with Icelatch(idle_store.url, tmp_path, arguments=["--hive-site", site]) as node:
        client = connect(node)
        start = latest(client)
        new_db(client)
        assert latest(client) == start + 1
        assert "not honoured for com.example.Audit" in node.log


def test_events_of_some_types_and_refreshes_in_a_batch(writer, new_db):
    start = latest(writer)
    db = new_db(writer)
    table = writer.created(partitioned_table(db))
    values = [["1", "1", "a"], ["2", "2", "b"]]
    writer.add_partitions([partition(table, *each) for each in values])
    refresh = ttypes.FireEventRequestData(refreshEvent=True)
    request = ttypes.FireEventRequest(True, refresh, db, "t", batchPartitionValsForRefresh=values)
    assert len(writer.fire_listener_event(request).eventIds) == 2
    events = events_after(writer, start, eventTypeList=["CREATE_TABLE", "RELOAD"])
    assert [event.eventType for event in events] == ["CREATE_TABLE", "RELOAD", "RELOAD"]


def test_functions_make_events(writer, new_db):
    db = new_db(writer)
    start = latest(writer)
    function = ttypes.Function("F", db.upper(), "org.example.F", "alice", 1, 0, 1, [], "hive")
    writer.create_function(function)
    stored = writer.get_function(db, "f")
    refusal(ttypes.AlreadyExistsException, writer.create_function, function)
    writer.alter_function(db, "f", changed(stored, functionName="g"))
    writer.drop_function(db, "g")
    writer.create_function(function)
    writer.drop_database(db, True, True)

    *events, last = events_after(writer, start)
    assert [event.eventType for event in events] == ["CREATE_FUNCTION", "DROP_FUNCTION"] * 3
    assert last.eventType == "DROP_DATABASE"
    assert {(event.dbName, event.tableName) for event in events} == {(db, None)}
    assert carried(events[0], "functionObjJson", ttypes.Function) == stored
    assert [json.loads(event.message)["functionName"] for event in events[1::2]] == ["f", "g", "f"]


def test_constraints_make_events(writer, new_db):
    db = new_db(writer)
    start = latest(writer)
    flags = (True, False, True, "hive")
    request = ttypes.CreateTableRequest(partitioned_table(db))
    request.primaryKeys = [ttypes.SQLPrimaryKey(db, "t", "id", 1, None, *flags)]
    writer.create_table_req(request)
    foreign = ttypes.SQLForeignKey(db, "t", "id", db, "u", "id", 1, 1, 1, f"{db}_fk", None, *flags)
    writer.create_table(partitioned_table(db, "u"))
    writer.add_foreign_key(ttypes.AddForeignKeyRequest([foreign]))
    writer.drop_constraint(ttypes.DropConstraintRequest(db, "u", f"{db}_fk"))

    events = events_after(writer, start)
    expected = "CREATE_TABLE ADD_PRIMARYKEY CREATE_TABLE ADD_FOREIGNKEY DROP_CONSTRAINT"
    assert " ".join(event.eventType for event in events) == expected
    assert [event.tableName for event in events] == ["t", "t", "u", "t", "u"]
    (text,) = json.loads(events[1].message)["primaryKeyListJson"]
    key = deserialize(ttypes.SQLPrimaryKey(), text.encode(), TJSONProtocolFactory())
    assert [key] == writer.get_primary_keys(ttypes.PrimaryKeysRequest(db, "t")).primaryKeys
    assert json.loads(events[4].message)["constraintName"] == f"{db}_fk"

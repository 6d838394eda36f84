"""The metastore's row, which is what Hive, Trino and Spark see over Thrift."""

import json

import pytest

from metastore import ttypes
from support.client import changed
from support.rest import REST, append, set_properties

HANDLER = "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"


def schema_of(*types):
    fields = [
        {"id": number, "name": f"C{number}", "type": kind, "required": False}
        for number, kind in enumerate(types, 1)
    ]
    return {"type": "struct", "fields": fields}


def remove_properties(*keys):
    return {"updates": [{"action": "remove-properties", "removals": list(keys)}]}


def test_a_new_tables_row(rest, thrift, namespace):
    schema = schema_of("long", "date")
    schema["fields"][0]["doc"] = "the key"
    made = rest.create(
        namespace,
        "t",
        schema=schema,
        properties={"gc.enabled": "false", "hive.metastore.table.owner": "ann", "team": "sales"},
        **{"partition-spec": {"fields": [{"source-id": 2, "transform": "day", "name": "d"}]}},
    )
    metadata = made["metadata"]
    row = thrift.get_table(namespace, "t")
    assert (row.tableType, row.owner, row.retention) == ("EXTERNAL_TABLE", "ann", 2147483647)
    assert row.partitionKeys == []
    assert row.sd.location == metadata["location"]
    assert row.sd.cols == [
        ttypes.FieldSchema("c1", "bigint", "the key"),
        ttypes.FieldSchema("c2", "date"),
    ]
    assert row.sd.inputFormat == "org.apache.hadoop.mapred.FileInputFormat"
    assert row.sd.serdeInfo.serializationLib.endswith(".LazySimpleSerDe")
    assert json.loads(row.parameters.pop("current-schema")) == metadata["schemas"][0]
    assert (
        json.loads(row.parameters.pop("default-partition-spec")) == metadata["partition-specs"][0]
    )
    del row.parameters["transient_lastDdlTime"]
    assert row.parameters == {
        "EXTERNAL": "TRUE",
        "DO_NOT_UPDATE_STATS": "true",
        "table_type": "ICEBERG",
        "metadata_location": made["metadata-location"],
        "uuid": metadata["table-uuid"],
        "snapshot-count": "0",
        "external.table.purge": "false",
        "team": "sales",
        "write.parquet.compression-codec": "zstd",
    }


def test_a_commit_follows_the_file_and_keeps_the_rows_own(rest, thrift, namespace):
    made = rest.create(namespace, "t", properties={"gc.enabled": "true", "old": "1"})
    own = {"set.by.hive": "1", "COLUMN_STATS_ACCURATE": "{}"}
    thrift.altered(changed(thrift.get_table(namespace, "t"), own, owner="bob"))
    totals = {"total-records": "7", "total-data-files": "2", "total-files-size": "900"}
    request = append(made["metadata"], **totals)
    request["updates"] += remove_properties("gc.enabled", "old")["updates"]
    committed = rest.commit(namespace, "t", request).expect()
    (snapshot,) = committed["metadata"]["snapshots"]
    row = thrift.get_table(namespace, "t")
    assert row.owner == "bob"
    assert json.loads(row.parameters["current-snapshot-summary"]) == totals
    assert (
        row.parameters.items()
        >= {
            "metadata_location": committed["metadata-location"],
            "previous_metadata_location": made["metadata-location"],
            "current-snapshot-id": str(snapshot["snapshot-id"]),
            "current-snapshot-timestamp-ms": str(snapshot["timestamp-ms"]),
            "snapshot-count": "1",
            "numRows": "7",
            "numFiles": "2",
            "totalSize": "900",
            "set.by.hive": "1",
        }.items()
    )
    assert not row.parameters.keys() & {"external.table.purge", "old", "COLUMN_STATS_ACCURATE"}

    rest.commit(
        namespace, "t", {"updates": [{"action": "remove-snapshot-ref", "ref-name": "main"}]}
    )
    keys = thrift.get_table(namespace, "t").parameters
    assert not [key for key in keys if key.startswith("current-snapshot")]


TYPES = [
    ("boolean", "boolean"),
    ("int", "int"),
    ("float", "float"),
    ("double", "double"),
    ("decimal(9, 2)", "decimal(9,2)"),
    ("time", "string"),
    ("uuid", "string"),
    ("timestamp", "timestamp"),
    ("timestamp_ns", "timestamp"),
    ("fixed[4]", "binary"),
    ("geometry", "binary"),
    ("variant", "unknown"),
    (
        {"type": "list", "element-id": 90, "element": "long", "element-required": True},
        "array<bigint>",
    ),
    (
        {
            "type": "map",
            "key-id": 91,
            "key": "string",
            "value-id": 92,
            "value-required": False,
            "value": {
                "type": "struct",
                "fields": [{"id": 93, "name": "Inner", "type": "binary", "required": False}],
            },
        },
        "map<string,struct<Inner:binary>>",
    ),
]


@pytest.mark.parametrize(
    ("layout_name", "zoned"), [("2.3", "timestamp"), ("4.0", "timestamp with local time zone")]
)
def test_types(new_store, start_node, connect, connect_rest, layout_name, zoned):
    node = start_node(new_store(layout_name).url, REST)
    ours, hives = zip(*TYPES, ("timestamptz", zoned), strict=True)
    schema = schema_of(*ours)
    connect_rest(node).create("default", "t", schema=schema, properties={"format-version": "3"})
    assert tuple(column.type for column in connect(node).get_table("default", "t").sd.cols) == hives


def test_a_long_schema_is_left_out_of_the_parameters(rest, thrift, namespace):
    rest.create(namespace, "t", schema=schema_of(*["int"] * 700))
    row = thrift.get_table(namespace, "t")
    assert len(row.sd.cols) == 700
    assert "current-schema" not in row.parameters


def test_hives_handler_stays_until_it_is_turned_off(rest, thrift, namespace):
    def handler_after(request):
        rest.commit(namespace, "t", request).expect()
        row = thrift.get_table(namespace, "t")
        handler = row.parameters.get("storage_handler")
        for name in (row.sd.inputFormat, row.sd.outputFormat, row.sd.serdeInfo.serializationLib):
            assert ("HiveIceberg" in name) == (handler is not None)
        return handler

    rest.create(namespace, "t")
    assert handler_after(set_properties(**{"engine.hive.enabled": "true"})) == HANDLER
    assert handler_after(remove_properties("engine.hive.enabled")) == HANDLER
    assert handler_after(set_properties(**{"engine.hive.enabled": "false"})) is None


HOSTILE = {
    "metadata_location": "file:/elsewhere/1.metadata.json",
    "previous_metadata_location": "file:/elsewhere/0.metadata.json",
    "METADATA_LOCATION ": "file:/elsewhere/1.metadata.json",
    "table_type": "HIVE",
    "EXTERNAL": "FALSE",
    "external": "false",
    "storage_handler": "org.apache.paimon.hive.PaimonStorageHandler",
    "spark.sql.sources.provider": "delta",
    "transactional": "true",
    "metadata_hash": "x",
}


def test_no_property_moves_the_pointer_or_changes_the_type(rest, thrift, namespace):
    def check(result, previous):
        row = thrift.get_table(namespace, "t")
        assert row.tableType == "EXTERNAL_TABLE"
        wanted = {"EXTERNAL": "TRUE", "table_type": "ICEBERG"}
        wanted["metadata_location"] = result["metadata-location"]
        if previous:
            wanted["previous_metadata_location"] = previous["metadata-location"]
        assert {key: row.parameters[key] for key in HOSTILE if key in row.parameters} == wanted
        return result

    made = check(rest.create(namespace, "t", properties=HOSTILE), None)
    assert made["metadata"]["properties"].items() >= HOSTILE.items()
    removed = check(rest.commit(namespace, "t", remove_properties(*HOSTILE)).expect(), made)
    check(rest.commit(namespace, "t", set_properties(**HOSTILE)).expect(), removed)


def test_an_encrypted_table_is_not_committed_to(rest, thrift, namespace):
    made = rest.create(namespace, "t")
    thrift.altered(changed(thrift.get_table(namespace, "t"), {"metadata_hash": "abc="}))
    reply = rest.commit(namespace, "t", set_properties(a="1"))
    assert "encrypted" in reply.refused(400, "IllegalArgumentException")
    assert rest.load(namespace, "t") == made


def test_changes_are_announced_as_at_the_other_door(rest, thrift, namespace):
    last = thrift.get_current_notificationEventId().eventId
    rest.create(namespace, "t")
    rest.commit(namespace, "t", set_properties(a="1")).expect()
    rest.delete(f"namespaces/{namespace}/tables/t").expect(204)
    events = thrift.get_next_notification(ttypes.NotificationEventRequest(last)).events
    assert [(event.eventType, event.tableName) for event in events] == [
        ("CREATE_TABLE", "t"),
        ("ALTER_TABLE", "t"),
        ("DROP_TABLE", "t"),
    ]

"""What is stored reads back exactly, and what cannot be stored exactly is refused."""

import functools

import pytest

from metastore import ttypes
from metastore.ttypes import MetaException
from support.client import (
    changed,
    columns,
    commit_of,
    hive_table,
    iceberg_table,
    lock_on,
    pointed,
    pointer,
    refusal,
    view,
)
from support.rows import counts, insert, spare_ids, table_ids

TEXT = "Grüße 日本語 🧊 'single' \"double\" \\ %s ? \t\n "

TABLES_OF_A_TABLE = [
    *("TBLS", "TABLE_PARAMS", "PARTITION_KEYS", "TBL_PRIVS", "PARTITIONS", "PARTITION_KEY_VALS"),
    *("SDS", "SD_PARAMS", "CDS", "COLUMNS_V2", "SERDES", "SERDE_PARAMS"),
    *("BUCKETING_COLS", "SORT_COLS", "SKEWED_COL_NAMES", "SKEWED_VALUES"),
    *("SKEWED_COL_VALUE_LOC_MAP", "SKEWED_STRING_LIST", "SKEWED_STRING_LIST_VALUES"),
]


def full_table(db, layout, mark="a"):
    """A table with every field that the layout can hold. `mark` varies all of its texts."""
    serde = ttypes.SerDeInfo(f"serde-{mark}", f"org.Serde{mark}", {"field.delim": "\x01", mark: ""})
    if layout != "2.3":
        serde.description, serde.serdeType = f"about {mark}", ttypes.SerdeType.SCHEMA_REGISTRY
        serde.serializerClass, serde.deserializerClass = f"org.Out{mark}", f"org.In{mark}"
    descriptor = ttypes.StorageDescriptor(
        cols=columns(*(f"c{n} string {mark}{n}" for n in range(12, 0, -1))),
        location=f"gs://bucket/{mark}",
        inputFormat=f"org.Input{mark}",
        outputFormat=f"org.Output{mark}",
        compressed=mark == "a",
        numBuckets=ord(mark),
        serdeInfo=serde,
        bucketCols=["c9", "c2"] if mark == "a" else ["c2"],
        sortCols=[ttypes.Order("c3", 0), ttypes.Order("c1", int(mark == "a"))],
        parameters={"sd": mark},
        skewedInfo=ttypes.SkewedInfo(
            ["c5", "c4"], [["z", mark], ["y", "x"]], {("z", mark): f"gs://bucket/{mark}/z"}
        ),
        storedAsSubDirectories=mark != "a",
    )
    return hive_table(
        db,
        parameters={"transient_lastDdlTime": "7", "key": mark, "KEY": "upper", "empty": ""},
        owner=f"owner-{mark}",
        ownerType=ttypes.PrincipalType.USER if layout == "2.3" else ttypes.PrincipalType.GROUP,
        lastAccessTime=2**31 - ord(mark),
        retention=-ord(mark),
        sd=descriptor,
        partitionKeys=columns(f"year int {mark}", "day string"),
        rewriteEnabled=False,
        catName="hive",
    )


def as_stored(sent, stored):
    """What was sent, with the fields that the server owns."""
    return changed(sent, createTime=stored.createTime, id=stored.id, writeId=stored.writeId)


def put(table, path, value):
    """A copy of the table with a value at a path like sd.cols.0.name."""
    result = changed(table)
    *steps, last = path.split(".")
    parent = functools.reduce(
        lambda part, step: part[int(step)] if step.isdigit() else getattr(part, step), steps, result
    )
    setattr(parent, last, value)
    return result


def test_every_field_survives_create_and_alter(client, layout, db):
    first, second = full_table(db, layout), full_table(db, layout, "b")
    stored = client.created(first)
    assert stored == as_stored(first, stored)
    assert client.get_table_objects_by_name(db, ["t"]) == [stored]
    assert client.altered(second) == as_stored(second, stored)
    assert client.altered(first) == stored


@pytest.mark.parametrize("dropped", ["table", "database"])
def test_a_drop_leaves_no_rows(client, store, layout, db, dropped):
    before = counts(store, TABLES_OF_A_TABLE)
    grant = ttypes.PrivilegeGrantInfo("SELECT", 0, "alice", ttypes.PrincipalType.USER, True)
    privileges = ttypes.PrincipalPrivilegeSet({"bob": [grant]}, {}, {"analysts": [grant]})
    client.create_table(changed(full_table(db, layout), privileges=privileges))
    tbl_id = table_ids(store, client.altered(full_table(db, layout, "b")))[0]
    grants = "SELECT PRINCIPAL_NAME, PRINCIPAL_TYPE, TBL_PRIV FROM TBL_PRIVS WHERE TBL_ID = ?"
    assert sorted(store.sql(grants, tbl_id)) == [
        ("analysts", "ROLE", "SELECT"),
        ("bob", "USER", "SELECT"),
    ]
    add_stock_partition(store, client.get_table(db, "t"))

    if dropped == "table":
        client.drop_table(db, "t", True)
    else:
        client.drop_database(db, True, True)
    assert counts(store, TABLES_OF_A_TABLE) == before


def add_stock_partition(store, table):
    """Add a partition that shares the table's columns, and return the id of its SDS row."""
    tbl_id, _, cd_id = table_ids(store, table)
    new = next(spare_ids)
    insert(store, "SERDES", SERDE_ID=new)
    flags = {"IS_COMPRESSED": 0, "IS_STOREDASSUBDIRECTORIES": 0, "NUM_BUCKETS": 0}
    insert(store, "SDS", SD_ID=new, CD_ID=cd_id, SERDE_ID=new, **flags)
    times = {"CREATE_TIME": 0, "LAST_ACCESS_TIME": 0}
    insert(store, "PARTITIONS", PART_ID=new, SD_ID=new, TBL_ID=tbl_id, PART_NAME="day=1", **times)
    insert(store, "PARTITION_KEY_VALS", PART_ID=new, PART_KEY_VAL="1", INTEGER_IDX=0)
    return new


@pytest.mark.parametrize(("cascade", "count"), [(False, 3), (True, 4)])
def test_a_partitions_columns_change_only_on_cascade(client, store, db, cascade, count):
    table = client.created(hive_table(db, partitionKeys=columns("day string")))
    sd_id = add_stock_partition(store, table)
    table.sd.cols += columns("added int")
    client.alter_table_with_cascade(db, "t", table, cascade)
    statement = "SELECT COUNT(*) FROM SDS S JOIN COLUMNS_V2 C ON C.CD_ID = S.CD_ID WHERE SD_ID = ?"
    assert store.sql(statement, sd_id) == [(count,)]


@pytest.mark.parametrize("value", [None, ""], ids=["null", "empty"])
def test_null_and_empty_strings_stay_apart(client, db, value):
    def blanked(table, value):
        for path in (
            *("owner", "viewOriginalText", "viewExpandedText", "sd.inputFormat"),
            *("sd.outputFormat", "sd.cols.0.comment", "sd.serdeInfo.name"),
            "sd.serdeInfo.serializationLib",
        ):
            table = put(table, path, value)
        return table

    stored = client.created(blanked(view(db), value))
    assert stored == blanked(stored, value)
    opposite = blanked(stored, "" if value is None else None)
    assert client.altered(opposite) == opposite


def test_null_collections_read_back_empty(client, db):
    table = put(hive_table(db, partitionKeys=None), "sd.serdeInfo.parameters", None)
    table.parameters = None
    stored = client.created(table)
    assert stored.partitionKeys == stored.sd.bucketCols == stored.sd.sortCols == []
    assert stored.sd.parameters == stored.sd.serdeInfo.parameters == {}
    assert stored.sd.skewedInfo == ttypes.SkewedInfo([], [], {})


@pytest.mark.parametrize("sent_type", ["EXTERNAL_TABLE", "MANAGED_TABLE"])
def test_an_iceberg_table_as_hive_3_creates_it(client, db, sent_type):
    package = "org.apache.iceberg.mr.hive"
    parameters = {
        "storage_handler": f"{package}.HiveIcebergStorageHandler",
        "table_type": "ICEBERG",
        "metadata_location": pointer(0),
        "external.table.purge": "TRUE",
        "engine.hive.enabled": "true",
        "bucketing_version": "2",
        "current-schema": '{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id"}]}',
        "default-partition-spec": '{"spec-id":0,"fields":[{"name":"id","source-id":1}]}',
        "transient_lastDdlTime": "1700000000",
    }
    descriptor = ttypes.StorageDescriptor(
        cols=columns("id bigint from deserializer"),
        location="gs://bucket/t",
        inputFormat=f"{package}.HiveIcebergInputFormat",
        outputFormat=f"{package}.HiveIcebergOutputFormat",
        compressed=False,
        numBuckets=-1,
        serdeInfo=ttypes.SerDeInfo(
            None, f"{package}.HiveIcebergSerDe", {"serialization.format": "1"}
        ),
        bucketCols=[],
        sortCols=[],
        parameters={},
        skewedInfo=ttypes.SkewedInfo([], [], {}),
        storedAsSubDirectories=False,
    )
    sent = hive_table(db, parameters=parameters, sd=descriptor, tableType=sent_type, catName="hive")
    stored = client.created(sent)
    filled = {"lastAccessTime": 0, "retention": 0, "rewriteEnabled": False, "ownerType": 1}
    assert stored == changed(as_stored(sent, stored), tableType="MANAGED_TABLE", **filled)
    assert client.altered(commit_of(stored, 1)) == commit_of(stored, 1)


def test_any_language(client, db):
    client.alter_database(db, ttypes.Database(db, TEXT, None, {"ключ": TEXT}, ownerName="Zoë"))
    database = client.get_database(db)
    assert (database.description, database.parameters) == (TEXT, {"ключ": TEXT})

    table = view(db, parameters={"ключ": TEXT, "e": "1", "é": "2", "🧊": "3", "🔒": "4"})
    table.sd.cols = columns(f"名前 string {TEXT}", "e int", "é int")
    table.viewOriginalText = TEXT
    stored = client.created(table)
    assert (stored.sd.cols, stored.viewOriginalText) == (table.sd.cols, TEXT)
    assert table.parameters.items() <= stored.parameters.items()

    client.acquire(lock_on(db, user="Zoë", agent="🧊"))
    assert [(lock.user, lock.agentInfo) for lock in client.locks(db)] == [("Zoë", "🧊")]


def test_a_pointer_in_any_language_is_compared_exactly(client, db):
    location = "gs://bucket/日本語/é.metadata.json"
    table = client.created(pointed(iceberg_table(db), location, None))
    for near in (location.replace("é", "e"), location.replace("é", "É"), f"{location} "):
        refusal(MetaException, client.altered, pointed(table, 1, near))
    assert client.altered(commit_of(table, 1)) == pointed(table, 1, location)


def test_large_values_and_wide_tables(client, db):
    table = hive_table(db, parameters={"large": "é" * 500_000, **{f"k{n}": "" for n in range(500)}})
    table.sd.cols = columns(*(f"c{n} int" for n in range(2000)))
    stored = client.created(table)
    assert stored.sd.cols == table.sd.cols
    assert table.parameters.items() <= stored.parameters.items()


def comment_width(store, layout):
    return 4000 if layout >= "4.0" or store.kind == "postgres" else 256


@pytest.mark.parametrize(
    ("path", "column", "width"),
    [
        ("owner", "OWNER", 767),
        ("parameters", "PARAM_KEY", 256),
        ("sd.location", "LOCATION", 4000),
        ("sd.inputFormat", "INPUT_FORMAT", 4000),
        ("sd.serdeInfo.name", "NAME", 128),
        ("sd.cols.0.name", "COLUMN_NAME", 767),
        ("sd.cols.0.comment", "COMMENT", None),
    ],
)
def test_a_value_too_long_for_a_table(client, store, layout, db, path, column, width):
    def holding(table, length):
        text = "gs://bucket/".ljust(length, "é")
        ddl_time = {"transient_lastDdlTime": "7"}
        return put(table, path, {text: "", **ddl_time} if path == "parameters" else text)

    width = width or comment_width(store, layout)
    table = hive_table(db, location="gs://bucket/t")
    before = counts(store, TABLES_OF_A_TABLE)
    assert column in refusal(MetaException, client.create_table, holding(table, width + 1))
    assert counts(store, TABLES_OF_A_TABLE) == before

    stored = client.created(holding(table, width))
    assert stored == holding(stored, width)
    assert column in refusal(MetaException, client.altered, holding(stored, width + 1))
    assert client.reread(table) == stored


def test_a_name_too_long(client, db):
    assert "TBL_NAME" in refusal(MetaException, client.create_table, iceberg_table(db, "t" * 257))
    table = hive_table(db, partitionKeys=columns("k" * 129 + " int"))
    assert "PKEY_NAME" in refusal(MetaException, client.create_table, table)
    client.create_table(iceberg_table(db, "t" * 256))
    assert client.get_all_tables(db) == ["t" * 256]


@pytest.mark.parametrize(
    ("fields", "column"),
    [
        ({"name": "d" * 129}, "NAME"),
        ({"description": "d" * 4001}, "DESC"),
        ({"parameters": {"k" * 181: ""}}, "PARAM_KEY"),
        ({"parameters": {"k": "v" * 4001}}, "PARAM_VALUE"),
    ],
)
def test_a_value_too_long_for_a_database(node, client, db_name, fields, column):
    database = ttypes.Database(**({"name": db_name} | fields))
    assert column in refusal(MetaException, client.create_database, database)
    assert client.get_databases(database.name) == []
    assert not (node.warehouse / f"{database.name}.db").exists()


@pytest.mark.parametrize("character", ["a", "日", "🧊"])
def test_an_iceberg_columns_comment_is_shortened(client, store, layout, db, character):
    path, width = "sd.cols.0.comment", comment_width(store, layout)
    stored = client.created(put(iceberg_table(db), path, character * 5000))
    assert stored.sd.cols[0].comment == character * width
    stored = client.altered(put(commit_of(stored, 1), path, "x" + character * 5000))
    assert stored.sd.cols[0].comment == "x" + character * (width - 1)

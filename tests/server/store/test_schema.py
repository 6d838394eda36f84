"""Hive's three layouts, its ids, and databases that a stock server made."""

import pytest

from metastore import ttypes
from metastore.ttypes import LockState, LockType, MetaException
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
)
from support.icelatch import run_icelatch
from support.rows import insert, lock_rows, table_ids, values

MODEL = "org.apache.hadoop.hive.metastore.model."
SEQUENCES = {
    "MDatabase": "SELECT MAX(DB_ID) FROM DBS",
    "MTable": "SELECT MAX(TBL_ID) FROM TBLS",
    "MStorageDescriptor": "SELECT MAX(SD_ID) FROM SDS",
    "MSerDeInfo": "SELECT MAX(SERDE_ID) FROM SERDES",
    "MColumnDescriptor": "SELECT MAX(CD_ID) FROM CDS",
}


def schema_of(store):
    """Each column as its table, name and type."""
    if store.kind == "mysql":
        statement = (
            "SELECT TABLE_NAME, COLUMN_NAME, COLUMN_TYPE FROM information_schema.COLUMNS"
            " WHERE TABLE_SCHEMA = DATABASE()"
        )
    elif store.kind == "postgres":
        statement = (
            "SELECT upper(table_name), upper(column_name), data_type"
            " FROM information_schema.columns WHERE table_schema = 'public'"
        )
    else:
        statement = (
            "SELECT T.name, C.name, C.type FROM sqlite_master T, pragma_table_info(T.name) C"
            " WHERE T.type = 'table' AND T.name NOT LIKE 'sqlite%'"
        )
    return set(store.sql(statement))


def hives_part(schema):
    return {column for column in schema if not column[0].startswith("ICELATCH_")}


def next_value(store, name):
    statement = "SELECT NEXT_VAL FROM SEQUENCE_TABLE WHERE SEQUENCE_NAME = ?"
    [value] = values(store, statement, MODEL + name)
    return value


@pytest.mark.parametrize("version", ["2.3", "3.1", "4.0"])
def test_each_layout_is_served_as_it_is(new_store, start_node, connect, new_db, version):
    store = new_store(version)
    assert values(store, "SELECT SCHEMA_VERSION FROM VERSION") == [f"{version}.0"]
    schema = schema_of(store)
    names = {column[:2] for column in schema}
    assert (("DBS", "CTLG_NAME") in names) == (version != "2.3")
    assert (("TBLS", "WRITE_ID") in names) == (version == "4.0")

    # As a fork's own installer leaves it: no tables of ours, and a version that says nothing.
    for table in {column[0] for column in schema - hives_part(schema)}:
        store.sql(f"DROP TABLE {table}")
    store.sql("UPDATE VERSION SET SCHEMA_VERSION = '1.0.0-fork'")

    client = connect(start_node(store.url))
    assert client.get_all_databases() == ["default"]
    db = new_db(client)
    table = client.created(iceberg_table(db))
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)
    refusal(MetaException, client.altered, commit_of(table, 2))

    exclusive = client.acquire(lock_on(db, kind=LockType.EXCL_WRITE))
    assert lock_rows(store, exclusive, "HL_LOCK_TYPE") == [("x" if version == "4.0" else "e",)]
    writing = lock_on(db, "u", kind=LockType.SHARED_WRITE)
    client.acquire(writing)
    assert (client.lock(writing).state == LockState.ACQUIRED) == (version == "4.0")

    client.drop_database(db, True, True)
    assert hives_part(schema_of(store)) == hives_part(schema)
    assert values(store, "SELECT SCHEMA_VERSION FROM VERSION") == ["1.0.0-fork"]
    assert len(values(store, "SELECT VERSION FROM ICELATCH_FORMAT")) == 1


def test_init_makes_4_0_by_default_and_knows_no_others(new_store):
    store = new_store(None)
    wrong = run_icelatch("schema", "init", "--store", store.url, "--layout", "5.0")
    assert (wrong.returncode, "2.3" in wrong.stderr) == (2, True)
    assert run_icelatch("schema", "init", "--store", store.url).returncode == 0
    assert values(store, "SELECT SCHEMA_VERSION FROM VERSION") == ["4.0.0"]


def test_init_leaves_an_existing_store_alone(client, store, iceberg):
    schema = schema_of(store)
    run_icelatch("schema", "init", "--store", store.url, "--layout", "3.1")
    assert schema_of(store) == schema
    assert client.reread(iceberg) == iceberg


def test_a_later_format_stops_the_start(idle_store, start_node, tmp_path):
    start_node(idle_store.url).stop()
    idle_store.sql("UPDATE ICELATCH_FORMAT SET VERSION = VERSION + 1000")
    try:
        places = ["--store", idle_store.url, "--warehouse", f"file:{tmp_path}"]
        result = run_icelatch("serve", "--listen", "127.0.0.1:0", *places)
    finally:
        idle_store.sql("UPDATE ICELATCH_FORMAT SET VERSION = VERSION - 1000")
    assert result.returncode == 1
    assert "format" in result.stderr.lower()


def test_ids_come_from_the_sequence_table(idle_store, start_node, connect, new_db):
    first = connect(start_node(idle_store.url))
    db = new_db(first)
    first.create_table(hive_table(db))
    for name, highest in SEQUENCES.items():
        assert next_value(idle_store, name) > values(idle_store, highest)[0]

    # A stock server reserves a block of ids, and keeps it in memory.
    idle_store.sql("UPDATE SEQUENCE_TABLE SET NEXT_VAL = NEXT_VAL + 5000")
    free = next_value(idle_store, "MTable")
    table = connect(start_node(idle_store.url)).created(hive_table(db, "u"))
    assert free <= table_ids(idle_store, table)[0] < next_value(idle_store, "MTable")


def test_a_missing_sequence_starts_above_the_highest_id(idle_store, start_node, connect, new_db):
    node = start_node(idle_store.url)
    client = connect(node)
    db = new_db(client)
    old = table_ids(idle_store, client.created(hive_table(db)))
    node.stop()
    idle_store.sql("DELETE FROM SEQUENCE_TABLE")
    new = table_ids(idle_store, connect(start_node(idle_store.url)).created(hive_table(db, "u")))
    assert all(after > before for before, after in zip(old, new, strict=True))


def test_a_table_that_a_stock_server_wrote(client, store, db):
    [db_id] = values(store, "SELECT DB_ID FROM DBS WHERE NAME = ?", db)
    new = 2_000_000_000 + db_id
    insert(store, "CDS", CD_ID=new)
    for index, name in ((1, "a"), (0, "b")):
        insert(store, "COLUMNS_V2", CD_ID=new, COLUMN_NAME=name, TYPE_NAME="int", INTEGER_IDX=index)
    insert(store, "SERDES", SERDE_ID=new, SLIB="org.Serde")
    flags = {"IS_COMPRESSED": 1, "IS_STOREDASSUBDIRECTORIES": 0, "NUM_BUCKETS": -1}
    insert(store, "SDS", SD_ID=new, CD_ID=new, SERDE_ID=new, LOCATION="gs://bucket/t", **flags)
    times = {"CREATE_TIME": 5, "LAST_ACCESS_TIME": 0, "RETENTION": 0}
    names = {"TBL_NAME": "t", "TBL_TYPE": "EXTERNAL_TABLE"}
    insert(store, "TBLS", TBL_ID=new, DB_ID=db_id, SD_ID=new, **names, **times)
    parameters = iceberg_table(db).parameters | {"transient_lastDdlTime": "5"}
    for key, value in parameters.items():
        insert(store, "TABLE_PARAMS", TBL_ID=new, PARAM_KEY=key, PARAM_VALUE=value)

    table = client.get_table(db, "t")
    assert (table.createTime, table.parameters, table.sd.compressed) == (5, parameters, True)
    assert table.sd.cols == columns("b int", "a int")
    refusal(MetaException, client.altered, pointed(table, 2, 1))
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)


@pytest.fixture(scope="module")
def latin1_store(mariadb, layout):
    """Hive's own installer makes latin1 columns, and old sites have narrow parameter values."""
    store = mariadb.new_store(layout)
    latin1 = "VARCHAR(4000) CHARACTER SET latin1 COLLATE latin1_bin"
    store.sql(f"ALTER TABLE TABLE_PARAMS MODIFY PARAM_VALUE {latin1}")
    store.sql(f"ALTER TABLE SDS MODIFY LOCATION {latin1}")
    store.sql(f"ALTER TABLE DBS MODIFY DB_LOCATION_URI {latin1} NOT NULL")
    return store


def test_what_latin1_cannot_hold_is_refused(latin1_store, start_node, connect, new_db):
    client = connect(start_node(latin1_store.url))
    db = new_db(client)
    table = client.created(pointed(iceberg_table(db), "gs://bucket/é.metadata.json", None))
    assert table.parameters["metadata_location"] == "gs://bucket/é.metadata.json"

    foreign = "gs://bucket/日本語"
    moved = changed(table)
    moved.sd.location = foreign
    for column, request in (
        ("PARAM_VALUE", commit_of(table, f"{foreign}.metadata.json")),
        ("PARAM_VALUE", commit_of(table, pointer(1).ljust(4001, "x"))),
        ("LOCATION", moved),
    ):
        assert column in refusal(MetaException, client.altered, request)
        assert column in refusal(MetaException, client.created, changed(request, tableName="u"))
    assert client.get_table_objects_by_name(db, ["t", "u"]) == [table]
    refusal(MetaException, client.create_database, ttypes.Database(f"{db}_2", None, foreign))


def test_only_an_iceberg_tables_comment_is_shortened(latin1_store, start_node, connect, new_db):
    client = connect(start_node(latin1_store.url))
    db = new_db(client)
    comment = {"comment": "é" * 5000}
    assert client.created(changed(iceberg_table(db), comment)).parameters["comment"] == "é" * 4000
    refusal(MetaException, client.create_table, hive_table(db, "u", parameters=comment))

"""PostgreSQL databases as sites have them."""

import contextlib

import pytest

from metastore import ttypes
from metastore.ttypes import MetaException
from support.client import (
    columns,
    commit_of,
    hive_table,
    iceberg_table,
    lock_on,
    refusal,
)
from support.icelatch import run_icelatch
from support.partitions import partition
from support.process import ROOT
from support.rows import values
from support.stores import USER


def check(url):
    result = run_icelatch("schema", "check", "--store", url)
    return result.returncode, result.stdout + result.stderr


def assert_commits(client, name="t"):
    table = client.created(iceberg_table("default", name))
    lock = client.acquire(lock_on("default", name))
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)
    client.release(lock)


def tables_in(store, schema="public"):
    return set(values(store, "SELECT tablename FROM pg_tables WHERE schemaname = ?", schema))


def drop_own_tables(store):
    for table in store.table_names():
        if table.startswith("ICELATCH_"):
            store.sql(f"DROP TABLE {table}")


@pytest.mark.parametrize(("version", "count"), [("2.3", 11), ("3.1", 17), ("4.0", 0)])
def test_init_spells_as_hive_does(postgres, version, count):
    tables = tables_in(postgres.new_store(version))
    assert len([name for name in tables if name.islower()]) == count
    assert {"TBLS", "hive_locks" if count else "HIVE_LOCKS"} <= tables


def test_spellings_are_learned_and_not_assumed(postgres, start_node, connect):
    store = postgres.new_store("3.1")
    with contextlib.closing(postgres.connect(store.name)) as connection:
        connection.cursor().execute(
            'ALTER TABLE hive_locks RENAME hl_db TO "HL_DB";'
            'ALTER TABLE hive_locks RENAME TO "HIVE_LOCKS"'
        )
    # Another program's, with names that Hive has too.
    store.sql("CREATE TABLE version (n int); CREATE TABLE location (name text, owner text)")
    assert_commits(connect(start_node(store.url)))


@pytest.mark.parametrize("way", ["role", "search_path", "currentSchema", "options"])
def test_tables_in_another_schema(postgres, start_node, connect, way):
    store = postgres.new_store()
    drop_own_tables(store)
    store.sql(f'ALTER SCHEMA public RENAME TO "Meta"; CREATE SCHEMA {USER} AUTHORIZATION {USER}')
    assert "?search_path=" in check(store.url)[1]
    path = f"{USER},%22Meta%22"
    queries = {"role": "", "options": f"?options=-csearch_path%3D{path}"}
    if way == "role":
        store.sql(f'ALTER ROLE {USER} IN DATABASE {store.name} SET search_path = {USER}, "Meta"')
    assert_commits(connect(start_node(store.url + queries.get(way, f"?{way}={path}"))))
    assert "ICELATCH_HISTORY" in tables_in(store, "Meta")
    assert tables_in(store, USER) == set()


def test_check_names_the_indexes_worth_adding(postgres):
    store = postgres.new_store("3.1")
    store.sql("DROP INDEX SDS_N50, ICELATCH_LOCKS_BY_NAME")
    status, report = check(store.url)
    statements = [line[line.index("CREATE") :] for line in report.splitlines() if "INDEX" in line]
    assert status == 0
    assert 'CREATE INDEX CONCURRENTLY ON "SDS" ("CD_ID");' in statements
    assert "CREATE INDEX CONCURRENTLY ON hive_locks (hl_db);" in statements
    for statement in statements:
        store.sql(statement)
    assert "INDEX" not in check(store.url)[1]


def test_check_names_what_would_fail_later(postgres):
    store = postgres.new_store("4.0")
    url = store.new_user("second", "ALL")
    store.sql("SELECT lo_from_bytea(0, 'x')")
    status, report = check(url)
    assert (status, "TXNS_TXN_ID_seq" in report, "owns large objects" in report) == (0, True, True)
    store.sql("GRANT SELECT, UPDATE ON ALL SEQUENCES IN SCHEMA public TO second")
    assert "TXNS_TXN_ID_seq" not in check(url)[1]

    drop_own_tables(store)
    store.sql(f"ALTER DATABASE {store.name} SET default_transaction_read_only = on")
    status, report = check(url)
    assert (status, "read-only" in report, "aborted" in report) == (1, True, False)


@pytest.mark.parametrize("table", ["TABLE_PARAMS", "PARTITION_PARAMS"])
def test_parameters_that_are_large_objects_are_refused(postgres, start_node, connect, table):
    store = postgres.new_store()
    client = connect(start_node(store.url))
    [object_id] = values(store, "SELECT lo_from_bytea(0, 'x')")
    days = hive_table("default", parameters={"numRows": str(object_id)})
    days.partitionKeys = columns("day string")
    client.add_partition(partition(client.created(days), "1"))
    assert check(store.url)[0] == 0

    store.sql(f"UPDATE {table} SET PARAM_VALUE = lo_from_bytea(0, PARAM_VALUE::bytea)")
    status, report = check(store.url)
    assert status == 1 and "large objects" in report
    started = run_icelatch("serve", "--store", store.url, "--warehouse", "gs://bucket")
    assert started.returncode == 1 and "large objects" in started.stderr

    remedy = (ROOT / "docs/postgresql.md").read_text().split("```sql")[1].split("```")[0]
    store.sql(remedy.replace("TABLE_PARAMS", table))
    assert check(store.url)[0] == 0
    assert client.get_table("default", "t").parameters["numRows"] == str(object_id)


def test_texts_that_hive_keeps_as_large_objects(postgres, start_node, connect):
    store = postgres.new_store("4.0")
    client = connect(start_node(store.url))
    client.create_stored_procedure(ttypes.StoredProcedure("p", "default", "hive", "me", "é 1"))
    read = "SELECT convert_from(lo_get(SOURCE::oid), 'UTF8') FROM STORED_PROCS"
    assert values(store, read) == ["é 1"]
    request = ttypes.StoredProcedureRequest("hive", "default", "p")
    assert client.get_stored_procedure(request).source == "é 1"
    for plain in "BEGIN END", "99999999999", "7":
        store.sql("UPDATE STORED_PROCS SET SOURCE = ?", plain)
        assert client.get_stored_procedure(request).source == plain


def test_stock_numbers_its_transactions_after_ours(postgres, start_node, connect):
    store = postgres.new_store("4.0")
    ours = connect(start_node(store.url)).open_txns(ttypes.OpenTxnRequest(3, "me", "host")).txn_ids
    next_id = """SELECT nextval(pg_get_serial_sequence('"TXNS"', 'TXN_ID'))"""
    assert values(store, next_id) == [max(ours) + 1]


@pytest.mark.parametrize(
    ("encoding", "kept", "refused"),
    [("LATIN1", "é", "€"), ("WIN1252", "é€", "订"), ("SQL_ASCII", "é€订😀", "é" * 2001)],
)
def test_other_encodings(postgres, start_node, connect, encoding, kept, refused):
    options = f"TEMPLATE template0 LOCALE_PROVIDER libc LOCALE 'C' ENCODING '{encoding}'"
    store = postgres.new_store(options=options)
    client = connect(start_node(store.url))
    table = hive_table("default", partitionKeys=columns("p string"))
    table.sd.cols[0].comment = kept
    stored = client.created(table)
    assert stored.sd.cols[0].comment == kept
    client.add_partition(partition(stored, kept))
    assert len(client.get_partitions_by_names("default", "t", [f"p={kept}", "p=😀"])) == 1
    stored.sd.cols[0].comment = refused
    assert "COLUMNS_V2.COMMENT" in refusal(MetaException, client.altered, stored)
    said = run_icelatch("schema", "utf8", "--store", store.url)
    assert (
        "Nothing to convert" in said.stdout if encoding == "SQL_ASCII" else "pg_dump" in said.stderr
    )


@pytest.mark.parametrize("locale", ["en-US", "tr-TR"])
def test_a_language_changes_no_selection_and_no_order(postgres, start_node, connect, locale):
    store = postgres.new_store(options=f"TEMPLATE template0 ICU_LOCALE '{locale}'")
    client = connect(start_node(store.url))
    assert_commits(client, "ice")
    by_type = 'hive_filter_field_params__table_type = "iceberg"'
    assert client.get_table_names_by_filter("default", by_type, -1) == ["ice"]

    names = ["B", "a-c", "a_b", "ab", "b", "é"]
    table = client.created(hive_table("default", owner="B", partitionKeys=columns("p string")))
    client.add_partitions([partition(table, name) for name in reversed(names)])
    assert client.get_partition_names("default", "t", 4) == [f"p={name}" for name in names[:4]]
    found = client.get_partitions_by_filter("default", "t", 'p < "ab"', -1)
    assert [each.values[0] for each in found] == names[:3]
    assert client.get_table_names_by_filter("default", 'hive_filter_field_owner__ < "a"', -1) == [
        "t"
    ]


def test_a_name_too_large_for_an_index_says_so(postgres_store, start_node, connect, new_db):
    client = connect(start_node(postgres_store.url))
    keys = columns("a string", "b string", "c string")
    table = client.created(hive_table(new_db(client), "t", "gs://bucket/t", partitionKeys=keys))
    text = "".join(chr(0x20000 + number * 7919 % 40000) for number in range(750))
    wanted = partition(table, text[:250], text[250:500], text[500:])
    assert "index row size" in refusal(MetaException, client.add_partition, wanted)
    assert client.get_partition_names(table.dbName, "t", -1) == []

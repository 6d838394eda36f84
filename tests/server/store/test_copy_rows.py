"""`store copy` carries every value of every table, whatever a site has made of Hive's layout."""

import datetime
import re
import subprocess

import pytest

from support.icelatch import BINARY, run_icelatch
from support.rows import insert, values
from support.stores import SqliteStore, new_sqlite_store

OF_THE_STORE_ITSELF = {"ICELATCH_FORMAT", "ICELATCH_NODES", "ICELATCH_PARTS", "sqlite_sequence"}
NUMBER = 4321


def copied(source, target):
    result = run_icelatch("store", "copy", "--quiet", source.url, target.url)
    assert result.returncode == 0, result.stderr
    return target


def tables_of(store):
    names = values(store, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return set(names) - OF_THE_STORE_ITSELF


def columns_of(store, table):
    return store.sql('SELECT name, type, "notnull" OR pk FROM pragma_table_info(?)', table)


def rows_of(store):
    def rows(table):
        names = [name for name, *_ in columns_of(store, table)]
        found = store.sql(f"SELECT * FROM {table}")
        return sorted(sorted(map(repr, zip(names, row, strict=True))) for row in found)

    return {table: rows(table) for table in tables_of(store)}


def sample(kind, is_second):
    """Every number in a row is the same, and so is every text, which meets each foreign key."""
    if "CHAR(" in kind or "TEXT" in kind:
        size = int(re.search(r"\((\d+)\)|$", kind)[1] or 99)
        return "2" if is_second else "🙂" if size < 8 else "'\"\\é🙂\n?"
    if "BLOB" in kind or "BINARY" in kind:
        return b"" if is_second else b"\0\xff\\'"
    if kind.startswith(("BIT", "TINYINT")):
        return int(not is_second)
    if kind == "TIMESTAMP":
        return "2024-03-31 02:30:00"
    return 1 / 3 if kind.startswith("DOUBLE") else NUMBER + is_second


def fill_every_table(store):
    """With one full row, and one with all the NULLs that it may have."""
    for table in tables_of(store):
        columns = columns_of(store, table)
        for row in (
            {f'"{name}"': sample(kind, False) for name, kind, _ in columns},
            {f'"{name}"': sample(kind, True) for name, kind, needed in columns if needed},
        ):
            marks = ", ".join("?" * len(row))
            store.sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values())


@pytest.mark.parametrize("version", ["2.3", "3.1", "4.0", "4.1"])
def test_every_table_goes_round(tmp_path, mariadb, postgres, version):
    first = new_sqlite_store(tmp_path, version)
    fill_every_table(first)
    in_postgres = copied(first, postgres.new_store(None))
    in_mysql = copied(in_postgres, mariadb.new_store(None))
    last = copied(in_mysql, SqliteStore(tmp_path / "last.db"))
    assert rows_of(last) == rows_of(first)

    assert values(in_mysql, "SELECT AVG_COL_LEN FROM TAB_COL_STATS ORDER BY CS_ID") == [1 / 3, None]
    assert values(in_postgres, "SELECT IS_COMPRESSED FROM SDS ORDER BY SD_ID") == [True, False]
    for store in in_postgres, in_mysql, last:
        store.sql("INSERT INTO MASTER_KEYS (MASTER_KEY) VALUES ('next')") if store != last else None
        insert(store, "ICELATCH_AUDIT", CALL_ID=0, RECORDED_AT=0, WHAT="next", OUTCOME="done")
        assert values(store, "SELECT ID FROM ICELATCH_AUDIT WHERE CALL_ID = 0") == [NUMBER + 2]
    if version == "4.0":
        source = "SELECT convert_from(lo_get(SOURCE::oid), 'UTF8') FROM STORED_PROCS ORDER BY SP_ID"
        assert values(in_postgres, source) == [sample("TEXT", False), "2"]


def test_the_keys_and_indexes_are_those_of_schema_init(tmp_path, postgres, layout):
    copy = copied(new_sqlite_store(tmp_path, layout), postgres.new_store(None))
    usual = postgres.new_store(layout)
    for listing in (
        "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
        "SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint WHERE conrelid > 16383",
    ):
        assert sorted(copy.sql(listing)) == sorted(usual.sql(listing)) != []


def test_what_a_fork_added_or_widened_is_kept(tmp_path, mariadb, postgres):
    fork = postgres.new_store("3.1")
    for change in (
        'ALTER TABLE DBS ADD "OF_A_FORK" bytea, ADD "CREATE_TIME" bigint, ADD noted timestamp',
        "ALTER TABLE DATABASE_PARAMS ALTER PARAM_VALUE TYPE text",
        "ALTER TABLE DBS ALTER DB_LOCATION_URI DROP NOT NULL",
        'CREATE TABLE "TXN_WRITE_ID_OF_A_FORK" (id int)',
    ):
        fork.sql(change)
    when = datetime.datetime(2024, 3, 31, 2, 30, 0)
    extras = {"OF_A_FORK": b"\0", "CREATE_TIME": 5, "noted": when.replace(microsecond=999999)}
    insert(fork, "DBS", DB_ID=1, NAME="d", **extras)
    insert(fork, "DATABASE_PARAMS", DB_ID=1, PARAM_KEY="k", PARAM_VALUE="v" * 70000)
    insert(fork, "CDS", CD_ID=1)
    insert(fork, "COLUMNS_V2", CD_ID=1, COLUMN_NAME="c", COMMENT="é" * 4000, INTEGER_IDX=0)

    target = copied(copied(fork, SqliteStore(tmp_path / "between.db")), mariadb.new_store(None))
    stored = "SELECT OF_A_FORK, CREATE_TIME, CONVERT_TZ(NOTED, @@time_zone, '+00:00') FROM DBS"
    assert target.sql(stored) == [(b"\0", 5, when)]
    assert values(target, "SELECT PARAM_VALUE FROM DATABASE_PARAMS") == ["v" * 70000]
    assert values(target, "SELECT COMMENT FROM COLUMNS_V2") == ["é" * 4000]


def add_partitions(store, count):
    numbers = f"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"
    for rows in (
        "SERDES (SERDE_ID, SLIB) SELECT i, 'org.apache.hadoop.hive.ql.io.orc.OrcSerde'",
        "SDS (SD_ID, SERDE_ID, IS_COMPRESSED, IS_STOREDASSUBDIRECTORIES, NUM_BUCKETS, LOCATION)"
        " SELECT i, i, 0, 0, -1, 's3://lake/warehouse/sales.db/orders/day=' || i",
        "PARTITIONS (PART_ID, SD_ID, CREATE_TIME, LAST_ACCESS_TIME, PART_NAME)"
        " SELECT i, i, 0, 0, 'day=' || i",
        "PARTITION_KEY_VALS SELECT i, i, 0",
        "PARTITION_PARAMS SELECT i, 'transient_lastDdlTime', i",
    ):
        store.sql(f"{numbers} INSERT INTO {rows} FROM n")


@pytest.mark.memory
def test_partitions_are_copied_in_bounded_memory(tmp_path, mariadb, postgres):
    """Each driver reads and writes once. `bench/run --part copy` does it with a million."""
    source = new_sqlite_store(tmp_path)
    add_partitions(source, 100_000)
    for target in postgres.new_store(None), mariadb.new_store(None), SqliteStore(tmp_path / "b"):
        command = ["time", "--format=%M", BINARY, "store", "copy", source.url, target.url]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        assert int(result.stderr.split()[-1]) < 45 * 1024
        assert values(target, "SELECT COUNT(*) FROM PARTITIONS") == [100_000]
        source = target

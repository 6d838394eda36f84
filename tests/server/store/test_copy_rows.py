"""`store copy` carries every value of every table, whatever a site has made of Hive's layout."""

import datetime
import re

import pytest

from support.icelatch import peak_megabytes, run_icelatch
from support.rows import add_partition_rows, insert, values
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
    if "CTLGS" in tables_of(store):
        insert(store, "CTLGS", CTLG_ID=2, NAME="2", LOCATION_URI="")
    for table in tables_of(store):
        columns = columns_of(store, table)
        for row in (
            {name: sample(kind, False) for name, kind, _ in columns},
            {name: sample(kind, True) for name, kind, needed in columns if needed},
        ):
            insert(store, table, **row)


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
        insert(store, "ICELATCH_AUDIT", CALL_ID=0, RECORDED_AT=0, WHAT="next", OUTCOME="done")
        assert values(store, "SELECT ID FROM ICELATCH_AUDIT WHERE CALL_ID = 0") == [NUMBER + 2]
    insert(in_postgres, "MASTER_KEYS", MASTER_KEY="next")
    assert values(in_postgres, "SELECT MAX(KEY_ID) FROM MASTER_KEYS") == [NUMBER + 2]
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
        "ALTER TABLE DATABASE_PARAMS ALTER PARAM_KEY TYPE varchar(1000)",
        "ALTER TABLE DBS ALTER NAME TYPE text",
        "ALTER TABLE DBS ALTER DB_LOCATION_URI DROP NOT NULL",
        'CREATE TABLE "TXN_WRITE_ID_OF_A_FORK" (id int)',
    ):
        fork.sql(change)
    when = datetime.datetime(2024, 3, 31, 2, 30, 0)
    extras = {"OF_A_FORK": b"\0", "CREATE_TIME": 5, "noted": when.replace(microsecond=999999)}
    insert(fork, "DBS", DB_ID=1, NAME="d", **extras)
    insert(fork, "DATABASE_PARAMS", DB_ID=1, PARAM_KEY="k" * 999, PARAM_VALUE="v" * 70000)
    insert(fork, "WM_RESOURCEPLAN", RP_ID=1, NAME="day", STATUS="ACTIVE")
    insert(fork, "WM_POOL", POOL_ID=1, RP_ID=1, PATH="p" * 1024, ALLOC_FRACTION="NaN")
    insert(fork, "CDS", CD_ID=1)
    insert(fork, "COLUMNS_V2", CD_ID=1, COLUMN_NAME="c", COMMENT="é" * 4000, INTEGER_IDX=0)

    target = copied(copied(fork, SqliteStore(tmp_path / "between.db")), mariadb.new_store(None))
    stored = "SELECT OF_A_FORK, CREATE_TIME, CONVERT_TZ(NOTED, @@time_zone, '+00:00') FROM DBS"
    assert target.sql(stored) == [(b"\0", 5, when)]
    assert target.sql("SELECT * FROM DATABASE_PARAMS") == [(1, "k" * 999, "v" * 70000)]
    assert target.sql("SELECT PATH, ALLOC_FRACTION FROM WM_POOL") == [("p" * 1024, None)]
    assert values(target, "SELECT COMMENT FROM COLUMNS_V2") == ["é" * 4000]


@pytest.mark.memory
def test_partitions_are_copied_in_bounded_memory(tmp_path, mariadb, postgres):
    """Each driver reads and writes once. `bench/run --part copy` does it with a million."""
    source = new_sqlite_store(tmp_path)
    add_partition_rows(source, 20_000, "s3://lake/" + "long/" * 700)
    for target in postgres.new_store(None), mariadb.new_store(None), SqliteStore(tmp_path / "b"):
        assert peak_megabytes("store", "copy", source.url, target.url) < 45
        assert values(target, "SELECT COUNT(*) FROM PARTITIONS") == [20_000]
        source = target

"""Trino's Iceberg connector with a REST catalog, and a token from the file."""

from functools import partial
from pathlib import Path

import pytest

from support.process import wait_until

pytestmark = pytest.mark.usefixtures("trino_at_rest")


@pytest.fixture
def sql(trino, database):
    return partial(trino.sql, schema=database, catalog="rest")


def test_schemas(trino):
    trino.sql("CREATE SCHEMA rest.rest_depots")
    for catalog in "rest", "iceberg":
        assert ("rest_depots",) in trino.sql(f"SHOW SCHEMAS IN {catalog}")
    trino.sql("DROP SCHEMA rest.rest_depots")
    assert ("rest_depots",) not in trino.sql("SHOW SCHEMAS IN rest")


def test_insert_update_merge_and_delete(sql):
    sql("CREATE TABLE t (id int, name varchar)")
    sql("INSERT INTO t VALUES (1, 'one'), (2, 'two'), (4, 'four')")
    sql("""MERGE INTO t USING (VALUES (2, 'deux'), (3, 'trois')) s (id, name) ON t.id = s.id
           WHEN MATCHED THEN UPDATE SET name = s.name
           WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.name)""")
    sql("UPDATE t SET name = 'quatre' WHERE id = 4")
    sql("DELETE FROM t WHERE id = 1")
    assert sorted(sql("SELECT * FROM t")) == [(2, "deux"), (3, "trois"), (4, "quatre")]


def test_changing_columns_and_partitions(sql):
    sql("CREATE TABLE t AS SELECT 1 id, 'x' middle, true flag")
    sql("ALTER TABLE t ADD COLUMN score double")
    sql("ALTER TABLE t RENAME COLUMN id TO key")
    sql("ALTER TABLE t DROP COLUMN middle")
    sql("COMMENT ON COLUMN t.key IS 'la clé'")
    sql("ALTER TABLE t SET PROPERTIES partitioning = ARRAY['flag']")
    sql("INSERT INTO t VALUES (2, false, 0.5)")
    assert sql("SELECT * FROM t ORDER BY key") == [(1, True, None), (2, False, 0.5)]
    assert sql("DESCRIBE t", catalog="iceberg")[0] == ("key", "integer", "", "la clé")
    assert "partitioning = ARRAY['flag']" in sql("SHOW CREATE TABLE t")[0][0]


def test_maintenance(trino, sql, database, pyiceberg):
    sql("CREATE TABLE t AS SELECT 1 id")
    sql("INSERT INTO t VALUES 2")
    good = pyiceberg.load_table((database, "t")).current_snapshot().snapshot_id
    sql("INSERT INTO t VALUES 3")
    sql(f"CALL system.rollback_to_snapshot('{database}', 't', {good})")
    sql("ALTER TABLE t EXECUTE optimize")
    sql("ANALYZE t")
    sql("ALTER TABLE t EXECUTE expire_snapshots(retention_threshold => '0s')")
    sql("ALTER TABLE t EXECUTE remove_orphan_files(retention_threshold => '0s')")
    assert sorted(sql("SELECT * FROM t")) == [(1,), (2,)]
    assert sql('SELECT record_count FROM "t$files"') == [(2,)]
    table = pyiceberg.load_table((database, "t"))
    assert len(table.snapshots()) == len(table.metadata.statistics) == 1


def test_replace_rename_register_and_drop(sql, database, pyiceberg):
    sql("CREATE TABLE t AS SELECT 0 id")
    sql("CREATE OR REPLACE TABLE t AS SELECT 'one' name, 1 id")
    sql("ALTER TABLE t RENAME TO renamed")
    assert sql("SHOW TABLES") == [("renamed",)]
    assert sql("SELECT * FROM renamed") == [("one", 1)]
    folder = Path(pyiceberg.load_table((database, "renamed")).location().removeprefix("file:"))
    sql(f"CALL system.unregister_table('{database}', 'renamed')")
    sql(f"CALL system.register_table('{database}', 'found', 'file:{folder}')")
    assert sql("SELECT * FROM found") == [("one", 1)]
    assert list(folder.rglob("*.parquet")) != []
    sql("DROP TABLE found")
    assert sql("SHOW TABLES") == []
    # Trino leaves this to the server.
    wait_until(lambda: list(folder.rglob("*.parquet")) == [], "the purge")

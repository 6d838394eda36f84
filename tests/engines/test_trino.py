"""Trino's Iceberg connector."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from trino.exceptions import TrinoQueryError


@pytest.fixture
def sql(trino, database):
    return partial(trino.sql, schema=database)


def columns(sql, table):
    return [row[0] for row in sql(f"DESCRIBE {table}")]


def test_schemas(trino, icelatch):
    trino.sql("CREATE SCHEMA sales")
    assert {("default",), ("sales",)} <= set(trino.sql("SHOW SCHEMAS"))
    assert f"{icelatch.warehouse}/sales.db" in trino.sql("SHOW CREATE SCHEMA sales")[0][0]
    assert (icelatch.warehouse / "sales.db").is_dir()
    with pytest.raises(TrinoQueryError, match="already exists"):
        trino.sql("CREATE SCHEMA sales")
    trino.sql("DROP SCHEMA sales")
    assert ("sales",) not in trino.sql("SHOW SCHEMAS")
    assert not (icelatch.warehouse / "sales.db").exists()


def test_insert_merge_and_delete(sql):
    sql("CREATE TABLE t (id int, name varchar)")
    sql("INSERT INTO t VALUES (1, 'one'), (2, 'two')")
    sql("""MERGE INTO t USING (VALUES (2, 'deux'), (3, 'trois')) s (id, name) ON t.id = s.id
           WHEN MATCHED THEN UPDATE SET name = s.name
           WHEN NOT MATCHED THEN INSERT VALUES (s.id, s.name)""")
    sql("DELETE FROM t WHERE id = 1")
    assert sorted(sql("SELECT * FROM t")) == [(2, "deux"), (3, "trois")]
    sql("DROP TABLE t")
    assert sql("SHOW TABLES") == []


def test_partitioned_table(sql):
    sql("CREATE TABLE t (id int, region varchar) WITH (partitioning = ARRAY['region'])")
    sql("INSERT INTO t VALUES (1, 'east'), (2, 'west'), (3, 'west')")
    partitions = sql('SELECT partition.region, record_count FROM "t$partitions"')
    assert sorted(partitions) == [("east", 1), ("west", 2)]


def test_as_select_and_like(sql):
    sql("CREATE TABLE t WITH (format = 'ORC') AS SELECT 1 id, 'one' name")
    sql("CREATE TABLE twin (LIKE t)")
    assert sql("SELECT * FROM t") == [(1, "one")]
    assert columns(sql, "twin") == ["id", "name"]
    assert sql("SELECT * FROM twin") == []


def test_adding_renaming_and_dropping_columns(sql):
    sql("CREATE TABLE t AS SELECT 1 id, 'x' middle, true flag")
    sql("ALTER TABLE t ADD COLUMN score double")
    sql("ALTER TABLE t RENAME COLUMN id TO key")
    sql("ALTER TABLE t DROP COLUMN middle")  # Stock HMS refuses: a boolean takes a string's place.
    assert columns(sql, "t") == ["key", "flag", "score"]
    assert sql("SELECT * FROM t") == [(1, True, None)]


def test_long_comments_in_any_language(sql):
    comment = "表🧊" * 2500
    sql(f"CREATE TABLE t (id int COMMENT '{comment}') COMMENT '{comment}'")
    assert sql("DESCRIBE t") == [("id", "integer", "", comment)]


def test_rename_within_and_across_schemas(sql, database):
    sql("CREATE TABLE t AS SELECT 1 id")
    sql("ALTER TABLE t RENAME TO renamed")
    assert sql("SHOW TABLES") == [("renamed",)]
    sql(f"ALTER TABLE renamed RENAME TO default.{database}")
    sql(f"INSERT INTO default.{database} VALUES 2")
    assert sorted(sql(f"SELECT * FROM default.{database}")) == [(1,), (2,)]
    assert sql("SHOW TABLES") == []


def test_views(sql):
    sql("CREATE VIEW v AS SELECT 1 id")
    sql("CREATE OR REPLACE VIEW v AS SELECT 2 id")
    sql("COMMENT ON COLUMN v.id IS 'the key'")
    sql("ALTER VIEW v RENAME TO w")
    assert sql("SELECT * FROM w") == [(2,)]
    assert sql("DESCRIBE w") == [("id", "integer", "", "the key")]
    sql("DROP VIEW w")
    assert sql("SHOW TABLES") == []


def test_materialized_views(sql, database):
    listing = f"""SELECT name, freshness FROM system.metadata.materialized_views
                  WHERE catalog_name = 'iceberg' AND schema_name = '{database}'"""
    sql("CREATE TABLE t AS SELECT 1 id")
    sql("CREATE MATERIALIZED VIEW m AS SELECT sum(id) total FROM t")
    sql("REFRESH MATERIALIZED VIEW m")
    sql("INSERT INTO t VALUES 2")
    assert sql(listing) == [("m", "STALE")]
    sql("REFRESH MATERIALIZED VIEW m")
    assert sql("SELECT * FROM m") == [(3,)]

    sql("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT max(id) largest FROM t")
    sql("REFRESH MATERIALIZED VIEW m")
    sql("ALTER MATERIALIZED VIEW m RENAME TO n")
    assert sql(listing) == [("n", "FRESH")]
    assert sql("SELECT largest FROM n") == [(2,)]
    sql("DROP MATERIALIZED VIEW n")
    assert sql("SHOW TABLES") == [("t",)]


def test_register_table(sql, database, pyiceberg):
    sql("CREATE TABLE t AS SELECT 1 id")
    location = pyiceberg.load_table((database, "t")).location()
    sql(f"CALL system.unregister_table('{database}', 't')")
    sql(f"CALL system.register_table('{database}', 'found', '{location}')")
    sql("INSERT INTO found VALUES 2")
    assert sql("SHOW TABLES") == [("found",)]
    assert sorted(sql("SELECT * FROM found")) == [(1,), (2,)]


def test_information_schema(sql, database):
    def listed(fields, table):
        where = f"table_schema = '{database}'"
        return sorted(sql(f"SELECT {fields} FROM information_schema.{table} WHERE {where}"))

    sql("CREATE TABLE t (id int, name varchar)")
    sql("CREATE VIEW v AS SELECT id FROM t")
    assert listed("table_name, table_type", "tables") == [("t", "BASE TABLE"), ("v", "VIEW")]
    assert listed("table_name", "views") == [("v",)]
    assert listed("table_name, column_name", "columns") == [("t", "id"), ("t", "name"), ("v", "id")]
    assert sorted(sql("SHOW TABLES", catalog="hive")) == [("t",), ("v",)]


def test_drop_schema_cascade(sql, database):
    sql("CREATE TABLE t AS SELECT 1 id")
    sql("CREATE VIEW v AS SELECT * FROM t")
    with pytest.raises(TrinoQueryError, match="non-empty"):
        sql(f"DROP SCHEMA {database}")
    sql(f"DROP SCHEMA {database} CASCADE")
    assert (database,) not in sql("SHOW SCHEMAS")
    sql(f"CREATE SCHEMA {database}")
    assert sql("SHOW TABLES") == []


def test_concurrent_inserts_all_land(sql):
    sql("CREATE TABLE t (id int)")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(sql, [f"INSERT INTO t VALUES {n}" for n in range(4)]))
    assert sorted(sql("SELECT * FROM t")) == [(n,) for n in range(4)]

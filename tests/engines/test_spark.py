"""Iceberg's Java HiveCatalog, through Spark: every test with locks, and again without."""

from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture(params=["locking", "lock_free"])
def catalog(request):
    return request.param


@pytest.fixture
def db(catalog, database):
    return f"{catalog}.{database}"


def names(rows):
    return sorted(row[1] for row in rows)


def test_namespaces(spark, catalog):
    name = f"{catalog}.{catalog}_sales"
    spark.sql(f"CREATE NAMESPACE {name} COMMENT 'ventes'")
    spark.sql(f"ALTER NAMESPACE {name} SET PROPERTIES ('team' = 'north')")
    described = dict(spark.sql(f"DESCRIBE NAMESPACE EXTENDED {name}"))
    assert described["Comment"] == "ventes"
    assert "(team,north)" in described["Properties"]
    assert (f"{catalog}_sales",) in spark.sql(f"SHOW NAMESPACES IN {catalog}")
    spark.sql(f"DROP NAMESPACE {name}")
    assert (f"{catalog}_sales",) not in spark.sql(f"SHOW NAMESPACES IN {catalog}")


def test_only_the_locking_catalog_takes_locks(spark, catalog, db, store):
    before = store.sql("SELECT NL_NEXT FROM NEXT_LOCK_ID")
    spark.sql(f"CREATE TABLE {db}.t (id int) USING iceberg")
    spark.sql(f"INSERT INTO {db}.t VALUES (1)")
    locked = store.sql("SELECT NL_NEXT FROM NEXT_LOCK_ID") != before
    assert locked == (catalog == "locking")


def test_insert_merge_and_delete(spark, db):
    spark.sql(f"CREATE TABLE {db}.t (id int, name string) USING iceberg PARTITIONED BY (name)")
    spark.sql(f"INSERT INTO {db}.t VALUES (1, 'one'), (2, 'two')")
    spark.sql(f"""MERGE INTO {db}.t t USING (VALUES (2, 'deux'), (3, 'trois') s (id, name)) s
                  ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
    spark.sql(f"DELETE FROM {db}.t WHERE id = 1")
    assert sorted(spark.sql(f"SELECT * FROM {db}.t")) == [(2, "deux"), (3, "trois")]


def test_changing_columns(spark, db):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id, 'x' middle, true flag")
    spark.sql(f"ALTER TABLE {db}.t DROP COLUMN middle")
    spark.sql(f"ALTER TABLE {db}.t ADD COLUMN tags map<string, array<int>> FIRST")
    spark.sql(f"ALTER TABLE {db}.t RENAME COLUMN id TO key")
    assert spark.sql(f"SELECT * FROM {db}.t WHERE key = 1") == [(None, 1, True)]


def test_replace_roll_back_rename_and_drop(spark, catalog, db):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 0 id")
    spark.sql(f"REPLACE TABLE {db}.t USING iceberg AS SELECT 1 id")
    [(snapshot,)] = spark.sql(f"SELECT snapshot_id FROM {db}.t.refs")
    spark.sql(f"INSERT INTO {db}.t VALUES (2)")
    spark.sql(f"CALL {catalog}.system.rollback_to_snapshot('{db}.t', {snapshot})")
    spark.sql(f"ALTER TABLE {db}.t RENAME TO {db}.renamed")
    assert names(spark.sql(f"SHOW TABLES IN {db}")) == ["renamed"]
    assert spark.sql(f"SELECT * FROM {db}.renamed") == [(1,)]
    spark.sql(f"DROP TABLE {db}.renamed")
    assert spark.sql(f"SHOW TABLES IN {db}") == []


def test_views(spark, db):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id")
    spark.sql(f"CREATE VIEW {db}.v AS SELECT id FROM {db}.t")
    spark.sql(f"CREATE OR REPLACE VIEW {db}.v AS SELECT id + 1 next FROM {db}.t")
    spark.sql(f"ALTER VIEW {db}.v SET TBLPROPERTIES ('team' = 'north')")
    spark.sql(f"ALTER VIEW {db}.v RENAME TO {db}.w")
    assert spark.sql(f"SELECT next FROM {db}.w") == [(2,)]
    assert ("team", "north") in spark.sql(f"SHOW TBLPROPERTIES {db}.w")
    assert names(spark.sql(f"SHOW VIEWS IN {db}")) == ["w"]
    assert names(spark.sql(f"SHOW TABLES IN {db}")) == ["t"]
    spark.sql(f"DROP VIEW {db}.w")
    assert spark.sql(f"SHOW VIEWS IN {db}") == []


def test_concurrent_inserts_all_land(spark, db):
    spark.sql(f"""CREATE TABLE {db}.t (id int) USING iceberg
                  TBLPROPERTIES ('commit.retry.num-retries' = '12')""")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(spark.sql, [f"INSERT INTO {db}.t VALUES ({n})" for n in range(12)]))
    assert sorted(spark.sql(f"SELECT * FROM {db}.t")) == [(n,) for n in range(12)]

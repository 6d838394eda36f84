"""Iceberg's Java RESTCatalog, through Spark, with a token from the file."""

from pathlib import Path

import pytest

from support.rows import history

pytestmark = pytest.mark.usefixtures("spark_at_rest")


@pytest.fixture
def db(database):
    return f"rest.{database}"


def names(rows):
    return sorted(row[1] for row in rows)


def files_of(table):
    return [
        path for path in Path(table.location().removeprefix("file:")).rglob("*") if is_file(path)
    ]


def is_file(path):
    """Hadoop's local file system writes a checksum beside each of Spark's files."""
    return path.is_file() and path.suffix != ".crc"


def test_namespaces(spark):
    name = "rest.rest_sales"
    spark.sql(f"CREATE NAMESPACE {name} COMMENT 'ventes'")
    spark.sql(f"ALTER NAMESPACE {name} SET PROPERTIES ('team' = 'north')")
    for catalog in "rest", "locking":
        described = dict(spark.sql(f"DESCRIBE NAMESPACE EXTENDED {catalog}.rest_sales"))
        assert described["Comment"] == "ventes"
        assert "(team,north)" in described["Properties"]
    assert ("rest_sales",) in spark.sql("SHOW NAMESPACES IN rest")
    spark.sql(f"DROP NAMESPACE {name}")
    assert ("rest_sales",) not in spark.sql("SHOW NAMESPACES IN rest")


@pytest.mark.parametrize("version, mode", [(1, "copy-on-write"), (3, "merge-on-read")])
def test_insert_update_merge_and_delete(spark, db, version, mode):
    modes = ", ".join(f"'write.{kind}.mode' = '{mode}'" for kind in ("update", "merge", "delete"))
    spark.sql(f"""CREATE TABLE {db}.t (id int, name string) USING iceberg
                  TBLPROPERTIES ('format-version' = '{version}', {modes})""")
    spark.sql(f"INSERT INTO {db}.t VALUES (1, 'one'), (2, 'two'), (4, 'four')")
    spark.sql(f"""MERGE INTO {db}.t t USING (VALUES (2, 'deux'), (3, 'trois') s (id, name)) s
                  ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
    spark.sql(f"UPDATE {db}.t SET name = 'quatre' WHERE id = 4")
    spark.sql(f"DELETE FROM {db}.t WHERE id = 1")
    assert sorted(spark.sql(f"SELECT * FROM {db}.t")) == [(2, "deux"), (3, "trois"), (4, "quatre")]
    assert ("format-version", str(version)) in spark.sql(f"SHOW TBLPROPERTIES {db}.t")
    if version == 3:
        lineage = dict(spark.sql(f"SELECT id, _row_id FROM {db}.t"))
        assert lineage[2] != lineage[4] and max(lineage[2], lineage[4]) < 3 <= lineage[3]


def test_as_select_replace_and_rename(spark, db, database):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg PARTITIONED BY (id) AS SELECT 0 id")
    assert spark.sql(f"SELECT * FROM {db}.t") == [(0,)]
    spark.sql(f"REPLACE TABLE {db}.t USING iceberg AS SELECT 'one' name, 1 id")
    # Spark would send the catalog's name as part of the namespace.
    spark.sql(f"ALTER TABLE {db}.t RENAME TO {database}.renamed")
    assert names(spark.sql(f"SHOW TABLES IN {db}")) == ["renamed"]
    assert spark.sql(f"SELECT * FROM {db}.renamed") == [("one", 1)]


def test_changing_columns_partitions_and_order(spark, db, pyiceberg, database):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id, 'x' middle, true flag")
    for change in (
        "DROP COLUMN middle",
        "ADD COLUMN tags map<string, array<int>> FIRST",
        "RENAME COLUMN id TO key",
        "ALTER COLUMN key TYPE bigint",
        "ADD PARTITION FIELD flag",
        "REPLACE PARTITION FIELD flag WITH bucket(4, key)",
        "WRITE ORDERED BY key DESC",
    ):
        spark.sql(f"ALTER TABLE {db}.t {change}")
    spark.sql(f"INSERT INTO {db}.t VALUES (map('a', array(7)), 2, false)")
    expected = [(None, 1, True), ({"a": [7]}, 2, False)]
    assert spark.sql(f"SELECT * FROM {db}.t ORDER BY key") == expected
    table = pyiceberg.load_table((database, "t"))
    assert [(str(each.transform), each.field_id) for each in table.spec().fields] == [
        ("bucket[4]", 1001)
    ]
    assert [each.source_id for each in table.sort_order().fields] == [1]


def test_branches_and_tags(spark, db):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id")
    spark.sql(f"ALTER TABLE {db}.t CREATE TAG first RETAIN 7 DAYS")
    spark.sql(f"ALTER TABLE {db}.t CREATE BRANCH audit")
    spark.sql(f"INSERT INTO {db}.t.branch_audit VALUES (2)")
    assert spark.sql(f"SELECT * FROM {db}.t") == [(1,)]
    spark.sql(f"CALL rest.system.fast_forward('{db}.t', 'main', 'audit')")
    spark.sql(f"ALTER TABLE {db}.t DROP BRANCH audit")
    assert sorted(spark.sql(f"SELECT * FROM {db}.t")) == [(1,), (2,)]
    assert spark.sql(f"SELECT * FROM {db}.t VERSION AS OF 'first'") == [(1,)]
    refs = spark.sql(f"SELECT name, type, max_reference_age_in_ms FROM {db}.t.refs")
    assert sorted(refs) == [("first", "TAG", 7 * 86_400_000), ("main", "BRANCH", None)]


def test_maintenance(spark, db, pyiceberg, database):
    def call(procedure, arguments=""):
        return spark.sql(f"CALL rest.system.{procedure}(table => '{db}.t' {arguments})")

    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id")
    spark.sql(f"INSERT INTO {db}.t VALUES (2)")
    [(good,)] = spark.sql(f"SELECT snapshot_id FROM {db}.t.refs")
    spark.sql(f"INSERT INTO {db}.t VALUES (3)")
    call("rollback_to_snapshot", f", snapshot_id => {good}")
    assert call("rewrite_manifests") == [(2, 1)]
    assert call("rewrite_data_files", ", options => map('rewrite-all', 'true')")[0][:2] == (2, 1)
    [(statistics,)] = call("compute_table_stats")
    assert call("expire_snapshots", ", older_than => TIMESTAMP '2999-01-01 00:00:00'")[0][0] == 3
    assert sorted(spark.sql(f"SELECT * FROM {db}.t")) == [(1,), (2,)]
    table = pyiceberg.load_table((database, "t"))
    assert len(table.snapshots()) == 1
    assert [each.statistics_path for each in table.metadata.statistics] == [statistics]


def test_drop_register_and_purge(spark, db, pyiceberg, database):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id")
    table = pyiceberg.load_table((database, "t"))
    spark.sql(f"DROP TABLE {db}.t")
    assert spark.sql(f"SHOW TABLES IN {db}") == []
    spark.sql(f"CALL rest.system.register_table('{db}.found', '{table.metadata_location}')")
    spark.sql(f"INSERT INTO {db}.found VALUES (2)")
    assert sorted(spark.sql(f"SELECT * FROM {db}.found")) == [(1,), (2,)]
    assert files_of(table) != []
    spark.sql(f"DROP TABLE {db}.found PURGE")
    assert (spark.sql(f"SHOW TABLES IN {db}"), files_of(table)) == ([], [])


def test_views(spark, db, database):
    spark.sql(f"CREATE TABLE {db}.t USING iceberg AS SELECT 1 id")
    spark.sql(f"CREATE VIEW {db}.v AS SELECT id FROM {db}.t")
    spark.sql(f"CREATE OR REPLACE VIEW {db}.v AS SELECT id + 1 next FROM {db}.t")
    spark.sql(f"ALTER VIEW locking.{database}.v SET TBLPROPERTIES ('door' = 'thrift')")
    spark.sql(f"ALTER VIEW {db}.v SET TBLPROPERTIES ('team' = 'north')")
    spark.sql(f"ALTER VIEW {db}.v RENAME TO {db}.w")
    for place in db, f"locking.{database}":
        assert spark.sql(f"SELECT next FROM {place}.w") == [(2,)]
        properties = spark.sql(f"SHOW TBLPROPERTIES {place}.w")
        assert {("team", "north"), ("door", "thrift")} <= set(properties)
        assert names(spark.sql(f"SHOW VIEWS IN {place}")) == ["w"]
        assert names(spark.sql(f"SHOW TABLES IN {place}")) == ["t"]
    spark.sql(f"DROP VIEW {db}.w")
    assert spark.sql(f"SHOW VIEWS IN {db}") == []


def test_signing_in(spark, rest_url, issuer, database, store):
    issuer.clients["nightly"] = "its-secret"
    settings = {"type": "rest", "uri": rest_url, "rest.auth.type": "oauth2"}
    spark.add_catalog(
        "oidc",
        settings | {"credential": "nightly:its-secret", "oauth2-server-uri": issuer.token_url},
    )
    spark.sql(f"CREATE TABLE oidc.{database}.t USING iceberg AS SELECT 1 id")
    assert history(store, database, "USER_NAME") == [("nightly",)]
    spark.add_catalog("unknown", settings | {"token": "none-of-ours"})
    with pytest.raises(Exception, match="NotAuthorizedException.*not known"):
        spark.sql("SHOW NAMESPACES IN unknown")

"""Trino's Hive connector, with no stock server behind icelatch."""

import shutil
from functools import partial

import pytest
from trino.exceptions import TrinoQueryError

from metastore.ttypes import PrincipalType
from support.client import Client

ROWS = [(1, "east", 1), (2, "east", 2), (3, "a/b", 10), (4, "a/b", 10)]


@pytest.fixture
def sql(trino, database):
    return partial(trino.sql, schema=database, catalog="hive")


@pytest.fixture
def folder(icelatch, database):
    return icelatch.warehouse / f"{database}.db"


def create_partitioned(sql):
    sql("CREATE TABLE t (id int, region varchar, n int) WITH (partitioned_by=ARRAY['region', 'n'])")
    sql(f"INSERT INTO t VALUES {', '.join(map(str, ROWS))}")


def partitions(sql):
    return sorted(sql('SELECT * FROM "t$partitions"'))


def test_inserting_pruning_and_deleting(sql, folder):
    create_partitioned(sql)
    sql("INSERT INTO t VALUES (5, 'east', 2), (6, NULL, 3)")
    assert sql("SELECT id FROM t WHERE region IS NULL") == [(6,)]
    # A query that did not prune this partition would miss its folder.
    shutil.rmtree(folder / "t/region=a%2Fb")
    with pytest.raises(TrinoQueryError, match="does not exist"):
        sql("SELECT id FROM t")
    assert sorted(sql("SELECT id FROM t WHERE region = 'east' AND n > 1")) == [(2,), (5,)]
    sql("DELETE FROM t WHERE n > 1")
    assert partitions(sql) == [("east", 1)]
    assert not (folder / "t/region=east/n=2").exists()


def test_statistics_of_partitions(sql, database):
    def of_id():
        return next(row[2:] for row in sql("SHOW STATS FOR t") if row[0] == "id")

    create_partitioned(sql)
    sql(f"CALL system.drop_stats('{database}', 't')")
    assert of_id() == (None,) * 5
    sql("ANALYZE t")
    assert of_id() == (2, 0, None, "1", "4")


def test_statistics_of_every_type_follow_a_rename(sql, folder):
    sql("""CREATE TABLE t AS SELECT * FROM (VALUES
           (1, 1.5e0, 1.25, DATE '2024-01-31', VARCHAR 'ab', true, X'00'),
           (9, 2.5e0, -7.50, DATE '2024-02-01', NULL, false, X'0102')) v (i, f, m, d, s, b, x)""")
    sql("ANALYZE t")
    sql("ALTER TABLE t RENAME TO renamed")
    assert [path.name for path in folder.iterdir()] == ["renamed"]
    assert sql("SELECT sum(i) FROM renamed") == [(10,)]
    assert sql("SHOW STATS FOR renamed") == [
        ("i", None, 2, 0, None, "1", "9"),
        ("f", None, 2, 0, None, "1.5", "2.5"),
        ("m", None, 2, 0, None, "-7.5", "1.25"),
        ("d", None, 2, 0, None, "2024-01-31", "2024-02-01"),
        ("s", 2, 1, 0.5, None, None, None),
        ("b", None, 2, 0, None, None, None),
        ("x", 3, None, 0, None, None, None),
        (None, None, None, None, 2, None, None),
    ]


def test_adding_and_finding_partitions(sql, database, folder):
    create_partitioned(sql)
    table, keys = f"'{database}', 't'", "ARRAY['region', 'n']"
    sql(f"CALL system.create_empty_partition({table}, {keys}, ARRAY['west', '5'])")
    sql(f"CALL system.unregister_partition({table}, {keys}, ARRAY['east', '1'])")
    assert partitions(sql) == [("a/b", 10), ("east", 2), ("west", 5)]
    shutil.rmtree(folder / "t/region=west")
    sql(f"CALL system.sync_partition_metadata({table}, 'FULL')")
    assert partitions(sql) == [("a/b", 10), ("east", 1), ("east", 2)]


def test_renaming_views_and_drop_cascade(sql, database, folder):
    create_partitioned(sql)
    sql("ALTER TABLE t RENAME TO renamed")
    assert (folder / "renamed/region=east/n=1").is_dir()
    sql("CREATE VIEW v AS SELECT * FROM renamed")
    assert sorted(sql("SELECT * FROM v")) == ROWS
    with pytest.raises(TrinoQueryError, match="non-empty"):
        sql(f"DROP SCHEMA {database}")
    sql(f"DROP SCHEMA {database} CASCADE")
    assert (database,) not in sql("SHOW SCHEMAS")
    assert not folder.exists()


def test_functions(sql, database):
    name = f"hive.{database}.scaled"
    sql(f"CREATE FUNCTION {name}(x int) RETURNS int RETURN x * 2")
    assert sql(f"SELECT {name}(4)") == [(8,)]
    sql(f"CREATE OR REPLACE FUNCTION {name}(x int) RETURNS int RETURN x * 3")
    assert sql(f"SELECT {name}(4)") == [(12,)]
    sql(f"DROP FUNCTION {name}(int)")
    with pytest.raises(TrinoQueryError, match="not registered"):
        sql(f"SELECT {name}(4)")


def test_grants_and_roles(trino, icelatch, database):
    with Client(icelatch.port) as client:
        user = PrincipalType.USER
        client.grant_role("admin", "admin", user, "admin", user, True)
    secured = partial(trino.sql, schema=database, catalog="secured")
    admin, bob = partial(secured, user="admin", role="admin"), partial(secured, user="bob")

    def denied(statement):
        with pytest.raises(TrinoQueryError, match="Access Denied"):
            bob(statement)

    admin("CREATE TABLE t AS SELECT 1 id")
    denied("SELECT * FROM t")
    admin("GRANT SELECT ON t TO bob")
    assert bob("SELECT * FROM t") == [(1,)]
    assert [(row[2], row[7]) for row in bob("SHOW GRANTS ON t")] == [("bob", "SELECT")]
    denied("INSERT INTO t VALUES (2)")
    admin("REVOKE SELECT ON t FROM bob")
    denied("SELECT * FROM t")

    admin("CREATE ROLE readers IN secured")
    admin("GRANT SELECT ON t TO ROLE readers")
    admin("GRANT readers TO USER bob IN secured")
    assert ("readers",) in bob("SHOW ROLE GRANTS IN secured")
    assert bob("SELECT * FROM t") == [(1,)]
    admin("REVOKE readers FROM USER bob IN secured")
    denied("SELECT * FROM t")
    admin("DROP ROLE readers IN secured")
    assert ("readers",) not in admin("SHOW ROLES IN secured")


def test_migrating_to_iceberg(sql, trino, database, pyiceberg):
    create_partitioned(sql)
    sql("DELETE FROM t WHERE region = 'a/b'")  # Trino would migrate the value as `a%2Fb`.
    trino.sql(f"CALL system.migrate('{database}', 't')")
    trino.sql("INSERT INTO t VALUES (5, 'west', 1)", database)
    assert sorted(trino.sql("SELECT * FROM t", database)) == [*ROWS[:2], (5, "west", 1)]
    assert pyiceberg.load_table((database, "t")).schema().column_names == ["id", "region", "n"]

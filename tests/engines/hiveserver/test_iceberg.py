"""Iceberg tables on Hive 3, with Iceberg's own storage handler."""

import threading

import pyarrow as pa
import pytest
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import CommitFailedException

from support.client import in_background
from support.hiveserver import ICEBERG, WITH_TRANSACTIONS, WITHOUT_TRANSACTIONS
from support.icelatch import Icelatch
from support.rest import REST, rest_uri


@pytest.fixture
def version():
    return "3.1.3"


@pytest.fixture(params=[WITHOUT_TRANSACTIONS, WITH_TRANSACTIONS], ids=["plain", "transactions"])
def mode(request):
    return request.param


@pytest.fixture
def catalog(deployment):
    return HiveCatalog("icelatch", uri=deployment.metastore.uri)


def test_a_tables_life(sql, catalog, db):
    sql(f"CREATE EXTERNAL TABLE t (id bigint, name string) {ICEBERG}")
    sql(f"CREATE EXTERNAL TABLE parts (id bigint) PARTITIONED BY (name string) {ICEBERG}")
    sql(f"CREATE EXTERNAL TABLE other (id bigint) {ICEBERG}")
    sql("INSERT INTO t VALUES (1, 'a'), (2, 'b')")
    sql("INSERT INTO parts SELECT * FROM t WHERE id = 1")
    sql("FROM t INSERT INTO parts SELECT * WHERE id = 2 INSERT INTO other SELECT id * 10")
    assert sorted(sql("SELECT * FROM parts")) == [(1, "a"), (2, "b")]
    assert sorted(sql.column("SELECT * FROM other")) == [10, 20]

    parts = catalog.load_table((db, "parts"))
    assert [field.name for field in parts.spec().fields] == ["name"]
    assert sorted(parts.scan().to_arrow()["id"].to_pylist()) == [1, 2]
    described = sql.described("parts")
    assert described["table_type"] == "ICEBERG"
    assert described["metadata_location"] == parts.metadata_location

    sql("DROP TABLE parts", "DROP TABLE other")
    assert sql.column("SHOW TABLES") == ["t"]


def test_like(sql):
    sql(f"CREATE EXTERNAL TABLE t (id bigint, name string) {ICEBERG}")
    sql("CREATE EXTERNAL TABLE twin LIKE t")
    assert sql.column("DESCRIBE twin") == ["id", "name"]
    sql("INSERT INTO twin VALUES (1, 'a')")
    assert sql("SELECT * FROM twin") == [(1, "a")]


def test_as_select_reads_an_iceberg_table(sql):
    """Hive 3 cannot make one so, whatever its metastore."""
    sql(f"CREATE EXTERNAL TABLE t (id bigint) {ICEBERG}", "INSERT INTO t VALUES (1), (2)")
    sql("CREATE TABLE copied AS SELECT * FROM t")
    assert sorted(sql.column("SELECT * FROM copied")) == [1, 2]


@pytest.mark.parametrize("kind", ["hive", "hadoop"])
def test_a_table_in_a_named_catalog(sql, deployment, db, kind, tmp_path):
    sql(f"SET iceberg.catalog.named.type={kind}")
    sql(f"SET iceberg.catalog.named.uri={deployment.metastore.uri}")
    sql(f"SET iceberg.catalog.named.warehouse=file:{tmp_path}")
    place = f"LOCATION 'file:{tmp_path}/{db}/t'" if kind == "hadoop" else ""
    named = "TBLPROPERTIES ('iceberg.catalog' = 'named')"
    sql(f"CREATE EXTERNAL TABLE t (id bigint) {ICEBERG} {place} {named}")
    sql("INSERT INTO t VALUES (7)")
    assert sql("SELECT * FROM t") == [(7,)]
    sql("DROP TABLE t")
    assert sql("SHOW TABLES") == []


@pytest.mark.parametrize("mode", [WITH_TRANSACTIONS], ids=["transactions"])
@pytest.mark.parametrize("creator", ["hive", "rest"])
def test_beside_the_rest_door(sql, deployment, db, creator):
    with Icelatch(deployment.store.url, deployment.metastore.warehouse, REST) as node:
        rest = RestCatalog("rest", uri=rest_uri(node))
        if creator == "hive":
            sql(f"CREATE EXTERNAL TABLE t (id bigint) {ICEBERG}")
        else:
            schema = pa.schema({"id": pa.int64()})
            rest.create_table((db, "t"), schema, properties={"engine.hive.enabled": "true"})
        rest.load_table((db, "t")).append(pa.table({"id": [1]}))
        sql("INSERT INTO t VALUES (2)")
        rest.load_table((db, "t")).append(pa.table({"id": [3]}))
        assert sorted(sql.column("SELECT id FROM t")) == [1, 2, 3]
        assert sorted(rest.load_table((db, "t")).scan().to_arrow()["id"].to_pylist()) == [1, 2, 3]


def append_until(stop, catalog, name):
    """Append twice a second, and return the ids that were acknowledged."""
    acknowledged = []
    number = 1000
    while not stop.wait(0.5):
        number += 1
        try:
            catalog.load_table(name).append(pa.table({"id": [number]}))
        except CommitFailedException:
            continue
        acknowledged.append(number)
    return acknowledged


def test_beside_another_writer(sql, catalog, db):
    sql(f"CREATE EXTERNAL TABLE t (id bigint) {ICEBERG}")
    stop = threading.Event()
    appended = in_background(append_until, stop, catalog, (db, "t"))
    try:
        for number in range(8):
            sql(f"INSERT INTO t VALUES ({number})")
            if number == 3:
                sql("ANALYZE TABLE t COMPUTE STATISTICS")
    finally:
        stop.set()
    expected = [*range(8), *appended.result(60)]
    assert len(expected) > 10
    assert sorted(sql.column("SELECT id FROM t")) == expected
    assert sorted(catalog.load_table((db, "t")).scan().to_arrow()["id"].to_pylist()) == expected

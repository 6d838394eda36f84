"""One table, written and read by each engine at each door."""

from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from support.soundness import assert_sound

pytestmark = pytest.mark.usefixtures("spark_at_rest", "trino_at_rest")


@pytest.mark.parametrize("door", ["rest", "thrift"])
def test_each_reads_what_all_wrote(door, trino, spark, pyiceberg, rest_catalog, icelatch, database):
    name = f"{database}.t"
    if door == "rest":
        spark.sql(f"CREATE TABLE rest.{name} (writer string) USING iceberg")
    else:
        trino.sql(f"CREATE TABLE {name} (writer varchar)")
    catalogs = [(spark, "rest"), (trino, "iceberg"), (trino, "rest"), (spark, "locking")]

    for engine, catalog in catalogs:
        engine.sql(f"INSERT INTO {catalog}.{name} VALUES ('{type(engine).__name__} {catalog}')")
    for catalog in rest_catalog, pyiceberg:
        catalog.load_table(name).append(pa.table({"writer": [type(catalog).__name__]}))

    expected = ["HiveCatalog", "RestCatalog", "Spark locking", "Spark rest"]
    expected += ["Trino iceberg", "Trino rest"]
    for engine, catalog in catalogs:
        assert sorted(engine.sql(f"SELECT * FROM {catalog}.{name}")) == list(zip(expected))
    for catalog in rest_catalog, pyiceberg:
        assert sorted(catalog.load_table(name).scan().to_arrow()["writer"].to_pylist()) == expected
    assert_sound(icelatch, rest_catalog.load_table(name))


def test_eight_of_sparks_writers_lose_no_row(spark, database):
    """Two of the four at the Thrift door take no lock."""
    name = f"{database}.t"
    catalogs = ["rest", "locking", "rest", "lock_free"] * 2
    retries = "'commit.retry.num-retries' = '50', 'commit.retry.max-wait-ms' = '200'"
    spark.sql(f"CREATE TABLE rest.{name} (id int) USING iceberg TBLPROPERTIES ({retries})")
    inserts = [f"INSERT INTO {each}.{name} VALUES ({n})" for n, each in enumerate(catalogs * 2)]
    with ThreadPoolExecutor(len(catalogs)) as pool:
        list(pool.map(spark.sql, inserts))
    for catalog in "rest", "locking":
        assert sorted(spark.sql(f"SELECT * FROM {catalog}.{name}")) == [(n,) for n in range(16)]

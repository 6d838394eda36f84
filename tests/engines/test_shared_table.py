"""One table, written and read by all three engines."""

import pyarrow as pa
import pytest


@pytest.mark.parametrize("creator", ["trino", "spark", "pyiceberg"])
def test_each_engine_reads_what_all_wrote(creator, trino, spark, pyiceberg, database):
    name = f"{database}.t"
    if creator == "trino":
        trino.sql(f"CREATE TABLE {name} (writer varchar)")
    elif creator == "spark":
        spark.sql(f"CREATE TABLE locking.{name} (writer string) USING iceberg")
    else:
        pyiceberg.create_table(name, pa.schema({"writer": pa.string()}))

    trino.sql(f"INSERT INTO {name} VALUES 'trino'")
    spark.sql(f"INSERT INTO locking.{name} VALUES ('spark')")
    pyiceberg.load_table(name).append(pa.table({"writer": ["pyiceberg"]}))
    spark.sql(f"INSERT INTO lock_free.{name} VALUES ('spark without locks')")

    expected = [("pyiceberg",), ("spark",), ("spark without locks",), ("trino",)]
    assert sorted(trino.sql(f"SELECT * FROM {name}")) == expected
    assert sorted(spark.sql(f"SELECT * FROM locking.{name}")) == expected
    scanned = pyiceberg.load_table(name).scan().to_arrow()["writer"].to_pylist()
    assert sorted(zip(scanned)) == expected

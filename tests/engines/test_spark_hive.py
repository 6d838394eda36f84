"""Spark SQL on Hive tables, with no stock server behind icelatch."""

import shutil

import pytest
from pyspark.errors import AnalysisException

ROWS = [(1, "east", 1), (2, "east", 2), (3, "a/b", 10)]
NAMES = ["region=a%2Fb/n=10", "region=east/n=1", "region=east/n=2"]


@pytest.fixture
def sql(spark, database):
    spark.sql(f"USE {database}")
    yield spark.sql
    spark.sql("USE default")


@pytest.fixture
def folder(icelatch, database):
    return icelatch.warehouse / f"{database}.db"


def create_partitioned(sql):
    sql("CREATE TABLE t (id int) PARTITIONED BY (region string, n int) STORED AS parquet")
    sql(f"INSERT INTO t VALUES {', '.join(map(str, ROWS))}")


def partitions(sql, clause=""):
    return [name for (name,) in sql(f"SHOW PARTITIONS t {clause}")]


def test_inserting_and_pruning(sql, spark):
    metrics = spark.session._jvm.org.apache.spark.metrics.source.HiveCatalogMetrics
    create_partitioned(sql)
    sql("INSERT OVERWRITE t PARTITION (region = 'east', n = 2) VALUES (7)")
    assert partitions(sql) == NAMES
    assert partitions(sql, "PARTITION (n = 2)") == NAMES[2:]
    for condition, ids in {
        "region = 'east' AND n > 1": [7],
        "n IN (1, 10)": [1, 3],
        "region LIKE 'ea%'": [1, 7],
        "region != 'east' OR n < 2": [1, 3],
    }.items():
        metrics.reset()
        assert sorted(id for (id,) in sql(f"SELECT id FROM t WHERE {condition}")) == ids
        assert metrics.METRIC_PARTITIONS_FETCHED().getCount() == len(ids)


def test_pruning_by_date(sql):
    sql("CREATE TABLE t (id int) PARTITIONED BY (day date) STORED AS textfile")
    sql("INSERT INTO t VALUES (1, DATE '2024-01-31'), (2, DATE '2024-02-01')")
    assert sql("SELECT id FROM t WHERE day > DATE '2024-01-31'") == [(2,)]


def test_adding_renaming_dropping_and_repairing(sql, folder):
    create_partitioned(sql)
    sql("ALTER TABLE t ADD PARTITION (region = 'west', n = 1) PARTITION (region = 'west', n = 2)")
    with pytest.raises(AnalysisException, match="already exist"):
        sql("ALTER TABLE t ADD PARTITION (region = 'west', n = 1)")
    sql("ALTER TABLE t PARTITION (region='east', n=1) RENAME TO PARTITION (region='up', n=5)")
    assert sql("SELECT * FROM t WHERE id = 1") == [(1, "up", 5)]
    sql("ALTER TABLE t DROP PARTITION (region = 'west')")
    folders = sorted(str(path.relative_to(folder / "t")) for path in folder.glob("t/*/n=*"))
    assert partitions(sql) == folders == [NAMES[0], NAMES[2], "region=up/n=5"]

    shutil.move(folder / "t/region=up", folder / "t/region=found")
    sql("MSCK REPAIR TABLE t SYNC PARTITIONS")
    assert partitions(sql) == [NAMES[0], NAMES[2], "region=found/n=5"]
    assert sql("SELECT * FROM t WHERE id = 1") == [(1, "found", 5)]


def test_statistics_and_truncating(sql):
    def described(what):
        return {row[0]: row[1] for row in sql(f"DESCRIBE EXTENDED t {what}")}

    create_partitioned(sql)
    sql("ANALYZE TABLE t PARTITION (region, n) COMPUTE STATISTICS")
    sql("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS id")
    assert described("")["Statistics"].endswith(", 3 rows")
    assert described("PARTITION (region='east', n=1)")["Partition Statistics"].endswith(", 1 rows")
    assert (described("id")["min"], described("id")["max"]) == ("1", "3")
    sql("TRUNCATE TABLE t PARTITION (region = 'east')")
    assert sql("SELECT * FROM t") == ROWS[2:]


def test_renaming_views_functions_and_drop_cascade(sql, database, folder):
    create_partitioned(sql)
    sql("ALTER TABLE t RENAME TO renamed")
    assert [path.name for path in folder.iterdir()] == ["renamed"]
    sql("CREATE VIEW v AS SELECT * FROM renamed")
    assert sorted(sql("SELECT * FROM v")) == ROWS

    for name in ("loud", "spare"):
        sql(f"CREATE FUNCTION {name} AS 'org.apache.hadoop.hive.ql.udf.generic.GenericUDFUpper'")
    assert sql("SELECT loud(region) FROM v WHERE id = 1") == [("EAST",)]
    sql("DROP FUNCTION spare")
    assert sql("SHOW USER FUNCTIONS") == [(f"spark_catalog.{database}.loud",)]

    with pytest.raises(AnalysisException, match="SCHEMA_NOT_EMPTY"):
        sql(f"DROP DATABASE {database}")
    sql(f"DROP DATABASE {database} CASCADE")
    assert (database,) not in sql("SHOW DATABASES")
    assert not folder.exists()

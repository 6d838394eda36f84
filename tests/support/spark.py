"""A local Spark on one metastore: its own Hive catalog, and Iceberg's `locking` and `lock_free`."""

import os
import shutil
import sys
import tempfile
from pathlib import Path
from unittest import mock

from pyspark import SparkContext
from pyspark.sql import SparkSession

from support.tools import JAVA_HOME, QUICK_START, jars, write_log4j

CATALOGS = {
    "locking": {},
    # Tables are told by their own property, and views by Hadoop's configuration.
    "lock_free": {
        "table-default.engine.hive.lock-enabled": "false",
        "hadoop.iceberg.engine.hive.lock-enabled": "false",
    },
}
EXTENSIONS = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"


class Spark:
    """There can be only one at a time in a process."""

    def __init__(self, metastore_uri):
        self.folder = Path(tempfile.mkdtemp(prefix="icelatch-spark-"))
        settings = {
            "spark.master": "local[2]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.extraClassPath": str(jars("iceberg")[0]),
            "spark.driver.extraJavaOptions": " ".join([*QUICK_START, write_log4j(self.folder)]),
            "spark.hadoop.hive.metastore.uris": metastore_uri,
            "spark.hadoop.hive.exec.dynamic.partition.mode": "nonstrict",
            "spark.hadoop.hive.exec.scratchdir": str(self.folder / "scratch"),
            "spark.local.dir": str(self.folder),
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.catalogImplementation": "hive",
            "spark.sql.extensions": EXTENSIONS,
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.warehouse.dir": str(self.folder / "warehouse"),
        }
        # Without its cache, every statement asks the metastore and sees other engines' commits.
        common = {"type": "hive", "uri": metastore_uri, "cache-enabled": "false"}
        for name, own in CATALOGS.items():
            prefix = f"spark.sql.catalog.{name}"
            settings[prefix] = "org.apache.iceberg.spark.SparkCatalog"
            settings |= {f"{prefix}.{key}": value for key, value in (common | own).items()}
        environment = {
            "JAVA_HOME": str(JAVA_HOME),
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_LOCAL_IP": "127.0.0.1",
        }
        with mock.patch.dict(os.environ, environment):
            self.session = SparkSession.builder.config(map=settings).getOrCreate()

    def add_catalog(self, name, settings):
        """One more of Iceberg's. Spark reads these when a statement first names it."""
        self.session.conf.set(f"spark.sql.catalog.{name}", "org.apache.iceberg.spark.SparkCatalog")
        for key, value in settings.items():
            self.session.conf.set(f"spark.sql.catalog.{name}.{key}", value)

    def sql(self, statement):
        """Run one statement and return its rows as tuples."""
        return [tuple(row) for row in self.session.sql(statement).collect()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.stop()
        # pyspark keeps its JVM for the next session, which would then inherit these settings.
        gateway = SparkContext._gateway
        SparkContext._gateway = SparkContext._jvm = None
        gateway.shutdown()
        gateway.proc.kill()
        gateway.proc.wait()
        shutil.rmtree(self.folder)

"""Flink SQL on a mini-cluster, with Iceberg's connector and its Hive catalog."""

import json
import os
import re
import select
import subprocess
from pathlib import Path

import pyarrow as pa
import pytest

from support.soundness import assert_sound, rows_of
from support.tools import QUICK_START, TOOLS, hive_class_path, java, write_log4j

ROWS = [(1, "Oslo"), (2, "Île-d'Yeu"), (3, "東京")]


class Flink:
    """FlinkSql.java, as a process."""

    def __init__(self, node, folder):
        # Hive's class path has a newer SLF4J, and the binding for it.
        own = [jar for jar in sorted(TOOLS.glob("flink/*.jar")) if "slf4j" not in jar.name]
        assert own, "Flink is not installed; scripts/test-flink installs it"
        flags = [*QUICK_START, write_log4j(folder), f"-Djava.io.tmpdir={folder}"]
        opened = "lang", "nio", "util"
        flags += [f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in opened]
        # Iceberg chooses a new database's folder itself, and fails without 'warehouse'.
        catalog = f"""CREATE CATALOG lake WITH ('type' = 'iceberg', 'catalog-type' = 'hive',
                      'uri' = '{node.uri}', 'warehouse' = '{node.warehouse_url}')"""
        source = Path(__file__).with_name("FlinkSql.java")
        self.log_path = folder / "log"
        with open(self.log_path, "wb") as log:
            self.process = subprocess.Popen(
                java(own + hive_class_path("2.3.10"), source, catalog, flags=flags),
                cwd=folder,
                env=os.environ | {"AWS_EC2_METADATA_DISABLED": "true"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
            )

    def sql(self, statement, mode="batch"):
        print(json.dumps({"mode": mode, "sql": statement}), file=self.process.stdin, flush=True)
        ready, _, _ = select.select([self.process.stdout], [], [], 180)
        line = ready and self.process.stdout.readline()
        assert line, f"Flink did not answer:\n{self.log_path.read_text()[-8000:]}"
        answer = json.loads(line)
        assert "error" not in answer, answer["error"]
        return sorted(map(tuple, answer["rows"]))

    def stop(self):
        try:
            self.process.communicate(timeout=30)
        finally:
            self.process.kill()


@pytest.fixture(scope="module")
def flink(node, tmp_path_factory):
    engine = Flink(node, tmp_path_factory.mktemp("flink"))
    try:
        engine.sql("CREATE DATABASE lake.sales")
        yield engine
    finally:
        engine.stop()


def test_the_cluster_listens_on_loopback_only(flink):
    sockets = subprocess.check_output(["ss", "--listening", "-Htunp"], text=True).splitlines()
    addresses = [line.split()[4] for line in sockets if f"pid={flink.process.pid}," in line]
    assert addresses
    assert all(re.match(r"(\[::ffff:)?127\.0\.0\.1\b", each) for each in addresses), addresses


def test_create_append_and_read(node, flink, pyiceberg):
    flink.sql("CREATE TABLE lake.sales.orders (id BIGINT, city STRING) PARTITIONED BY (city)")
    flink.sql("INSERT INTO lake.sales.orders VALUES (1, 'Oslo'), (2, 'Île-d''Yeu')")
    flink.sql("INSERT INTO lake.sales.orders VALUES (3, '東京')")
    assert flink.sql("SELECT * FROM lake.sales.orders") == ROWS

    table = pyiceberg.load_table("sales.orders")
    assert rows_of(table) == ROWS
    assert len(table.snapshots()) == 2
    assert_sound(node, table)


def test_reads_and_extends_a_table_of_pyiceberg(node, flink, pyiceberg):
    first = pa.table({"id": [1], "city": ["Oslo"]})
    table = pyiceberg.create_table("sales.refunds", first.schema)
    table.append(first)
    flink.sql("INSERT INTO lake.sales.refunds SELECT id + 1, city FROM lake.sales.refunds")
    assert rows_of(table.refresh()) == [(1, "Oslo"), (2, "Oslo")]
    assert_sound(node, table)


@pytest.mark.parametrize("locking", ["true", "false"])
def test_streaming_insert_commits_at_several_checkpoints(node, flink, pyiceberg, locking):
    name = f"sales.stream_{locking}"
    flink.sql(f"""CREATE TABLE lake.{name} (id BIGINT, city STRING)
                  WITH ('engine.hive.lock-enabled' = '{locking}')""")
    source = """CREATE TEMPORARY TABLE IF NOT EXISTS numbers (id BIGINT) WITH (
                'connector' = 'datagen', 'rows-per-second' = '20',
                'fields.id.kind' = 'sequence', 'fields.id.start' = '1', 'fields.id.end' = '200')"""
    flink.sql(source, "streaming")
    flink.sql(f"INSERT INTO lake.{name} SELECT id, 'Oslo' FROM numbers", "streaming")

    expected = [(number, "Oslo") for number in range(1, 201)]
    assert flink.sql(f"SELECT * FROM lake.{name}") == expected
    table = pyiceberg.load_table(name)
    assert rows_of(table) == expected
    summaries = [snapshot.summary for snapshot in table.snapshots()]
    checkpoints = [int(each["flink.max-committed-checkpoint-id"]) for each in summaries]
    print("committed checkpoints:", checkpoints)
    assert len(checkpoints) >= 3
    assert checkpoints == sorted(set(checkpoints))
    assert_sound(node, table)


def test_alter_rename_and_drop(flink, pyiceberg):
    flink.sql("CREATE DATABASE lake.scratch")
    flink.sql("CREATE TABLE lake.scratch.draft (id BIGINT)")
    flink.sql("ALTER TABLE lake.scratch.draft ADD city STRING")
    flink.sql("INSERT INTO lake.scratch.draft VALUES (1, 'Oslo')")
    flink.sql("ALTER TABLE lake.scratch.draft RENAME TO lake.scratch.kept")
    assert flink.sql("SHOW TABLES IN lake.scratch") == [("kept",)]
    assert flink.sql("SELECT * FROM lake.scratch.kept") == [(1, "Oslo")]

    flink.sql("DROP TABLE lake.scratch.kept")
    flink.sql("DROP DATABASE lake.scratch")
    assert ("scratch",) not in pyiceberg.list_namespaces()

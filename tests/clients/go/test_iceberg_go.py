"""iceberg-go's Hive catalog, through the program in main.go."""

import itertools
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest

from support.soundness import assert_sound, operate, rows_of
from support.tools import TOOLS

ROWS = [(1, "Oslo"), (2, "Île-d'Yeu"), (3, "東京")]


class GoClient:
    def __init__(self, uri):
        self.uri = uri

    def run(self, *arguments):
        result = subprocess.run(
            [TOOLS / "go/client", self.uri, *arguments],
            env=os.environ | {"AWS_EC2_METADATA_DISABLED": "true"},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def append(self, name, *commits):
        batches = ([{"id": number, "city": city} for number, city in rows] for rows in commits)
        return self.run("append", name, *map(json.dumps, batches))

    def read(self, name):
        return sorted((row["id"], row["city"]) for row in self.run("read", name))


@pytest.fixture(scope="module")
def go(node):
    client = GoClient(node.uri)
    client.run("namespace", "sales")
    return client


def test_create_append_and_read(node, go, pyiceberg):
    go.run("create", "sales.orders")
    pointer = go.append("sales.orders", ROWS[:2], ROWS[2:])
    assert go.read("sales.orders") == ROWS

    table = pyiceberg.load_table("sales.orders")
    assert (rows_of(table), table.metadata_location) == (ROWS, pointer)
    assert len(table.snapshots()) == 2
    assert_sound(node, table)


def test_reads_and_extends_a_table_of_pyiceberg(node, go, pyiceberg):
    first = pa.table({"id": [1], "city": ["Oslo"]})
    table = pyiceberg.create_table("sales.refunds", first.schema)
    table.append(first)
    go.append("sales.refunds", ROWS[1:])
    assert go.read("sales.refunds") == rows_of(table.refresh()) == ROWS
    assert_sound(node, table)


@pytest.mark.parametrize(("codec", "suffix"), [("gzip", "gz"), ("zstd", "zstd")])
def test_compressed_metadata(node, go, codec, suffix):
    name = f"sales.{codec}"
    pointers = [go.run("create", name, f"write.metadata.compression-codec={codec}")]
    pointers += [go.append(name, [row]) for row in ROWS]
    assert all(pointer.endswith(f".{suffix}.metadata.json") for pointer in pointers)
    assert go.read(name) == ROWS

    changes = operate(node, "table", "history", name)["changes"]
    assert [change["new_pointer"] for change in changes] == pointers[::-1]
    (report,) = operate(node, "table", "check", name)["tables"]
    assert (report["state"], report["data_files"]) == ("whole", len(ROWS))
    assert operate(node, "table", "show", name)["metadata"]["rows"] == len(ROWS)


def test_concurrent_writers_lose_no_rows(node, go, pyiceberg):
    go.run("create", "sales.busy")
    work = [[(number, f"city {writer}") for number in range(5)] for writer in range(4)]
    with ThreadPoolExecutor(len(work)) as pool:
        list(pool.map(lambda rows: go.append("sales.busy", *([row] for row in rows)), work))

    table = pyiceberg.load_table("sales.busy")
    assert go.read("sales.busy") == rows_of(table) == sorted(itertools.chain(*work))
    assert_sound(node, table)


def test_rename_and_drop(node, go):
    go.run("namespace", "scratch")
    go.run("create", "scratch.draft")
    go.append("scratch.draft", ROWS[:1])
    go.run("rename", "scratch.draft", "scratch.kept")
    go.append("scratch.kept", ROWS[1:])
    assert go.run("list", "scratch") == ["scratch.kept"]
    assert go.read("scratch.kept") == ROWS

    go.run("drop", "scratch.kept")
    assert go.run("list", "scratch") == []
    assert operate(node, "locks") == []

"""An operator's commands, with PyIceberg as the writer and the reader."""

import json

import pyarrow as pa
import pytest
from pyiceberg.catalog.hive import HiveCatalog

from support.client import PATIENCE, Client, in_background, lock_on
from support.icelatch import Icelatch, run_icelatch
from support.process import wait_until


@pytest.fixture(scope="module")
def node(sql_server, tmp_path_factory):
    """No lease runs out here, so only the operator can free a lock."""
    settings = {"lock.commit-lease": "10m", "lock.timeout": "60m", "lock.hold": "1m"}
    with Icelatch(sql_server.new_store().url, tmp_path_factory.mktemp("lake"), settings) as started:
        HiveCatalog("icelatch", uri=started.uri).create_namespace("sales")
        yield started


def new_table(node, name):
    catalog = HiveCatalog("icelatch", uri=node.uri)
    return catalog.create_table(("sales", name), pa.schema({"id": pa.int64()}))


def ids(table):
    return sorted(table.refresh().scan().to_arrow()["id"].to_pylist())


def operate(node, *arguments):
    result = run_icelatch(*arguments, "--server", node.uri, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def test_blocked_writer_finishes_once_the_holder_is_found_and_removed(node):
    table = new_table(node, "orders")
    with Client(node.port) as stuck:
        stuck.acquire(lock_on("sales", "orders", agent="stuck-job"))
    writer = in_background(table.append, pa.table({"id": [1]}))

    wait_until(lambda: len(operate(node, "locks", "sales.orders")) == 2, "the writer to wait")
    holder, waiter = operate(node, "locks", "sales.orders")
    assert (holder["agent"], waiter["blocked_by"]) == ("stuck-job", [holder["id"]])
    assert not writer.done()

    operate(node, "unlock", holder["id"], "--force", "--reason", "the job is stuck")
    writer.result(PATIENCE)
    assert ids(table) == [1]
    assert operate(node, "locks", "sales.orders") == []


def test_repoint_brings_back_the_earlier_rows(node):
    table = new_table(node, "refunds")
    for number in 1, 2:
        table.append(pa.table({"id": [number]}))
    assert ids(table) == [1, 2]

    earlier = operate(node, "table", "history", "sales.refunds")["changes"][1]["new_pointer"]
    operate(node, "table", "repoint", "sales.refunds", earlier, "--reason", "bad load")
    assert ids(table) == [1]

    table.append(pa.table({"id": [3]}))
    assert ids(table) == [1, 3]

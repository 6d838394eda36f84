"""A node's memory stays flat over 100,000 calls."""

import re
from pathlib import Path

import pytest

from metastore import ttypes
from support.client import commit_of, hive_table, iceberg_table, lock_on, pointed
from support.wire import RawConnection, call, frame, message

pytestmark = pytest.mark.memory

# A leak of 21 bytes a call is over this.
ALLOWED_GROWTH_KB = 2048


def resident_kb(node):
    status = Path(f"/proc/{node.process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s+(\d+)", status)[1])


def batch_of_calls(db, table):
    """A hundred calls. Most decode or encode without SQL, which keeps the test short."""
    mix = [
        (1, call("get_table", db, "t")),
        (1, call("get_table", db, "missing")),
        (1, call("get_database", db)),
        (1, call("alter_table", db, "t", table)),
        (1, call("show_locks", ttypes.ShowLocksRequest(db))),
        (20, call("create_table", hive_table(db, "bad\nname"))),
        (20, call("create_table", pointed(table, "nul\0", None))),
        (20, call("set_ugi", "alice", ["staff", "data"])),
        (10, message("no_such_method")),
        (25, call("getVersion")),
    ]
    return [frame(data) for count, data in mix for _ in range(count)]


def test_memory_is_flat(idle_store, start_node, connect, new_db):
    node = start_node(idle_store.url, {"log.level": "error"})
    client = connect(node)
    db = new_db(client)
    batch = batch_of_calls(db, client.created(iceberg_table(db)))
    client.create_table(iceberg_table(db, "busy"))

    def run(rounds):
        for number in rounds:
            with RawConnection(node.port) as raw:
                raw.send(b"".join(batch))
                for _ in batch:
                    raw.read_frame()
            if number % 5 == 0:
                lock_id = client.acquire(lock_on(db, "busy"))
                client.alter_table(db, "busy", commit_of(client.get_table(db, "busy"), number))
                client.get_table_meta(db, "*", [])
                client.release(lock_id)
        return resident_kb(node)

    warm = run(range(1, 101))
    assert len(batch) == 100
    assert run(range(101, 1101)) - warm < ALLOWED_GROWTH_KB

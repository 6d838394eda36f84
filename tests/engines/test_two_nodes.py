"""Trino lists two nodes, and the one that it is using dies."""

from support.client import in_background
from support.process import wait_until
from support.rows import history

WRITERS = 2
INSERTS = 4


def test_killing_a_node_loses_no_commit(trino, trinos_node, store, pyiceberg, database):
    name = f"{database}.t"
    trino.sql(f"CREATE TABLE {name} (n integer)")

    def write(first):
        for number in range(first, first + INSERTS):
            trino.sql(f"INSERT INTO {name} VALUES {number}")

    def a_later_commit_is_under_way():
        locks = store.sql("SELECT 1 FROM HIVE_LOCKS WHERE HL_DB = ?", database)
        return locks and len(history(store, database)) > 1

    writers = [in_background(write, index * INSERTS) for index in range(WRITERS)]
    wait_until(a_later_commit_is_under_way, "a commit to interrupt", timeout=120, interval=0.001)
    trinos_node.kill()
    try:
        swaps_at_the_kill = len(history(store, database))
        for writer in writers:
            writer.result(300)
    finally:
        trinos_node.start()

    total = WRITERS * INSERTS
    assert trino.sql(f"SELECT n FROM {name} ORDER BY n") == [(n,) for n in range(total)]
    table = pyiceberg.load_table(name)
    assert sorted(table.scan().to_arrow()["n"].to_pylist()) == [*range(total)]
    assert len(table.snapshots()) == 1 + total

    # Each commit was built on the one before it.
    swaps = history(store, database, "OLD_POINTER, NEW_POINTER")
    assert [old for old, _ in swaps[1:]] == [new for _, new in swaps[:-1]]
    assert len(swaps) > swaps_at_the_kill, "the kill came after the last commit"

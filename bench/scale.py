"""icelatch alone, as the catalog, the locks and the clients grow."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from catalog import DATABASE, TABLES, grow
from measure import COMMIT, GET_TABLE, Work, await_rest, figure, in_turn, measure, print_table
from support.client import Client, lock_on
from support.icelatch import Icelatch

WORK = [
    Work("`get_table`", GET_TABLE.name),
    Work("Commit", COMMIT.name),
    Work("`get_table_meta`, 1,000 found", "summaries", table=DATABASE),
    Work("`table_type` filter, 1,000 found", "filter", table=DATABASE),
    Work("`get_table_meta`, the rest found", "summaries", table="bulk"),
    Work("`table_type` filter, the rest found", "filter", table="bulk"),
]


ROUNDS = 15
# The tables in each catalog, the locks held on other tables, and whether those have an index.
CATALOGS = {
    "10,000 tables": (10_000, 0, True),
    "100,000 tables": (100_000, 0, True),
    "10,000 and 1,000 locks": (10_000, 1000, True),
    "The same with no index": (10_000, 1000, False),
}


def start(
    stack: ExitStack, store: Any, warehouse: Path, tables: int, locks: int, has_index: bool
) -> Any:
    if not has_index:
        store.sql("DROP INDEX ICELATCH_LOCKS_BY_NAME ON HIVE_LOCKS")
    grow(store, TABLES, tables)

    node = stack.enter_context(Icelatch(store.url, warehouse, {"lock.timeout": "1h"}))
    with Client(node.port) as client:
        for number in range(locks):
            client.acquire(lock_on(DATABASE, f"other{number}"))
    return node


def crowd(store: Any, node: Any, seconds: float) -> None:
    rows = [["500 clients, each on its own table", "A second", "Median, ms", "p99, ms", "Errors"]]
    for work in WORK[:2]:
        result = measure(store, node.uri, Work(work.title, work.name, 500), 2 * seconds)
        values = (result.rate, result.median, result.p99, result.errors)
        rows.append([work.title, *map(figure, values)])
    print_table("Many clients", rows)


def scale(new_catalog: Callable[[Path], Any], folder: Path, seconds: float) -> None:
    with ExitStack() as stack:
        nodes = []
        for number, size in enumerate(CATALOGS.values()):
            warehouse = folder / str(number)
            store = new_catalog(warehouse)
            nodes.append(start(stack, store, warehouse, *size))
        store.server.settle()
        await_rest([store.server.process.pid])
        rows = [["Median, ms", *CATALOGS]]
        for work in WORK:
            turns = [partial(measure, store, node.uri, work, seconds / ROUNDS) for node in nodes]
            rows.append([work.title, *(figure(result.median) for result in in_turn(turns, ROUNDS))])
        print_table("Scale", rows)
        crowd(store, nodes[1], seconds)

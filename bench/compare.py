"""Stock HMS, icelatch and the floor, in turn, on one database."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from catalog import DATABASE
from distance import Distance
from measure import (
    COMMIT,
    GET_TABLE,
    Result,
    Work,
    await_rest,
    figure,
    in_turn,
    measure,
    print_table,
)
from metastore import ttypes
from support.client import Client
from support.icelatch import Icelatch
from support.process import resident_megabytes
from support.stock_hms import StockHms
from support.tools import NO_VERIFYING

APART = Work("The same, 8 writers on 8 tables", "commit", 8)
CONTENDED = Work("The same, 8 writers on one table", "commit", 8, "t0")
WORK = [
    GET_TABLE,
    Work("Connect, `get_table`, close", "connect"),
    COMMIT,
    APART,
    CONTENDED,
    Work("1,000 tables in one call", "tables"),
    Work("Read 2,000 partitions", "partitions", table="partitioned"),
    Work("Read 2,000 that were added in ten calls", "partitions", table="grown"),
]
RESULT_HEADINGS = ["median / p99, ms", "SQL"]
HEADINGS = [
    "Work",
    "Stock, a second",
    *RESULT_HEADINGS,
    "icelatch",
    *RESULT_HEADINGS,
    "Ratio",
    "Floor",
]
DISTANT_WORK = [GET_TABLE, COMMIT, APART, CONTENDED]
ROUNDS = 5


def started(stack: ExitStack, start: Callable[[], Any]) -> tuple[Any, float]:
    """The server, and the seconds until its first answer."""
    began = time.monotonic()
    server = stack.enter_context(start())
    with Client(server.port) as client:
        client.get_table_req(ttypes.GetTableRequest(DATABASE, "t0"))
    return server, time.monotonic() - began


def describe(result: Result) -> list[str]:
    errors = f" ({result.errors} errors)" if result.errors else ""
    times = f"{figure(result.median)} / {figure(result.p99)}"
    return [figure(result.rate) + errors, times, figure(round(result.statements, 1))]


def check_replies(theirs: Result, own: Result) -> None:
    assert abs(theirs.reply_bytes - own.reply_bytes) <= own.reply_bytes / 10, "the replies differ"


def row_for(store: Any, work: Work, stock: Any, node: Any, seconds: float) -> list[str]:
    measure(store, stock.uri, work, 3 * seconds)
    measure(store, node.uri, work, 0.5)
    # Writers on one table take turns, so one writer's floor is theirs.
    turns = [
        (stock.uri, work),
        (node.uri, work),
        (store.url, COMMIT if work == CONTENDED else work),
    ]

    def take_turn(url: str, own_work: Work) -> Result:
        await_rest([stock.process.pid, store.server.process.pid])
        return measure(store, url, own_work, seconds / ROUNDS)

    theirs, own, floor = in_turn([partial(take_turn, *turn) for turn in turns], ROUNDS)
    check_replies(theirs, own)
    ratio = f"**{figure(own.rate / theirs.rate)}×**"
    return [work.title, *describe(theirs), *describe(own), ratio, figure(floor.rate)]


def cost_row(title: str, theirs: float, own: float) -> list[str]:
    return [title, figure(theirs), "", "", figure(own), "", "", f"**1/{figure(theirs / own)}**", ""]


def compare_at_a_distance(store: Any, warehouse: Path, version: str, seconds: float) -> None:
    with (
        Distance(store) as far,
        Icelatch(far.url, warehouse) as node,
        StockHms(version, far, warehouse, flags=NO_VERIFYING) as stock,
    ):
        rows = [row_for(far, work, stock, node, seconds) for work in DISTANT_WORK]
    print_table(f"Against stock HMS {version}, with 1 ms to the database", [HEADINGS, *rows])


def compare(store: Any, warehouse: Path, version: str, seconds: float) -> None:
    rows = [HEADINGS]
    with ExitStack() as stack:
        node, own_start = started(stack, lambda: Icelatch(store.url, warehouse))
        stock, their_start = started(
            stack, lambda: StockHms(version, store, warehouse, flags=NO_VERIFYING)
        )
        rows += [row_for(store, work, stock, node, seconds) for work in WORK]
        assert "Falling back to ORM" not in stock.log, "its direct SQL is not working"
        memory = [resident_megabytes(server.process.pid) for server in (stock, node)]
    rows.append(cost_row("Resident memory after all that, MB", *memory))
    rows.append(cost_row("Start to first answer, s", their_start, own_start))
    place = ", on PostgreSQL" if store.kind == "postgres" else ""
    print_table(f"Against stock HMS {version}{place}", rows)

"""Whose processor time each piece of work takes: the database's, icelatch's or the client's."""

import os
from pathlib import Path
from typing import Any

from compare import ROUNDS, WORK
from measure import (
    Work,
    await_rest,
    figure,
    measure,
    print_table,
    processor_ticks,
    user_and_kernel_ticks,
)
from support.icelatch import Icelatch

HEADINGS = ["Work", "Elapsed, ms", "MariaDB", "icelatch", "Of that, in the kernel", "Client"]


def seconds_so_far(store: Any, node: Any) -> list[float]:
    database = processor_ticks(store.server.process.pid)
    user, kernel = user_and_kernel_ticks(node.process.pid)
    return [ticks / os.sysconf("SC_CLK_TCK") for ticks in (database, user + kernel, kernel)]


def milliseconds_for_each(store: Any, node: Any, work: Work, seconds: float) -> list[float]:
    await_rest([store.server.process.pid])
    before = seconds_so_far(store, node)
    result = measure(store, node.uri, work, seconds)
    spent = [now - then for now, then in zip(seconds_so_far(store, node), before, strict=True)]
    return [1000 * each / result.count for each in (result.seconds, *spent, result.client_seconds)]


def processor(store: Any, warehouse: Path, seconds: float) -> None:
    rows = [HEADINGS]
    with Icelatch(store.url, warehouse) as node:
        for work in WORK:
            rounds = [milliseconds_for_each(store, node, work, seconds / 2) for _ in range(ROUNDS)]
            rows.append([work.title, *map(figure, sorted(rounds)[ROUNDS // 2])])
    print_table("Where the time goes", rows)

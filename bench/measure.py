"""Running bench/load, and what it and the database report."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from support.icelatch import BINARY

LOAD = BINARY.parent / "bench" / "load"


@dataclass(frozen=True)
class Work:
    title: str
    name: str
    threads: int = 1
    table: str = "t#"
    user: str = ""


GET_TABLE = Work("`get_table`, one client", "get_table")
COMMIT = Work("Lock, get, alter, unlock; one client", "commit")


@dataclass(frozen=True)
class Result:
    """Times are milliseconds."""

    count: int
    errors: int
    seconds: float
    median: float
    p99: float
    longest: float
    reply_bytes: int
    client_seconds: float
    statements: float

    @property
    def rate(self) -> float:
        return self.count / self.seconds


def measure(store: Any, url: str, work: Work, seconds: float) -> Result:
    # Asking is itself counted, which would show in a short turn.
    first, second = store.server.statements_so_far(), store.server.statements_so_far()
    before = second + (second - first)
    command = [LOAD, url, work.name, str(work.threads), str(seconds), work.table, work.user]
    found = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    result = Result(
        **found, statements=(store.server.statements_so_far() - before) / max(found["count"], 1)
    )
    print(f"{work.title}: {result}", file=sys.stderr)
    return result


def measure_beside(url: str, work: Work, other: Callable[[], object]) -> Result:
    """The work is repeated for just as long as the other call takes."""
    command = [LOAD, url, work.name, str(work.threads), "3600", work.table, work.user]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as load:
        try:
            time.sleep(0.05)
            other()
        finally:
            load.terminate()
        result = Result(**json.loads(load.communicate()[0]), statements=0)
    print(f"{work.title}: {result}", file=sys.stderr)
    return result


def in_turn(measurements: Sequence[Callable[[], Result]], rounds: int) -> list[Result]:
    """Each one's middle round by rate. They take turns, because a machine's speed drifts."""
    results = [[measurement() for measurement in measurements] for _ in range(rounds)]
    return [middle(list(own)) for own in zip(*results, strict=True)]


def middle(results: list[Result]) -> Result:
    chosen = sorted(results, key=lambda result: result.rate)[len(results) // 2]
    return replace(chosen, errors=sum(result.errors for result in results))


def user_and_kernel_ticks(process_id: int) -> tuple[int, int]:
    fields = Path(f"/proc/{process_id}/stat").read_text().rsplit(")", 1)[1].split()
    return int(fields[11]), int(fields[12])


def processor_ticks(process_id: int) -> int:
    return sum(user_and_kernel_ticks(process_id))


def processor_milliseconds(process_id: int) -> float:
    """Finer than ticks, but only of the threads that are alive."""
    threads = Path(f"/proc/{process_id}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e6


def await_rest(process_ids: list[int]) -> None:
    """The JVM compiles, and the database tidies, for a while after work. That is nobody's turn."""
    for _ in range(50):
        before = sum(map(processor_ticks, process_ids))
        time.sleep(0.2)
        if sum(map(processor_ticks, process_ids)) - before <= 1:
            return


def figure(value: float) -> str:
    """Three digits, or a whole number."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def print_table(heading: str, rows: list[list[str]]) -> None:
    print(f"\n### {heading}\n")
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |", flush=True)

"""Calls that ask the whole catalog whose a folder is, and a commit, which does not ask."""

import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from catalog import DATABASE, PARTITIONS, TABLES, copy_rows, grow
from measure import COMMIT, await_rest, figure, measure, print_table
from metastore import ttypes
from support.client import Client, changed, columns, commit_of, hive_table, pointer_of, refusal
from support.icelatch import Icelatch
from support.partitions import partition

ALL_TABLES = 100_000
ALL_PARTITIONS = 1_000_000
ROUNDS = 9
# Milliseconds and statements.
Cost = tuple[float, int]
# Each is given a database of its own, and a managed table there with one partition.
CALLS: dict[str, Callable[[Any, Any], object]] = {
    "Drop a table": lambda client, table: client.drop_table(table.dbName, "t", True),
    "Drop a partition": lambda client, table: client.drop_partition(table.dbName, "t", ["1"], True),
    "Drop a database": lambda client, table: client.drop_database(table.dbName, True, True),
    "Truncate": lambda client, table: client.truncate_table(table.dbName, "t", None),
    "Rename a table": lambda client, table: client.alter_table(
        table.dbName, "t", changed(table, tableName="u")
    ),
}


def add_tables(store: Any, warehouse: Path) -> None:
    """Each has a folder on disk, since the check looks there for links."""
    grow(store, TABLES, ALL_TABLES)
    for table, column, key in (
        ("SDS", "LOCATION", "SD_ID"),
        ("TABLE_PARAMS", "PARAM_VALUE", "TBL_ID"),
    ):
        store.sql(
            f"UPDATE {table} SET {column} ="
            f" REPLACE({column}, '{DATABASE}.db/t0', CONCAT('bulk.db/copy', {key} - 1000000))"
            f" WHERE {key} > 1000000 AND {column} LIKE 'file:%'"
        )
    for number in range(TABLES + 1, ALL_TABLES + 1):
        (warehouse / "bulk.db" / f"copy{number}").mkdir(parents=True)


def add_partitions(store: Any) -> None:
    model, descriptor = store.sql("SELECT PART_ID, SD_ID FROM PARTITIONS LIMIT 1")[0]
    new, each = "2000000 + seq", f"seq_1_to_{ALL_PARTITIONS - PARTITIONS}"
    changes = {"SD_ID": new, "LOCATION": "CONCAT(LOCATION, '-', seq)"}
    copy_rows(store, "SDS", f"SD_ID = {descriptor}", changes, each)
    changes = {"PART_ID": new, "SD_ID": new, "PART_NAME": "CONCAT(PART_NAME, '-', seq)"}
    copy_rows(store, "PARTITIONS", f"PART_ID = {model}", changes, each)


def cost(store: Any, call: Callable[[], object]) -> Cost:
    statements = store.server.statements_so_far()
    start = time.perf_counter()
    call()
    milliseconds = 1000 * (time.perf_counter() - start)
    return milliseconds, store.server.statements_so_far() - statements - 1


def cost_of_file_work(store: Any, client: Any, title: str, database: str) -> Cost:
    client.create_database(ttypes.Database(database))
    table = client.created(hive_table(database, "t", partitionKeys=columns("day string")))
    folder = client.add_partition(partition(table, "1")).sd.location.removeprefix("file:")
    rows = Path(folder, "rows")
    rows.write_text("rows")
    measured = cost(store, lambda: CALLS[title](client, table))
    assert not rows.exists(), f"{title} left its files"
    return measured


def cost_of_lost_race(store: Any, client: Any, name: str) -> Cost:
    """Its refusal has Java delete the file, so the catalog is first searched for a user."""
    table = client.get_table(DATABASE, name)
    base = Path(pointer_of(table).removeprefix("file:"))
    files = [shutil.copy(base, base.with_name(f"00001-{who}.metadata.json")) for who in "ab"]
    winner, loser = (commit_of(table, f"file:{file}") for file in files)
    client.alter_table(DATABASE, name, winner)
    send = partial(refusal, ttypes.MetaException, client.alter_table, DATABASE, name, loser)
    return cost(store, send)


def row(title: str, costs: list[Cost]) -> list[str]:
    times, statements = zip(*costs, strict=True)
    return [title, *map(figure, (median(times), max(times), median(statements)))]


def ownership(store: Any, warehouse: Path, seconds: float) -> None:
    add_tables(store, warehouse)
    add_partitions(store)
    store.server.settle()
    await_rest([store.server.process.pid])
    rows = [["100,000 tables and 1,000,000 partitions", "Median, ms", "Longest, ms", "SQL"]]
    with Icelatch(store.url, warehouse) as node, Client(node.port) as client:
        for number, title in enumerate(CALLS):
            names = [f"d{number}_{each}" for each in range(ROUNDS)]
            rows.append(row(title, [cost_of_file_work(store, client, title, db) for db in names]))
        races = [cost_of_lost_race(store, client, f"t{each + 1}") for each in range(ROUNDS)]
        rows.append(row("A commit that loses a race", races))
        commit = measure(store, node.uri, COMMIT, seconds)
    rows.append(["Lock, get, alter, unlock", figure(commit.median), "", figure(commit.statements)])
    print_table("Whose folder", rows)

"""The time and memory that `store copy` takes for a million partitions, round all the stores."""

import time
from pathlib import Path
from typing import Any

from measure import print_table
from support.icelatch import peak_megabytes
from support.postgres import Postgres
from support.rows import add_partition_rows
from support.stores import SqliteStore, new_sqlite_store

PARTITIONS = 1_000_000


def copies(mariadb: Any, folder: Path) -> None:
    rows = [[f"{PARTITIONS:,} partitions", "Seconds", "Peak memory, MB"]]
    source = new_sqlite_store(folder)
    add_partition_rows(source, PARTITIONS, "s3://lake/warehouse/sales.db/orders")
    with Postgres() as postgres:
        for name, target in (
            ("SQLite to PostgreSQL", postgres.new_store(None)),
            ("PostgreSQL to MariaDB", mariadb.new_store(None)),
            ("MariaDB to SQLite", SqliteStore(folder / "copy.db")),
        ):
            start = time.monotonic()
            peak = peak_megabytes("store", "copy", source.url, target.url)
            rows.append([name, f"{time.monotonic() - start:.0f}", f"{peak:.0f}"])
            source = target
    print_table("Copies", rows)

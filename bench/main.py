"""The benchmark. bench/run installs what it needs; docs/performance.md explains it."""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from against import against
from bystanders import bystanders
from catalog import populate
from compare import compare, compare_at_a_distance
from copies import copies
from crowds import crowds
from growth import growth
from health import health
from moves import moves
from ownership import ownership
from policy import policy
from processor import processor
from replies import replies
from rest import rest
from scale import scale
from support.icelatch import Icelatch
from support.postgres import Postgres
from support.stores import MariaDb, as_hive_leaves_it, new_sqlite_store
from support.tools import HIVE_LAYOUTS

PARTS = ["2.3.10", "4.0.1", "distance", "scale", "crowds", "ownership", "bystanders", "sqlite"]
PARTS += ["replies", "growth", "moves", "postgres", "rest", "health", "policy", "copy", "processor"]


def new_catalog(database: MariaDb, layout: str, warehouse: Path) -> Any:
    store = as_hive_leaves_it(database.new_store(layout))
    with Icelatch(store.url, warehouse) as node:
        populate(node.port, warehouse)
    database.settle()
    return store


def new_sqlite_catalog(folder: Path) -> Any:
    store = new_sqlite_store(folder)
    with Icelatch(store.url, folder) as node:
        populate(node.port, folder)
    return store


def run_part(database: MariaDb, part: str, seconds: float) -> None:
    with tempfile.TemporaryDirectory(prefix="icelatch-bench-") as folder:
        if part == "scale":
            scale(partial(new_catalog, database, "4.0"), Path(folder), seconds)
        elif part == "crowds":
            crowds(new_catalog(database, "4.0", Path(folder)), Path(folder), seconds)
        elif part == "ownership":
            ownership(new_catalog(database, "4.0", Path(folder)), Path(folder), seconds)
        elif part == "bystanders":
            bystanders(new_catalog(database, "4.0", Path(folder)), Path(folder), seconds)
        elif part == "sqlite":
            bystanders(new_sqlite_catalog(Path(folder)), Path(folder), seconds)
        elif part == "replies":
            replies(new_catalog(database, "4.0", Path(folder)), Path(folder))
        elif part == "rest":
            rest(new_catalog(database, "2.3", Path(folder)), Path(folder), seconds)
        elif part == "health":
            health(database.new_store("4.0"), Path(folder))
        elif part == "policy":
            policy(new_catalog(database, "4.0", Path(folder)), Path(folder), seconds)
        elif part == "distance":
            store = new_catalog(database, "2.3", Path(folder))
            compare_at_a_distance(store, Path(folder), "2.3.10", seconds)
        elif part == "processor":
            processor(new_catalog(database, "2.3", Path(folder)), Path(folder), seconds)
        elif part == "copy":
            copies(database, Path(folder))
        elif part == "growth":
            growth(new_catalog(database, "4.0", Path(folder)), Path(folder))
        else:
            store = new_catalog(database, HIVE_LAYOUTS[part], Path(folder))
            compare(store, Path(folder), part, seconds)


def run_on_postgres(seconds: float) -> None:
    options = ["shared_buffers=2GB", "shared_preload_libraries=pg_stat_statements"]
    with Postgres(*options) as database, tempfile.TemporaryDirectory() as folder:
        store = database.new_store("4.0")
        with Icelatch(store.url, Path(folder)) as node:
            populate(node.port, Path(folder))
        database.settle()
        compare(store, Path(folder), "4.0.1", seconds)


def run_against(database: MariaDb, other: Path, seconds: float) -> None:
    with tempfile.TemporaryDirectory(prefix="icelatch-bench-") as folder:
        against(new_catalog(database, "4.0", Path(folder)), Path(folder), other, seconds)


def program(text: str) -> Path:
    path = Path(text).absolute()
    if not (path.is_file() and os.access(path, os.X_OK)):
        raise argparse.ArgumentTypeError(f"{path} is not a program")
    return path


def main() -> None:
    parser = argparse.ArgumentParser("bench/run", description="Prints its tables as Markdown.")
    parser.add_argument("--part", action="append", choices=PARTS, help="by default, all")
    parser.add_argument("--seconds", type=float, default=5, help="spent on each measurement")
    parser.add_argument(
        "--against",
        type=program,
        metavar="BINARY",
        help="measure beside this other icelatch; then only the parts that are named run",
    )
    arguments = parser.parse_args()
    # Durability is each database's default: every commit is synced.
    with MariaDb("--innodb-buffer-pool-size=2G", "--innodb-log-file-size=1G") as database:
        if arguments.against and arguments.part != ["moves"]:
            run_against(database, arguments.against, arguments.seconds)
        for part in arguments.part or ([] if arguments.against else PARTS):
            if part == "moves":
                moves(arguments.against)
            elif part == "postgres":
                run_on_postgres(arguments.seconds)
            else:
                run_part(database, part, arguments.seconds)


if __name__ == "__main__":
    main()

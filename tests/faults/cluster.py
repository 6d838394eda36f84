"""The store and the nodes of one run, and how a fault strikes them or the writers."""

import contextlib
import signal
import time
from pathlib import Path

from faults.commit_cutter import CommitCutter
from faults.load import RESERVED_TABLES, TABLES_WITH_BOTH_DOORS, Load, create_tables
from faults.schedule import STYLES
from faults.tables import CONTENTS, DATABASE, EMPTY, SharedTable
from support.client import Client
from support.icelatch import Icelatch
from support.postgres import Postgres
from support.process import free_port
from support.rest import Rest
from support.stores import MariaDb, new_sqlite_store

LEASE = 0.4
LONGEST_OUTAGE = 0.5
# Seconds. No writer is this far behind, and a long run's files would fill the disk.
OLDEST_FILE = 120


def node_settings(guard):
    # With the guard on, lock.timeout is too long to free a table within the checker's patience.
    lease_key = "lock.commit-lease" if guard == "enforce" else "lock.timeout"
    return {
        "iceberg.guard": guard,
        lease_key: f"{round(LEASE * 1000)}ms",
        "server.janitor-interval": "1s",
        # Every refusal searches the history, so a short one is quick. But a resend is recognised
        # only while its commit is there: see SHORTEST_TURN.
        "history.max-count": 300,
    }


def durable_database(kind):
    """A small log is quick to recover from."""
    if kind == "postgres":
        return Postgres("max_wal_size=64MB", "min_wal_size=32MB")
    options = ["--innodb-flush-log-at-trx-commit=1", "--innodb-file-per-table=0"]
    return MariaDb(*options, "--loose-skip-ssl", "--innodb-log-file-size=16M")


def create_by_rest(port, name):
    properties = {CONTENTS: EMPTY, "write.metadata.previous-versions-max": "3"}
    with Rest(port) as rest:
        pointer = rest.create(DATABASE, name, properties=properties)["metadata-location"]
    return SharedTable([name], pointer, True, name in RESERVED_TABLES)


def sweep(table):
    folder = Path(table.first_pointer.removeprefix("file:")).parent
    written_at = {}
    for path in folder.iterdir():
        # A node takes back the file of a commit that did not land.
        with contextlib.suppress(FileNotFoundError):
            written_at[path] = path.stat().st_mtime
    limit = max(written_at.values()) - OLDEST_FILE
    for path in written_at:
        if written_at[path] < limit:
            path.unlink(missing_ok=True)


class Cluster(Load):
    def __init__(self, stack, folder, store, guard, seed):
        super().__init__(stack, folder, STYLES)
        if store != "sqlite":
            self.database = stack.enter_context(durable_database(store))
            self.cutter = stack.enter_context(CommitCutter(self.database.port, self.note))
            urls = [self.database.new_store().url_through(self.cutter.port)] * 2
        else:
            urls = [new_sqlite_store(folder).url]
        warehouse = folder / "warehouse"
        settings = node_settings(guard)
        rest_ports = [free_port() for _ in urls]
        self.nodes = [
            stack.enter_context(
                Icelatch(url, warehouse, settings | {"rest.listen": f"127.0.0.1:{port}"})
            )
            for url, port in zip(urls, rest_ports, strict=True)
        ]
        with Client(self.nodes[0].port) as client:
            self.tables = create_tables(client, warehouse)
        names = TABLES_WITH_BOTH_DOORS + RESERVED_TABLES
        self.tables += [create_by_rest(rest_ports[0], name) for name in names]
        self.swept_at = time.monotonic()
        self.start_writers(rest_ports, seed=seed, lease=LEASE)

    def tend(self):
        if time.monotonic() - self.swept_at > OLDEST_FILE / 4:
            self.swept_at = time.monotonic()
            for table in self.rest_tables:
                sweep(table)
        return super().tend()

    def strike(self, order):
        """A kill is over when this returns. Other faults wait for their moment."""
        if order.writer:
            self.writers[order.writer].order(order)
        elif order.kind == "kill-node":
            self.restart(self.nodes[round(order.dice * 1000) % len(self.nodes)], order)
        elif order.kind == "kill-database":
            self.restart(self.database, order)
        else:
            self.cutter.orders.append(order.kind)

    def restart(self, server, order):
        server.kill()
        assert server.process.returncode == -signal.SIGKILL, "it had already ended"
        time.sleep(LONGEST_OUTAGE * order.dice)
        server.start()
        self.note(order.kind)

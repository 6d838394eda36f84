"""The processes of one run: a store, its nodes and the writers; and how a fault strikes them."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

from faults.commit_cutter import CommitCutter
from faults.journal import Fault, Journal, JournalReader
from faults.schedule import STYLES
from faults.snapshots import read_metadata
from faults.tables import CONTENTS, DATABASE, EMPTY, FinalState, SharedTable, last_commit
from faults.writer import ORDER_SIZE
from metastore import ttypes
from support.client import PATIENCE, Client, commit_of, external_table, pointer_of, refusal
from support.iceberg_files import IcebergFiles
from support.icelatch import Icelatch
from support.postgres import Postgres
from support.process import free_port
from support.rest import Rest
from support.stores import MariaDb, new_sqlite_store

LEASE = 0.4
LONGEST_OUTAGE = 0.5
TABLE_NAMES = [["a"], ["b"], ["c"], ["d"], ["e", "e_renamed"], ["f", "f_renamed"]]
TABLES_WITH_FILES = {"a", "e"}
TABLES_WITH_BOTH_DOORS = ["g", "h"]
RESERVED_TABLES = ["i", "j"]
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


def writer_environment(folder):
    """Compiling the generated client takes longer than all else that a new writer does."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    subprocess.run([sys.executable, "-c", "import faults.writer"], env=environment, check=True)
    return environment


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


def final_state(table, row):
    """Thrift's readers go by the row, and REST's by the file, so the two must agree."""
    pointer = pointer_of(row)
    copies = [row.parameters]
    if table.has_both_doors:
        copies.append(read_metadata(pointer)["properties"])
    contents = " or ".join(sorted({each[CONTENTS] for each in copies}))
    return FinalState(table.first_pointer, last_commit(copies[-1], pointer), contents)


class WriterProcess:
    """A writer, and after it has been killed the next of its style."""

    def __init__(self, style, journal, environment, **arguments):
        journal.touch()
        self.environment = environment
        self.arguments = arguments | {"style": style, "journal": str(journal)}
        self.lives = 0
        self.input, orders = os.pipe()
        self.orders = os.fdopen(orders, "wb", buffering=0)
        self.start()

    def start(self):
        self.lives += 1
        arguments = self.arguments | {"label": f"{self.arguments['style']}-{self.lives}"}
        command = [sys.executable, "-m", "faults.writer", json.dumps(arguments)]
        self.process = subprocess.Popen(command, stdin=self.input, env=self.environment)

    def order(self, order):
        self.orders.write(json.dumps(order).encode().ljust(ORDER_SIZE))

    def revive(self):
        status = self.process.poll()
        assert status in (None, -signal.SIGKILL), f"a writer ended with {status}"
        if status is not None:
            self.start()

    def close(self):
        self.orders.close()
        self.process.kill()
        self.process.wait()
        os.close(self.input)


class Cluster:
    """All of it ends with `stack`."""

    def __init__(self, stack, folder, store, guard, seed):
        paths = {name: folder / f"{name}.journal" for name in [*STYLES, "cluster"]}
        self.readers = [JournalReader(path) for path in paths.values()]
        self.journal = stack.enter_context(contextlib.closing(Journal(paths["cluster"])))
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
        self.tables = self.create_tables(warehouse)
        names = TABLES_WITH_BOTH_DOORS + RESERVED_TABLES
        self.rest_tables = [create_by_rest(rest_ports[0], name) for name in names]
        self.tables += self.rest_tables
        self.swept_at = time.monotonic()

        ports = [node.port for node in self.nodes]
        by_thrift = {"seed": seed, "ports": ports, "lease": LEASE, "tables": self.tables}
        by_rest = by_thrift | {"ports": rest_ports, "tables": self.rest_tables}
        environment = writer_environment(folder)
        self.writers = {}
        for name, style in STYLES.items():
            shared = by_rest if style.uses_rest else by_thrift
            writer = WriterProcess(name, paths[name], environment, **shared)
            self.writers[name] = stack.enter_context(contextlib.closing(writer))

    def create_tables(self, warehouse):
        tables = []
        with Client(self.nodes[0].port) as client:
            client.create_database(ttypes.Database(DATABASE))
            for names in TABLE_NAMES:
                if names[0] in TABLES_WITH_FILES:
                    files = IcebergFiles(warehouse / names[0])
                    location, pointer = files.url, files.write_metadata()
                else:
                    location = f"gs://bucket/{names[0]}"
                    pointer = f"{location}/metadata/first.metadata.json"
                table = SharedTable(names, pointer)
                parameters = {"table_type": "ICEBERG", "metadata_location": pointer}
                row = external_table(DATABASE, table.key, location, parameters | {CONTENTS: EMPTY})
                row = client.created(row)
                if table.has_files:
                    unwritten = commit_of(row, table.pointer_for("unwritten"))
                    message = refusal(ttypes.MetaException, client.altered, unwritten)
                    assert "iceberg.verify" in message, message
                tables.append(table)
        return tables

    def note(self, kind):
        self.journal.note(Fault(kind, time.monotonic()))

    def tend(self):
        """Replace killed writers, and return what the journals have gained."""
        for node in self.nodes:
            assert node.process.poll() is None, f"a node ended by itself:\n{node.log[-20000:]}"
        for writer in self.writers.values():
            writer.revive()
        if time.monotonic() - self.swept_at > OLDEST_FILE / 4:
            self.swept_at = time.monotonic()
            for table in self.rest_tables:
                sweep(table)
        return self.new_entries()

    def new_entries(self):
        return [entry for reader in self.readers for entry in reader.new_entries()]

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

    def stop_writers(self):
        """Let each finish its turn. One that is stuck is killed."""
        for writer in self.writers.values():
            writer.orders.close()
        deadline = time.monotonic() + PATIENCE
        for writer in self.writers.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                writer.process.wait(max(0, deadline - time.monotonic()))
            writer.process.kill()
            status = writer.process.wait()
            assert status in (0, -signal.SIGKILL), f"a writer ended with {status}"

    def final_states(self):
        """One read finds every table, whichever name it has."""
        names = [name for table in self.tables for name in table.names]
        with Client(self.nodes[-1].port) as client:
            rows = client.get_table_objects_by_name(DATABASE, names)
        finals = {}
        for table in self.tables:
            found = [row for row in rows if row.tableName in table.names]
            if len(found) == 1:
                finals[table.key] = final_state(table, found[0])
        return finals

"""The writers of one run, as processes, and the tables that they share."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import time

from faults.journal import Fault, Journal, JournalReader
from faults.schedule import STYLES
from faults.snapshots import read_metadata
from faults.tables import CONTENTS, DATABASE, EMPTY, FinalState, SharedTable, last_commit
from faults.writer import ORDER_SIZE
from metastore import ttypes
from support.client import PATIENCE, Client, commit_of, external_table, pointer_of, refusal
from support.iceberg_files import IcebergFiles

TABLE_NAMES = [["a"], ["b"], ["c"], ["d"], ["e", "e_renamed"], ["f", "f_renamed"]]
TABLES_WITH_FILES = {"a", "e"}
TABLES_WITH_BOTH_DOORS = ["g", "h"]
RESERVED_TABLES = ["i", "j"]


def writer_environment(folder):
    """Compiling the generated client takes longer than all else that a new writer does."""
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(sys.path),
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
        "PYTHONDONTWRITEBYTECODE": "",
    }
    subprocess.run([sys.executable, "-c", "import faults.writer"], env=environment, check=True)
    return environment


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


def create_tables(client, warehouse):
    """The database, and the tables that are written only over Thrift."""
    tables = []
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


class Load:
    """A subclass starts the nodes and makes the tables. All of it ends with `stack`."""

    def __init__(self, stack, folder, styles):
        self.stack = stack
        self.folder = folder
        self.styles = styles
        self.rest_styles = [name for name in styles if STYLES[name].uses_rest]
        self.readers = [JournalReader(self.journal_path(name)) for name in [*styles, "cluster"]]
        self.journal = Journal(self.journal_path("cluster"))
        stack.callback(self.journal.close)
        self.nodes = []
        self.tables = []
        self.writers = {}

    def journal_path(self, name):
        return self.folder / f"{name}.journal"

    @property
    def rest_tables(self):
        return [table for table in self.tables if table.has_both_doors]

    def start_writers(self, rest_ports, **arguments):
        by_thrift = {"ports": [node.port for node in self.nodes], "tables": self.tables}
        by_rest = {"ports": rest_ports, "tables": self.rest_tables}
        environment = writer_environment(self.folder)
        for name in self.styles:
            door = by_rest if name in self.rest_styles else by_thrift
            writer = WriterProcess(name, self.journal_path(name), environment, **door, **arguments)
            self.writers[name] = self.stack.enter_context(contextlib.closing(writer))

    def note(self, kind):
        self.journal.note(Fault(kind, time.monotonic()))

    def tend(self):
        """Replace killed writers, and return what the journals have gained."""
        for node in self.nodes:
            assert node.process.poll() is None, f"a node ended by itself:\n{node.log[-20000:]}"
        for writer in self.writers.values():
            writer.revive()
        return self.new_entries()

    def new_entries(self):
        return [entry for reader in self.readers for entry in reader.new_entries()]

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

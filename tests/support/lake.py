"""A warehouse on any storage, with nodes on it, and tables that have files."""

import contextlib
import itertools
import json
import os
from pathlib import Path

from metastore import ttypes
from support.client import Client, changed, columns, external_table, hive_table
from support.icelatch import Icelatch
from support.interrupter import Interrupter
from support.partitions import partition
from support.process import wait_until

NUMBERS = itertools.count(1)
FILES = {"rows": 4, "deep/rows": 4}
METADATA = json.dumps(
    {
        "format-version": 2,
        "table-uuid": "9c12d441-03fe-4693-9a96-a0705ddf69c1",
        "location": "/t",
        "last-sequence-number": 0,
        "last-updated-ms": 1,
        "last-column-id": 1,
        "current-schema-id": 0,
        "schemas": [{"type": "struct", "schema-id": 0, "fields": []}],
        "default-spec-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": []}],
    }
).encode()


class LocalDisk:
    """Like Seaweed and Hdfs. Paths are absolute."""

    kind = "file"
    url = "file:"
    settings = {}

    def put(self, path, content):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)

    def get(self, path):
        return Path(path).read_bytes()

    def exists(self, folder):
        return Path(folder).exists()

    def files(self, folder):
        found = (path for path in Path(folder).rglob("*") if path.is_file())
        return {str(path.relative_to(folder)): path.stat().st_size for path in found}


def under(folder, files=FILES):
    return {f"{folder}/{name}": size for name, size in files.items()}


class Lake(contextlib.ExitStack):
    """It has two databases of its own, `a` and `b`. Paths are the storage's."""

    def __init__(self, storage, store, scratch):
        super().__init__()
        number = next(NUMBERS)
        self.storage = storage
        self.store = store
        self.root = f"{scratch}/lake" if storage.kind == "file" else f"/lake{number}"
        self.interrupter = Interrupter(scratch)
        self.a, self.b = f"lake{number}a", f"lake{number}b"
        self.node = self.start()
        self.client = self.connect(self.node)
        for name in self.a, self.b:
            self.client.create_database(ttypes.Database(name))

    def start(self, settings=None, interruptible=False):
        usual = {"server.janitor-interval": "60m"} | self.storage.settings
        environment = {key: text for key, text in os.environ.items() if not key.startswith("AWS_")}
        environment |= self.interrupter.environment if interruptible else {}
        node = Icelatch(
            self.store.url, self.url(self.root), usual | (settings or {}), env=environment
        )
        self.enter_context(node)
        self.callback(self.interrupter.release)
        return node

    def connect(self, node):
        return self.enter_context(Client(node.port, timeout=120))

    def url(self, path):
        return self.storage.url + path

    def path(self, stored):
        return stored.sd.location.removeprefix(self.storage.url)

    def folder(self, db, *names):
        return "/".join([self.root, f"{db}.db", *names])

    def fill(self, folder, files=FILES):
        for name, size in files.items():
            self.storage.put(f"{folder}/{name}", b"x" * size)

    def write_iceberg(self, db, name, folder):
        """Write an Iceberg table's files, and return the row that would create it."""
        pointer = f"{folder}/metadata/{next(NUMBERS):05}.metadata.json"
        self.fill(f"{folder}/data")
        self.storage.put(pointer, METADATA)
        parameters = {"table_type": "ICEBERG", "metadata_location": self.url(pointer)}
        return external_table(db, name, self.url(folder), parameters)

    def iceberg(self, db, name, folder=None):
        return self.client.created(self.write_iceberg(db, name, folder or self.folder(db, name)))

    def managed(self, db, name, location=None):
        """A managed table with files of its own, if it is in its usual place."""
        table = self.client.created(hive_table(db, name, location))
        if location is None:
            self.fill(self.path(table))
        return table

    def partitioned(self, db, name, *days):
        table = self.client.created(hive_table(db, name, partitionKeys=columns("day string")))
        for day in days:
            self.fill(self.path(self.add_partition(table, day)))
        return table

    def add_partition(self, table, day, location=None):
        wanted = partition(table, day)
        wanted.sd.location = location
        return self.client.add_partition(wanted)

    def open_claims(self):
        statement = "SELECT FOLDER FROM ICELATCH_FILE_CLAIMS WHERE FINISHED_AT IS NULL"
        return [folder for (folder,) in self.store.sql(statement) if f"{self.root}/" in folder]

    def await_no_claims(self):
        wait_until(lambda: not self.open_claims(), "the file work to be settled")


def rename(client, table, **names):
    client.alter_table(table.dbName, table.tableName, changed(table, **names))

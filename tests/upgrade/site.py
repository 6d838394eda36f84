"""Two nodes under load, either of which can be replaced by another release's."""

import contextlib
import functools
import itertools
import random
import threading

from faults.load import RESERVED_TABLES, TABLES_WITH_BOTH_DOORS, Load, create_tables
from faults.schedule import STYLES
from faults.tables import CONTENTS, DATABASE, EMPTY, SharedTable
from faults.writer import RESENDS
from thrift.transport.TTransport import TTransportException

from metastore import ttypes
from support import full_catalog
from support.client import PATIENCE, Client, changed, columns, hive_table, in_background
from support.full_catalog import departures
from support.iceberg_files import IcebergFiles
from support.icelatch import Icelatch
from support.partitions import partition
from support.process import free_port
from upgrade.release import NEW, OLD

# Seconds. No lock may be left behind, so none need expire.
LEASE = 3600
SETTINGS = {
    "lock.commit-lease": f"{LEASE}s",
    "lock.timeout": f"{LEASE}s",
    "lock.hold": "200ms",
    "notifications.write": "true",
    "server.janitor-interval": "200ms",
}
WRITERS = ["locking", "reconnecting", "lock-free", "renaming", "rest", "transacting-keyed"]


class RetryingClient:
    """Sends each call to any node, and again if the connection fails, as Hive's client does."""

    def __init__(self, nodes):
        self.ports = [node.port for node in nodes]

    def __getattr__(self, method):
        return functools.partial(self.call, method)

    def call(self, method, *arguments):
        for port in random.sample(self.ports, len(self.ports)) * RESENDS:
            with contextlib.suppress(TTransportException, ConnectionError), Client(port) as client:
                return getattr(client, method)(*arguments)
        raise AssertionError(f"no node answered {method}")


class Repeated:
    """Work that is done over and over in a thread, until it fails or is stopped."""

    def __init__(self, work):
        self.rounds = 0
        self.stopping = threading.Event()
        self.outcome = in_background(self.run, work)

    def run(self, work):
        while not self.stopping.wait(0.01):
            work()
            self.rounds += 1

    def raise_failure(self):
        if self.outcome.done():
            self.outcome.result()

    def close(self):
        self.stopping.set()
        self.outcome.result(PATIENCE)


def create_for_both_doors(client, warehouse, name):
    files = IcebergFiles(warehouse / name)
    properties = {CONTENTS: EMPTY, "write.metadata.previous-versions-max": "3"}
    unsorted = {"sort-orders": [{"order-id": 0, "fields": []}], "default-sort-order-id": 0}
    pointer = files.write_metadata(files.document() | unsorted | {"properties": properties})
    client.create_table(changed(files.row(DATABASE, pointer, name), properties))
    return SharedTable([name], pointer, True, name in RESERVED_TABLES)


def live_and_die(client, warehouse, names):
    """One managed table's life. A call that took effect with no reply fails when it is resent."""
    first, second = next(names), next(names)
    folder = warehouse / "brief.db"
    client.create_table(hive_table("brief", first, partitionKeys=columns("day string")))
    table = client.get_table("brief", first)
    client.add_partition(partition(table, "1"))
    (folder / first / "day=1" / "data").write_text("rows")
    client.alter_table("brief", first, changed(table, tableName=second))
    [moved] = client.get_partitions("brief", second, -1)
    assert moved.sd.location == f"file:{folder}/{second}/day=1"
    assert (folder / second / "day=1" / "data").read_text() == "rows"
    client.drop_table("brief", second, True)
    assert client.get_all_tables("brief") == []
    assert not (folder / first).exists() and not (folder / second).exists()


class Site(Load):
    """It begins on the previous release. `objects` and `reports` are what that first said."""

    def __init__(self, stack, folder, store):
        super().__init__(stack, folder, WRITERS)
        self.warehouse = folder / "warehouse"
        self.store = store
        # Nodes end after the load, however late they were started.
        self.node_stack = stack.enter_context(contextlib.ExitStack())
        self.rest_ports = [free_port(), free_port()]
        self.nodes = [self.start_node(OLD, rest_port, free_port()) for rest_port in self.rest_ports]
        with Client(self.nodes[0].port) as client:
            full_catalog.fill(client, self.nodes[0])
            self.objects = full_catalog.read_objects(client)
            self.reports = full_catalog.read_by_commands(OLD, self.nodes[0])
            client.create_database(ttypes.Database("brief"))
            self.tables = create_tables(client, self.warehouse)
            for name in TABLES_WITH_BOTH_DOORS + RESERVED_TABLES:
                self.tables.append(create_for_both_doors(client, self.warehouse, name))

        # A writer goes by its lease only for the length of its pause after an error.
        self.start_writers(self.rest_ports, seed=1, lease=0.4, always_resends=True)
        self.client = RetryingClient(self.nodes)
        names = (f"t{number}" for number in itertools.count())
        work = self.read, functools.partial(live_and_die, self.client, self.warehouse, names)
        self.threads = [stack.enter_context(contextlib.closing(Repeated(each))) for each in work]

    def start_node(self, binary, rest_port, port):
        settings = SETTINGS | ({"rest.listen": f"127.0.0.1:{rest_port}"} if binary == NEW else {})
        node = Icelatch(self.store.url, self.warehouse, settings, port=port, binary=binary)
        return self.node_stack.enter_context(node)

    def replace(self, number, binary):
        stopped = self.nodes[number]
        stopped.stop()
        self.nodes[number] = self.start_node(binary, self.rest_ports[number], stopped.port)
        self.note("replace-node")
        return stopped

    @property
    def styles_at_work(self):
        has_rest = any(node.binary == NEW for node in self.nodes)
        return [name for name in self.styles if has_rest or not STYLES[name].uses_rest]

    def read(self):
        assert departures(self.objects, full_catalog.read_objects(self.client)) == []

    def tend(self):
        for thread in self.threads:
            thread.raise_failure()
        return super().tend()

"""Eight PyIceberg writers on one table, half at each door."""

from concurrent import futures

import pyarrow as pa
from hive_metastore.ttypes import GetTableRequest
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.exceptions import CommitFailedException

from support.client import in_background

SCHEMA = pa.schema({"id": pa.int64()})
WRITERS = 8
APPENDS = 2


class LockingCatalog(HiveCatalog):
    """It reads tables with the one call that every stock release has. A stock server does not hold
    its reply to a waiter, so this asks often."""

    def __init__(self, uri):
        often = {"lock-check-min-wait-time": "0.02", "lock-check-max-wait-time": "0.02"}
        super().__init__("thrift", uri=uri, **often, **{"lock-check-retries": "3000"})

    def load_table(self, identifier):
        with self._client as client:
            return self._convert_hive_into_iceberg(self._get_hive_table(client, *identifier))

    def _get_hive_table(self, open_client, database_name, table_name):
        return open_client.get_table_req(GetTableRequest(database_name, table_name)).table


class SlowOnce(LockingCatalog):
    """In its first commit it calls `meanwhile` between reading the pointer and moving it.
    Without that, writers that ignored the lock would seldom be caught."""

    meanwhile = None

    def _write_metadata(self, *arguments, **options):
        meanwhile, self.meanwhile = self.meanwhile, None
        if meanwhile is not None:
            meanwhile()
        super()._write_metadata(*arguments, **options)


def append(catalog, name, ids):
    """A conflict is tried again, so a commit that landed and was refused would show twice."""
    for number in ids:
        while True:
            try:
                catalog.load_table(name).append(pa.table({"id": [number]}))
                break
            except CommitFailedException as error:
                if "Requirement failed" not in str(error):
                    raise


def assert_no_row_is_lost(open_rest_catalog, thrift_uri, name):
    open_rest_catalog().create_table(name, SCHEMA)
    slow = SlowOnce(thrift_uri)
    others = [open_rest_catalog() for _ in range(4)] + [
        LockingCatalog(thrift_uri) for _ in range(3)
    ]
    ids = range(WRITERS * APPENDS)
    writers = []

    def start_the_others():
        for index, catalog in enumerate(others, 1):
            writers.append(in_background(append, catalog, name, ids[index::WRITERS]))
        futures.wait(writers, 1, futures.FIRST_COMPLETED)

    slow.meanwhile = start_the_others
    append(slow, name, ids[::WRITERS])
    for writer in writers:
        writer.result(180)
    for catalog in others[0], slow:
        table = catalog.load_table(name)
        assert sorted(table.scan().to_arrow()["id"].to_pylist()) == list(ids)
        assert len(table.snapshots()) == len(table.metadata.metadata_log) == len(ids)

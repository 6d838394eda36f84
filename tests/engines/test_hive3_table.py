"""An Iceberg table as Hive 3 creates it reads back as stock HMS 3.1.3 returns it."""

import contextlib
import json
import time

import pyarrow as pa
import pytest
from hive_metastore import ThriftHiveMetastore
from hive_metastore.ttypes import FieldSchema, SerDeInfo, SkewedInfo, StorageDescriptor, Table
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

from support.icelatch import Icelatch
from support.stock_hms import StockHms

PACKAGE = "org.apache.iceberg.mr.hive"


@contextlib.contextmanager
def connect(server):
    with contextlib.closing(TBufferedTransport(TSocket("127.0.0.1", server.port))) as transport:
        transport.open()
        yield ThriftHiveMetastore.Client(TBinaryProtocol(transport))


@pytest.fixture(scope="module")
def clients(sql_server, tmp_path_factory):
    """Of a stock server and of icelatch, which share one database."""
    store, warehouse = sql_server.new_store("3.1"), tmp_path_factory.mktemp("warehouse")
    with (
        StockHms("3.1.3", store, warehouse) as stock,
        Icelatch(store.url, warehouse) as node,
        connect(stock) as stock_client,
        connect(node) as node_client,
    ):
        yield stock_client, node_client


def hive3_table(name, table_type, iceberg):
    """The request that Hive 3 sends for the files of a PyIceberg table."""
    field = {"name": "region", "transform": "identity", "source-id": 2, "field-id": 1000}
    storage = StorageDescriptor(
        cols=[FieldSchema("id", "bigint", "the key"), FieldSchema("region", "string")],
        location=iceberg.location(),
        inputFormat=f"{PACKAGE}.HiveIcebergInputFormat",
        outputFormat=f"{PACKAGE}.HiveIcebergOutputFormat",
        compressed=False,
        numBuckets=0,
        serdeInfo=SerDeInfo(serializationLib=f"{PACKAGE}.HiveIcebergSerDe", parameters={}),
        bucketCols=[],
        sortCols=[],
        parameters={},
        skewedInfo=SkewedInfo([], [], {}),
    )
    parameters = {
        "storage_handler": f"{PACKAGE}.HiveIcebergStorageHandler",
        "table_type": "ICEBERG",
        "metadata_location": iceberg.metadata_location,
        "external.table.purge": "TRUE",
        "engine.hive.enabled": "true",
        "bucketing_version": "2",
        "uuid": str(iceberg.metadata.table_uuid),
        "current-schema": iceberg.schema().model_dump_json(),
        "default-partition-spec": json.dumps({"spec-id": 0, "fields": [field]}),
        "snapshot-count": "0",
        "numFiles": "0",
        "totalSize": "0",
    }
    return Table(
        tableName=name,
        dbName="default",
        owner="hive",
        createTime=0,
        lastAccessTime=0,
        retention=0,
        sd=storage,
        partitionKeys=[],
        parameters=parameters,
        tableType=table_type,
    )


def plain(value):
    """Thrift structs as dictionaries, whose differences pytest can show."""
    if hasattr(value, "thrift_spec"):
        return {name: plain(field) for name, field in vars(value).items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def read(client, name):
    table = client.get_table("default", name)
    table.id = None  # icelatch sends it for Hive 4's clients. Hive 3's Table has no such field.
    return table


def without_name_and_times(table):
    for stamp in table.createTime, table.parameters.pop("transient_lastDdlTime"):
        assert int(stamp) == pytest.approx(time.time(), abs=120)
    return plain(table) | {"tableName": None, "createTime": None}


@pytest.mark.parametrize("table_type", ["MANAGED_TABLE", "EXTERNAL_TABLE"])
def test_reads_back_as_stock_returns_it(table_type, clients, pyiceberg, database):
    stock, node = clients
    schema = pa.schema({"id": pa.int64(), "region": pa.string()})
    iceberg = pyiceberg.create_table((database, "files"), schema)
    by_stock, by_node = f"{database}_stock", f"{database}_icelatch"
    stock.create_table(hive3_table(by_stock, table_type, iceberg))
    node.create_table(hive3_table(by_node, table_type, iceberg))

    # Both read the same from a row, whichever wrote it, and both wrote the same.
    for name in by_stock, by_node:
        assert plain(read(node, name)) == plain(read(stock, name))
    table = without_name_and_times(read(node, by_node))
    assert table == without_name_and_times(read(stock, by_stock))
    assert table["tableType"] == "MANAGED_TABLE"
    assert "EXTERNAL" not in table["parameters"]

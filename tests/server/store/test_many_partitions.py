"""What a large table costs in statements, rows read and memory."""

import os
import re
from pathlib import Path

import pytest

from metastore import ttypes
from support.client import columns
from support.partitions import partitioned_table
from support.postgres import quiet_server


@pytest.fixture(params=["mysql", "postgres"])
def store(request, layout):
    with quiet_server(request.param) as server:
        yield server.new_store(layout)


@pytest.mark.memory
@pytest.mark.skipif("ICELATCH_TEST_MYSQLD" in os.environ, reason="only MariaDB counts rows read")
def test_a_table_of_100000_partitions(store, start_node, connect):
    node = start_node(store.url)
    client = connect(node, timeout=300)
    request = partitioned_table("default", location="gs://bucket/t")
    request.sd.cols = columns(*(f"column_{n} string" for n in range(20)))
    table = client.created(request)

    def add(start, count):
        values = [["2024-01-01", str(n // 10), str(n % 10)] for n in range(start, start + count)]
        shared = ttypes.PartitionSpecWithSharedSD(
            [ttypes.PartitionWithoutSD(v) for v in values], table.sd
        )
        assert (
            client.add_partitions_pspec([ttypes.PartitionSpec("default", "t", None, shared)])
            == count
        )

    add(0, 100)
    add(100, 900)
    before = store.server.statements_so_far()
    add(1000, 1000)
    assert store.server.statements_so_far() - before < 50
    for start in range(2000, 100000, 14000):
        add(start, 14000)

    before = store.rows_read()
    assert len(client.get_partitions_by_filter("default", "t", "hour = 77", -1)) == 10
    read = store.rows_read() - before
    assert client.get_num_partitions_by_filter("default", "t", 'site = "3"') == 10000
    assert 0 < max(read.get(name, 0) for name in ("SDS", "SERDES", "PARTITION_PARAMS")) < 100

    # The reply is counted, not decoded, to keep the test's own memory small.
    client.send_get_partitions("default", "t", -1)
    protocol = client._iprot
    protocol.readMessageBegin()
    protocol.readFieldBegin()
    assert protocol.readListBegin()[1] == 100000
    peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{node.process.pid}/status").read_text())
    client.close()
    assert int(peak[1]) < 500 * 1024

"""What a connection keeps between its calls is small, or is counted."""

import pytest
from thrift.Thrift import TException

from metastore.ttypes import MetaException
from support.client import refusal
from support.process import resident_megabytes, wait_until
from support.wire import RawConnection, call

LONG = "x" * 20 * 2**20
KEY = "hive.metastore.try.direct.sql"


def test_a_long_name_is_refused(sqlite_store, start_node, connect):
    client = connect(start_node(sqlite_store.url))
    assert "at most 4096" in refusal(MetaException, client.set_ugi, LONG, [])
    assert "at most 4096" in refusal(MetaException, client.setMetaConf, KEY, LONG)
    assert client.set_ugi("x" * 4096, []) == ["x" * 4096]


@pytest.mark.memory
def test_idle_sessions_keep_nothing_of_large_calls(sqlite_store, start_node, cleanup):
    node = start_node(sqlite_store.url)
    for client in [cleanup.enter_context(RawConnection(node.port)) for _ in range(20)]:
        assert isinstance(client.ask(call("set_ugi", LONG, [])), MetaException)
        assert client.ask(call("set_ugi", "ann", [LONG])) == [LONG, "ann"]
    wait_until(lambda: resident_megabytes(node.process.pid) < 100, "the memory to be given back")


def test_what_is_kept_for_the_upstream_is_counted(sqlite_store, start_node, connect, stock):
    node = start_node(
        sqlite_store.url, {"upstream.url": stock.url, "limits.request-memory": "256MB"}
    )
    first, second = connect(node), connect(node)
    assert first.set_ugi("ann", [LONG])
    assert "limits.request-memory" in refusal(TException, second.set_ugi, "bob", [LONG])
    assert second.set_ugi("bob", ["staff"]) == ["staff", "bob"]
    assert first.set_ugi("ann", [])
    assert second.set_ugi("bob", [LONG])

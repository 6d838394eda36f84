"""Probes and a stop, while the database hangs or the pool is full."""

import contextlib
import os
import threading

import pytest

from support.client import PATIENCE, in_background
from support.http_port import HTTP, fetch, metrics
from support.process import wait_until
from support.proxy import Link

# Far beyond a test's patience, so whatever ends has not waited for it.
ENDLESS = {"store.timeout": "1h"}


@pytest.fixture
def freeze(monkeypatch):
    """While it lasts, nothing that a node sends reaches the database."""

    @contextlib.contextmanager
    def frozen():
        thawed, held, admit = threading.Event(), [], Link.admit

        def hold(link, *command):
            held.append(link)
            return thawed.wait() and admit(link, *command)

        monkeypatch.setattr(Link, "admit", hold)
        try:
            yield held
        finally:
            thawed.set()

    return frozen


def thread_count(node):
    return len(os.listdir(f"/proc/{node.process.pid}/task"))


def test_the_pages_answer_and_nothing_piles_up(server_store, proxy, start_node, freeze):
    node = start_node(server_store.url_through(proxy.port), HTTP | ENDLESS)
    threads = thread_count(node)
    assert fetch(node, "/readyz").status == 200
    links = len(proxy.links)
    with freeze():
        asked = [in_background(fetch, node, path) for path in ("/readyz", "/metrics", "/") * 8]
        answers = [each.result(PATIENCE) for each in asked]
        assert [each.status for each in answers] == [503, 200, 503] * 8
        assert "did not answer in time" in answers[0].text
        assert "icelatch_store_up 0\n" in answers[1].text
        assert "did not answer in time" in answers[2].text
        assert len(proxy.links) <= links + 1
        wait_until(lambda: thread_count(node) <= threads, "the requests' threads to end")
    wait_until(lambda: fetch(node, "/readyz").status == 200, "readiness")


def test_the_pages_answer_while_the_pool_is_full(server_store, proxy, start_node, connect):
    node = start_node(server_store.url_through(proxy.port), HTTP | ENDLESS | {"store.pool-size": 1})
    # Otherwise it would be counted among those who wait.
    wait_until(lambda: "FORMER_LOCATIONS" in "".join(proxy.statements), "the healer's first round")
    trap = proxy.set_trap("delay", at="FROM DBS")
    calls = [in_background(connect(node).get_all_databases) for _ in range(3)]
    assert trap.sprung.wait(PATIENCE)
    wait_until(lambda: metrics(node)["pool_waiting_calls"] == 2, "a full pool")
    wait_until(lambda: "locks_held" in metrics(node), "the gauges")
    wait_until(lambda: fetch(node, "/").status == fetch(node, "/readyz").status == 200, "pages")
    assert not any(each.done() for each in calls)
    trap.released.set()
    assert all("default" in each.result(PATIENCE) for each in calls)


def test_a_page_that_is_slow_to_read_is_shown_the_next_time(server_store, proxy, start_node):
    node = start_node(server_store.url_through(proxy.port), HTTP | ENDLESS)
    first = proxy.set_trap("delay", at="ICELATCH_HISTORY.*ORDER BY")
    assert fetch(node, "/").status == 503
    assert first.sprung.wait(PATIENCE)
    second = proxy.set_trap("delay", at="ICELATCH_HISTORY.*ORDER BY")
    first.released.set()
    wait_until(lambda: fetch(node, "/").status == 200, "the late page")
    assert second.sprung.wait(PATIENCE)
    second.released.set()


def test_a_stop_does_not_wait_for_it(server_store, proxy, start_node, connect, freeze):
    node = start_node(server_store.url_through(proxy.port), HTTP | ENDLESS)
    client = connect(node)
    client.get_all_databases()
    with freeze() as held:
        call = in_background(client.get_all_databases)
        wait_until(lambda: held, "a call that hangs")
        node.process.terminate()
        assert node.process.wait(PATIENCE) == 0
    assert call.exception(PATIENCE)
    assert "stopped without finishing" in node.log

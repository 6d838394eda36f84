"""The HTTP port: probes, metrics and the status page."""

import html
import os
import re
from pathlib import Path

import pytest

from metastore import ttypes
from support import rows
from support.client import (
    PATIENCE,
    commit_of,
    component,
    iceberg_table,
    in_background,
    lock_of,
    lock_on,
    pointer,
    refusal,
    send_alter,
)
from support.http_port import HTTP, fetch, metrics
from support.icelatch import run_icelatch
from support.process import wait_until


def section(page, title):
    """The cells of each row under that heading."""
    [body] = [part for part in page.split("<h2>") if part.startswith(title)]
    found = [re.findall(r"<td[^>]*>([^<]*)", row) for row in body.split("<tr>")]
    return [[html.unescape(cell) for cell in cells] for cells in found if cells]


def listening_ports(node):
    files = {os.path.realpath(path) for path in Path(f"/proc/{node.process.pid}/fd").iterdir()}
    inodes = re.findall(r"socket:\[(\d+)\]", " ".join(files))
    sockets = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return {int(row[1][-4:], 16) for row in sockets if row[3] == "0A" and row[9] in inodes}


@pytest.fixture
def store(new_store):
    """The page and the gauges cover the whole store, so each test has its own."""
    return new_store()


@pytest.fixture
def node(store, start_node):
    return start_node(store.url, HTTP)


@pytest.fixture
def lone_node(tmp_path, start_node):
    return start_node(f"sqlite:{tmp_path}/lone.db", HTTP)


def test_http_is_off_by_default(tmp_path, start_node, lone_node):
    plain = start_node(f"sqlite:{tmp_path}/plain.db")
    assert listening_ports(plain) == {plain.port}
    assert len(listening_ports(lone_node)) == 2


def test_a_taken_port_ends_the_start(tmp_path, lone_node):
    places = ["--store", f"sqlite:{tmp_path}/other.db", "--warehouse", lone_node.warehouse_url]
    taken = f"127.0.0.1:{lone_node.port}"
    result = run_icelatch("serve", *places, "--listen", "127.0.0.1:0", "--http", taken)
    assert result.returncode != 0
    assert "--http" in result.stderr


@pytest.mark.parametrize(
    ("path", "status", "kind", "text"),
    [
        ("/", 200, "text/html", "No table is blocked."),
        ("/healthz", 200, "text/plain", "ok\n"),
        ("/readyz?verbose", 200, "text/plain", "ready\n"),
        ("/metrics", 200, "text/plain; version=0.0.4", "icelatch_store_up 1\n"),
        ("/other", 404, "text/plain", "Try /, /metrics"),
    ],
)
def test_routes(lone_node, path, status, kind, text):
    got, head, posted = (fetch(lone_node, path, method) for method in ("GET", "HEAD", "POST"))
    assert (got.status, head.status, posted.status) == (status, status, 405)
    assert got.headers["Content-Type"].startswith(kind)
    assert text in got.text
    assert posted.headers["Allow"] == "GET, HEAD"


def test_a_busy_node(store, node, client, db, iceberg):
    base = ("metadata_location", pointer(0))
    for _ in range(2):
        send_alter(client, "context", commit_of(iceberg, 1), expected=base)
    refusal(ttypes.MetaException, client.alter_table, db, "t", commit_of(iceberg, 2))
    dead = client.acquire(lock_on(db, agent="dead"))
    rows.silence(store, dead, rows.DAY)
    holder = client.acquire(lock_on(db, agent="holder"))
    for _ in range(2):
        client.enqueue(lock_on(db))

    expected = {
        'calls_total{method="alter_table_with_environment_context"}': 2,
        'call_errors_total{method="alter_table"}': 1,
        'call_errors_total{method="lock"}': 0,
        'call_duration_seconds_count{method="lock"}': 4,
        'call_duration_seconds_bucket{method="lock",le="+Inf"}': 4,
        "commits_total": 1,
        "resends_total": 1,
        "conflicts_total": 1,
        "locks_expired_total": 1,
        "locks_held": 1,
        "locks_waiting": 2,
        "store_errors_total": 0,
    }
    found = metrics(node)
    assert {name: found[name] for name in expected} == expected
    for name in ("longest_commit_wait_seconds", "lock_wait_seconds_sum", "pool_open_connections"):
        assert found[name] > 0, name

    page = fetch(node, "/").text
    assert "1 table is blocked." in page
    [blocked] = section(page, "Blocked tables")
    assert blocked[:2] == [f"{db}.t", "2"]
    assert blocked[3:6] == [str(holder), "alice on worker-1", "holder"]
    assert [row[-1] for row in section(page, "Latest refusals")] == ["00002.metadata.json"]
    assert [row[2] for row in section(page, "Latest commits")] == ["commit", "create"]
    assert [row[4] for row in section(page, "Locks that expired")] == ["dead"]


def test_a_lock_on_several_partitions_counts_once(node, client, db):
    request = lock_of(*(component(db, "t", f"day={day}") for day in range(3)))
    client.acquire(request)
    client.enqueue(request)
    page, found = fetch(node, "/").text, metrics(node)
    assert "1 held, 1 waiting" in page
    assert [row[1] for row in section(page, "Blocked tables")] == ["1"]
    assert (found["locks_held"], found["locks_waiting"]) == (1, 1)


def test_long_lists_are_cut_short(lone_node, connect):
    client = connect(lone_node)
    for number in range(60):
        client.lock(lock_on("default", f"t{number % 30}"))
    page = fetch(lone_node, "/").text
    assert "30 tables are blocked." in page
    assert len(section(page, "Blocked tables")) == 20
    assert "And 10 more" in page


def test_text_from_clients_is_escaped(lone_node, connect):
    client = connect(lone_node)
    client.set_ugi("<b>user</b>", [])
    client.create_table(iceberg_table("default"))
    client.acquire(lock_on("default", "<b>", agent="<b>job</b>", user="<b>", hostname="a\x1bb"))
    page = fetch(lone_node, "/").text
    assert "<b>" not in page and "\x1b" not in page
    assert section(page, "Locks held")[0][3] == "<b>job</b>"
    assert section(page, "Latest commits")[0][3] == "<b>user</b>"


def test_the_page_refreshes_itself_and_loads_nothing(lone_node):
    response = fetch(lone_node, "/")
    assert "http-equiv=refresh" in response.text
    assert not re.search(r"src=|href=|url\(|@import|<script", response.text)
    assert "default-src 'none'" in response.headers["Content-Security-Policy"]


def test_readiness_follows_the_database(server_store, proxy, start_node, monkeypatch):
    node = start_node(server_store.url_through(proxy.port), HTTP)
    proxy.cut_all()
    assert fetch(node, "/readyz").status == 200

    with monkeypatch.context() as patch:
        patch.setattr("support.proxy.Link.admit", lambda *_: False)
        ready, page = fetch(node, "/readyz"), fetch(node, "/")
        assert (ready.status, page.status, fetch(node, "/healthz").status) == (503, 503, 200)
        assert ready.text.startswith("not ready: ")
        assert "The database cannot be read" in page.text
        found = metrics(node)
        assert found["store_up"] == 0 and "locks_held" not in found

    wait_until(lambda: fetch(node, "/readyz").status == 200, "readiness")
    assert metrics(node)["store_up"] == 1


def test_a_slow_database_does_not_delay_healthz(server_store, proxy, start_node):
    node = start_node(server_store.url_through(proxy.port), HTTP)
    trap = proxy.set_trap("delay", at="ICELATCH_HISTORY.*ORDER BY")
    page = in_background(fetch, node, "/")
    assert trap.sprung.wait(PATIENCE)
    assert fetch(node, "/healthz").status == 200
    trap.released.set()
    assert page.result(PATIENCE).status == 200

"""The door itself: its routes, bad requests, limits and metrics."""

import contextlib
import json
import re
import socket
import time
from pathlib import Path

import pytest

from support.client import PATIENCE, race
from support.http_port import HTTP, metrics
from support.icelatch import Icelatch, run_icelatch
from support.process import resident_megabytes, wait_until
from support.rest import REST, SCHEMA, Rest, append, entry_path, rest_port, set_properties


@pytest.fixture
def door(start_node, sqlite_store, connect_rest):
    """Starts a node with these settings, and gives it with a client."""

    def start(settings=None):
        node = start_node(sqlite_store.url, REST | HTTP | (settings or {}))
        return node, connect_rest(node)

    return start


@pytest.fixture(scope="module")
def plain(sqlite_store, tmp_path_factory):
    warehouse = tmp_path_factory.mktemp("warehouse")
    node = Icelatch(sqlite_store.url, warehouse, arguments=["--rest", "127.0.0.1:0"])
    with node, Rest(rest_port(node)) as client:
        yield client


@pytest.fixture
def raw(cleanup):
    def connect(node, sent=b""):
        link = cleanup.enter_context(socket.create_connection(("127.0.0.1", rest_port(node))))
        link.settimeout(PATIENCE)
        link.sendall(sent)
        return link

    return connect


def read_to_end(link):
    received = b""
    with contextlib.suppress(ConnectionResetError):
        while chunk := link.recv(1 << 20):
            received += chunk
    return received


def test_it_is_off_by_default(start_node, sqlite_store):
    assert "serving REST" not in start_node(sqlite_store.url).log


def test_a_taken_port_is_named(door, sqlite_store, tmp_path):
    taken = f"127.0.0.1:{rest_port(door()[0])}"
    places = ["--store", sqlite_store.url, "--warehouse", tmp_path]
    result = run_icelatch("serve", *places, "--listen", "127.0.0.1:0", "--rest", taken)
    assert (result.returncode, "--rest" in result.stderr) == (1, True)


def test_the_endpoints_are_exactly_what_is_served(plain):
    config = plain.get("config?warehouse=anything").expect()
    assert (config["defaults"], config["overrides"]) == ({}, {})
    listed = {tuple(endpoint.split(" ")) for endpoint in config["endpoints"]}
    table = "/v1/{prefix}/namespaces/{namespace}/tables/{table}"
    others = {f"{table}/{end}" for end in ("credentials", "sign", "plan", "tasks", "unregister")}
    assert len(listed) == 24
    for path in {path for _, path in listed} | others:
        for method in ("GET", "HEAD", "POST", "PUT", "DELETE"):
            filled = re.sub(r"\{\w+\}", "absent", path.replace("/{prefix}", ""))
            status = plain.request(method, filled, {} if method == "POST" else None).status
            assert (status not in (405, 406)) == ((method, path) in listed), (method, path)


def test_what_is_left_out_says_so(plain):
    token = plain.request("POST", "oauth/tokens", b"grant_type=client_credentials")
    assert "oauth2-server-uri" in token.refused(406, "UnsupportedOperationException")
    for path in ("/", "/iceberg/v1/config", "/v1/prefix/namespaces", "/v1/namespaces//tables"):
        assert "/v1/config" in plain.get(path).refused(404, "NoSuchRouteException")


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "not valid JSON"),
        (b'{"namespace": ["a"],\n}', "line 2"),
        (b'{"namespace": ["a"], "namespace": ["b"]}', "duplicate"),
        (b'{"namespace": ["a\\u0000"]}', "\\u0000"),
        (b'{"namespace": ["\xff"]}', "UTF-8"),
        (b'{"namespace": ["a"]}\0', "UTF-8"),
        (b'{"namespace": ["a"], "id": 99999999999999999999}', "too big"),
        (b"[]", "must be a JSON object"),
        (b"[" * 100000, "limits.nesting"),
    ],
    ids=range(9),
)
def test_bad_json_is_named(plain, body, words):
    assert words in plain.post("namespaces", body).refused(400, "BadRequestException")
    assert plain.get("namespaces/a").status == 404


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_as_an_editor_saved_it(plain, db_name, encoding):
    body = f'{{\r\n  "namespace": ["{db_name}"]\r\n}}\r\n'.encode(encoding)
    assert plain.post("namespaces", body).expect()["namespace"] == [db_name]


@pytest.mark.parametrize("segment", ["%", "%zz", "%00", "%ff"])
def test_a_bad_escape_is_named(plain, segment):
    assert "percent-encoded" in plain.get(f"namespaces/{segment}").text


def test_a_web_page_changes_nothing(plain, db_name):
    page = {"Origin": "https://example.com", "Content-Type": "text/plain"}
    reply = plain.request("POST", "namespaces", {"namespace": [db_name]}, page)
    reply.refused(403, "ForbiddenException")
    assert plain.get(f"namespaces/{db_name}", page).status == 404


def test_limits_on_a_request(door, raw):
    node, rest = door({"limits.message-size": "64KB", "limits.elements": "100"})
    assert "limits.elements" in rest.post("namespaces", {"namespace": ["a"] * 101}).text
    for body in (b" " * (8 << 20), iter([b" " * 50000] * 2)):
        reply = rest.post("namespaces", body)
        assert "limits.message-size" in reply.refused(413, "RequestTooLargeException")
    unsent = raw(node, b"POST /v1/namespaces HTTP/1.1\r\nContent-Length: 999999999999\r\n\r\n")
    assert read_to_end(unsent).startswith(b"HTTP/1.1 413")
    assert rest.get("config").status == 200


def test_a_request_is_charged_for_its_tree(door):
    _, rest = door({"limits.request-memory": "4MB"})
    reply = rest.post("namespaces", {"namespace": ["a"], "padding": [{}] * 50000})
    assert "limits.request-memory" in reply.refused(400, "BadRequestException")
    assert rest.get("namespaces/a").status == 404


def test_both_doors_share_the_limit_on_connections(door, connect, connect_rest):
    node, rest = door({"limits.connections": "2"})
    rest.get("config").expect()
    thrift = connect(node)
    thrift.get_all_databases()
    refused = connect_rest(node).get("config")
    assert "limits.connections" in refused.refused(503, "ServiceUnavailableException")
    thrift.close()
    wait_until(lambda: connect_rest(node).get("config").status == 200, "room for another")


def test_a_trickle_and_an_idler_are_cut_off(door, raw):
    node, _ = door({"limits.request-time": "200ms", "limits.idle-time": "300ms"})
    assert read_to_end(raw(node, b"GET /v1/config HTTP/1.1\r\n\r\n")).startswith(b"HTTP/1.1 200")
    link = raw(node, b"POST /v1/namespaces HTTP/1.1\r\nContent-Length: 9999\r\n\r\n")

    def trickle():
        for _ in range(3000):
            link.sendall(b" ")
            time.sleep(0.01)

    with pytest.raises(ConnectionError):
        trickle()


def large_table(rest, namespace, name, snapshots):
    """Its metadata takes about 300 bytes for each."""
    made = rest.create(namespace, name)
    metadata = made["metadata"]
    metadata["snapshots"] = [
        append(metadata, **{f"total-{key}": "1" for key in "abcdef"})["updates"][0]["snapshot"]
        for _ in range(snapshots)
    ]
    metadata["last-sequence-number"] = 1
    Path(made["metadata-location"].removeprefix("file:")).write_text(json.dumps(metadata))


def test_a_client_that_does_not_read_loses_its_memory(door, raw, db_name):
    node, rest = door({"limits.reply-time": "500ms"})
    large_table(rest, rest.create_namespace(db_name), "t", 40000)
    link = raw(node, f"GET /v1/{entry_path(db_name, 't')} HTTP/1.1\r\n\r\n".encode())
    assert link.recv(12) == b"HTTP/1.1 200"
    wait_until(lambda: metrics(node)["rest_metadata_bytes"] == 0, "the reply to be given up")
    assert not read_to_end(link).endswith(b"}}")


def test_stalled_readers_give_way_to_others(door, raw, db_name):
    node, rest = door({"rest.metadata-memory": "40MB", "limits.reply-time": "1h"})
    large_table(rest, rest.create_namespace(db_name), "large", 40000)
    rest.create(db_name, "small")
    for _ in range(2):
        link = raw(node, f"GET /v1/{entry_path(db_name, 'large')} HTTP/1.1\r\n\r\n".encode())
        assert link.recv(12) == b"HTTP/1.1 200"
    rest.commit(db_name, "small", set_properties(a="1")).expect()
    assert len(rest.metadata(db_name, "large")["snapshots"]) == 40000


def test_a_whole_url_is_a_target_too(plain):
    plain.connection.request("GET", "http://catalog.example.com/v1/config")
    assert "endpoints" in json.load(plain.connection.getresponse())


def test_the_commit_that_outgrew_the_memory_can_be_resent(door, db_name):
    _, rest = door({"rest.metadata-memory": "2MB"})
    request = append(rest.create(rest.create_namespace(db_name), "t")["metadata"])
    request["updates"] += set_properties(**{f"k{number}": "" for number in range(6000)})["updates"]
    first = rest.commit(db_name, "t", request).expect()
    assert "rest.metadata-memory" in rest.commit(db_name, "t", set_properties(a="1")).text
    assert rest.commit(db_name, "t", request).expect() == first


def test_metadata_that_cannot_fit_is_refused(door, db_name):
    node, rest = door({"rest.metadata-memory": "2MB"})
    large_table(rest, rest.create_namespace(db_name), "t", 1000)
    assert len(rest.metadata(db_name, "t")["snapshots"]) == 1000
    reply = rest.commit(db_name, "t", set_properties(a="1"))
    assert "rest.metadata-memory" in reply.refused(400, "BadRequestException")
    wait_until(lambda: metrics(node)["rest_metadata_bytes"] == 0, "all memory to be given back")


@pytest.mark.memory
def test_large_commits_take_turns_within_the_setting(door, connect_rest, db_name):
    node, rest = door({"rest.metadata-memory": "100MB"})
    names = [f"t{number}" for number in range(10)]
    rest.create_namespace(db_name)
    for name in names:
        large_table(rest, db_name, name, 11000)
    before = resident_megabytes(node.process.pid)

    def commit(name, client):
        return lambda: client.commit(db_name, name, set_properties(a="1")).status

    assert race([commit(name, connect_rest(node)) for name in names]) == [200] * len(names)
    assert resident_megabytes(node.process.pid, "VmHWM") - before < 100


def test_metrics(door, db_name):
    node, rest = door()
    rest.create(rest.create_namespace(db_name), "t", schema=SCHEMA)
    rest.commit(db_name, "t", set_properties(a="1")).expect()
    rest.get(entry_path(db_name, "u")).expect(404)
    assert (
        metrics(node).items()
        >= {
            'calls_total{method="rest_update_table"}': 1,
            'call_errors_total{method="rest_load_table"}': 1,
            'rest_replies_total{status="200"}': 3,
            'rest_replies_total{status="404"}': 1,
            "commits_total": 1,
            "rest_connections": 1,
        }.items()
    )

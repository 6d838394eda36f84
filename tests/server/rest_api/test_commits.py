"""Commits and transactions: their turn in the queue, their races and their resends."""

import json
import uuid
from pathlib import Path

import pytest

from metastore.ttypes import LockState, MetaException
from support.client import PATIENCE, changed, in_background, lock_on, pointer_of, race, refusal
from support.http_port import HTTP, metrics
from support.process import port_is_open, wait_until
from support.rest import (
    REST,
    append,
    entry_path,
    finish_staged,
    identifier,
    rest_port,
    set_properties,
)
from support.rows import history, stock_lock, values


def path_of(location):
    return Path(location.removeprefix("file:"))


def files_of(result):
    return sorted(path_of(result["metadata-location"]).parent.iterdir())


def thrift_commit(thrift, namespace, name, /, **properties):
    """The row that a writer at the Thrift door sends, once it has written its file."""
    row = thrift.get_table(namespace, name)
    old = pointer_of(row)
    metadata = json.loads(path_of(old).read_text())
    metadata["properties"] |= properties
    file = path_of(old).with_name(
        f"{int(path_of(old).name[:5]) + 1:05}-{uuid.uuid4()}.metadata.json"
    )
    file.write_text(json.dumps(metadata))
    return changed(row, {"metadata_location": f"file:{file}", "previous_metadata_location": old})


def new_key():
    return str(uuid.uuid4())


@pytest.fixture
def table(rest, namespace):
    return rest.create(namespace, "t")


def test_a_commit_is_recorded_and_leaves_no_lock(rest, rest_store, thrift, namespace, table):
    request = append(table["metadata"])
    committed = rest.commit(namespace, "t", request).expect()
    snapshot_id = request["updates"][0]["snapshot"]["snapshot-id"]
    assert committed["metadata"]["current-snapshot-id"] == snapshot_id
    assert rest.load(namespace, "t") == committed
    pointers = (table["metadata-location"], committed["metadata-location"])
    assert history(rest_store, namespace)[-1] == ("commit", *pointers)
    assert thrift.locks(namespace) == []


@pytest.mark.parametrize(
    ("request_body", "status", "words"),
    [
        ({"updates": []}, 200, None),
        ({"requirements": [], "updates": [{"action": "paint"}]}, 400, "paint"),
        ({"requirements": [{"type": "assert-luck"}], "updates": []}, 400, "assert-luck"),
        ({"updates": [{"action": "set-current-schema", "schema-id": 9}]}, 400, "9"),
        ({"updates": [{"action": "set-location", "location": "file:/nowhere"}]}, 400, "roots"),
        (set_properties(**{"k" * 300: "v"}), None, "PARAM_KEY"),
        ({"requirements": []}, 400, "'updates'"),
        (
            {"requirements": [{"type": "assert-current-schema-id", "current-schema-id": 4}]}
            | set_properties(a="1"),
            409,
            "Requirement failed",
        ),
    ],
)
def test_nothing_is_left_of_a_commit_that_changes_nothing(
    rest, thrift, namespace, table, request_body, status, words
):
    before = files_of(table)
    reply = rest.commit(namespace, "t", request_body).expect(status or 400)
    assert words in reply["error"]["message"] if words else reply == table
    assert (rest.load(namespace, "t"), files_of(table)) == (table, before)
    assert thrift.locks(namespace) == []


def test_a_stale_thrift_commit_cannot_overwrite_it(rest, thrift, namespace, table):
    stale = thrift_commit(thrift, namespace, "t", a="1")
    committed = rest.commit(namespace, "t", set_properties(b="2")).expect()
    assert "has been modified" in refusal(MetaException, thrift.altered, stale)
    assert rest.load(namespace, "t") == committed


def test_it_waits_its_turn_and_builds_on_the_holders_commit(rest, thrift, namespace, table):
    holder = thrift.acquire(lock_on(namespace))
    waiting = in_background(rest.commit, namespace, "t", set_properties(rest="1"))
    wait_until(lambda: len(thrift.lock_ids(namespace)) == 2, "the commit to queue")
    later = thrift.enqueue(lock_on(namespace))
    thrift.altered(thrift_commit(thrift, namespace, "t", thrift="1"))
    assert not waiting.done()
    thrift.release(holder)
    properties = waiting.result(PATIENCE).expect()["metadata"]["properties"]
    assert properties.keys() >= {"rest", "thrift"}
    assert thrift.poll(later) == LockState.ACQUIRED


def test_a_stock_servers_lock_holds_it_up(rest_store, start_node, connect_rest, connect, db_name):
    node = start_node(rest_store.url, REST | {"rest.lock-wait": "100ms", "lock.hold": "off"})
    rest = connect_rest(node)
    made = rest.create(rest.create_namespace(db_name), "t")
    landed = append(made["metadata"])
    committed = rest.commit(db_name, "t", landed).expect()
    holder = stock_lock(rest_store, db_name)
    reply = rest.commit(db_name, "t", set_properties(a="1"))
    assert "rest.lock-wait" in reply.refused(503, "ServiceUnavailableException")
    assert reply.headers["Retry-After"]
    assert rest.commit(db_name, "t", landed).expect() == committed
    assert connect(node).lock_ids(db_name) == [holder]


def test_a_stop_answers_those_who_wait(rest_store, start_node, connect_rest, thrift, db_name):
    node = start_node(rest_store.url, REST)
    rest = connect_rest(node)
    rest.create(rest.create_namespace(db_name), "t")
    holder = thrift.acquire(lock_on(db_name))
    waiting = in_background(rest.commit, db_name, "t", set_properties(a="1"))
    wait_until(lambda: len(thrift.lock_ids(db_name)) == 2, "the commit to queue")
    node.stop()
    assert "stopping" in waiting.result(PATIENCE).refused(503, "ServiceUnavailableException")
    assert thrift.lock_ids(db_name) == [holder]


def test_a_stop_takes_the_commit_that_follows_a_load(start_door, connect_rest, db_name):
    """Iceberg's client sends it on the same connection unchecked, and never a second time."""
    node = start_door({})
    rest, silent = connect_rest(node), connect_rest(node)
    rest.create(rest.create_namespace(db_name), "t")
    assert silent.get("config").headers["Connection"] != "close"
    rest.load(db_name, "t")
    node.process.terminate()
    wait_until(lambda: not port_is_open(rest_port(node)), "the door to close")
    reply = rest.commit(db_name, "t", set_properties(a="1"))
    assert reply.expect()["metadata"]["properties"]["a"] == "1"
    assert reply.headers["Connection"] == "close"
    assert node.process.wait(PATIENCE) == 0


def test_racing_commits_that_require_nothing_all_land(rest_node, connect_rest, namespace, table):
    def writer(number, client):
        return lambda: [
            client.commit(namespace, "t", set_properties(**{f"k{number}.{turn}": "1"})).status
            for turn in range(4)
        ]

    clients = [connect_rest(rest_node) for _ in range(6)]
    assert race([writer(*each) for each in enumerate(clients)]) == [[200] * 4] * 6
    properties = clients[0].metadata(namespace, "t")["properties"]
    assert len([key for key in properties if key.startswith("k")]) == 24
    assert len(files_of(table)) == 25


class TestBehindAProxy:
    """Which holds back or loses chosen statements."""

    @pytest.fixture
    def node(self, start_node, server_store, proxy):
        return start_node(server_store.url_through(proxy.port), REST | HTTP)

    @pytest.fixture
    def rest(self, node, connect_rest):
        return connect_rest(node)

    @pytest.fixture
    def thrift(self, start_node, server_store, connect):
        return connect(start_node(server_store.url))

    def held_before_its_rows(self, proxy, call, *arguments):
        trap = proxy.set_trap("delay", at="FROM TBLS.* FOR (NO KEY )?UPDATE")
        future = in_background(call, *arguments)
        assert trap.sprung.wait(PATIENCE)
        return trap, future

    def test_a_lost_race_is_no_conflict(
        self, node, rest, thrift, proxy, server_store, namespace, table
    ):
        request = append(table["metadata"])
        trap, committing = self.held_before_its_rows(proxy, rest.commit, namespace, "t", request)
        thrift.altered(thrift_commit(thrift, namespace, "t", thrift="1"))
        trap.released.set()
        metadata = committing.result(PATIENCE).expect()["metadata"]
        assert ("thrift" in metadata["properties"], len(metadata["snapshots"])) == (True, 1)
        assert len(files_of(table)) == 3
        assert (metrics(node)["rest_races_lost_total"], metrics(node)["conflicts_total"]) == (1, 0)

    def test_an_alter_of_the_row_alone_is_kept(self, rest, thrift, proxy, namespace, table):
        request = set_properties(a="1")
        trap, committing = self.held_before_its_rows(proxy, rest.commit, namespace, "t", request)
        row = thrift.altered(changed(thrift.get_table(namespace, "t"), owner="bob"))
        trap.released.set()
        committing.result(PATIENCE).expect()
        assert (thrift.reread(row).owner, thrift.reread(row).parameters["a"]) == ("bob", "1")

    def test_it_does_not_land_once_its_lock_is_gone(self, rest, thrift, proxy, namespace, table):
        """The next holder may be behind a stock server, and has compared pointers already."""
        request = set_properties(a="1")
        trap, committing = self.held_before_its_rows(proxy, rest.commit, namespace, "t", request)
        thrift.release(*thrift.lock_ids(namespace))
        holder = thrift.acquire(lock_on(namespace))
        trap.released.set()
        wait_until(lambda: len(thrift.lock_ids(namespace)) == 2, "the commit to queue again")
        assert pointer_of(thrift.get_table(namespace, "t")) == table["metadata-location"]
        thrift.release(holder)
        assert committing.result(PATIENCE).expect()["metadata"]["properties"]["a"] == "1"

    def test_a_slow_commit_keeps_its_lock(
        self, start_node, server_store, connect, connect_rest, proxy, db_name
    ):
        lease = {"lock.commit-lease": "2s"}
        rest = connect_rest(start_node(server_store.url_through(proxy.port), REST | lease))
        rival = connect(start_node(server_store.url, lease))
        rest.create(rest.create_namespace(db_name), "t")
        request = set_properties(a="1")
        trap, committing = self.held_before_its_rows(proxy, rest.commit, db_name, "t", request)
        (own,) = rival.locks(db_name)
        waiter = rival.enqueue(lock_on(db_name))

        def outlived():
            assert rival.poll(waiter) == LockState.WAITING
            return rival.locks(db_name)[0].lastheartbeat > own.lastheartbeat + 2200

        wait_until(outlived, "a lease to pass")
        trap.released.set()
        committing.result(PATIENCE).expect()

    def test_a_table_that_is_only_required_is_held_too(self, rest, thrift, proxy, namespace, table):
        rest.create(namespace, "u")
        required = {"type": "assert-table-uuid", "uuid": table["metadata"]["table-uuid"]}
        requests = {"t": {"requirements": [required], "updates": []}, "u": set_properties(a="1")}
        trap, committing = self.held_before_its_rows(proxy, rest.transact, namespace, requests)
        thrift.drop_table(namespace, "t", False)
        trap.released.set()
        committing.result(PATIENCE).refused(404, "NoSuchTableException")
        assert "a" not in rest.metadata(namespace, "u")["properties"]

    @pytest.mark.parametrize("cut", ["cut-before", "cut-after"])
    @pytest.mark.parametrize("keyed", [False, True])
    def test_an_unknown_outcome_keeps_the_file(
        self, rest, thrift, proxy, namespace, table, cut, keyed
    ):
        request, key = append(table["metadata"]), new_key() if keyed else None
        proxy.set_trap(cut, after="ICELATCH_HISTORY \\(")
        rest.commit(namespace, "t", request, key).refused(500, "CommitStateUnknownException")
        assert len(files_of(table)) == 2
        assert len(rest.metadata(namespace, "t")["snapshots"]) == (cut == "cut-after")
        assert len(rest.commit(namespace, "t", request, key).expect()["metadata"]["snapshots"]) == 1
        assert thrift.locks(namespace) == []

    def test_a_lock_whose_reply_is_lost_is_found(self, rest, thrift, proxy, namespace, table):
        trap = proxy.set_trap("cut-after", after='INSERT INTO "?HIVE_LOCKS')
        rest.commit(namespace, "t", set_properties(a="1")).expect()
        assert trap.sprung.is_set()
        assert thrift.locks(namespace) == []


def test_old_metadata_files_go_if_the_table_asks(rest, namespace):
    asks = {
        "write.metadata.delete-after-commit.enabled": "true",
        "write.metadata.previous-versions-max": "1",
    }
    results = [rest.create(namespace, "t", properties=asks)]
    request = {"name": "twin", "metadata-location": results[0]["metadata-location"]}
    rest.post(f"namespaces/{namespace}/register", request).expect()
    for number in range(4):
        results.append(rest.commit(namespace, "t", set_properties(a=str(number))).expect())
    kept = [path_of(results[number]["metadata-location"]) for number in (0, 3, 4)]
    assert files_of(results[0]) == kept


def test_a_registered_log_cannot_have_other_files_deleted(rest, namespace, table):
    theirs = rest.create(namespace, "other")["metadata-location"]
    rest.commit(namespace, "other", set_properties(a="1")).expect()
    data = path_of(table["metadata"]["location"]) / "rows.parquet"
    data.write_text("rows")
    metadata = table["metadata"]
    metadata["properties"]["write.metadata.delete-after-commit.enabled"] = "true"
    metadata["properties"]["write.metadata.previous-versions-max"] = "1"
    metadata["metadata-log"] = [
        {"timestamp-ms": metadata["last-updated-ms"], "metadata-file": file}
        for file in (theirs, f"file:{data}")
    ]
    path_of(table["metadata-location"]).write_text(json.dumps(metadata))
    rest.commit(namespace, "t", set_properties(a="1")).expect()
    assert path_of(theirs).exists()
    assert data.exists()


def test_a_resend_is_known_by_its_snapshot(rest, rest_store, namespace, table):
    request = append(table["metadata"])
    first = rest.commit(namespace, "t", request).expect()
    assert rest.commit(namespace, "t", request).expect() == first
    later = rest.commit(namespace, "t", append(first["metadata"])).expect()
    assert rest.commit(namespace, "t", request).expect() == later
    assert rest.commit(namespace, "t", {"updates": request["updates"]}).expect() == later
    assert len(history(rest_store, namespace)) == len(files_of(table)) == 3
    rest.commit(namespace, "t", append(table["metadata"])).refused(409, "CommitFailedException")


@pytest.mark.parametrize("since", ["rename", "expiry", "rollback", "drop"])
def test_a_resend_is_known_though_its_snapshot_is_out_of_sight(rest, namespace, table, since):
    request = append(table["metadata"])
    first = rest.commit(namespace, "t", request).expect()
    if since == "rename":
        names = {"source": identifier(namespace, "t"), "destination": identifier(namespace, "u")}
        rest.post("tables/rename", names).expect(204)
    elif since == "drop":
        rest.delete(entry_path(namespace, "t")).expect(204)
    else:
        later = append(first["metadata"])
        ids = [first["metadata"]["current-snapshot-id"]]
        later["updates"] += [
            {"action": "remove-snapshots", "snapshot-ids": ids}
            if since == "expiry"
            else {"action": "remove-snapshot-ref", "ref-name": "main"}
        ]
        rest.commit(namespace, "t", later).expect()
    before = files_of(table)
    assert rest.commit(namespace, "t", request).expect() == first
    assert files_of(table) == before


def test_the_same_request_lands_in_a_table_made_anew(rest, namespace, table):
    request = {"updates": append(table["metadata"])["updates"]}
    for _ in range(2):
        assert len(rest.commit(namespace, "t", request).expect()["metadata"]["snapshots"]) == 1
        assert len(rest.metadata(namespace, "t")["snapshots"]) == 1
        rest.delete(entry_path(namespace, "t")).expect(204)
        rest.create(namespace, "t")


def test_a_known_snapshot_with_more_is_neither_refused_nor_swallowed(rest, namespace, table):
    add, move = append(table["metadata"])["updates"]
    rest.create(namespace, "u")
    staged = rest.commit(namespace, "t", {"updates": [add]}).expect()
    for reply in (
        rest.commit(namespace, "t", {"updates": [add, move]}),
        rest.commit(namespace, "t", {"updates": [add, {"action": "paint"}]}),
        rest.commit(namespace, "t", {"updates": [add, *set_properties(a="1")["updates"]]}),
        rest.transact(namespace, {"t": {"updates": [add]}, "u": set_properties(a="1")}),
        rest.transact(
            namespace, {"t": {"updates": [add]}, "new": finish_staged(rest.stage(namespace, "new"))}
        ),
    ):
        assert "Keep the files" in reply.refused(500, "CommitStateUnknownException")
    assert rest.load(namespace, "t") == staged


def test_a_key_covers_a_commit_that_changed_nothing(rest, namespace, table):
    request, key = {"updates": [{"action": "remove-snapshot-ref", "ref-name": "main"}]}, new_key()
    assert rest.commit(namespace, "t", request, key).expect() == table
    later = rest.commit(namespace, "t", append(table["metadata"])).expect()
    assert rest.commit(namespace, "t", request, key).expect() == table
    assert rest.load(namespace, "t") == later


@pytest.mark.parametrize("keyed", [False, True])
def test_copies_of_a_create_with_data_all_succeed(rest_node, connect_rest, rest, namespace, keyed):
    staged = rest.stage(namespace, "t")
    request = finish_staged(staged)
    request["updates"] += append(staged)["updates"]
    key = new_key() if keyed else None
    clients = [connect_rest(rest_node) for _ in range(4)]
    replies = race([lambda c=client: c.commit(namespace, "t", request, key) for client in clients])
    made = rest.load(namespace, "t")
    assert [reply.expect() for reply in replies] == [made] * 4
    assert len(files_of(made)) == 1


def test_a_key_brings_back_the_first_answer(rest, rest_store, namespace, table):
    key = new_key()
    first = rest.commit(namespace, "t", set_properties(a="1"), key).expect()
    later = rest.commit(namespace, "t", set_properties(a="2")).expect()
    assert rest.commit(namespace, "t", set_properties(a="1"), key).expect() == first
    other = rest.commit(namespace, "t", set_properties(a="3"), key)
    assert "another request" in other.refused(400, "BadRequestException")
    assert rest.load(namespace, "t") == later
    path_of(first["metadata-location"]).unlink()
    assert rest.commit(namespace, "t", set_properties(a="1"), key).expect() == later


def test_copies_with_one_key_land_once(rest_node, connect_rest, namespace, table):
    key = new_key()
    request = {"updates": [{"action": "upgrade-format-version", "format-version": 3}]}
    request["requirements"] = [{"type": "assert-current-schema-id", "current-schema-id": 0}]
    request["updates"] += [
        {
            "action": "add-schema",
            "schema": {"type": "struct", "fields": table["metadata"]["schemas"][0]["fields"][:1]},
        },
        {"action": "set-current-schema", "schema-id": -1},
    ]
    clients = [connect_rest(rest_node) for _ in range(5)]
    replies = race([lambda c=client: c.commit(namespace, "t", request, key) for client in clients])
    assert [reply.expect() for reply in replies] == [clients[0].load(namespace, "t")] * 5
    assert len(files_of(table)) == 2


def test_a_refusal_is_final_for_its_key(rest, namespace):
    key = new_key()
    first = rest.commit(namespace, "é", set_properties(a="1"), key)
    assert rest.commit(namespace, "é", set_properties(a="1"), key).expect(404) == first.json
    key = new_key()
    first = rest.commit(namespace, "t", set_properties(a="1"), key)
    made = rest.create(namespace, "t")
    assert rest.commit(namespace, "t", set_properties(a="1"), key).expect(404) == first.json
    assert rest.load(namespace, "t") == made


def test_every_change_takes_a_key(rest, db_name):
    tables = f"namespaces/{db_name}/tables"
    names = {"source": identifier(db_name, "t"), "destination": identifier(db_name, "u")}
    change = {"identifier": identifier(db_name, "u")} | set_properties(a="1")
    schema = {"type": "struct", "fields": [{"id": 1, "name": "a", "type": "int", "required": True}]}
    for method, path, body in [
        ("POST", "namespaces", {"namespace": [db_name], "properties": {"a": "1"}}),
        ("POST", f"namespaces/{db_name}/properties", {"removals": ["a"]}),
        ("POST", tables, {"name": "t", "schema": schema, "stage-create": True}),
        ("POST", tables, {"name": "t", "schema": schema}),
        ("POST", "tables/rename", names),
        ("POST", "transactions/commit", {"table-changes": [change]}),
        ("DELETE", f"{tables}/u?purgeRequested=true", None),
        ("DELETE", f"namespaces/{db_name}", None),
    ]:
        headers = {"Idempotency-Key": new_key()}
        first, second = (rest.request(method, path, body, headers) for _ in range(2))
        assert first.status == second.status < 300, (path, second.text)
        assert first.json == second.json


def test_old_keys_are_forgotten(new_store, start_node, connect_rest):
    store = new_store()
    rest = connect_rest(start_node(store.url, REST | {"server.janitor-interval": "20ms"}))
    assert rest.get("config").expect()["idempotency-key-lifetime"] == "PT30M"
    rest.post("namespaces", {"namespace": ["old"]}, "one").expect()
    store.sql("UPDATE ICELATCH_RECEIPTS SET RECORDED_AT = RECORDED_AT - 3700000")
    rest.post("namespaces", {"namespace": ["new"]}, "two").expect()
    kept = "SELECT OUTCOME FROM ICELATCH_RECEIPTS"
    wait_until(lambda: len(values(store, kept)) == 1, "the old receipt to go")
    assert '"new"' in values(store, kept)[0]


@pytest.fixture
def pair(rest, namespace):
    return {name: rest.create(namespace, name) for name in ("a", "b")}


def test_a_transaction_commits_and_creates(rest, thrift, namespace, pair):
    requests = {name: append(made["metadata"]) for name, made in pair.items()}
    requests["c"] = finish_staged(rest.stage(namespace, "c"))
    for _ in range(2):
        rest.transact(namespace, requests).expect(204)
        assert [len(rest.metadata(namespace, name)["snapshots"]) for name in "abc"] == [1, 1, 0]
    assert thrift.locks(namespace) == []


@pytest.mark.parametrize(
    ("last", "status"),
    [
        ({"requirements": [{"type": "assert-create"}], "updates": []}, 409),
        ({"updates": [{"action": "paint"}]}, 400),
        # Only the store finds this, once every file is written and the other rows are changed.
        (set_properties(**{"k" * 300: "v"}), 400),
    ],
)
def test_a_transaction_that_fails_at_its_end_leaves_nothing(
    rest, thrift, namespace, pair, last, status
):
    requests = {"a": append(pair["a"]["metadata"]), "c": finish_staged(rest.stage(namespace, "c"))}
    rest.transact(namespace, requests | {"b": last}).expect(status)
    assert {name: rest.load(namespace, name) for name in pair} == pair
    assert thrift.get_all_tables(namespace) == ["a", "b"]
    folder = path_of(pair["a"]["metadata"]["location"]).parent
    assert len(list(folder.glob("**/*.json"))) == 2
    assert thrift.locks(namespace) == []


def test_a_transaction_names_what_is_wrong(rest, namespace, pair):
    stale = append(pair["b"]["metadata"])
    rest.commit(namespace, "b", append(pair["b"]["metadata"])).expect()
    change = set_properties(x="1")
    reply = rest.transact(namespace, {"a": change, "b": stale})
    assert f"{namespace}.b" in reply.refused(409, "CommitFailedException")
    assert "twice" in rest.transact(namespace, {"a": change, "A": change}).text
    assert "from 1 to 1000" in rest.transact(namespace, {}).refused(400, "BadRequestException")
    rest.transact(namespace, {"a": change, "gone": change}).refused(404, "NoSuchTableException")
    assert rest.load(namespace, "a") == pair["a"]


def test_a_transaction_with_a_landed_part_is_not_refused(rest, namespace, pair):
    """A refusal would have its writer delete the files that the first table needs."""
    requests = {name: append(made["metadata"]) for name, made in pair.items()}
    rest.commit(namespace, "a", requests["a"]).expect()
    assert "Keep the files" in rest.transact(namespace, requests).refused(
        500, "CommitStateUnknownException"
    )
    assert rest.load(namespace, "b") == pair["b"]


def test_crossing_transactions_all_land_whole(rest_node, connect_rest, rest, namespace):
    for name in "abc":
        rest.create(namespace, name)

    def writer(order, client):
        return lambda: [
            client.transact(
                namespace, {name: set_properties(last=f"{order}{turn}") for name in order}
            ).status
            for turn in range(4)
        ]

    orders = ["abc", "cba", "bca", "acb"]
    assert race([writer(order, connect_rest(rest_node)) for order in orders]) == [[204] * 4] * 4
    tables = [rest.metadata(namespace, name) for name in "abc"]
    assert len({metadata["properties"]["last"] for metadata in tables}) == 1
    assert [len(metadata["metadata-log"]) for metadata in tables] == [16] * 3


def test_a_report_is_taken(rest, namespace, table):
    report = {"report-type": "scan-report", "table-name": "t", "metrics": {}}
    rest.post(entry_path(namespace, "t") + "/metrics", report).expect(204)
    rest.stage(namespace, "u")
    rest.post(entry_path(namespace, "u") + "/metrics", report).expect(204)
    assert "report-type" in rest.post(entry_path(namespace, "t") + "/metrics", {}).text

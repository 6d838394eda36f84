"""The same random requests go to icelatch and to Iceberg's reference server. Each must have the
same outcome, and leave the same metadata, in a file that Java and PyIceberg load."""

import gzip
import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from pyiceberg.table.metadata import TableMetadataUtil

from support.icelatch import Icelatch
from support.random_updates import ID_REQUIREMENTS, OWN_UUID, TableRequests, ViewRequests
from support.rest import REST, Rest, entry_path, finish_staged, rest_port
from support.rest_reference import ReferenceServer

# Raise it to search further.
SEQUENCES = int(os.environ.get("ICELATCH_SEQUENCES", "8"))
COMMITS = 30

SHARED_ACTIONS = {"assign-uuid", "upgrade-format-version", "add-schema", "set-location"}
SHARED_ACTIONS |= {"set-properties", "remove-properties"}
VIEW_ACTIONS = SHARED_ACTIONS | {"add-view-version", "set-current-view-version"}
TABLE_ACTIONS = SHARED_ACTIONS | {
    *("set-current-schema", "remove-schemas"),
    *("add-spec", "set-default-spec", "remove-partition-specs"),
    *("add-sort-order", "set-default-sort-order"),
    *("add-snapshot", "remove-snapshots", "set-snapshot-ref", "remove-snapshot-ref"),
    *("set-statistics", "remove-statistics"),
    *("set-partition-statistics", "remove-partition-statistics"),
    *("add-encryption-key", "remove-encryption-key"),
}
TABLE_REQUIREMENTS = {
    f"assert-{name}" for name in ("create", "table-uuid", "ref-snapshot-id", *ID_REQUIREMENTS)
}


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    """Both servers write here, so that locations are the same. File names never are."""
    return tmp_path_factory.mktemp("warehouse")


@pytest.fixture(scope="module")
def reference(warehouse):
    # Without its native library, Hadoop runs chmod for each file that it writes.
    plain_files = {"io-impl": "org.apache.iceberg.TestTables$LocalFileIO"}
    with ReferenceServer(warehouse, properties=plain_files) as server:
        yield server


@pytest.fixture(scope="module")
def doors(sql_server, warehouse, reference):
    with (
        Icelatch(sql_server.new_store().url, warehouse, REST) as node,
        Rest(rest_port(node)) as ours,
        Rest(reference.port) as theirs,
    ):
        ours.create_namespace("db")
        theirs.create_namespace("db")
        yield ours, theirs


def in_order(metadata):
    """Without what Java leaves to a hash table's order, or leaves out when it is empty."""
    metadata = json.loads(json.dumps(metadata))
    metadata.setdefault("properties", {})
    for schema in [*metadata["schemas"], metadata.get("schema", {})]:
        schema.get("identifier-field-ids", []).sort()
    for name in ("statistics", "partition-statistics"):
        metadata.get(name, []).sort(key=lambda file: file["snapshot-id"])
    return metadata


def without_random_part(location):
    return re.sub(r"(/\d{5}-)[-0-9a-f]{36}\.", r"\1.", location)


def comparable(result):
    """Without the UUID, the server's own times and the random part of files' names."""
    metadata = in_order(result["metadata"])
    metadata["file"] = without_random_part(result.get("metadata-location") or "")
    for name in ("table-uuid", "view-uuid", "last-updated-ms"):
        metadata[name] = name in metadata
    for entry in metadata.get("metadata-log", []):
        entry["timestamp-ms"] = "the server's"
        entry["metadata-file"] = without_random_part(entry["metadata-file"])
    for noun in ("snapshot", "version"):
        times = {one[f"{noun}-id"]: one["timestamp-ms"] for one in metadata.get(f"{noun}s", [])}
        for entry in metadata.get(f"{noun}-log", []):
            if entry["timestamp-ms"] != times[entry[f"{noun}-id"]]:
                entry["timestamp-ms"] = "the server's"
    return metadata


def outcome(reply):
    """The reference has many statuses for a refusal, by the type of Java's exception."""
    return {200: "accepted", 409: "conflict"}.get(reply.status, "refused")


def deciding_parts(request, reply):
    """All the actions and requirements of a request that is accepted, or else the one at fault."""
    requirements = [one["type"] for one in request.get("requirements", [])]
    if reply.status == 200:
        return requirements + [one["action"] for one in request.get("updates", [])]
    message = reply.json["error"]["message"]
    if message.startswith("Requirement failed"):
        return requirements[-1:]
    return re.findall(r"^Cannot apply ([a-z-]+):", message)


def is_known_to_pyiceberg(table):
    """It lacks parts of the format: some types of format 3, and engines' own kinds of blob."""
    blobs = {blob["type"] for file in table["statistics"] for blob in file["blob-metadata"]}
    lacking = r'"(variant|geometry|geography)|_ns", "[^}]*-default"'
    has_new_type = re.search(lacking, json.dumps(table["schemas"]))
    return not has_new_type and blobs <= {"apache-datasketches-theta-v1"}


def load_file(reference, kind, result):
    """Have both libraries load the file of a reply. Return what Java would write for it."""
    path = Path(result["metadata-location"].removeprefix("file:"))
    content = path.read_bytes()
    stored = json.loads(gzip.decompress(content) if ".gz." in path.name else content)
    assert stored == result["metadata"]
    if kind == "tables" and is_known_to_pyiceberg(stored):
        assert TableMetadataUtil.parse_raw(json.dumps(stored)).location == stored["location"]
    return reference.parse(kind, path)


class Twins:
    """One table or view, as each server has it. `seen` collects what was tried, by outcome."""

    def __init__(self, doors, reference, kind, name, seen):
        self.doors, self.reference, self.kind, self.seen = doors, reference, kind, seen
        self.name = name
        self.path = entry_path("db", name, kind)
        self.uuids = ["", ""]
        self.metadata = None

    def post(self, side, path, request):
        body = json.dumps(request).replace(OWN_UUID, self.uuids[side])
        return self.doors[side].post(path, body.encode())

    def compare(self, request, ours, theirs):
        story = (
            f"{self.name}: {json.dumps(request)}\nours: {ours.text}\ntheirs: {theirs.text[:900]}"
        )
        assert ours.status in (200, 400, 409), story
        assert outcome(ours) == outcome(theirs), story
        self.seen |= {(outcome(ours), name) for name in deciding_parts(request, ours)}
        if ours.status != 200:
            return False
        assert comparable(ours.json) == comparable(theirs.json), story
        self.metadata = theirs.json["metadata"]
        self.uuids = [reply.json["metadata"][f"{self.kind[:-1]}-uuid"] for reply in (ours, theirs)]
        if ours.json.get("metadata-location"):
            written_by_java = load_file(self.reference, self.kind, ours.json)
            assert in_order(written_by_java) == in_order(ours.json["metadata"])
        return True

    def send(self, path, request):
        return self.compare(request, self.post(0, path, request), self.post(1, path, request))

    def commit(self, request):
        return self.send(self.path, request)

    def compare_loads(self):
        assert self.compare({}, *(door.get(self.path) for door in self.doors))


def create_table(twins, requests, version, location, is_staged):
    while True:
        request = requests.create(version) | {"name": twins.name, "location": location}
        request["stage-create"] = is_staged
        # The reference would add its own to a staged table.
        request["properties"]["created-at"] = "once"
        if twins.send("namespaces/db/tables", request):
            break
    if is_staged:
        request = finish_staged(twins.metadata)
        writing = request["updates"] + requests.move_snapshots(twins.metadata)
        assert twins.commit(request | {"updates": writing})
        assert not twins.commit(request)


def create_view(twins, requests, location):
    while True:
        request = requests.create() | {"name": twins.name, "location": location}
        theirs = twins.post(1, "namespaces/db/views", request)
        if theirs.status == 200:
            # The reference puts its own in place of the client's.
            version = theirs.json["metadata"]["versions"][0]
            request["view-version"] |= {name: version[name] for name in ("summary", "timestamp-ms")}
        if twins.compare(request, twins.post(0, "namespaces/db/views", request), theirs):
            return


def tried(seen, result):
    return {name for one, name in seen if one == result}


def test_tables(doors, reference, warehouse):
    seen = set()
    for seed in range(3 * SEQUENCES):
        requests = TableRequests(seed)
        twins = Twins(doors, reference, "tables", f"table{seed}", seen)
        location = f"{warehouse}/db.db/{twins.name}/"
        create_table(twins, requests, 1 + seed % 3, location, is_staged=seed % 2 == 1)
        for _ in range(COMMITS):
            twins.commit(requests.commit(twins.metadata))
        twins.compare_loads()
    assert tried(seen, "accepted") == TABLE_ACTIONS | TABLE_REQUIREMENTS
    assert tried(seen, "conflict") == TABLE_REQUIREMENTS | {"add-snapshot"}
    assert tried(seen, "refused") >= {
        *("upgrade-format-version", "set-properties", "add-snapshot", "set-snapshot-ref"),
        *("add-schema", "set-current-schema", "remove-schemas"),
        *("add-spec", "set-default-spec", "remove-partition-specs"),
        *("add-sort-order", "set-default-sort-order"),
    }


def test_views(doors, reference, warehouse):
    seen = set()
    for seed in range(SEQUENCES):
        requests = ViewRequests(seed)
        twins = Twins(doors, reference, "views", f"view{seed}", seen)
        create_view(twins, requests, f"{warehouse}/db.db/{twins.name}")
        for _ in range(COMMITS):
            twins.commit(requests.commit(twins.metadata))
        twins.compare_loads()
    assert tried(seen, "accepted") == VIEW_ACTIONS | {"assert-view-uuid"}
    assert tried(seen, "conflict") == {"assert-view-uuid"}
    assert tried(seen, "refused") >= {
        *("assign-uuid", "upgrade-format-version", "add-view-version", "set-current-view-version")
    }


@pytest.mark.parametrize("kind", ["tables", "views"])
def test_no_spoiled_request_leaves_a_file_that_cannot_be_loaded(doors, reference, kind):
    rest, statuses = doors[0], Counter()
    for seed in range(SEQUENCES):
        name = f"spoiled_{kind}{seed}"
        if kind == "tables":
            requests = TableRequests(seed)
            created = rest.create("db", name, properties={"format-version": str(1 + seed % 3)})
        else:
            requests = ViewRequests(seed)
            created = rest.try_create_view("db", name).expect()
        metadata = created["metadata"]
        for _ in range(COMMITS):
            updates = requests.spoiled(requests.updates(metadata, most_kinds=1))
            reply = rest.post(entry_path("db", name, kind), {"updates": updates})
            statuses[reply.status] += 1
            if reply.status == 200:
                metadata = load_file(reference, kind, reply.json)
                assert metadata["location"] == reply.json["metadata"]["location"]
    assert {200, 400} <= set(statuses) <= {200, 400, 409}

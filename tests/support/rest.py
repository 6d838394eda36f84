"""A node's REST door, spoken to with no Iceberg library between."""

import http.client
import itertools
import json
import time
from urllib.parse import quote

from support.client import PATIENCE

REST = {"rest.listen": "127.0.0.1:0"}
SCHEMA = {
    "type": "struct",
    "fields": [
        {"id": 1, "name": "id", "type": "long", "required": False},
        {"id": 2, "name": "name", "type": "string", "required": False},
    ],
}

# Past what a double holds exactly.
snapshot_ids = itertools.count(2**62 + 1)


def rest_port(node):
    return int(node.wait_for_log(r"serving REST at https?://\S+:(\d+)/")[1])


def rest_uri(node):
    return node.wait_for_log(r"serving REST at (\S+)/")[1]


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.text = response.read().decode()
        # The reference server answers a request that it cannot parse with a page of HTML.
        is_page = self.headers.get_content_type() == "text/html"
        self.json = json.loads(self.text) if self.text and not is_page else None

    def expect(self, status=200):
        """The body, which must have come with this status."""
        assert self.status == status, f"{self.status}: {self.text[:2000]}"
        return self.json

    def refused(self, status, kind):
        """The message of an error of this status and type."""
        error = self.expect(status)["error"]
        assert (error["code"], error["type"]) == (status, kind), error
        return error["message"]


def entry_path(namespace, name, kind="tables"):
    return f"namespaces/{quote(namespace, safe='')}/{kind}/{quote(name, safe='')}"


def identifier(namespace, name):
    return {"namespace": [namespace], "name": name}


def set_properties(**properties):
    return {"updates": [{"action": "set-properties", "updates": properties}]}


def append(metadata, **summary):
    """The request of a writer that has appended to main, as it stands in this metadata."""
    parent = metadata.get("refs", {}).get("main", {}).get("snapshot-id")
    snapshot_id = next(snapshot_ids)
    snapshot = {
        "snapshot-id": snapshot_id,
        "sequence-number": metadata.get("last-sequence-number", 0) + 1,
        "timestamp-ms": int(time.time() * 1000),
        "manifest-list": f"{metadata['location']}/metadata/snap-{snapshot_id}.avro",
        "summary": {"operation": "append", **summary},
        "schema-id": metadata["current-schema-id"],
    }
    if parent is not None:
        snapshot["parent-snapshot-id"] = parent
    main = {"ref-name": "main", "type": "branch", "snapshot-id": snapshot_id}
    return {
        "requirements": [
            {"type": "assert-table-uuid", "uuid": metadata["table-uuid"]},
            {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": parent},
        ],
        "updates": [
            {"action": "add-snapshot", "snapshot": snapshot},
            {"action": "set-snapshot-ref", **main},
        ],
    }


def finish_staged(metadata):
    """The request that creates a table which was staged with this metadata."""
    return {
        "requirements": [{"type": "assert-create"}],
        "updates": [
            {"action": "assign-uuid", "uuid": metadata["table-uuid"]},
            {"action": "upgrade-format-version", "format-version": metadata["format-version"]},
            {"action": "add-schema", "schema": metadata["schemas"][0]},
            {"action": "set-current-schema", "schema-id": -1},
            {"action": "add-spec", "spec": metadata["partition-specs"][0]},
            {"action": "set-default-spec", "spec-id": -1},
            {"action": "add-sort-order", "sort-order": metadata["sort-orders"][0]},
            {"action": "set-default-sort-order", "sort-order-id": -1},
            {"action": "set-location", "location": metadata["location"]},
            {"action": "set-properties", "updates": metadata["properties"]},
        ],
    }


def view_version(namespace, **sql_by_dialect):
    return {
        "version-id": 1,
        "timestamp-ms": int(time.time() * 1000),
        "schema-id": 0,
        "summary": {},
        "default-namespace": [namespace],
        "representations": [
            {"type": "sql", "dialect": dialect, "sql": sql}
            for dialect, sql in sql_by_dialect.items()
        ],
    }


class Rest:
    """One connection, which is opened again if the server has closed it. Paths follow /v1/.

    `tls` is an SSL context. Methods that return a Reply assert nothing."""

    def __init__(self, port, token=None, tls=None):
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.connection = (
            http.client.HTTPSConnection("localhost", port, timeout=PATIENCE, context=tls)
            if tls
            else http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)
        )

    def request(self, method, path, body=None, headers=None):
        if isinstance(body, dict | list):
            body = json.dumps(body).encode()
        path = path if path.startswith("/") else f"/v1/{path}"
        self.connection.request(method, path, body, self.headers | (headers or {}))
        return Reply(self.connection.getresponse())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, path, body, key=None):
        return self.request("POST", path, body, {"Idempotency-Key": key} if key else {})

    def delete(self, path, key=None):
        return self.request("DELETE", path, headers={"Idempotency-Key": key} if key else {})

    def create_namespace(self, name, **properties):
        self.post("namespaces", {"namespace": [name], "properties": properties}).expect()
        return name

    def try_create(self, namespace, name, **fields):
        request = {"name": name, "schema": SCHEMA} | fields
        return self.post(f"namespaces/{namespace}/tables", request)

    def create(self, namespace, name, **fields):
        """The LoadTableResult."""
        return self.try_create(namespace, name, **fields).expect()

    def stage(self, namespace, name, **fields):
        """The metadata."""
        return self.create(namespace, name, **{"stage-create": True}, **fields)["metadata"]

    def try_create_view(self, namespace, name, **sql_by_dialect):
        version = view_version(namespace, **(sql_by_dialect or {"spark": "select 1"}))
        request = {"name": name, "schema": SCHEMA, "view-version": version, "properties": {}}
        return self.post(f"namespaces/{namespace}/views", request)

    def load(self, namespace, name):
        """The LoadTableResult."""
        return self.get(entry_path(namespace, name)).expect()

    def metadata(self, namespace, name):
        return self.load(namespace, name)["metadata"]

    def commit(self, namespace, name, request, key=None):
        return self.post(entry_path(namespace, name), request, key)

    def transact(self, namespace, requests, key=None):
        """`requests` has each table's, by its name."""
        changes = [
            {"identifier": identifier(namespace, name)} | request
            for name, request in requests.items()
        ]
        return self.post("transactions/commit", {"table-changes": changes}, key)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

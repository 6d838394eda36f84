"""Creating, listing, loading, registering, renaming and dropping tables and views."""

import gzip
import json
import time
from pathlib import Path
from urllib.parse import quote

import pytest

from support.client import changed, external_table, hive_table, pointer_of, race, view
from support.process import wait_until
from support.rest import (
    REST,
    SCHEMA,
    append,
    entry_path,
    finish_staged,
    identifier,
    set_properties,
    view_version,
)
from support.rows import history


def path_of(location):
    return Path(location.removeprefix("file:"))


def names_in(rest, namespace, kind="tables", query=""):
    listing = rest.get(f"namespaces/{namespace}/{kind}{query}").expect()
    assert all(entry["namespace"] == [namespace] for entry in listing["identifiers"])
    return [entry["name"] for entry in listing["identifiers"]]


def rename(rest, namespace, old, new, kind="tables", new_namespace=None):
    source, destination = identifier(namespace, old), identifier(new_namespace or namespace, new)
    return rest.post(f"{kind}/rename", {"source": source, "destination": destination})


def register(rest, namespace, name, location, **fields):
    request = {"name": name, "metadata-location": location} | fields
    return rest.post(f"namespaces/{namespace}/register", request)


def test_a_table_is_created_in_its_namespace(rest, rest_node, rest_store, thrift, namespace):
    made = rest.create(namespace, "Orders")
    folder = f"{rest_node.warehouse_url}/{namespace}.db/orders"
    assert made["metadata"]["location"] == folder
    assert made["metadata-location"].startswith(f"{folder}/metadata/00000-")
    assert json.loads(path_of(made["metadata-location"]).read_text()) == made["metadata"]
    assert rest.load(namespace, "ORDERS") == made
    assert pointer_of(thrift.get_table(namespace, "orders")) == made["metadata-location"]
    assert history(rest_store, namespace) == [("create", None, made["metadata-location"])]
    assert rest.request("HEAD", entry_path(namespace, "orders")).status == 204
    assert rest.request("HEAD", entry_path(namespace, "orders", "views")).status == 404


def test_of_racing_creates_one_wins_and_no_file_is_left(rest_node, connect_rest, rest, namespace):
    clients = [connect_rest(rest_node) for _ in range(6)]
    replies = race([lambda client=client: client.try_create(namespace, "t") for client in clients])
    assert sorted(reply.status for reply in replies) == [200] + [409] * 5
    file = path_of(rest.load(namespace, "t")["metadata-location"])
    assert list(file.parent.iterdir()) == [file]


def test_a_staged_table_exists_only_after_its_commit(rest, thrift, namespace):
    staged = rest.create(namespace, "t", **{"stage-create": True})
    assert "metadata-location" not in staged
    assert not path_of(staged["metadata"]["location"]).exists()
    assert thrift.get_all_tables(namespace) == []
    made = rest.commit(namespace, "t", finish_staged(staged["metadata"])).expect()["metadata"]
    assert made["table-uuid"] == staged["metadata"]["table-uuid"]
    again = rest.commit(namespace, "t", finish_staged(staged["metadata"]))
    assert "table already exists" in again.refused(409, "CommitFailedException")


@pytest.mark.parametrize("stages", [False, True])
@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"name": "naïve"}, "not a valid object name"),
        ({"name": "n" * 256}, "too long"),
        ({"name": 7}, "'name' must be a string"),
        ({"location": "file:/nowhere/t"}, "warehouse.other-roots"),
        ({"location": "t"}, "not an absolute path"),
        ({"properties": {"encryption.key-id": "k", "format-version": "3"}}, "encrypted"),
        (
            {
                "schema": SCHEMA
                | {"fields": [*SCHEMA["fields"], SCHEMA["fields"][0] | {"id": 3, "name": "ID"}]}
            },
            "Duplicate column name id",
        ),
    ],
)
def test_a_table_that_cannot_be_leaves_nothing(rest, rest_node, namespace, fields, words, stages):
    request = {"name": "t", "schema": SCHEMA, "stage-create": stages} | fields
    reply = rest.post(f"namespaces/{namespace}/tables", request)
    assert words in reply.expect(400)["error"]["message"]
    assert list((rest_node.warehouse / f"{namespace}.db").iterdir()) == []


@pytest.mark.parametrize("name", ["a/b", "a b", "a+b", "100%", "a?b#c", ".."])
def test_punctuation_in_a_name(rest, rest_node, namespace, name):
    location = path_of(rest.create(namespace, name)["metadata"]["location"])
    assert location.parent == rest_node.warehouse / f"{namespace}.db"
    assert names_in(rest, namespace) == [name]
    as_java_writes_it = quote(name, safe="").replace("%20", "+")
    assert rest.get(f"namespaces/{namespace}/tables/{as_java_writes_it}").status == 200


def test_lists_come_in_pages_that_survive_changes(rest, thrift, namespace):
    for name in "abcde":
        rest.create(namespace, name)
    rest.try_create_view(namespace, "bb").expect()
    thrift.create_table(hive_table(namespace, "cc"))
    assert names_in(rest, namespace) == names_in(rest, namespace, query="?pageSize=2") == [*"abcde"]
    assert names_in(rest, namespace, "views") == ["bb"]
    pages, token = [], ""
    while token is not None:
        page = rest.get(f"namespaces/{namespace}/tables?pageToken={token}&pageSize=2").expect()
        pages.append([entry["name"] for entry in page["identifiers"]])
        token = page["next-page-token"]
        rest.delete(entry_path(namespace, pages[-1][-1])).expect(204)
    assert pages == [["a", "b"], ["c", "d"], ["e"]]
    bad = rest.get(f"namespaces/{namespace}/tables?pageToken=&pageSize=0")
    assert "pageSize" in bad.refused(400, "BadRequestException")


def test_a_load_is_spared_while_the_table_stays(rest, namespace):
    path = entry_path(namespace, "t")
    etag = rest.try_create(namespace, "t").headers["ETag"]
    for sent in (etag, f"W/{etag}", f'"other", {etag}'):
        same = rest.get(path, {"If-None-Match": sent})
        assert (same.status, same.text, same.headers["ETag"]) == (304, "", etag)
    assert rest.get(f"{path}?snapshots=refs", {"If-None-Match": etag}).status == 200
    committed = rest.commit(namespace, "t", set_properties(a="1"))
    moved = rest.get(path, {"If-None-Match": etag})
    assert (moved.status, moved.headers["ETag"]) == (200, committed.headers["ETag"])


def test_a_load_may_leave_out_old_snapshots(rest, namespace):
    metadata = rest.create(namespace, "t")["metadata"]
    for _ in range(3):
        metadata = rest.commit(namespace, "t", append(metadata)).expect()["metadata"]
    path = entry_path(namespace, "t")
    trimmed = rest.get(f"{path}?snapshots=refs").expect()["metadata"]
    assert trimmed["snapshots"] == metadata["snapshots"][-1:]
    assert rest.get(f"{path}?snapshots=all").expect()["metadata"] == metadata
    assert "snapshots" in rest.get(f"{path}?snapshots=some").refused(400, "BadRequestException")


@pytest.mark.parametrize("damage", [lambda text: text[:-9], lambda text: text + "}", lambda _: ""])
def test_a_damaged_file_is_not_passed_on(rest, namespace, damage):
    file = path_of(rest.create(namespace, "t")["metadata-location"])
    rest.load(namespace, "t")
    file.write_text(damage(file.read_text()))
    for reply in (
        rest.get(entry_path(namespace, "t")),
        rest.commit(namespace, "t", set_properties(a="1")),
    ):
        assert file.name in reply.refused(500, "ServiceFailureException")
    file.unlink()
    assert file.name in rest.get(entry_path(namespace, "t")).refused(404, "NotFoundException")
    rest.delete(entry_path(namespace, "t")).expect(204)


def test_a_file_that_was_mended_in_place_is_taken_as_it_now_is(rest, namespace):
    rest.create(namespace, "t")
    file = path_of(
        rest.commit(namespace, "t", set_properties(a="old")).expect()["metadata-location"]
    )
    file.write_text(file.read_text().replace('"old"', '"new"'))
    assert rest.metadata(namespace, "t")["properties"]["a"] == "new"
    committed = rest.commit(namespace, "t", set_properties(b="1")).expect()
    assert committed["metadata"]["properties"]["a"] == "new"


def test_so_is_one_that_had_long_been_left_alone(sqlite_store, start_node, connect_rest, db_name):
    rest = connect_rest(start_node(sqlite_store.url, REST))
    made = rest.create(rest.create_namespace(db_name), "t", properties={"a": "old"})
    file = path_of(made["metadata-location"])
    wait_until(lambda: time.time() > int(file.stat().st_ctime) + 2, "the file to settle")
    assert [rest.load(db_name, "t") for _ in range(3)] == [made] * 3
    file.write_text(file.read_text().replace('"old"', '"new"'))
    assert rest.metadata(db_name, "t")["properties"]["a"] == "new"


def test_gzip_is_written_and_read(rest, namespace):
    made = rest.create(namespace, "t", properties={"write.metadata.compression-codec": "gzip"})
    file = path_of(made["metadata-location"])
    assert file.name.endswith(".gz.metadata.json")
    assert json.loads(gzip.decompress(file.read_bytes())) == made["metadata"]
    assert rest.load(namespace, "t") == made


def test_register(rest, thrift, rest_node, namespace):
    first = rest.create(namespace, "t", properties={"a": "1"})
    second = rest.commit(namespace, "t", set_properties(a="2")).expect()
    rest.delete(entry_path(namespace, "t")).expect(204)
    assert register(rest, namespace, "u", second["metadata-location"]).expect() == second
    taken = register(rest, namespace, "u", first["metadata-location"])
    assert "already exists" in taken.refused(409, "AlreadyExistsException")
    for _ in range(2):
        back = register(rest, namespace, "u", first["metadata-location"], overwrite=True)
        assert back.expect() == first == rest.load(namespace, "u")
    assert thrift.get_table(namespace, "u").parameters["a"] == "1"
    assert register(rest, namespace, "new", first["metadata-location"], overwrite=True).expect()


@pytest.mark.parametrize("is_readable", [True, False])
def test_an_overwritten_table_leaves_no_wish_to_be_purged(rest, thrift, namespace, is_readable):
    old = rest.create(namespace, "t", properties={"gc.enabled": "true", "old": "1"})
    if not is_readable:
        path_of(old["metadata-location"]).unlink()
    new = rest.create(namespace, "u")["metadata-location"]
    register(rest, namespace, "t", new, overwrite=True).expect()
    parameters = thrift.get_table(namespace, "t").parameters
    assert "external.table.purge" not in parameters
    assert ("old" in parameters) != is_readable


def test_no_file_is_written_among_a_plain_tables(rest, rest_node, thrift, namespace):
    folder = rest_node.warehouse / f"{namespace}.db" / "sales"
    thrift.create_table(external_table(namespace, "sales_old", f"file:{folder}"))
    (folder.parent / "link").symlink_to(folder)
    rest.create(namespace, "t")
    for reply in (
        rest.try_create(namespace, "sales"),
        rest.try_create(namespace, "sales", **{"stage-create": True}),
        rest.try_create_view(namespace, "sales"),
        rest.try_create(namespace, "u", location=f"file://{folder}/below/"),
        rest.try_create(namespace, "u", location=f"file:{folder.parent}/link"),
        rest.commit(namespace, "t", set_properties(**{"write.metadata.path": f"file:{folder}"})),
        rest.commit(
            namespace, "t", {"updates": [{"action": "set-location", "location": str(folder)}]}
        ),
    ):
        assert f"{namespace}.sales_old" in reply.refused(400, "IllegalArgumentException")
    assert list(folder.iterdir()) == []


def test_a_plain_table_around_the_namespace_stops_no_create(rest, rest_node, thrift, namespace):
    folder = f"{rest_node.warehouse_url}/{namespace}.db"
    thrift.create_table(external_table(namespace, "everything", folder))
    assert rest.try_create(namespace, "t", location=f"{folder}/other").status == 200


def test_only_metadata_under_the_roots_is_registered(rest, rest_node, namespace, tmp_path):
    file = path_of(rest.create(namespace, "t")["metadata-location"])
    outside = tmp_path / file.name
    outside.write_bytes(file.read_bytes())
    link, secret = file.with_name("link.metadata.json"), file.with_name("secret.json")
    link.symlink_to(outside)
    secret.write_text('{"password": "hunter2"}')
    of_view = rest.try_create_view(namespace, "v").expect()["metadata-location"]
    for location in (f"file:{outside}", f"file:{link}", f"file:{secret}", of_view):
        assert "hunter2" not in json.dumps(register(rest, namespace, "u", location).expect(400))
    register(rest, namespace, "u", f"file:{file}.gone").refused(404, "NotFoundException")
    assert names_in(rest, namespace) == ["t"]


def test_rename_keeps_files_and_history(rest, rest_store, namespace):
    other = rest.create_namespace(f"{namespace}b")
    made = rest.create(namespace, "t")
    rest.create(other, "taken")
    rest.try_create_view(other, "v").expect()
    for name, words in (("taken", "Table already exists"), ("v", "View already exists")):
        reply = rename(rest, namespace, "t", name, new_namespace=other)
        assert words in reply.refused(409, "AlreadyExistsException")
    rename(rest, namespace, "t", "u", new_namespace="gone").refused(404, "NoSuchNamespaceException")
    rename(rest, namespace, "gone", "u").refused(404, "NoSuchTableException")
    rename(rest, namespace, "t", "u", "views").refused(404, "NoSuchViewException")
    rename(rest, namespace, "t", "é").refused(400, "IllegalArgumentException")
    rename(rest, namespace, "t", "u", new_namespace=other).expect(204)
    assert rest.load(other, "u") == made
    assert names_in(rest, namespace) == []
    assert ("create", None, made["metadata-location"]) in history(rest_store, other)


def test_a_drop_keeps_the_files(rest, thrift, namespace):
    made = rest.create(namespace, "t", properties={"gc.enabled": "true"})
    rest.delete(entry_path(namespace, "t") + "?purgeRequested=False").expect(204)
    assert thrift.get_all_tables(namespace) == []
    assert path_of(made["metadata-location"]).exists()
    rest.delete(entry_path(namespace, "t")).refused(404, "NoSuchTableException")


@pytest.mark.parametrize(
    "row",
    [
        hive_table,
        view,
        lambda db: external_table(db, parameters={"table_type": "ICEBERG"}),
        lambda db: view(db, parameters={"metadata_location": "gs://b/t/1.metadata.json"}),
    ],
    ids=["table", "view", "no-pointer", "trinos-materialized-view"],
)
def test_hives_own_rows_are_invisible_and_unharmed(rest, rest_node, thrift, namespace, row):
    staged = rest.stage(namespace, "t")
    other = rest.create(namespace, "other")
    before = thrift.created(row(namespace))
    files = sorted(rest_node.warehouse.glob(f"{namespace}.db/**/*"))
    for kind in ("tables", "views"):
        path = entry_path(namespace, "t", kind)
        assert "t" not in names_in(rest, namespace, kind)
        for reply in (
            rest.get(path),
            rest.request("HEAD", path),
            rest.post(path, set_properties(a="1")),
            rest.delete(path),
            rest.delete(f"{path}?purgeRequested=true"),
            rename(rest, namespace, "t", "u", kind),
        ):
            assert reply.status == 404
    for reply in (
        rest.try_create(namespace, "t"),
        rest.try_create(namespace, "t", **{"stage-create": True}),
        rest.try_create_view(namespace, "t"),
        rest.commit(namespace, "t", finish_staged(staged)),
        rest.transact(namespace, {"t": finish_staged(staged)}),
        register(rest, namespace, "t", other["metadata-location"], overwrite=True),
        rename(rest, namespace, "other", "t"),
    ):
        reply.refused(409, "AlreadyExistsException")
    assert thrift.reread(before) == before
    assert sorted(rest_node.warehouse.glob(f"{namespace}.db/**/*")) == files


def test_another_formats_mirror_can_only_be_read(rest, thrift, namespace):
    made = rest.create(namespace, "t")
    row = thrift.get_table(namespace, "t")
    mirror = changed(row, {"spark.sql.sources.provider": "delta"}, tableName="mirror")
    before = thrift.created(mirror)
    assert rest.load(namespace, "mirror") == made
    for reply in (
        rest.commit(namespace, "mirror", set_properties(a="1")),
        rest.delete(entry_path(namespace, "mirror") + "?purgeRequested=true"),
        rename(rest, namespace, "mirror", "u"),
    ):
        assert "mirrors a table of another format" in reply.expect(400)["error"]["message"]
    assert thrift.reread(before) == before


def test_a_view_through_its_life(rest, thrift, namespace):
    path = entry_path(namespace, "v", "views")
    made = rest.try_create_view(namespace, "v", trino="select 1", Hive="select 2").expect()
    assert rest.get(path).expect() == made
    row = thrift.get_table(namespace, "v")
    assert (row.tableType, row.parameters["table_type"]) == ("VIRTUAL_VIEW", "ICEBERG-VIEW")
    assert row.viewOriginalText == row.viewExpandedText == "select 2"
    assert row.parameters["uuid"] == made["metadata"]["view-uuid"]
    assert "EXTERNAL" not in row.parameters
    assert "View with same name" in rest.try_create(namespace, "v").expect(409)["error"]["message"]
    rest.delete(entry_path(namespace, "v")).refused(404, "NoSuchTableException")

    version = view_version(namespace, trino="select 3", hive="select 4")
    updates = [
        {"action": "add-view-version", "view-version": version},
        {"action": "set-current-view-version", "view-version-id": -1},
    ]
    replaced = rest.post(path, {"updates": updates}).expect()
    assert thrift.get_table(namespace, "v").viewOriginalText == "select 4"
    rename(rest, namespace, "v", "w", "views").expect(204)
    rest.delete(entry_path(namespace, "w", "views")).expect(204)
    request = {"name": "v", "metadata-location": replaced["metadata-location"]}
    assert rest.post(f"namespaces/{namespace}/register-view", request).expect() == replaced

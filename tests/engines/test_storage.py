"""File work on a real S3 server and a real HDFS, seen through clients of their own."""

import contextlib
import io
import itertools
import json
import random
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pyarrow as pa
import pytest
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.io import FileIO, InputFile, OutputFile

from metastore import ttypes
from metastore.ttypes import InvalidOperationException, MetaException
from support.client import (
    Client,
    changed,
    columns,
    commit_of,
    external_table,
    hive_table,
    pointer_of,
    refusal,
)
from support.icelatch import Icelatch, run_icelatch
from support.partitions import partition
from support.seaweed import ACCESS_KEY, BUCKET, SECRET_KEY, environment_without_aws
from support.stores import new_sqlite_store

NUMBERS = itertools.count(1)
ODD_NAMES = ["a b", "a+b", "a%20b", "100%", "a&b=c", "a?b#c", "a;b,c", "<é>'表'🧊"]
FILES = {"data": 5, "deep/er/data": 3}

only_s3 = pytest.mark.parametrize("storage", ["s3"], indirect=True)
only_hdfs = pytest.mark.parametrize("storage", ["hdfs"], indirect=True)
on_both_stores = pytest.mark.parametrize("store_kind", ["sqlite", "server"])


@pytest.fixture
def store_kind():
    return "sqlite"


@pytest.fixture
def own_store(request, store_kind, tmp_path):
    if store_kind == "server":
        return request.getfixturevalue("sql_server").new_store()
    return new_sqlite_store(tmp_path)


class Site:
    """A node with a warehouse of its own, a client, and the database "db" at `folder`."""

    def __init__(self, storage, root, node, client):
        self.storage = storage
        self.root = root
        self.folder = f"{root}/db.db"
        self.node = node
        self.client = client

    def url(self, path):
        return self.storage.url + path

    def path(self, stored):
        return stored.sd.location.removeprefix(self.storage.url)

    def fill(self, folder, files=FILES):
        with ThreadPoolExecutor(4) as pool:
            paths = [f"{folder}/{name}" for name in files]
            list(pool.map(self.storage.put, paths, [b"x" * size for size in files.values()]))

    def filled(self, table, files=FILES):
        stored = self.client.created(table)
        self.fill(self.path(stored), files)
        return stored

    def filled_partition(self, table, *values):
        stored = self.client.add_partition(partition(table, *values))
        self.fill(self.path(stored))
        return stored

    def rename(self, table, name="u", **fields):
        renamed = changed(table, tableName=name, **fields)
        self.client.alter_table(table.dbName, table.tableName, renamed)
        return self.client.reread(renamed)

    def check(self, status):
        result = run_icelatch("table", "check", "db.t", "--json", "--server", self.node.uri)
        assert result.returncode == status, result.stdout + result.stderr
        (report,) = json.loads(result.stdout)["tables"]
        return report


@pytest.fixture
def start(storage, own_store):
    """Starts a Site with no database. A setting given as None is left out."""
    with contextlib.ExitStack() as stack:

        def start(settings=None, root=None, **variables):
            root = root or f"/warehouse{next(NUMBERS)}"
            merged = storage.settings | (settings or {})
            settings = {key: value for key, value in merged.items() if value is not None}
            environment = environment_without_aws(**variables)
            node = Icelatch(own_store.url, storage.url + root, settings, env=environment)
            stack.enter_context(node)
            return Site(storage, root, node, stack.enter_context(Client(node.port, timeout=120)))

        yield start


def with_database(site):
    site.client.create_database(ttypes.Database("db"))
    return site


@pytest.fixture
def site(start):
    return with_database(start())


def by_day(name="t"):
    return hive_table("db", name, partitionKeys=columns("day string", "site string"))


def statistics(stored):
    return int(stored.parameters["numFiles"]), int(stored.parameters["totalSize"])


def under(folder, files=FILES):
    return {f"{folder}/{name}": size for name, size in files.items()}


def test_folders_are_made(storage, site):
    assert site.client.get_database("db").locationUri == site.url(site.folder)
    assert storage.exists(site.folder)
    table = site.client.created(by_day())
    assert site.path(table) == f"{site.folder}/t"
    assert storage.exists(site.path(table))
    added = site.client.add_partition(partition(table, "1", "a/b"))
    assert site.path(added) == f"{site.folder}/t/day=1/site=a%2Fb"
    assert storage.exists(site.path(added))
    assert storage.files(site.root) == {}


def test_files_are_counted(site):
    site.fill(f"{site.folder}/plain")
    assert statistics(site.client.created(hive_table("db", "plain"))) == (2, 8)
    table = site.client.created(by_day())
    site.fill(f"{site.folder}/t/day=1/site=a")
    assert statistics(site.client.add_partition(partition(table, "1", "a"))) == (2, 8)


@on_both_stores
def test_rename_moves_a_table_with_its_partitions(storage, site):
    table = site.client.created(by_day())
    site.filled_partition(table, "1", "a")
    site.client.add_partition(partition(table, "2", "empty"))
    site.client.create_database(ttypes.Database("other"))
    target = f"{site.root}/other.db/u"
    assert site.path(site.rename(table, dbName="other")) == target
    moved = [site.path(each) for each in site.client.get_partitions("other", "u", -1)]
    assert moved == [f"{target}/day=1/site=a", f"{target}/day=2/site=empty"]
    assert storage.files(site.root) == under("other.db/u/day=1/site=a")
    assert storage.exists(moved[1])
    assert not storage.exists(site.path(table))
    assert storage.exists(site.folder)


@on_both_stores
def test_rename_moves_a_partition(storage, site):
    table = site.client.created(by_day())
    added = site.filled_partition(table, "1", "a")
    site.client.rename_partition("db", "t", added.values, changed(added, values=["2", "b"]))
    moved = site.client.get_partition("db", "t", ["2", "b"])
    assert site.path(moved) == f"{site.folder}/t/day=2/site=b"
    assert storage.files(site.folder) == under("t/day=2/site=b")
    assert not storage.exists(f"{site.folder}/t/day=1")


def fail_updates(store, table):
    if store.kind == "mysql":
        action = "SIGNAL SQLSTATE '45000' SET MESSAGE_TEXT = 'out of order'"
    elif store.kind == "postgres":
        body = "'BEGIN RAISE $$out of order$$; END'"
        store.sql(f"CREATE OR REPLACE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS {body}")
        action = "EXECUTE FUNCTION fail()"
    else:
        action = "BEGIN SELECT RAISE(ABORT, 'out of order'); END"
    store.sql(f'CREATE TRIGGER fail_{table} BEFORE UPDATE ON "{table}" FOR EACH ROW {action}')


@on_both_stores
def test_a_failed_rename_leaves_the_files(storage, site, own_store):
    table = site.client.created(by_day())
    added = site.filled_partition(table, "1", "a")
    before = site.client.get_partitions("db", "t", -1)
    for name in ("TBLS", "PARTITIONS"):
        fail_updates(own_store, name)
    refusal(MetaException, site.rename, table)
    renamed = changed(added, values=["2", "b"])
    refusal(MetaException, site.client.rename_partition, "db", "t", added.values, renamed)
    assert site.client.get_partitions("db", "t", -1) == before
    assert storage.files(site.folder) == under("t/day=1/site=a")
    assert not storage.exists(f"{site.folder}/u")
    assert not storage.exists(f"{site.folder}/t/day=2/site=b")


@on_both_stores
def test_rename_does_not_move_onto_existing_data(storage, site):
    table = site.filled(hive_table("db"))
    site.fill(f"{site.folder}/u", {"theirs": 1})
    refusal(InvalidOperationException, site.rename, table)
    assert site.client.reread(table) == table
    assert storage.files(site.folder) == under("t") | {"u/theirs": 1}


def test_exchange(storage, site):
    source = site.client.created(by_day())
    site.client.create_table(by_day("u"))
    for values in (("1", "a"), ("1", "b"), ("10", "a")):
        site.filled_partition(source, *values)
    assert len(site.client.exchange_partitions({"day": "1"}, "db", "t", "db", "u")) == 2
    expected = under("u/day=1/site=a") | under("u/day=1/site=b") | under("t/day=10/site=a")
    assert storage.files(site.folder) == expected


def test_truncate(storage, site):
    table = site.filled(hive_table("db"))
    site.client.truncate_table("db", "t", None)
    assert storage.files(site.folder) == {}
    assert storage.exists(site.path(table))


@pytest.mark.parametrize(
    ("build", "parameters", "delete_data", "deleted"),
    [
        (hive_table, {}, True, True),
        (hive_table, {}, False, False),
        (external_table, {}, True, False),
        (external_table, {"external.table.purge": "true"}, True, True),
    ],
    ids=["managed", "data-kept", "external", "external-purge"],
)
def test_drop_table(storage, site, build, parameters, delete_data, deleted):
    table = site.filled(build("db", parameters=parameters))
    site.client.drop_table("db", "t", delete_data)
    assert storage.files(site.folder) == ({} if deleted else under("t"))
    assert storage.exists(site.path(table)) != deleted
    assert storage.exists(site.folder)


def test_drop_partition_and_database(storage, site):
    table = site.client.created(by_day())
    for day in "12":
        site.filled_partition(table, day, "a")
    site.client.drop_partition("db", "t", ["1", "a"], True)
    assert storage.files(site.folder) == under("t/day=2/site=a")
    assert not storage.exists(f"{site.folder}/t/day=1")
    site.client.drop_database("db", True, True)
    assert not storage.exists(site.folder)


@only_hdfs
@pytest.mark.parametrize("purge", [None, "ifPurge", "auto.purge", "setting"])
def test_trash(storage, start, purge):
    site = with_database(start({"hdfs.trash": "false" if purge == "setting" else None}))
    site.filled(hive_table("db", parameters={purge: "true"} if purge == "auto.purge" else {}))
    context = ttypes.EnvironmentContext({purge: "TRUE"} if purge == "ifPurge" else {})
    site.client.drop_table_with_environment_context("db", "t", True, context)
    assert storage.files(site.folder) == {}
    assert storage.files(storage.trash + site.folder) == ({} if purge else under("t"))


@only_hdfs
def test_trash_keeps_two_tables_of_one_name(storage, site):
    for size in 1, 2:
        site.filled(hive_table("db"), {"data": size})
        site.client.drop_table("db", "t", True)
    trashed = storage.files(storage.trash + site.folder)
    assert sorted(trashed.values()) == [1, 2]
    assert all(re.fullmatch(r"t\d*/data", path) for path in trashed)


def test_odd_names(storage, start):
    site = with_database(start(root=f"/entrepôt {next(NUMBERS)}+&"))
    files = {f"{name}/{name}": size for size, name in enumerate(ODD_NAMES, 1)}
    site.fill(f"{site.folder}/t", files)
    table = site.client.created(hive_table("db"))
    assert statistics(table) == (len(files), sum(files.values()))
    site.rename(table)
    assert storage.files(site.folder) == under("u", files)
    site.client.drop_table("db", "u", True)
    assert storage.files(site.folder) == {}


def test_odd_partition_values(storage, site):
    table = site.client.created(by_day())
    for value in ODD_NAMES:
        added = site.filled_partition(table, "1", value)
        site.client.rename_partition("db", "t", added.values, changed(added, values=["2", value]))
        moved = site.client.get_partition("db", "t", ["2", value])
        assert storage.files(site.path(moved)) == FILES
        site.client.drop_partition("db", "t", moved.values, True)
        assert storage.files(site.folder) == {}


def test_a_list_longer_than_one_page(storage, site):
    count = {"s3": 1010, "hdfs": 25}[storage.kind]
    files = {f"part é+{number:04}": int(number % 10 == 0) for number in range(count)}
    site.fill(f"{site.folder}/t", files)
    table = site.client.created(hive_table("db"))
    assert statistics(table) == (count, sum(files.values()))
    site.rename(table)
    assert storage.files(site.folder) == under("u", files)
    site.client.drop_table("db", "u", True)
    assert storage.files(site.folder) == {}


def test_neighbours_whose_names_begin_the_same_are_untouched(storage, site):
    neighbours = {"t2/data": 1, "t.txt": 1, "u2/data": 1, "u-1/data": 1}
    site.fill(site.folder, neighbours | under("t"))
    table = site.client.created(hive_table("db"))
    assert statistics(table) == (2, 8)
    site.rename(table)
    assert storage.files(site.folder) == neighbours | under("u")
    site.client.drop_table("db", "u", True)
    assert storage.files(site.folder) == neighbours


@only_s3
def test_a_large_object_is_moved_in_parts(storage, start):
    site = with_database(start({"s3.largest-copy": "5MB"}))
    table = site.client.created(hive_table("db"))
    content = random.Random(0).randbytes(11 << 20)
    described = {"Metadata": {"x-amz-iv": "a+b/  ==", "owner": "ann"}, "ContentType": "text/csv"}
    key = f"{site.folder[1:]}/t/large é+"
    storage.client.put_object(Bucket=BUCKET, Key=key, Body=content, **described)
    before = storage.client.head_object(Bucket=BUCKET, Key=key)
    site.rename(table)
    after = storage.client.head_object(Bucket=BUCKET, Key=key.replace("/t/", "/u/"))
    assert [after[name] for name in described] == [before[name] for name in described]
    assert len(after["Metadata"]) == 2
    assert storage.files(site.folder) == {"u/large é+": len(content)}
    assert storage.get(f"{site.folder}/u/large é+") == content
    assert storage.etag(f"{site.folder}/u/large é+").endswith("-3")


@only_s3
@pytest.mark.parametrize("source", ["settings", "environment", "file"])
def test_the_first_source_of_keys_is_used(storage, start, tmp_path, source):
    def secret(place):
        return SECRET_KEY if place == source else "not-this-one"

    credentials = tmp_path / "credentials"
    credentials.write_text(
        "[default]\naws_access_key_id = nobody\naws_secret_access_key = nothing\n\n"
        f"[lake]\naws_access_key_id = {ACCESS_KEY}\naws_secret_access_key = {secret('file')}\n"
    )
    variables = {"AWS_SHARED_CREDENTIALS_FILE": str(credentials), "AWS_PROFILE": "lake"}
    if source != "file":
        variables["AWS_ACCESS_KEY_ID"] = ACCESS_KEY
        variables["AWS_SECRET_ACCESS_KEY"] = secret("environment")
    settings = {} if source == "settings" else {"s3.access-key": None, "s3.secret-key": None}
    site = with_database(start(settings, **variables))
    assert storage.exists(site.folder)


@only_s3
@pytest.mark.parametrize(
    ("setting", "code"),
    [("s3.secret-key", "SignatureDoesNotMatch"), ("s3.access-key", "InvalidAccessKeyId")],
)
def test_wrong_keys_are_explained_and_not_logged(storage, start, setting, code):
    site = start({setting: "the-wrong-one", "log.level": "debug"})
    message = refusal(MetaException, with_database, site)
    assert re.search(f"{code}|403", message)
    assert site.folder in message
    assert site.client.get_databases("db") == []
    for key in ("the-wrong-one", SECRET_KEY):
        assert key not in message + site.node.log


def test_a_folder_outside_the_roots_is_left_alone(storage, site):
    outside = f"{site.root}-outside"
    site.fill(f"{outside}/t")
    site.client.create_database(ttypes.Database("far", locationUri=site.url(outside)))
    table = site.client.created(hive_table("far"))
    assert "numFiles" not in table.parameters
    with pytest.raises((InvalidOperationException, MetaException)):
        site.rename(table)
    site.client.drop_table("far", "t", True)
    site.node.wait_for_log(f"(?i)warn.*{re.escape(site.url(outside))}/t")

    dotted = f"{site.url(site.root)}/..{outside}/t"
    site.client.create_table(hive_table("db", location=dotted))
    site.client.drop_table("db", "t", True)
    assert storage.files(outside) == under("t")


@only_s3
def test_another_bucket_is_left_alone_until_it_is_a_root(storage, start):
    storage.client.create_bucket(Bucket="lake2")
    site = with_database(start())
    path = f"{site.folder}/t"
    storage.put(f"{path}/data", b"", "lake2")
    table = hive_table("db", location=f"s3a://lake2{path}")
    site.client.create_table(table)
    site.client.drop_table("db", "t", True)
    site.node.wait_for_log(f"(?i)warn.*{re.escape(table.sd.location)}")
    assert storage.objects(path, "lake2") == {"data": 0}

    wider = start({"warehouse.other-roots": "s3://lake2"}, site.root)
    wider.client.create_table(table)
    wider.client.drop_table("db", "t", True)
    assert storage.objects(path, "lake2") == {}


class StorageIo(FileIO):
    """Lets PyIceberg use either storage, through the tests' own client."""

    def __init__(self, storage):
        super().__init__()
        self.storage = storage

    def new_input(self, location):
        return StoredFile(location, self.storage)

    new_output = new_input

    def delete(self, location):
        raise NotImplementedError


class StoredFile(InputFile, OutputFile):
    def __init__(self, location, storage):
        super().__init__(location)
        self.storage = storage
        self.path = location.removeprefix(storage.url)

    def __len__(self):
        return len(self.storage.get(self.path))

    def exists(self):
        raise NotImplementedError

    def to_input_file(self):
        return self

    def open(self, seekable=True):
        return io.BytesIO(self.storage.get(self.path))

    def create(self, overwrite=False):
        return Upload(partial(self.storage.put, self.path))


class Upload(io.BytesIO):
    def __init__(self, finish):
        super().__init__()
        self.finish = finish

    def close(self):
        if not self.closed:
            self.finish(self.getvalue())
        super().close()


@pytest.fixture
def iceberg(storage, site, monkeypatch):
    """The table db.t, with one data file from each of two commits."""
    monkeypatch.setattr("pyiceberg.catalog.load_file_io", lambda *_, **__: StorageIo(storage))
    catalog = HiveCatalog("icelatch", uri=site.node.uri)
    location = site.url(f"{site.folder}/a table+é")
    table = catalog.create_table("db.t", pa.schema({"id": pa.int64()}), location)
    for number in 1, 2:
        table.append(pa.table({"id": [number]}))
    return table


def test_verify_takes_only_a_whole_metadata_file(storage, site, iceberg):
    table = site.client.get_table("db", "t")
    content = storage.get(pointer_of(table).removeprefix(storage.url))
    path = f"{site.path(table)}/metadata/next.metadata.json"
    request = commit_of(table, site.url(path))
    assert path in refusal(MetaException, site.client.altered, request)
    storage.put(path, content[:-10])
    assert path in refusal(MetaException, site.client.altered, request)
    assert site.client.reread(table) == table
    storage.put(path, content)
    assert pointer_of(site.client.altered(request)) == site.url(path)


def test_check_finds_a_deleted_data_file(storage, site, iceberg):
    report = site.check(0)
    assert (report["state"], report["data_files"]) == ("whole", 2)
    newest = max(iceberg.inspect.entries().to_pylist(), key=lambda entry: entry["sequence_number"])
    location = newest["data_file"]["file_path"]
    storage.delete(location.removeprefix(storage.url))
    report = site.check(1)
    found = [(each["kind"], each["fault"], each["location"]) for each in report["problems"]]
    assert found == [("data_file", "missing", location)]
    assert report["whole_pointer"] == iceberg.metadata.metadata_log[-1].metadata_file


@only_hdfs
def test_name_node_failover(storage, site):
    table = site.filled(hive_table("db"))
    for index, name in ((0, "u"), (1, "v")):
        storage.activate(index)
        table = site.rename(table, name)
        assert storage.files(site.folder) == under(name)


@only_s3
def test_gs_locations_on_a_server_that_checks_signatures(storage, start):
    google = {name.replace("s3.", "gs."): value for name, value in storage.settings.items()}
    site = start(google | {"warehouse.other-roots": f"gs://{BUCKET}/google"})
    site.client.create_database(ttypes.Database("db", locationUri=f"gs://{BUCKET}/google/db"))
    table = site.client.created(hive_table("db"))
    site.fill("/google/db/t")
    site.rename(table)
    assert storage.files("/google/db") == under("u")
    site.client.drop_table("db", "u", True)
    assert not storage.exists("/google/db/u")


def status_of(storage, path, operation="GETFILESTATUS"):
    (status,) = storage.call("GET", path, operation).json().values()
    return status


@only_hdfs
@pytest.mark.parametrize("has_snapshot", [False, True])
def test_truncate_keeps_the_folder_itself(storage, site, has_snapshot):
    folder = site.path(site.filled(hive_table("db")))
    site.fill(folder, {".Trash/hive/old": 1})
    storage.call("PUT", folder, "SETOWNER", owner="ann", group="analysts")
    storage.call("PUT", folder, "SETPERMISSION", permission="770")
    storage.call("PUT", folder, "MODIFYACLENTRIES", aclspec="user:bob:r-x,default:user:bob:r-x")
    if has_snapshot:
        storage.call("PUT", folder, "ALLOWSNAPSHOT")
        storage.call("PUT", folder, "CREATESNAPSHOT", snapshotname="s")
    before = status_of(storage, folder)["fileId"], status_of(storage, folder, "GETACLSTATUS")
    site.client.truncate_table("db", "t", None)
    assert (
        status_of(storage, folder)["fileId"],
        status_of(storage, folder, "GETACLSTATUS"),
    ) == before
    assert storage.files(folder) == {".Trash/hive/old": 1}
    assert storage.files(storage.trash + folder) == FILES
    assert ("data" in storage.files(f"{folder}/.snapshot/s")) == has_snapshot


@only_hdfs
@pytest.mark.parametrize(("mask", "mode"), [(None, "755"), ("007", "770"), ("u=rwx,g=,o=", "700")])
def test_new_folders_follow_the_mask(storage, start, mask, mode):
    site = with_database(start({"warehouse.umask": mask}))
    added = site.client.add_partition(partition(site.client.created(by_day()), "1", "a"))
    folders = [site.folder, f"{site.folder}/t/day=1", site.path(added)]
    assert [status_of(storage, folder)["permission"] for folder in folders] == [mode] * 3


@only_hdfs
def test_a_default_acl_wins_over_the_mask(storage, site):
    entries = "default:user:bob:rwx,default:other::---"
    storage.call("PUT", site.folder, "MODIFYACLENTRIES", aclspec=entries)
    folder = site.path(site.client.created(hive_table("db")))
    assert status_of(storage, folder)["permission"] == "770"


@only_hdfs
def test_the_trash_takes_only_what_the_user_could_delete(storage, start):
    root = f"/open{next(NUMBERS)}"
    for folder in root, "/user/ann":
        storage.call("PUT", folder, "MKDIRS", permission="777")
    storage.call("PUT", "/user", "SETPERMISSION", permission="755")
    site = with_database(start({"hdfs.user": "ann"}, root))
    site.filled(hive_table("db", "own"), {"data": 1})
    site.client.drop_table("db", "own", True)
    assert storage.files(f"/user/ann/.Trash/Current{site.folder}") == {"own/data": 1}
    site.filled(hive_table("db"), {"private/data": 1})
    site.client.drop_table("db", "t", True)
    assert storage.files(site.folder) == {"t/private/data": 1}
    site.node.wait_for_log("were left.*Permission denied")


@only_hdfs
def test_a_file_in_the_trash_is_not_in_the_way_of_a_folder(storage, site):
    site.filled(hive_table("db"), {"x": 1})
    site.client.truncate_table("db", "t", None)
    site.client.drop_table("db", "t", False)
    site.filled(hive_table("db", "u", site.url(f"{site.folder}/t/x/deep")), {"data": 2})
    site.client.truncate_table("db", "u", None)
    trashed = storage.files(storage.trash + site.folder)
    assert {re.sub(r"\d", "", path): size for path, size in trashed.items()} == {
        "t/x": 1,
        "t/x/deep/data": 2,
    }


@only_s3
def test_a_key_with_a_carriage_return_is_deleted(storage, site):
    site.filled(hive_table("db"), {"Icon\r": 1})
    site.client.drop_table("db", "t", True)
    assert storage.files(site.folder) == {}

"""The files that the REST door writes. tests/engines/rest has the usual cases on S3 and HDFS."""

import json
import os
import stat
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from support.endpoint import Endpoint
from support.lake import LocalDisk
from support.mock_s3 import SSE, SSE_KEY, MockBucket, MockS3, Stored, error
from support.rest_lake import RestLake, StorageCases

on_buckets = pytest.mark.parametrize("storage", ["s3", "gs"], indirect=True)
on_s3 = pytest.mark.parametrize("storage", ["s3"], indirect=True)
on_hdfs = pytest.mark.parametrize("storage", ["hdfs"], indirect=True)


class MockHdfs(Endpoint):
    """As much of a name node and a data node as a new table needs. `upload` may be replaced."""

    kind = "hdfs"

    def __init__(self):
        super().__init__()
        self.settings = {"hdfs.endpoints": f"lake={self.url}"}
        self.data_node = f"http://localhost:{self.server_port}"
        self.url = "hdfs://lake"
        self.contents = {}
        self.upload = self.store
        self.answer = self.serve

    def get(self, path):
        return self.contents[path]

    def refuse(self, request, status, kind):
        request.reply(status, json.dumps({"RemoteException": {"exception": kind}}).encode())

    def store(self, request, path):
        if path in self.contents:
            return self.refuse(request, 403, "FileAlreadyExistsException")
        self.contents[path] = request.content
        request.reply(201)

    def serve(self, request):
        url = urlsplit(request.path)
        path, query = unquote(url.path).removeprefix("/webhdfs/v1"), dict(parse_qsl(url.query))
        if query["op"] == "CREATE" and "data" not in query:
            request.reply(307, headers={"Location": f"{self.data_node}{request.path}&data=true"})
        elif query["op"] == "CREATE":
            self.upload(request, path)
        elif query["op"] in ("MKDIRS", "DELETE"):
            self.contents.pop(path, None)
            request.reply(200, b'{"boolean": true}')
        elif path not in self.contents:
            self.refuse(request, 404, "FileNotFoundException")
        elif query["op"] == "RENAME":
            self.rename(request, path, query["destination"])
        elif query["op"] == "OPEN":
            request.reply(200, self.contents[path])
        else:
            request.reply(200, b'{"FileStatus": {"type": "FILE"}}')

    def rename(self, request, path, target):
        if target in self.contents:
            return self.refuse(request, 403, "FileAlreadyExistsException")
        self.contents[target] = self.contents.pop(path)
        request.reply(200)


@pytest.fixture
def storage(request, cleanup):
    kind = getattr(request, "param", "file")
    if kind == "hdfs":
        return cleanup.enter_context(MockHdfs())
    return LocalDisk() if kind == "file" else MockBucket(cleanup.enter_context(MockS3()), kind)


@pytest.fixture
def lake(storage, sqlite_store, tmp_path):
    with RestLake(storage, sqlite_store, tmp_path) as made:
        yield made


@pytest.mark.parametrize("storage", ["file", "s3", "gs"], indirect=True)
class TestEveryStorage(StorageCases):
    pass


def assert_not_created(lake, reply, status):
    assert reply[0] == status, reply
    assert lake.client.get_all_tables(lake.a) == []


def test_nothing_is_written_outside_the_roots(lake, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    Path(lake.root, "link").symlink_to(outside)
    Path(lake.root, "dangling").symlink_to(outside / "missing")
    for place in outside, f"{lake.root}/../outside", f"{lake.root}/link", f"{lake.root}/link/t":
        assert_not_created(lake, lake.create(location=f"file:{place}"), 400)
    assert_not_created(lake, lake.create(location=f"file:{lake.root}/dangling"), 500)
    assert lake.create()[0] == 200
    before = lake.pointer()
    assert lake.commit({"write.metadata.path": f"file:{lake.root}/link"})[0] == 400
    assert lake.pointer() == before
    assert list(outside.iterdir()) == []


def test_a_link_within_the_roots_is_followed(lake):
    real = Path(lake.root, "real")
    real.mkdir()
    Path(lake.root, "link").symlink_to(real)
    assert lake.create(location=f"file:{lake.root}/link")[0] == 200
    assert len(list(real.glob("metadata/*.metadata.json"))) == 1
    assert lake.purge() == 204
    assert list(real.glob("metadata/*")) == []


def test_files_and_folders_take_the_umask(lake):
    assert lake.create(node=lake.start({"warehouse.umask": "007"}))[0] == 200
    file = Path(lake.pointer().removeprefix("file:"))
    modes = [stat.S_IMODE(os.stat(path).st_mode) for path in (file, *list(file.parents)[:2])]
    assert modes == [0o660, 0o770, 0o770]


def test_a_file_where_a_folder_should_be_is_kept(lake):
    obstacle = lake.folder(lake.a, "t", "metadata")
    lake.storage.put(obstacle, b"mine")
    assert_not_created(lake, lake.create(), 500)
    assert lake.storage.get(obstacle) == b"mine"


def on_first_write(server, act):
    """act(request) returns True if it has answered. Gives the keys of all the writes."""
    keys = []

    def interfere(request):
        if request.command != "PUT" or not request.content:
            return False
        keys.append(request.key)
        return len(keys) == 1 and act(request)

    server.interfere = interfere
    return keys


def hang_up(request):
    request.close_connection = True
    return True


@on_buckets
@pytest.mark.parametrize("is_reply_lost", [False, True])
def test_an_object_is_never_replaced(lake, storage, is_reply_lost):
    def take_name(request):
        content = request.content[:-1] + b"?"
        storage.server.objects[request.key] = Stored(len(content), content=content)
        return is_reply_lost and hang_up(request)

    keys = on_first_write(storage.server, take_name)
    assert_not_created(lake, lake.create(), 500)
    assert storage.server.objects[keys[0]].content.endswith(b"?")


@on_buckets
@pytest.mark.parametrize("has_landed", [False, True])
@pytest.mark.parametrize(
    "reply", [None, (500, "InternalError"), (409, "ConditionalRequestConflict")]
)
def test_a_write_that_is_sent_again_knows_its_own_object(lake, storage, has_landed, reply):
    def fail(request):
        if has_landed:
            storage.server.act(request)
        if reply:
            request.reply(reply[0], error(reply[1]))
        return bool(reply) or hang_up(request)

    keys = on_first_write(storage.server, fail)
    status, created = lake.create()
    assert status == 200, created
    assert lake.read(lake.pointer()) == created["metadata"]
    assert keys == [lake.pointer().partition("://")[2]] * 2


@on_s3
@pytest.mark.parametrize("is_taken", [False, True])
def test_a_server_with_no_conditional_writes_is_asked_first(lake, storage, is_taken):
    def interfere(request):
        if "if-none-match" not in request.headers:
            return False
        if is_taken:
            storage.server.objects[request.key] = Stored(content=b"mine")
        request.reply(501, error("NotImplemented"))
        return True

    storage.server.interfere = interfere
    assert lake.create()[0] == (500 if is_taken else 200)
    (stored,) = storage.server.files(f"lake{lake.root}").values()
    assert (stored.content == b"mine") == is_taken


@on_s3
def test_a_refused_write_leaves_the_table_as_it_was(lake, storage):
    assert lake.create()[0] == 200
    before = lake.pointer()
    on_first_write(storage.server, lambda request: not request.reply(403, error("AccessDenied")))
    status, reply = lake.commit({"a": "b"})
    assert (status, "AccessDenied" in reply["error"]["message"]) == (500, True)
    assert lake.pointer() == before
    assert lake.commit({"a": "b"})[0] == 200


@on_s3
def test_an_object_is_encrypted_as_the_settings_say(lake, storage):
    node = lake.start({"s3.encryption": "sse-kms", "s3.kms-key": "alias/lake"})
    assert lake.create(node=node)[0] == 200
    (stored,) = storage.server.files(f"lake{lake.root}").values()
    assert stored.headers == {SSE: "aws:kms", SSE_KEY: "alias/lake"}


@on_hdfs
@pytest.mark.parametrize("kept", [0, 100, None])
def test_an_upload_that_is_cut_off_never_gets_its_name(lake, storage, kept):
    def cut_off(request, path):
        storage.contents[path] = request.content[:kept]
        storage.upload = storage.store
        hang_up(request)

    storage.upload = cut_off
    status, created = lake.create()
    assert status == 200, created
    assert list(storage.contents) == [lake.pointer().removeprefix(storage.url)]
    assert lake.read(lake.pointer()) == created["metadata"]


@on_hdfs
def test_a_rename_whose_reply_is_lost_counts(lake, storage):
    def rename(request, path, target):
        storage.contents[target] = storage.contents.pop(path)
        hang_up(request)

    storage.rename = rename
    status, created = lake.create()
    assert status == 200, created
    assert lake.read(lake.pointer()) == created["metadata"]


@on_hdfs
def test_a_file_on_hdfs_is_never_replaced(lake, storage):
    def take_name(request, path, target):
        storage.contents[target] = b"mine"
        MockHdfs.rename(storage, request, path, target)

    storage.rename = take_name
    assert_not_created(lake, lake.create(), 500)
    assert list(storage.contents.values()) == [b"mine"]


@on_hdfs
def test_content_goes_only_to_allowed_data_nodes(lake, storage):
    reply = lake.create(node=lake.start({"hdfs.data-nodes": "dn*.example"}))
    assert_not_created(lake, reply, 500)
    assert "hdfs.data-nodes" in reply[1]["error"]["message"]
    assert not any(request.content for request in storage.requests)

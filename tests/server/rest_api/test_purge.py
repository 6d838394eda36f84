"""A purge deletes a file only if the catalog shows that nobody else needs it."""

import http.client
import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from metastore.ttypes import MetaException
from support.client import commit_of, external_table, refusal
from support.iceberg_files import IcebergFiles
from support.lake import LocalDisk
from support.mock_s3 import MockBucket, MockS3, error, result
from support.process import resident_megabytes
from support.rest_lake import RestLake, names_in


@pytest.fixture
def lake(idle_store, tmp_path):
    with RestLake(LocalDisk(), idle_store, tmp_path) as made:
        yield made


@pytest.fixture
def simple(sqlite_store, tmp_path):
    """A lake, for what does not depend on the store."""
    with RestLake(LocalDisk(), sqlite_store, tmp_path) as made:
        yield made


@pytest.fixture
def bucket(sqlite_store, tmp_path):
    with MockS3() as server, RestLake(MockBucket(server), sqlite_store, tmp_path) as made:
        yield made


def with_properties(files, properties):
    return files.write_metadata(files.document() | {"properties": properties})


def test_a_drop_that_is_no_purge_keeps_all(simple):
    _, names = simple.filled()
    assert simple.call("DELETE", "/t")[0] == 204
    assert simple.names() == names


def test_other_rows_cannot_be_purged(simple):
    simple.managed(simple.a, "plain")
    for name, marks in [
        ("mirror", {"storage_handler": "org.apache.paimon.hive.PaimonStorageHandler"}),
        ("view", {"table_type": "ICEBERG-VIEW"}),
    ]:
        row = simple.write_iceberg(simple.a, name, simple.folder(simple.a, name))
        row.parameters |= marks
        simple.client.create_table(row)
    before = simple.storage.files(simple.root)
    assert [simple.purge(name) for name in ("plain", "mirror", "view", "none")] == [
        404,
        400,
        404,
        404,
    ]
    assert simple.client.get_all_tables(simple.a) == ["mirror", "plain", "view"]
    assert simple.storage.files(simple.root) == before


@pytest.mark.parametrize("value", ["false", "FALSE", "no"])
def test_data_stays_unless_gc_is_enabled(simple, value):
    files = simple.draft()
    commit = files.append(delete_files=1)
    with_properties(files, {"gc.enabled": value})
    simple.publish(files)
    assert simple.purge() == 204
    assert simple.names() == names_in(files, *commit.data_files, *commit.delete_files)


def test_manifests_that_format_1_embeds_are_followed(simple):
    files = simple.draft(version=1)
    commit = files.append()
    commit.manifest_list.unlink()
    del files.snapshots[0]["manifest-list"]
    files.snapshots[0]["manifests"] = [files.location(path) for path in commit.manifests]
    files.write_metadata()
    simple.publish(files)
    assert simple.purge() == 204
    assert simple.names() == set()


@pytest.mark.parametrize("version", [0, -1], ids=["earlier", "same"])
def test_files_stay_for_a_second_table_on_the_same_metadata(lake, version):
    files, names = lake.filled()
    lake.client.create_table(files.row(lake.b, files.pointers[version], "twin"))
    assert lake.purge() == 204
    assert lake.names() == names
    assert "the same UUID" in lake.node.log


def test_the_last_of_two_twins_takes_the_files(simple):
    files, _ = simple.filled()
    simple.client.create_table(files.row(simple.a, files.pointers[-1], "twin"))
    assert simple.purge() == simple.purge("twin") == 204
    assert simple.names() == set()


def test_files_stay_for_a_twin_that_has_moved_away(lake):
    files, names = lake.filled()
    moved = IcebergFiles(lake.folder(lake.b, "twin"))
    row = moved.row(lake.b, moved.write_metadata(files.document() | {"location": moved.url}))
    row.parameters["uuid"] = files.uuid
    lake.client.create_table(row)
    assert lake.purge() == 204
    assert lake.names() == names


def test_files_outside_the_tables_own_folders_stay(simple, tmp_path):
    plain = simple.partitioned(simple.b, "plain", "1")
    other, _ = simple.filled("other")
    own = Path(simple.folder(simple.a, "t"))
    simple.fill(f"{simple.root}/loose")
    simple.fill(f"{tmp_path}/outside")
    own.mkdir()
    (own / "inward").symlink_to(simple.path(plain))
    (own / "outward").symlink_to(tmp_path / "outside")
    (own / "alias").symlink_to(tmp_path / "outside/rows")
    before = {
        folder: simple.storage.files(folder) for folder in (simple.root, tmp_path / "outside")
    }
    del before[simple.root][f"{simple.a}.db/t/alias"]
    borrowed = [
        f"{simple.path(plain)}/day=1/rows",
        f"{simple.root}/loose/rows",
        f"{tmp_path}/outside/rows",
        f"{own}/../../loose/rows",
        *[f"{own}/{name}" for name in ("inward/day=1/rows", "outward/rows", "alias")],
    ]
    assert all(map(os.path.isfile, borrowed))
    files = simple.draft()
    files.write_manifest([*map(simple.url, borrowed), "s3://elsewhere/rows", "rows"])
    files.manifests += other.manifests
    files.pointers += other.pointers
    files.append()
    simple.publish(files)
    assert simple.purge() == 204
    assert {folder: simple.storage.files(folder) for folder in before} == before
    assert simple.open_claims() == []
    simple.node.wait_for_log(r"the purge of \S+ left \d+ files")


@pytest.mark.parametrize("place", ["t", "t/data", ""], ids=["same", "inside", "around"])
@pytest.mark.parametrize("kind", ["table", "partition"])
def test_a_folder_that_plain_data_shares_is_left(lake, kind, place):
    _, names = lake.filled()
    location = lake.url(lake.folder(lake.a, place))
    if kind == "table":
        lake.client.create_table(external_table(lake.b, "backup", location))
    else:
        lake.add_partition(lake.partitioned(lake.b, "backup"), "1", location)
    assert lake.purge() == 204
    assert lake.names() == names
    assert f"{lake.b}.backup" in lake.node.log


def test_a_renamed_table_and_its_successor_are_purged_apart(lake):
    _, old = lake.filled("old", folder="t")
    _, new = lake.filled()
    assert lake.names() == old | new
    assert lake.purge() == 204
    assert lake.names() == old


def test_all_stays_if_a_neighbour_cannot_be_read(simple):
    neighbour, _ = simple.filled("old", folder="t")
    simple.filled()
    simple.storage.put(neighbour.manifests[0]["manifest_path"].removeprefix("file:"), b"cut")
    before = simple.names()
    assert simple.purge() == 204
    assert simple.names() == before
    assert "what it needs cannot be read" in simple.node.log


def test_write_paths_and_former_locations_are_the_tables_own(lake):
    assert lake.create()[0] == 200
    moves = [{"action": "set-location", "location": lake.url(lake.folder(lake.a, "new"))}]
    assert lake.call("POST", "/t", {"requirements": [], "updates": moves})[0] == 200
    assert lake.commit({"write.metadata.path": lake.url(f"{lake.root}/apart")})[0] == 200
    assert len(lake.storage.files(lake.root)) == 3
    assert lake.purge() == 204
    assert lake.storage.files(lake.root) == {}


@pytest.mark.parametrize(("path", "left"), [("/data", set()), ("", {"data/rows"})])
def test_a_write_path_that_only_the_file_has_counts_unless_it_is_a_root(simple, path, left):
    simple.fill(f"{simple.root}/data", {"rows": 1})
    files = simple.draft()
    files.write_manifest([simple.url(f"{simple.root}/data/rows")])
    files.write_snapshot()
    with_properties(files, {"write.data.path": simple.url(simple.root + path)})
    simple.publish(files)
    assert simple.purge() == 204
    assert set(simple.storage.files(simple.root)) == left


def test_a_publishers_files_stay(simple):
    files = simple.draft()
    published = files.append().metadata.rename(files.folder / "metadata/v3.metadata.json")
    names = simple.publish(files, pointer=files.location(published))
    assert simple.purge() == 204
    assert (simple.client.get_all_tables(simple.a), simple.names()) == ([], names)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 900)])
def test_a_table_with_bad_metadata_is_dropped_all_the_same(simple, damage):
    files, _ = simple.filled()
    damage(Path(files.pointers[-1].removeprefix("file:")))
    before = simple.names()
    assert simple.purge() == 204
    assert (simple.client.get_all_tables(simple.a), simple.names()) == ([], before)
    assert simple.open_claims() == []


def test_a_damaged_manifest_keeps_only_its_own_files(simple):
    files = simple.draft()
    first = files.append()
    files.append()
    first.manifests[0].write_bytes(b"not Avro")
    simple.publish(files)
    assert simple.purge() == 204
    assert simple.names() == names_in(files, *first.manifests, *first.data_files)


def test_a_commit_that_gets_in_first_is_purged_too(bucket):
    files = bucket.draft()
    first, second = files.append(), files.append()
    bucket.publish(files, pointer=first.pointer)
    row = bucket.client.get_table(bucket.a, "t")

    def commit_once(request):
        bucket.storage.server.interfere = lambda request: False
        bucket.client.altered(commit_of(row, second.pointer))

    bucket.storage.server.interfere = commit_once
    assert bucket.purge() == 204
    assert bucket.names() == set()


def test_a_file_that_is_being_purged_cannot_be_registered(lake):
    files, _ = lake.filled()
    node = lake.start(interruptible=True)
    lake.interrupter.hold_before("unlinkat")
    with ThreadPoolExecutor(1) as pool:
        purge = pool.submit(lake.purge, node=node)
        lake.interrupter.await_hold()
        row = files.row(lake.a, files.pointers[0], "again")
        hasty = lake.connect(lake.start({"store.timeout": "300ms"}))
        assert "try again later" in refusal(MetaException, hasty.create_table, row)
        lake.interrupter.release()
        assert purge.result() == 204
    assert (lake.client.get_all_tables(lake.a), lake.names()) == ([], set())


def test_a_node_killed_at_any_step_is_healed(lake):
    victim = lake.start(interruptible=True)
    interrupted = 0
    # A server's statements are steps too, and there are many.
    for step in itertools.count(1, 1 if lake.store.kind == "sqlite" else 5):
        name = f"t{step}"
        _, names = lake.filled(name)
        lake.interrupter.kill_before(step)
        try:
            assert lake.purge(name, victim) == 204
            break
        except (ConnectionError, http.client.HTTPException):
            victim.kill()
        finally:
            lake.interrupter.release()
        interrupted += set() < lake.names(name) < names
        victim.start()
        lake.await_no_claims()
        assert lake.names(name) == (names if name in lake.client.get_all_tables(lake.a) else set())
    victim.kill()
    assert interrupted > 0


def test_a_new_table_finishes_a_dead_nodes_purge_and_keeps_its_own_file(lake):
    lake.filled()
    victim = lake.start(interruptible=True)
    lake.interrupter.hold_before("unlinkat")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lake.purge, node=victim)
        lake.interrupter.await_hold()
        victim.kill()
    assert lake.create()[0] == 200
    assert lake.names() == {f"metadata/{lake.pointer().rpartition('/')[2]}"}
    assert lake.open_claims() == []


def test_a_refused_key_keeps_what_leads_to_it_until_it_can_go(bucket):
    files = bucket.draft()
    commit = files.append()
    bucket.publish(files)
    server, stubborn = bucket.storage.server, files.location(commit.data_files[0])[len("s3://") :]

    def refuse_one(request):
        if "delete" not in request.query or stubborn not in server.keys_in(request):
            return False
        for key in set(server.keys_in(request)) - {stubborn}:
            del server.objects[key]
        fault = f"<Error><Key>{stubborn[len('lake/') :]}</Key><Code>AccessDenied</Code></Error>"
        return not request.reply(200, result("DeleteResult", fault))

    server.interfere = refuse_one
    assert bucket.purge() == 204
    leading = commit.metadata, commit.manifest_list, *commit.manifests
    assert bucket.names() == names_in(files, commit.data_files[0], *leading)
    server.interfere = lambda request: False
    bucket.start({"server.janitor-interval": "20ms"})
    bucket.await_no_claims()
    assert bucket.names() == set()


def test_a_manifest_that_cannot_be_read_now_is_read_later(bucket):
    files, _ = bucket.filled()
    server = bucket.storage.server
    server.interfere = lambda request: (
        request.key.endswith("-m0.avro") and not request.reply(403, error("AccessDenied"))
    )
    assert bucket.purge() == 204
    assert bucket.open_claims() != []
    server.interfere = lambda request: False
    bucket.start({"server.janitor-interval": "20ms"})
    bucket.await_no_claims()
    assert bucket.names() == set()


def test_a_large_table_goes_in_batches_and_reads_each_manifest_once(bucket):
    files = bucket.draft()
    for _ in range(5):
        files.append(data_files=500)
    bucket.publish(files)
    requests = bucket.storage.server.requests
    assert bucket.purge() == 204
    assert bucket.names() == set()
    assert sum(request.path.endswith("-m0.avro") for request in requests) == 5
    # Three of data files, and one each of manifests, their lists and the last metadata.
    assert sum(request.command == "POST" for request in requests) == 6


@pytest.mark.memory
def test_memory_does_not_grow_with_the_table(simple):
    files = simple.draft()
    for part in range(10):
        files.write_manifest(f"{files.url}/data/{part}/{each:0200}" for each in range(30_000))
    files.append()
    simple.publish(files)
    before = resident_megabytes(simple.node.process.pid, "VmHWM")
    assert simple.purge() == 204
    assert simple.names() == set()
    # The names alone are 80 MB.
    assert resident_megabytes(simple.node.process.pid, "VmHWM") - before < 20

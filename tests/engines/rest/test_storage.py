"""The REST door's files on a real S3 server and a real HDFS.

It has the name of the module above, and so shares that one's worker and servers."""

import pytest

from support.rest_lake import RestLake, StorageCases
from support.stores import new_sqlite_store


@pytest.fixture
def lake(storage, tmp_path):
    with RestLake(storage, new_sqlite_store(tmp_path), tmp_path) as made:
        yield made


class TestRealStorage(StorageCases):
    pass


@pytest.mark.parametrize("storage", ["hdfs"], indirect=True)
def test_files_and_folders_take_the_umask_and_the_user(lake, storage):
    assert lake.create(node=lake.start({"warehouse.umask": "007"}))[0] == 200
    file = lake.pointer().removeprefix(storage.url)
    paths = file, lake.folder(lake.a, "t", "metadata"), lake.folder(lake.a, "t")
    found = [storage.call("GET", path, "GETFILESTATUS").json()["FileStatus"] for path in paths]
    assert [each["permission"] for each in found] == ["660", "770", "770"]
    assert {each["owner"] for each in found} == {"hive"}


@pytest.mark.parametrize("storage", ["hdfs"], indirect=True)
def test_a_purge_leaves_an_empty_folder_that_a_manifest_names(lake, storage):
    files = lake.draft()
    files.write_manifest([f"{files.url}/empty"])
    files.append()
    lake.publish(files)
    storage.call("PUT", lake.folder(lake.a, "t", "empty"), "MKDIRS")
    assert lake.purge() == 204
    assert (lake.names(), storage.exists(lake.folder(lake.a, "t", "empty"))) == (set(), True)

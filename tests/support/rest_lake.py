"""A Lake whose nodes serve REST, and what must hold for its files on every storage."""

import gzip
import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.iceberg_files import IcebergFiles
from support.lake import Lake
from support.rest import REST, SCHEMA, Rest, rest_port, set_properties


class RestLake(Lake):
    """Its tables are in the database `a`. Each call may be given another `node`."""

    def start(self, settings=None, interruptible=False):
        return super().start(REST | (settings or {}), interruptible)

    def call(self, method, path="", body=None, node=None):
        """Return the status and the reply."""
        with Rest(rest_port(node or self.node)) as rest:
            reply = rest.request(method, f"namespaces/{self.a}/tables{path}", body)
        return reply.status, reply.json

    def create(self, name="t", node=None, **fields):
        return self.call("POST", "", {"name": name, "schema": SCHEMA} | fields, node)

    def commit(self, properties, name="t", node=None):
        return self.call("POST", f"/{name}", set_properties(**properties), node)

    def purge(self, name="t", node=None):
        return self.call("DELETE", f"/{name}?purgeRequested=true", node=node)[0]

    def pointer(self, name="t"):
        return self.client.get_table(self.a, name).parameters["metadata_location"]

    def read(self, location):
        content = self.storage.get(location.removeprefix(self.storage.url))
        return json.loads(gzip.decompress(content) if ".gz." in location else content)

    def names(self, name="t"):
        """Those of the files in a table's usual folder."""
        return set(self.storage.files(self.folder(self.a, name)))

    def draft(self, name="t", **options):
        """An engine's files for a table in that usual folder, which publish() then puts there."""
        folder = self.folder(self.a, name)
        local = self.enter_context(tempfile.TemporaryDirectory())
        return IcebergFiles(local, url=self.url(folder), **options)

    def publish(self, files, name="t", pointer=None):
        """Create the table over Thrift, and return the names of its files."""
        found = [path for path in files.folder.rglob("*") if path.is_file()]
        for path in found:
            self.storage.put(files.location(path).removeprefix(self.storage.url), path.read_bytes())
        self.client.create_table(files.row(self.a, pointer or files.pointers[-1], name))
        return names_in(files, *found)

    def filled(self, name="t", folder=None, commits=2):
        files = self.draft(folder or name)
        for _ in range(commits):
            files.append(delete_files=1)
        return files, self.publish(files, name)


def names_in(files, *paths):
    return {str(Path(path).relative_to(files.folder)) for path in paths}


class StorageCases:
    def test_each_commit_is_a_new_file(self, lake):
        status, created = lake.create(location=lake.url(lake.folder(lake.a, "a b+c%20é")))
        assert status == 200, created
        status, committed = lake.commit({"write.metadata.compression-codec": "gzip"})
        assert status == 200, committed
        assert committed["metadata-location"] == lake.pointer()
        assert lake.pointer().endswith(".gz.metadata.json")
        for reply in created, committed:
            assert lake.read(reply["metadata-location"]) == reply["metadata"]
        assert len(lake.names("a b+c%20é")) == 2

    def test_a_file_is_never_replaced(self, lake):
        """The name is random, so the node is held once it has chosen one."""
        node = lake.start(interruptible=True)
        lake.interrupter.hold_before(".metadata.json")
        with ThreadPoolExecutor(1) as pool:
            reply = pool.submit(lake.create, node=node)
            lake.interrupter.await_hold()
            name = re.search(r"00000-[-\w]+\.metadata\.json", lake.interrupter.held.read_text())[0]
            lake.storage.put(lake.folder(lake.a, "t", "metadata", name), b"mine")
            lake.interrupter.release()
            assert "exists already" in reply.result()[1]["error"]["message"]
        assert lake.storage.files(lake.folder(lake.a)) == {f"t/metadata/{name}": len(b"mine")}
        assert lake.client.get_all_tables(lake.a) == []

    def test_a_large_file_arrives_whole(self, lake):
        properties = {f"key{number}": os.urandom(1500).hex() for number in range(700)}
        assert lake.create(properties=properties)[0] == 200
        assert lake.read(lake.pointer())["properties"].items() >= properties.items()

    def test_files_that_fall_off_the_log_are_deleted(self, lake):
        properties = {
            "write.metadata.delete-after-commit.enabled": "true",
            "write.metadata.previous-versions-max": "1",
        }
        assert lake.create(properties=properties)[0] == 200
        replies = [lake.commit({"round": str(number)})[1] for number in range(3)]
        last = [reply["metadata-location"].rpartition("/")[2] for reply in replies[1:]]
        assert lake.names() == {f"metadata/{name}" for name in last}

    def test_a_purge_takes_all_that_the_table_reaches_and_no_more(self, lake):
        files = lake.draft()
        files.append(delete_files=1)
        # Only the first snapshot has the first manifests.
        files.manifests.clear()
        files.append()
        statistics = {
            key: [{"statistics-path": files.location(files.write_data_file())}]
            for key in ("statistics", "partition-statistics")
        }
        files.write_metadata(files.document() | statistics, compressed=True)
        orphan = files.write_data_file()
        assert len(lake.publish(files)) == 16
        assert lake.purge() == 204
        assert lake.client.get_all_tables(lake.a) == []
        assert lake.names() == names_in(files, orphan)
        assert lake.open_claims() == []
        assert lake.create()[0] == 200
        assert lake.read(lake.pointer())["table-uuid"] != files.uuid

    def test_a_purge_takes_no_folder_and_forgives_a_missing_file(self, lake):
        files = lake.draft()
        files.write_manifest([f"{files.url}/{name}" for name in ("data", "data/", "gone", "")])
        files.write_snapshot()
        files.write_metadata()
        orphan = files.write_data_file()
        lake.publish(files)
        assert lake.purge() == 204
        assert lake.names() == names_in(files, orphan)
        assert lake.open_claims() == []

    def test_a_purge_spares_what_a_table_in_the_same_folder_reaches(self, lake):
        old, new = lake.draft(), lake.draft()
        lent = old.append().data_files[0]
        new.write_manifest([old.location(lent)])
        new.append()
        lake.publish(old, "old")
        kept = lake.publish(new)
        assert lake.purge("old") == 204
        assert lake.names() == kept | names_in(old, lent)
        assert lake.purge() == 204
        assert lake.names() == set()

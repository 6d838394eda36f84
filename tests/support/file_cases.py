"""Cases about files that hold on every storage. A subclass's module gives the fixture `lake`."""

import contextlib
import itertools
import time

import pytest
from thrift.transport.TTransport import TTransportException

from metastore import ttypes
from metastore.ttypes import InvalidOperationException, MetaException
from support.client import (
    PATIENCE,
    changed,
    external_table,
    hive_table,
    in_background,
    refusal,
)
from support.lake import FILES, rename, under
from support.process import wait_until

# What a node first sends or calls to delete a folder, and to move one.
DELETING = {"file": "unlinkat", "s3": "list-type", "hdfs": "op=GETFILESTATUS"}
MOVING = {"file": "renameat", "s3": "x-amz-copy-source", "hdfs": "op=RENAME"}
FORMER = "SELECT 1 FROM ICELATCH_FORMER_LOCATIONS WHERE LOCATION = ?"


def spellings(lake, path):
    """Locations that are all that one path."""
    parent, name = path.rsplit("/", 1)
    found = [lake.url(path), path, lake.url(f"{parent}//x/../{name}/")]
    authority = lake.storage.url.partition("//")[2]
    if lake.storage.kind == "file":
        return [*found, f"file://localhost{path}", f"FILE://{path}"]
    if lake.storage.kind == "s3":
        return [*found, f"s3://{authority}{path}", f"s3n://{authority}{path}"]
    return [*found, f"hdfs://{authority.upper()}{path}"]


class OwnershipCases:
    @pytest.mark.parametrize("call", ["drop_database", "drop_table", "rename", "truncate"])
    def test_a_table_renamed_into_another_database_keeps_its_files(self, lake, call):
        client, a = lake.client, lake.a
        rename(client, lake.iceberg(a, "t"), dbName=lake.b)
        before = lake.storage.files(lake.folder(a, "t"))
        plain = client.created(hive_table(a, "t"))
        other = lake.managed(a, "other")
        if call == "drop_database":
            client.drop_database(a, True, True)
            assert not lake.storage.exists(lake.path(other))
        elif call == "drop_table":
            client.drop_table(a, "t", True)
        elif call == "rename":
            message = refusal(InvalidOperationException, rename, client, plain, tableName="u")
            assert f"{lake.b}.t" in message
        else:
            assert f"{lake.b}.t" in refusal(MetaException, client.truncate_table, a, "t", None)
        assert lake.storage.files(lake.folder(a, "t")) == before
        if call.startswith("drop"):
            lake.node.wait_for_log(rf"were left: .*Iceberg table {lake.b}\.t")
        assert lake.open_claims() == []

    @pytest.mark.parametrize("below", ["", "/data", "/data/deep"])
    def test_a_partition_in_an_iceberg_tables_folder(self, lake, below):
        client, a = lake.client, lake.a
        kept = lake.path(lake.iceberg(lake.b, "keep"))
        before = lake.storage.files(kept)
        table = lake.partitioned(a, "t")
        added = lake.add_partition(table, "1", lake.url(kept + below))
        renamed = changed(added, values=["2"])
        refusal(InvalidOperationException, client.rename_partition, a, "t", ["1"], renamed)
        refusal(MetaException, client.truncate_table, a, "t", None)
        assert client.drop_partition(a, "t", ["1"], True)
        lake.add_partition(table, "3", lake.url(kept + below))
        client.drop_table(a, "t", True)
        assert lake.storage.files(kept) == before
        assert not lake.storage.exists(lake.path(table))

    @pytest.mark.parametrize("below", ["", "/data"])
    def test_a_managed_table_at_another_spelling(self, lake, below):
        kept = lake.path(lake.iceberg(lake.b, "keep"))
        before = lake.storage.files(kept)
        for location in spellings(lake, kept + below):
            lake.managed(lake.a, "t", location)
            refusal(MetaException, lake.client.truncate_table, lake.a, "t", None)
            lake.client.drop_table(lake.a, "t", True)
            assert lake.storage.files(kept) == before, location

    def test_a_hive_table_at_another_spelling_in_the_dropped_folder(self, lake):
        for location in spellings(lake, lake.folder(lake.a, "t", "deep")):
            table = lake.managed(lake.a, "t")
            inner = lake.client.created(external_table(lake.b, "inner", lake.url(lake.root) + "/x"))
            # As a stock server's alter may leave it.
            statement = "UPDATE SDS SET LOCATION = ? WHERE LOCATION = ?"
            lake.store.sql(statement, location, inner.sd.location)
            lake.client.drop_table(lake.a, "t", True)
            assert lake.storage.files(lake.path(table)) == FILES, location
            lake.client.drop_table(lake.b, "inner", False)

    def test_partitions_that_share_a_folder(self, lake):
        client, a = lake.client, lake.a
        table, target = lake.partitioned(a, "t", "1"), lake.partitioned(a, "target")
        shared = lake.folder(a, "t", "day=1")
        lake.add_partition(lake.partitioned(lake.b, "other"), "9", lake.url(shared))
        message = refusal(
            MetaException, client.exchange_partitions, {"day": "1"}, a, "t", a, "target"
        )
        assert f"day=9 of {lake.b}.other" in message
        refusal(InvalidOperationException, rename, client, table, tableName="u")
        client.drop_partition(a, "t", ["1"], True)
        assert lake.storage.files(shared) == FILES
        assert lake.storage.files(lake.path(target)) == {}
        client.drop_partition(lake.b, "other", ["9"], True)
        assert not lake.storage.exists(shared)

    @pytest.mark.parametrize("by", ["metadata_location", "write.data.path", "path"])
    def test_a_table_that_names_the_folder_only_in_a_parameter(self, lake, by):
        folder = lake.folder(lake.a, "t")
        row = lake.write_iceberg(
            lake.b, "keep", folder if by == "metadata_location" else lake.root + "/k"
        )
        row.sd.location = lake.url(lake.root + "/k")
        if by == "write.data.path":
            row.parameters[by] = lake.url(folder)
        elif by == "path":
            row = external_table(lake.b, "keep", lake.url(lake.root + "/k-__PLACEHOLDER__"))
            row.sd.serdeInfo.parameters = {"path": lake.url(folder)}
        lake.client.create_table(row)
        lake.managed(lake.a, "t")
        before = lake.storage.files(folder)
        lake.client.drop_table(lake.a, "t", True)
        assert lake.storage.files(folder) == before

    @pytest.mark.parametrize("what", ["location", "write.data.path"])
    def test_an_iceberg_table_still_needs_the_folder_that_it_left(self, lake, what):
        folder, elsewhere = lake.folder(lake.a, "t"), lake.folder(lake.b, "keep")
        row = lake.write_iceberg(lake.b, "keep", elsewhere)
        lake.fill(folder)
        first = changed(row, {what: lake.url(folder)})
        if what == "location":
            first = changed(row, sd=changed(row.sd, location=lake.url(folder)))
        lake.client.create_table(first)
        for wanted in row, first, row:
            lake.client.alter_table(lake.b, "keep", wanted)
        lake.client.drop_database(lake.a, True, True)
        assert lake.storage.files(folder) == FILES
        lake.client.drop_table(lake.b, "keep", False)
        lake.start()
        wait_until(lambda: not lake.store.sql(FORMER, lake.url(folder)), "the record to go")

    def test_an_iceberg_table_without_a_pointer(self, lake):
        folder = lake.folder(lake.b, "keep")
        lake.fill(f"{folder}/data")
        row = external_table(lake.b, "keep", lake.url(folder), {"table_type": "ICEBERG"})
        lake.client.create_table(row)
        lake.add_partition(lake.partitioned(lake.a, "t"), "1", lake.url(f"{folder}/data"))
        lake.client.drop_partition(lake.a, "t", ["1"], True)
        assert lake.storage.files(folder) == under("data")

    def test_a_neighbour_whose_name_begins_alike_is_no_owner(self, lake):
        lake.iceberg(lake.a, "t2")
        lake.iceberg(lake.b, "t")
        table = lake.managed(lake.a, "t")
        lake.client.drop_table(lake.a, "t", True)
        assert not lake.storage.exists(lake.path(table))


class RaceCases:
    def held_drop(self, lake, what):
        """Drop `a.t` through a node that is held once it has committed. Returns that call."""
        lake.managed(lake.a, "t")
        client = lake.connect(lake.start(interruptible=True))
        lake.interrupter.hold_before(DELETING[lake.storage.kind])
        if what == "table":
            dropping = in_background(client.drop_table, lake.a, "t", True)
        else:
            dropping = in_background(client.drop_database, lake.a, True, True)
        lake.interrupter.await_hold()
        assert lake.client.get_all_tables(lake.a) == []
        return dropping

    @pytest.mark.parametrize("what", ["table", "database"])
    def test_a_deletion_spares_the_next_table_of_that_name(self, lake, what):
        def create():
            if what == "database":
                lake.client.create_database(ttypes.Database(lake.a))
            lake.client.create_table(row)

        dropping = self.held_drop(lake, what)
        if lake.storage.kind == "s3":
            time.sleep(1)  # Its times are whole seconds.
        folder = lake.folder(lake.a, "t")
        row = lake.write_iceberg(lake.a, "t", folder)
        new = {path: size for path, size in lake.storage.files(folder).items() if path not in FILES}
        creating = in_background(create)
        time.sleep(0.1)
        assert not creating.done()
        lake.interrupter.release()
        dropping.result(PATIENCE), creating.result(PATIENCE)
        assert lake.storage.files(folder) == new

    @pytest.mark.parametrize("verifies", ["true", "false"])
    def test_a_pointer_to_a_file_that_is_being_deleted_is_refused(self, lake, verifies):
        row = lake.write_iceberg(lake.b, "registered", lake.folder(lake.a, "t"))
        dropping = self.held_drop(lake, "table")
        client = lake.connect(lake.start({"iceberg.verify": verifies}))
        creating = in_background(client.create_table, row)
        time.sleep(0.3)
        lake.interrupter.release()
        dropping.result(PATIENCE)
        assert "does not exist" in creating.exception(PATIENCE).message
        assert client.get_all_tables(lake.b) == []

    @pytest.mark.parametrize("call", ["create", "alter", "add_partition", "alter_partition"])
    def test_nothing_lands_in_a_folder_that_another_node_is_moving(self, lake, call):
        client = lake.connect(lake.start({"store.timeout": "1s"}))
        table = lake.managed(lake.a, "t")
        inside = lake.url(lake.folder(lake.a, "t", "deep"))
        other = lake.partitioned(lake.b, "other", "1")
        stored = client.get_partition(lake.b, "other", ["1"])
        moved = changed(other.sd, location=inside)
        calls = {
            "create": (client.create_table, external_table(lake.b, "new", inside)),
            "alter": (client.alter_table, lake.b, "other", changed(other, sd=moved)),
            "add_partition": (client.add_partition, changed(stored, values=["2"], sd=moved)),
            "alter_partition": (client.alter_partition, lake.b, "other", changed(stored, sd=moved)),
        }
        mover = lake.connect(lake.start(interruptible=True))
        lake.interrupter.hold_before(MOVING[lake.storage.kind])
        renaming = in_background(lambda: rename(mover, table, tableName="u"))
        lake.interrupter.await_hold()
        assert "try again later" in refusal(MetaException, *calls[call])
        lake.interrupter.release()
        renaming.result(PATIENCE)
        assert lake.storage.files(lake.folder(lake.a)) == under("u")


def rename_table(lake, client, db):
    rename(client, client.get_table(db, "t"), tableName="u")


def rename_partition(lake, client, db):
    stored = client.get_partition(db, "t", ["1"])
    client.rename_partition(db, "t", ["1"], changed(stored, values=["3"]))


def exchange(lake, client, db):
    client.exchange_partitions({"day": "1"}, db, "t", db, "target")


def drop_partitions(lake, client, db):
    parts = ttypes.RequestPartsSpec(names=["day=1", "day=2"])
    client.drop_partitions_req(ttypes.DropPartitionsRequest(db, "t", parts, deleteData=True))


def drop_table(lake, client, db):
    client.drop_table(db, "t", True)


def drop_database(lake, client, db):
    client.drop_database(db, True, True)


def truncate(lake, client, db):
    client.truncate_table(db, "t", None)


WORK = [
    rename_table,
    rename_partition,
    exchange,
    drop_partitions,
    drop_table,
    drop_database,
    truncate,
]


def assert_files_match_catalog(lake, db, may_be_emptied):
    """Each partition has its files, and there are no others."""
    named = {}
    for name in lake.client.get_all_tables(db):
        for stored in lake.client.get_partitions(db, name, -1):
            assert lake.storage.exists(lake.path(stored))
            named |= under(lake.path(stored).removeprefix(lake.folder(db) + "/"))
    found = lake.storage.files(lake.folder(db))
    assert found.items() <= named.items() if may_be_emptied else found == named


class HealingCases:
    def stride(self, lake):
        """How many steps lie between one kill and the next."""
        return 1

    @pytest.mark.parametrize("work", WORK)
    def test_a_node_killed_at_any_step_is_healed(self, lake, work):
        victim = lake.start(interruptible=True)
        interrupted = 0
        for step in itertools.count(1, self.stride(lake)):
            db = f"{lake.a}_{step}"
            lake.client.create_database(ttypes.Database(db))
            lake.partitioned(db, "t", "1", "2")
            lake.partitioned(db, "target")
            client = lake.connect(victim)
            lake.interrupter.kill_before(step)
            try:
                work(lake, client, db)
                break
            except (TTransportException, ConnectionError):
                victim.kill()
            finally:
                lake.interrupter.release()
            interrupted += bool(lake.open_claims())
            # Every other time, it is the node's own restart that heals.
            if interrupted % 2 and lake.open_claims():
                with lake.start({"server.janitor-interval": "20ms"}):
                    lake.await_no_claims()
            victim.start()
            lake.await_no_claims()
            assert_files_match_catalog(lake, db, may_be_emptied=work is truncate)
        victim.kill()
        assert interrupted > 0

    def half_moved(self, lake):
        """Kill a node once it has moved `a.t`, and before it commits."""
        table = lake.partitioned(lake.a, "t", "1")
        victim = lake.start({"store.timeout": "2s"}, interruptible=True)
        for _ in range(5):
            self.kill_once_moved(lake, victim, table)
            if lake.client.get_all_tables(lake.a) == ["t"]:
                return table
            # Other threads' steps count too, so the search can pass over the one before the commit.
            victim.start()
            lake.await_no_claims()
            rename(lake.client, lake.client.get_table(lake.a, "u"), tableName="t")
        pytest.fail("no kill came between the move and its commit")

    def kill_once_moved(self, lake, victim, table):
        for step in itertools.count(1):
            client = lake.connect(victim)
            lake.interrupter.kill_before(step)
            # If the search has passed over all the last steps, the rename ends with no kill.
            with contextlib.suppress(TTransportException, ConnectionError):
                rename(client, table, tableName="u")
            victim.kill()
            lake.interrupter.release()
            if lake.storage.files(lake.folder(lake.a, "u")):
                return
            victim.start()
            lake.await_no_claims()

    def test_a_node_on_another_machine_is_healed_when_its_lease_lapses(self, lake):
        self.half_moved(lake)
        statement = "UPDATE ICELATCH_FILE_CLAIMS SET HOLDER = 'elsewhere' WHERE FINISHED_AT IS NULL"
        lake.store.sql(statement)
        lake.start()
        lake.await_no_claims()
        assert lake.storage.files(lake.folder(lake.a)) == under("t/day=1")

    def test_the_next_call_heals_what_is_in_its_way(self, lake):
        rename(lake.client, self.half_moved(lake), tableName="u")
        assert lake.storage.files(lake.folder(lake.a)) == under("u/day=1")

    def test_files_written_at_the_old_place_meanwhile_are_kept(self, lake):
        self.half_moved(lake)
        lake.fill(lake.folder(lake.a, "t", "day=1"), {"later": 7})
        lake.start()
        lake.await_no_claims()
        wanted = under("t/day=1", FILES | {"later": 7})
        wait_until(lambda: lake.storage.files(lake.folder(lake.a)) == wanted, "all the files")

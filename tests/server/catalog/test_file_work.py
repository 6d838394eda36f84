"""No call harms another table's files, on local disk. tests/engines has these on S3 and HDFS."""

import signal
from pathlib import Path

import pytest
from thrift.transport.TTransport import TTransportException

from metastore import ttypes
from metastore.ttypes import InvalidOperationException, MetaException
from support.client import (
    PATIENCE,
    Client,
    external_table,
    hive_table,
    in_background,
    refusal,
)
from support.file_cases import OwnershipCases, RaceCases
from support.lake import FILES, Lake, LocalDisk, rename, under
from support.process import wait_until


@pytest.fixture
def lake(idle_store, tmp_path):
    with Lake(LocalDisk(), idle_store, tmp_path) as made:
        yield made


class TestOwnership(OwnershipCases):
    pass


class TestRaces(RaceCases):
    pass


@pytest.mark.parametrize("linked", ["the dropped", "the kept"])
@pytest.mark.parametrize("link_to", ["parent", "folder"])
def test_a_table_reached_through_a_link(lake, linked, link_to):
    real = Path(lake.folder(lake.b, "keep"))
    real.mkdir()
    link = Path(lake.root, "link")
    link.symlink_to(real.parent if link_to == "parent" else real)
    through = link / "keep" if link_to == "parent" else link
    kept, dropped = (through, real) if linked == "the kept" else (real, through / "data")
    lake.iceberg(lake.b, "keep", str(kept))
    before = lake.storage.files(real)
    lake.managed(lake.a, "t", f"file:{dropped}")
    refusal(MetaException, lake.client.truncate_table, lake.a, "t", None)
    lake.client.drop_table(lake.a, "t", True)
    assert lake.storage.files(real) == before


def test_a_link_that_another_table_is_reached_through_stays(lake):
    table = lake.managed(lake.a, "t")
    Path(lake.root, "disk").mkdir()
    link = Path(lake.path(table), "link")
    link.symlink_to("../../disk")
    kept = lake.iceberg(lake.b, "keep", f"{link}/keep")
    refusal(InvalidOperationException, rename, lake.client, table, tableName="u")
    lake.client.drop_table(lake.a, "t", True)
    assert Path(kept.parameters["metadata_location"].removeprefix("file:")).exists()


def test_a_table_in_another_catalog(lake, layout):
    if layout == "2.3":
        pytest.skip("that layout has one catalog")
    catalog = ttypes.Catalog(lake.b, None, lake.url(f"{lake.root}/catalog"))
    lake.client.create_catalog(ttypes.CreateCatalogRequest(catalog))
    table = lake.managed(lake.a, "t")
    other = external_table("default", "t", table.sd.location)
    other.catName = lake.b
    lake.client.create_table(other)
    lake.client.drop_database(lake.a, True, True)
    assert lake.storage.files(lake.path(table)) == FILES
    assert f"{lake.b}.default.t" in lake.node.log


def test_a_descriptor_that_nothing_refers_to_keeps_no_files(lake):
    table = lake.managed(lake.a, "t")
    lake.store.sql(
        "INSERT INTO SDS (SD_ID, LOCATION, IS_COMPRESSED, IS_STOREDASSUBDIRECTORIES, NUM_BUCKETS)"
        " VALUES (-1, ?, FALSE, FALSE, 0)",
        table.sd.location,
    )
    lake.client.drop_table(lake.a, "t", True)
    assert not lake.storage.exists(lake.path(table))


@pytest.mark.parametrize("owner", ["partition", "iceberg"])
def test_a_large_catalog_is_searched_as_closely(new_store, tmp_path, owner):
    with Lake(LocalDisk(), new_store(), tmp_path) as lake:
        ids = "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 249)"
        lake.store.sql(
            "INSERT INTO SDS (SD_ID, LOCATION, IS_COMPRESSED, IS_STOREDASSUBDIRECTORIES,"
            f" NUM_BUCKETS) {ids} SELECT -1 - a.i * 250 - b.i,"
            " CASE WHEN a.i < 100 THEN '/other/t' ELSE '/other/t/day=1' END, FALSE, FALSE, 0"
            " FROM n a, n b"
        )
        around = f"{lake.root}/site=100%_x"
        table = lake.managed(lake.a, "t", lake.url(f"{around}/t_1"))
        lake.fill(lake.path(table))
        if owner == "partition":
            lake.add_partition(lake.partitioned(lake.b, "keep"), "1", f"{around}/t_1/day=1")
        else:
            row = lake.write_iceberg(lake.b, "keep", f"{lake.root}/elsewhere")
            row.sd.location = around
            lake.client.create_table(row)
        lake.client.drop_table(lake.a, "t", True)
        assert lake.storage.files(lake.path(table)) == FILES
        lake.client.drop_table(lake.b, "keep", False)
        lake.managed(lake.a, "t", table.sd.location)
        lake.client.drop_table(lake.a, "t", True)
        assert not lake.storage.exists(lake.path(table))


def test_a_create_right_behind_the_drop_of_many_files(lake):
    folder = Path(lake.path(lake.managed(lake.a, "t")))
    for number in range(30_000):
        (folder / str(number)).touch()
    dropping = in_background(lake.connect(lake.start()).drop_table, lake.a, "t", True)
    wait_until(lambda: not lake.client.get_all_tables(lake.a), "the drop", interval=0)
    lake.iceberg(lake.a, "t")
    dropping.result(PATIENCE)
    assert len(lake.storage.files(folder)) == len(FILES) + 1


@pytest.mark.parametrize("depth", [300, 1900, 6000])
def test_a_location_that_is_very_deep(lake, depth):
    location = lake.url(lake.root + "/d" * depth)
    client, table = lake.client, lake.partitioned(lake.a, "t")
    for call, *arguments in [
        (client.create_database, ttypes.Database(f"{lake.a}_deep", locationUri=location)),
        (client.create_table, hive_table(lake.a, "deep", location)),
        (lake.add_partition, table, "1", location),
    ]:
        assert "256 folders deep" in refusal(MetaException, call, *arguments)
    assert not Path(lake.root, "d").exists()
    pointer = {"table_type": "ICEBERG", "metadata_location": f"{location}/metadata/0.json"}
    client.create_table(external_table(lake.b, "t", None, pointer))
    client.drop_table(lake.a, "t", True)
    assert not lake.storage.exists(lake.path(table))


def test_a_node_that_wakes_after_its_move_was_undone(lake):
    table = lake.managed(lake.a, "t")
    sleeper = lake.start({"store.timeout": "1s"}, interruptible=True)
    lake.interrupter.hold_before("renameat")
    renaming = in_background(lambda: rename(lake.connect(sleeper), table, tableName="u"))
    lake.interrupter.await_hold()
    sleeper.process.send_signal(signal.SIGSTOP)
    try:
        lake.start({"server.janitor-interval": "50ms"})
        lake.await_no_claims()
    finally:
        lake.interrupter.release()
        sleeper.process.send_signal(signal.SIGCONT)
    name = "t" if renaming.exception(PATIENCE) else "u"
    lake.await_no_claims()
    assert lake.client.get_all_tables(lake.a) == [name]
    assert lake.storage.files(lake.folder(lake.a)) == under(name)


@pytest.mark.parametrize("action", ["cut-before", "cut-after"])
@pytest.mark.parametrize("call", ["drop", "rename"])
def test_an_unknown_outcome_is_settled_by_the_rows(
    server_store, proxy, start_node, connect, new_db, action, call
):
    node = start_node(server_store.url_through(proxy.port))
    client = connect(node)
    db = new_db(client)
    table = client.created(hive_table(db))
    folder = node.warehouse / f"{db}.db"
    (folder / "t" / "rows").write_text("rows")
    proxy.set_trap(action, after="^(DELETE FROM|UPDATE) TBLS")
    with pytest.raises(TTransportException):
        client.drop_table(db, "t", True) if call == "drop" else rename(client, table, tableName="u")
    names = ["t"] if action == "cut-before" else [] if call == "drop" else ["u"]
    with Client(node.port) as other:
        assert other.get_all_tables(db) == names
    assert LocalDisk().files(folder) == {f"{name}/rows": 4 for name in names}


def test_a_store_without_the_table_of_claims_gets_it(new_store, tmp_path):
    store = new_store()
    store.sql("DROP TABLE ICELATCH_FILE_CLAIMS")
    with Lake(LocalDisk(), store, tmp_path) as lake:
        lake.managed(lake.a, "t")
        lake.client.drop_table(lake.a, "t", True)
    assert store.sql("SELECT KIND FROM ICELATCH_FILE_CLAIMS") == [("delete",)]
    assert store.sql("SELECT VERSION FROM ICELATCH_FORMAT") == [(1,)]


def test_a_user_who_may_not_add_that_table_is_still_served(database, tmp_path):
    store = database.new_store()
    store.sql("DROP TABLE ICELATCH_FILE_CLAIMS")
    store.url = store.new_user("no_create", "SELECT, INSERT, UPDATE, DELETE")
    with Lake(LocalDisk(), store, tmp_path) as lake:
        assert "CREATE privilege" in lake.node.log
        rename(lake.client, lake.managed(lake.a, "t"), tableName="u")
        assert lake.storage.files(lake.folder(lake.a)) == under("u")
        rename(lake.client, lake.iceberg(lake.a, "kept"), dbName=lake.b)
        lake.client.drop_database(lake.a, True, True)
        assert {path.split("/")[0] for path in lake.storage.files(lake.folder(lake.a))} == {"kept"}


def test_a_drop_waits_for_a_create_that_has_seen_no_claim(
    server_store, proxy, start_node, connect, new_db
):
    node = start_node(server_store.url)
    client = connect(node)
    db = new_db(client)
    table = client.created(hive_table(db))
    rows = node.warehouse / f"{db}.db" / "t" / "rows"
    rows.write_text("rows")
    creator = connect(start_node(server_store.url_through(proxy.port)))
    trap = proxy.set_trap("delay", after="^INSERT INTO TBLS")
    creating = in_background(creator.create_table, external_table(db, "u", table.sd.location))
    assert trap.sprung.wait(PATIENCE)
    # Another create need not wait for it.
    client.create_table(hive_table(db, "other"))
    dropping = in_background(client.drop_table, db, "t", True)
    waits = server_store.server.row_waits
    wait_until(lambda: dropping.done() or waits(), "the drop", interval=0.15)
    trap.released.set()
    creating.result(PATIENCE), dropping.result(PATIENCE)
    assert rows.exists()


def test_both_names_of_a_linked_file_are_deleted(lake):
    folder = Path(lake.path(lake.managed(lake.a, "t")))
    (folder / "copy").hardlink_to(folder / "rows")
    lake.client.truncate_table(lake.a, "t", None)
    assert lake.storage.files(folder) == {}


def test_a_deletion_spares_a_folder_that_is_renamed_into_place(lake):
    lake.fill(f"{lake.root}/staged")
    dropping = RaceCases().held_drop(lake, "table")
    Path(lake.root, "staged").rename(lake.folder(lake.a, "t", "deep", "staged"))
    lake.interrupter.release()
    dropping.result(PATIENCE)
    assert lake.storage.files(lake.folder(lake.a, "t", "deep", "staged")) == FILES


def test_a_deletion_that_has_just_ended_stops_no_create(lake):
    for _ in range(300):
        lake.client.drop_database(lake.a, True, True)
        lake.client.create_database(ttypes.Database(lake.a))
    assert lake.storage.exists(lake.folder(lake.a))

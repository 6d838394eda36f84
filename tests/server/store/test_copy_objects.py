"""A catalog with every kind of object goes round the stores, and every read gives one answer."""

from metastore import ttypes
from support import full_catalog
from support.client import columns, commit_of, hive_table, iceberg_table, lock_on, refusal
from support.commands import ask, command
from support.full_catalog import DB, departures
from support.icelatch import BINARY, run_icelatch
from support.large_requests import statistics_of
from support.stores import SqliteStore, new_sqlite_store

SETTINGS = {"notifications.write": "true"}
COMMANDS = [("audit",), ("table", "list"), ("table", "list", "--dropped")]


def add_newer_objects(client, node):
    client.create_table(hive_table(DB, "gone", "gs://bucket/gone"))
    client.drop_table(DB, "gone", False)
    command(node.uri, "table", "protect", f"{DB}.v")
    connector = ttypes.DataConnector("far", "mysql", "jdbc:mysql://a", "é", {"k": "v"})
    client.create_dataconnector_req(ttypes.CreateDataConnectorRequest(connector))
    client.create_stored_procedure(ttypes.StoredProcedure("p", DB, "hive", "ann", "PRINT 'é'"))
    client.add_package(ttypes.AddPackageRequest("hive", DB, "k", "ann", "head", "body"))
    client.create_type(ttypes.Type("pair", fields=[ttypes.FieldSchema("x", "int")]))
    client.add_runtime_stats(ttypes.RuntimeStat(weight=3, payload=b"\0\xff"))
    ratios = hive_table(DB, "ratios")
    ratios.sd.cols = columns("ratio double")
    statistics = statistics_of(client.created(ratios))
    statistics.statsDesc.tableName = "ratios"
    reals = ttypes.DoubleColumnStatsData(-1 / 3, 1e20, 1, 2, b"HLL\0\xff")
    statistics.statsObj[0].statsData = ttypes.ColumnStatisticsData(doubleStats=reals)
    client.update_table_column_statistics(statistics)
    done, running = client.open_txns(ttypes.OpenTxnRequest(2, "hive", "worker")).txn_ids
    client.allocate_table_write_ids(ttypes.AllocateTableWriteIdsRequest(DB, "t", [done, running]))
    client.commit_txn(ttypes.CommitTxnRequest(done))


def read_all(client, node):
    return {
        **full_catalog.read_objects(client),
        **full_catalog.read_by_commands(BINARY, node),
        **{" ".join(each): ask(BINARY, node, *each) for each in COMMANDS},
        "reals": client.get_table_column_statistics(DB, "ratios", "ratio"),
        "connector": client.get_dataconnector_req(ttypes.GetDataConnectorRequest("far")),
        "procedure": client.get_stored_procedure(ttypes.StoredProcedureRequest("hive", DB, "p")),
        "package": client.find_package(ttypes.GetPackageRequest("hive", DB, "k")),
        "type": client.get_type("pair"),
        "runtime": client.get_runtime_stats(ttypes.GetRuntimeStatsRequest(10, 0)),
        "transactions": client.get_open_txns_info(),
        "write ids": client.get_valid_write_ids(ttypes.GetValidWriteIdsRequest([f"{DB}.t"])),
        "last event": client.get_current_notificationEventId(),
    }


def go_on_working(client, node, name):
    """Returns the new ids that it was given."""
    table = client.created(iceberg_table("default", name))
    held = client.acquire(lock_on("default", name))
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)
    client.release(held)
    command(node.uri, "table", "undrop", f"{DB}.gone")
    client.drop_table(DB, "gone", False)
    assert "protected" in refusal(ttypes.MetaException, client.drop_table, DB, "v", False)
    [txn] = client.open_txns(ttypes.OpenTxnRequest(1, "hive", "worker")).txn_ids
    return held, txn, client.get_current_notificationEventId().eventId


def test_sqlite_postgresql_mysql_and_back(tmp_path, mariadb, postgres, start_node, connect):
    source = new_sqlite_store(tmp_path)
    node = start_node(source.url, SETTINGS)
    client = connect(node)
    full_catalog.fill(client, node)
    add_newer_objects(client, node)
    ids = go_on_working(client, node, "first")
    for target in postgres.new_store(None), mariadb.new_store(None), SqliteStore(tmp_path / "b"):
        expected = read_all(client, node)
        result = run_icelatch("store", "copy", source.url, target.url)
        assert result.returncode == 0, result.stderr
        source, node = target, start_node(target.url, SETTINGS)
        client = connect(node)
        found = read_all(client, node)
        assert departures(expected, found) == departures(found, expected) == []
        earlier, ids = ids, go_on_working(client, node, target.kind)
        assert all(new > old for old, new in zip(earlier, ids, strict=True))

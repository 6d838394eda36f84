"""Hive's keys: those that a session sets, those that clients read, and what they change."""

import copy

import pytest

from metastore import ttypes
from metastore.ttypes import InvalidOperationException, MetaException
from support.client import columns, hive_table, refusal
from support.icelatch import Icelatch
from support.partitions import partition, partitioned_table
from support.stock_hms import site_xml

TYPES = "metastore.disallow.incompatible.col.type.changes"
KUDU = "org.apache.hadoop.hive.kudu.KuduSerDe"


def with_columns(table, *definitions):
    wanted = copy.deepcopy(table)
    wanted.sd.cols = columns(*definitions)
    return wanted


@pytest.fixture
def sited(idle_store, tmp_path, cleanup, connect):
    """A client of a node whose hive-site.xml has these keys."""

    def start(keys):
        path = tmp_path / "hive-site.xml"
        path.write_text(site_xml(keys))
        node = Icelatch(idle_store.url, tmp_path / "warehouse", arguments=["--hive-site", path])
        return connect(cleanup.enter_context(node))

    return start


@pytest.mark.parametrize("prefix", ["", "hive."])
def test_a_session_lets_types_change(node, client, connect, db, prefix):
    narrower = with_columns(client.created(hive_table(db)), "id bigint", "name int")
    client.setMetaConf(prefix + TYPES, "FALSE")
    refusal(InvalidOperationException, connect(node).altered, narrower)
    assert client.altered(narrower).sd.cols == narrower.sd.cols
    assert client.get_config_value(TYPES, None) == "FALSE"


def test_a_session_forbids_it(sited, new_db):
    client = sited({TYPES: "false"})
    narrower = with_columns(client.created(hive_table(new_db(client))), "id int")
    client.setMetaConf(TYPES, "true")
    refusal(InvalidOperationException, client.altered, narrower)


@pytest.mark.parametrize(
    "key, value",
    [
        (TYPES, "maybe"),
        ("metastore.partition.name.whitelist.pattern", "[a-z]*"),
        ("metastore.partition.order.expr", '"PARTITIONS"."CREATE_TIME" desc'),
        ("metastore.expression.proxy", "com.example.Proxy"),
        ("metastore.client.socket.timeout", "soon"),
    ],
)
def test_what_would_have_no_effect_is_refused(client, key, value):
    before = client.getMetaConf(key)
    assert key in refusal(MetaException, client.setMetaConf, key, value)
    assert client.getMetaConf(key) == before
    client.setMetaConf(key, before)


@pytest.mark.parametrize("serde", [KUDU, "org.apache.iceberg.mr.hive.HiveIcebergSerDe"])
def test_a_serde_that_goes_by_names_may_drop_any_column(client, db, serde):
    table = hive_table(db)
    table.sd.serdeInfo.serializationLib = serde
    shorter = with_columns(client.created(table), "id bigint", "born date")
    assert client.altered(shorter).sd.cols == shorter.sd.cols


def test_a_site_lists_such_serdes(sited, new_db):
    serdes = f"{KUDU},\n  {hive_table(None).sd.serdeInfo.serializationLib}"
    client = sited({"metastore.allow.incompatible.col.type.changes.serdes": serdes})
    shorter = with_columns(client.created(hive_table(new_db(client))), "born date")
    assert client.altered(shorter).sd.cols == shorter.sd.cols


def test_values_in_force(sited):
    client = sited({"hive.txn.timeout": "2m", "hive.metastore.limit.partition.request": "-1"})
    for value, *names in [
        ("120s", "metastore.txn.timeout", "hive.txn.timeout"),
        ("-1", "metastore.limit.partition.request", "hive.metastore.limit.partition.request"),
        ("false", "metastore.stats.fetch.bitvector", "hive.stats.fetch.bitvector"),
        ("86400s", "hive.metastore.event.db.listener.timetolive"),
        ("__HIVE_DEFAULT_PARTITION__", "hive.exec.default.partition.name"),
        ("fallback", "hive.no.such.key", "metastore.no.such.key"),
    ]:
        assert {client.get_config_value(name, "fallback") for name in names} == {value}


def test_the_limit_on_partitions(sited, new_db):
    client = sited({"hive.metastore.limit.partition.request": 2})
    db = new_db(client)
    table = client.created(partitioned_table(db))
    client.add_partitions([partition(table, "2024-01-01", hour, "a") for hour in "123"])
    names = client.get_partition_names(db, "t", -1)
    everything = ttypes.PartitionsByExprRequest(db, "t", b"hour > 0")
    for call, *arguments in [
        (client.get_partitions, db, "t", -1),
        (client.get_partitions, db, "t", 3),
        (client.get_partitions_pspec, db, "t", -1),
        (client.get_partitions_ps_with_auth, db, "t", ["2024-01-01"], -1, "ann", []),
        (client.get_partitions_by_names, db, "t", names),
        (client.get_partitions_by_filter, db, "t", "hour > 0", -1),
        (client.get_partitions_by_expr, everything),
    ]:
        assert "(=3) on table 't' exceeds limit (=2)" in refusal(MetaException, call, *arguments)
    assert len(client.get_partitions(db, "t", 2)) == 2
    assert len(client.get_partitions_by_filter(db, "t", "hour > 1", -1)) == 2
    assert client.get_num_partitions_by_filter(db, "t", "hour > 0") == len(names) == 3
    client.drop_table(db, "t", True)


def test_sketches_come_back_if_the_site_asks(sited, new_db, layout):
    client = sited({"hive.stats.fetch.bitvector": "true", "metastore.stats.fetch.kll": "true"})
    db = new_db(client)
    client.create_table(hive_table(db))
    longs = ttypes.LongColumnStatsData(1, 9, 0, 5, b"HLL\0\xff" * 99, b"\0kll")
    column = ttypes.ColumnStatisticsObj(
        "id", "bigint", ttypes.ColumnStatisticsData(longStats=longs)
    )
    description = ttypes.ColumnStatisticsDesc(True, db, "t")
    client.update_table_column_statistics(ttypes.ColumnStatistics(description, [column]))
    found = client.get_table_column_statistics(db, "t", "id").statsObj[0].statsData.longStats
    assert found.bitVectors == (longs.bitVectors if layout != "2.3" else None)
    assert found.histogram == (longs.histogram if layout >= "4" else None)

"""Reaching PostgreSQL through a pooler, and among several hosts."""

from functools import partial
from pathlib import Path

import pytest

from metastore import ttypes
from metastore.ttypes import MetaException
from support.client import (
    PATIENCE,
    changed,
    commit_of,
    hive_table,
    iceberg_table,
    in_background,
    lock_on,
    pointer_of,
    race,
    refusal,
)
from support.icelatch import run_icelatch
from support.postgres import NO_DISK_WAITS, PgBouncer, Postgres
from support.process import free_port, wait_until
from support.rows import Transaction, table_ids
from support.stores import PASSWORD, USER


def life_of_tables(client, db, number):
    client.create_database(ttypes.Database(db))
    table = client.created(iceberg_table(db, version=number * 100))
    for version in range(1, 4):
        lock = client.acquire(lock_on(db))
        table = client.altered(commit_of(table, number * 100 + version))
        client.release(lock)
    managed = client.created(hive_table(db, "managed"))
    client.alter_table(db, "managed", changed(managed, tableName="moved"))
    assert client.get_table(db, "moved").sd.location.endswith("/moved")
    client.drop_database(db, True, True)
    return True


@pytest.mark.parametrize(("backends", "pooled"), [(20, "auto"), (2, "auto"), (1, "true")])
def test_through_a_pooler(postgres, layout, cleanup, start_node, connect, backends, pooled):
    store = postgres.new_store(None)
    url = store.url_through(cleanup.enter_context(PgBouncer(postgres, backends)).port)
    assert run_icelatch("schema", "init", "--store", url, "--layout", layout).returncode == 0
    assert run_icelatch("schema", "check", "--store", url).returncode == 0
    nodes = [start_node(url, {"store.pooled": pooled}) for _ in range(2)]
    clients = [connect(nodes[number % 2]) for number in range(8)]
    lives = [lambda n=n: life_of_tables(clients[n], f"db{n}", n) for n in range(8)]
    assert race(lives) == [True] * 8
    assert clients[0].get_all_databases() == ["default"]
    assert backends > 1 or "no connection to spare" in nodes[0].log


@pytest.mark.parametrize("node_count", [1, 2])
def test_truncates_take_turns_behind_a_pooler(postgres, cleanup, start_node, connect, node_count):
    url = postgres.new_store().url_through(cleanup.enter_context(PgBouncer(postgres)).port)
    nodes = [start_node(url, {"store.timeout": "10s"}) for _ in range(node_count)]
    clients = [connect(nodes[number % node_count]) for number in range(3)]
    rows = (
        Path(clients[0].created(hive_table("default")).sd.location.removeprefix("file:")) / "rows"
    )
    for _ in range(10):
        rows.write_text("rows")
        calls = [partial(each.truncate_table, "default", "t", None) for each in clients]
        assert race(calls) == [None] * 3
        assert not rows.exists()


def test_an_old_primary_that_answers_again_is_not_used(cleanup, start_node, connect):
    old = cleanup.enter_context(Postgres(*NO_DISK_WAITS))
    store = old.new_store()
    start_node(store.url).stop()
    new = cleanup.enter_context(Postgres(*NO_DISK_WAITS, standby_of=old))
    new.sql("SELECT pg_promote()")
    hosts = f"127.0.0.1:{old.port},127.0.0.1:{new.port}"
    node = start_node(f"postgresql://{USER}:{PASSWORD}@{hosts}/{store.name}")
    client = connect(node)
    # The connection that is open stays so, and a crowd needs more.
    with Transaction(store) as rival:
        old.sql(f"ALTER DATABASE {store.name} SET default_transaction_read_only = on")
        rival.sql("LOCK TABLE DBS")
        crowd = [in_background(connect(node).get_all_databases) for _ in range(8)]
        node.wait_for_log(f"is now the one at 127.0.0.1, port {new.port}")
    old.sql(f"ALTER DATABASE {store.name} RESET default_transaction_read_only")
    for call in crowd:
        call.result(PATIENCE)
    for number in range(10):
        client.create_table(iceberg_table("default", f"t{number}", version=number))
    assert store.sql("SELECT COUNT(*) FROM TBLS") == [(0,)]


def test_settings_hold_behind_a_pooler_and_do_not_leak(postgres, cleanup, start_node, connect):
    store = postgres.new_store()
    store.sql("ALTER SCHEMA public RENAME TO meta")
    url = store.url_through(cleanup.enter_context(PgBouncer(postgres, 1)).port)
    client = connect(start_node(f"{url}?search_path=meta", {"store.timeout": "2s"}))
    table = client.created(iceberg_table("default"))
    assert "no metastore tables" in run_icelatch("schema", "check", "--store", url).stdout

    store.sql("SET search_path = meta")
    with Transaction(store) as rival:
        rival.sql("SET search_path = meta")
        rival.sql(f"SELECT 1 FROM TBLS WHERE TBL_ID = {table_ids(store, table)[0]} FOR UPDATE")
        assert postgres.HELD in refusal(MetaException, client.altered, commit_of(table, 1))


def test_failover_to_the_host_that_takes_writes(cleanup, start_node, connect):
    primary = cleanup.enter_context(Postgres(*NO_DISK_WAITS))
    store = primary.new_store()
    standby = cleanup.enter_context(Postgres(*NO_DISK_WAITS, standby_of=primary))
    hosts = ",".join(f"127.0.0.1:{port}" for port in (free_port(), standby.port, primary.port))
    node = start_node(f"postgresql://{USER}:{PASSWORD}@{hosts}/{store.name}")
    client = connect(node)
    table = client.altered(commit_of(client.created(iceberg_table("default")), 1))
    copied = "SELECT 1 FROM TABLE_PARAMS WHERE PARAM_VALUE = ?"
    wait_until(lambda: standby.sql(copied, pointer_of(table), database=store.name), "the standby")

    primary.kill()
    assert "read-only" in refusal(MetaException, client.altered, commit_of(table, 2))
    standby.sql("SELECT pg_promote()")
    assert client.altered(commit_of(table, 2)) == commit_of(table, 2)
    client.create_table(iceberg_table("default", "after", version=50))
    assert hosts in node.log and PASSWORD not in node.log

"""Where PostgreSQL's transactions differ from InnoDB's."""

import time

import pytest

from metastore.ttypes import MetaException
from support.client import (
    PATIENCE,
    commit_of,
    iceberg_table,
    in_background,
    lock_on,
    pointer,
    pointer_of,
)
from support.proxy import DatabaseProxy
from support.rows import Transaction, await_row_waits, lock_rows, now, pointer_update, table_ids


@pytest.fixture(scope="module", params=["read committed", "serializable"])
def store(request, postgres, layout):
    made = postgres.new_store(layout)
    made.sql(f"ALTER DATABASE {made.name} SET default_transaction_isolation = '{request.param}'")
    return made


@pytest.fixture
def node(store, start_node):
    return start_node(store.url)


def replace_pointer(rival, table_id, version):
    own = f"TBL_ID = {table_id} AND PARAM_KEY = 'metadata_location'"
    rival.sql(f"DELETE FROM TABLE_PARAMS WHERE {own}")
    rival.sql(
        f"INSERT INTO TABLE_PARAMS VALUES ({table_id}, 'metadata_location', '{pointer(version)}')"
    )


@pytest.mark.parametrize("way", ["under the table's row", "update", "delete and insert"])
def test_the_pointer_is_read_after_the_wait(client, store, iceberg, way):
    table_id = table_ids(store, iceberg)[0]
    with Transaction(store) as rival:
        if way == "under the table's row":
            rival.sql(f"SELECT 1 FROM TBLS WHERE TBL_ID = {table_id} FOR UPDATE")
        if way == "delete and insert":
            replace_pointer(rival, table_id, 7)
        else:
            rival.sql(pointer_update(store, iceberg, pointer(7)))
        commit = in_background(client.altered, commit_of(iceberg, 1))
        await_row_waits(store, 1)
    assert isinstance(commit.exception(PATIENCE), MetaException)
    assert pointer_of(client.reread(iceberg)) == pointer(7)


def test_a_pointer_row_that_was_replaced_is_held_too(postgres, store, start_node, connect, iceberg):
    table_id = table_ids(store, iceberg)[0]
    with DatabaseProxy(postgres) as proxy:
        client = connect(start_node(store.url_through(proxy.port)))
        trap = proxy.set_trap("delay", at="^UPDATE TABLE_PARAMS")
        with Transaction(store) as rival:
            replace_pointer(rival, table_id, 0)
            commit = in_background(client.altered, commit_of(iceberg, 1))
            await_row_waits(store, 1)
        assert trap.sprung.wait(PATIENCE)
        keys = f"SELECT PARAM_KEY FROM TABLE_PARAMS WHERE TBL_ID = {table_id}"
        held = set(store.sql(keys)) - set(store.sql(f"{keys} FOR UPDATE SKIP LOCKED"))
        assert held == {("metadata_location",)}
        trap.released.set()
        assert pointer_of(commit.result(PATIENCE)) == pointer(1)


@pytest.mark.parametrize("plan", ["enable_nestloop", "enable_hashjoin", "enable_indexscan"])
def test_no_plan_holds_another_tables_pointer(store, start_node, connect, iceberg, plan):
    client = connect(start_node(f"{store.url}?options=-c{plan}%3Doff"))
    other = client.created(iceberg_table(iceberg.dbName, "other", version=50))
    with Transaction(store) as rival:
        rival.sql(pointer_update(store, other, pointer(51)))
        assert in_background(client.altered, commit_of(iceberg, 1)).result(PATIENCE)


def test_a_stock_alter_that_adds_a_parameter_does_not_deadlock(client, store, iceberg):
    table_id = table_ids(store, iceberg)[0]
    with Transaction(store) as rival:
        rival.sql("SET LOCAL lock_timeout = '500ms'")
        rival.sql(pointer_update(store, iceberg, pointer(0)))
        commit = in_background(client.altered, commit_of(iceberg, 1))
        await_row_waits(store, 1)
        rival.sql(f"INSERT INTO TABLE_PARAMS VALUES ({table_id}, 'new', '')")
    assert pointer_of(commit.result(PATIENCE)) == pointer(1)


def test_a_lease_begins_after_the_wait(client, store, db):
    with Transaction(store) as rival:
        rival.sql("SELECT 1 FROM NEXT_LOCK_ID FOR UPDATE")
        lock = in_background(client.acquire, lock_on(db))
        await_row_waits(store, 1)
        time.sleep(0.05)
        released_at = now()
    assert lock_rows(store, lock.result(PATIENCE), "HL_LAST_HEARTBEAT")[0][0] >= released_at

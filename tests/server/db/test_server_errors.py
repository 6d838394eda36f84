"""Errors from the database keep their words, and take the pool off a server that cannot serve."""

import pytest

from metastore.ttypes import MetaException
from support.client import (
    PATIENCE,
    changed,
    commit_of,
    in_background,
    race,
    refusal,
    send_alter,
)
from support.rows import Transaction, await_row_waits, table_ids


@pytest.fixture
def node(server_store, proxy, start_node):
    return start_node(server_store.url_through(proxy.port))


@pytest.fixture
def full_pool(node, connect, iceberg):
    clients = [connect(node) for _ in range(8)]
    race([lambda each=each: [each.reread(iceberg) for _ in range(5)] for each in clients])


CUT_OFF = {
    "mysql": (1047, "08S01", "WSREP has not yet prepared node for application use"),
    "postgres": (None, "25006", "cannot execute UPDATE in a read-only transaction"),
}
FAULTS = {
    "mysql": [(1792, "25006"), (3032, "HY000"), (3100, "HY000"), (1317, "70100")],
    "postgres": [(None, "53100"), (None, "XX000"), (None, "58030"), (None, "57014")],
}


@pytest.mark.parametrize("call", ["read", "commit"])
def test_a_server_that_is_cut_off_is_left(client, database, proxy, iceberg, full_pool, call):
    proxy.refuse_on_open_links(*CUT_OFF[database.kind])
    if call == "read":
        assert client.reread(iceberg) == iceberg
    assert client.altered(commit_of(iceberg, 1)) == commit_of(iceberg, 1)


@pytest.mark.parametrize("fault", range(4))
def test_any_other_fault_of_the_server_costs_one_call(
    client, database, proxy, iceberg, full_pool, fault
):
    code, state = FAULTS[database.kind][fault]
    proxy.refuse_on_open_links(code, state, "not here")
    named = f"error {code}" if code else f"SQLSTATE {state}"
    assert f"not here ({named})" in refusal(MetaException, client.reread, iceberg)
    assert client.altered(commit_of(iceberg, 1)) == commit_of(iceberg, 1)


def hold_parameter(store, table, key):
    return (
        f"SELECT 1 FROM TABLE_PARAMS WHERE TBL_ID = {table_ids(store, table)[0]}"
        f" AND PARAM_KEY = '{key}' FOR UPDATE"
    )


def commit_expecting(client, table):
    """It holds two parameters' rows, so a failure to get one comes after the result has begun."""
    send_alter(client, "context", commit_of(table, 1), expected=("team", "red"))


def test_a_deadlock_in_the_middle_of_a_result_is_retried(client, server_store, iceberg):
    table = client.altered(changed(iceberg, {"team": "red"}))
    identifier = table_ids(server_store, table)[0]
    with Transaction(server_store) as rival:
        # InnoDB ends the transaction that has written less.
        for number in range(50):
            rival.sql(f"INSERT INTO TABLE_PARAMS VALUES ({identifier}, 'weight{number}', '')")
        rival.sql(hold_parameter(server_store, table, "team"))
        commit = in_background(commit_expecting, client, table)
        await_row_waits(server_store, 1)
        rival.sql(f"SELECT 1 FROM TBLS WHERE TBL_ID = {identifier} FOR UPDATE")
    commit.result(PATIENCE)
    assert client.reread(table).parameters["previous_metadata_location"]


def test_a_timeout_in_the_middle_of_a_result_is_named(
    client, server_store, start_node, connect, iceberg
):
    table = client.altered(changed(iceberg, {"team": "red"}))
    hasty = connect(start_node(server_store.url, {"store.timeout": "2s"}))
    with Transaction(server_store) as rival:
        rival.sql(hold_parameter(server_store, table, "team"))
        assert server_store.server.HELD in refusal(MetaException, commit_expecting, hasty, table)

"""The writes of a transaction reach the database together."""

import subprocess

import pytest

from support.client import iceberg_table
from support.stores import MariaDb, find_program


@pytest.fixture
def node(batching_store, proxy, start_node):
    return start_node(batching_store.url_through(proxy.port))


def test_a_connection_lost_in_a_block_is_not_an_unknown_outcome(client, proxy, db):
    trap = proxy.set_trap("cut-after", at="^INSERT INTO TBLS")
    client.create_table(iceberg_table(db))
    assert trap.sprung.is_set()
    assert client.get_all_tables(db) == ["t"]


def test_a_kept_block_survives_a_change_to_its_tables(database, start_node, connect):
    store = database.new_store()
    client = connect(start_node(store.url, {"store.pool-size": 1}))
    changes = {
        "mysql": [
            "DO 0",
            "FLUSH TABLES",
            "ALTER TABLE TBLS ADD COLUMN OF_A_FORK INT FIRST",
            "ALTER TABLE TABLE_PARAMS MODIFY PARAM_VALUE LONGTEXT CHARACTER SET latin1 FIRST",
        ],
        "postgres": [
            "SELECT 0",
            "VACUUM FULL",
            "ALTER TABLE TBLS ADD COLUMN OF_A_FORK INT",
            "ALTER TABLE TABLE_PARAMS ALTER PARAM_VALUE TYPE VARCHAR(4000)",
            "ALTER TABLE TBLS ALTER TBL_NAME TYPE TEXT",
        ],
    }
    for number, change in enumerate(changes[store.kind]):
        store.sql(change)
        request = iceberg_table("default", f"t{number}", version=number)
        request.parameters["comment"] = f"é{number}"
        table = client.created(request)
        assert table.parameters.items() >= request.parameters.items()
        client.drop_table("default", table.tableName, False)
        assert store.sql("SELECT COUNT(*) FROM TABLE_PARAMS") == [(0,)]


def test_a_block_reaches_the_binary_log_with_its_values(cleanup, start_node, connect):
    server = cleanup.enter_context(MariaDb("--log-bin=binary", "--server-id=1", "--general-log"))
    if server.mysqld:
        pytest.skip("only MariaDB 10 is sent blocks")
    client = connect(start_node(server.new_store().url))
    client.create_table(iceberg_table("default", "replicated"))
    logs = sorted((server.folder / "data").glob("binary.0*"))
    command = [find_program("mariadb-binlog"), "--verbose", *logs]
    events = subprocess.run(command, check=True, capture_output=True).stdout
    row = events.split(b"`TBLS`\n### SET\n")[1].split(b"# at ")[0]
    assert b"='replicated'" in row

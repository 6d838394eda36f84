"""A database of so many tables that they are dropped in batches."""

from support.client import columns, hive_table, iceberg_table
from support.partitions import partition
from support.rows import counts

TABLES = 200
ROWS = ["TBLS", "TABLE_PARAMS", "SDS", "SERDES", "CDS", "COLUMNS_V2", "PARTITIONS"]


def fill(client, db):
    for number in range(TABLES):
        if number % 10:
            client.create_table(iceberg_table(db, f"t{number}", number))
        else:
            table = client.created(hive_table(db, f"t{number}", partitionKeys=columns("d string")))
            client.add_partition(partition(table, "1"))


def test_every_row_and_folder_goes_and_no_other(idle_store, start_node, connect, new_db):
    node = start_node(idle_store.url)
    client = connect(node)
    kept = client.created(hive_table(new_db(client, "kept")))
    before = counts(idle_store, ROWS)
    db = new_db(client)
    fill(client, db)
    client.drop_database(db, True, True)
    assert counts(idle_store, ROWS) == before
    assert [folder.name for folder in node.warehouse.iterdir()] == [f"{kept.dbName}.db"]
    assert client.reread(kept) == kept


def test_a_table_costs_few_statements(server_store, proxy, start_node, connect, new_db):
    client = connect(start_node(server_store.url_through(proxy.port)))
    db = new_db(client)
    fill(client, db)
    proxy.forget()
    client.drop_database(db, False, True)
    assert len(proxy.statements) < 8 * TABLES

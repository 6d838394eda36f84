"""Tables whose list of partitions is a very long reply."""

import resource

from metastore import ttypes
from support.client import columns, hive_table
from support.rows import Transaction

GIGABYTE = 2**30


def cap_memory():
    """For a node's preexec_fn."""
    resource.setrlimit(resource.RLIMIT_AS, (GIGABYTE, GIGABYTE))


def long_table(client, db, partitions, width, name="t"):
    table = hive_table(db, name, f"gs://bucket/{db}/{name}", partitionKeys=columns("day string"))
    table.sd.cols = columns(*(f"column_{number} bigint" for number in range(width)))
    table = client.created(table)
    days = [
        ttypes.PartitionWithoutSD([f"{day:07}"], parameters={"numFiles": "4"})
        for day in range(partitions)
    ]
    shared = ttypes.PartitionSpecWithSharedSD(days, table.sd)
    client.add_partitions_pspec([ttypes.PartitionSpec(db, name, None, shared)])
    return table


def multiply_partitions(store, table_id, times):
    """Copy a table's partitions by SQL, until it has so many times as many."""
    numbers = " UNION ALL ".join(f"SELECT {number} AS n" for number in range(1, times))
    own = f"SELECT PART_ID, SD_ID FROM PARTITIONS WHERE TBL_ID = {table_id} AND PART_ID < 1e9"
    owners = {
        "SERDES": ("SERDE_ID", f"SELECT SERDE_ID FROM SDS JOIN ({own}) p USING (SD_ID)"),
        "SDS": ("SD_ID", f"SELECT SD_ID FROM ({own}) p"),
        "PARTITIONS": ("PART_ID", f"SELECT PART_ID FROM ({own}) p"),
        "PARTITION_PARAMS": ("PART_ID", f"SELECT PART_ID FROM ({own}) p"),
    }
    join = "CONCAT({}, '-', n)" if store.kind == "mysql" else "{} || '-' || n"
    changes = {name: f"{name} + n * 1000000000" for name in ("SERDE_ID", "SD_ID", "PART_ID")}
    changes |= {name: join.format(name) for name in ("LOCATION", "PART_NAME")}
    with Transaction(store) as transaction:
        for table, (key, ids) in owners.items():
            cursor = transaction.connection.cursor()
            cursor.execute(f'SELECT * FROM "{table}" LIMIT 0')
            values = ", ".join(changes.get(each[0], f'"{each[0]}"') for each in cursor.description)
            transaction.sql(
                f"INSERT INTO {table} SELECT {values} FROM ({numbers}) numbers CROSS JOIN {table}"
                f" WHERE {key} IN ({ids})"
            )


def skim_list(connection):
    """Read a framed reply that is a list, keeping none of it. Returns its elements and bytes."""
    size = int.from_bytes(connection.stream.read(4), "big")
    start = connection.stream.read(min(size, 1000))
    body = 12 + int.from_bytes(start[4:8], "big")
    assert start[body : body + 3] == b"\x0f\0\0", start
    for left in range(size - len(start), 0, -(2**20)):
        assert len(connection.stream.read(min(left, 2**20))) == min(left, 2**20), "it was cut off"
    return int.from_bytes(start[body + 4 : body + 8], "big"), size

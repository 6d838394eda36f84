"""The benchmark's catalog: Iceberg tables of 20 columns and 14 parameters, and Hive tables."""

import itertools
import json
import uuid
from pathlib import Path
from typing import Any

from metastore import ttypes
from support.client import Client, columns, external_table, hive_table
from support.partitions import partition

DATABASE = "bench"
TABLES = 1000
PARTITIONS = 2000
COLUMNS = [f"column_{number} {'string' if number % 2 else 'bigint'}" for number in range(20)]
SCHEMA = {
    "type": "struct",
    "schema-id": 0,
    "fields": [
        {"id": number + 1, "name": f"column_{number}", "required": False, "type": "string"}
        for number in range(len(COLUMNS))
    ],
}
SUMMARY = {"operation": "append", "total-records": "1000000", "total-data-files": "100"}


def write_metadata(folder: Path, identity: str) -> str:
    """A metadata file with ten snapshots, which every commit gives to icelatch to verify."""
    snapshots = [
        {
            "snapshot-id": number,
            "sequence-number": number,
            "timestamp-ms": 1_700_000_000_000,
            "summary": SUMMARY,
            "manifest-list": f"file:{folder}/metadata/snap-{number}.avro",
        }
        for number in range(1, 11)
    ]
    document = {
        "format-version": 2,
        "table-uuid": identity,
        "location": f"file:{folder}",
        "last-updated-ms": 1_700_000_000_000,
        "last-column-id": len(COLUMNS),
        "current-schema-id": 0,
        "schemas": [SCHEMA],
        "default-spec-id": 0,
        "partition-specs": [{"spec-id": 0, "fields": []}],
        "current-snapshot-id": 10,
        "snapshots": snapshots,
    }
    path = folder / "metadata" / f"00000-{identity}.metadata.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps(document))
    return f"file:{path}"


def iceberg_table(folder: Path) -> Any:
    identity = str(uuid.uuid4())
    parameters = {
        "table_type": "ICEBERG",
        "metadata_location": write_metadata(folder, identity),
        "uuid": identity,
        "current-schema": json.dumps(SCHEMA, separators=(",", ":")),
        "current-snapshot-id": "10",
        "current-snapshot-timestamp-ms": "1700000000000",
        "snapshot-count": "10",
        "numFiles": "100",
        "numRows": "1000000",
        "totalSize": "123456789",
        "write.format.default": "parquet",
        "write.parquet.compression-codec": "zstd",
    }
    table = external_table(DATABASE, folder.name, f"file:{folder}", parameters)
    table.sd.cols = columns(*COLUMNS)
    return table


def populate(port: int, warehouse: Path) -> None:
    with Client(port) as client:
        client.create_database(ttypes.Database(DATABASE))
        for number in range(TABLES):
            client.create_table(iceberg_table(warehouse / f"{DATABASE}.db" / f"t{number}"))
        add_partitions(client, ["partitioned"], calls=1)
        add_partitions(client, ["grown", "neighbour"], calls=10)


def add_partitions(client: Client, names: list[str], calls: int) -> None:
    """The tables take turns, so over several calls their partitions' ids are mixed."""
    requests = [hive_table(DATABASE, name, partitionKeys=columns("day string")) for name in names]
    for request in requests:
        request.sd.cols = columns(*COLUMNS)
    tables = [client.created(request) for request in requests]
    size = PARTITIONS // calls
    for start, table in itertools.product(range(0, PARTITIONS, size), tables):
        partitions = [partition(table, f"{number:05}") for number in range(start, start + size)]
        for each in partitions:
            each.parameters = {"numFiles": "4", "totalSize": "123456"}
        client.add_partitions(partitions)


def grow(store: Any, have: int, want: int) -> None:
    """Copy the table t0, by SQL, into the database `bulk` until there are `want` tables."""
    if not store.sql("SELECT 1 FROM DBS WHERE NAME = 'bulk'"):
        copy_rows(
            store, "DBS", "NAME = 'bench'", {"DB_ID": "1000000", "NAME": "'bulk'"}, "seq_1_to_1"
        )
    table, descriptor, serde, column_list = store.sql(
        "SELECT TBL_ID, SD_ID, SERDE_ID, CD_ID FROM TBLS JOIN SDS USING (SD_ID)"
        " WHERE TBL_NAME = 't0'"
    )[0]
    new = "1000000 + seq"
    renamed = {"DB_ID": "1000000", "TBL_NAME": "CONCAT('copy', seq)"}
    for name, condition, changes in (
        ("CDS", f"CD_ID = {column_list}", {"CD_ID": new}),
        ("COLUMNS_V2", f"CD_ID = {column_list}", {"CD_ID": new}),
        ("SERDES", f"SERDE_ID = {serde}", {"SERDE_ID": new}),
        ("SDS", f"SD_ID = {descriptor}", dict.fromkeys(["SD_ID", "CD_ID", "SERDE_ID"], new)),
        ("TBLS", f"TBL_ID = {table}", {"TBL_ID": new, "SD_ID": new} | renamed),
        ("TABLE_PARAMS", f"TBL_ID = {table}", {"TBL_ID": new}),
    ):
        copy_rows(store, name, condition, changes, f"seq_{have + 1}_to_{want}")


def copy_rows(store: Any, table: str, condition: str, changes: dict[str, str], each: str) -> None:
    names = [row[0] for row in store.sql(f"SHOW COLUMNS FROM {table}")]
    values = ", ".join(changes.get(name, f'"{name}"') for name in names)
    store.sql(
        "SET STATEMENT foreign_key_checks = 0 FOR"
        f" INSERT INTO {table} SELECT {values} FROM {each}"
        f" STRAIGHT_JOIN (SELECT * FROM {table} WHERE {condition} LIMIT 100) model"
    )

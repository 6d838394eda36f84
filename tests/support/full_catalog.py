"""A catalog with every kind of object that the first release knows, and all that it says."""

from metastore import ttypes
from metastore.ttypes import HiveObjectRef, HiveObjectType, LockType, PrincipalType
from support.client import (
    columns,
    commit_of,
    component,
    hive_table,
    lock_of,
    lock_on,
    refusal,
    view,
)
from support.commands import ask, command
from support.iceberg_files import IcebergFiles
from support.large_requests import FLAGS, statistics_of
from support.partitions import partition

DB = "kept"
USER = PrincipalType.USER
DAYS = ["1", "größe/2"]
GRANTED = [
    HiveObjectRef(HiveObjectType.GLOBAL),
    HiveObjectRef(HiveObjectType.DATABASE, DB),
    HiveObjectRef(HiveObjectType.TABLE, DB, "t"),
    HiveObjectRef(HiveObjectType.PARTITION, DB, "t", DAYS[:1]),
    HiveObjectRef(HiveObjectType.COLUMN, DB, "t", columnName="id"),
    HiveObjectRef(HiveObjectType.COLUMN, DB, "t", DAYS[:1], "id"),
]
COMMANDS = [
    ("table", "show", f"{DB}.iceberg"),
    ("table", "show", f"{DB}.iceberg_view"),
    ("table", "show", f"{DB}.t"),
    ("table", "history", f"{DB}.iceberg"),
    ("table", "check", f"{DB}.iceberg"),
    ("table", "check", DB),
    ("locks", DB),
    ("locks", DB, "--ended"),
]

# These count time as it passes.
SPANS = {"age_ms", "silent_ms", "time_left_ms"}


def add_hive_table(client):
    table = hive_table(DB, "t", None, {"comment": "名前"}, partitionKeys=columns("day string"))
    table.sd.cols = columns("id bigint the key", "parent bigint")
    table.sd.serdeInfo.parameters = {"field.delim": ","}
    table.sd.parameters = {"kept": "yes"}
    table.sd.numBuckets, table.sd.bucketCols = 4, ["id"]
    table.sd.sortCols = [ttypes.Order("id", 1)]
    table.sd.skewedInfo = ttypes.SkewedInfo(["id"], [["7"]], {})
    column = "hive", DB, "t", "parent"
    client.create_table_with_constraints(
        table,
        [ttypes.SQLPrimaryKey(DB, "t", "id", 1, "pk", *FLAGS)],
        [ttypes.SQLForeignKey(DB, "t", "id", DB, "t", "parent", 1, 0, 0, "fk", "pk", *FLAGS)],
        [ttypes.SQLUniqueConstraint(*column, 1, "uk", *FLAGS)],
        [ttypes.SQLNotNullConstraint(*column, "nn", *FLAGS)],
        [ttypes.SQLDefaultConstraint(*column, "0", "dc", *FLAGS)],
        [ttypes.SQLCheckConstraint(*column, "parent >= 0", "cc", *FLAGS)],
    )
    table = client.reread(table)
    client.add_partitions([partition(table, day) for day in DAYS])
    client.update_table_column_statistics(statistics_of(table))
    client.update_partition_column_statistics(statistics_of(table, "day=1"))


def add_views(client, warehouse):
    client.create_table(view(DB, "v"))
    materialized = view(DB, "mv")
    materialized.tableType = "MATERIALIZED_VIEW"
    materialized.creationMetadata = ttypes.CreationMetadata("hive", DB, "mv", {f"{DB}.t"}, "1$")
    client.create_table(materialized)
    files = IcebergFiles(warehouse / "iceberg_view")
    pointer = files.write_metadata(files.view_document())
    parameters = {"table_type": "ICEBERG-VIEW", "metadata_location": pointer}
    client.create_table(view(DB, "iceberg_view", parameters))


def add_grants(client):
    client.create_role(ttypes.Role("analysts", 0, "root"))
    client.grant_role("analysts", "ann", USER, "root", USER, True)
    grant = ttypes.PrivilegeGrantInfo("SELECT", 0, "root", USER, False)
    entries = [ttypes.HiveObjectPrivilege(target, "ann", USER, grant) for target in GRANTED]
    client.grant_privileges(ttypes.PrivilegeBag(entries))


def add_iceberg_table(client, node):
    """Its history has a create, two commits, a refusal and a repoint."""
    files = IcebergFiles(node.warehouse / "iceberg")
    first = client.created(files.row(DB, files.append().pointer, "iceberg"))
    second = client.altered(commit_of(first, files.append(delete_files=1).pointer))
    client.altered(commit_of(second, files.append().pointer))
    refusal(ttypes.MetaException, client.altered, commit_of(first, files.append().pointer))
    repoint = "table", "repoint", f"{DB}.iceberg", files.pointers[-1], "--reason", "it was right"
    command(node.uri, *repoint, binary=node.binary)


def add_locks(client, node):
    forced = client.acquire(lock_on(DB, "iceberg"))
    command(node.uri, "unlock", forced, "--force", "--reason", "killed", binary=node.binary)
    client.acquire(lock_of(component(DB, "t", "day=1", LockType.SHARED_READ)))
    client.enqueue(lock_on(DB, "t"))


def fill(client, node):
    client.set_ugi("alice", [])
    other = ttypes.Catalog("other", "another catalog", f"{node.warehouse_url}/other")
    client.create_catalog(ttypes.CreateCatalogRequest(other))
    client.create_database(ttypes.Database(DB, "größe", None, {"team": "sales"}, ownerName="ann"))
    jar = ttypes.ResourceUri(ttypes.ResourceType.JAR, "gs://bucket/f.jar")
    java = ttypes.FunctionType.JAVA
    client.create_function(ttypes.Function("f", DB, "org.F", "ann", USER, 1, java, [jar]))
    add_hive_table(client)
    add_views(client, node.warehouse)
    add_grants(client)
    add_iceberg_table(client, node)
    add_locks(client, node)


def read_objects(client):
    return {
        "id": client.get_metastore_db_uuid(),
        "catalog": client.get_catalog(ttypes.GetCatalogRequest("other")),
        "database": client.get_database(DB),
        "function": client.get_function(DB, "f"),
        "tables": {name: client.get_table(DB, name) for name in client.get_all_tables(DB)},
        "partitions": client.get_partitions(DB, "t", -1),
        "partition names": client.get_partition_names(DB, "t", -1),
        "statistics": client.get_table_column_statistics(DB, "t", "id"),
        "partition statistics": client.get_partition_column_statistics(DB, "t", "day=1", "id"),
        "constraints": client.get_all_table_constraints(
            ttypes.AllTableConstraintsRequest(DB, "t", "hive")
        ),
        "roles": client.list_roles("ann", USER),
        "grants": [client.list_privileges("ann", USER, target) for target in GRANTED],
        "events": client.get_next_notification(ttypes.NotificationEventRequest(0, 8)),
        "locks": client.locks(DB),
    }


def read_by_commands(binary, node):
    return {" ".join(arguments): ask(binary, node, *arguments) for arguments in COMMANDS}


def departures(old, new, path=""):
    """Where `new` has changed or dropped a part of `old`. It may add keys and fields."""
    if hasattr(old, "thrift_spec") and type(new) is type(old):
        fields = {name: value for name, value in vars(old).items() if value is not None}
        return departures(fields, vars(new), path)
    if isinstance(old, dict) and isinstance(new, dict):
        lost = [f"{path}/{key} is gone" for key in old.keys() - new.keys()]
        pairs = [(key, old[key], new[key]) for key in old.keys() & new.keys() - SPANS]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        lost, pairs = [], zip(range(len(old)), old, new, strict=True)
    else:
        return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]
    return lost + [each for key, *pair in pairs for each in departures(*pair, f"{path}/{key}")]

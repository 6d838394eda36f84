"""Builders for partitioned tables and their partitions."""

import copy

from metastore import ttypes
from support.client import columns, hive_table


def partitioned_table(db, name="t", location=None):
    return hive_table(
        db, name, location, partitionKeys=columns("day date", "hour int", "site string")
    )


def partition(table, *values):
    descriptor = copy.deepcopy(table.sd)
    descriptor.location = None
    return ttypes.Partition(list(values), table.dbName, table.tableName, sd=descriptor)

"""A client that asks for some fields of tables or partitions gets those."""

import pytest

from metastore import ttypes
from metastore.ttypes import MetaException
from support.client import hive_table, refusal
from support.partitions import partition, partitioned_table


def tables(client, db, *spec, names=("t",), pattern=None):
    request = ttypes.GetTablesRequest(db, names and list(names), tablesPattern=pattern)
    request.projectionSpec = ttypes.GetProjectionsSpec(*spec) if spec else None
    return client.get_table_objects_by_name_req(request).tables


def given(struct):
    return {name for name, value in vars(struct).items() if value not in (None, 0, -1)}


def test_tables(client, db):
    stored = client.created(hive_table(db, parameters={"a": "1", "b": "2"}))
    (table,) = tables(client, db, ["owner", "sd.serdeInfo.serializationLib", "sd.location"])
    assert (given(table), given(table.sd)) == ({"owner", "sd"}, {"serdeInfo", "location"})
    assert (table.owner, table.sd.location) == ("alice", stored.sd.location)
    assert given(table.sd.serdeInfo) == {"serializationLib"}
    assert tables(client, db, []) == tables(client, db, ["sd.cols.name"]) == [stored]
    assert tables(client, db, ["parameters"], "_", "b")[0].parameters == {"a": "1"}
    assert "sd.nope" in refusal(MetaException, tables, client, db, ["sd.nope"])
    refusal(ttypes.InvalidOperationException, tables, client, db, None, "a")


def test_databases_by_pattern(client, db, new_db):
    for name in db, new_db(client, "b"):
        client.create_table(hive_table(name))
    found = tables(client, f"{db}*", ["dbName"], names=None, pattern="*")
    assert [table.dbName for table in found] == [db, f"{db}b"]


def test_nothing_of_a_missing_database(client):
    assert client.get_table_objects_by_name("nope", []) == tables(client, "nope", names=[]) == []
    assert client.get_table_names_by_filter("nope", 'hive_filter_field_owner__ = "a"', -1) == []
    refusal(ttypes.UnknownDBException, tables, client, "nope")
    refusal(ttypes.UnknownDBException, tables, client, "nope", names=None, pattern="*")


@pytest.fixture
def project(client, db):
    table = client.created(partitioned_table(db))
    rows = [partition(table, "2024-01-01", hour, "a") for hour in "12"]
    client.add_partitions(rows)

    def ask(*spec):
        request = ttypes.GetPartitionsRequest(None, db, "t")
        request.projectionSpec = ttypes.GetProjectionsSpec(*spec)
        (found,) = client.get_partitions_with_specs(request).partitionSpec
        return found.partitionList.partitions

    return ask


def test_partitions(client, db, project):
    whole = client.get_partitions(db, "t", -1)
    assert project([]) == whole
    found = project(["values", "sd.cols.name", "sd.location"])
    assert [(p.values, p.sd.location) for p in found] == [(p.values, p.sd.location) for p in whole]
    for each in found:
        assert given(each) == {"values", "sd", "catName", "dbName", "tableName"}
        assert given(each.sd) == {"cols", "location"}
        assert each.sd.cols == [ttypes.FieldSchema(column.name) for column in whole[0].sd.cols]
    assert [each.sd for each in project(["sd"])] == [each.sd for each in whole]
    assert set(project(["parameters"], "trans%")[0].parameters) == {"transient_lastDdlTime"}
    assert "transient_lastDdlTime" not in project(None, None, "%Time")[0].parameters
    assert "nope" in refusal(MetaException, project, ["nope"])

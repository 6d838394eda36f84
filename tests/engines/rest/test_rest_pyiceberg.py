"""PyIceberg's RestCatalog, with tokens that it gets from the issuer."""

from pathlib import Path

import pyarrow as pa
import pytest
from pyiceberg import exceptions
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import StringType

from support.appenders import SCHEMA, assert_no_row_is_lost
from support.client import Client
from support.process import wait_until


@pytest.fixture
def table(rest_catalog, database):
    return rest_catalog.create_table((database, "t"), SCHEMA)


def rows(*ids):
    return pa.table({"id": ids})


def ids(table, **options):
    return sorted(table.refresh().scan(**options).to_arrow()["id"].to_pylist())


def test_namespaces(rest_catalog):
    rest_catalog.create_namespace("rest_py", {"team": "north", "old": "yes"})
    with pytest.raises(exceptions.NamespaceAlreadyExistsError):
        rest_catalog.create_namespace("rest_py")
    summary = rest_catalog.update_namespace_properties("rest_py", {"old", "none"}, {"new": "é"})
    assert (summary.removed, summary.missing, summary.updated) == (["old"], ["none"], ["new"])
    properties = rest_catalog.load_namespace_properties("rest_py")
    assert [properties.get(key) for key in ("team", "old", "new")] == ["north", None, "é"]
    assert ("rest_py",) in rest_catalog.list_namespaces()
    rest_catalog.drop_namespace("rest_py")
    assert not rest_catalog.namespace_exists("rest_py")


def test_life_of_a_table(rest_catalog, database, table):
    table.append(rows(1))
    with pytest.raises(exceptions.TableAlreadyExistsError):
        rest_catalog.create_table((database, "t"), SCHEMA)
    with pytest.raises(exceptions.NamespaceNotEmptyError):
        rest_catalog.drop_namespace(database)
    renamed = rest_catalog.rename_table((database, "t"), (database, "renamed"))
    renamed.append(rows(2))
    assert rest_catalog.list_tables(database) == [(database, "renamed")]

    rest_catalog.drop_table((database, "renamed"))
    with pytest.raises(exceptions.NoSuchTableError):
        rest_catalog.load_table((database, "renamed"))
    found = rest_catalog.register_table((database, "found"), renamed.metadata_location)
    assert ids(found) == [1, 2]

    folder = Path(found.location().removeprefix("file:"))
    assert len(list(folder.rglob("*.parquet"))) == 2
    rest_catalog.purge_table((database, "found"))
    assert not rest_catalog.table_exists((database, "found"))
    wait_until(lambda: not any(path.is_file() for path in folder.rglob("*")), "the purge")


def test_a_staged_create(rest_catalog, database):
    with rest_catalog.create_table_transaction((database, "t"), SCHEMA) as transaction:
        transaction.append(rows(1))
        assert rest_catalog.list_tables(database) == []
    assert ids(rest_catalog.load_table((database, "t"))) == [1]


def test_changing_rows_columns_and_partitions(table):
    table.append(rows(1, 2, 3))
    table.delete("id = 1")
    with table.transaction() as transaction:
        with transaction.update_schema() as schema:
            schema.add_column("name", StringType())
        with transaction.update_spec() as spec:
            spec.add_field("id", BucketTransform(2))
    table.overwrite(pa.table({"id": [3, 4], "name": ["trois", "quatre"]}), "id >= 3")
    found = {row["id"]: row["name"] for row in table.refresh().scan().to_arrow().to_pylist()}
    assert found == {2: None, 3: "trois", 4: "quatre"}
    assert [field.field_id for field in table.spec().fields] == [1000]


def test_branches_tags_and_expiry(table):
    table.append(rows(1))
    first = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(first, "first").create_branch(first, "audit").commit()
    table.append(rows(2), branch="audit")
    table.append(rows(3))
    assert ids(table) == [1, 3]
    assert ids(table, snapshot_id=table.refs()["audit"].snapshot_id) == [1, 2]
    table.manage_snapshots().remove_tag("first").commit()
    table.maintenance.expire_snapshots().by_id(first).commit()
    assert (sorted(table.refresh().refs()), len(table.snapshots())) == (["audit", "main"], 2)


def test_a_stale_writer_is_refused(table, pyiceberg):
    pyiceberg.load_table(table.name()).append(rows(1))
    with pytest.raises(exceptions.CommitFailedException, match="Requirement failed"):
        table.append(rows(2))
    assert ids(table) == [1]


def test_signing_in(table, icelatch, rest_url, rest_token):
    with Client(icelatch.port) as client:
        assert client.get_table(*table.name()).owner == "pyiceberg"
    assert RestCatalog("token", uri=rest_url, token=rest_token).table_exists(table.name())
    with pytest.raises(exceptions.UnauthorizedError):
        RestCatalog("nobody", uri=rest_url)


def test_eight_writers_at_two_doors(open_rest_catalog, icelatch, database):
    assert_no_row_is_lost(open_rest_catalog, icelatch.uri, (database, "t"))

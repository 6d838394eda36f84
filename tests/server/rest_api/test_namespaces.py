"""Namespaces are the metastore's databases."""

from pathlib import Path

import pytest

from metastore import ttypes
from support.client import hive_table, race
from support.rest import REST

OWNER = "hive.metastore.database.owner"


def properties(rest, name):
    return rest.get(f"namespaces/{name}").expect()["properties"]


def test_a_namespace_is_a_database(rest, thrift, rest_node, db_name):
    given = {"comment": "Größen", OWNER: "ops", f"{OWNER}-type": "ROLE", "team": "sales"}
    made = rest.post("namespaces", {"namespace": [db_name.upper()], "properties": given}).expect()
    location = f"{rest_node.warehouse_url}/{db_name}.db"
    assert made == {"namespace": [db_name], "properties": given | {"location": location}}
    assert rest.get(f"namespaces/{db_name}").expect() == made
    database = thrift.get_database(db_name)
    assert (database.description, database.locationUri) == ("Größen", location)
    assert (database.ownerName, database.ownerType) == ("ops", ttypes.PrincipalType.ROLE)
    assert database.parameters == {"team": "sales"}
    assert [db_name] in rest.get("namespaces").expect()["namespaces"]
    assert rest.request("HEAD", f"namespaces/{db_name}").status == 204
    again = rest.post("namespaces", {"namespace": [db_name]})
    assert db_name in again.refused(409, "AlreadyExistsException")


@pytest.mark.parametrize("suffix", ["", "%1Fchild"])
def test_a_missing_namespace(rest, db_name, suffix):
    if suffix:
        rest.create_namespace(db_name)
    path = f"namespaces/{db_name}{suffix}"
    for reply in (
        rest.get(path),
        rest.delete(path),
        rest.get(f"{path}/tables"),
        rest.get(f"{path}/views"),
        rest.get(f"namespaces?parent={db_name}{suffix}"),
        rest.post(f"{path}/properties", {"updates": {"a": "b"}}),
        rest.try_create(f"{db_name}{suffix}", "t"),
    ):
        assert f"Namespace does not exist: {db_name}" in reply.refused(
            404, "NoSuchNamespaceException"
        )
    assert rest.request("HEAD", path).status == 404


def test_a_namespace_has_no_children(rest, namespace):
    assert rest.get(f"namespaces?parent={namespace}").expect()["namespaces"] == []


@pytest.mark.parametrize(
    ("request_body", "words"),
    [
        ({"namespace": ["a", "b"]}, "one level"),
        ({"namespace": []}, "one level"),
        ({"namespace": ["a-b"]}, "not a valid database name"),
        ({"namespace": ["@spark#a"]}, "cannot begin with @"),
        ({"namespace": "a"}, "'namespace' must be a list"),
        ({"namespace": [1]}, "list of strings"),
        ({"namespace": ["a"], "properties": {"size": 1}}, "'size' must be a string"),
        ({"namespace": ["a"], "properties": {"location": "here"}}, "not an absolute path"),
        ({"namespace": ["a"], "properties": {f"{OWNER}-type": "TEAM"}}, "USER, ROLE or GROUP"),
    ],
)
def test_a_bad_namespace_is_named(rest, request_body, words):
    assert words in rest.post("namespaces", request_body).expect(400)["error"]["message"]
    assert rest.get("namespaces/a").status == 404


def test_properties_are_set_and_removed_together(rest, db_name):
    rest.create_namespace(db_name, comment="old", kept="1", gone="2")
    path = f"namespaces/{db_name}/properties"
    request = {"removals": ["gone", "comment", "never", "gone"], "updates": {"new": "3"}}
    assert rest.post(path, request).expect() == {
        "updated": ["new"],
        "removed": ["gone", "comment"],
        "missing": ["never"],
    }
    before = properties(rest, db_name)
    assert before.keys() - {"location", OWNER, f"{OWNER}-type"} == {"kept", "new"}
    both = rest.post(path, {"removals": ["kept", "new"], "updates": {"new": "4"}})
    assert "'new'" in both.refused(422, "UnprocessableEntityException")
    assert properties(rest, db_name) == before


def test_concurrent_updates_of_properties_all_stay(rest_node, connect_rest, rest, namespace):
    def update(key, client):
        path = f"namespaces/{namespace}/properties"
        return lambda: client.post(path, {"updates": {key: "1"}}).status

    keys = [f"k{number}" for number in range(6)]
    assert race([update(key, connect_rest(rest_node)) for key in keys]) == [200] * 6
    assert properties(rest, namespace).keys() >= set(keys)


def test_a_drop_spares_hives_tables_and_all_files(rest, thrift, namespace):
    folder = Path(properties(rest, namespace)["location"].removeprefix("file:"))
    thrift.create_table(hive_table(namespace))
    refused = rest.delete(f"namespaces/{namespace}")
    assert "is not empty" in refused.refused(409, "NamespaceNotEmptyException")
    thrift.drop_table(namespace, "t", False)
    (folder / "notes").write_text("mine")
    rest.delete(f"namespaces/{namespace}").expect(204)
    assert namespace not in thrift.get_all_databases()
    assert (folder / "notes").exists()


def test_namespaces_come_in_pages(start_node, new_store, connect_rest):
    rest = connect_rest(start_node(new_store().url, REST))
    names = sorted(["default", *(rest.create_namespace(f"n{number}") for number in range(4))])
    pages, token = [], ""
    while token is not None:
        page = rest.get(f"namespaces?pageToken={token}&pageSize=2").expect()
        pages.append([name for (name,) in page["namespaces"]])
        token = page["next-page-token"]
    assert pages == [names[:2], names[2:4], names[4:]]

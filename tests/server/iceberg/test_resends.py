"""Resent requests, and the answers on which Java deletes the metadata file that it sent."""

import pytest

from metastore import ttypes
from metastore.ttypes import AlreadyExistsException, InvalidOperationException, MetaException
from support.client import (
    CONFLICT,
    changed,
    commit_of,
    external_table,
    iceberg_table,
    pointed,
    pointer,
    pointer_of,
    refusal,
    send_alter,
)
from support.repoint import repoint
from support.rows import history, pointer_update, table_ids

MODIFIED = "The table has been modified"
FRESH = "gs://bucket/fresh/metadata/00000.metadata.json"
NO_ICEBERG = dict.fromkeys(["metadata_location", "previous_metadata_location", "table_type"])


@pytest.fixture(params=["locked", "lock-free"])
def commit(request, client):
    """Sends a commit as Java does, with or without an expected value."""

    def send(table):
        base = table.parameters["previous_metadata_location"]
        expected = ("metadata_location", base) if request.param == "lock-free" else None
        send_alter(client, "context", table, expected=expected)

    return send


def advance(client, table, *versions):
    for version in versions:
        table = client.altered(commit_of(table, version))
    return table


def rename(client, table, **names):
    request = changed(client.reread(table), **names)
    client.alter_table(table.dbName, table.tableName, request)
    return client.reread(request)


def forget(store, db, condition="1 = 1", *arguments):
    """As pruning does, or as if only a stock server had written the rows."""
    store.sql(f"DELETE FROM ICELATCH_HISTORY WHERE DB_NAME = ? AND {condition}", db, *arguments)


def stock_commit(store, table, new, previous):
    store.sql(pointer_update(store, table, pointer(new)))
    row = (table_ids(store, table)[0], "previous_metadata_location")
    store.sql("DELETE FROM TABLE_PARAMS WHERE TBL_ID = ? AND PARAM_KEY = ?", *row)
    store.sql("INSERT INTO TABLE_PARAMS VALUES (?, ?, ?)", *row, pointer(previous))


def take_name(client, db, successor):
    if successor == "iceberg":
        client.create_table(pointed(iceberg_table(db), FRESH, None))
    elif successor == "hive":
        client.create_table(external_table(db))


def tables_of(client, *databases):
    return [client.get_table(db, name) for db in databases for name in client.get_all_tables(db)]


@pytest.mark.parametrize("successor", ["iceberg", "hive", "none"])
@pytest.mark.parametrize("later", [(), (2, 3, 4)], ids=["current", "in-chain"])
def test_a_resend_finds_its_table(client, store, db, new_db, iceberg, commit, later, successor):
    commit(commit_of(iceberg, 1))
    advance(client, client.reread(iceberg), *later)
    other = new_db(client, "_other")
    rename(client, iceberg, dbName=other, tableName="old")
    take_name(client, db, successor)
    before = tables_of(client, db, other), history(store, db), history(store, other)
    commit(commit_of(iceberg, 1))
    assert (tables_of(client, db, other), history(store, db), history(store, other)) == before


def test_a_resend_is_not_unchecked_under_warn(idle_store, start_node, connect, new_db):
    client = connect(start_node(idle_store.url, {"iceberg.guard": "warn"}))
    db = new_db(client)
    table = client.created(iceberg_table(db))
    advance(client, table, 1)
    rename(client, table, tableName="old")
    take_name(client, db, "iceberg")
    assert pointer_of(advance(client, table, 1)) == FRESH


def test_a_commit_that_no_table_took_is_no_resend(client, db, iceberg, commit):
    rename(client, advance(client, iceberg, 1), tableName="old")
    refusal(InvalidOperationException, commit, commit_of(iceberg, 2))


@pytest.mark.parametrize("later", [(), (2,), (2, 3, 4)], ids=["current", "previous", "in-chain"])
@pytest.mark.parametrize("successor", ["iceberg", "hive"])
@pytest.mark.parametrize("recorded", [True, False], ids=["recorded", "by-stock"])
def test_a_renamed_tables_file_is_kept(client, store, db, iceberg, later, successor, recorded):
    rename(client, advance(client, iceberg, 1, *later), tableName="old")
    if not recorded:
        forget(store, db)
    take_name(client, db, successor)
    expected = ("metadata_location", pointer(0))
    request = changed(commit_of(iceberg, 1), owner="bob")
    assert MODIFIED not in refusal(
        MetaException, send_alter, client, "req", request, expected=expected
    )


@pytest.mark.parametrize(
    ("kept", "sent"),
    [
        ("s3a://b/{}/metadata//00001.json", "s3://b/{}/metadata/00001.json"),
        ("hdfs://a:8020/{}/metadata/00001.json", "hdfs://nameservice/{}/metadata/00001.json"),
        ("file:///far/{}/metadata/00001.json", "file://localhost/far/{}/./metadata/00001.json"),
        (
            "gs://b/{}/00001-8b4c3a7e-1f2d-4c5b-9a6e-0d1e2f3a4b5c.metadata.json",
            "gs://alias/{}/x/00001-8b4c3a7e-1f2d-4c5b-9a6e-0d1e2f3a4b5c.metadata.json",
        ),
    ],
    ids=["s3", "hdfs", "local", "uuid"],
)
def test_a_file_that_is_registered_elsewhere_is_kept(
    client, db, new_db, iceberg, commit, kept, sent
):
    client.create_table(pointed(iceberg_table(new_db(client, "_other")), kept.format(db), None))
    advance(client, iceberg, 2)
    assert MODIFIED not in refusal(MetaException, commit, commit_of(iceberg, sent.format(db)))


def test_a_failed_condition_on_another_key_spares_a_needed_file(client, iceberg, alter_with):
    advance(client, iceberg, 1, 2, 3)
    message = refusal(MetaException, alter_with, pointed(iceberg, 1, 3), expected=("epoch", "1"))
    assert MODIFIED not in message
    assert "'epoch'" in message


@pytest.mark.parametrize("loss", ["pruned", "gap", "recorded gap", "registered again"])
def test_a_base_beyond_the_history_keeps_the_file(client, store, db, iceberg, commit, loss):
    if loss == "pruned":
        advance(client, iceberg, 1, 2, 3, 4)
        forget(store, db, "NEW_POINTER < ?", pointer(3))
    elif loss == "registered again":
        client.drop_table(db, "t", False)
        forget(store, db)
        advance(client, client.created(iceberg_table(db, version=3)), 4)
    else:
        stock_commit(store, iceberg, 3, 2)
    if loss == "recorded gap":
        advance(client, client.reread(iceberg), 4)
    assert MODIFIED not in refusal(MetaException, commit, commit_of(iceberg, 1))


@pytest.mark.parametrize("winners", [1, 4])
@pytest.mark.parametrize("past", ["recorded", "none", "outside", "neighbour"])
def test_a_lost_race_is_retried(client, store, db, iceberg, commit, past, winners):
    base = advance(client, iceberg, 1, 2)
    if past == "neighbour":
        client.create_table(iceberg_table(db, "same_folder", 50))
    if past in ("none", "neighbour"):
        forget(store, db)
    if past == "outside":
        stock_commit(store, iceberg, 3, 2)
    advance(client, client.reread(base), *range(4, 4 + winners))
    assert refusal(MetaException, commit, commit_of(base, 99)).startswith(CONFLICT)


def test_a_race_lost_to_a_stock_server_is_retried(store, db, iceberg, commit):
    forget(store, db)
    stock_commit(store, iceberg, 1, 0)
    assert refusal(MetaException, commit, commit_of(iceberg, 99)).startswith(CONFLICT)


@pytest.fixture(params=["repoint", "manual", "rollback", "on purpose", "by stock", "registered"])
def go_back(request, client, store, db):
    def to(version):
        table = client.get_table(db, "t")
        back = pointed(table, version, None)
        match request.param:
            case "repoint":
                repoint(client, db, pointer(version))
            case "manual":
                context = {"MANUAL_ICEBERG_METADATA_LOCATION_CHANGE": "true"}
                send_alter(
                    client, "context", changed(back, {"n": pointer_of(table)}), context=context
                )
            case "rollback":
                send_alter(
                    client, "context", back, context={"initialize_rollback_migration": "true"}
                )
            case "on purpose":
                client.altered(commit_of(table, version))
            case "by stock":
                store.sql(pointer_update(store, table, pointer(version)))
            case "registered":
                client.drop_table(db, "t", False)
                client.create_table(back)
        assert pointer_of(client.reread(table)) == pointer(version)

    return to


@pytest.mark.parametrize("detour", [False, True], ids=["at-once", "after-another"])
def test_an_undone_commit_stays_undone(client, iceberg, commit, go_back, detour):
    commit(commit_of(iceberg, 1))
    advance(client, client.reread(iceberg), 2)
    go_back(0)
    if detour:
        advance(client, client.reread(iceberg), 3)
        go_back(0)
    before = client.reread(iceberg)
    commit(commit_of(iceberg, 1))
    assert client.reread(iceberg) == before
    commit(commit_of(before, 4))
    assert pointer_of(client.reread(iceberg)) == pointer(4)


def test_an_undone_commit_can_be_made_again_on_purpose(client, db, iceberg, commit):
    first = advance(client, iceberg, 1)
    commit(commit_of(first, 2))
    repoint(client, db, pointer(0))
    assert pointer_of(advance(client, client.reread(iceberg), 1)) == pointer(1)
    commit(commit_of(first, 2))
    assert pointer_of(client.reread(iceberg)) == pointer(1)


def test_a_resend_does_not_undo_the_rollback_of_a_conversion(client, iceberg, commit):
    commit(commit_of(iceberg, 1))
    plain = changed(iceberg, NO_ICEBERG)
    send_alter(client, "context", plain, context={"initialize_rollback_migration": "true"})
    commit(commit_of(iceberg, 1))
    assert client.reread(iceberg) == plain


def test_a_stale_rename_does_not_undo_a_repoint(client, db, iceberg):
    read = advance(client, iceberg, 1)
    repoint(client, db, pointer(0))
    client.alter_table(db, "t", changed(read, tableName="u"))
    assert pointer_of(client.get_table(db, "u")) == pointer(0)


def test_a_create_keeps_the_chain_of_a_table_registered_again(client, db, iceberg):
    latest = advance(client, iceberg, 1, 2)
    client.drop_table(db, "t", False)
    client.create_table(pointed(latest, 2, None))
    refusal(MetaException, client.create_table, iceberg_table(db))
    refusal(AlreadyExistsException, client.create_table, iceberg_table(db, version=9))


def test_a_create_keeps_the_file_of_a_table_that_left_its_database(client, db, new_db, iceberg):
    rename(client, iceberg, dbName=new_db(client, "_other"))
    client.drop_database(db, False, False)
    refusal(MetaException, client.create_table, iceberg_table(db))
    refusal(ttypes.InvalidObjectException, client.create_table, iceberg_table(db, version=9))


def test_a_resent_create_is_known_with_many_skewed_locations(client, store, db):
    values = [str(number) for number in range(8)]
    places = {(value,): f"gs://bucket/skewed/{value}" for value in values}
    request = iceberg_table(db)
    request.sd.skewedInfo = ttypes.SkewedInfo(["id"], [[value] for value in values], places)
    created = client.created(request), history(store, db)
    assert (client.created(request), history(store, db)) == created

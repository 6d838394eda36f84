"""How much SQL the calls of a commit cost, counted on the way to the database."""

import functools
import re

import pytest

from support.client import changed, commit_of, lock_on, pointer_of, send_alter
from support.stores import takes_batches


@pytest.fixture
def node(server_store, proxy, start_node):
    return start_node(server_store.url_through(proxy.port))


def costs(proxy, work):
    """The round trips and statements of five runs, after a warm-up that prepares statements."""
    found = []
    for run in range(1, 11):
        proxy.forget()
        work(run)
        found.append((proxy.round_trips, proxy.statements))
    return found[5:]


def test_get_table_takes_one_round_trip(client, proxy, iceberg):
    for round_trips, statements in costs(proxy, lambda _: client.reread(iceberg)):
        assert round_trips == 1, statements


@pytest.mark.parametrize("conditional", [False, True], ids=["plain", "conditional"])
def test_a_locked_commit_takes_fifteen_statements_and_the_audit_no_round_trip(
    client, database, server_store, start_node, connect, proxy, db, iceberg, conditional
):
    unaudited = start_node(server_store.url_through(proxy.port), {"audit.write": "false"})
    # PostgreSQL cannot hold a table and its pointer in one.
    most = 16 if database.kind == "postgres" else 15

    def commit(client, version):
        lock_id = client.acquire(lock_on(db))
        table = client.reread(iceberg)
        # What Iceberg's clients rewrite on every commit.
        keys = ["numFiles", "numRows", "totalSize", "snapshot-count", "current-snapshot-id"]
        keys += ["current-snapshot-summary", "current-snapshot-timestamp-ms"]
        request = changed(commit_of(table, version), dict.fromkeys(keys, str(version)))
        expected = ("metadata_location", pointer_of(table)) if conditional else None
        send_alter(client, "context", request, expected=expected)
        client.release(lock_id)

    without_audit = costs(proxy, functools.partial(commit, connect(unaudited)))
    for _, statements in without_audit:
        assert 4 <= len(statements) <= most, "\n".join(each[:120] for each in statements)
    # With no batch to join, the entry has to go by itself.
    for_audit = 0 if takes_batches(server_store) else 1
    for round_trips, statements in costs(proxy, lambda run: commit(client, 10 + run)):
        assert round_trips <= min(count for count, _ in without_audit) + for_audit
        assert sum("ICELATCH_AUDIT" in each for each in statements) == 1


def test_no_commit_searches_the_history_apart(client, proxy, iceberg):
    table = iceberg
    proxy.forget()
    for version in (1, 2, 3):
        table = client.altered(changed(commit_of(table, version), {"note": str(version)}))
    reads = [each for each in proxy.statements if "FROM ICELATCH_HISTORY" in each]
    assert len(reads) == 3, reads
    assert all(re.search("FOR (NO KEY )?UPDATE", each.upper()) for each in reads), reads


def test_an_alter_that_changes_nothing_writes_nothing(client, proxy, db, iceberg):
    proxy.forget()
    client.alter_table(db, "t", iceberg)
    assert proxy.statements
    writes = ("INSERT", "UPDATE", "DELETE", "REPLACE")
    assert [each for each in proxy.statements if each.upper().startswith(writes)] == []

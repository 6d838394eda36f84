"""What each common piece of work costs in round trips to the database, with the audit on."""

import statistics

import pytest

from support.client import commit_of, iceberg_table, lock_on, pointer_of, send_alter
from support.partitions import partition, partitioned_table

# Most are not the first on their connection, which prepares statements, nor one that reserves ids.
RUNS = 5


@pytest.fixture
def node(batching_store, proxy, start_node):
    return start_node(batching_store.url_through(proxy.port), {"audit.write": "true"})


@pytest.fixture
def cost(proxy):
    """The usual round trips of `work(number)`, after `prepare(number)`."""

    def count(work, prepare=lambda _: None, runs=RUNS):
        counts = []
        for number in range(1, runs + 1):
            prepare(number)
            proxy.forget()
            work(number)
            counts.append(proxy.round_trips)
        return statistics.median(counts)

    return count


def test_get_table(client, cost, iceberg):
    assert cost(lambda _: client.reread(iceberg)) == 1


def test_lock_get_alter_unlock(client, cost, db, iceberg):
    def commit(number):
        lock = client.acquire(lock_on(db, agent="Iceberg-1"))
        client.alter_table(db, "t", commit_of(client.reread(iceberg), number))
        client.release(lock)

    assert cost(commit) <= 8


def test_get_and_a_lock_free_alter(client, cost, iceberg):
    def commit(number):
        table = client.reread(iceberg)
        expected = ("metadata_location", pointer_of(table))
        send_alter(client, "context", commit_of(table, number), expected=expected)

    assert cost(commit) <= 4


def test_create_table(client, cost, db):
    assert cost(lambda number: client.create_table(iceberg_table(db, f"t{number}", number))) <= 5


def test_drop_table(client, cost, db):
    def create(number):
        client.create_table(iceberg_table(db, "t", number))

    assert cost(lambda _: client.drop_table(db, "t", False), create) <= 8


def test_rename(client, cost, db, iceberg):
    def rename(number):
        name, iceberg.tableName = iceberg.tableName, f"t{number}"
        client.alter_table(db, name, iceberg)

    assert cost(rename) <= 6


def test_adding_100_partitions(client, cost, db):
    table = client.created(partitioned_table(db))

    def add(number):
        days = [partition(table, "2025-01-01", str(number), f"s{site}") for site in range(100)]
        assert client.add_partitions(days) == 100

    assert cost(add) <= 10


def test_dropping_a_database_of_200_tables(client, cost, db):
    for number in range(200):
        client.create_table(iceberg_table(db, f"t{number}", number))
    assert cost(lambda _: client.drop_database(db, False, True), runs=1) <= 200
    assert db not in client.get_all_databases()

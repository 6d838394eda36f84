"""PyIceberg and icelatch, both with their default settings."""

import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
from pyiceberg.exceptions import NamespaceNotEmptyError, NoSuchTableError, TableAlreadyExistsError

SCHEMA = pa.schema({"id": pa.int64()})


@pytest.fixture
def table(pyiceberg, database):
    return pyiceberg.create_table((database, "t"), SCHEMA)


@pytest.fixture
def start_writer(icelatch, table):
    writers = []

    def start(*ids):
        command = [sys.executable, Path(__file__).with_name("pyiceberg_writer.py"), icelatch.uri]
        command += [".".join(table.name()), *map(str, ids)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        writers.append(subprocess.Popen(command, text=True, **pipes))
        return writers[-1]

    yield start
    for writer in writers:
        with writer:
            writer.kill()


def release_together(writers):
    for writer in writers:
        assert writer.stdout.readline() == "ready\n"
    for writer in writers:
        writer.stdin.close()


def ids(table):
    return sorted(table.refresh().scan().to_arrow()["id"].to_pylist())


def test_life_of_a_table(pyiceberg, database, table):
    table.append(pa.table({"id": [1]}))
    with pytest.raises(TableAlreadyExistsError):
        pyiceberg.create_table((database, "t"), SCHEMA)
    with pytest.raises(NamespaceNotEmptyError):
        pyiceberg.drop_namespace(database)

    renamed = pyiceberg.rename_table((database, "t"), (database, "renamed"))
    renamed.append(pa.table({"id": [2]}))
    assert pyiceberg.list_tables(database) == [(database, "renamed")]

    pyiceberg.drop_table((database, "renamed"))
    with pytest.raises(NoSuchTableError):
        pyiceberg.load_table((database, "renamed"))
    assert ids(pyiceberg.register_table((database, "found"), renamed.metadata_location)) == [1, 2]


def test_eight_processes_make_forty_appends(table, start_writer):
    writers = [start_writer(*range(first, first + 5)) for first in range(0, 40, 5)]
    release_together(writers)
    assert [writer.wait(90) for writer in writers] == [0] * 8
    assert ids(table) == list(range(40))


def test_append_succeeds_after_a_writer_is_killed_holding_the_lock(
    table, start_writer, store, database
):
    victim = start_writer("freeze")
    release_together([victim])
    assert victim.stdout.readline() == "frozen\n"
    victim.kill()
    victim.wait()
    assert store.sql("SELECT HL_LOCK_STATE FROM HIVE_LOCKS WHERE HL_DB = ?", database) == [("a",)]

    table.append(pa.table({"id": [1]}))  # One attempt, which outwaits the dead writer's lease.
    assert ids(table) == [1]

"""A backup is restored under running nodes."""

import contextlib
import re
import sqlite3
import subprocess

import pytest

from metastore import ttypes
from support.client import commit_of, iceberg_table, lock_on, refusal
from support.http_port import HTTP, fetch
from support.postgres import postgres_program
from support.process import wait_until
from support.stores import find_program

SEQUENCES = {
    "MTable": ("TBLS", "TBL_ID"),
    "MStorageDescriptor": ("SDS", "SD_ID"),
    "MSerDeInfo": ("SERDES", "SERDE_ID"),
    "MColumnDescriptor": ("CDS", "CD_ID"),
}


def run_client(store, program, *arguments, **options):
    command = [find_program(program), "--no-defaults", f"--socket={store.server.folder}/socket"]
    command += ["--user=root", store.name, *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def run_postgres_client(store, program, *arguments, **options):
    command = [postgres_program(program), *arguments, store.url]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def dump_postgres(store):
    """Foreign keys are left out, so that the tables can be loaded in any order."""
    scripts = dict.fromkeys(table_names(store), "")
    for part in re.split(r"\n(?=-- (?:Data for )?Name: )", run_postgres_client(store, "pg_dump"))[
        1:
    ]:
        table = re.search(r'public\."?(\w+?)(_(ID|KEY_ID|TXN_ID)_seq)?\b', part)[1]
        if "FOREIGN KEY" not in part:
            scripts[table] += part.partition("\\unrestrict")[0] + "\n"
    return scripts


def dump_apart(store):
    """A script for all the tables, and one for all their rows."""
    if store.kind == "mysql":
        return (run_client(store, "mariadb-dump", f"--no-{x}") for x in ("data", "create-info"))
    return (run_postgres_client(store, "pg_dump", f"--section={x}") for x in ("pre-data", "data"))


def table_names(store):
    listings = {
        "mysql": "SHOW TABLES",
        "postgres": "SELECT tablename FROM pg_tables WHERE schemaname = 'public'",
        "sqlite": "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
    }
    return sorted(row[0] for row in store.sql(listings[store.kind]))


def back_up(store):
    """For each table, a script that fails if the table is there."""
    if store.kind == "postgres":
        return dump_postgres(store)
    if store.kind == "mysql":
        dump = run_client(store, "mariadb-dump", "--skip-add-drop-table")
        parts = dump.split("-- Table structure for table `")[1:]
        parts[-1] = parts[-1].partition("/*!40103 SET TIME_ZONE=@OLD")[0]
        return {part.partition("`")[0]: "-- " + part for part in parts}
    scripts = dict.fromkeys(table_names(store), "")
    with contextlib.closing(sqlite3.connect(store.path)) as connection:
        for table, sql in connection.execute("SELECT tbl_name, sql FROM sqlite_master"):
            if sql and table in scripts:
                scripts[table] += sql + ";\n"
        for line in connection.iterdump():
            if line.startswith("INSERT") and (table := line.split('"')[1]) in scripts:
                scripts[table] += line + "\n"
    return scripts


def run_script(store, script):
    if store.kind == "postgres":
        run_postgres_client(store, "psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", input=script)
        return
    if store.kind == "mysql":
        modes = "SET foreign_key_checks = 0, sql_mode = 'NO_AUTO_VALUE_ON_ZERO';\n"
        run_client(store, "mariadb", input=modes + script)
        return
    with contextlib.closing(sqlite3.connect(store.path, timeout=30)) as connection:
        connection.executescript(f"BEGIN IMMEDIATE; {script} COMMIT;")


def empty(store):
    drop = 'DROP TABLE "{}" CASCADE;\n' if store.kind == "postgres" else "DROP TABLE {};\n"
    run_script(store, "".join(drop.format(name) for name in table_names(store)))


def load(store, backup, wanted=lambda name: True):
    run_script(store, "".join(script for name, script in backup.items() if wanted(name)))


def is_hives(name):
    return not name.startswith("ICELATCH_")


def create(client, prefix, count):
    for number in range(count):
        client.create_table(iceberg_table("default", f"{prefix}{number}"))


def commits(client, name="t"):
    table = client.altered(commit_of(client.created(iceberg_table("default", name)), 1))
    return "00001" in table.parameters["metadata_location"]


def ids_beyond_their_sequence(store):
    rows = store.sql("SELECT SEQUENCE_NAME, NEXT_VAL FROM SEQUENCE_TABLE")
    limits = {name.rpartition(".")[2]: value for name, value in rows}
    return [
        model
        for model, (table, column) in SEQUENCES.items()
        if store.sql(f"SELECT 1 FROM {table} WHERE {column} >= ?", limits.get(model, 0))
    ]


def await_readiness(node):
    wait_until(lambda: fetch(node, "/readyz").status == 200, "readiness", interval=0.1)


@pytest.fixture
def store(new_store):
    return new_store()


@pytest.fixture
def node(store, start_node):
    return start_node(store.url, HTTP)


@pytest.mark.parametrize("before_backup", [0, 3])
def test_ids_are_right_at_once(store, node, client, start_node, connect, before_backup):
    create(client, "kept", before_backup)
    backup = back_up(store)
    create(client, "lost", 40)
    empty(store)
    load(store, backup)

    create(client, "first", 1)
    assert ids_beyond_their_sequence(store) == []
    other = connect(start_node(store.url))
    for number in range(20):
        create(other, f"theirs{number}_", 1)
        create(client, f"ours{number}_", 1)
    assert len(client.get_all_tables("default")) == before_backup + 41


def test_ids_that_another_node_has_used_meanwhile(store, node, client, start_node, connect):
    backup = back_up(store)
    create(client, "lost", 2)
    empty(store)
    load(store, backup)
    create(connect(start_node(store.url)), "theirs", 40)
    create(client, "ours", 3)
    assert ids_beyond_their_sequence(store) == []


def test_ids_that_another_server_has_reserved_meanwhile(store, node, client):
    create(client, "kept", 1)
    store.sql("CREATE TABLE RESTORED_MEANWHILE (N INT)")
    store.sql("UPDATE SEQUENCE_TABLE SET NEXT_VAL = 500")
    await_readiness(node)
    create(client, "ours", 1)
    assert store.sql("SELECT TBL_ID FROM TBLS WHERE TBL_NAME = 'ours0'") == [(500,)]


def test_a_backup_whose_sequences_are_behind_its_rows(store, node, client, start_node, connect):
    create(client, "kept", 20)
    store.sql("UPDATE SEQUENCE_TABLE SET NEXT_VAL = 2")
    create(connect(start_node(store.url)), "theirs", 2)
    create(client, "ours", 2)
    assert ids_beyond_their_sequence(store) == []


def test_reloads_in_the_middle(store, node, client):
    backup = back_up(store)
    empty(store)
    for wanted in (lambda name: name < "I", lambda name: name >= "I" and name != "SD_PARAMS"):
        node.reload()
        assert "is missing" in fetch(node, "/readyz").text
        load(store, backup, wanted)
    node.reload()
    ready = fetch(node, "/readyz")
    assert ready.status == 503 and "SD_PARAMS is missing" in ready.text
    load(store, backup, lambda name: name == "SD_PARAMS")
    assert commits(client)
    await_readiness(node)


def test_a_backup_from_before_icelatch(store, node, client):
    backup = back_up(store)
    empty(store)
    load(store, backup, is_hives)
    assert "ICELATCH_" in refusal(ttypes.MetaException, commits, client)
    node.wait_for_log("the database is whole again")
    assert commits(client)
    assert table_names(store) == sorted(backup)


def test_no_tables_are_made_while_hives_are_missing(store, node, client):
    backup = back_up(store)
    empty(store)
    load(store, backup, lambda name: is_hives(name) and name != "VERSION")
    with pytest.raises(TimeoutError):
        wait_until(lambda: fetch(node, "/readyz").status == 200, "longer than it settles", 2.5, 0.2)
    load(store, backup, lambda name: not is_hives(name) or name == "VERSION")
    await_readiness(node)
    assert commits(client)


def test_the_tables_first_and_their_rows_later(database, layout, start_node, connect):
    store = database.new_store(layout)
    node = start_node(store.url, HTTP)
    create(connect(node), "kept", 1)
    tables, rows = dump_apart(store)
    empty(store)
    run_script(store, tables)
    with pytest.raises(TimeoutError):
        wait_until(lambda: fetch(node, "/readyz").status == 200, "longer than it settles", 2.5, 0.2)
    assert "VERSION is empty" in fetch(node, "/readyz").text
    run_script(store, rows)
    await_readiness(node)
    assert connect(node).get_all_tables("default") == ["kept0"]


def test_a_privilege_that_is_granted_late(database, layout, start_node, db_name):
    store = database.new_store(layout)
    start_node(store.url).stop()
    node = start_node(store.new_user(db_name, "SELECT, INSERT, UPDATE, DELETE"), HTTP)
    store.sql("DROP TABLE ICELATCH_HISTORY")
    wait_until(
        lambda: "CREATE privilege" in fetch(node, "/readyz").text, "the advice", interval=0.1
    )
    store.grant(db_name, "CREATE")
    await_readiness(node)


def test_marks_of_locks_that_outlive_their_counter(store, client):
    create(client, "t", 1)
    lost = client.acquire(lock_on("default", "t0"))
    store.sql("DELETE FROM HIVE_LOCKS")
    store.sql("UPDATE NEXT_LOCK_ID SET NL_NEXT = ?", lost)
    assert client.acquire(lock_on("default", "t0")) == lost


def test_a_backup_in_another_layout(new_store, store, node, client, start_node, layout):
    source = new_store("3.1" if layout == "2.3" else "2.3")
    start_node(source.url).stop()
    assert commits(client)
    empty(store)
    load(store, back_up(source))
    await_readiness(node)
    assert commits(client)

"""`schema init` makes its database, suits a strict server, and can always be run again."""

import json
import subprocess

import pytest

from metastore import ttypes
from support.client import PATIENCE, commit_of, iceberg_table, lock_on
from support.icelatch import BINARY, run_icelatch
from support.rows import values
from support.stores import USER


def init(url, *arguments):
    return run_icelatch("schema", "init", "--store", url, *arguments)


def check(url):
    return run_icelatch("schema", "check", "--store", url)


def assert_serves(client):
    table = client.created(iceberg_table("default"))
    held = client.acquire(lock_on("default"))
    assert client.altered(commit_of(table, 1)) == commit_of(table, 1)
    client.release(held)


def test_a_missing_database_is_created(database, db_name, start_node, connect):
    store = database.new_store(None)
    if database.kind == "postgres":
        database.sql(f"ALTER USER {USER} CREATEDB")
    url = store.url.replace(store.name, f"{db_name}-%60%22x")
    url += "?search_path=Hive" if database.kind == "postgres" else ""
    result = init(url, "--json")
    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout)["layout"] == "4.0"
    client = connect(start_node(url))
    assert_serves(client)
    client.create_database(ttypes.Database("named", "名前 🙂"))
    assert client.get_database("named").description == "名前 🙂"


def test_an_account_that_may_not_create_it_is_told(database, db_name):
    store = database.new_store(None)
    url = store.new_user(db_name, "SELECT")
    if database.kind == "mysql":
        database.sql(f"GRANT SELECT ON absent.* TO {db_name}@'127.0.0.1'")
    result = init(url.replace(store.name, "absent"))
    assert result.returncode == 1
    assert "absent does not exist, and cannot be created" in result.stderr
    assert "denied" in result.stderr and "secret" not in result.stderr


@pytest.fixture
def strict(mariadb):
    """A server that takes no table without a primary key."""
    name = "sql_require_primary_key" if mariadb.mysqld else "innodb_force_primary_key"
    mariadb.sql(f"SET GLOBAL {name} = ON")
    yield mariadb
    mariadb.sql(f"SET GLOBAL {name} = OFF")


def test_a_server_that_demands_primary_keys(strict, layout, start_node, connect):
    store = strict.new_store(layout)
    client = connect(start_node(store.url))
    assert_serves(client)
    [txn] = client.open_txns(ttypes.OpenTxnRequest(1, "hive", "worker")).txn_ids
    client.acquire(lock_on("default", txnid=txn))
    client.commit_txn(ttypes.CommitTxnRequest(txn))
    # Stock servers name no columns in some inserts.
    store.sql("INSERT INTO NEXT_COMPACTION_QUEUE_ID VALUES (2)")
    assert store.sql("SELECT * FROM NEXT_COMPACTION_QUEUE_ID") == [(1,), (2,)]

    copy = strict.new_store(None)
    assert run_icelatch("store", "copy", store.url, copy.url).returncode == 0
    assert connect(start_node(copy.url)).get_all_tables("default") == ["t"]


@pytest.mark.parametrize(
    "at",
    [
        "^INSERT INTO ICELATCH_FORMAT",
        "^CREATE TABLE TBLS",
        "^CREATE TABLE ICELATCH_AUDIT",
        "^UPDATE ICELATCH_FORMAT",
    ],
)
def test_one_that_was_killed_can_be_run_again(database, proxy, at):
    store = database.new_store(None)
    trap = proxy.set_trap("delay", at=at)
    command = [BINARY, "schema", "init", "--store", store.url_through(proxy.port), "--layout=3.1"]
    with subprocess.Popen(command) as process:
        assert trap.sprung.wait(PATIENCE)
        process.kill()
    proxy.cut_all()
    assert check(store.url).returncode == 1

    result = init(store.url)
    assert result.returncode == 0, result.stderr
    assert values(store, "SELECT SCHEMA_VERSION FROM VERSION") == ["4.0.0"]
    assert store.sql("SELECT * FROM NEXT_LOCK_ID") == [(1,)]
    assert "IDXS" not in store.table_names()
    assert check(store.url).returncode == 0


def test_an_account_that_may_not_drop_can_run_it_again(mariadb, db_name, start_node, connect):
    store = mariadb.new_store(None)
    url = store.new_user(db_name, "CREATE, REFERENCES, SELECT, INSERT, DELETE")
    first = init(url)
    assert first.returncode == 1 and "UPDATE command denied" in first.stderr
    assert "is unfinished" in check(store.url).stdout
    store.grant(db_name, "UPDATE")
    assert "cannot drop" in init(url, "--layout=2.3").stderr
    assert init(url).returncode == 0
    assert store.sql("SELECT * FROM NEXT_LOCK_ID") == [(1,)]
    assert_serves(connect(start_node(url)))


def test_the_half_that_an_older_release_left_is_cleared(mariadb):
    store = mariadb.new_store()
    with mariadb.connect(store.name) as connection, connection.cursor() as cursor:
        cursor.execute("SET foreign_key_checks = 0")
        kept = {"AUX_TABLE", "SERDES", "CDS", "SDS", "BUCKETING_COLS", "COLUMNS_V2", "CTLGS"}
        cursor.execute(f"DROP TABLE {', '.join(set(store.table_names()) - kept)}")
    store.sql("INSERT INTO CDS VALUES (1)")
    assert "already has a table CDS" in init(store.url).stderr
    store.sql("DELETE FROM CDS")
    assert init(store.url).returncode == 0
    assert check(store.url).returncode == 0


def test_the_tables_of_another_program_are_left_alone(new_store):
    store = new_store(None)
    store.sql('CREATE TABLE "ROLES" (title VARCHAR(9))')
    result = init(store.url)
    assert result.returncode == 1
    assert "already has a table ROLES" in result.stderr and "nothing was changed" in result.stderr
    assert store.sql("SELECT title FROM ROLES") == []

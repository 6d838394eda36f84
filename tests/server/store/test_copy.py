"""`store copy`: what it refuses, and what it leaves when it fails or the source is busy."""

import json
import subprocess
import threading

import pytest

from metastore import ttypes
from support.client import PATIENCE, commit_of, hive_table, iceberg_table, in_background
from support.icelatch import BINARY, run_icelatch
from support.proxy import DatabaseProxy
from support.rows import insert, values
from support.stores import PASSWORD, USER, SqliteStore, as_hive_leaves_it, new_sqlite_store


def copy(source, target, *arguments, status=0):
    result = run_icelatch("store", "copy", source.url, target.url, *arguments)
    assert result.returncode == status, result.stderr
    assert PASSWORD not in result.stdout + result.stderr
    return result


def is_ready(store):
    return run_icelatch("schema", "check", "--store", store.url).returncode == 0


@pytest.fixture
def backup(tmp_path):
    return SqliteStore(tmp_path / "backups" / "monday.db")


@pytest.fixture
def source(tmp_path, layout, start_node, connect):
    """A small SQLite catalog, with no node."""
    store = new_sqlite_store(tmp_path, layout)
    node = start_node(store.url)
    connect(node).create_table(iceberg_table("default"))
    node.stop()
    return store


def test_it_says_what_it_did(source, backup):
    source.sql("CREATE TABLE notes (line TEXT)")
    source.sql("DROP TABLE NUCLEUS_TABLES")
    result = copy(source, backup)
    assert "TABLE_PARAMS: 4 of 4 rows" in result.stderr and "100%" in result.stderr
    assert "Databases: 1, tables: 1, partitions: 0" in result.stdout
    assert "no part of a metastore: NOTES\n" in result.stdout
    assert "Missing in the source: NUCLEUS_TABLES\n" in result.stdout
    assert [each.name for each in backup.path.parent.iterdir()] == ["monday.db"]
    assert backup.path.stat().st_mode & 0o007 == 0

    backup.path.unlink()
    result = copy(source, backup, "--json", "--quiet")
    summary = json.loads(result.stdout)
    assert (result.stderr, summary["tables"], summary["left_out"]) == ("", 1, ["NOTES"])


def test_a_target_with_a_catalog_is_refused(source, client, store, iceberg):
    assert "already has a metastore" in copy(source, store, status=1).stderr
    assert "already has a metastore" in copy(store, store, status=1).stderr
    assert client.reread(iceberg) == iceberg


def test_an_earlier_backup_is_not_touched(source, backup):
    copy(source, backup)
    before = backup.path.read_bytes()
    assert "nothing was changed" in copy(source, backup, status=1).stderr
    assert backup.path.read_bytes() == before


def test_a_wrong_source_makes_no_target(tmp_path, source, backup):
    assert "FROM_URL" in copy(SqliteStore(tmp_path / "absent.db"), backup, status=1).stderr
    (tmp_path / "empty.db").touch()
    assert "no metastore" in copy(SqliteStore(tmp_path / "empty.db"), backup, status=1).stderr
    source.sql("UPDATE ICELATCH_FORMAT SET VERSION = 2")
    assert "format 2" in copy(source, backup, status=1).stderr
    plain = run_icelatch("store", "copy", source.path, backup.url)
    assert plain.returncode == 2 and "sqlite:PATH" in plain.stderr
    assert not backup.path.exists() and not (tmp_path / "absent.db").exists()


def test_each_side_has_a_password_of_its_own(mysql_store, postgres, db_name, tmp_path):
    reader = mysql_store.new_user(db_name, "SELECT", "p@ss wörd").replace(":p@ss wörd", "")
    target = postgres.new_store(None).url_through(postgres.port, f"{USER}@")
    (tmp_path / "from").write_text("p@ss wörd\n")
    (tmp_path / "to").write_text(PASSWORD)
    arguments = "store", "copy", reader, target, "--from-password-file", tmp_path / "from"
    assert "TO_URL: Cannot connect" in run_icelatch(*arguments).stderr
    result = run_icelatch(*arguments, "--to-password-file", tmp_path / "to")
    assert result.returncode == 0, result.stderr


def test_a_value_that_the_target_cannot_hold(source, database):
    """MySQL's keys ignore trailing spaces, and PostgreSQL has no U+0000."""
    [table_id] = values(source, "SELECT TBL_ID FROM TBLS")
    for key in "key", "key ":
        insert(source, "TABLE_PARAMS", TBL_ID=table_id, PARAM_KEY=key, PARAM_VALUE="a\0b")
    target = database.new_store(None)
    message = copy(source, target, status=1).stderr
    assert "cannot write TABLE_PARAMS" in message
    assert ("'key '" if database.kind == "mysql" else "U+0000") in message
    assert target.table_names() == []


def test_what_was_written_is_checked(source, mariadb, cleanup):
    proxy = cleanup.enter_context(DatabaseProxy(mariadb))
    for damage, words in (
        ("UPDATE TBLS SET OWNER = 'mallory'", "does not give back the values"),
        ("DELETE FROM TABLE_PARAMS LIMIT 1", "has 3 rows, but 4 were written"),
    ):
        target = mariadb.new_store(None)
        trap = proxy.set_trap("delay", at="^INSERT INTO VERSION")
        run = in_background(
            run_icelatch, "store", "copy", source.url, target.url_through(proxy.port)
        )
        assert trap.sprung.wait(PATIENCE)
        target.sql(damage)
        trap.released.set()
        assert words in run.result(PATIENCE).stderr
        assert target.table_names() == []


@pytest.mark.parametrize("at", ["^INSERT INTO TABLE_PARAMS", "^UPDATE ICELATCH_FORMAT"])
def test_one_that_was_killed_is_not_served_and_can_be_run_again(source, database, proxy, at):
    target = database.new_store(None)
    trap = proxy.set_trap("delay", at=at)
    command = [BINARY, "store", "copy", "--quiet", source.url, target.url_through(proxy.port)]
    with subprocess.Popen(command) as process:
        assert trap.sprung.wait(PATIENCE)
        process.kill()
    proxy.cut_all()
    assert not is_ready(target)
    assert run_icelatch("serve", "--listen=127.0.0.1:0", "--store", target.url).returncode == 1
    copy(source, target)
    assert is_ready(target)
    assert values(target, "SELECT TBL_NAME FROM TBLS") == ["t"]


def test_a_source_that_is_lost_leaves_no_catalog(server_store, proxy, backup):
    proxy.set_trap("cut-after", at="VER_ID.* FROM VERSION")
    result = run_icelatch("store", "copy", server_store.url_through(proxy.port), backup.url)
    assert result.returncode == 1 and "cannot read VERSION" in result.stderr
    assert list(backup.path.parent.iterdir()) == []


def test_a_backup_has_its_name_only_when_it_is_whole(server_store, proxy, backup):
    trap = proxy.set_trap("delay", at="VER_ID.* FROM VERSION")
    command = [BINARY, "store", "copy", "--quiet", server_store.url_through(proxy.port), backup.url]
    with subprocess.Popen(command) as process:
        assert trap.sprung.wait(PATIENCE)
        assert "another process is filling" in copy(server_store, backup, status=1).stderr
        process.kill()
    assert not backup.path.exists()
    backup.path.with_name("monday.db-wal").write_text("of a file that was deleted")
    assert f"to {backup.url}," in copy(server_store, backup).stdout
    assert [each.name for each in backup.path.parent.iterdir()] == ["monday.db"]
    assert is_ready(backup)


def test_a_table_that_the_account_cannot_see_is_not_taken_for_absent(mysql_store, db_name, backup):
    mysql_store.server.add_user(db_name, "secret")
    for table in set(mysql_store.table_names()) - {"ICELATCH_HISTORY"}:
        mysql_store.sql(f"GRANT SELECT ON {table} TO {db_name}@'127.0.0.1'")
    result = run_icelatch("store", "copy", mysql_store.url_as(db_name, "secret"), backup.url)
    assert result.returncode == 1 and "may not read ICELATCH_HISTORY" in result.stderr
    assert not backup.path.exists()


def test_a_copy_during_commits_is_of_one_instant(new_store, start_node, connect, tmp_path):
    store = new_store()
    client = connect(start_node(store.url))
    tables = [client.created(iceberg_table("default", name)) for name in "ab"]
    client.create_table(hive_table("default", "t0", "gs://bucket/t"))
    done = threading.Event()
    rounds = [0]

    def work():
        while not done.is_set():
            version = rounds[0] + 1
            for place, table in enumerate(tables):
                tables[place] = client.altered(commit_of(table, version))
            client.create_table(hive_table("default", f"t{version}", "gs://bucket/t"))
            client.drop_table("default", f"t{version - 1}", False)
            rounds[0] = version

    writer = in_background(work)
    try:
        seen = [assert_one_instant(store, tmp_path / f"{n}.db", rounds) for n in range(3)]
    finally:
        done.set()
    writer.result(PATIENCE)
    assert seen[0] < seen[-1]


def assert_one_instant(store, path, rounds):
    backup, acknowledged = SqliteStore(path), rounds[0]
    copy(store, backup)
    assert backup.sql("PRAGMA foreign_key_check") == []
    names = values(backup, "SELECT TBL_NAME FROM TBLS")
    assert values(backup, "SELECT COUNT(*) FROM SDS UNION SELECT COUNT(*) FROM CDS") == [len(names)]
    commits = []
    for name in "ab":
        entries = "SELECT NEW_POINTER FROM ICELATCH_HISTORY WHERE TBL_NAME = ? ORDER BY ID"
        pointers = values(backup, entries, name)
        stored = "SELECT PARAM_VALUE FROM TABLE_PARAMS NATURAL JOIN TBLS WHERE TBL_NAME = ?"
        assert (
            values(backup, f"{stored} AND PARAM_KEY = 'metadata_location'", name) == pointers[-1:]
        )
        commits.append(len(pointers) - 1)
    newest = max(int(name[1:]) for name in names if name[0] == "t")
    assert acknowledged <= newest <= commits[1] <= commits[0] <= newest + 1
    assert values(backup, "SELECT COUNT(*) FROM ICELATCH_NODES") == [0]
    return newest


def test_a_store_that_icelatch_never_served(mariadb, layout, backup, start_node, connect):
    store = as_hive_leaves_it(mariadb.new_store(layout))
    insert(store, "DBS", DB_ID=7, NAME="old", DB_LOCATION_URI="gs://bucket/é€")
    tables = store.table_names()
    copy(store, backup)
    assert store.table_names() == tables
    client = connect(start_node(backup.url))
    assert client.get_database("old").locationUri == "gs://bucket/é€"
    client.create_database(ttypes.Database("new"))
    assert client.created(iceberg_table("new")).tableName == "t"

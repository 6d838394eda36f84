"""A database that Hive made: `schema check`, text on latin1, and `schema utf8`."""

import json

import pytest

from metastore import ttypes
from metastore.ttypes import MetaException, NoSuchObjectException
from support.client import (
    changed,
    columns,
    commit_of,
    hive_table,
    iceberg_table,
    lock_on,
    pointed,
    refusal,
)
from support.iceberg_files import IcebergFiles
from support.icelatch import run_icelatch
from support.rows import DAY, stock_lock
from support.stores import as_hive_leaves_it

CHINESE = "订单 é€"


@pytest.fixture(scope="module")
def latin1(mariadb, layout):
    return as_hive_leaves_it(mariadb.new_store(layout))


@pytest.fixture
def on_latin1(latin1, start_node, connect, new_db):
    def start(settings=None):
        node = start_node(latin1.url, settings)
        client = connect(node)
        return node, client, new_db(client)

    return start


def with_comments(table):
    table.sd.cols[0].comment = CHINESE
    return changed(table, {"comment": CHINESE})


def check(url):
    result = run_icelatch("schema", "check", "--store", url)
    return result.returncode, result.stdout


def test_text_that_a_column_lacks_is_refused_with_the_remedy(on_latin1):
    _, client, db = on_latin1()
    message = refusal(MetaException, client.create_table, with_comments(hive_table(db)))
    assert "COLUMNS_V2.COMMENT" in message
    assert "icelatch schema utf8" in message
    assert client.get_all_tables(db) == []
    assert client.created(hive_table(db, parameters={"k": "é€"})).parameters["k"] == "é€"


def test_copies_of_iceberg_text_are_approximated_but_pointers_are_not(on_latin1):
    node, client, db = on_latin1()
    stored = client.created(changed(with_comments(iceberg_table(db)), {"键": CHINESE}))
    assert stored.sd.cols[0].comment == stored.parameters["comment"] == "?? é€"
    assert stored.parameters["?"] == "?? é€"
    assert "cannot hold a comment" in node.log
    garbled = pointed(stored, "gs://bucket/订单/1.metadata.json", 0)
    assert "TABLE_PARAMS.PARAM_VALUE" in refusal(MetaException, client.altered, garbled)
    assert client.reread(stored) == stored


def test_a_column_name_that_stock_garbled_does_not_stop_commits(on_latin1):
    _, client, db = on_latin1()
    table = iceberg_table(db)
    table.sd.cols = columns("?? string")
    commit = commit_of(client.created(table), 1)
    commit.sd.cols = columns("订单 string")
    commit = commit_of(client.altered(commit), 2)
    commit.sd.cols = columns("订单 string", "新列名 string")
    assert "COLUMNS_V2.COLUMN_NAME" in refusal(MetaException, client.altered, commit)


def test_one_setting_approximates_every_comment(on_latin1):
    _, client, db = on_latin1({"hive.approximate-comments": "true"})
    assert client.created(with_comments(hive_table(db))).sd.cols[0].comment == "?? é€"
    client.alter_database(db, ttypes.Database(db, CHINESE))
    assert client.get_database(db).description == "?? é€"
    refusal(MetaException, client.create_table, hive_table(db, "u", parameters={"k": CHINESE}))


def test_looking_for_such_text_finds_nothing(on_latin1):
    _, client, db = on_latin1()
    client.create_table(hive_table(db))
    refusal(NoSuchObjectException, client.get_table, db, CHINESE)
    refusal(NoSuchObjectException, client.get_database, CHINESE)
    owner = "hive_filter_field_owner__"
    assert client.get_table_names_by_filter(db, f'{owner} = "{CHINESE}"', -1) == []
    assert client.get_table_names_by_filter(db, f'{owner} <> "{CHINESE}"', -1) == ["t"]
    client.acquire(lock_on(db, user=CHINESE))


@pytest.mark.parametrize("version", ["2.3", "3.1", "4.0", "4.1"])
def test_conversion(mariadb, start_node, connect, version):
    store = as_hive_leaves_it(mariadb.new_store(version))
    status, report = check(store.url)
    assert (status, f"Hive {version}" in report, "latin1" in report) == (0, True, True)
    assert "ALTER TABLE COLUMNS_V2" in run_icelatch("schema", "utf8", "--store", store.url).stdout
    assert check(store.url) == (status, report)
    assert store.sql("SHOW TABLES LIKE 'ICELATCH%'") == []

    before = connect(start_node(store.url)).created(hive_table("default", owner="René"))
    result = run_icelatch("schema", "utf8", "--store", store.url, "--apply")
    assert result.returncode == 0, result.stderr
    assert "latin1" not in check(store.url)[1]
    client = connect(start_node(store.url))
    assert client.reread(before) == before
    wanted = with_comments(before)
    wanted.sd.cols += columns("列😀 string")
    after = client.altered(wanted)
    assert (after.sd, after.parameters["comment"]) == (wanted.sd, CHINESE)


def test_check_finds_what_is_wrong_and_locking_survives_it(new_store, start_node, connect):
    store = new_store()
    client = connect(start_node(store.url))
    table = client.created(iceberg_table("default"))
    assert check(store.url)[0] == 0

    stock_lock(store, "default", silent=2000 * DAY)
    store.sql("INSERT INTO NEXT_LOCK_ID VALUES (1)")
    status, report = check(store.url)
    assert (status, "2000 days" in report, "NEXT_LOCK_ID has 2 rows" in report) == (0, True, True)
    first = client.acquire(lock_on("default"))
    assert client.enqueue(lock_on("default")) == first + 1

    client.altered(commit_of(table, "gs://bucket/??/1.metadata.json"))
    status, report = check(store.url)
    assert (status, "default.t looks garbled" in report) == (1, True)

    client.altered(changed(client.reread(table), {"spark.sql.sources.provider": "delta"}))
    assert "looks garbled" not in check(store.url)[1]


def test_check_names_missing_grants(database):
    store = database.new_store()
    for table in store.table_names():
        if table.startswith("ICELATCH_"):
            store.sql(f"DROP TABLE {table}")
    before = store.table_names()
    url = store.new_user("limited", "SELECT, INSERT, UPDATE")
    status, report = check(url)
    assert (status, "DELETE privilege" in report, "CREATE privilege" in report) == (1, True, True)
    assert "UPDATE privilege" not in report
    store.grant("limited", "DELETE, CREATE")
    assert check(url)[0] == 0
    assert store.table_names() == before


def test_check_says_which_files_it_found(start_node, connect, tmp_path):
    url = f"sqlite:{tmp_path}/store.db"
    node = start_node(url)
    client = connect(node)
    client.create_table(iceberg_table("default", "far"))
    for name in "whole", "lost":
        files = IcebergFiles(node.warehouse / name)
        commit = files.append()
        client.create_table(files.row("default", commit.pointer, name))
    commit.metadata.unlink()
    assert "the files of 3 were not looked for" in check(url)[1]
    places = "--store", url, "--warehouse", node.warehouse
    report = json.loads(run_icelatch("schema", "check", *places, "--json").stdout)
    lost, found, unseen = (each for each in report["findings"] if each["topic"] == "pointers")
    assert lost["text"] == f"the metadata file of default.lost is missing: {commit.pointer}"
    assert "of 1 were found" in found["text"] and "of 1 were not looked for" in unseen["text"]
    assert (report["ready"], found["severity"]) == (True, "note")

    site = tmp_path / "hive-site.xml"
    for root, expected in (node.warehouse_url, "of 1 were found"), ("${unset}", "of 0 were found"):
        setting = f"<name>hive.metastore.warehouse.dir</name><value>{root}</value>"
        site.write_text(f"<configuration><property>{setting}</property></configuration>")
        result = run_icelatch("schema", "check", "--store", url, "--hive-site", site)
        assert result.returncode == 0 and expected in result.stdout
    assert "unset" in result.stderr

"""The trash on local disk."""

import os
import tempfile
from pathlib import Path

import pytest

from metastore import ttypes
from support.client import hive_table
from support.icelatch import Icelatch
from support.partitions import partition, partitioned_table
from support.process import wait_until
from support.stock_hms import site_xml


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def start(sqlite_store, tmp_path, home, cleanup, connect):
    def run(minutes=60, home=home):
        (tmp_path / "hive-site.xml").write_text(site_xml({}))
        (tmp_path / "core-site.xml").write_text(site_xml({"fs.trash.interval": minutes}))
        node = Icelatch(
            sqlite_store.url,
            tmp_path / "warehouse",
            {"server.janitor-interval": "50ms"},
            ["--hive-site", tmp_path / "hive-site.xml"],
            env=os.environ | {"HOME": str(home)},
        )
        return connect(cleanup.enter_context(node))

    return run


def fill(thing, text="rows"):
    path = Path(thing.sd.location.removeprefix("file:")) / "data"
    path.write_text(text)
    return path


def in_trash(parent, path):
    return parent / ".Trash/Current" / path.relative_to("/")


def contents(folder):
    return sorted(path.read_text() for path in folder.rglob("data*") if path.is_file())


def test_drops_and_truncates_go_there(start, home, new_db):
    client = start()
    db = new_db(client)
    table = client.created(partitioned_table(db))
    parts = [client.add_partition(partition(table, "2024-01-01", hour, "a")) for hour in "123"]
    paths = [fill(part, part.values[1]) for part in parts]
    client.drop_partition(db, "t", parts[0].values, True)
    assert in_trash(home, paths[0]).read_text() == "1"
    client.truncate_table(db, "t", ["day=2024-01-01/hour=2/site=a"])
    assert in_trash(home, paths[1]).read_text() == "2"
    assert list(paths[1].parent.iterdir()) == []
    client.drop_database(db, True, True)
    assert contents(home) == ["1", "2", "3"]
    assert not paths[0].parents[4].exists()
    assert (home / ".Trash").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("folder", ["t", "x" + "é" * 126])
def test_nothing_in_it_is_replaced(start, home, new_db, tmp_path, folder):
    client = start()
    db = new_db(client)
    for text in "abc":
        fill(client.created(hive_table(db, location=f"file:{tmp_path}/warehouse/{folder}")), text)
        client.drop_table(db, "t", True)
    assert contents(home) == ["a", "b", "c"]


@pytest.mark.parametrize("how", ["ifPurge", "auto.purge", "no-interval"])
def test_a_purge_skips_it(start, home, new_db, how):
    client = start(0 if how == "no-interval" else 60)
    db = new_db(client)
    path = fill(client.created(hive_table(db, parameters={how: "true"})))
    context = ttypes.EnvironmentContext({how: "true"})
    client.drop_table_with_environment_context(db, "t", True, context)
    assert not path.exists() and list(home.iterdir()) == []


def test_without_a_home_on_that_disk_the_root_has_one(start, tmp_path, new_db):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as elsewhere:
        client = start(home=elsewhere)
        db = new_db(client)
        path = fill(client.created(hive_table(db)))
        client.drop_table(db, "t", True)
    assert in_trash(tmp_path / "warehouse", path).read_text() == "rows"


def test_it_is_emptied_after_the_interval(start, home, new_db):
    (home / ".Trash/notes").mkdir(parents=True)
    client = start(minutes=0.01)
    db = new_db(client)
    fill(client.created(hive_table(db)))
    client.drop_table(db, "t", True)
    assert len(os.listdir(home / ".Trash")) == 2
    wait_until(lambda: os.listdir(home / ".Trash") == ["notes"], "the trash to be emptied")

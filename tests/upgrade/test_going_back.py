"""What docs/backup.md says becomes of newer features under the previous release."""

import shutil

from metastore import ttypes
from support.client import Client, commit_of, hive_table, pointer_of, refusal
from support.commands import USAGE, ask, command
from support.icelatch import Icelatch, run_icelatch
from support.process import wait_until
from support.rest import REST, Rest, rest_port, set_properties
from support.rows import values
from upgrade.release import NEW, OLD, lay_out

DB = "sales"
UPKEEP = {"server.janitor-interval": "20ms"}


def use_newer_features(node):
    with Client(node.port) as client, Rest(rest_port(node)) as rest:
        rest.create(rest.create_namespace(DB), "orders")
        rest.commit(DB, "orders", set_properties(a="1")).expect()
        rest.try_create_view(DB, "v").expect()
        for name in "kept", "lost", "dropped", "due":
            client.create_table(hive_table(DB, name))
            (node.warehouse / f"{DB}.db" / name / "data").write_text(name)
        for name in "kept", "lost":
            command(node.uri, "table", "protect", f"{DB}.{name}")
        for name in "dropped", "due":
            client.drop_table(DB, name, True)


def files_left(warehouse):
    return {path.read_text() for path in warehouse.glob("*/*/data")}


def test_newer_features_rest_under_the_release_and_come_back(empty_store, tmp_path):
    store = lay_out(empty_store, OLD)
    delay = {"warehouse.deletion-delay": "1d"}
    with Icelatch(store.url, tmp_path, REST | delay) as new:
        use_newer_features(new)
        audit = ask(NEW, new, "audit")
    [key] = values(store, "SELECT DROP_KEY FROM ICELATCH_DROPS WHERE TBL_NAME = 'due'")
    store.sql("UPDATE ICELATCH_DELAYED_DELETIONS SET DUE_AT = 1 WHERE DROP_KEY = ?", key)

    with Icelatch(store.url, tmp_path, UPKEEP, binary=OLD) as old, Client(old.port) as client:
        assert client.get_table(DB, "v").tableType == "VIRTUAL_VIEW"
        assert len(ask(OLD, old, "table", "history", f"{DB}.orders")["changes"]) == 2
        orders = client.get_table(DB, "orders")
        copy = tmp_path / "copy.metadata.json"
        shutil.copy(pointer_of(orders).removeprefix("file:"), copy)
        client.altered(commit_of(orders, f"file:{copy}"))
        client.drop_table(DB, "lost", True)
    assert files_left(tmp_path) == {"kept", "dropped", "due"}

    with Icelatch(store.url, tmp_path, REST | delay | UPKEEP) as new, Client(new.port) as client:
        assert ask(NEW, new, "audit") == audit
        assert "protected" in refusal(ttypes.MetaException, client.drop_table, DB, "kept", True)
        assert "lost" not in command(new.uri, "table", "list", DB, "--dropped")
        command(new.uri, "table", "undrop", f"{DB}.dropped")
        assert (tmp_path / f"{DB}.db" / "dropped" / "data").exists()
        wait_until(lambda: files_left(tmp_path) == {"kept", "dropped"}, "the deletion that was due")
        with Rest(rest_port(new)) as rest:
            assert rest.load(DB, "orders")["metadata-location"] == f"file:{copy}"


def test_the_release_refuses_a_newer_setting_rather_than_ignore_it(tmp_path):
    config = tmp_path / "icelatch.conf"
    config.write_text("[access]\npolicy = policy.ini\n")
    arguments = "--store", f"sqlite:{tmp_path}/metastore.db", "--listen", "127.0.0.1:0"
    result = run_icelatch("serve", *arguments, "--config", config, binary=OLD)
    assert result.returncode == USAGE
    assert "access.policy" in result.stderr

"""Starting and stopping: the command line, settings, the log and SIGTERM."""

import os
import socket

import pytest

from metastore import ttypes
from metastore.ttypes import LockState, MetaException
from support.client import (
    CONFLICT,
    PATIENCE,
    commit_of,
    iceberg_table,
    in_background,
    lock_on,
    pointed,
    pointer,
    pointer_of,
    refusal,
    send_alter,
)
from support.icelatch import BINARY, Icelatch, run_icelatch
from support.process import ROOT, wait_until
from support.stores import PASSWORD
from support.wire import RawConnection, message


class BareNode(Icelatch):
    """A node that is given no store and no warehouse on its command line."""

    def __init__(self, *arguments, **options):
        self.binary = BINARY
        self.port, self.arguments, self.options = 0, arguments, options
        self.start()


@pytest.fixture
def environment(tmp_path):
    """Keeps the default store and warehouse out of the user's own data directory."""
    return os.environ | {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path / "data")}


@pytest.fixture
def failed_start(environment):
    """Runs a serve that must stop with that status, and returns what it said."""

    def run(status, *arguments, listen=("--listen", "127.0.0.1:0")):
        result = run_icelatch("serve", *listen, *arguments, env=environment)
        assert result.returncode == status, result.stderr
        return result.stderr

    return run


@pytest.fixture
def own_socket():
    """A port that is ours, and that refuses connections until it is made to listen."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound


def test_the_defaults_keep_everything_in_the_data_directory(environment, connect, tmp_path):
    with BareNode(env=environment) as node:
        client = connect(node)
        assert client.get_all_databases() == ["default"]
        assert client.get_database("default").locationUri.startswith(f"file:{tmp_path}/data/")
        table = client.created(iceberg_table("default"))
    with BareNode(env=environment) as node:
        assert connect(node).reread(table) == table


def test_a_config_file_and_what_overrides_it(idle_store, environment, connect, new_db, tmp_path):
    config = tmp_path / "icelatch.ini"
    config.write_text(
        f"# A comment\n[store]\nurl = {idle_store.url}\n\n[warehouse]\nroot = file:{tmp_path}/a\n"
    )
    for name, arguments in {
        "a": [],
        "b": ["--set", f"warehouse.root=file:{tmp_path}/b"],
        "c": ["--warehouse", f"file:{tmp_path}/c"],
    }.items():
        with BareNode(*arguments, "--config", config, env=environment) as node:
            db = new_db(connect(node), name)
        location = idle_store.sql("SELECT DB_LOCATION_URI FROM DBS WHERE NAME = ?", db)
        assert location == [(f"file:{tmp_path}/{name}/{db}.db",)]


def test_the_sample_config_is_accepted(connect, tmp_path):

    arguments = ["--config", ROOT / "etc" / "icelatch.conf"]
    with Icelatch(f"sqlite:{tmp_path}/store.db", tmp_path / "w", arguments=arguments) as node:
        assert connect(node).get_all_databases() == ["default"]


@pytest.mark.parametrize(
    "setting",
    [
        "lock.hold=soon",
        "lock.hold=-1s",
        "lock.timeout=5 parsecs",
        "lock.commit-lease=99999999999999999999d",
        "iceberg.guard=maybe",
        "store.pool-size=0",
        "history.max-count=many",
        "log.level=loud",
        "lock.colour=red",
        "nowhere.key=1",
    ],
)
def test_a_wrong_setting_is_named(failed_start, tmp_path, setting):
    name, value = setting.split("=")
    assert name in failed_start(2, "--set", setting)
    section, key = name.split(".")
    config = tmp_path / "icelatch.ini"
    config.write_text(f"[{section}]\n{key} = {value}\n")
    assert name in failed_start(2, "--config", config)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["surplus"], "usage"),
        (["--set", "no-equals-sign"], "SECTION.KEY=VALUE"),
        (["--config", "no-such.ini"], "no-such.ini"),
        (["--store", "oracle:x"], "sqlite:"),
        (["--listen", "127.0.0.1:99999"], "listen"),
    ],
)
def test_wrong_usage_of_serve(failed_start, arguments, named):
    assert named in failed_start(2, *arguments)


@pytest.mark.parametrize(
    "arguments", [["frobnicate"], ["schema"], ["schema", "frobnicate"]], ids=str
)
def test_wrong_usage(environment, arguments):
    result = run_icelatch(*arguments, env=environment)
    assert result.returncode == 2
    assert result.stderr


def test_a_config_file_that_is_not_ini(failed_start, tmp_path):
    config = tmp_path / "broken.ini"
    config.write_text("this is not a setting\n")
    assert "broken.ini" in failed_start(2, "--config", config)


def test_a_port_in_use(failed_start, own_socket, tmp_path):
    own_socket.listen()
    address = f"127.0.0.1:{own_socket.getsockname()[1]}"
    config = tmp_path / "icelatch.ini"
    config.write_text(f"[server]\nlisten = {address}\n")
    assert address in failed_start(1, "--config", config, listen=())


@pytest.mark.parametrize("scheme", ["mysql", "postgresql", "postgres"])
def test_an_unreachable_database(failed_start, own_socket, scheme):
    port = own_socket.getsockname()[1]
    said = failed_start(1, "--store", f"{scheme}://hive:{PASSWORD}@127.0.0.1:{port}/metastore")
    assert str(port) in said
    assert PASSWORD not in said


def test_a_wrong_password(failed_start, server_store):
    said = failed_start(1, "--store", server_store.url.replace(PASSWORD, "wrong-secret"))
    assert server_store.server.DENIED in said
    assert "wrong-secret" not in said


@pytest.mark.parametrize(
    "url",
    [
        "mysql://hive:{}@127.0.0.1:port/db",
        "mysq://hive:{}@127.0.0.1/db",
        "postgresql://hive:{}@127.0.0.1:port/db",
        "postgresql://hive:{}",
        "postgresql://127.0.0.1/db?password=a&{}=1",
    ],
)
def test_a_wrong_url_does_not_show_its_password(failed_start, url):
    assert PASSWORD not in failed_start(2, "--store", url.format(PASSWORD))


def test_a_database_without_hives_tables(failed_start, database):
    assert "schema init" in failed_start(1, "--store", database.new_store(None).url)


def test_a_file_that_is_not_a_store(failed_start, tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("not a database\n" * 100)
    assert "notes.txt" in failed_start(1, "--store", f"sqlite:{path}")
    assert path.read_text() == "not a database\n" * 100


def test_the_password_is_never_logged(server_store, start_node, connect, new_db):
    node = start_node(server_store.url, {"log.level": "debug"})
    new_db(connect(node))
    node.stop()
    assert server_store.name in node.log
    assert PASSWORD not in node.log


def test_a_refusal_is_logged(node, client, db, iceberg):
    refusal(MetaException, client.altered, pointed(iceberg, 2, 1))
    line = node.wait_for_log(rf"(?m)^(?=.*refused).*{db}\.t.*")[0]
    assert pointer(2) in line


def test_control_characters_are_escaped_in_the_log(idle_store, start_node, connect, new_db):
    node = start_node(idle_store.url, {"log.level": "debug"})
    client = connect(node)
    table = client.created(iceberg_table(new_db(client)))
    odd = "gs://bucket/x\nsecond line\r\x1b[31m"
    client.set_ugi(odd, [])
    with RawConnection(node.port) as raw:
        raw.ask(message(odd))
    refusal(MetaException, client.altered, pointed(table, odd, 1))
    node.wait_for_log("refused.*second line")
    assert not any(text in node.log for text in ("\nsecond line", "\r", "\x1b"))


def test_a_guard_that_only_warns(idle_store, start_node, connect, new_db):
    node = start_node(idle_store.url, {"iceberg.guard": "warn"})
    client = connect(node)
    table = client.created(iceberg_table(new_db(client)))
    table = client.altered(commit_of(table, 1))
    assert "would refuse" not in node.log
    assert pointer_of(client.altered(pointed(table, 2, 0))) == pointer(2)
    node.wait_for_log(rf"(?m)^(?=.*would refuse).*{table.dbName}\.t")

    stale = {"table": pointed(table, 3, 1), "expected": ("metadata_location", pointer(1))}
    assert refusal(MetaException, send_alter, client, "context", **stale).startswith(CONFLICT)


def test_sigterm_answers_a_held_reply_and_ends_idle_connections(
    idle_store, start_node, connect, db_name
):
    node = start_node(idle_store.url, {"lock.hold": "2m"})
    idle = connect(node)
    idle.acquire(lock_on(db_name))
    reply = in_background(connect(node).lock, lock_on(db_name))
    wait_until(lambda: len(idle.locks(db_name)) == 2, "the request to be queued")
    node.process.terminate()
    assert reply.result(PATIENCE).state == LockState.WAITING
    assert node.process.wait(PATIENCE) == 0


def test_a_node_starts_again_on_its_port_with_all_that_it_acknowledged(
    idle_store, start_node, connect, db_name
):
    node = start_node(idle_store.url)
    client = connect(node)
    client.create_database(ttypes.Database(db_name))
    table = client.altered(commit_of(client.created(iceberg_table(db_name)), 1))
    node.kill()
    node.start()
    assert connect(node).reread(table) == table

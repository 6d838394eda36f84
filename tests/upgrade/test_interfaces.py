"""What scripts, monitors and config files that were written for the previous release rely on."""

import re

import pytest

from metastore import ttypes
from support import full_catalog
from support.client import Client, commit_of, iceberg_table, lock_on, pointer, pointer_of
from support.commands import FAILURE, ask, command
from support.full_catalog import departures
from support.http_port import HTTP, fetch
from support.icelatch import Icelatch, run_icelatch
from support.kdc import Kdc
from support.process import ROOT
from support.secure_client import Digest, SecureClient, Ticket
from support.stores import new_sqlite_store
from support.tokens import Token
from upgrade.release import NEW, OLD, SOURCE, lay_out

SETTINGS = HTTP | {"notifications.write": "true", "lock.hold": "5ms"}
NEWER_COMMANDS = [
    "status",
    "audit",
    "policy explain ann read kept.t",
    "table list",
    "table health kept",
    "table rewind kept --to 1h --apply",
    "table undrop kept.gone",
    "table protect kept.t",
    "table unprotect kept.t",
    "table check kept.iceberg --all-refs",
    "table history kept.iceberg --since 1h",
    "table repoint kept.iceberg 1",
    "unlock --transaction 1",
]


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    """One of each, by binary, on a store that the release has filled."""
    folder = tmp_path_factory.mktemp("site")
    url = lay_out(new_sqlite_store(folder, layout=None), OLD).url
    with Icelatch(url, folder, SETTINGS, binary=OLD) as old:
        with Client(old.port) as client:
            full_catalog.fill(client, old)
        with Icelatch(url, folder, SETTINGS, binary=NEW) as new:
            yield {OLD: old, NEW: new}


@pytest.mark.parametrize(
    "binary, server", [(OLD, NEW), (NEW, OLD), (NEW, NEW)], ids=["old-new", "new-old", "new-new"]
)
def test_commands_print_the_same_json(nodes, binary, server):
    expected = full_catalog.read_by_commands(OLD, nodes[OLD])
    assert departures(expected, full_catalog.read_by_commands(binary, nodes[server])) == []
    for arguments in full_catalog.COMMANDS:
        assert command(nodes[server].uri, *arguments, binary=binary)


def test_commands_that_change_things_work_across_releases(nodes):
    replies = []
    for number, (binary, server) in enumerate([(OLD, OLD), (OLD, NEW), (NEW, OLD), (NEW, NEW)]):
        node, db = nodes[server], f"changed{number}"
        with Client(node.port) as client:
            client.create_database(ttypes.Database(db))
            table = client.created(iceberg_table(db, version=10 * number))
            client.altered(commit_of(table, 10 * number + 1))
            lock_id = client.acquire(lock_on(db))
            [lock] = ask(binary, node, "unlock", lock_id, "--force")
            repoint = "table", "repoint", f"{db}.t", pointer_of(table), "--server", node.uri
            result = run_icelatch(*repoint, "--json", binary=binary)
            assert result.returncode == 0, result.stderr
            assert (client.locks(db), pointer_of(client.reread(table))) == ([], pointer_of(table))
        replies.append((set(lock), set(re.findall(r'"(\w+)":', result.stdout))))
    for keys in replies[1:]:
        assert all(map(set.issubset, replies[0], keys))


@pytest.mark.parametrize("words", NEWER_COMMANDS)
def test_an_old_node_is_said_to_lack_a_newer_command(nodes, words):
    message = command(nodes[OLD].uri, *words.split(), status=FAILURE)
    assert "too old" in message and "--server" in message


def test_commands_keep_their_flags():
    def flags(binary, name):
        result = run_icelatch(*name.split(), "--help", binary=binary)
        return set(re.findall(r"^ +(?:-\w, )?(--[\w-]+=?)", result.stdout, re.MULTILINE))

    names = re.findall(r"^  (\w+(?: \w+)?) ", run_icelatch("--help", binary=OLD).stdout, re.M)
    assert len(names) == 10
    for name in names:
        assert {"--help"} < flags(OLD, name) <= flags(NEW, name), name


def test_the_old_sample_config_serves_with_every_default_set(tmp_path):
    sample = (SOURCE / "etc" / "icelatch.conf").read_text()
    config = tmp_path / "icelatch.conf"
    config.write_text(re.sub(r"^;", "", sample, flags=re.MULTILINE))
    url = new_sqlite_store(tmp_path).url
    node = Icelatch(url, tmp_path, arguments=["--config", config])
    with node, Client(node.port) as client:
        assert client.get_all_databases() == ["default"]
        assert "warning" not in node.log.lower()


def test_metrics_keep_their_names_types_and_labels(nodes):
    def series(node):
        with Client(node.port) as client:
            full_catalog.read_objects(client)
        text = fetch(node, "/metrics").text
        samples = re.findall(r"^(\w+)(\S*) ", text, re.MULTILINE)
        labelled = {(name, *re.findall(r'(\w+)="', labels)) for name, labels in samples}
        return labelled | set(re.findall(r"^# TYPE .*", text, re.MULTILINE))

    old = series(nodes[OLD])
    assert len(old) > 20
    assert old - series(nodes[NEW]) == set()


@pytest.mark.parametrize("path", ["/", "/metrics", "/healthz", "/readyz"])
def test_routes_stay(nodes, path):
    old, new = (fetch(nodes[binary], path) for binary in (OLD, NEW))
    assert old.status == new.status == 200
    assert old.getheader("Content-Type") == new.getheader("Content-Type")
    assert not path.endswith("z") or old.text == new.text


def test_every_method_stays():
    def methods(root):
        text = "".join(path.read_text() for path in (root / "thrift").glob("*.thrift"))
        return set(re.findall(r"^ +[\w<>, ]+ (\w+)\((?!1: \w+Exception)", text, re.MULTILINE))

    assert len(methods(SOURCE)) > 150
    assert methods(SOURCE) - methods(ROOT) == set()


def test_the_release_serves_a_store_that_this_build_laid_out(empty_store, tmp_path):
    url = lay_out(empty_store, NEW).url
    assert run_icelatch("schema", "check", "--store", url, binary=OLD).returncode == 0
    with Icelatch(url, tmp_path, SETTINGS, binary=OLD) as old, Client(old.port) as client:
        full_catalog.fill(client, old)
        table = client.created(iceberg_table("default"))
        assert pointer_of(client.altered(commit_of(table, 1))) == pointer(1)
        objects = full_catalog.read_objects(client)
    with Icelatch(url, tmp_path, SETTINGS) as new, Client(new.port) as client:
        assert departures(objects, full_catalog.read_objects(client)) == []


def test_a_backup_of_the_releases_store_is_served_by_it(empty_store, tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    url = lay_out(new_sqlite_store(folder, layout=None), OLD).url
    with Icelatch(url, folder, SETTINGS, binary=OLD) as live, Client(live.port) as client:
        full_catalog.fill(client, live)
        objects, reports = (
            full_catalog.read_objects(client),
            full_catalog.read_by_commands(OLD, live),
        )
        result = run_icelatch("store", "copy", url, empty_store.url)
        assert result.returncode == 0, result.stderr
    with Icelatch(empty_store.url, folder, SETTINGS, binary=OLD) as old, Client(old.port) as client:
        assert full_catalog.read_objects(client) == objects
        assert departures(reports, full_catalog.read_by_commands(OLD, old)) == []
        table = client.created(iceberg_table("default"))
        assert pointer_of(client.altered(commit_of(table, 1))) == pointer(1)


def test_delegation_tokens_hold_across_releases(tmp_path, monkeypatch):
    url = lay_out(new_sqlite_store(tmp_path, layout=None), OLD).url
    with Kdc() as kdc:
        for name, value in kdc.environment.items():
            monkeypatch.setenv(name, value)
        with (
            Icelatch(url, tmp_path, kdc.settings, binary=OLD) as old,
            Icelatch(url, tmp_path, kdc.settings, binary=NEW) as new,
        ):
            for issuer, other in (old, new), (new, old):
                with SecureClient(issuer.port, sasl=Ticket(kdc, "alice")) as client:
                    token = Token.parse(client.get_delegation_token("alice", "yarn"))
                with SecureClient(other.port, sasl=Digest(token)) as client:
                    assert client.known_as().startswith("alice")

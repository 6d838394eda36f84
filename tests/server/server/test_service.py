"""Running as a service: systemd's protocol, reloads, logs, and the files that are installed."""

import json
import os
import re
import signal
import socket
import subprocess
import time
from datetime import datetime

import pytest

from metastore import ttypes
from support import rows
from support.client import PATIENCE, commit_of, iceberg_table, in_background, lock_on, refusal
from support.icelatch import BINARY, Icelatch, run_icelatch
from support.process import ROOT


@pytest.fixture
def config(tmp_path):
    return tmp_path / "icelatch.conf"


@pytest.fixture
def serve(cleanup, tmp_path, config):
    """Starts a node with that text as its configuration file."""

    def start(text="", url=f"sqlite:{tmp_path}/store.db", **options):
        config.write_text(text)
        node = Icelatch(url, tmp_path / "warehouse", arguments=["--config", config], **options)
        return cleanup.enter_context(node)

    return start


@pytest.fixture
def reload(config):
    def send(node, text, answer="reloaded the settings"):
        config.write_text(text)
        node.process.send_signal(signal.SIGHUP)
        return node.wait_for_log(answer)[0]

    return send


def send_stale_commit(client):
    table = client.created(iceberg_table("default"))
    client.altered(commit_of(table, 1))
    return client.altered(commit_of(table, 2))


def test_systemd_is_notified(serve, cleanup):
    manager = cleanup.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    name = f"icelatch-test-{os.getpid()}"
    manager.bind(f"\0{name}")
    manager.settimeout(PATIENCE)
    environment = os.environ | {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": "150000"}
    environment.pop("WATCHDOG_PID", None)
    node = serve(env=environment)
    assert manager.recv(999).decode() == f"READY=1\nSTATUS=Listening on 127.0.0.1:{node.port}"
    assert [manager.recv(999) for _ in range(3)] == [b"WATCHDOG=1"] * 3
    node.process.terminate()
    deadline = time.monotonic() + PATIENCE
    while (message := manager.recv(999)) == b"WATCHDOG=1":
        assert time.monotonic() < deadline
    assert message == b"STOPPING=1"
    assert node.process.wait(PATIENCE) == 0


def test_sighup_reloads_and_keeps_connections(serve, reload, connect):
    node = serve()
    client = connect(node)
    reload(node, "[iceberg]\nguard = warn\n")
    assert "00002" in send_stale_commit(client).parameters["metadata_location"]
    assert "takes a restart" not in node.log


def test_a_wrong_file_leaves_the_old_settings(serve, reload, connect):
    node = serve("[iceberg]\nguard = warn\n")
    wrong = "[iceberg]\nguard = enforce\n[lock]\nhold = soon\n"
    assert "lock.hold" in reload(node, wrong, "the old ones stand: .*\n")
    assert "00002" in send_stale_commit(connect(node)).parameters["metadata_location"]


def test_a_setting_that_takes_a_restart_is_named(serve, reload, connect):
    node = serve("[iceberg]\nguard = warn\n")
    reload(node, "[http]\nlisten = 127.0.0.1:0\n")
    assert "http.listen has changed, but takes a restart" in node.log
    assert "serving HTTP" not in node.log
    assert "has been modified" in refusal(ttypes.MetaException, send_stale_commit, connect(node))


def test_json_logs_have_refusals_and_expiries(serve, connect, idle_store, new_db):
    node = serve("[log]\nformat = json\n", idle_store.url)
    client = connect(node)
    db = new_db(client)
    table = client.created(iceberg_table(db))
    client.altered(commit_of(table, 1))
    refusal(ttypes.MetaException, client.altered, commit_of(table, 2))
    rows.silence(idle_store, client.acquire(lock_on(db, user='a"\nb')), rows.DAY)
    client.release(client.acquire(lock_on(db)))
    node.stop()
    entries = [json.loads(line) for line in node.log.splitlines()]
    for entry in entries:
        assert set(entry) == {"time", "level", "message"}
        assert datetime.strptime(entry["time"], "%Y-%m-%dT%H:%M:%S.%f%z").tzinfo
    messages = [entry["message"] for entry in entries if f"{db}.t" in entry["message"]]
    assert any("refused" in message for message in messages), messages
    assert any('a"' in message for message in messages), messages


def test_a_slow_call_gets_a_line(serve, connect, server_store, proxy):
    node = serve("[log]\nslow-call = 50ms\n", server_store.url_through(proxy.port))
    client = connect(node)
    client.set_ugi("carol", [])
    trap = proxy.set_trap("delay", at="DBS")
    reply = in_background(client.get_database, "default")
    assert trap.sprung.wait(PATIENCE)
    time.sleep(0.06)
    trap.released.set()
    reply.result(PATIENCE)
    line = node.wait_for_log(r"slow call: get_database from 127\S+ \(carol\) took (\d+) ms")
    assert int(line[1]) >= 60


def complete(line, folder):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _icelatch "$1"'
    command = ["bash", "-c", script + '; echo "${COMPREPLY[@]}"', "bash"]
    command += [ROOT / "etc/icelatch.bash", BINARY.resolve(), *line.split(" ")]
    return set(subprocess.check_output(command, cwd=folder, text=True, timeout=PATIENCE).split())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", "serve config schema store status audit policy locks unlock table"),
        ("s", "serve schema status store"),
        ("table ", "list show check health history repoint rewind undrop protect unprotect"),
        ("config ", "show"),
        ("config show --ch", "--changed"),
        ("schema ", "init check utf8"),
        ("policy ", "explain"),
        ("policy explain ann w", "write"),
        ("policy explain ann read sales --po", "--policy"),
        ("serve --ht", "--http"),
        ("unlock 7 --fo", "--force"),
        ("table history --j", "--json"),
        ("table rewind sales --ap", "--apply"),
        ("table rewind sales --to ", ""),
        ("table list --dr", "--dropped"),
        ("audit --si", "--since"),
        ("status --j", "--json"),
        ("schema init --layout ", "2.3 3.1 4.0"),
        ("serve --config ice", "icelatch.conf"),
        ("nonsense --x", ""),
    ],
)
def test_bash_completion(line, words, config):
    config.touch()
    assert complete(line, config.parent) == set(words.split())


def test_the_sample_has_every_setting_at_its_default():
    source = (ROOT / "src/config/settings.c").read_text()
    declared = dict(re.findall(r'SETTING\("(\S+)",\s+[\w.]+,\s+\w+(?:,\s+"([^"]*)")?', source))
    sample = {}
    for part in (ROOT / "etc/icelatch.conf").read_text().split("\n[")[1:]:
        for key, value in re.findall(r"^;(\S+) = ?(.*)", part, re.MULTILINE):
            sample[f"{part.partition(']')[0]}.{key}"] = value
    assert len(declared) == source.count('SETTING("')
    assert sample == declared


def test_the_manual_has_every_command():
    commands = re.findall(r"^  ([a-z]+(?: \w+)?)  ", run_icelatch("--help").stdout, re.MULTILINE)
    manual = (ROOT / "docs/icelatch.1").read_text()
    assert {"serve", "table repoint"} <= set(commands)
    for command in commands:
        assert re.search(rf'^\.TP\n\.B[RI]? "?{command}\b', manual, re.MULTILINE), command

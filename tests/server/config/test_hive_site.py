"""--hive-site, and the other places that a password comes from."""

import os
import subprocess
import tempfile

import pytest

from metastore import ttypes
from support.client import external_table, lock_on, refusal
from support.icelatch import BINARY, Icelatch, run_icelatch
from support.process import free_port, wait_until
from support.stores import PASSWORD, USER

JDO = "javax.jdo.option.Connection"
ROOT_KEY = "hive.metastore.warehouse.dir"
FAMILIES = ["hive.metastore.", "metastore."]


class SiteNode(Icelatch):
    """A node with no flags but those given, so that the file decides."""

    def __init__(self, *arguments):
        self.killed = False
        self.log_file = tempfile.TemporaryFile("ab+")  # noqa: SIM115 - read after the node ends
        self.process = subprocess.Popen([BINARY, "serve", *arguments], stderr=self.log_file)
        self.port = int(self.wait_for_log(r"listening on \S+:(\d+)")[1])


def entry(name, value, more=""):
    return f"<property>\n<name>{name}</name>\n<value>{value}</value>{more}\n</property>\n"


def document(body):
    return f'<?xml version="1.0"?>\n<configuration>\n{body}</configuration>\n'


@pytest.fixture
def site(tmp_path, mysql_store):
    """Writes a file that reaches the store, followed by the given entries."""

    def write(body="", encode=str.encode, password=PASSWORD, query=""):
        url = f"jdbc:mysql://127.0.0.1:{mysql_store.server.port}/{mysql_store.name}{query}"
        usual = {JDO + "URL": url, JDO + "UserName": USER, JDO + "Password": password}
        usual |= {"hive.metastore.port": 0, ROOT_KEY: "gs://usual/root"}
        path = tmp_path / "hive-site.xml"
        path.write_bytes(encode(document("".join(entry(*each) for each in usual.items()) + body)))
        return path

    return write


@pytest.fixture
def serve(cleanup):
    return lambda path, *more: cleanup.enter_context(SiteNode("--hive-site", path, *more))


@pytest.fixture
def root_of(connect, new_db):
    def find(node):
        client = connect(node)
        return client.get_database(new_db(client)).locationUri.rpartition("/")[0]

    return find


FORMS = {
    "comment": entry(ROOT_KEY, "gs://b/<!-- x -->w") + f"<!-- {entry(ROOT_KEY, 'gs://no')} -->",
    "entities": entry(ROOT_KEY, "gs:&#47;&#x2f;b/w"),
    "cdata": entry(ROOT_KEY, "<![CDATA[gs://b/w]]>"),
    "padding": entry(f"\n  {ROOT_KEY} ", "\n\t gs://b/w\n  "),
    "variable": entry(ROOT_KEY, "${base}/w") + entry("base", "gs://${x}") + entry("x", "b"),
    "environment": entry(ROOT_KEY, "gs://${env.SITE_BUCKET}/${env.SITE_UNSET:-w}"),
    "repeated": entry(ROOT_KEY, "gs://no") + entry(ROOT_KEY, "gs://b/w"),
    "final": entry(ROOT_KEY, "gs://b/w", "<final>true</final>") + entry(ROOT_KEY, "gs://no"),
    "empty": entry(ROOT_KEY, "gs://b/w") + entry(ROOT_KEY, ""),
    "newer name": entry("metastore.warehouse.dir", "gs://b/w") + entry(ROOT_KEY, "gs://no"),
    "default file system": entry(ROOT_KEY, "/w") + entry("fs.defaultFS", "gs://b"),
    "file system with slash": entry(ROOT_KEY, "/w") + entry("fs.defaultFS", "gs://b/"),
}
ENCODINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank first line": lambda text: f"\n{text}".encode(),
    "utf-16": lambda text: text.encode("utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
def test_forms(site, serve, root_of, monkeypatch, form):
    monkeypatch.setenv("SITE_BUCKET", "b")
    assert root_of(serve(site(FORMS[form]))) == "gs://b/w"


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_encodings(site, serve, root_of, encoding):
    assert root_of(serve(site(FORMS["padding"], ENCODINGS[encoding]))) == "gs://b/w"


def test_include(site, serve, root_of, tmp_path):
    (tmp_path / "more.xml").write_text(document(entry(ROOT_KEY, "gs://b/w")))
    include = '<xi:include xmlns:xi="http://www.w3.org/2001/XInclude" href="more.xml"/>'
    assert root_of(serve(site(include))) == "gs://b/w"


@pytest.mark.parametrize("family", FAMILIES)
def test_external_folder(site, serve, connect, new_db, family):
    client = connect(serve(site(entry(family + "warehouse.external.dir", "gs://b/outside"))))
    table = client.created(external_table(new_db(client)))
    assert table.sd.location.startswith("gs://b/outside/")


def test_flags_override_the_file(site, serve, root_of):
    assert root_of(serve(site(), "--warehouse", "gs://flag/w")) == "gs://flag/w"


@pytest.mark.parametrize(
    ("port_key", "timeout_key"),
    [
        ("hive.metastore.port", "hive.txn.timeout"),
        ("metastore.thrift.port", "metastore.txn.timeout"),
    ],
)
def test_port_and_lock_timeout(site, serve, connect, db_name, port_key, timeout_key):
    port = free_port()
    path = site(entry(port_key, port) + entry(timeout_key, "200ms"))
    node = serve(path, "--set", "server.janitor-interval=20ms")
    assert node.port == port
    client = connect(node)
    lock_id = client.acquire(lock_on(db_name))
    wait_until(lambda: not client.locks(db_name), "the lock to time out")
    refusal(ttypes.NoSuchLockException, client.beat, lock_id)


def test_warnings(site, serve):
    ignored = ["hive.metastore.event.listeners", "metastore.try.direct.sql"]
    quiet = ["hive.execution.engine", "hive.metastore.sasl.enabled", "metastore.use.SSL"]
    log = serve(site("".join(entry(key, "false") for key in ignored + quiet))).log
    assert [key for key in ignored if f"{key} is not honoured" in log] == ignored
    assert [key for key in quiet if key in log] == []


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sasl.enabled", "true"),
        ("use.SSL", " TRUE "),
        ("authentication", "KERBEROS"),
        ("authentication", "LDAP"),
        ("pre.event.listeners", "a.Listener"),
    ],
)
def test_unenforced_security_is_refused(site, family, key, value):
    result = run_icelatch("serve", "--hive-site", site(entry(family + key, value)))
    assert result.returncode == 2
    assert f": {family}{key} asks for" in result.stderr


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (entry("a", "b & c"), "line "),
        (entry(ROOT_KEY, "${nothing}/w"), ROOT_KEY),
        (entry(ROOT_KEY, "${a}") + entry("a", "${a}"), ROOT_KEY),
        (entry("metastore.thrift.port", "many"), "metastore.thrift.port"),
        (entry("hive.txn.timeout", "soon"), "hive.txn.timeout"),
        (entry(JDO + "URL", f"jdbc:oracle://127.0.0.1/m?password={PASSWORD}"), "or postgresql"),
    ],
)
def test_bad_files_name_the_cause(site, body, words):
    result = run_icelatch("serve", "--hive-site", site(body))
    assert result.returncode == 2
    assert words in result.stderr
    assert PASSWORD not in result.stderr


@pytest.mark.parametrize("source", ["site", "url", "variable", "file"])
@pytest.mark.parametrize("password", [PASSWORD, "mistaken-secret"])
def test_password_sources(site, tmp_path, source, password):
    """Each source overrides the weaker ones, which hold a wrong password."""
    query = f"?useSSL=false&amp;password={password}" if source == "url" else ""
    path = site(password=password if source == "site" else "weaker-secret", query=query)
    variable = {"variable": password, "file": "weaker-secret"}.get(source, "")
    (tmp_path / "secret").write_text(password + "\r\n")
    more = ["--set", f"store.password-file={tmp_path}/secret"] if source == "file" else []
    result = run_icelatch(
        *("schema", "check", "--hive-site", path, "--set", "log.level=debug", *more),
        env=os.environ | {"ICELATCH_STORE_PASSWORD": variable},
    )
    output = result.stdout + result.stderr
    assert ("Access denied" in output) == (password != PASSWORD), output
    assert (result.returncode == 0) == (password == PASSWORD), output
    assert password not in output


def test_server_does_not_log_the_password(site, serve):
    assert PASSWORD not in serve(site(), "--set", "log.level=debug").log


def test_missing_password_file_is_named(site, tmp_path):
    setting = f"store.password-file={tmp_path}/absent"
    result = run_icelatch("schema", "check", "--hive-site", site(), "--set", setting)
    assert result.returncode == 2
    assert "store.password-file" in result.stderr

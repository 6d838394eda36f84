"""SIGHUP tries new settings before it takes them."""

import pytest

from metastore import ttypes
from support.certificates import ELLIPTIC, Authority
from support.client import iceberg_table
from support.endpoint import Endpoint, as_empty_bucket
from support.icelatch import Icelatch
from support.process import free_port
from support.secure_client import tls_context
from support.stores import PASSWORD, USER
from support.upstream import call_unserved

ACCOUNT = {"store.user": USER, "store.password": PASSWORD}


@pytest.fixture
def serve(cleanup, tmp_path):
    """Starts a node, whose `change` reloads it with some of these settings replaced."""
    config = tmp_path / "icelatch.conf"

    def write(settings):
        entries = ((*key.split("."), value) for key, value in settings.items())
        config.write_text("".join("[{}]\n{} = {}\n".format(*entry) for entry in entries))

    def start(url, settings, warehouse=tmp_path / "warehouse"):
        write(settings)
        node = cleanup.enter_context(Icelatch(url, warehouse, arguments=["--config", config]))
        node.change = lambda changes: write(settings | changes) or node.reload()
        return node

    return start


@pytest.fixture
def url(server_store, proxy):
    return server_store.url_through(proxy.port, account="")


@pytest.fixture
def new_user(server_store, db_name):
    def create(privileges):
        server_store.new_user(db_name, privileges, "second")
        return {"store.user": db_name, "store.password": "second"}

    return create


def assert_refused(node, outcome, cause):
    assert "were not reloaded" in outcome and cause in outcome, outcome
    assert "reloaded the settings" not in node.log


def test_slips_in_the_store_settings(
    serve, url, database, proxy, new_user, connect, new_db, tmp_path
):
    node = serve(url, ACCOUNT)
    (tmp_path / "password").write_text("mistyped\n")
    for changes, cause in (
        ({"store.password": "mistyped"}, database.DENIED),
        ({"store.password-file": tmp_path / "password"}, database.DENIED),
        ({"store.user": "nobody"}, database.DENIED),
        ({"store.tls": "required"}, "store.*"),
        ({"store.tls": "verify-ca", "store.tls-ca": tmp_path / "missing"}, "store.*"),
        (new_user("SELECT"), "may not read and write"),
    ):
        assert_refused(node, node.change(changes | {"log.level": "debug"}), cause)
    proxy.cut_all()
    client = connect(node)
    client.create_table(iceberg_table(new_db(client)))
    assert " debug " not in node.log and "mistyped" not in node.log


def test_a_new_account_that_works_is_used(serve, url, database, new_user, connect, new_db):
    node = serve(url, ACCOUNT)
    account = new_user("SELECT, INSERT, UPDATE, DELETE")
    assert "reloaded the settings" in node.change(account)
    new_db(connect(node))
    assert account["store.user"] in database.connected_users()


def test_an_outage_blocks_only_changes_to_the_store(serve, url, connect, monkeypatch):
    node = serve(url, ACCOUNT)
    with monkeypatch.context() as patch:
        patch.setattr("support.proxy.Link.admit", lambda *_: False)
        assert_refused(node, node.change({"store.password": "untried"}), "store.*")
        assert "reloaded the settings" in node.change({"log.level": "debug"})
    assert "default" in connect(node).get_all_databases()
    node.wait_for_log("debug +get_all_databases")


def test_a_refused_reload_keeps_the_certificates(serve, url, database, tmp_path, connect_securely):
    old, new = (Authority(tmp_path, name, ELLIPTIC) for name in ("old", "new"))
    node = serve(url, ACCOUNT | old.server_settings("first"))
    changes = new.server_settings("second") | {"store.password": "mistyped"}
    assert_refused(node, node.change(changes), database.DENIED)
    assert "default" in connect_securely(node, tls=tls_context(old)).get_all_databases()


def test_a_root_that_is_a_file(serve, sqlite_store, tmp_path):
    node = serve(sqlite_store.url, {})
    (tmp_path / "notes").write_text("no folder")
    assert_refused(
        node, node.change({"warehouse.other-roots": f"file:{tmp_path}/notes"}), "is a file"
    )


@pytest.mark.parametrize(
    "limit", ["message-size", "request-memory", "reply-memory", "nesting", "elements"]
)
def test_a_limit_that_no_call_could_meet(serve, sqlite_store, connect, new_db, limit):
    node = serve(sqlite_store.url, {})
    assert_refused(node, node.change({f"limits.{limit}": 2}), f"limits.{limit}")
    client = connect(node)
    client.create_table(iceberg_table(new_db(client)))


def test_a_slip_in_the_upstream(serve, sqlite_store, stock, connect):
    node = serve(sqlite_store.url, {"upstream.url": stock.url})
    nowhere = {"upstream.url": f"thrift://127.0.0.1:{free_port()}"}
    assert_refused(node, node.change(nowhere), "upstream.*")
    assert call_unserved(connect(node), "open_txns") is None
    stock.stop()
    assert "reloaded the settings" in node.change(nowhere)


def test_a_slip_in_the_storage_settings(serve, cleanup, connect, tmp_path):
    def check_key(request):
        if "Credential=right/" in request.headers["Authorization"]:
            as_empty_bucket(request)
        else:
            request.reply(403)

    endpoint = cleanup.enter_context(Endpoint())
    endpoint.answer = check_key
    settings = {"s3.endpoint": endpoint.url, "s3.access-key": "right", "s3.secret-key": "secret"}
    node = serve(f"sqlite:{tmp_path}/store.db", settings, "s3://bucket/warehouse")
    for changes in ({"s3.access-key": "wrong"}, {"s3.endpoint": "127.0.0.1"}):
        assert_refused(node, node.change(changes), "s3://bucket/warehouse")
    connect(node).create_database(ttypes.Database("kept"))
    assert "reloaded the settings" in node.change({"s3.secret-key": "rotated"})

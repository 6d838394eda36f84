"""Fixtures for the black-box tests. Most tests share a store and two nodes, and own a database.

ICELATCH_TEST_LAYOUT picks the layout of Hive's tables in the shared stores.
"""

import contextlib
import functools
import itertools
import os

import pytest

from metastore import ttypes
from support.client import Client, Metadata, iceberg_table, send_alter
from support.icelatch import Icelatch
from support.kdc import Kdc
from support.postgres import NO_DISK_WAITS, Postgres
from support.proxy import DatabaseProxy
from support.secure_client import SecureClient, Ticket
from support.stores import MariaDb, new_sqlite_store, takes_batches
from support.upstream import MockUpstream

# Too long to run out by themselves: tests age rows by SQL instead.
SETTINGS = {
    "lock.commit-lease": "10m",
    "lock.timeout": "60m",
    "lock.hold": "5ms",
    "history.max-age": "30d",
    "server.janitor-interval": "60m",
}

# The fixture for each kind of server.
SERVERS = {"mysql": "mariadb", "postgres": "postgres"}
STORES = ["sqlite", *SERVERS]

database_numbers = itertools.count(1)
folder_numbers = itertools.count(1)


@pytest.fixture(scope="session")
def layout():
    return os.environ.get("ICELATCH_TEST_LAYOUT", "4.0")


@pytest.fixture(scope="session")
def mariadb():
    speed = ["--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=0"]
    # An odd time zone shows up any clock that is not read as epoch time.
    with MariaDb(*speed, "--loose-skip-ssl", "--default-time-zone=+05:30") as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    with Postgres(*NO_DISK_WAITS, "timezone=Asia/Kolkata") as server:
        yield server


@pytest.fixture(scope="session", params=SERVERS)
def database(request):
    """Each database server."""
    return request.getfixturevalue(SERVERS[request.param])


@pytest.fixture(scope="session", params=STORES)
def new_store(request, layout, tmp_path_factory):
    """Makes stores of one kind. Every test that depends on it runs on every kind."""

    def make(layout=layout):
        if request.param in SERVERS:
            return request.getfixturevalue(SERVERS[request.param]).new_store(layout)
        return new_sqlite_store(tmp_path_factory.mktemp("store"), layout)

    return make


@pytest.fixture(scope="session")
def store(new_store):
    return new_store()


@pytest.fixture(scope="session")
def idle_store(new_store):
    """A store with no node on it, for tests that start one with settings of their own."""
    return new_store()


@pytest.fixture(scope="session")
def mysql_store(mariadb, layout):
    return mariadb.new_store(layout)


@pytest.fixture(scope="session")
def postgres_store(postgres, layout):
    return postgres.new_store(layout)


@pytest.fixture(scope="session")
def server_store(request, database):
    """Like idle_store, for what only a database server can do."""
    return request.getfixturevalue(f"{database.kind}_store")


@pytest.fixture(scope="session")
def batching_store(server_store):
    """The same, on a server that takes several statements in one round trip."""
    if not takes_batches(server_store):
        pytest.skip("only MariaDB 10 is sent blocks")
    return server_store


@pytest.fixture(scope="session")
def sqlite_store(layout, tmp_path_factory):
    """Like idle_store, for what does not depend on the database."""
    return new_sqlite_store(tmp_path_factory.mktemp("store"), layout)


@pytest.fixture(scope="session")
def kdc():
    """This process, and each that it starts, finds it through the environment."""
    with Kdc() as started, pytest.MonkeyPatch.context() as patch:
        for name, value in started.environment.items():
            if name.startswith("KRB5"):
                patch.setenv(name, value)
        yield started


@pytest.fixture(scope="session")
def node(store, tmp_path_factory):
    """Answers a waiting lock at once, and its janitor is always about."""
    settings = SETTINGS | {"server.janitor-interval": "50ms"}
    with Icelatch(store.url, tmp_path_factory.mktemp("warehouse"), settings) as started:
        yield started


@pytest.fixture(scope="session")
def patient_node(store, node):
    """A second node on the store, which holds replies for longer than a client waits."""
    with Icelatch(store.url, node.warehouse, SETTINGS | {"lock.hold": "2m"}) as started:
        yield started


@pytest.fixture(autouse=True)
def own_metadata_folder(monkeypatch):
    monkeypatch.setattr(Metadata, "folder", f"gs://bucket/t/{next(folder_numbers)}/metadata")


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start_node(cleanup, tmp_path):
    """Starts a node that lasts for this test."""

    def start(url, settings=None):
        started = Icelatch(url, tmp_path / "warehouse", SETTINGS | (settings or {}))
        return cleanup.enter_context(started)

    return start


@pytest.fixture
def connect(cleanup):
    return lambda node, **options: cleanup.enter_context(Client(node.port, **options))


@pytest.fixture
def connect_securely(cleanup):
    return lambda node, **options: cleanup.enter_context(SecureClient(node.port, **options))


@pytest.fixture
def sign_in(kdc, connect_securely):
    """Connects with that principal's ticket."""

    def connect_as(node, principal="alice", tls=None, **options):
        return connect_securely(node, tls=tls, sasl=Ticket(kdc, principal, **options))

    return connect_as


@pytest.fixture
def stock(cleanup):
    """An upstream that gives an empty reply to every call."""
    mock = MockUpstream()
    cleanup.callback(mock.stop)
    return mock


@pytest.fixture
def proxy(cleanup, database):
    return cleanup.enter_context(DatabaseProxy(database))


@pytest.fixture
def client(node, connect):
    return connect(node)


@pytest.fixture
def db_name():
    """A name that no database has, and that no other test's name begins with."""
    return f"db{next(database_numbers):05}"


@pytest.fixture
def new_db(db_name):
    """Creates this test's database through the given client."""

    def create(client, suffix=""):
        client.create_database(ttypes.Database(db_name + suffix))
        return db_name + suffix

    return create


@pytest.fixture
def db(client, new_db):
    return new_db(client)


@pytest.fixture
def iceberg(client, db):
    """The Iceberg table `t` at version 0, as stored."""
    return client.created(iceberg_table(db))


@pytest.fixture(params=["plain", "cascade", "context", "req"])
def alter(request, client):
    """Each form of alter_table."""
    return functools.partial(send_alter, client, request.param)


@pytest.fixture(params=["context", "req", "req-fields"])
def alter_with(request, client):
    """Each form of alter_table that carries a context or an expected value."""
    return functools.partial(send_alter, client, request.param)

"""One HiveServer2 of each release, each on a node of its own that has no upstream.

With ICELATCH_TEST_STOCK set, Hive's own metastore takes the node's place. That shows whether what
the tests expect is what stock does.
"""

import itertools
import os

import pytest

from support.hiveserver import (
    WITH_TEZ,
    WITH_TRANSACTIONS,
    WITHOUT_TRANSACTIONS,
    HiveServer,
    MatchingStockHms,
)
from support.icelatch import Icelatch
from support.tools import HIVE_LAYOUTS

NUMBERS = itertools.count(1)
SETTINGS = {"lock.timeout": "15s", "server.janitor-interval": "1s"}
STOCK_SETTINGS = {"hive.metastore.event.db.notification.api.auth": "false"}
# The first two make its heartbeats, and its looks for scheduled queries, frequent.
SITE = WITH_TRANSACTIONS | {
    "hive.txn.timeout": "2s",
    "hive.scheduled.queries.executor.idle.sleep.time": "2s",
    "hive.lock.sleep.between.retries": "1s",
}


class Deployment:
    """Starts a release when a test first asks for it, and again after one has killed it."""

    def __init__(self, version, sql_server, warehouse):
        self.version = version
        self.store = sql_server.new_store(HIVE_LAYOUTS[version])
        if os.environ.get("ICELATCH_TEST_STOCK"):
            self.metastore = MatchingStockHms(version, self.store, warehouse, STOCK_SETTINGS)
        else:
            self.metastore = Icelatch(self.store.url, warehouse, SETTINGS)
        self.started = None

    @property
    def server(self):
        if self.started is None:
            site = SITE | (WITH_TEZ if self.version == "4.0.1" else {})
            self.started = HiveServer(self.version, self.metastore, site)
        return self.started

    def kill_server(self):
        if self.started is not None:
            self.started.kill()
        self.started = None


@pytest.fixture(scope="session")
def deployments(sql_server, tmp_path_factory):
    made = {}

    def deploy(version):
        if version not in made:
            made[version] = Deployment(version, sql_server, tmp_path_factory.mktemp("warehouse"))
        return made[version]

    yield deploy
    for each in made.values():
        with each.metastore:
            each.kill_server()


@pytest.fixture(params=["3.1.3", "4.0.1"])
def version(request):
    return request.param


@pytest.fixture
def deployment(deployments, version):
    return deployments(version)


@pytest.fixture
def mode():
    """What the test's sessions set. A module or a test replaces it."""
    return WITHOUT_TRANSACTIONS | {"hive.execution.engine": "mr"}


@pytest.fixture
def db():
    return f"hive{next(NUMBERS)}"


@pytest.fixture
def sql(deployment, mode, db):
    """A session in a new database. The test must leave no lock, and no error in Hive's log."""
    server = deployment.server
    with server.session(mode) as session:
        session(f"CREATE DATABASE {db}", f"USE {db}")
        yield session
    assert server.new_metastore_errors() == []
    assert deployment.store.sql("SELECT HL_TABLE FROM HIVE_LOCKS WHERE HL_DB = ?", db) == []

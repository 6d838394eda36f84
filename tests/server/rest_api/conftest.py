"""Most tests here share a store, and a node with both doors on it."""

import pytest

from support.http_port import HTTP
from support.icelatch import Icelatch, run_icelatch
from support.rest import REST, Rest, rest_port

SETTINGS = {"lock.commit-lease": "10m", "lock.timeout": "60m", "server.janitor-interval": "60m"}


@pytest.fixture(scope="session")
def rest_store(new_store):
    return new_store()


@pytest.fixture(scope="session")
def rest_node(rest_store, tmp_path_factory):
    settings = SETTINGS | REST | HTTP | {"notifications.write": "true"}
    with Icelatch(rest_store.url, tmp_path_factory.mktemp("warehouse"), settings) as started:
        yield started


@pytest.fixture
def connect_rest(cleanup):
    return lambda node, **options: cleanup.enter_context(Rest(rest_port(node), **options))


@pytest.fixture
def rest(rest_node, connect_rest):
    return connect_rest(rest_node)


@pytest.fixture
def thrift(rest_node, connect):
    """The other door of the same node."""
    return connect(rest_node)


@pytest.fixture
def namespace(rest, db_name):
    return rest.create_namespace(db_name)


@pytest.fixture
def start_door(start_node, sqlite_store):
    """Starts a node with a REST door, for what does not depend on the database."""
    return lambda settings: start_node(sqlite_store.url, REST | settings)


@pytest.fixture
def start_door_from_file(cleanup, sqlite_store, tmp_path):
    """Returns a node, and the file of settings that it reads again on SIGHUP."""

    def start(text, settings=None):
        path = tmp_path / "icelatch.conf"
        path.write_text(text)
        node = Icelatch(sqlite_store.url, tmp_path, REST | (settings or {}), ["--config", path])
        return cleanup.enter_context(node), path

    return start


@pytest.fixture
def failure_to_start(sqlite_store, tmp_path):
    def fail(settings):
        arguments = ["--store", sqlite_store.url, "--warehouse", tmp_path]
        for key, value in ({"server.listen": "127.0.0.1:0"} | REST | settings).items():
            arguments += ["--set", f"{key}={value}"]
        result = run_icelatch("serve", *arguments)
        assert result.returncode == 2, result.stderr
        return result.stderr

    return fail

"""Most tests here share a store, and a node with both doors on it."""

import pytest

from support.http_port import HTTP
from support.icelatch import Icelatch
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

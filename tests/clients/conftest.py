"""A node for each client, and PyIceberg to read what that wrote."""

import pytest
from pyiceberg.catalog.hive import HiveCatalog

from support.icelatch import Icelatch
from support.stores import new_sqlite_store


@pytest.fixture(scope="module")
def node(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lake")
    with Icelatch(new_sqlite_store(folder).url, folder / "warehouse") as started:
        yield started
        print(started.log)


@pytest.fixture
def pyiceberg(node):
    return HiveCatalog("icelatch", uri=node.uri)

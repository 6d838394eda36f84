"""Ten times the request costs about ten times the work. The work is counted, not timed: the texts
that the node compares, and the rows that the database reads."""

import os
import sys

import pytest

from support.icelatch import Icelatch
from support.large_requests import LARGE_REQUESTS
from support.postgres import quiet_server
from support.preload import preloading

SIZES = (200, 2000)
# Work that grew with the square of the size would be 100 times as much.
MOST_GROWTH = 20
# Less than this for each element is not worth comparing.
LITTLE = 3


@pytest.fixture(scope="module", params=["mysql", "postgres"])
def store(request):
    """Older layouts cannot list so many analyzed columns in a partition's parameters."""
    with quiet_server(request.param) as server:
        yield server.new_store("4.0")


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    path = tmp_path_factory.mktemp("comparisons") / "count"
    path.write_bytes(bytes(8))
    return path


@pytest.fixture(scope="module")
def node(store, counter):
    environment = os.environ | preloading("comparisons") | {"COMPARISONS_FILE": str(counter)}
    settings = {"lock.hold": "5ms", "server.janitor-interval": "60m"}
    with Icelatch(store.url, "gs://bucket", settings, env=environment) as started:
        yield started


@pytest.mark.parametrize("prepare", LARGE_REQUESTS.values())
def test_growth(client, store, counter, new_db, prepare):
    def work_so_far():
        return int.from_bytes(counter.read_bytes(), sys.byteorder), store.all_rows_read()

    def cost(size):
        call = prepare(client, new_db(client, f"_{size}"), size)
        before = work_so_far()
        call()
        return [after - earlier for earlier, after in zip(before, work_so_far(), strict=True)]

    costs = [cost(size) for size in SIZES]
    assert sum(costs[1]) > 0
    for small, large in zip(*costs, strict=True):
        assert large <= max(small * MOST_GROWTH, SIZES[1] * LITTLE)

"""No call harms another table's files, and a killed node is healed, on real S3 and HDFS servers."""

import pytest

from support.file_cases import HealingCases, OwnershipCases, RaceCases
from support.hdfs import Hdfs
from support.lake import Lake
from support.seaweed import Seaweed
from support.stores import new_sqlite_store


@pytest.fixture(scope="module", params=[Seaweed, Hdfs], ids=["s3", "hdfs"])
def storage(request):
    with request.param() as server:
        yield server


@pytest.fixture(params=["sqlite", "server"])
def lake(request, storage, sql_server, tmp_path):
    store = sql_server.new_store() if request.param == "server" else new_sqlite_store(tmp_path)
    with Lake(storage, store, tmp_path) as made:
        yield made


class TestOwnership(OwnershipCases):
    pass


class TestRaces(RaceCases):
    pass


class TestHealing(HealingCases):
    def stride(self, lake):
        """A server's statements are steps too, and each of those is tried on local disk."""
        return 4 if lake.store.kind != "sqlite" else 1

import pytest

from support.stores import MariaDb, new_sqlite_store

pytest.register_assert_rewrite("upgrade")


@pytest.fixture(scope="session")
def mariadb():
    speed = ["--innodb-flush-log-at-trx-commit=2", "--innodb-file-per-table=0"]
    with MariaDb(*speed, "--loose-skip-ssl") as server:
        yield server


@pytest.fixture(params=["sqlite", "mysql"])
def empty_store(request, tmp_path):
    if request.param == "sqlite":
        return new_sqlite_store(tmp_path, layout=None)
    return request.getfixturevalue("mariadb").new_store(layout=None)

"""Run the C test programs, giving the store's tests each database server as well as SQLite."""

import os
import subprocess
from pathlib import Path

import pytest

from support.icelatch import BINARY
from support.postgres import NO_DISK_WAITS, Postgres
from support.stores import MariaDb

PROGRAMS = sorted(source.stem for source in Path(__file__).parent.glob("test_*.c"))


def run(program, **variables):
    result = subprocess.run(
        [BINARY.parent / "tests" / "unit" / program, "--tap"],
        env=os.environ | variables,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize("program", PROGRAMS)
def test_program(program):
    assert "\nok 1 " in run(program)


@pytest.fixture(scope="module", params=["mysql", "postgres"])
def server(request):
    with MariaDb() if request.param == "mysql" else Postgres(*NO_DISK_WAITS) as started:
        yield started


@pytest.mark.parametrize("layout", ["2.3", "3.1", "4.0"])
def test_store_on_a_server(server, layout):
    url = server.new_store(None).url
    assert "\nok 1 " in run("test_store", ICELATCH_TEST_STORE=url, ICELATCH_TEST_LAYOUT=layout)


def test_unit_of_work_on_a_server(server):
    assert "\nok 4 " in run("test_unit", ICELATCH_TEST_STORE=server.new_store(None).url)


def test_write_queue_on_a_server(server):
    output = run("test_write_queue", ICELATCH_TEST_STORE=server.new_store(None).url)
    assert "\nok 7 " in output
    assert "SKIP" not in output

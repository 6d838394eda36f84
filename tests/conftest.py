"""Which tests a run takes. With ICELATCH_TEST_ONE_STORE, a test for several stores runs on one."""

import os
import zlib
from collections import defaultdict

import pytest

# Cases that several test modules share get pytest's detailed assertions too.
pytest.register_assert_rewrite("support.file_cases", "support.rest_lake")

STORE_FIXTURES = {"new_store", "database", "lake"}


def case_of(item):
    """The same for tests that differ only in their store."""
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    test, _, case = item.nodeid.partition("[")
    for name in STORE_FIXTURES & parameters.keys():
        case = case.replace(parameters[name], "", 1)
    return f"{test} {case}"


def pytest_collection_modifyitems(config, items):
    if "ICELATCH_TEST_ONE_STORE" not in os.environ:
        return
    twins = defaultdict(list)
    for item in items:
        twins[case_of(item)].append(item)
    chosen = {each[zlib.crc32(case.encode()) % len(each)] for case, each in twins.items()}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]

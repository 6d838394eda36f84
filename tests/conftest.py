"""Which tests a run takes.

With ICELATCH_TEST_ONE_STORE, a test for several stores runs on one. With ICELATCH_TEST_HALF,
0 or 1, only that half of the server tests runs.
"""

import gc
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


def on_one_store(items):
    twins = defaultdict(list)
    for item in items:
        twins[case_of(item)].append(item)
    return {each[zlib.crc32(case.encode()) % len(each)] for case, each in twins.items()}


def is_in_half(item, half):
    # Not the lowest bit, which chooses between two stores.
    bit = zlib.crc32(case_of(item).encode()) >> 8 & 1
    return bit == half or not item.nodeid.startswith("tests/server/")


def pytest_collection_modifyitems(config, items):
    chosen = on_one_store(items) if "ICELATCH_TEST_ONE_STORE" in os.environ else set(items)
    if half := os.environ.get("ICELATCH_TEST_HALF"):
        chosen = {item for item in chosen if is_in_half(item, int(half))}
    config.hook.pytest_deselected(items=[item for item in items if item not in chosen])
    items[:] = [item for item in items if item in chosen]


def pytest_collection_finish():
    # The mocks run in this process. A collection that walks every test's objects stops them for
    # over 100 ms, which a node with a short timeout takes for a lost reply.
    gc.freeze()

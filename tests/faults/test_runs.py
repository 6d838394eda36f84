"""Short runs, with one fault of every kind. scripts/test-faults makes long ones."""

import pytest

from faults.run import run
from faults.schedule import STYLES, fault_kinds, schedule

COMMITS = 400


def short_run(folder, store, guard):
    kinds = fault_kinds(store)
    evidence, verdict = run(folder, store, COMMITS, len(kinds), seed=1, guard=guard)
    assert sorted(evidence.faults) == sorted(kinds)
    assert verdict.outcomes["acknowledged"] >= COMMITS
    return evidence, verdict


@pytest.mark.parametrize("store", ["sqlite", "mysql", "postgres"])
def test_nothing_is_lost_or_stuck(tmp_path, store):
    evidence, verdict = short_run(tmp_path, store, "enforce")
    assert verdict.violations == []
    assert verdict.outcomes["refused"] > 0
    assert verdict.leases > 0
    assert verdict.transactions > 0
    acknowledged = [commit for commit in evidence.commits.values() if commit.acknowledged]
    assert {commit.sent.style for commit in acknowledged} == set(STYLES)


def test_commits_are_lost_without_the_pointer_check(tmp_path):
    _, verdict = short_run(tmp_path, "sqlite", "warn")
    assert verdict.count("lost") > 0
    assert verdict.count("overlap") == verdict.count("stuck") == 0


def test_the_seed_fixes_the_faults():
    assert schedule(1, "mysql", 100) == schedule(1, "mysql", 100) != schedule(2, "mysql", 100)

"""The checker, on made-up journals."""

import functools

import pytest

from faults.checker import Evidence, check
from faults.journal import (
    CONFLICT,
    ERROR,
    SUCCESS,
    Answered,
    Fault,
    Held,
    Journal,
    JournalReader,
    Released,
    Sent,
)
from faults.network import RestError
from faults.tables import EMPTY, FinalState, appended
from faults.writer import CommitCall

LEASE = 10
PATIENCE = 60
SILENCE = None


def commit(pointer, base, *answers, at=1, change=None, under_lock=True):
    """One copy for each answer, read at `at` and answered a second later."""
    sent = Sent("t", pointer, base, change or pointer, at, under_lock)
    replies = [Answered(pointer, answer, at + 1) for answer in answers if answer is not SILENCE]
    return [sent] * len(answers) + replies


def final(chain):
    return FinalState("0", chain[-1], functools.reduce(appended, chain, EMPTY))


def judge(entries, state):
    """The journal begins with the good commit "a"."""
    evidence = Evidence([*commit("a", "0", SUCCESS, at=-5), *entries])
    return check(evidence, {"t": state} if state else {}, LEASE, PATIENCE)


def violations(entries, chain="a"):
    return [violation.kind for violation in judge(entries, final(chain)).violations]


@pytest.mark.parametrize(
    ("answers", "outcome", "if_applied", "if_not"),
    [
        ([SUCCESS], "acknowledged", [], ["lost"]),
        ([SILENCE, SUCCESS], "acknowledged", [], ["lost"]),
        ([SUCCESS, ERROR], "acknowledged", [], ["lost"]),
        ([SUCCESS, CONFLICT], "acknowledged", ["refused-but-applied"], ["lost"]),
        ([CONFLICT], "refused", ["refused-but-applied"], []),
        ([ERROR], "refused", ["refused-but-applied"], []),
        ([ERROR, ERROR], "refused", ["refused-but-applied"], []),
        ([SILENCE, CONFLICT], "refused", ["refused-but-applied"], []),
        ([SILENCE], "unknown", [], []),
        ([SILENCE, ERROR], "unknown", [], []),
    ],
)
def test_what_the_answers_to_a_commit_allow(answers, outcome, if_applied, if_not):
    entries = commit("b", "a", *answers)
    assert Evidence(entries).commits["b"].outcome == outcome
    assert violations(entries, "ab") == if_applied
    assert violations(entries, "a") == if_not


def test_an_overwritten_commit_is_lost():
    entries = commit("b", "a", SUCCESS) + commit("c", "a", SUCCESS)
    assert judge(entries, final("ac")).violations == [("lost", "t: b was acknowledged")]


def test_an_unknown_commit_must_stay_once_it_has_been_read():
    entries = commit("b", "a", SILENCE) + commit("c", "b", CONFLICT)
    assert violations(entries, "ab") == []
    assert violations(entries, "a") == ["lost"]


def test_a_change_that_went_in_twice_is_duplicated():
    entries = commit("b", "a", SILENCE) + commit("c", "b", SUCCESS, change="b")
    assert violations(entries, "abc") == ["duplicated"]


def test_a_change_may_be_built_again_after_a_conflict():
    entries = commit("b", "a", CONFLICT) + commit("c", "a", SUCCESS, change="b")
    assert violations(entries, "ac") == []


@pytest.mark.parametrize(("read_at", "found"), [(1.5, []), (3, ["stale-read"])])
def test_a_read_shows_every_commit_acknowledged_before_it(read_at, found):
    entries = commit("b", "a", SILENCE) + commit("c", "b", SUCCESS)
    assert violations(entries + commit("d", "a", CONFLICT, at=read_at), "abc") == found


@pytest.mark.parametrize(
    ("entries", "state"),
    [
        pytest.param([], final("ax"), id="pointer-never-sent"),
        pytest.param(commit("b", "x", CONFLICT), final("a"), id="base-never-sent"),
        pytest.param(commit("b", "c", SUCCESS) + commit("c", "b", SUCCESS), final("c"), id="loop"),
        pytest.param(commit("b", "a", SUCCESS), final("a")._replace(pointer="b"), id="torn"),
        pytest.param([], None, id="gone"),
    ],
)
def test_a_row_that_the_commits_do_not_explain_is_corrupt(entries, state):
    assert [violation.kind for violation in judge(entries, state).violations] == ["corrupt"]


def held(lock, asked_at, answered_at=None, name="t"):
    return Held(lock, name, asked_at, answered_at or asked_at)


@pytest.mark.parametrize(
    "entries",
    [
        pytest.param([held("x", 1), held("y", 10)], id="within-the-lease"),
        pytest.param([held("x", 1), held("y", 2), Released("x", 3)], id="before-the-unlock"),
        pytest.param([held("x", 1), held("x", 9), held("y", 15)], id="after-a-heartbeat"),
        pytest.param([held("x", 1), held("y", 15), held("x", 30)], id="before-a-late-heartbeat"),
    ],
)
def test_a_grant_during_a_live_lease_overlaps(entries):
    assert violations(entries) == ["overlap"]


def test_a_long_lease_overlaps_each_short_one_within_it():
    entries = [held("x", 1), held("y", 2), Released("y", 3), held("z", 4), Released("z", 5)]
    assert violations(entries) == ["overlap", "overlap"]


@pytest.mark.parametrize(
    "entries",
    [
        pytest.param([held("x", 1), Released("x", 2), held("y", 1, 3)], id="after-the-unlock"),
        pytest.param([held("x", 1), held("y", 11), Released("x", 20)], id="after-the-lease"),
        pytest.param([held("x", 1, 8), held("y", 12)], id="lease-counts-from-the-request"),
        pytest.param([held("x", 1, 13), held("y", 12)], id="grant-arrived-expired"),
        pytest.param([held("x", 1), held("y", 2, name="u")], id="another-name"),
        pytest.param([Released("x", 3), held("y", 2)], id="never-granted"),
    ],
)
def test_leases_that_may_not_both_have_been_live_do_not_overlap(entries):
    assert violations(entries) == []


@pytest.mark.parametrize(
    ("at", "under_lock", "found"),
    [(11, True, []), (9.5, True, ["stuck"]), (11, False, ["stuck"]), (70, True, ["stuck"])],
)
def test_a_table_needs_a_timely_commit_under_a_lock_after_the_last_fault(at, under_lock, found):
    entries = [Fault("kill-holder", 10), *commit("b", "a", SUCCESS, at=at, under_lock=under_lock)]
    assert violations(entries, "ab") == found


def test_a_journal_is_read_in_whole_entries_and_once(tmp_path):
    path = tmp_path / "journal"
    entries = [*commit("b", "a", SUCCESS), held("x", 1), Released("x", 2), Fault("kill-node", 3)]
    journal, reader = Journal(path), JournalReader(path)
    for entry in entries:
        journal.note(entry)
    journal.close()
    whole = path.read_bytes()
    path.write_bytes(whole[:-5])
    assert reader.new_entries() == entries[:-1]
    path.write_bytes(whole)
    assert reader.new_entries() == entries[-1:]
    assert reader.new_entries() == []


def part(table, pointer, base, *answers, at=1, transaction=""):
    """Like commit(), over REST. Its base is shown half a second after `at`."""
    sent = Sent(table, pointer, base, pointer, at, False, at + 0.5, "rest", transaction)
    replies = [Answered(pointer, answer, at + 1) for answer in answers if answer is not SILENCE]
    return [sent] * len(answers) + replies


def transaction(*answers):
    """It adds "b" to the table t, and "y" to u."""
    parts = [("t", "b", "a"), ("u", "y", "x")]
    return [entry for each in parts for entry in part(*each, *answers, transaction="both")]


def judge_two(entries, first, second, rest_styles=()):
    """The journal begins with the good commits "a" to t and "x" to u."""
    to_u = [Sent("u", "x", "0", "x", -5, True), Answered("x", SUCCESS, -4)]
    evidence = Evidence([*commit("a", "0", SUCCESS, at=-5), *to_u, *entries])
    verdict = check(evidence, {"t": final(first), "u": final(second)}, LEASE, PATIENCE, rest_styles)
    return sorted(violation.kind for violation in verdict.violations)


@pytest.mark.parametrize(
    ("answers", "if_whole", "if_half", "if_absent"),
    [
        ([SUCCESS], [], ["half-applied", "lost"], ["lost"] * 2),
        ([SILENCE], [], ["half-applied"], []),
        ([CONFLICT], ["refused-but-applied"] * 2, ["half-applied", "refused-but-applied"], []),
        (
            [SILENCE, CONFLICT],
            ["refused-but-applied"] * 2,
            ["half-applied", "refused-but-applied"],
            [],
        ),
    ],
)
def test_a_transaction_is_in_all_of_its_tables_or_none(answers, if_whole, if_half, if_absent):
    entries = transaction(*answers)
    assert judge_two(entries, "ab", "xy") == if_whole
    assert judge_two(entries, "ab", "x") == judge_two(entries, "a", "xy") == if_half
    assert judge_two(entries, "a", "x") == if_absent


@pytest.mark.parametrize(("read_at", "found"), [(3.25, []), (4, ["half-applied"])])
def test_a_transaction_that_was_seen_in_one_table_is_seen_in_the_other(read_at, found):
    sees_it = part("t", "c", "b", CONFLICT, at=3)
    misses_it = part("u", "z", "x", CONFLICT, at=read_at)
    assert judge_two(transaction(SILENCE) + sees_it + misses_it, "ab", "xy") == found


def test_a_rest_writer_that_never_commits_is_stuck():
    assert judge_two(transaction(SUCCESS), "ab", "xy", ["rest"]) == []
    assert judge_two(transaction(SILENCE), "a", "x", ["rest"]) == ["stuck"]


@pytest.mark.parametrize(
    ("status", "answer"),
    [(400, CONFLICT), (404, CONFLICT), (409, CONFLICT), (429, ERROR), (503, ERROR)],
)
def test_a_4xx_speaks_for_every_copy_and_every_table(tmp_path, status, answer):
    journal = Journal(tmp_path / "journal")
    CommitCall(journal, transaction(SILENCE), "alter").answered(RestError(status, b""))
    journal.close()
    noted = JournalReader(tmp_path / "journal").new_entries()
    assert [(entry.pointer, entry.answer) for entry in noted] == [("b", answer), ("y", answer)]

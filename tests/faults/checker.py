"""Judges a run from the writers' journals and each table's final row, and from nothing else.

A table's *chain* leads from its final pointer back to its first, through the base that each
commit's writer built on. A commit may have been sent several times. It is

- *acknowledged* if any copy succeeded;
- *refused* if every copy was answered with an error, or any copy with a conflict. A conflict tells
  the client to delete its file, so it speaks for all copies. Other errors speak for one;
- *unknown* otherwise, and then may be in the chain or not.

A transaction is one commit for each of its tables, and they share their answers.
"""

import functools
import itertools
import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from faults.journal import CONFLICT, SUCCESS, Answered, Failed, Fault, Held, Released, Sent
from faults.tables import EMPTY, appended

VIOLATIONS = {
    "lost": "acknowledged or read, but not in the chain",
    "duplicated": "in the chain more than once",
    "refused-but-applied": "refused, but in the chain",
    "corrupt": "a row that no sequence of commits explains",
    "stale-read": "a read that missed an acknowledged commit",
    "half-applied": "a transaction that is, or was seen, in only some of its tables",
    "overlap": "two live leases on one name",
    "stuck": "a table or a REST writer that got no commit under a lock",
}

# A node does not write a sign of life within 20 ms of the last, and it counts whole milliseconds.
LEASE_SLACK = 0.025


class Violation(NamedTuple):
    kind: str
    detail: str


class Lease(NamedTuple):
    start: float
    end: float
    lock: str


@dataclass(slots=True)
class Commit:
    sent: Sent
    copies: int = 0
    errors: int = 0
    conflicted: bool = False
    acknowledged_at: float = math.inf

    @property
    def acknowledged(self):
        return self.acknowledged_at < math.inf

    @property
    def refused(self):
        return self.conflicted or self.errors == self.copies

    @property
    def outcome(self):
        return "acknowledged" if self.acknowledged else "refused" if self.refused else "unknown"


@dataclass(slots=True)
class Lock:
    name: str
    granted_at: float = math.inf
    alive_at: float = -math.inf
    released_at: float = math.inf


class Evidence:
    """The journals, folded together. Each journal's entries must come in their order."""

    def __init__(self, entries=()):
        self.commits = {}
        self.locks = {}
        self.faults = Counter()
        self.failures = Counter()
        self.acknowledged = 0
        self.last_fault_at = -math.inf
        # For each table, when each acknowledged commit under a lock began.
        self.locked_commits = defaultdict(list)
        # The same for each style of REST writer.
        self.rest_commits = defaultdict(list)
        self.add(entries)

    def add(self, entries):
        for entry in entries:
            match entry:
                case Sent():
                    self.commits.setdefault(entry.pointer, Commit(entry)).copies += 1
                case Answered():
                    self.add_answer(self.commits[entry.pointer], entry)
                case Held():
                    lock = self.locks.setdefault(entry.lock, Lock(entry.name))
                    lock.granted_at = min(lock.granted_at, entry.answered_at)
                    lock.alive_at = max(lock.alive_at, entry.asked_at)
                case Released() if entry.lock in self.locks:
                    lock = self.locks[entry.lock]
                    lock.released_at = min(lock.released_at, entry.at)
                case Failed():
                    self.failures[entry] += 1
                case Fault():
                    self.faults[entry.kind] += 1
                    self.last_fault_at = max(self.last_fault_at, entry.at)

    def add_answer(self, commit, entry):
        if entry.answer != SUCCESS:
            commit.errors += 1
            commit.conflicted |= entry.answer == CONFLICT
            return
        if not commit.acknowledged:
            self.acknowledged += 1
            if commit.sent.under_lock:
                self.locked_commits[commit.sent.table].append(commit.sent.read_at)
            if commit.sent.rest_style:
                self.rest_commits[commit.sent.rest_style].append(commit.sent.read_at)
        commit.acknowledged_at = min(commit.acknowledged_at, entry.at)

    def has_recovered(self, times):
        return any(at > self.last_fault_at for at in reversed(times))


@dataclass
class Verdict:
    violations: list = field(default_factory=list)
    outcomes: Counter = field(default_factory=Counter)
    unknown_but_applied: int = 0
    transactions: int = 0
    leases: int = 0
    longest_stall: float = 0.0

    def report(self, kind, detail):
        assert kind in VIOLATIONS
        self.violations.append(Violation(kind, detail))

    def count(self, kind):
        return sum(violation.kind == kind for violation in self.violations)


def chain_of(final, commits):
    """The pointers from the first to the final one, or None if they do not join up."""
    chain = [final.pointer]
    while chain[-1] != final.first_pointer:
        if chain[-1] not in commits or len(chain) > len(commits):
            return None
        chain.append(commits[chain[-1]].sent.base)
    return chain[::-1]


def check_commits(verdict, table, final, commits):
    """Return each pointer's place in the chain, or None if there is no chain."""
    chain = chain_of(final, commits)
    if chain is None:
        verdict.report("corrupt", f"{table}: no commits lead to {final.pointer}")
        return None
    if functools.reduce(appended, chain[1:], EMPTY) != final.contents:
        verdict.report("corrupt", f"{table}: its contents are not those of {final.pointer}")

    places = {pointer: place for place, pointer in enumerate(chain)}
    bases = {commit.sent.base for commit in commits.values()}
    for pointer in sorted(bases - commits.keys() - {final.first_pointer}):
        verdict.report("corrupt", f"{table}: {pointer} was read, but never sent")
    for pointer, commit in commits.items():
        if pointer in places:
            verdict.unknown_but_applied += commit.outcome == "unknown"
            if commit.refused:
                verdict.report("refused-but-applied", f"{table}: {pointer}")
        elif commit.acknowledged or pointer in bases:
            how = "acknowledged" if commit.acknowledged else "read"
            verdict.report("lost", f"{table}: {pointer} was {how}")
    for change, times in Counter(commits[pointer].sent.change for pointer in chain[1:]).items():
        if times > 1:
            verdict.report("duplicated", f"{table}: {change} is there {times} times")
    check_reads(verdict, table, places, commits)
    return places


def stale_reads(places, commits, known_at):
    """The commits whose writer asked for the table after a later one than it got was known to be
    there. known_at(commit) says since when that was."""
    superseded_at = {}
    earliest = math.inf
    for pointer in reversed(places):
        superseded_at[pointer] = earliest
        if pointer in commits:
            earliest = min(earliest, known_at(commits[pointer]))
    sent = (commit.sent for commit in commits.values())
    return [each for each in sent if each.read_at > superseded_at.get(each.base, math.inf)]


def check_reads(verdict, table, places, commits):
    """This also finds a pointer that went back and was then brought forward by a late copy."""
    for sent in stale_reads(places, commits, lambda commit: commit.acknowledged_at):
        verdict.report("stale-read", f"{table}: {sent.base} at {sent.read_at}")


def check_transactions(verdict, commits, chains):
    """`chains` has the places of each table that has a chain."""
    parts = defaultdict(list)
    for commit in commits.values():
        if commit.sent.transaction and commit.sent.table in chains:
            parts[commit.sent.transaction].append(commit.sent)
    for name, sent in parts.items():
        lacking = [each.table for each in sent if each.pointer not in chains[each.table]]
        verdict.transactions += not lacking
        if 0 < len(lacking) < len(sent):
            verdict.report("half-applied", f"{name} is not in {', '.join(lacking)}")


def check_transactions_at_once(verdict, commits, by_table, chains):
    """Once any part of a transaction has been read, no later read may lack another."""
    seen_at = defaultdict(lambda: math.inf)
    for commit in commits.values():
        base = commits.get(commit.sent.base)
        if base and (name := base.sent.transaction):
            seen_at[name] = min(seen_at[name], commit.sent.shown_at)
    for table, places in chains.items():
        for sent in stale_reads(places, by_table[table], lambda c: seen_at[c.sent.transaction]):
            verdict.report("half-applied", f"{table}: {sent.base} was read at {sent.read_at}")


def check_leases(verdict, locks, lease):
    """A lease is certainly live from when its grant arrived until its unlock was sent, or until a
    lease after its last successful sign of life was sent. A lock that has ended never comes back,
    so a heartbeat that succeeds vouches for all the time since the grant."""
    by_name = defaultdict(list)
    for label, lock in locks.items():
        end = min(lock.released_at, lock.alive_at + lease - LEASE_SLACK)
        if lock.granted_at < end:
            by_name[lock.name].append(Lease(lock.granted_at, end, label))
            verdict.leases += 1
    for name, leases in by_name.items():
        longest, *later = sorted(leases)
        for each in later:
            if each.start < longest.end:
                verdict.report("overlap", f"{name}: {longest} and {each}")
            longest = max(longest, each, key=lambda either: either.end)


def check_progress(verdict, subject, times, evidence, patience):
    """Return the longest stall."""
    stall = max((after - before for before, after in itertools.pairwise(sorted(times))), default=0)
    if not evidence.has_recovered(times):
        verdict.report("stuck", f"{subject} after the last fault")
    elif stall > patience:
        verdict.report("stuck", f"{subject} for {stall:.1f} s")
    return stall


def check(evidence, finals, lease, patience, rest_styles=()):
    """`finals` has the FinalState of each table. The lease and the patience are in seconds."""
    verdict = Verdict(outcomes=Counter(commit.outcome for commit in evidence.commits.values()))
    by_table = defaultdict(dict)
    for pointer, commit in evidence.commits.items():
        by_table[commit.sent.table][pointer] = commit
    for table in sorted(by_table.keys() - finals.keys()):
        verdict.report("corrupt", f"{table}: it is gone, or is under two names")
    chains = {}
    for table, final in finals.items():
        if places := check_commits(verdict, table, final, by_table[table]):
            chains[table] = places
        # Only commits under a lock count, since the others would pass a lock that never ends.
        subject, times = f"{table}: no commit under a lock", evidence.locked_commits[table]
        stall = check_progress(verdict, subject, times, evidence, patience)
        verdict.longest_stall = max(verdict.longest_stall, stall)
    for style in rest_styles:
        times = evidence.rest_commits[style]
        check_progress(verdict, f"{style}: no commit", times, evidence, patience)
    check_transactions(verdict, evidence.commits, chains)
    check_transactions_at_once(verdict, evidence.commits, by_table, chains)
    check_leases(verdict, evidence.locks, lease)
    return verdict

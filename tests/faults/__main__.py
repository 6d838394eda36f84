"""The long run. See scripts/test-faults."""

import argparse
import shutil
import sys
import tempfile
import time
from pathlib import Path

from faults.checker import VIOLATIONS
from faults.run import run

PROGRESS_INTERVAL = 30
VIOLATIONS_SHOWN = 10


def parse_arguments():
    parser = argparse.ArgumentParser(
        prog="scripts/test-faults",
        description="Commit under faults, then check the writers' logs. Exits 1 on a violation.",
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    add = parser.add_argument
    stores = ["mysql", "postgres", "sqlite"]
    add("--store", choices=stores, default="mysql", help="SQLite has one node")
    add("--commits", type=int, default=100_000, metavar="N", help="acknowledged, at least")
    add("--faults", type=int, default=500, metavar="N", help="spread evenly over the commits")
    add("--seed", type=int, default=1, metavar="N", help="fixes the faults, but not the timing")
    add("--guard", choices=["enforce", "warn"], default="enforce", help="warn loses commits")
    arguments = parser.parse_args()
    if min(arguments.commits, arguments.faults) < 0:
        parser.error("--commits and --faults cannot be negative")
    return arguments


def print_summary(evidence, verdict):
    def row(label, value, remark=""):
        print(f"  {label:20}{value:9,}  {remark}".rstrip())

    print("Commits")
    row("acknowledged", verdict.outcomes["acknowledged"])
    row("refused", verdict.outcomes["refused"])
    row("unknown", verdict.outcomes["unknown"], f"{verdict.unknown_but_applied:,} were applied")
    row("sent more than once", sum(commit.copies > 1 for commit in evidence.commits.values()))
    by_rest = [commit for commit in evidence.commits.values() if commit.sent.rest_style]
    row("over REST", sum(commit.acknowledged for commit in by_rest), "of the acknowledged")
    row("transactions", verdict.transactions, "applied; each table's part counts above")
    print("Locks")
    row("live leases", verdict.leases)
    row("longest stall", round(verdict.longest_stall, 1), "s between a table's locked commits")
    print("Faults")
    for kind, count in sorted(evidence.faults.items()):
        row(kind, count)
    row("in all", evidence.faults.total())
    print("Violations")
    for kind, meaning in VIOLATIONS.items():
        row(kind, verdict.count(kind), meaning)
    for violation in verdict.violations[:VIOLATIONS_SHOWN]:
        print(f"{violation.kind}: {violation.detail}")


def main():
    arguments = vars(parse_arguments())
    print(" ".join(f"--{name} {value}" for name, value in arguments.items()), flush=True)
    start = shown_at = time.monotonic()

    def progress(evidence):
        nonlocal shown_at
        if time.monotonic() - shown_at >= PROGRESS_INTERVAL:
            shown_at = time.monotonic()
            counts = f"{evidence.acknowledged:,} commits, {evidence.faults.total():,} faults"
            print(f"{shown_at - start:5.0f} s: {counts}", flush=True)

    folder = Path(tempfile.mkdtemp(prefix="icelatch-faults-"))
    try:
        evidence, verdict = run(folder, progress=progress, **arguments)
    finally:
        shutil.rmtree(folder / "warehouse", ignore_errors=True)
    print_summary(evidence, verdict)
    print(f"{'FAILED' if verdict.violations else 'Passed'} in {time.monotonic() - start:.0f} s")
    if verdict.violations:
        print(f"The writers' logs are in {folder}")
        return 1
    shutil.rmtree(folder)
    return 0


sys.exit(main())

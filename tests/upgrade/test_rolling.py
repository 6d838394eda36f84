"""A site of two nodes is upgraded one node at a time under load, taken back, and upgraded again."""

import contextlib
import re
import time
from collections import Counter

from faults.run import Watch
from faults.schedule import STYLES

from support import full_catalog
from support.client import Client
from support.full_catalog import departures
from upgrade.release import NEW, OLD, lay_out
from upgrade.site import LEASE, Site

STEPS = [(0, NEW), (1, NEW), (0, OLD), (1, OLD), (1, NEW), (0, NEW)]
COMMITS_OF_EACH_WRITER = 5
ROUNDS_OF_EACH_THREAD = 2
# Two tables are renamed back and forth, so a call may come after a rename, or that after a commit.
LOST_RACE = re.compile(r"faults\.[ef](_renamed)? (table not found|is out of date)")


def is_harmless(failure):
    """Whether an engine would send the call again, or would meet the same with no upgrade."""
    is_unanswered = failure.error.startswith("Unanswered")
    if STYLES[failure.style].uses_rest:
        # Iceberg's client does not resend a commit that got no reply.
        return failure.method == "load" if is_unanswered else "is stopping" in failure.error
    return is_unanswered or bool(LOST_RACE.search(failure.error))


def was_resent_after_a_rename(commit):
    """A stopping node closed the connection, and the table had left its name before the next copy
    came. That error speaks for one copy, so the writer cannot know what became of the other."""
    return commit.sent.table in ("e", "f") and commit.errors > 0


def let_all_work(watch, site):
    """Until each writer and thread has got some work done, all of it begun after now."""
    since = time.monotonic()
    rounds = {thread: thread.rounds + ROUNDS_OF_EACH_THREAD for thread in site.threads}

    def have_committed():
        sent = [commit.sent for commit in watch.evidence.commits.values() if commit.acknowledged]
        commits = Counter(each.style for each in sent if each.read_at > since)
        return all(commits[name] >= COMMITS_OF_EACH_WRITER for name in site.styles_at_work)

    watch.until(have_committed)
    watch.until(lambda: all(thread.rounds >= least for thread, least in rounds.items()))


def assert_reads_the_same(site, node):
    with Client(node.port) as client:
        objects = full_catalog.read_objects(client)
    assert departures(site.objects, objects) == []
    assert node.binary == NEW or objects == site.objects
    assert departures(site.reports, full_catalog.read_by_commands(node.binary, node)) == []


def test_no_call_fails_and_no_commit_is_lost(empty_store, tmp_path):
    with contextlib.ExitStack() as stack:
        site = Site(stack, tmp_path, lay_out(empty_store, OLD))
        watch = Watch(site)
        let_all_work(watch, site)
        stopped = []
        for number, binary in STEPS:
            stopped.append(site.replace(number, binary))
            assert_reads_the_same(site, site.nodes[number])
            let_all_work(watch, site)
        watch.until_writable()
        verdict = watch.verdict(LEASE)
        locks_left = site.client.locks("faults")

    assert [failure for failure in watch.evidence.failures if not is_harmless(failure)] == []
    assert verdict.violations == []
    unknown = [each for each in watch.evidence.commits.values() if each.outcome == "unknown"]
    assert [commit for commit in unknown if not was_resent_after_a_rename(commit)] == []
    # A stopping node answers each commit that it applies.
    assert verdict.unknown_but_applied == 0
    assert min(verdict.outcomes["refused"], verdict.leases, verdict.transactions) > 0
    assert locks_left == []
    logs = "".join(node.log for node in stopped + site.nodes)
    assert re.findall(r".*(?: error |without icelatch|without finishing).*", logs, re.I) == []

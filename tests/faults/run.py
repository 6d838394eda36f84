"""One run: spread the faults over the commits, wait for every table to recover, and check."""

import contextlib
import time

from faults.checker import Evidence, check
from faults.cluster import LEASE, Cluster
from faults.schedule import schedule

# How long a table may go without a commit under a lock before it counts as stuck.
PATIENCE = 60.0


class Stalled(Exception):
    pass


class Watch:
    def __init__(self, cluster):
        self.cluster = cluster
        self.evidence = Evidence()
        self.start = time.monotonic()

    def progress(self):
        """When commits began: each table's under a lock, and each REST writer's."""
        evidence = self.evidence
        locked = {table.key: evidence.locked_commits[table.key] for table in self.cluster.tables}
        return locked | {style: evidence.rest_commits[style] for style in self.cluster.rest_styles}

    def until(self, condition):
        """There is no deadline while every table makes progress, so a slow machine only waits."""
        while True:
            self.evidence.add(self.cluster.tend())
            if condition():
                return
            for subject, times in self.progress().items():
                if time.monotonic() - (times[-1] if times else self.start) > PATIENCE:
                    raise Stalled(f"{subject}: no commit for {PATIENCE:.0f} s")
            time.sleep(0.05)

    def until_acknowledged(self, count):
        self.until(lambda: self.evidence.acknowledged >= count)

    def until_struck(self, count):
        def done():
            waited = time.monotonic() - max(start, self.evidence.last_fault_at)
            assert waited < 2 * PATIENCE, f"some faults never struck: {self.evidence.faults}"
            return self.evidence.faults.total() == count

        start = time.monotonic()
        self.until(done)

    def until_writable(self):
        self.until(lambda: all(map(self.evidence.has_recovered, self.progress().values())))

    def verdict(self, lease):
        """Stop the writers, and judge what they did."""
        self.cluster.stop_writers()
        self.evidence.add(self.cluster.new_entries())
        finals = self.cluster.final_states()
        return check(self.evidence, finals, lease, PATIENCE, self.cluster.rest_styles)


def run(folder, store, commits, faults, seed, guard="enforce", progress=None):
    """Return the evidence and the verdict. progress(evidence) is called after each fault."""
    with contextlib.ExitStack() as stack:
        cluster = Cluster(stack, folder, store, guard, seed)
        watch = Watch(cluster)
        evidence = watch.evidence
        stalled = None
        try:
            watch.until_writable()
            for number, order in enumerate(schedule(seed, store, faults), 1):
                watch.until_acknowledged(commits * number // (faults + 1))
                cluster.strike(order)
                if progress:
                    progress(evidence)
            watch.until_struck(faults)
            watch.until_acknowledged(commits)
            watch.until_writable()
        except Stalled as error:
            stalled = str(error)
        verdict = watch.verdict(LEASE)
    if stalled and not verdict.count("stuck"):
        verdict.report("stuck", stalled)
    return evidence, verdict

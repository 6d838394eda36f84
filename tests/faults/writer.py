"""One writer, as a process. It takes orders for faults on its input, and ends when that closes."""

import contextlib
import itertools
import json
import logging
import os
import random
import signal
import sys
import time
from pathlib import Path

from faults.journal import CONFLICT, ERROR, SUCCESS, Answered, Held, Journal, Released, Sent
from faults.network import ERRORS, Call, Network, Unanswered
from faults.schedule import HOLDER_FAULTS, STYLES, Order
from faults.tables import CONTENTS, DATABASE, POINTER, PREVIOUS_POINTER, SharedTable, appended
from metastore import ttypes
from metastore.ttypes import LockLevel, LockState, LockType

# Orders have one size, so a writer that is killed leaves the rest for the next.
ORDER_SIZE = 128
CONFLICT_WORDS = f"The table has been modified. The parameter value for key '{POINTER}' is"
RESENDS = 5
# Keeps a fast machine from filling a table's history while a copy of a commit is delayed.
SHORTEST_TURN = 0.008
# How often a writer does these with no fault to prompt it.
RENAME_SHARE = 0.05
NEEDLESS_RESEND_SHARE = 0.05
NEW_CONNECTION_SHARE = 0.02


def sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def is_conflict(error):
    return isinstance(error, ttypes.MetaException) and error.message.startswith(CONFLICT_WORDS)


class CommitCall(Call):
    def __init__(self, journal, sent, row, expects):
        condition = {"expected_parameter_key": POINTER, "expected_parameter_value": sent.base}
        context = ttypes.EnvironmentContext(condition if expects else {})
        method = "alter_table_with_environment_context"
        super().__init__(method, DATABASE, row.tableName, row, context)
        self.journal = journal
        self.sent = sent

    def leaving(self):
        self.journal.note(self.sent)

    def answered(self, error):
        answer = SUCCESS if error is None else CONFLICT if is_conflict(error) else ERROR
        self.journal.note(Answered(self.sent.pointer, answer, time.monotonic()))


class Writer:
    def __init__(self, label, style, seed, ports, lease, tables, journal):
        self.label = label
        self.style = STYLES[style]
        self.chance = random.Random(f"{seed} {label}")
        self.lease = lease
        self.tables = [SharedTable(*table) for table in tables]
        self.names = {table.key: table.key for table in self.tables}
        self.metadata = {
            table.key: Path(table.first_pointer.removeprefix("file:")).read_bytes()
            for table in self.tables
            if table.has_files
        }
        self.journal = Journal(journal)
        self.network = Network(ports, lease, self.journal, self.chance)
        self.labels = (f"{label}-{number}" for number in itertools.count())

    def run(self):
        os.set_blocking(0, False)
        retry = None
        while self.read_order():
            table, change = retry or (self.chance.choice(self.tables), next(self.labels))
            retry = None
            next_turn = time.monotonic() + SHORTEST_TURN
            try:
                self.take_turn(table, change)
            except Unanswered:
                pass
            except ERRORS as error:
                if is_conflict(error):
                    retry = table, change
                elif isinstance(error, ttypes.MetaException):
                    time.sleep(self.lease / 4)
            sleep_until(next_turn)

    def read_order(self):
        """Return False when it is time to end."""
        if self.network.order:
            return True
        try:
            data = os.read(0, ORDER_SIZE)
        except BlockingIOError:
            return True
        self.network.order = Order(*json.loads(data)) if data else None
        return bool(data)

    def ask(self, call):
        for resends_left in reversed(range(1 + RESENDS * self.style.resends)):
            if self.style.reconnects:
                self.network.hang_up()
            try:
                return self.network.ask(call)
            except Unanswered:
                if not resends_left:
                    raise

    def take_turn(self, table, change):
        if self.chance.random() < NEW_CONNECTION_SHARE:
            self.network.hang_up()
        if self.style.renames and self.chance.random() < RENAME_SHARE:
            self.rename(self.chance.choice([each for each in self.tables if len(each.names) > 1]))
        if self.style.locks:
            self.commit_under_lock(table, change)
        else:
            self.send_commit(self.build_commit(table, change))

    def read(self, table):
        name = self.names[table.key]
        try:
            return self.ask(Call("get_table", DATABASE, name))
        except ttypes.NoSuchObjectException:
            self.names[table.key] = table.other_name(name)
            raise

    def rename(self, table):
        """As Iceberg does: with no lock, and with pointers that may be out of date by now."""
        row = self.read(table)
        name, row.tableName = row.tableName, table.other_name(row.tableName)
        time.sleep(self.chance.choice([0, 0.02]))
        self.ask(Call("alter_table", DATABASE, name, row))
        self.names[table.key] = row.tableName

    def build_commit(self, table, change):
        read_at = time.monotonic()
        row = self.read(table)
        base, pointer = row.parameters[POINTER], table.pointer_for(next(self.labels))
        if table.has_files:
            with open(pointer.removeprefix("file:"), "wb", buffering=0) as file:
                file.write(self.metadata[table.key])
        contents = appended(row.parameters[CONTENTS], pointer)
        row.parameters |= {POINTER: pointer, PREVIOUS_POINTER: base, CONTENTS: contents}
        sent = Sent(table.key, pointer, base, change, read_at, self.style.locks)
        return CommitCall(self.journal, sent, row, self.style.expects)

    def send_commit(self, call):
        self.ask(call)
        if self.style.resends and self.chance.random() < NEEDLESS_RESEND_SHARE:
            with contextlib.suppress(*ERRORS):
                self.ask(call)

    def lock_request(self, table, name):
        # A lock on a name that has just been renamed away has a lease only if it is Iceberg's.
        is_iceberg = self.style.heartbeats or len(table.names) > 1
        agent = f"Iceberg-{self.label}" if is_iceberg else self.label
        component = ttypes.LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, DATABASE, name)
        return ttypes.LockRequest([component], user="writer", hostname="here", agentInfo=agent)

    def commit_under_lock(self, table, change):
        name = self.names[table.key]
        asked_at = time.monotonic()
        response = self.ask(Call("lock", self.lock_request(table, name)))
        lock_id = response.lockid
        # Not the id alone, in case one is given out twice.
        lock = f"{lock_id} of {next(self.labels)}"

        def heartbeat():
            asked_at = time.monotonic()
            self.ask(Call("heartbeat", ttypes.HeartbeatRequest(lock_id)))
            self.journal.note(Held(lock, name, asked_at, time.monotonic()))

        try:
            while response.state != LockState.ACQUIRED:
                asked_at = time.monotonic()
                response = self.ask(Call("check_lock", ttypes.CheckLockRequest(lock_id)))
            self.journal.note(Held(lock, name, asked_at, time.monotonic()))
            call = self.build_commit(table, change)
            if self.style.heartbeats:
                heartbeat()
            if self.network.order and self.network.order.kind in HOLDER_FAULTS:
                self.suffer(self.network.take_order(), call, heartbeat)
            self.send_commit(call)
        finally:
            self.journal.note(Released(lock, time.monotonic()))
            with contextlib.suppress(Unanswered, *ERRORS):
                self.ask(Call("unlock", ttypes.UnlockRequest(lock_id)))

    def suffer(self, order, call, heartbeat):
        """At the worst moment: the lock has been checked, and the commit not yet sent."""
        until = time.monotonic() + self.lease * (1.2 + order.dice)
        match order.kind:
            case "pause-holder":
                sleep_until(until)
            case "slow-holder":
                while time.monotonic() < until:
                    time.sleep(self.lease / 4)
                    heartbeat()
            case "kill-holder":
                if order.dice < 0.5:
                    with contextlib.suppress(Unanswered):
                        self.network.connect().send(call)
                os.kill(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    logging.disable()
    Writer(**json.loads(sys.argv[1])).run()

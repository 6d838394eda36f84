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
import uuid
from pathlib import Path

from faults.journal import CONFLICT, ERROR, SUCCESS, Answered, Failed, Held, Journal, Released, Sent
from faults.network import (
    ERRORS,
    Call,
    Connection,
    Network,
    RestConnection,
    RestError,
    Unanswered,
    Unreached,
)
from faults.schedule import HOLDER_FAULTS, STYLES, Order
from faults.snapshots import next_metadata, read_metadata, rest_change
from faults.tables import (
    CONTENTS,
    DATABASE,
    LAST_COMMIT,
    POINTER,
    PREVIOUS_POINTER,
    SharedTable,
    appended,
    last_commit,
)
from metastore import ttypes
from metastore.ttypes import LockLevel, LockState, LockType

# Orders have one size, so a writer that is killed leaves the rest for the next.
ORDER_SIZE = 128
CONFLICT_WORDS = f"The table has been modified. The parameter value for key '{POINTER}' is"
TABLES_PATH = f"/v1/namespaces/{DATABASE}/tables"
RESENDS = 5
# Keeps a fast machine from filling a table's history while a copy of a commit is delayed.
SHORTEST_TURN = 0.008
# How often a writer does these with no fault to prompt it.
RENAME_SHARE = 0.05
NEEDLESS_RESEND_SHARE = 0.05
NEW_CONNECTION_SHARE = 0.02
WIDE_TRANSACTION_SHARE = 0.5


def sleep_until(moment):
    time.sleep(max(0, moment - time.monotonic()))


def new_key():
    """A UUID of version 7, as Iceberg's specification asks."""
    return str(uuid.UUID(f"{time.time_ns() // 1_000_000:012x}7{uuid.uuid4().hex[13:]}"))


def is_conflict(error):
    """A 429 only asks for the same request again."""
    if isinstance(error, RestError):
        return error.status < 500 and error.status != 429
    return isinstance(error, ttypes.MetaException) and error.message.startswith(CONFLICT_WORDS)


class CommitCall(Call):
    """`parts` has a Sent for each table."""

    def __init__(self, journal, parts, method, *arguments):
        super().__init__(method, *arguments)
        self.journal = journal
        self.parts = parts

    def leaving(self):
        self.journal.note(*self.parts)

    def answered(self, error):
        answer = SUCCESS if error is None else CONFLICT if is_conflict(error) else ERROR
        now = time.monotonic()
        self.journal.note(*[Answered(sent.pointer, answer, now) for sent in self.parts])


class Writer:
    connection = Connection

    def __init__(self, label, style, seed, ports, lease, tables, journal, always_resends=False):
        self.label = label
        self.style_name = style
        self.style = STYLES[style]
        self.resends = RESENDS if self.style.resends or always_resends else 0
        self.chance = random.Random(f"{seed} {label}")
        self.lease = lease
        tables = [SharedTable(*table) for table in tables]
        self.tables = [table for table in tables if not table.is_reserved]
        self.reserved = [table for table in tables if table.is_reserved]
        self.names = {table.key: table.key for table in self.tables}
        self.metadata = {
            table.key: Path(table.first_pointer.removeprefix("file:")).read_bytes()
            for table in self.tables
            if table.has_files and not table.has_both_doors
        }
        self.journal = Journal(journal)
        self.network = Network(self.connection, ports, lease, self.journal, self.chance)
        self.labels = (f"{label}-{number}" for number in itertools.count())

    def run(self):
        os.set_blocking(0, False)
        retry = None
        while self.read_order():
            table, change = retry or (self.choose_table(), next(self.labels))
            retry = None
            next_turn = time.monotonic() + SHORTEST_TURN
            try:
                self.take_turn(table, change)
            except Unanswered:
                pass
            except ERRORS as error:
                # Nothing is wrong with these requests but that others may get in first.
                if isinstance(error, RestError) and error.status not in (409, 429, 503):
                    raise
                if is_conflict(error):
                    retry = table, change
                elif isinstance(error, ttypes.MetaException | RestError):
                    time.sleep(self.lease / 4)
            sleep_until(next_turn)

    def choose_table(self):
        """Writers with no lock are so quick that REST's would seldom get in beside them."""
        is_quick = self.style.expects
        weights = [0.2 if is_quick and table.has_both_doors else 1 for table in self.tables]
        return self.chance.choices(self.tables, weights)[0]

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
        for resends_left in reversed(range(1 + self.resends)):
            if self.style.reconnects:
                self.network.hang_up()
            try:
                return self.network.ask(call)
            except (Unanswered, *ERRORS) as error:
                if not is_conflict(error) and not isinstance(error, Unreached):
                    self.journal.note(Failed(self.style_name, call.method, repr(error)))
                if not resends_left or not isinstance(error, Unanswered):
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
        shown_at = time.monotonic()
        stored, pointer = row.parameters[POINTER], table.pointer_for(next(self.labels))
        base = last_commit(row.parameters, stored)
        if table.has_files:
            with open(pointer.removeprefix("file:"), "wb", buffering=0) as file:
                file.write(self.next_file(table, stored, pointer))
        contents = appended(row.parameters[CONTENTS], pointer)
        row.parameters |= {POINTER: pointer, PREVIOUS_POINTER: stored, CONTENTS: contents}
        if table.has_both_doors:
            row.parameters[LAST_COMMIT] = pointer
        sent = Sent(table.key, pointer, base, change, read_at, self.style.locks, shown_at)
        condition = {"expected_parameter_key": POINTER, "expected_parameter_value": stored}
        context = ttypes.EnvironmentContext(condition if self.style.expects else {})
        method = "alter_table_with_environment_context"
        return CommitCall(self.journal, [sent], method, DATABASE, row.tableName, row, context)

    def next_file(self, table, stored, pointer):
        if not table.has_both_doors:
            return self.metadata[table.key]
        return json.dumps(next_metadata(read_metadata(stored), pointer, self.chance)).encode()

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


class RestWriter(Writer):
    """Names its tables in any order, so that transactions cross."""

    connection = RestConnection

    def take_turn(self, table, change):
        if self.chance.random() < NEW_CONNECTION_SHARE:
            self.network.hang_up()
        if not self.style.transacts:
            self.send_commit(self.build_commit(table, change))
            return
        tables = self.reserved + [table] * (self.chance.random() < WIDE_TRANSACTION_SHARE)
        self.chance.shuffle(tables)
        self.send_commit(self.build_transaction(tables, change))

    def build_part(self, table, change, transaction=""):
        read_at = time.monotonic()
        loaded = self.ask(Call("load", "GET", f"{TABLES_PATH}/{table.key}"))
        shown_at = time.monotonic()
        metadata, name = loaded["metadata"], next(self.labels)
        base = last_commit(metadata["properties"], loaded["metadata-location"])
        part = rest_change(metadata, name, self.chance, is_kept=not self.style.sends_key)
        # The node takes the lock. It counts for progress only where no other writer takes one.
        facts = read_at, table.is_reserved, shown_at, self.style_name, transaction
        identifier = {"namespace": [DATABASE], "name": table.key}
        return Sent(table.key, name, base, change, *facts), part | {"identifier": identifier}

    def build_commit(self, table, change):
        sent, part = self.build_part(table, change)
        return self.post([sent], f"{TABLES_PATH}/{table.key}", part)

    def build_transaction(self, tables, change):
        name = next(self.labels)
        sent, parts = zip(*[self.build_part(table, change, name) for table in tables], strict=True)
        return self.post(sent, "/v1/transactions/commit", {"table-changes": parts})

    def post(self, parts, path, body):
        headers = {"Content-Type": "application/json"}
        if self.style.sends_key:
            headers["Idempotency-Key"] = new_key()
        content = json.dumps(body).encode()
        return CommitCall(self.journal, parts, "alter", "POST", path, content, headers)


if __name__ == "__main__":
    logging.disable()
    arguments = json.loads(sys.argv[1])
    (RestWriter if STYLES[arguments["style"]].uses_rest else Writer)(**arguments).run()

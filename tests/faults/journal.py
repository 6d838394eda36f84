"""What each writer notes down. Times are time.monotonic(), which all processes here share."""

import json
import math
import os
from typing import NamedTuple

# What came back for one copy of a commit. A conflict is an error in the words on which Iceberg's
# clients delete their new file and try again, or over REST a 4xx.
SUCCESS, CONFLICT, ERROR = "success", "conflict", "error"


class Sent(NamedTuple):
    """One copy of a commit is about to be sent. The pointer names the commit.

    Over REST the server chooses the pointer, so a name that is kept in the table stands in."""

    table: str
    pointer: str
    base: str
    # Stays the same when a writer builds its change again after a conflict.
    change: str
    # Just before the writer asked for the table, and was shown `base`.
    read_at: float
    under_lock: bool
    # Just after it was shown `base`.
    shown_at: float = math.inf
    # The writer's style, if it goes through REST.
    rest_style: str = ""
    # The same for each table's part of one transaction.
    transaction: str = ""

    @property
    def style(self):
        return self.change.rsplit("-", 2)[0]


class Answered(NamedTuple):
    """The reply to one copy."""

    pointer: str
    answer: str
    at: float


class Held(NamedTuple):
    """A grant, or a heartbeat that succeeded after one."""

    lock: str
    name: str
    asked_at: float
    answered_at: float


class Released(NamedTuple):
    """An unlock is about to be sent."""

    lock: str
    at: float


class Failed(NamedTuple):
    """A call that reached a node, and got no answer, or an error other than a conflict."""

    style: str
    method: str
    error: str


class Fault(NamedTuple):
    kind: str
    at: float


KINDS = {kind.__name__: kind for kind in (Sent, Answered, Held, Released, Failed, Fault)}


class Journal:
    """Each note is one write, so a killed writer loses none and threads do not mix theirs."""

    def __init__(self, path):
        self.descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o644)

    def note(self, *entries):
        lines = [json.dumps([type(entry).__name__, *entry]) + "\n" for entry in entries]
        os.write(self.descriptor, "".join(lines).encode())

    def close(self):
        os.close(self.descriptor)


class JournalReader:
    """Follows a journal while it is being written."""

    def __init__(self, path):
        self.path = path
        self.offset = 0

    def new_entries(self):
        with open(self.path, "rb") as stream:
            stream.seek(self.offset)
            lines, newline, _unfinished = stream.read().rpartition(b"\n")
        self.offset += len(lines) + len(newline)
        rows = json.loads(b"[" + lines.replace(b"\n", b",") + b"]")
        return [KINDS[kind](*fields) for kind, *fields in rows]

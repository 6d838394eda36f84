"""The shared tables, and what a commit puts in them."""

import hashlib
from typing import NamedTuple

POINTER = "metadata_location"
PREVIOUS_POINTER = "previous_metadata_location"
# Stands in for a table's rows: a digest of every commit that the table was built on, in order.
CONTENTS = "contents"
# Names the last commit, in a table that is written through both doors.
LAST_COMMIT = "last-commit"
EMPTY = "empty"
DATABASE = "faults"


class SharedTable(NamedTuple):
    # Renames move the table back and forth if there are two.
    names: list
    first_pointer: str
    has_both_doors: bool = False
    # Only transactions write it. Among single commits, they would nearly always come too late.
    is_reserved: bool = False

    @property
    def key(self):
        return self.names[0]

    @property
    def has_files(self):
        return self.first_pointer.startswith("file:")

    def other_name(self, name):
        return self.names[self.names.index(name) - 1]

    def pointer_for(self, label):
        return f"{self.first_pointer.rpartition('/')[0]}/{label}.metadata.json"


class FinalState(NamedTuple):
    first_pointer: str
    pointer: str
    contents: str


def last_commit(properties, pointer):
    return properties.get(LAST_COMMIT, pointer)


def appended(contents, pointer):
    return hashlib.blake2b(f"{contents} {pointer}".encode(), digest_size=8).hexdigest()

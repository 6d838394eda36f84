"""The shared tables, and what a commit puts in them."""

import hashlib
from typing import NamedTuple

POINTER = "metadata_location"
PREVIOUS_POINTER = "previous_metadata_location"
# Stands in for a table's rows: a digest of every commit that the table was built on, in order.
CONTENTS = "contents"
EMPTY = "empty"
DATABASE = "faults"


class SharedTable(NamedTuple):
    # Renames move the table back and forth if there are two.
    names: list
    first_pointer: str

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


def appended(contents, pointer):
    return hashlib.blake2b(f"{contents} {pointer}".encode(), digest_size=8).hexdigest()

"""A PyIceberg process with default settings that appends each ID in a commit of its own.

Usage: pyiceberg_writer.py URI TABLE ID...

It prints a line when it is ready, and starts when its input ends. In place of an ID, `freeze`
makes it print a line and stop in the middle of a commit, holding the lock.
"""

import signal
import sys

import pyarrow as pa
from pyiceberg.catalog.hive import HiveCatalog
from pyiceberg.exceptions import CommitFailedException


def freeze(*_, **__):
    print("frozen", flush=True)
    signal.pause()


def append(catalog, name, number):
    while True:
        try:
            return catalog.load_table(name).append(pa.table({"id": [number]}))
        except CommitFailedException as error:
            if "Requirement failed" not in str(error):
                raise  # Not a conflict: it gave up waiting for the lock.


def main(uri, name, *ids):
    catalog = HiveCatalog("icelatch", uri=uri)
    print("ready", flush=True)
    sys.stdin.read()
    if ids == ("freeze",):
        catalog._write_metadata = freeze  # PyIceberg writes this file under the lock.
        ids = [-1]
    for number in ids:
        append(catalog, name, int(number))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The previous release, and what it means for a newer answer to keep to one of its own."""

import json
import os
from pathlib import Path

from support.commands import command
from support.icelatch import BINARY, run_icelatch

SOURCE = Path(os.environ["ICELATCH_RELEASE"])
OLD, NEW = SOURCE / "icelatch", BINARY

# These count time as it passes.
SPANS = {"age_ms", "silent_ms", "time_left_ms"}


def lay_out(store, binary):
    result = run_icelatch("schema", "init", "--store", store.url, binary=binary)
    assert result.returncode == 0, result.stderr
    return store


def ask(binary, node, *arguments):
    """What a command prints with --json."""
    return json.loads(command(node.uri, *arguments, "--json", binary=binary))


def departures(old, new, path=""):
    """Where `new` has changed or dropped a part of `old`. It may add keys and fields."""
    if hasattr(old, "thrift_spec") and type(new) is type(old):
        fields = {name: value for name, value in vars(old).items() if value is not None}
        return departures(fields, vars(new), path)
    if isinstance(old, dict) and isinstance(new, dict):
        lost = [f"{path}/{key} is gone" for key in old.keys() - new.keys()]
        pairs = [(key, old[key], new[key]) for key in old.keys() & new.keys() - SPANS]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        lost, pairs = [], zip(range(len(old)), old, new, strict=True)
    else:
        return [] if old == new else [f"{path} was {old!r}, and is {new!r}"]
    return lost + [each for key, *pair in pairs for each in departures(*pair, f"{path}/{key}")]

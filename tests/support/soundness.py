"""What a client wrote, as PyIceberg and icelatch's commands see it."""

import itertools
import json

from support.icelatch import run_icelatch


def operate(node, *arguments):
    result = run_icelatch(*arguments, "--server", node.uri, "--json")
    assert result.returncode == 0, result.stdout + result.stderr
    return json.loads(result.stdout)


def rows_of(table):
    return sorted((row["id"], row["city"]) for row in table.scan().to_arrow().to_pylist())


def assert_sound(node, table):
    """icelatch's account of the table agrees with its files, and no lock is left."""
    name = ".".join(table.name())
    history = operate(node, "table", "history", name)
    pointers = [entry.metadata_file for entry in table.metadata.metadata_log]
    pointers.append(table.metadata_location)
    changes = [(each["old_pointer"], each["new_pointer"]) for each in history["changes"]]
    assert changes[::-1] == list(itertools.pairwise([None, *pointers]))
    assert history["refusals"] == []

    (report,) = operate(node, "table", "check", name)["tables"]
    assert (report["state"], report["metadata_location"]) == ("whole", table.metadata_location)
    totals = table.current_snapshot().summary
    assert report["data_files"] == int(totals["total-data-files"])
    assert report["delete_files"] == int(totals["total-delete-files"])
    assert operate(node, "locks", name) == []

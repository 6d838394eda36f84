"""Conditions that Hive's own classes serialise, put to a node and to a stock server alike."""

import os
import random
import subprocess
from pathlib import Path

import pytest
from thrift.Thrift import TException

from metastore import ttypes
from support.client import Client, columns, hive_table
from support.hiveserver import JAVA_8, MatchingStockHms, class_path, java_8
from support.icelatch import Icelatch
from support.partitions import partition
from support.tools import HIVE_LAYOUTS

NULL = "__HIVE_DEFAULT_PARTITION__"
SEED = int(os.environ.get("ICELATCH_TEST_SEED", "1"))
# For each key: its type, how a constant of it is written, and its values.
KEYS = {
    "s": ("string", "'{}'", ["a", "B", "ab", "b c", "x/y", "10", "9", "é"]),
    "c": ("char(3)", "'{}'", ["a  ", "ab ", "abc", "b  "]),
    "v": ("varchar(5)", "'{}'", ["a", "ab", "b", "c=d"]),
    "y": ("tinyint", "{}Y", ["-3", "0", "9", "10"]),
    "h": ("smallint", "{}", ["-300", "2", "10", "1000"]),
    "i": ("int", "{}", ["-10", "-9", "0", "9", "10", "100000"]),
    "l": ("bigint", "{}L", ["-1", "7", "9007199254740992", "9007199254740993"]),
    "f": ("float", "{}", ["-1.5", "0.25", "2.0", "10.0"]),
    "d": ("double", "{}D", ["-0.1", "0.1", "2.5", "100.0"]),
    "m": ("decimal(10,2)", "{}BD", ["-1.25", "0", "9.5", "10.75"]),
    "b": ("boolean", "{}", ["true", "false"]),
    "day": ("date", "DATE '{}'", ["1969-12-31", "2024-02-29", "2026-01-09", "2026-01-10"]),
    "ts": ("timestamp", "TIMESTAMP '{}'", ["2026-01-01 00:00:00", "2026-01-01 09:30:01.5"]),
}
# A name that is made of all the keys would be too long.
TABLES = {
    "usual": ["s", "i", "day"],
    "texts": ["c", "v", "b", "ts"],
    "integers": ["y", "h", "l"],
    "reals": ["f", "d", "m"],
}


def random_test(dice, key):
    _, form, values = KEYS[key]
    if key in ("day", "ts") and dice.random() < 0.3:
        form = "'{}'"
    if key in ("h", "i") and dice.random() < 0.2:
        form = "{}.5"
    first, second, third = (form.format(dice.choice(values).strip()) for _ in range(3))
    negation = dice.choice(["", "", "NOT "])
    operator = dice.choice(["=", "<>", "<", "<=", ">", ">="])
    return dice.choice(
        [
            f"{key} {operator} {first}",
            f"{key} {operator} {first}",
            f"{first} {operator} {key}",
            f"{key} {negation}IN ({first}, {second}, {third})",
            f"{key} {negation}BETWEEN {first} AND {second}",
            f"{key} IS {negation}NULL",
        ]
    )


def random_condition(dice, keys, depth):
    if depth == 0:
        return random_test(dice, dice.choice(keys))
    left, right = (random_condition(dice, keys, dice.randrange(depth)) for _ in range(2))
    return f"{dice.choice(['', '', '', 'NOT '])}(({left}) {dice.choice(['AND', 'OR'])} ({right}))"


def serialised(version, conditions, folder):
    """Each condition's bytes, unless Hive folds it to a constant."""
    path = ":".join(map(str, class_path(version)))
    source = Path(__file__).with_name("Serialise.java")
    subprocess.run([JAVA_8 / "javac", "-proc:none", "-cp", path, "-d", folder, source], check=True)
    keys = [f"{name}:{facts[0]}" for name, facts in KEYS.items()]
    command = java_8([folder, *class_path(version)], "Serialise", version[0], *keys)
    text = "".join(f"{condition}\n" for condition in conditions)
    result = subprocess.run(command, input=text, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    lines = zip(conditions, result.stdout.splitlines(), strict=True)
    return {condition: bytes.fromhex(line) for condition, line in lines if line != "-"}


def fill(client, dice):
    for name, keys in TABLES.items():
        definitions = columns(*(f"{key} {KEYS[key][0]}" for key in keys))
        table = client.created(hive_table("default", name, partitionKeys=definitions))
        rows = {tuple(dice.choice([*KEYS[key][2], NULL]) for key in keys) for _ in range(60)}
        client.add_partitions([partition(table, *row) for row in sorted(rows)])


def selected(client, table, expression):
    request = ttypes.PartitionsByExprRequest("default", table, expression, NULL)
    try:
        result = client.get_partitions_by_expr(request)
    except TException as error:
        return f"{type(error).__name__}: {error.message[:200]}"
    return sorted(each.values for each in result.partitions), result.hasUnknownPartitions


def without_null_texts(table, selection):
    """Stock compares such a partition as text or as NULL, by which of its two evaluators happens to
    take the whole condition. docs/api.md says how far icelatch follows it."""
    places = [place for place, key in enumerate(TABLES[table]) if key in ("s", "c", "v")]
    rows, is_unsure = selection
    return [row for row in rows if all(row[place] != NULL for place in places)], is_unsure


@pytest.fixture
def both(version, sql_server, tmp_path):
    store = sql_server.new_store(HIVE_LAYOUTS[version])
    with (
        Icelatch(store.url, tmp_path) as node,
        MatchingStockHms(version, store, tmp_path) as stock,
        Client(node.port) as ours,
        Client(stock.port) as theirs,
    ):
        yield ours, theirs


def test_the_same_partitions_are_selected(version, both, tmp_path):
    dice = random.Random(SEED)
    fill(both[0], dice)
    tables = {
        random_condition(dice, keys, dice.randrange(4)): name
        for name, keys in TABLES.items()
        for _ in range(150)
    }
    expressions = serialised(version, list(tables), tmp_path)
    differences, compared = {}, 0
    for condition, expression in expressions.items():
        table = tables[condition]
        ours, theirs = (selected(client, table, expression) for client in both)
        # Stock cannot read back all that Hive writes.
        if isinstance(theirs, str):
            continue
        compared += 1
        if condition.endswith("))") and not isinstance(ours, str):
            ours, theirs = (without_null_texts(table, each) for each in (ours, theirs))
        if ours != theirs:
            differences[condition] = ours, theirs
    assert differences == {}
    assert compared > 500

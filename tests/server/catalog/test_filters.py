"""Partition filters as engines generate them, over values as writers have stored them."""

import functools
import operator
import random

import pytest
from thrift.Thrift import TException

from support.client import columns, hive_table, refusal
from support.partitions import partition

DEFAULT = "__HIVE_DEFAULT_PARTITION__"
FIFTH = ["2024-01-05", "2024-01-05 00:00:00", "2024-1-5", "2024-01-05T00:00:00.0", " 2024/1/05"]
DAYS = [*FIFTH, "2024-1-4", "2024-01-10", "2024-10-1", "someday", DEFAULT]
SEVEN = ["7", "007", "+7", " 7", "7.0"]
NUMBERS = [*SEVEN, "-7", "10", "0", "seven", DEFAULT]
TEN = ["2024-01-05 10:00:00", "2024-01-05 10:00:00.0", "2024-1-5 10:00", "2024-01-05T10:00:00Z"]
TIMES = [*TEN, "2024-01-05", "2024-01-05 9:59:59.5", "2024-01-05 10:00:00.000000001", DEFAULT]
USERS = ["dom\\user", "dom\\user2", "dom\\", "dom\\\\x", "domuser", "dom.x", "a!b", "a_b", "a'b"]


@pytest.fixture
def search(client, db):
    """Makes a table with these keys and partitions, and gives a function that filters it."""

    def make(keys, rows):
        table = client.created(hive_table(db, "t", "gs://b/t", partitionKeys=columns(*keys)))
        client.add_partitions([partition(table, *row) for row in rows])

        def find(text):
            found = [tuple(p.values) for p in client.get_partitions_by_filter(db, "t", text, -1)]
            assert client.get_num_partitions_by_filter(db, "t", text) == len(found)
            return set(found)

        return find

    return make


CASES = {
    "date": (
        DAYS,
        {
            'p = "2024-01-05"': FIFTH,
            "p = 2024-1-5": FIFTH,
            'p = "2024-01-05 10:00:00"': FIFTH,
            'p in ("2024-01-05 00:00:00", "2024-01-04")': [*FIFTH, "2024-1-4"],
            'p > "2024-01-05"': ["2024-01-10", "2024-10-1"],
            'p <= "2024-01-05"': [*FIFTH, "2024-1-4"],
            'p != "2024-01-05"': ["2024-1-4", "2024-01-10", "2024-10-1"],
            f'p in ("2024-01-05", "{DEFAULT}")': [*FIFTH, DEFAULT],
            f'p != "{DEFAULT}"': DAYS[:-1],
        },
    ),
    "int": (
        NUMBERS,
        {
            "p = 7": SEVEN,
            "p = 0": ["0"],
            "p between -7 and 7": [*SEVEN, "-7", "0"],
            f'p = 7 or p = "{DEFAULT}"': [*SEVEN, DEFAULT],
            f'p not in (7, "{DEFAULT}")': ["-7", "10", "0"],
        },
    ),
    "timestamp": (
        TIMES,
        {
            'p = "2024-01-05 10:00:00"': TEN,
            'p < "2024-01-05 10:00:00.0"': ["2024-01-05", "2024-01-05 9:59:59.5"],
            'p > "2024-01-05 10:00:00"': ["2024-01-05 10:00:00.000000001"],
            'p = "2024-01-05 00:00:00"': ["2024-01-05"],
            'p >= "2024"': TIMES[:-1],
        },
    ),
    "string": (
        USERS,
        {
            r'p like "dom\user.*"': ["dom\\user", "dom\\user2"],
            r'p like ".*\user"': ["dom\\user"],
            r'p like "dom\.*"': ["dom\\user", "dom\\user2", "dom\\", "dom\\\\x", "dom.x"],
            r'p like "dom\\x"': ["dom\\\\x"],
            r'p like ".*\"': ["dom\\"],
            r'p = "dom\user"': ["dom\\user"],
            r'p = "dom\\user"': ["dom\\user"],
            r'p = "dom\\x"': ["dom\\\\x"],
            r"p in ('a\'b', 'a_b')": ["a'b", "a_b"],
            r'p = "dom\" or p = "a!b"': ["dom\\", "a!b"],
            r'p like "a\_b"': ["a_b"],
            'p like "a!."': ["a!b"],
        },
    ),
}


@pytest.mark.parametrize("kind", CASES)
def test_values_as_they_were_stored(search, kind):
    values, cases = CASES[kind]
    find = search([f"p {kind}"], [[value] for value in values])
    for text, expected in cases.items():
        assert find(text) == {(value,) for value in expected}, text


def test_a_backslash_in_a_filter_of_tables(client, db):
    client.create_table(hive_table(db, owner="dom\\user"))
    text = r'hive_filter_field_owner__ like "dom\us.*"'
    assert client.get_table_names_by_filter(db, text, -1) == ["t"]


def test_many_tests_of_parameters(client, db):
    client.create_table(hive_table(db, parameters={"k": "4999"}))
    values = " or ".join(f'hive_filter_field_params__k = "{n}"' for n in range(5000))
    assert client.get_table_names_by_filter(db, values, -1) == ["t"]
    keys = " or ".join(f'hive_filter_field_params__k{n} = "1"' for n in range(251))
    assert "at most 250" in refusal(TException, client.get_table_names_by_filter, db, keys, -1)


SHAPES = {
    "left": lambda word, terms: functools.reduce(lambda a, b: f"({a} {word} {b})", terms),
    "right": lambda word, terms: functools.reduce(lambda a, b: f"({b} {word} {a})", terms),
    "doubled": lambda word, terms: functools.reduce(lambda a, b: f"(({a} {word} ({b})))", terms),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_a_bracket_for_each_value(client, db, search, shape):
    find = search(["p string", "n int"], [["v0", "1"], ["v999", "2"], ["v1000", "1"]])
    chain = SHAPES[shape]
    assert find(chain("OR", [f'p = "v{n}"' for n in range(1000)])) == {("v0", "1"), ("v999", "2")}
    assert find(chain("AND", [f'p != "v{n}"' for n in range(1000)])) == {("v1000", "1")}
    assert find(chain("or", [f'(p = "v{n}" and n = 2)' for n in range(5000)])) == {("v999", "2")}
    owners = [f'hive_filter_field_owner__ = "{name}"' for name in [*range(999), "alice"]]
    assert client.get_table_names_by_filter(db, chain("or", owners), -1) == ["t"]


def test_true_depth_is_still_refused(search):
    find = search(["p int"], [["1"]])
    alternating = functools.reduce(lambda a, n: f"({a} or p = {n}) and p > 0", range(1000), "p = 1")
    for text in alternating, "(" * 1000000:
        assert "limits.filter-depth" in refusal(TException, find, text)


OPERATORS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


def any_filter(chance, rows, depth):
    """A filter's text, and the rows that it means."""
    if depth == 0 or chance.random() < 0.2:
        place, value = chance.randrange(2), str(chance.randrange(5))
        sign = chance.choice(list(OPERATORS))
        meant = {row for row in rows if OPERATORS[sign](row[place], value)}
        return f'{"sn"[place]} {sign} "{value}"', meant
    word, join = chance.choice([(" or ", set.union), (" and ", set.intersection)])
    parts = [any_filter(chance, rows, depth - 1) for _ in range(chance.randint(1, 3))]
    return f"({word.join(text for text, _ in parts)})", join(*(meant for _, meant in parts))


def test_any_filter_means_what_it_says(search):
    rows = [(str(s), str(n)) for s in range(4) for n in range(4)]
    find = search(["s string", "n int"], rows)
    chance = random.Random(17)
    for _ in range(300):
        text, meant = any_filter(chance, rows, 4)
        assert find(text) == meant, text

"""The same random calls, valid and not, to icelatch and to stock HMS 3.1.3.

Each server has its own database and warehouse. DIFFERENTIAL_SEED picks other calls, and
DIFFERENTIAL_ROUNDS more of them."""

import contextlib
import os
import random
import re
import time
from collections import Counter
from typing import NamedTuple

import pytest
from hive_metastore import ThriftHiveMetastore
from hive_metastore import ttypes as hive
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TException
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport, TTransportException

from support.icelatch import Icelatch
from support.stock_hms import StockHms

SEED = os.environ.get("DIFFERENTIAL_SEED", "1")
ROUNDS = int(os.environ.get("DIFFERENTIAL_ROUNDS", "10"))
CALLS_IN_A_ROUND = 60


class Difference(NamedTuple):
    """Patterns for the method, each side's outcome (`ok`, or `Exception: message`), every field
    that differs, and the arguments."""

    reason: str
    method: str
    stock: str
    node: str
    fields: str = "raised|result|folder"
    sent: str = ""


INTENDED = {
    "crashes": Difference(
        "Stock fails inside, or with an exception that the call does not declare.",
        ".*",
        "TApplicationException|MetaException: .*NullPointerException",
        r"(?!TApp)\w+Exception",
        "raised",
    ),
    "empty parents": Difference(
        "icelatch removes the parent folders that a moved partition leaves empty.",
        "rename_partition|exchange_partitions",
        "ok",
        "ok",
        r"folder .*/(region|n)=[^/]* only in stock",
    ),
    "failed batches": Difference(
        "A batch is all or nothing. Stock leaves some of the folders that it made.",
        "add_partitions.*",
        r"\w+Exception",
        r"\w+Exception",
        "folder .* only in stock",
    ),
    "partitions elsewhere": Difference(
        "A dropped database's managed partitions go wherever they are, as with drop_table.",
        "drop_database",
        "ok",
        "ok",
        r"folder /r\d+outside.* only in stock",
    ),
    "names in a missing table": Difference(
        "icelatch follows Hive 4.0, which lists no partition names instead of failing.",
        "get_partition_names",
        "NoSuchObjectException",
        "ok",
    ),
    "external data": Difference(
        "Stock 3.1 truncates an external table, whose files the metastore does not own.",
        "truncate_table",
        ".*",
        "MetaException: Cannot truncate",
    ),
    "statistics of no column": Difference(
        "Stock 3.1 stores partition statistics for a column that does not exist.",
        "update_partition_column_statistics",
        "ok",
        "MetaException: Column absent",
    ),
    "spaces in table names": Difference(
        "icelatch follows Hive 4, which allows more characters in a table's name.",
        "create_table|alter_table",
        "Invalid.*bad name is not a valid",
        ".*",
    ),
    "malformed partition names": Difference(
        "icelatch follows Hive 4, which refuses them. Stock 3.1 returns nothing.",
        "partition_name_to_.*",
        "ok",
        "MetaException: Partition name is invalid",
    ),
    "statistics of nothing": Difference(
        "A missing table or partition is always a NoSuchObjectException.",
        "(update|delete)_.*_column_statistics",
        "InvalidObjectException|MetaException: Partition name is invalid",
        "NoSuchObjectException",
        "raised",
    ),
    "file counts": Difference(
        "A cascade or a rename lists no files, so it adds no counts to partitions without them.",
        "get_partition.*|exchange_partitions|drop_partitions_req",
        "ok",
        "ok",
        r"result.*parameters\.(numFiles|totalSize) only in stock",
    ),
    "names as stored": Difference(
        "Added partitions come back with lower-case names. Stock echoes the request.",
        "add_partition.*|append_partition.*",
        "ok",
        "ok",
        r"result.*(dbName|tableName)",
    ),
    "case of function names": Difference(
        "Stock 3.1 stores a function's name in lower case, but looks for it as given.",
        ".*_function",
        ".*",
        ".*",
        sent=".*'F'",
    ),
    "resources of an altered function": Difference(
        "Stock keeps the old resources, so Trino's CREATE OR REPLACE FUNCTION has no effect.",
        "get_function",
        "ok",
        "ok",
        "result.resourceUris",
    ),
    "unescaped values": Difference(
        "get_partition_values returns values. Stock 3.1 returns them escaped, as in a name.",
        "get_partition_values",
        "ok",
        "ok",
        r"result.*row\S* .*%[0-9A-F]{2}",
    ),
    "LIKE beside other types": Difference(
        "Stock 3.1 runs LIKE on its slow path, which cannot compare integers or dates.",
        "get_.*partitions_by_filter",
        "MetaException: Filtering is supported only on partition keys of type string",
        "ok",
        sent=".* like ",
    ),
}

TIMES = {"createTime", "transient_lastDdlTime", "lastAnalyzed"}
# Ids, and fields that Hive 3 does not have.
MASKED = {"id", "type", "writeId", "engine", "isStatsCompliant", "accessType"}
UNORDERED = re.compile("function|statistics|aggr|table_names|values|drop_partitions|exchange")

KEYS = {"region": "string", "n": "int", "day": "date"}
VALUES = {
    "region": ["east", "west", "East", "a/b", "x y", "50%", "k=v", "a_b"],
    "n": ["1", "2", "10", "-3"],
    "day": ["2024-01-31", "2024-02-01"],
}
COLUMNS = {"id": "bigint", "name": "string", "flag": "boolean", "score": "double"}
BAD_FILTERS = ["region =", "nokey = 1", "(n = 1", "n = 'x'", "region = 1", "n ~ 2", "and"]


def fields(types):
    return [hive.FieldSchema(*item) for item in types.items()]


def descriptor(columns=COLUMNS, location=None):
    serde = hive.SerDeInfo(None, "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe", {})
    formats = [f"org.apache.hadoop.mapred.Text{way}Format" for way in ("Input", "Output")]
    return hive.StorageDescriptor(fields(columns), location, *formats, False, -1, serde, [], [], {})


def partition_name(values):
    escaped = (re.sub("[/%=]", lambda match: f"%{ord(match[0]):02X}", value) for value in values)
    return "/".join(f"{key}={value}" for key, value in zip(KEYS, escaped, strict=False))


class Calls:
    """Makes one round's calls for one server. Two with the same seed make the same calls."""

    def __init__(self, number, warehouse):
        self.random = random.Random(f"{SEED}/{number}")
        self.pick = self.random.choice
        self.databases = [f"r{number}a", f"r{number}b"]
        self.outside = f"file:{warehouse}/r{number}outside"
        self.common = [self.new_values() for _ in range(5)]

    def rarely(self, usual, *others):
        return self.pick(others) if self.random.random() < 0.08 else usual

    def flag(self):
        return self.pick([True, False])

    def several(self, make):
        return [make() for _ in range(self.rarely(self.pick([1, 2, 3]), 0))]

    def db(self):
        return self.rarely(self.databases[0], self.databases[1], self.databases[0].upper(), "none")

    def name(self):
        return self.rarely(self.pick(["t", "t", "u", "ext"]), "T", "plain", "fresh")

    def limit(self):
        return self.pick([-1, -1, -1, 1, 3])

    def new_values(self):
        return [self.pick(VALUES[key]) for key in KEYS]

    def values(self):
        return self.rarely(self.pick(self.common), self.new_values(), ["east"], [])

    def prefix(self):
        values = [self.pick([value, value, ""]) for value in self.pick(self.common)]
        return self.rarely(values[: self.pick([1, 2, 3])], [], [*values, "more"])

    def part_name(self):
        return self.rarely(partition_name(self.values()), "nonsense", "other=1")

    def column(self):
        return self.rarely(self.pick(list(COLUMNS)), "absent")

    def parameters(self):
        return self.pick([{}, {"team": "data"}, {"team": "web", "tier": "hot"}])

    def database(self, name):
        owner = {"ownerName": self.pick(["alice", "bob"]), "ownerType": hive.PrincipalType.USER}
        return hive.Database(name, "about", None, self.parameters(), **owner)

    def table(self, db, name, columns=COLUMNS):
        external = name == "ext"
        return hive.Table(
            name,
            db,
            self.pick(["alice", "bob"]),
            sd=descriptor(columns, f"{self.outside}/{db.lower()}" if external else None),
            partitionKeys=[] if name == "plain" else fields(KEYS),
            parameters=self.parameters() | ({"EXTERNAL": "TRUE"} if external else {}),
            tableType="EXTERNAL_TABLE" if external else "MANAGED_TABLE",
        )

    def partition(self, db, name, values=None):
        values = values or self.pick([self.values(), self.new_values()])
        location = self.rarely(None, f"{self.outside}/p{self.random.getrandbits(32)}")
        return hive.Partition(values, db, name, 0, 0, descriptor(location=location), {})

    def function(self, db, name):
        jars = [hive.ResourceUri(hive.ResourceType.JAR, f"file:/{jar}.jar") for jar in "ab"]
        owner = ("alice", hive.PrincipalType.USER)
        kind, used = hive.FunctionType.JAVA, jars[: self.pick([0, 1, 2])]
        return hive.Function(name, db, self.pick(["x.One", "x.Two"]), *owner, 0, kind, used)

    def statistics(self, db, name, partition=None):
        low, high, nulls = sorted(self.random.randrange(100) for _ in range(3))
        data = {
            "id": {"longStats": hive.LongColumnStatsData(low, high, nulls, 7)},
            "name": {"stringStats": hive.StringColumnStatsData(high, low / 2, nulls, 7)},
            "flag": {"booleanStats": hive.BooleanColumnStatsData(low, high, nulls)},
            "score": {"doubleStats": hive.DoubleColumnStatsData(low / 4, high / 4, nulls, 7)},
        }
        objects = [
            hive.ColumnStatisticsObj(key, COLUMNS[key], hive.ColumnStatisticsData(**data[key]))
            for key in self.random.sample(list(data), 3)
        ]
        about = hive.ColumnStatisticsDesc(partition is None, db, name, partition, 1)
        return hive.ColumnStatistics(about, objects)

    def any_statistics(self, db, name, partition=None):
        statistics = self.statistics(db, name, partition)
        first = statistics.statsObj[0]
        first.colName = self.rarely(first.colName, "absent")
        return statistics

    def condition(self, depth=2):
        if depth and self.flag():
            joint = self.pick(["and", "or", "AND"])
            return f"({self.condition(depth - 1)} {joint} {self.condition(depth - 1)})"
        key = self.pick(list(KEYS))
        quote = "" if key == "n" else self.pick("'\"")
        one, other = (f"{quote}{self.pick(VALUES[key])}{quote}" for _ in range(2))
        operator = self.pick(["=", "!=", "<>", "<", "<=", ">", ">="])
        forms = [f"{key} {operator} {one}"] * 3 + [f"{one} {operator} {key}"]
        forms.append(f"{key} {self.pick(['', 'not '])}between {one} and {other}")
        if key == "region":
            forms.append(f"region like '{self.pick(['e.*', '.*st', '.*a.*', 'west'])}'")
        return self.pick(forms)

    def filter(self):
        return self.rarely(self.condition(), "", *BAD_FILTERS)

    def opening(self):
        """Valid calls only: one that a single server took would end the round before it began."""
        db = self.databases[0]
        for name in self.databases:
            yield "create_database", self.database(name)
        for name in ("t", "u", "ext", "plain"):
            yield "create_table", self.table(db, name)
        values = sorted({tuple(values) for values in self.common})
        for name, own in {"t": values, "u": values[:1], "ext": values[1:]}.items():
            yield "add_partitions", [self.partition(db, name, list(each)) for each in own]
        for each in values[:3]:
            statistics = self.statistics(db, "t", partition_name(each))
            yield "update_partition_column_statistics", statistics
        yield "update_table_column_statistics", self.statistics(db, "plain")
        yield "create_function", self.function(db, "f")

    def any_call(self):
        db, name, function = self.db(), self.name(), self.pick(["f", "f", "g", "F"])
        table, flat_table = (db, name), (db, self.rarely("plain", "t", "fresh"))
        user = ("alice", ["staff"])
        columns = sorted(set(self.several(self.column)))
        names = sorted(set(self.several(self.part_name)))
        parts = self.several(lambda: self.partition(*table))
        spec = dict(zip(KEYS, self.pick(self.common)[: self.pick([1, 2, 3])], strict=False))
        new_columns = self.pick([COLUMNS | {"more": "int"}, COLUMNS | {"id": "string"}])
        new_name = self.rarely(self.pick(["fresh", "u"]), "bad name")
        table_filter = self.pick(
            ['hive_filter_field_owner__ = "bob"', 'hive_filter_field_params__team <> "web"', "("]
        )
        keys = fields(dict(list(KEYS.items())[: self.pick([1, 2, 3])]))
        by_names = hive.RequestPartsSpec(names)
        stats_request = hive.PartitionsStatsRequest(*table, columns, names)
        usual = [
            ("get_database", db),
            ("get_table", *table),
            ("get_tables", db, self.pick(["*", "t|u", "e*"])),
            ("get_table_names_by_filter", db, table_filter, -1),
            ("create_table", self.table(db, self.rarely(name, "bad name"))),
            ("alter_table", *table, Edit(dbName=self.db(), tableName=new_name)),
            ("alter_table_with_cascade", *table, Edit(cols=fields(new_columns)), self.flag()),
            ("add_partition", self.partition(*table)),
            ("add_partitions", parts),
            ("add_partitions_req", hive.AddPartitionsRequest(*table, parts, self.flag(), True)),
            ("append_partition", *table, self.pick([self.values(), self.new_values()])),
            ("append_partition_by_name", *table, self.part_name()),
            ("get_partition", *table, self.values()),
            ("get_partition_by_name", *table, self.part_name()),
            ("get_partition_with_auth", *table, self.values(), *user),
            ("get_partitions", *table, self.limit()),
            ("get_partition_names", *table, self.limit()),
            ("get_partitions_by_names", *table, names),
            ("get_partitions_ps", *table, self.prefix(), -1),
            ("get_partitions_ps_with_auth", *table, self.prefix(), -1, *user),
            ("get_partition_names_ps", *table, self.prefix(), -1),
            *[("get_partitions_by_filter", *table, self.filter(), self.limit())] * 4,
            ("get_num_partitions_by_filter", *table, self.filter()),
            ("get_partition_values", hive.PartitionValuesRequest(*table, keys)),
            ("partition_name_to_vals", self.part_name()),
            ("partition_name_to_spec", self.part_name()),
            ("alter_partition", *table, Edit(self.values(), parameters=self.parameters())),
            ("rename_partition", *table, (old := self.values()), Edit(old, values=self.values())),
            ("rename_partition", *table, old, Edit(old, values=self.new_values())),
            ("exchange_partitions", spec, *table, self.db(), self.name()),
            ("drop_partition", *table, self.values(), self.flag()),
            ("drop_partition_by_name", *table, self.part_name(), self.flag()),
            (
                "drop_partitions_req",
                hive.DropPartitionsRequest(*table, by_names, True, self.flag()),
            ),
            ("truncate_table", *table, self.pick([None, names])),
            ("create_function", self.function(db, function)),
            ("get_function", db, function),
            ("get_functions", db, self.pick(["*", "f*", "g|h"])),
            ("alter_function", db, function, self.function(db, self.pick([function, "h"]))),
            ("drop_function", db, function),
            ("update_table_column_statistics", self.any_statistics(*flat_table)),
            ("update_partition_column_statistics", self.any_statistics(*table, self.part_name())),
            ("get_table_statistics_req", hive.TableStatsRequest(*flat_table, columns)),
            ("get_partitions_statistics_req", stats_request),
            ("get_aggr_stats_for", stats_request),
            ("delete_table_column_statistics", *flat_table, self.column(), None),
            ("delete_partition_column_statistics", *table, self.part_name(), self.column(), None),
        ]
        return self.rarely(
            self.pick(usual),
            ("create_database", self.database(self.pick([*self.databases, "bad name"]))),
            ("alter_database", db, self.database(db)),
            ("drop_database", self.rarely(self.databases[1], db), True, self.flag()),
            ("drop_table", *table, self.flag()),
        )

    def __iter__(self):
        yield from self.opening()
        for _ in range(CALLS_IN_A_ROUND):
            yield self.any_call()
        for db in self.databases:
            for name in ("t", "u", "ext", "fresh"):
                yield "get_partitions", db, name, -1
            yield "drop_database", db, True, True


class Edit:
    """Stands for the call's table, or one of its partitions, as stored but for these fields."""

    def __init__(self, partition=None, /, **changes):
        self.partition, self.changes = partition, changes

    def __repr__(self):
        return f"Edit({self.partition}, {self.changes})"

    def applied(self, client, db, name):
        try:
            if self.partition is None:
                result = client.get_table(db, name)
            else:
                result = client.get_partition(db, name, self.partition)
        except (hive.NoSuchObjectException, hive.MetaException):
            result = hive.Table(name, db, partitionKeys=[], tableType="MANAGED_TABLE")
            if self.partition is not None:
                result = hive.Partition(self.partition, db, name)
            result.sd, result.parameters = descriptor(), {}
        for field, value in self.changes.items():
            setattr(result.sd if field == "cols" else result, field, value)
        return result


class Side:
    """A server's warehouse, and a client with all of Hive's calls."""

    def __init__(self, server):
        self.warehouse = server.warehouse
        socket = TSocket("127.0.0.1", server.port)
        socket.setTimeout(60_000)
        self.transport = TBufferedTransport(socket)
        self.client = ThriftHiveMetastore.Client(TBinaryProtocol(self.transport))
        self.transport.open()

    def close(self):
        self.transport.close()

    def reconnect(self):
        self.close()
        self.transport.open()


def flat(value, path=""):
    """Every field under its dotted path, so that pytest names the ones that differ."""
    if hasattr(value, "thrift_spec"):
        value = vars(value)
    elif isinstance(value, list):
        value = dict(enumerate(value)) or value
    if not (value and isinstance(value, dict)):
        return {path[1:]: value}
    return {p: v for key, item in value.items() for p, v in flat(item, f"{path}.{key}").items()}


def plain(value, warehouse, unordered):
    """The value, less times, ids and the warehouse's own path."""
    if isinstance(value, hive.PartitionValuesRow):
        return {"row": "/".join(value.row)}
    if hasattr(value, "thrift_spec"):
        masked = MASKED - {"type"} if isinstance(value, hive.FieldSchema) else MASKED
        value = {k: v for k, v in vars(value).items() if v is not None and k not in masked}
    if isinstance(value, dict):
        items = sorted(value.items())
        return {k: bool(v) if k in TIMES else plain(v, warehouse, unordered) for k, v in items}
    if isinstance(value, list):
        items = [plain(item, warehouse, unordered) for item in value]
        return sorted(items, key=repr) if unordered else items
    return value.replace(str(warehouse), "") if isinstance(value, str) else value


def observe(side, number, method, *arguments):
    """Make the call, and return its outcome in words and everything that is compared."""
    arguments = [
        each.applied(side.client, *arguments[:2]) if isinstance(each, Edit) else each
        for each in arguments
    ]
    try:
        result = getattr(side.client, method)(*arguments)
        outcome, seen = "ok", {"result": plain(result, side.warehouse, UNORDERED.search(method))}
    except TTransportException:
        raise
    except TException as error:
        outcome, seen = f"{type(error).__name__}: {error.message}", {"raised": type(error).__name__}
        if outcome.startswith(("Meta", "TApp")) and not method.startswith("get_"):
            side.reconnect()  # Stock may have left the connection's transaction open.
        if method.startswith("add_partitions"):
            time.sleep(0.2)  # Stock's threads go on making folders after it has replied.
    tops = [top for end in ("[ab].db", "outside") for top in side.warehouse.glob(f"r{number}{end}")]
    folders = [folder for top in tops for folder, _, _ in os.walk(top)]
    return outcome, flat(seen) | {f"folder {plain(f, side.warehouse, False)}": 1 for f in folders}


def is_intended(method, sent, stock, node, field):
    return any(
        re.fullmatch(each.method, method)
        and re.match(each.stock, stock)
        and re.match(each.node, node)
        and re.match(each.fields, field)
        and re.match(each.sent, sent)
        for each in INTENDED.values()
    )


def differences(stock, node):
    for path in sorted(stock | node):
        if path not in node or path not in stock:
            yield f"{path} only in {'stock' if path in stock else 'icelatch'}"
        elif stock[path] != node[path]:
            yield f"{path} {stock[path]!r} != {node[path]!r}"


def level(sides, unlike):
    """Remove the folders that only stock has. False if icelatch has one of its own."""
    for each in reversed(unlike):
        if match := re.fullmatch("folder /(.*) only in stock", each):
            (sides[0].warehouse / match[1]).rmdir()
    return not any(re.fullmatch("folder .* only in icelatch", each) for each in unlike)


@pytest.fixture(scope="module")
def sides(sql_server, tmp_path_factory):
    one, other = (tmp_path_factory.mktemp(name) for name in ("stock", "node"))
    settings = {"hive.hmshandler.retry.attempts": 1, "hive.hmshandler.retry.interval": "1ms"}
    with (
        StockHms("3.1.3", sql_server.new_store("3.1"), one, settings) as hms,
        Icelatch(sql_server.new_store("3.1").url, other) as icelatch,
        contextlib.closing(Side(hms)) as stock,
        contextlib.closing(Side(icelatch)) as node,
    ):
        yield stock, node


@pytest.mark.parametrize("number", range(ROUNDS))
def test_random_calls(sides, number):
    faults, outcomes = [], Counter()
    for calls in zip(*(Calls(number, side.warehouse) for side in sides), strict=True):
        (stock, expected), (node, seen) = (
            observe(side, number, *call) for side, call in zip(sides, calls, strict=True)
        )
        outcomes[stock == "ok"] += 1
        method, *arguments = calls[0]
        sent = re.sub(r"sd=Stor.*?SubDirectories=None\), |\w+=None(, )?", "", repr(arguments))
        unlike = list(differences(expected, seen))
        if wrong := [each for each in unlike if not is_intended(method, sent, stock, node, each)]:
            faults.append(
                f"{method}{sent:.300}\n  stock {stock:.200}\n  node {node}\n  {wrong[:4]}"
            )
        writes = not method.startswith(("get_", "partition_name"))
        if writes and (stock == "ok") != (node == "ok") or not level(sides, unlike):
            break  # The two no longer hold the same.
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
    assert outcomes[True] >= 12, "a round needs its opening calls to succeed"

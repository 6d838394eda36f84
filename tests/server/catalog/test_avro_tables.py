"""An Avro table's fields are those of its schema."""

import json

import pytest
from thrift.Thrift import TException

from metastore.ttypes import MetaException
from support.client import columns, hive_table, refusal

SERDE = "org.apache.hadoop.hive.serde2.avro.AvroSerDe"
LITERAL, URL = "avro.schema.literal", "avro.schema.url"


def record(name, more=None, **types):
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return {"type": "record", "name": name, "fields": fields, **(more or {})}


def logical(kind, name, **more):
    return {"type": kind, "logicalType": name, **more}


TYPES = [
    ("long", "bigint"),
    ("bytes", "binary"),
    ("null", "void"),
    (["null", "string"], "string"),
    (["int", "null", "string"], "uniontype<int,string>"),
    ({"type": "double"}, "double"),
    (logical("bytes", "decimal", precision=9, scale="2"), "decimal(9,2)"),
    (logical("string", "varchar", maxLength=8), "varchar(8)"),
    (["null", logical("int", "date")], "date"),
    (logical("long", "timestamp-millis"), "timestamp"),
    (logical("long", "timestamp-micros"), "bigint"),
    ({"type": "enum", "name": "Suit", "symbols": ["A"]}, "string"),
    ({"type": "fixed", "name": "Hash", "size": 4}, "binary"),
    (record("Point", {"namespace": "geo"}, X="float", s="shop.Suit"), "struct<x:float,s:string>"),
    ({"type": "map", "values": "geo.Point"}, "map<string,struct<x:float,s:string>>"),
    ({"type": "array", "items": ["null", "Hash"]}, "array<binary>"),
]
SMALL = json.dumps(record("r", a="int"))


def avro_table(db, parameters, serde_parameters=None):
    table = hive_table(db, parameters=parameters, partitionKeys=columns("day date"))
    table.sd.serdeInfo.serializationLib = SERDE
    table.sd.serdeInfo.parameters = serde_parameters or {}
    return table


def fields(found):
    return [f"{field.name} {field.type}" for field in found]


def test_types(client, db):
    schema = record("shop.Order", **{f"C{n}": kind for n, (kind, _) in enumerate(TYPES)})
    schema["fields"][0] |= {"doc": "a // b", "default": 2**70}
    client.create_table(avro_table(db, {LITERAL: json.dumps(schema)}, {LITERAL: SMALL}))
    expected = [f"c{n} {kind}" for n, (_, kind) in enumerate(TYPES)]
    assert fields(client.get_fields(db, "t")) == expected
    assert fields(client.get_schema(db, "t")) == [*expected, "day date"]
    assert client.get_fields(db, "t")[0].comment == "a // b"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(node, client, db, encoding):
    path = node.warehouse / f"{db}.avsc"
    path.write_bytes(f'/* A "licence\r\n */// ours\r\n{SMALL}\r\n'.encode(encoding))
    client.create_table(avro_table(db, {LITERAL: "none"}, {URL: f"file://{path}"}))
    assert fields(client.get_fields(db, "t")) == ["a int"]
    path.write_text("hunter2")
    message = refusal(MetaException, client.get_fields, db, "t")
    assert "line 1" in message and "hunter2" not in message
    path.unlink()
    assert str(path) in refusal(MetaException, client.get_fields, db, "t")


def test_a_file_outside_the_roots_is_not_read(node, client, db, tmp_path):
    (tmp_path / "s.avsc").write_text(SMALL)
    table = client.created(avro_table(db, {URL: f"file:{tmp_path}/s.avsc"}))
    assert client.get_fields(db, "t") == table.sd.cols
    node.wait_for_log(f"stored columns of {db}.t")
    table.sd.cols = []
    client.altered(table)
    assert "out of reach" in refusal(TException, client.get_fields, db, "t")


def test_only_the_avro_serde_has_a_schema(client, db):
    table = client.created(hive_table(db, parameters={LITERAL: SMALL}))
    assert client.get_fields(db, "t") == table.sd.cols


def doubling(depth):
    inner = "int" if depth == 0 else doubling(depth - 1)
    return record(f"r{depth}", a=inner, b="int" if depth == 0 else f"r{depth - 1}")


BAD = {
    "not JSON": "{",
    "not that of a record": '"int"',
    "holds itself": json.dumps(record("r", next=["null", "r"])),
    "Missing is not defined": json.dumps(record("r", a="Missing")),
    "decimal(50,60)": json.dumps(
        record("r", a=logical("bytes", "decimal", precision=50, scale=60))
    ),
    "varchar(0)": json.dumps(record("r", a=logical("string", "varchar"))),
    "8 MB": json.dumps(doubling(60)),
    "deep": SMALL.replace('"int"', "[" * 2000 + '"int"' + "]" * 2000),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_schema_says_why(client, db, cause):
    client.create_table(avro_table(db, {LITERAL: BAD[cause]}))
    assert cause in refusal(MetaException, client.get_fields, db, "t")

"""Write every target's seeds into FOLDER/NAME/: those in seeds/, and the binary ones.

Usage: PYTHONPATH=tests:build/python write_seeds.py FOLDER
"""

import shutil
import sys
from pathlib import Path

from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TType
from thrift.transport.TTransport import TMemoryBuffer

from admin import Admin
from metastore import Metastore
from support import wire
from support.iceberg_files import CODECS, avro_file, avro_long, manifest_schema, record
from support.tokens import Claims, Token, url_base64


def example(kind, detail):
    """A value with every field set, and one element in every container."""
    if kind == TType.STRUCT:
        fields = filter(None, detail[0].thrift_spec)
        return detail[0](**{field[2]: example(field[1], field[3]) for field in fields})
    if kind in (TType.LIST, TType.SET):
        return (example(*detail[:2]),)
    if kind == TType.MAP:
        return {example(*detail[:2]): example(*detail[2:4])}
    if kind == TType.STRING:
        return b"\0\xff" if detail == "BINARY" else "é"
    return 1


def request(service, method):
    buffer = TMemoryBuffer()
    example(TType.STRUCT, [getattr(service, f"{method}_args")]).write(TBinaryProtocol(buffer))
    return wire.message(method, buffer.getvalue())


def thrift_seeds():
    for service in (Metastore, Admin):
        for name in dir(service):
            if name.endswith("_args"):
                method = name.removesuffix("_args")
                yield method, request(service, method)
    plain = request(Metastore, "get_table")
    yield "two-framed", wire.frame(plain) * 2
    yield "two-unframed", plain * 2
    yield "old-header", wire.string(b"get_all_databases") + b"\1" + wire.i32(1) + wire.STOP
    unknown = wire.list_field(99, TType.STRUCT, 1, wire.text_field(1, b"x") + wire.STOP)
    yield "unknown-field", wire.message("get_table", unknown + wire.STOP)


def avro_seeds():
    data_file = record("r2", (100, "file_path", "string"), (104, "file_size_in_bytes", "long"))
    schema = record("entry", (0, "status", "int"), (2, "data_file", data_file))
    entry = {"status": 1, "data_file": {"file_path": "s3://lake/é", "file_size_in_bytes": 300}}
    for codec in CODECS:
        yield codec, avro_file(schema, [entry] * 3, codec)
    entry["data_file"] |= {
        "file_format": "PARQUET",
        "partition": {"born_day": 1},
        "record_count": 10,
        "value_counts": [{"key": 1, "value": 10}],
    }
    yield "manifest", avro_file(manifest_schema(1), [entry], "null")
    # The types that support cannot write go in a record of zero bytes, which each of them reads.
    kinds = ["boolean", "float", "double", "bytes", "null", {"type": "map", "values": "int"}]
    kinds += [{"type": "fixed", "name": "f", "size": 2}, "f"]
    kinds += [{"type": "enum", "name": "e", "symbols": ["a"]}]
    schema = record("all", *((index, f"f{index}", kind) for index, kind in enumerate(kinds)))
    header = avro_file(schema, [], "null")
    yield "each-type", header + avro_long(1) + avro_long(20) + bytes(20) + header[-16:]


def sasl_seeds():
    start = b"\1" + wire.string(b"GSSAPI")
    frames = wire.frame(request(Metastore, "get_table")) + wire.frame(b"") + wire.frame(b"x")
    handshake = start + b"\2" + wire.string(bytes(range(256))) + b"\5" + wire.string(b"")
    yield "whole", handshake + frames
    yield "frames", frames
    yield "long-frame", wire.frame(bytes(range(256)) * 20) + frames
    yield "cut", handshake[:40]
    yield "refusal", start + b"\3" + wire.string("é".encode() * 300 + b"\xff")
    yield "too-large", b"\1" + wire.i32(128 * 1024 + 1)
    yield "plain-client", request(Metastore, "get_table")


def token_seeds():
    claims = Claims("zoë", "yarn", "trino/a@LAKE.TEST", 1_700_000_000_000, 1_700_604_800_000, 7)
    token = Token(claims, bytes(range(236, 256)))
    odd = Claims("x" * 200, "", "", -(2**63), 2**63 - 1, -113, 128)
    forms = {"identifier": claims.encode(), "odd-identifier": odd.encode(), "token": token.encode()}
    for name, content in (forms | {"record": token.record(claims.last_moment)}).items():
        yield name, content
        yield f"{name}-text", url_base64(content).encode()


def write_seeds(folder):
    shutil.copytree(Path(__file__).parent / "seeds", folder, dirs_exist_ok=True)
    makers = {"thrift": thrift_seeds, "avro": avro_seeds, "sasl": sasl_seeds, "token": token_seeds}
    for target, make in makers.items():
        (folder / target).mkdir(exist_ok=True)
        for name, content in make():
            (folder / target / name).write_bytes(content)


if __name__ == "__main__":
    write_seeds(Path(sys.argv[1]))

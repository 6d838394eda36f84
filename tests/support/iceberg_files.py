"""Writes Iceberg's files into a folder: metadata, manifest lists, manifests and data files.

They have the specification's names and ids, but no engine can read the data files.
"""

import gzip
import json
import os
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path

from support.client import external_table

CODECS = ["null", "deflate", "snappy", "zstandard"]
DATA, POSITION_DELETES = 0, 1
ADDED, DELETED = 1, 2
ROWS_IN_A_FILE = 10
DATA_BYTES = b"PAR1" + bytes(92) + b"PAR1"
RECORDS_IN_A_BLOCK = 500


def avro_long(number):
    number = (number << 1) ^ (number >> 63)
    encoded = bytearray()
    while number > 0x7F:
        encoded.append(number & 0x7F | 0x80)
        number >>= 7
    encoded.append(number)
    return bytes(encoded)


def avro_value(schema, value):
    if schema in ("int", "long"):
        return avro_long(value)
    if schema in ("string", "bytes"):
        data = value.encode() if isinstance(value, str) else value
        return avro_long(len(data)) + data
    if isinstance(schema, list):
        return b"\0" if value is None else b"\2" + avro_value(schema[1], value)
    if schema["type"] == "record":
        return b"".join([avro_value(f["type"], value.get(f["name"])) for f in schema["fields"]])
    items = b"".join(avro_value(schema["items"], item) for item in value)
    return (avro_long(len(value)) + items if value else b"") + b"\0"


def compress(codec, data):
    """Only the tests that use a codec need its module."""
    if codec == "deflate":
        return zlib.compress(data, wbits=-15)
    if codec == "snappy":
        import snappy

        return snappy.compress(data) + zlib.crc32(data).to_bytes(4, "big")
    if codec == "zstandard":
        import zstandard

        return zstandard.ZstdCompressor().compress(data)
    return data


def avro_file(schema, records, codec):
    sync = os.urandom(16)
    header = {"avro.schema": json.dumps(schema), "avro.codec": codec}
    parts = [b"Obj\1", avro_long(len(header))]
    parts += [avro_value("string", text) for pair in header.items() for text in pair]
    parts += [b"\0", sync]
    for start in range(0, len(records), RECORDS_IN_A_BLOCK):
        block = records[start : start + RECORDS_IN_A_BLOCK]
        data = compress(codec, b"".join(avro_value(schema, each) for each in block))
        parts += [avro_long(len(block)), avro_value("bytes", data), sync]
    return b"".join(parts)


def record(name, *fields):
    """Each field is an id, a name and a type, or is false if this format does not have it."""
    listed = [{"name": f[1], "type": f[2], "field-id": f[0]} for f in fields if f]
    return {"type": "record", "name": name, "fields": listed}


def manifest_schema(version):
    counts = record("k119_v120", (119, "key", "int"), (120, "value", "long"))
    data_file = record(
        "r2",
        version > 1 and (134, "content", "int"),
        (100, "file_path", "string"),
        (101, "file_format", "string"),
        (102, "partition", record("r102", (1000, "born_day", ["null", "int"]))),
        (103, "record_count", "long"),
        (104, "file_size_in_bytes", "long"),
        (109, "value_counts", ["null", {"type": "array", "items": counts, "logicalType": "map"}]),
    )
    return record(
        "manifest_entry",
        (0, "status", "int"),
        (1, "snapshot_id", ["null", "long"]),
        version > 1 and (3, "sequence_number", ["null", "long"]),
        (2, "data_file", data_file),
    )


def manifest_list_schema(version):
    return record(
        "manifest_file",
        (500, "manifest_path", "string"),
        (501, "manifest_length", "long"),
        (502, "partition_spec_id", "int"),
        version > 1 and (517, "content", "int"),
        (503, "added_snapshot_id", "long"),
        (504, "added_files_count", "int"),
        (505, "existing_files_count", "int"),
        (506, "deleted_files_count", "int"),
    )


def field(number, name, kind, required=False):
    return {"id": number, "name": name, "required": required, "type": kind}


TAGS = {"type": "list", "element-id": 5, "element": "string", "element-required": False}
COLUMNS = [
    field(1, "id", "long", required=True),
    field(2, "größe", "string"),
    field(3, "born", "timestamp"),
    field(4, "tags", TAGS),
]
PARTITION_FIELDS = [{"name": "born_day", "transform": "day", "source-id": 3, "field-id": 1000}]


@dataclass
class Commit:
    """The files that one append wrote."""

    pointer: str
    metadata: Path
    manifest_list: Path
    manifests: list
    data_files: list
    delete_files: list


class IcebergFiles:
    """One table's folder. `url` is where readers find it, if it is to be copied elsewhere."""

    def __init__(self, folder, version=2, codec="deflate", url=None):
        self.folder = Path(folder)
        self.url = url or f"file:{folder}"
        self.version = version
        self.codec = codec
        self.uuid = str(uuid.uuid4())
        self.pointers = []
        self.snapshots = []
        self.manifests = []
        self.totals = {DATA: 0, POSITION_DELETES: 0}
        self.file_count = 0
        for name in "metadata", "data":
            (self.folder / name).mkdir(parents=True, exist_ok=True)

    def location(self, path):
        return self.url + str(path).removeprefix(str(self.folder))

    def path(self, location):
        return Path(str(self.folder) + location.removeprefix(self.url))

    def new_path(self, folder, suffix):
        self.file_count += 1
        return self.folder / f"{folder}/{self.file_count:05}-{self.uuid[:8]}{suffix}"

    def row(self, db, pointer, name="t"):
        """What an engine sends to create the table."""
        parameters = {"table_type": "ICEBERG", "metadata_location": pointer}
        return external_table(db, name, self.url, parameters)

    def document(self):
        """The metadata as it stands. Format 1 gets only the keys that its oldest writers wrote."""
        schema = {"type": "struct", "schema-id": 1, "fields": COLUMNS}
        head = {"format-version": self.version, "table-uuid": self.uuid, "location": self.url}
        shape = {"schema": schema, "partition-spec": PARTITION_FIELDS}
        if self.version > 1:
            shape = {
                "last-sequence-number": len(self.snapshots),
                "schemas": [{"type": "struct", "schema-id": 0, "fields": COLUMNS[:1]}, schema],
                "current-schema-id": 1,
                "partition-specs": [{"spec-id": 0, "fields": PARTITION_FIELDS}],
                "default-spec-id": 0,
                "last-partition-id": 1000,
            }
        rest = {
            "last-updated-ms": 1_700_000_000_000,
            "last-column-id": 5,
            "properties": {"owner": "alice"},
            "current-snapshot-id": self.snapshots[-1]["snapshot-id"] if self.snapshots else -1,
            "snapshots": list(self.snapshots),
            "metadata-log": [{"timestamp-ms": 1, "metadata-file": p} for p in self.pointers],
        }
        return head | shape | rest

    def view_document(self):
        sql = {"type": "sql", "sql": "SELECT 1 AS id", "dialect": "spark"}
        return {
            "view-uuid": self.uuid,
            "format-version": 1,
            "location": self.url,
            "schemas": [{"type": "struct", "schema-id": 7, "fields": COLUMNS[:1]}],
            "versions": [{"version-id": 1, "schema-id": 7, "representations": [sql]}],
            "current-version-id": 1,
            "version-log": [],
        }

    def write_metadata(self, content=None, compressed=False):
        """Write a document or bytes, by default the table as it stands, and return the pointer."""
        content = self.document() if content is None else content
        if not isinstance(content, bytes):
            content = json.dumps(content, ensure_ascii=False).encode()
        path = self.new_path("metadata", ".gz.metadata.json" if compressed else ".metadata.json")
        path.write_bytes(gzip.compress(content, 1) if compressed else content)
        self.pointers.append(self.location(path))
        return self.pointers[-1]

    def write_data_file(self):
        path = self.new_path("data", ".parquet")
        path.write_bytes(DATA_BYTES)
        return path

    def write_manifest(self, locations, content=DATA, status=ADDED):
        """List these files in a manifest, which becomes part of every later snapshot."""
        usual = {
            "content": content,
            "file_format": "PARQUET",
            "partition": {"born_day": 19000},
            "record_count": ROWS_IN_A_FILE,
            "file_size_in_bytes": len(DATA_BYTES),
            "value_counts": [{"key": 1, "value": ROWS_IN_A_FILE}],
        }
        entries = [{"status": status, "data_file": usual | {"file_path": at}} for at in locations]
        path = self.new_path("metadata", "-m0.avro")
        size = path.write_bytes(avro_file(manifest_schema(self.version), entries, self.codec))
        added = len(entries) if status == ADDED else 0
        self.totals[content] += added
        self.manifests.append(
            {
                "manifest_path": self.location(path),
                "manifest_length": size,
                "partition_spec_id": 0,
                "content": content,
                "added_snapshot_id": self.next_snapshot_id(),
                "added_files_count": added,
                "existing_files_count": 0,
                "deleted_files_count": len(entries) - added,
            }
        )
        return path

    def next_snapshot_id(self):
        """Too large for a double, as real ones are."""
        return 2**62 + 1 + len(self.snapshots)

    def write_snapshot(self):
        """Add a snapshot of all the manifests so far, and return its manifest list."""
        path = self.new_path("metadata", "-snap.avro")
        path.write_bytes(avro_file(manifest_list_schema(self.version), self.manifests, self.codec))
        summary = {
            "operation": "append",
            "total-records": str(self.totals[DATA] * ROWS_IN_A_FILE),
            "total-data-files": str(self.totals[DATA]),
            "total-delete-files": str(self.totals[POSITION_DELETES]),
            "total-files-size": str(sum(self.totals.values()) * len(DATA_BYTES)),
        }
        self.snapshots.append(
            {
                "snapshot-id": self.next_snapshot_id(),
                "timestamp-ms": 1_700_000_000_000 + len(self.snapshots),
                "summary": summary,
                "manifest-list": self.location(path),
            }
        )
        return path

    def append(self, data_files=2, delete_files=0):
        """Write all the files of one commit."""
        data = [self.write_data_file() for _ in range(data_files)]
        deletes = [self.write_data_file() for _ in range(delete_files)]
        manifests = [
            self.write_manifest(map(self.location, paths), content)
            for paths, content in [(data, DATA), (deletes, POSITION_DELETES)]
            if paths
        ]
        manifest_list = self.write_snapshot()
        pointer = self.write_metadata()
        return Commit(pointer, self.path(pointer), manifest_list, manifests, data, deletes)

"""`icelatch table check` and `table show`, on tables that real engines wrote."""

import json
import re
import shlex
from pathlib import Path

import pyarrow as pa
import pytest

from support.client import Client, pointer_of
from support.icelatch import run_icelatch

# Iceberg's names for the codecs, and Avro's.
CODECS = {"uncompressed": "null", "gzip": "deflate", "snappy": "snappy", "zstd": "zstandard"}
KINDS = ["metadata", "manifest_list", "manifest", "data_file", "delete_file"]


def operate(node, command, name, status=0):
    result = run_icelatch("table", command, name, "--json", "--server", node.uri)
    assert result.returncode == status, result.stdout + result.stderr
    return json.loads(result.stdout)


def check(node, name, status=0):
    (report,) = operate(node, "check", name, status)["tables"]
    return report


def local(location):
    return Path(location.removeprefix("file:"))


def current_pointer(node, name):
    with Client(node.port) as client:
        return pointer_of(client.get_table(*name.split(".")))


def codec_of(manifest):
    """From the file's header, where a byte for its length comes between key and value."""
    match = re.search(rb"avro\.codec.(null|deflate|snappy|zstandard)", local(manifest).read_bytes())
    return match[1].decode() if match else "null"


def codec_properties(codec):
    return {f"write.{part}.compression-codec": codec for part in ("avro", "manifest")}


def assert_whole(node, name, data_files, delete_files, manifests, rows):
    report = check(node, name)
    assert (report["state"], report["problems"]) == ("whole", [])
    assert report["metadata_location"] == current_pointer(node, name)
    counts = report["data_files"], report["delete_files"], report["manifests"]
    assert counts == (data_files, delete_files, len(manifests))
    shown = operate(node, "show", name)["metadata"]
    assert (shown["rows"], shown["data_files"]) == (rows, data_files)
    assert "région" in json.dumps(shown["columns"], ensure_ascii=False)


def create_in_spark(spark, name, version, properties=None):
    """Three rows in two files."""
    settings = {"format-version": version, **(properties or {})}
    if version > 1:
        settings["write.delete.mode"] = "merge-on-read"
    listed = ", ".join(f"'{key}' = '{value}'" for key, value in settings.items())
    spark.sql(f"""CREATE TABLE locking.{name} (id int, `région` string) USING iceberg
                  PARTITIONED BY (`région`) TBLPROPERTIES ({listed})""")
    spark.sql(f"INSERT INTO locking.{name} VALUES (1, 'Île é'), (2, 'Île é'), (3, '東京')")


def paths_in_spark(spark, name, listing):
    column = "path" if listing == "manifests" else "file_path"
    return {path for (path,) in spark.sql(f"SELECT {column} FROM locking.{name}.{listing}")}


@pytest.mark.parametrize(
    ("version", "codec", "metadata_codec"),
    [(1, "uncompressed", "none"), (2, "gzip", "gzip"), (2, "snappy", "none"), (3, "zstd", "none")],
)
def test_tables_of_spark(icelatch, spark, database, version, codec, metadata_codec):
    name = f"{database}.t"
    properties = codec_properties(codec) | {"write.metadata.compression-codec": metadata_codec}
    create_in_spark(spark, name, version, properties)
    shown = operate(icelatch, "show", name)["metadata"]
    assert [(shown["rows"],)] == spark.sql(f"SELECT count(*) FROM locking.{name}")

    spark.sql(f"DELETE FROM locking.{name} WHERE id = 1")
    manifests = paths_in_spark(spark, name, "manifests")
    assert set(map(codec_of, manifests)) == {CODECS[codec]}
    is_gzip = local(current_pointer(icelatch, name)).read_bytes().startswith(b"\x1f\x8b")
    assert is_gzip == (metadata_codec == "gzip")
    # Format 1 rewrites the data file. Later ones add a delete file, and still count its row.
    delete_files, rows = (0, 2) if version == 1 else (1, 3)
    assert_whole(icelatch, name, 2, delete_files, manifests, rows)


@pytest.mark.parametrize("version", [1, 2])
def test_tables_of_trino(icelatch, trino, database, version):
    name = f"{database}.t"
    trino.sql(f"""CREATE TABLE {name} (id int, "région" varchar)
                  WITH (format_version = {version}, partitioning = ARRAY['"région"'])""")
    trino.sql(f"INSERT INTO {name} VALUES (1, 'Île é'), (2, 'Île é'), (3, '東京')")
    ((rows,),) = trino.sql(f"SELECT count(*) FROM {name}")
    if version == 2:
        trino.sql(f"DELETE FROM {name} WHERE id = 1")
    manifests = [path for (path,) in trino.sql(f'SELECT path FROM {database}."t$manifests"')]
    assert set(map(codec_of, manifests)) == {"deflate"}
    assert_whole(icelatch, name, 2, version - 1, manifests, rows)


@pytest.mark.parametrize(
    ("version", "codec", "header"),
    [(1, "gzip", "deflate"), (2, "null", "null"), (2, "zstandard", "zstandard")],
)
def test_tables_of_pyiceberg(icelatch, pyiceberg, database, version, codec, header):
    name = f"{database}.t"
    rows = pa.table({"id": [1, 2, 3], "région": ["Île é", "Île é", "東京"]})
    properties = {"format-version": str(version), "write.avro.compression-codec": codec}
    table = pyiceberg.create_table(name, rows.schema, properties=properties)
    assert check(icelatch, name)["data_files"] == 0
    with table.update_spec() as spec:
        spec.add_identity("région")
    table.append(rows)
    manifests = table.inspect.manifests()["path"].to_pylist()
    assert set(map(codec_of, manifests)) == {header}
    assert_whole(icelatch, name, 2, 0, manifests, table.scan().count())


@pytest.fixture(scope="module")
def merged(icelatch, spark):
    """A table whose last commit added a file of each kind: its name, and those files by kind."""
    name = "default.merged"
    create_in_spark(spark, name, 2, {"write.update.mode": "merge-on-read"})
    listings = {"manifest": "manifests", "data_file": "data_files", "delete_file": "delete_files"}
    before = paths_in_spark(spark, name, "manifests") | paths_in_spark(spark, name, "files")
    spark.sql(f"UPDATE locking.{name} SET id = 10 WHERE id = 1")
    files = {kind: min(paths_in_spark(spark, name, of) - before) for kind, of in listings.items()}
    files["metadata"] = current_pointer(icelatch, name)
    snapshots = json.loads(local(files["metadata"]).read_text())["snapshots"]
    files["manifest_list"] = snapshots[-1]["manifest-list"]
    return name, files


@pytest.mark.parametrize("harm", ["deleted", "truncated"])
@pytest.mark.parametrize("kind", KINDS)
def test_damage_is_named_and_the_repoint_mends_it(icelatch, spark, merged, kind, harm):
    name, files = merged
    path = local(files[kind])
    content = path.read_bytes()
    assert check(icelatch, name)["metadata_location"] == files["metadata"]
    try:
        if harm == "deleted":
            path.unlink()
        else:
            path.write_bytes(content[:-20])
        report = check(icelatch, name, status=1)
        assert (report["state"], report["problem_count"]) == ("damaged", 1)
        (problem,) = report["problems"]
        assert (problem["kind"], problem["location"]) == (kind, files[kind])
        assert problem["fault"] in (["missing"] if harm == "deleted" else ["damaged", "wrong_size"])
        text = run_icelatch("table", "check", name, "--server", icelatch.uri)
        assert text.returncode == 1
        assert files[kind] in text.stdout

        program, *arguments = shlex.split(report["repoint_command"])
        assert Path(program).name == "icelatch"
        if not any(word.startswith("--server") for word in arguments):
            arguments += ["--server", icelatch.uri]
        result = run_icelatch(*arguments)
        assert result.returncode == 0, result.stderr
        assert check(icelatch, name)["metadata_location"] == report["whole_pointer"]
        assert sorted(spark.sql(f"SELECT id FROM locking.{name}")) == [(1,), (2,), (3,)]
    finally:
        path.write_bytes(content)
        reason = ["--reason", "the file is back", "--server", icelatch.uri]
        run_icelatch("table", "repoint", name, files["metadata"], *reason)


def test_a_whole_database(icelatch, pyiceberg, database):
    rows = pa.table({"id": [1]})
    for name in ("good", "bad"):
        table = pyiceberg.create_table((database, name), rows.schema)
        table.append(rows)
    local(table.current_snapshot().manifest_list).unlink()
    reports = operate(icelatch, "check", database, status=1)["tables"]
    assert {each["table"]: each["state"] for each in reports} == {"good": "whole", "bad": "damaged"}

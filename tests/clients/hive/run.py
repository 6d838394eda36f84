"""Run Hive 4.0.1's own client tests against a fresh server, and compare with the lists here."""

import argparse
import contextlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from support.icelatch import Icelatch
from support.stock_hms import StockHms, site_xml
from support.stores import MariaDb, new_sqlite_store
from support.tools import JAVA_HOME, QUICK_START, TOOLS, hive_class_path, java, write_log4j

HERE = Path(__file__).parent
JARS = TOOLS / "hive-client-tests"
PACKAGE = "org.apache.hadoop.hive.metastore.client"
# It expects a read-only folder to stop the server.
FAILS_AS_ROOT = "TestTablesCreateDropAlterTruncate.testDropManagedTableWithoutStoragePermission"

# What the tests set on the servers that they start themselves.
STOCK_SETTINGS = {
    "metastore.metadata.transformer.class": " ",
    "metastore.limit.partition.request": 100,
    "metastore.stats.fetch.bitvector": "true",
    "metastore.stats.fetch.kll": "true",
    "fs.trash.interval": 30,
}
SETTINGS = {
    "limits.partitions": 100,
    "hive.return-bit-vectors": "true",
    "hive.return-histograms": "true",
    "warehouse.trash-interval": "30m",
}
CLIENT_SETTINGS = {
    # Small batches make the client page through its lists.
    "metastore.batch.retrieve.max": 2,
    "metastore.limit.partition.request": 100,
    "metastore.client.socket.timeout": "60s",
}


def all_classes():
    (path,) = JARS.glob("hive-*-tests.jar")
    with zipfile.ZipFile(path) as jar:
        matches = [re.fullmatch(rf"{PACKAGE}/(Test\w+)\.class", name) for name in jar.namelist()]
    return sorted(match[1] for match in matches if match)


def read_list(name):
    """The classes and tests that one of the lists names."""
    lines = (HERE / name).read_text().splitlines()
    return {line.split()[0] for line in lines if line.strip() and not line.startswith("#")}


def home_flags(folder):
    """Keep Hadoop's trash, which the tests empty, out of the user's home."""
    return [*QUICK_START, f"-Duser.home={folder}/home"]


@contextlib.contextmanager
def start_stock(folder):
    with (
        MariaDb("--innodb-flush-log-at-trx-commit=0") as database,
        StockHms(
            "4.0.1", database.new_store(), folder / "warehouse", STOCK_SETTINGS, home_flags(folder)
        ) as server,
    ):
        yield server


def start_icelatch(folder):
    # The tests put their catalogs in the JVM's temporary folder.
    settings = SETTINGS | {"warehouse.other-roots": f"file:{folder}/tmp"}
    environment = os.environ | {"HOME": f"{folder}/home"}
    return Icelatch(new_sqlite_store(folder).url, folder / "warehouse", settings, env=environment)


def run_tests(server, classes, folder):
    """Return why each test failed, with "" for one that passed."""
    site = CLIENT_SETTINGS | {
        "hive.metastore.uris": server.uri,
        "hive.metastore.warehouse.dir": server.warehouse_url,
        "hive.metastore.warehouse.external.dir": server.warehouse_url,
    }
    own = folder / "classes"
    own.mkdir()
    (own / "hive-site.xml").write_text(site_xml(site))
    class_path = [own, *sorted(JARS.glob("*.jar")), *hive_class_path("4.0.1")]
    compiler = [JAVA_HOME / "bin/javac", "-proc:none", "-d", own]
    compiler += ["-cp", os.pathsep.join(map(str, class_path))]
    subprocess.run([*compiler, *HERE.glob("*.java")], check=True)

    flags = [*home_flags(folder), "-ea:org.apache.hadoop.hive...", write_log4j(folder)]
    flags += [f"-Djava.io.tmpdir={folder}/tmp", f"-Dtest.tmp.dir={folder}/tmp"]
    names = [f"{PACKAGE}.{name}" for name in classes]
    command = java(class_path, "RunTests", "results", *names, flags=flags)
    with open(folder / "client.log", "w") as log:
        subprocess.run(command, cwd=folder, stdout=log, stderr=log, check=True, timeout=1800)
    return dict(line.split("\t") for line in (folder / "results").read_text().splitlines())


def report(outcomes, classes, must_fail, may_fail):
    """Print the surprises and the counts. Return whether all went as the lists say."""
    listed = must_fail | may_fail
    failed = {name for name, problem in outcomes.items() if problem}
    unexpected = sorted(name for name in failed if not {name, name.split(".")[0]} & listed)
    # A class's line holds while any of its tests fails.
    failing = failed | {name.split(".")[0] for name in failed}
    stale = sorted(name for name in must_fail - failing if name.split(".")[0] in classes)

    for name in unexpected:
        print(f"FAILED {name}: {outcomes[name][:400]}")
    for name in stale:
        print(f"LISTED, BUT DID NOT FAIL {name}")
    print(
        f"{len(outcomes) - len(failed)} passed, {len(failed) - len(unexpected)} failed as listed, "
        f"{len(unexpected)} failed unexpectedly, {len(stale)} listed but did not fail"
    )
    return not unexpected and not stale


def main():
    parser = argparse.ArgumentParser(prog="scripts/test-hive-clients", description=__doc__)
    parser.add_argument("--stock", action="store_true", help="test Hive's own metastore instead")
    parser.add_argument("--keep", action="store_true", help="keep the logs of a good run too")
    parser.add_argument("classes", nargs="*", metavar="CLASS", help="such as TestDatabases")
    options = parser.parse_args()
    known = all_classes()
    if unknown := set(options.classes) - set(known):
        parser.error(f"no class {', '.join(sorted(unknown))}; there are {', '.join(known)}")
    # This one leaves a table that stock cannot drop, so it goes last.
    classes = sorted(options.classes or known, key=lambda name: name == "TestAlterPartitions")

    fails_on_stock = read_list("fails-on-stock.txt")
    if os.geteuid() == 0:
        fails_on_stock.add(FAILS_AS_ROOT)
    must_fail = fails_on_stock if options.stock else read_list("differences.txt")

    folder = Path(tempfile.mkdtemp(prefix="icelatch-hive-clients-")).resolve()
    for name in ("warehouse", "tmp", "home"):
        (folder / name).mkdir()
    good = False
    try:
        with (start_stock if options.stock else start_icelatch)(folder) as server:
            try:
                outcomes = run_tests(server, classes, folder)
            finally:
                (folder / "server.log").write_text(server.log)
        good = report(outcomes, classes, must_fail, may_fail=fails_on_stock)
    finally:
        if good and not options.keep:
            shutil.rmtree(folder)
        else:
            print(f"The results, client.log and server.log are in {folder}")
    return 0 if good else 1


if __name__ == "__main__":
    sys.exit(main())

"""Apache Iceberg's REST Compatibility Kit."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.icelatch import Icelatch
from support.rest import REST, rest_uri
from support.rest_reference import iceberg_class_path
from support.tools import QUICK_START, java, write_log4j

SUITES = ["RESTCompatibilityKitCatalogTests", "RESTCompatibilityKitViewCatalogTests"]


def run_kit(uri, folder):
    """Return JUnit's test cases."""
    flags = [*QUICK_START, "-Xmx1g", f"-Djava.io.tmpdir={folder}", write_log4j(folder)]
    flags += ["-Drck.local=false", "-Drck.requires-namespace-create=true", f"-Duri={uri}"]
    arguments = ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=none"]
    arguments += ["--include-engine=junit-jupiter", f"--reports-dir={folder}"]
    arguments += [f"--select-class=org.apache.iceberg.rest.{suite}" for suite in SUITES]
    result = subprocess.run(
        java(iceberg_class_path("kit"), *arguments, flags=flags),
        cwd=folder,
        # The kit takes settings of its catalog from these variables.
        env={name: value for name, value in os.environ.items() if not name.startswith("CATALOG_")},
        capture_output=True,
        text=True,
        timeout=600,
    )
    report = folder / "TEST-junit-jupiter.xml"
    assert report.exists(), result.stdout + result.stderr
    return list(ElementTree.parse(report).iter("testcase"))


@pytest.fixture
def fixed_roots():
    """The kit has these locations written into it."""
    folders = [Path("/tmp/ns"), Path("/tmp/newdb")]
    new = [folder for folder in folders if not folder.exists()]
    yield ", ".join(f"file:{folder}" for folder in folders)
    for folder in new:
        shutil.rmtree(folder, ignore_errors=True)


def test_the_kit_passes_whole(sql_server, tmp_path, fixed_roots):
    settings = REST | {"warehouse.other-roots": fixed_roots}
    # The kit also chooses locations in the JVM's temporary folder, so that is the warehouse too.
    with Icelatch(sql_server.new_store().url, tmp_path, settings) as node:
        cases = run_kit(rest_uri(node), tmp_path)
    faults = [
        f"{case.get('classname')}.{case.get('name')}: {fault.text[:1500]}"
        for case in cases
        for fault in case
        if fault.tag in ("failure", "error")
    ]
    assert not faults, "\n\n".join(faults)
    # The kit itself skips names with dots or slashes, nested namespaces and the like.
    assert sum(case.find("skipped") is None for case in cases) == 145

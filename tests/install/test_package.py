"""The Debian package, the tarball and a clone, each installed in a fresh root. scripts/test-install
makes them, and installs the package. Each test leaves it installed."""

import re
import subprocess

import pytest

from support.client import Client, commit_of, iceberg_table
from support.fresh_root import (
    REST_PORT,
    THRIFT_PORT,
    WORK,
    FreshRoot,
    commit_table,
    stored_pointer,
)
from support.process import ROOT

CONFIG = "/etc/icelatch.conf"
PACKAGE = "/root/icelatch.deb"
DOCS = "/usr/share/doc/icelatch"
WITH_REST = f"[rest]\nlisten = 127.0.0.1:{REST_PORT}\n"

root = FreshRoot(WORK / "root")


def service(prefix=""):
    """Runs what the unit would, as its user."""
    unit = root.run("cat", f"{prefix}/lib/systemd/system/icelatch.service")
    keys = dict(re.findall(r"^(\w+)=(.*)", unit, re.MULTILINE))
    variables = dict(pair.split("=") for pair in keys["Environment"].split())
    user = root.ids_of(keys["User"])
    return root.serving(keys["ExecStart"].split(), user, variables, int(keys["UMask"], 8))


def add_settings(text):
    with open(root / CONFIG, "a") as config:
        config.write(text)


def access_to(path):
    return root.run("stat", "--format=%U:%G %a", path)


@pytest.fixture(autouse=True)
def package_installed_anew():
    yield
    root.run("dpkg", "--purge", "icelatch")
    root.run("sh", "-c", f"rm -rf {CONFIG} /var/lib/icelatch /usr/local/*")
    root.run("dpkg", "--install", PACKAGE)


def test_the_package_commits_with_the_settings_that_it_ships():
    assert (root / CONFIG).read_text() == (ROOT / "etc/icelatch.conf").read_text()
    with service(), Client(THRIFT_PORT) as client:
        table = commit_of(client.created(iceberg_table("default")), 1)
        client.alter_table("default", "t", table)
        assert stored_pointer("t") == table.parameters["metadata_location"]
        assert "commit" in root.run("icelatch", "table", "history", "default.t")
    # Engines in the group may not change the catalog behind the server's back.
    assert access_to("/var/lib/icelatch") == "icelatch:icelatch 755"
    assert access_to("/var/lib/icelatch/metastore.db") == "icelatch:icelatch 640"


def test_the_package_is_whole_and_starts_nothing():
    version = root.run("dpkg-query", "--show", "--showformat=${Version}", "icelatch")
    assert root.run("icelatch", "--version") == f"icelatch {version}"
    assert (root / "/usr/share/man/man1/icelatch.1.gz").exists()
    assert (root / "/usr/share/bash-completion/completions/icelatch").exists()
    for page in [*ROOT.glob("docs/*.md"), *ROOT.glob("etc/**/*.y*ml"), ROOT / "etc/grafana.json"]:
        assert (root / DOCS / page.relative_to(ROOT)).exists()
    for plugin in ("libgssapiv2.so", "libdigestmd5.so"):
        assert list(root.folder.glob(f"usr/lib/*/sasl2/{plugin}"))
    assert (root / "/etc/ssl/certs/ca-certificates.crt").exists()
    assert not list(root.folder.glob("etc/systemd/system/*/icelatch.service"))
    assert not list((root / "/var/lib/icelatch").iterdir())


def test_systemd_accepts_the_unit():
    # It has no manual pages to look for there.
    verify = ["systemd-analyze", "verify", "--man=no", f"--root={root.folder}", "icelatch.service"]
    result = subprocess.run(verify, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_engines_in_the_group_write_tables_and_cannot_read_the_settings():
    add_settings(WITH_REST)
    with service():
        folder = commit_table("shared").removeprefix("file:").partition("/metadata/")[0]
    engine = "2000:" + root.ids_of("icelatch").split(":")[1]
    root.run("mkdir", f"{folder}/data", user=engine)
    assert root.attempt("ls", folder, user="2000:2000").returncode != 0
    assert "Permission denied" in root.attempt("cat", CONFIG, user=engine).stderr


def test_the_catalog_outlives_an_upgrade_a_removal_and_a_purge():
    add_settings(WITH_REST)
    with service():
        pointer = commit_table("kept")

    root.run("dpkg", "--install", PACKAGE)
    root.run("dpkg", "--remove", "icelatch")
    assert (root / CONFIG).read_text().endswith(WITH_REST)
    assert access_to(CONFIG) == "icelatch:root 600"
    root.run("dpkg", "--purge", "icelatch")
    assert not (root / CONFIG).exists()
    assert root.attempt("dpkg-statoverride", "--list", CONFIG).stdout == ""

    root.run("dpkg", "--install", PACKAGE)
    with service():
        assert stored_pointer("kept") == pointer
    assert (root / pointer.removeprefix("file:")).exists()


@pytest.mark.parametrize("origin", ["from-tarball", "from-git"])
def test_an_install_from_source_commits(origin):
    """The steps of docs/service.md. Only the package's dependencies are left of it."""
    root.run("dpkg", "--purge", "icelatch")
    root.run("userdel", "icelatch")
    subprocess.run(["cp", "-r", WORK / origin / "usr/local", root / "/usr"], check=True)
    root.run("systemd-sysusers")
    shipped = "/usr/local/share/doc/icelatch/etc/icelatch.conf"
    root.run("install", "-m", "600", "-o", "icelatch", shipped, CONFIG)
    add_settings(WITH_REST)
    # As the unit's StateDirectory does.
    root.run("install", "-d", "-o", "icelatch", "-g", "icelatch", "/var/lib/icelatch")
    with service("/usr/local"):
        assert (root / commit_table("first").removeprefix("file:")).exists()

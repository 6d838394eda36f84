"""Iceberg's own REST server, to compare icelatch with."""

import json
import shutil
import tempfile
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

from support.process import free_port, port_is_open
from support.tools import QUICK_START, Jvm, hive_class_path, jars, java, write_log4j

SOURCE = Path(__file__).with_name("ReferenceServer.java")


def iceberg_class_path(folder):
    """Iceberg's library, with the "server" or the "kit" of tests/engines/rest/jars.txt."""
    return [*jars("iceberg", "rest"), *jars(folder, "rest"), *hive_class_path("2.3.10")]


class ReferenceServer:
    """Over SQLite, or with a metastore's URI, such as a StockHms has, over HiveCatalog.

    To measure it, pass `flags=NO_VERIFYING`: the default JVM flags trade speed for a quick start.
    """

    def __init__(self, warehouse, metastore_uri=None, properties=None, flags=QUICK_START):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="icelatch-reference-"))
        if metastore_uri:
            catalog = {"type": "hive", "uri": metastore_uri}
        else:
            catalog = {"type": "jdbc", "jdbc.schema-version": "V1"}
            catalog["uri"] = f"jdbc:sqlite:{self.folder}/catalog.db?synchronous=OFF"
        catalog["warehouse"] = f"file:{warehouse}" if isinstance(warehouse, Path) else warehouse
        settings = [f"{name}={value}" for name, value in (catalog | (properties or {})).items()]
        flags = [*flags, "-Xmx2g", f"-Djava.io.tmpdir={self.folder}", write_log4j(self.folder)]
        try:
            command = java(iceberg_class_path("server"), SOURCE, self.port, *settings, flags=flags)
            self.jvm = Jvm(command, self.folder)
            self.jvm.wait_until(lambda: port_is_open(self.port), "the reference server to start")
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    @property
    def uri(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def process(self):
        return self.jvm.process

    @property
    def log(self):
        return self.jvm.log

    def parse(self, kind, path):
        """Have Java load a local file of "tables" or "views". Return the JSON it would write."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request("GET", "/parse?" + urlencode({"kind": kind, "file": path}))
            reply = connection.getresponse()
            body = reply.read()
        finally:
            connection.close()
        assert reply.status == 200, f"Java cannot load {path}: {body.decode()}"
        return json.loads(body)

    def stop(self):
        self.jvm.kill()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

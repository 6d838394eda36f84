"""Apache Hive's own metastore, to compare icelatch with and to share a database with."""

import shutil
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

from support.process import free_port, port_is_open
from support.stores import PASSWORD, USER
from support.tools import QUICK_START, Jvm, hive_class_path, jars, java, write_log4j

MAIN = "org.apache.hadoop.hive.metastore.HiveMetaStore"
DEFAULTS = {
    "javax.jdo.option.ConnectionUserName": USER,
    "javax.jdo.option.ConnectionPassword": PASSWORD,
    "datanucleus.connectionPoolingType": "HikariCP",
    "datanucleus.schema.autoCreateAll": "false",
    "hive.async.log.enabled": "false",
    "hive.metastore.server.min.threads": "4",
    # Only Hive 4 knows this setting: the older servers listen on every address.
    "metastore.thrift.bind.host": "127.0.0.1",
}


class StockHms:
    """One server over a ServerStore whose layout is HIVE_LAYOUTS[version].

    `settings` go into hive-site.xml. To measure it, pass `flags=NO_VERIFYING`: the default JVM
    flags trade speed for a quick start."""

    def __init__(self, version, store, warehouse, settings=None, flags=QUICK_START):
        self.version = version
        self.warehouse = warehouse
        self.flags = flags
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="icelatch-hms-"))
        site = DEFAULTS | {
            "javax.jdo.option.ConnectionURL": store.stock_url(),
            "javax.jdo.option.ConnectionDriverName": store.server.JDBC_DRIVER,
            "hive.metastore.warehouse.dir": self.warehouse_url,
        }
        site |= settings or {}
        (self.folder / "hive-site.xml").write_text(site_xml(site))
        hadoop = {key: value for key, value in site.items() if key.startswith("hadoop.")}
        (self.folder / "core-site.xml").write_text(site_xml(hadoop))
        try:
            self.start()
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    @property
    def warehouse_url(self):
        return f"file:{self.warehouse}" if isinstance(self.warehouse, Path) else self.warehouse

    @property
    def uri(self):
        return f"thrift://127.0.0.1:{self.port}"

    @property
    def process(self):
        return self.jvm.process

    @property
    def log(self):
        return self.jvm.log

    def command(self, *arguments):
        class_path = [self.folder, *hive_class_path(self.version), *jars("jdbc")]
        return java(class_path, *arguments, flags=[*self.flags, "-Xmx2g", write_log4j(self.folder)])

    def start(self):
        """Start it, or start it again on the same port."""
        self.jvm = Jvm(self.command(MAIN, "-p", self.port), self.folder)
        self.jvm.wait_until(lambda: port_is_open(self.port), f"HMS {self.version} to start")

    def kill(self):
        self.jvm.kill()

    def stop(self):
        self.kill()
        shutil.rmtree(self.folder)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def site_xml(settings):
    properties = "".join(
        f"<property><name>{name}</name><value>{escape(str(value))}</value></property>\n"
        for name, value in settings.items()
    )
    return f"<configuration>\n{properties}</configuration>\n"

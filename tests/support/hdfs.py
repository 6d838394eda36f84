"""Hadoop's own name nodes and data node, and a client for looking behind icelatch."""

import shutil
import tempfile
from pathlib import Path
from urllib.parse import quote, urlsplit

import requests

from support.process import ROOT, free_port
from support.stock_hms import site_xml
from support.tools import QUICK_START, Jvm, hive_class_path, jars, java, write_log4j

SERVICE = "lake"
USER = "hive"
WANTED_JARS = ("hadoop-client-", "log4j-", "slf4j-", "jcl-", "javax.servlet-", "snappy-")


class Hdfs:
    """Two name nodes, of which the first starts in standby. Paths are absolute in its root.

    `site` goes into its hdfs-site.xml and core-site.xml."""

    kind = "hdfs"
    url = f"hdfs://{SERVICE}"
    trash = f"/user/{USER}/.Trash/Current"

    def __init__(self, site=None, flags=()):
        self.folder = Path(tempfile.mkdtemp(prefix="icelatch-hdfs-"))
        ports = [free_port() for _ in range(4)]
        self.endpoints = [f"http://127.0.0.1:{port}" for port in ports[1::2]]
        self.rpc_ports = ports[::2]
        for name in "core-site.xml", "hdfs-site.xml":
            (self.folder / name).write_text(site_xml(site or {}))
        self.session = requests.Session()
        self.session.trust_env = False
        bundled = [jar for jar in hive_class_path("2.3.10") if jar.name.startswith(WANTED_JARS)]
        # Whoever runs HDFS is its superuser.
        flags = [*QUICK_START, *flags, "-Xmx1g", write_log4j(self.folder)]
        flags += [f"-DHADOOP_USER_NAME={USER}", f"-Djava.io.tmpdir={self.folder}"]
        source = ROOT / "tests/engines/MiniHdfs.java"
        command = java([self.folder, *jars("hdfs"), *bundled], source, SERVICE, *ports, flags=flags)
        self.jvm = Jvm(command, self.folder)
        try:
            self.activate(1)
        except BaseException:
            shutil.rmtree(self.folder)
            raise

    @property
    def settings(self):
        """What icelatch needs to reach it."""
        endpoints = ", ".join(f"{SERVICE}={endpoint}" for endpoint in self.endpoints)
        return {"hdfs.endpoints": endpoints, "hdfs.user": USER}

    def activate(self, index):
        request = self.folder / f"activate-{index}"
        request.touch()
        self.jvm.wait_until(lambda: not request.exists(), f"name node {index} to take over")
        self.active = self.endpoints[index]

    def call(self, method, path, operation, **parameters):
        url = f"{self.active}/webhdfs/v1{quote(path)}"
        parameters |= {"op": operation, "user.name": USER}
        reply = self.session.request(
            method, url, params=parameters, allow_redirects=False, timeout=60
        )
        assert reply.ok or reply.status_code == 404, reply.text
        return reply

    def follow(self, redirect, content=None):
        url = redirect.headers["Location"]
        assert urlsplit(url).hostname in ("127.0.0.1", "localhost"), url
        reply = self.session.request(redirect.request.method, url, data=content, timeout=60)
        assert reply.ok, reply.text
        return reply.content

    def put(self, path, content):
        self.follow(self.call("PUT", path, "CREATE", overwrite="true"), content)

    def get(self, path):
        return self.follow(self.call("GET", path, "OPEN"))

    def delete(self, path):
        assert self.call("DELETE", path, "DELETE").json()["boolean"]

    def exists(self, folder):
        return self.call("GET", folder, "GETFILESTATUS").ok

    def files(self, folder):
        """The size of each file below a folder, by its path in there."""
        reply = self.call("GET", folder, "LISTSTATUS")
        found = {}
        for entry in reply.json()["FileStatuses"]["FileStatus"] if reply.ok else []:
            name = entry["pathSuffix"]
            if entry["type"] == "FILE":
                found[name] = entry["length"]
            else:
                below = self.files(f"{folder}/{name}")
                found |= {f"{name}/{path}": size for path, size in below.items()}
        return found

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.close()
        self.jvm.kill()
        shutil.rmtree(self.folder)

"""Where scripts/test-engines installs the engines, and how their JVMs are run."""

import importlib.util
import os
import subprocess
from pathlib import Path

from support.process import wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
TOOLS = Path(os.environ.get("ICELATCH_TOOLS") or CACHE / "icelatch").resolve()
JAVA_HOME = TOOLS / "trino/lib/jvm"

# Verifying classes would load some that are never used, from jars that are not installed.
NO_VERIFYING = ["-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote"]
# These JVMs live for a minute, so start-up is most of their cost. A benchmark must not use this.
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms512m"]
QUICK_START += NO_VERIFYING

# Each Hive release, and the layout of its schema.
HIVE_LAYOUTS = {"2.3.10": "2.3", "3.1.3": "3.1", "4.0.1": "4.0"}

LOG4J = """\
rootLogger.level = WARN
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.target = SYSTEM_ERR
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d %p %c{1}: %m%n
"""


def jars(folder, under="jars"):
    """One of the folders named in tests/engines/jars.txt, or under "rest" in rest/jars.txt."""
    found = sorted((TOOLS / under / folder).glob("*.jar"))
    assert found, f"the jars of {folder} are not installed; scripts/test-engines installs them"
    return found


def hive_class_path(version):
    """A Hive release's client and server, with pyspark's jars for what it does not bring."""
    bundled = sorted(Path(importlib.util.find_spec("pyspark").origin).parent.glob("jars/*.jar"))
    own, unwanted = [], ("spark-", "scala-", "kubernetes-", "netty-", "derby")
    if version != "2.3.10":
        own, unwanted = jars(f"hive-{version}"), (*unwanted, "hive-")
    if version.startswith("4."):
        unwanted += ("datanucleus-",)  # It refuses to find two versions of itself.
    return own + [jar for jar in bundled if not jar.name.startswith(unwanted)]


def java(class_path, *arguments, flags=QUICK_START):
    """A java command line."""
    command = [JAVA_HOME / "bin/java", *flags, "-Dfile.encoding=UTF-8"]
    command += ["--add-opens=java.base/java.net=ALL-UNNAMED"]
    return [*command, "-cp", os.pathsep.join(map(str, class_path)), *map(str, arguments)]


def write_log4j(folder):
    """Write settings that log warnings to standard error, and return the flag that names them."""
    (folder / "log4j2.properties").write_text(LOG4J)
    return f"-Dlog4j.configurationFile={folder}/log4j2.properties"


class Jvm:
    """A server that runs in a folder, and logs to a file there."""

    def __init__(self, command, folder):
        self.log_path = folder / "log"
        with open(self.log_path, "ab") as log:
            self.process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_until(self, condition, what):
        """Wait for the server to be ready. If it never is, end it and show its log."""
        try:
            wait_until(lambda: self.process.poll() is not None or condition(), what, 180, 0.1)
            assert self.process.poll() is None, f"the JVM ended with {self.process.returncode}"
        except BaseException as error:
            self.kill()
            if isinstance(error, AssertionError | TimeoutError):
                raise AssertionError(f"{what}: {error}\n{self.log[-8000:]}") from None
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()

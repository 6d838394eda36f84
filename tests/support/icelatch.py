"""The built binary, as a command and as a server."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from support.process import ROOT, end_process, wait_until

BINARY = Path(os.environ.get("ICELATCH_BINARY", ROOT / "build" / "icelatch"))


def run_icelatch(*arguments, binary=BINARY, **options):
    command = [binary, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


class Icelatch:
    """One node on loopback. Leaving its `with` block checks that it ends cleanly, which is
    where a sanitizer's findings show."""

    def __init__(
        self, store_url, warehouse, settings=None, arguments=(), port=0, binary=BINARY, **options
    ):
        self.binary = binary
        self.warehouse = warehouse
        self.port = port
        self.options = options
        self.arguments = ["--store", store_url, "--warehouse", self.warehouse_url, *arguments]
        for key, value in (settings or {}).items():
            self.arguments += ["--set", f"{key}={value}"]
        self.start()

    @property
    def warehouse_url(self):
        return f"file:{self.warehouse}" if isinstance(self.warehouse, Path) else self.warehouse

    @property
    def uri(self):
        return f"thrift://127.0.0.1:{self.port}"

    def start(self):
        """Start it, or start it again on the same port."""
        self.log_file = tempfile.TemporaryFile("ab+")  # noqa: SIM115 - read after the node ends
        self.killed = False
        command = [self.binary, "serve", "--listen", f"127.0.0.1:{self.port}", *self.arguments]
        self.process = subprocess.Popen(command, stderr=self.log_file, **self.options)
        self.port = int(self.wait_for_log(r"listening on \S+:(\d+)")[1])

    @property
    def log(self):
        descriptor = self.log_file.fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode()

    def wait_for_log(self, pattern, timeout=30.0):
        def search():
            ended = self.process.poll() is not None
            match = re.search(pattern, self.log)
            assert match or not ended, f"icelatch ended:\n{self.log}"
            return match

        return wait_until(search, f"a log line like {pattern}", timeout)

    def reload(self):
        """Send SIGHUP, and return the log's line about the outcome."""
        start = len(self.log)
        self.process.send_signal(signal.SIGHUP)
        outcome = re.compile(".*(reloaded the settings|were not reloaded).*\n")
        return wait_until(lambda: outcome.search(self.log, start), "the reload")[0]

    def kill(self):
        self.killed = True
        self.process.kill()
        self.process.wait()

    def stop(self):
        if not self.killed:
            status = end_process(self.process)
            assert status == 0, f"icelatch ended with {status}:\n{self.log[-20000:]}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def peak_megabytes(*arguments):
    """Run a command that must succeed, and return the most memory that it held."""
    command = ["time", "--format=%M", BINARY, *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1]) / 1024

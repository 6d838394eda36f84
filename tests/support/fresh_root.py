"""Running programs in the Debian roots that scripts/test-install makes."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from support.client import Client
from support.process import port_is_open, wait_until
from support.rest import Rest, append

WORK = Path(os.environ["ICELATCH_INSTALLS"])
THRIFT_PORT, REST_PORT = 9083, 8181
PATH = "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class FreshRoot:
    """Each program in it is process 1, as in a container, and has only the variables given."""

    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, path):
        return self.folder / path.lstrip("/")

    def command(self, arguments, user="0:0", variables=None):
        uid, gid = user.split(":")
        settings = [
            f"{name}={value}" for name, value in ({"PATH": PATH} | (variables or {})).items()
        ]
        enter = ["unshare", "--pid", "--kill-child", "--mount-proc", f"--root={self.folder}"]
        return [*enter, f"--setuid={uid}", f"--setgid={gid}", "env", "-i", *settings, *arguments]

    def attempt(self, *arguments, **options):
        command = self.command(arguments, **options)
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    def run(self, *arguments, **options):
        result = self.attempt(*arguments, **options)
        assert result.returncode == 0, result.stdout + result.stderr
        return result.stdout.strip()

    def ids_of(self, name):
        return ":".join(self.run("getent", "passwd", name).split(":")[2:4])

    @contextlib.contextmanager
    def serving(self, arguments, user, variables, umask=0o022):
        """The node must end cleanly on SIGTERM."""
        with tempfile.TemporaryFile("a+") as log:
            command = self.command(arguments, user, variables)
            keeper = subprocess.Popen(command, stderr=log, umask=umask)
            try:
                wait_until(lambda: keeper.poll() is not None or port_is_open(THRIFT_PORT), "a node")
                assert keeper.poll() is None
                yield
                node = Path(f"/proc/{keeper.pid}/task/{keeper.pid}/children").read_text()
                os.kill(int(node), signal.SIGTERM)
                assert keeper.wait(30) == 0
            finally:
                keeper.kill()
                log.seek(0)
                print(log.read())


def commit_table(name):
    """Makes a table and commits to it over REST. Returns its pointer, as Thrift then gives it."""
    with Rest(REST_PORT) as rest:
        created = rest.create("default", name)
        committed = rest.post(f"namespaces/default/tables/{name}", append(created["metadata"]))
    pointer = stored_pointer(name)
    assert pointer == committed.expect()["metadata-location"] != created["metadata-location"]
    return pointer


def stored_pointer(name):
    with Client(THRIFT_PORT) as client:
        return client.get_table("default", name).parameters["metadata_location"]

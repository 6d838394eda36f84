"""Hive's Java client in a JVM that stays up, and signs in afresh for each action."""

import select
import subprocess

from support.kdc import REALM
from support.process import ROOT
from support.tools import QUICK_START, hive_class_path, jars, java, write_log4j


def java_flag(kdc):
    return f"-Djava.security.krb5.conf={kdc.configuration}"


class Refused(Exception):
    """The Java client threw."""


class SecuredClient:
    def __init__(self, version, kdc, folder):
        self.kdc = kdc
        self.log_path = folder / "log"
        flags = [*QUICK_START, write_log4j(folder), java_flag(kdc)]
        source = ROOT / "tests/engines/SecuredClient.java"
        command = java([*hive_class_path(version), *jars("iceberg")], source, flags=flags)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with open(self.log_path, "wb") as log:
            self.process = subprocess.Popen(command, cwd=folder, stderr=log, **pipes)

    def as_user(self, user, server, settings=None):
        """A function that runs one of SecuredClient.java's actions, signed in with Kerberos."""
        return self.session([f"{user}@{REALM}", self.kdc.keytab(user)], server, settings)

    def with_token(self, token, server, settings=None):
        return self.session(["token", token], server, settings)

    def session(self, proof, server, settings):
        usual = {
            "hive.metastore.uris": f"thrift://localhost:{server.port}",
            "hive.metastore.sasl.enabled": "true",
            "hive.metastore.kerberos.principal": f"hive/_HOST@{REALM}",
            # So that a refusal is reported at once.
            "hive.metastore.connect.retries": "1",
            "hive.metastore.client.connect.retry.delay": "0s",
        }
        words = " ".join(f"{key}={value}" for key, value in (usual | (settings or {})).items())
        return lambda *action: self.ask(*proof, words, *action)

    def ask(self, *fields):
        print(*fields, sep="\t", file=self.process.stdin, flush=True)
        is_ready = select.select([self.process.stdout], [], [], 180)[0]
        line = self.process.stdout.readline() if is_ready else ""
        outcome, _, answer = line.rstrip("\n").partition(" ")
        if outcome == "failed":
            raise Refused(answer)
        assert outcome == "ok", line + self.log_path.read_text(errors="replace")[-8000:]
        return answer

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

"""Certificate authorities for the tests."""

import subprocess
from typing import NamedTuple

from support.stores import find_program


class Certificate(NamedTuple):
    pem: str
    key: str


class Authority:
    def __init__(self, folder, name="authority"):
        self.folder = folder
        self.own = self.make(name)
        self.pem = self.own.pem

    def make(self, name, *options):
        made = Certificate(f"{self.folder}/{name}.pem", f"{self.folder}/{name}.key")
        command = [find_program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes"]
        command += ["-subj", f"/CN={name}", "-keyout", made.key, "-out", made.pem]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return made

    def sign(self, name, addresses=None):
        """A client's certificate, or with addresses such as "IP:127.0.0.1" a server's."""
        options = ["-CA", self.pem, "-CAkey", self.own.key, "-addext", "basicConstraints=CA:FALSE"]
        return self.make(
            name, *options, *(["-addext", f"subjectAltName={addresses}"] if addresses else [])
        )

    def server_settings(self, name="server"):
        server = self.sign(name, "IP:127.0.0.1,DNS:localhost")
        return {"tls.certificate": server.pem, "tls.key": server.key}

"""Certificate authorities for the tests."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from support.stores import find_program

RSA = ("rsa:2048",)
# Far quicker to make.
ELLIPTIC = ("ec", "-pkeyopt", "ec_paramgen_curve:prime256v1")


class Certificate(NamedTuple):
    pem: str
    key: str


class Authority:
    def __init__(self, folder, name="authority", key_kind=RSA):
        self.folder = folder
        self.key_kind = key_kind
        self.own = self.make(name)
        self.pem = self.own.pem

    def make(self, name, *options):
        made = Certificate(f"{self.folder}/{name}.pem", f"{self.folder}/{name}.key")
        command = [find_program("openssl"), "req", "-x509", "-newkey", *self.key_kind, "-nodes"]
        command += ["-subj", f"/CN={name}", "-keyout", made.key, "-out", made.pem]
        subprocess.run([*command, *options], check=True, capture_output=True)
        return made

    def sign(self, name, addresses=None):
        """A client's certificate, or with addresses such as "IP:127.0.0.1" a server's."""
        options = ["-CA", self.pem, "-CAkey", self.own.key, "-addext", "basicConstraints=CA:FALSE"]
        return self.make(
            name, *options, *(["-addext", f"subjectAltName={addresses}"] if addresses else [])
        )

    def sign_expired(self, name):
        """`openssl ca` is the only command that takes dates in every version."""
        made = self.make(name)
        Path(self.folder, "issued").write_text("")
        Path(self.folder, "ca.conf").write_text(
            "[own]\ndatabase = issued\nserial = serial\npolicy = any\n"
            "[any]\ncommonName = supplied\n"
        )
        command = [find_program("openssl"), "ca", "-batch", "-config", "ca.conf", "-name", "own"]
        command += ["-cert", self.pem, "-keyfile", self.own.key, "-md", "sha256", "-rand_serial"]
        command += ["-startdate", "200101000000Z", "-enddate", "200102000000Z", "-notext"]
        command += ["-ss_cert", made.pem, "-outdir", ".", "-out", made.pem]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
        return made

    def server_settings(self, name="server"):
        server = self.sign(name, "IP:127.0.0.1,DNS:localhost")
        return {"tls.certificate": server.pem, "tls.key": server.key}

"""A client with TLS and Thrift's SASL transport. It shares no SASL code with the server."""

import base64
import hashlib
import io
import re
import secrets
import socket
import ssl

import gssapi
from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport import TSocket, TTransport

from admin import Admin
from admin.ttypes import AdminException, Credentials, ForceUnlockRequest, LockQuery
from metastore import Metastore
from support.client import PATIENCE, Client, lock_on
from support.kdc import REALM, SERVICE
from support.wire import frame

START, OK, BAD, ERROR, COMPLETE = range(1, 6)
PROTECTIONS = {"auth": 1, "auth-int": 2, "auth-conf": 4}


class TurnedAway(Exception):
    """The server's refusal of a SASL handshake."""


def tls_context(authority, certificate=None):
    context = ssl.create_default_context(cafile=authority.pem)
    # The tests' authorities lack extensions on which newer Pythons insist.
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    if certificate:
        context.load_cert_chain(*certificate)
    return context


def principal_name(text):
    return gssapi.Name(text, gssapi.NameType.kerberos_principal)


class Ticket:
    """The mechanism GSSAPI, of RFC 4752. It takes its protection whether or not that is offered."""

    name = "GSSAPI"

    def __init__(self, kdc, principal, protection="auth", service=SERVICE, act_as=""):
        keytab = kdc.keytab(principal)
        credentials = gssapi.Credentials(
            name=principal_name(principal if "@" in principal else f"{principal}@{REALM}"),
            usage="initiate",
            store={"client_keytab": str(keytab), "ccache": f"MEMORY:{keytab}"},
        )
        flags = gssapi.RequirementFlag
        self.context = gssapi.SecurityContext(
            name=principal_name(service),
            creds=credentials,
            mech=gssapi.MechType.kerberos,
            flags=flags.mutual_authentication | flags.out_of_sequence_detection,
        )
        self.protection = protection
        self.act_as = act_as

    def respond(self, challenge):
        if not self.context.complete:
            return self.context.step(challenge) or b""
        offer = self.context.unwrap(challenge).message
        self.offered = [name for name, bit in PROTECTIONS.items() if offer[0] & bit]
        room = 0 if self.protection == "auth" else 65536
        choice = bytes([PROTECTIONS[self.protection]]) + room.to_bytes(3, "big")
        return self.context.wrap(choice + self.act_as.encode(), False).message

    def finish(self, _):
        assert self.context.complete

    def seal(self, data):
        if self.protection == "auth":
            return data
        return self.context.wrap(data, self.protection == "auth-conf").message

    def open(self, data):
        if self.protection == "auth":
            return data
        opened = self.context.unwrap(data)
        assert opened.encrypted == (self.protection == "auth-conf")
        return opened.message


def md5_hex(data):
    return hashlib.md5(data).hexdigest()


class Digest:
    """The mechanism DIGEST-MD5, of RFC 2831, as Hive uses it for a token. It protects nothing."""

    name = "DIGEST-MD5"

    def __init__(self, token):
        self.user = base64.b64encode(token.claims.encode()).decode()
        self.password = base64.b64encode(token.password).decode()
        self.own_nonce = secrets.token_hex()

    def proof(self, method):
        secret = hashlib.md5(f"{self.user}:default:{self.password}".encode()).digest()
        session = md5_hex(secret + f":{self.nonce}:{self.own_nonce}".encode())
        target = md5_hex(f"{method}:null/default".encode())
        return md5_hex(f"{session}:{self.nonce}:00000001:{self.own_nonce}:auth:{target}".encode())

    def respond(self, challenge):
        if challenge is None:
            return b""
        self.nonce = re.search('nonce="(.*?)"', challenge.decode())[1]
        return (
            f'charset=utf-8,username="{self.user}",realm="default",nonce="{self.nonce}",'
            f'nc=00000001,cnonce="{self.own_nonce}",digest-uri="null/default",'
            f"response={self.proof('AUTHENTICATE')},qop=auth"
        ).encode()

    def finish(self, last_words):
        assert last_words.decode() == f"rspauth={self.proof('')}"

    def seal(self, data):
        return data

    open = seal


class SaslTransport(TTransport.TTransportBase):
    def __init__(self, inner, mechanism):
        self.inner = inner
        self.mechanism = mechanism
        self.unread = io.BytesIO()
        self.inner.write(bytes([START]) + frame(mechanism.name.encode()))
        status, payload = OK, None
        while status == OK:
            self.inner.write(bytes([OK]) + frame(mechanism.respond(payload)))
            status, payload = self.inner.readAll(1)[0], self.read_frame()
        if status != COMPLETE:
            raise TurnedAway(payload.decode())
        mechanism.finish(payload)

    def read_frame(self):
        return self.inner.readAll(int.from_bytes(self.inner.readAll(4), "big"))

    def read(self, size):
        while not (data := self.unread.read(size)):
            self.unread = io.BytesIO(self.mechanism.open(self.read_frame()))
        return data

    def write(self, data):
        self.inner.write(frame(self.mechanism.seal(data)))

    def close(self):
        self.inner.close()


class SecureClient(Client):
    """`tls` is an SSLContext, and `sasl` a Ticket or a Digest. `admin` has the admin calls."""

    def __init__(self, port, tls=None, sasl=None):
        handle = socket.create_connection(("127.0.0.1", port), PATIENCE)
        handle.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket = TSocket.TSocket()
        self.socket.setHandle(
            tls.wrap_socket(handle, server_hostname="localhost") if tls else handle
        )
        self.sasl = sasl
        try:
            inner = SaslTransport(self.socket, sasl) if sasl else self.socket
        except BaseException:
            self.socket.close()
            raise
        self.transport = TTransport.TBufferedTransport(inner)
        protocol = TBinaryProtocolAccelerated(self.transport, fallback=False)
        Metastore.Client.__init__(self, protocol)
        self.admin = Admin.Client(protocol)

    def known_as(self):
        """The name under which the server files a lock that claims to be mallory's."""
        self.set_ugi("mallory", [])
        db = f"db_{secrets.token_hex(8)}"
        lock_id = self.acquire(lock_on(db, user="mallory"))
        [lock] = self.locks(db)
        self.release(lock_id)
        return lock.user

    def force_unlock(self, db, token=None):
        """Take a lock and remove it as an admin would. Returns the name in the record of that."""
        credentials = Credentials(token, "mallory")
        lock_id = self.acquire(lock_on(db))
        try:
            self.admin.icelatch_unlock(
                ForceUnlockRequest(lock_id, force=True, credentials=credentials)
            )
        except AdminException:
            self.release(lock_id)
            raise
        [ended] = [
            x for x in self.admin.icelatch_ended_locks(LockQuery(db)).locks if x.id == lock_id
        ]
        return ended.ended_by

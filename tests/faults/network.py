"""A writer's way to the nodes, which delays, drops and repeats messages when it is told to."""

import contextlib
import http.client
import json
import socket
import threading
import time

from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport, TTransportException

from faults.journal import Fault
from faults.schedule import NETWORK_FAULTS
from metastore import Metastore, ttypes

READ_TIMEOUT = 10.0
PAUSE_AFTER_FAILURE = 0.05


class RestError(Exception):
    def __init__(self, status, body):
        super().__init__(status, body)
        self.status = status


# Any other exception ends the writer, and so fails the run.
ERRORS = (
    ttypes.MetaException,
    ttypes.InvalidOperationException,
    ttypes.NoSuchObjectException,
    ttypes.NoSuchLockException,
    Metastore.TApplicationException,
    RestError,
)


class Unanswered(Exception):
    pass


class Unreached(Unanswered):
    """No node took the connection, so nothing was sent."""


class Call:
    """A request. Subclasses see each copy leave, and each reply that arrives."""

    def __init__(self, method, *arguments):
        self.method = method
        self.arguments = arguments

    def leaving(self):
        pass

    def answered(self, error):
        pass


class Connection:
    has_ended = False

    def __init__(self, port):
        address = "127.0.0.1", port
        self.socket = TSocket(*address)
        self.socket.setHandle(self.attempt(socket.create_connection, address, READ_TIMEOUT))
        protocol = TBinaryProtocolAccelerated(TBufferedTransport(self.socket), fallback=False)
        self.client = Metastore.Client(protocol)

    def attempt(self, action, *arguments):
        try:
            return action(*arguments)
        except (OSError, EOFError, TTransportException, http.client.HTTPException) as error:
            self.close()
            raise Unanswered(repr(error)) from error

    def send(self, call):
        call.leaving()
        self.attempt(getattr(self.client, f"send_{call.method}"), *call.arguments)

    def await_reply(self):
        self.attempt(self.socket.handle.recv, 1, socket.MSG_PEEK)

    def receive(self, call):
        try:
            result = self.attempt(getattr(self.client, f"recv_{call.method}"))
        except ERRORS as error:
            call.answered(error)
            raise
        call.answered(None)
        return result

    def close(self):
        self.socket.close()


class RestConnection(Connection):
    """A call's arguments are its verb, path, body and headers."""

    def __init__(self, port):
        self.socket = http.client.HTTPConnection("127.0.0.1", port, timeout=READ_TIMEOUT)
        self.attempt(self.socket.connect)

    def send(self, call):
        call.leaving()
        self.attempt(self.socket.request, *call.arguments)

    @property
    def has_ended(self):
        """After a reply with `Connection: close`."""
        return self.socket.sock is None

    def await_reply(self):
        self.attempt(self.socket.sock.recv, 1, socket.MSG_PEEK)

    def receive(self, call):
        reply = self.attempt(self.socket.getresponse)
        body = self.attempt(reply.read)
        # The outcome is unknown, so it is no better than silence.
        if reply.status >= 500 and not (reply.status == 503 and reply.getheader("Retry-After")):
            raise Unanswered(reply.status, body)
        error = RestError(reply.status, body) if reply.status not in (200, 204) else None
        call.answered(error)
        if error:
            raise error
        return json.loads(body) if body else None


class Network:
    def __init__(self, kind, ports, lease, journal, chance):
        self.kind = kind
        self.ports = ports
        self.lease = lease
        self.journal = journal
        self.chance = chance
        self.connection = None
        self.order = None

    def hang_up(self):
        if self.connection:
            self.connection.close()
        self.connection = None

    def connect(self):
        if not self.connection or self.connection.has_ended:
            self.connection = self.connect_to_any()
        return self.connection

    def connect_to_any(self):
        """As Hive's clients go through their URIs, and a balancer through its nodes."""
        for port in self.chance.sample(self.ports, len(self.ports)):
            with contextlib.suppress(Unanswered):
                return self.kind(port)
        raise Unreached

    def take_order(self):
        order, self.order = self.order, None
        self.journal.note(Fault(order.kind, time.monotonic()))
        return order

    def ask(self, call):
        """Return the result, or raise the node's error or Unanswered."""
        try:
            connection = self.connect()
            order = self.order
            if order and order.kind in NETWORK_FAULTS and call.method.startswith(order.method):
                return self.ask_badly(connection, call, self.take_order())
            connection.send(call)
            return connection.receive(call)
        except Unanswered:
            self.hang_up()
            time.sleep(PAUSE_AFTER_FAILURE)
            raise

    def ask_badly(self, connection, call, order):
        delay = 2 * self.lease * order.dice
        match order.kind:
            case "drop-request":
                call.leaving()
                raise Unanswered
            case "delay-request":
                # The writer gives up first, so the request may arrive after its own resend.
                self.send_copy(call, delay)
                raise Unanswered
            case "repeat-request":
                self.send_copy(call, 0)
            case "replay-request":
                self.send_copy(call, delay)
        connection.send(call)
        match order.kind:
            case "drop-reply":
                # Otherwise the connection closes while the node is at work.
                if order.dice < 0.5:
                    connection.await_reply()
                raise Unanswered
            case "delay-reply":
                connection.await_reply()
                time.sleep(delay)
        return connection.receive(call)

    def send_copy(self, call, delay):
        port = self.chance.choice(self.ports)

        def send():
            with contextlib.suppress(Unanswered, *ERRORS):
                connection = self.kind(port)
                with contextlib.closing(connection):
                    connection.send(call)
                    connection.receive(call)

        threading.Timer(delay, send).start()

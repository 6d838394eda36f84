"""A scripted stand-in for a stock metastore."""

import contextlib
import socket
import socketserver
import threading

from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.Thrift import TApplicationException, TMessageType, TType
from thrift.transport.TTransport import TTransportBase

from support.client import PATIENCE
from support.wire import STOP, frame, message


class Recorder(TTransportBase):
    def __init__(self, stream):
        self.stream = stream
        self.data = b""

    def readAll(self, size):
        data = self.stream.read(size)
        if len(data) < size:
            raise EOFError
        self.data += data
        return data


class Conversation(socketserver.StreamRequestHandler):
    def handle(self):
        self.server.sockets.append(self.request)
        with contextlib.suppress(EOFError, OSError):
            while True:
                self.answer()

    def answer(self):
        if self.server.framed:
            Recorder(self.rfile).readAll(4)
        recorder = Recorder(self.rfile)
        protocol = TBinaryProtocol(recorder)
        method, _, sequence = protocol.readMessageBegin()
        protocol.readString = protocol.readBinary
        protocol.skip(TType.STRUCT)
        self.server.methods.append(method)
        self.server.messages.append(recorder.data)
        self.server.gate.wait(PATIENCE)
        body = self.server.bodies.get(method, STOP)
        reply = self.server.distort(message(method, body, sequence, TMessageType.REPLY))
        self.wfile.write(frame(reply) if self.server.framed else reply)


class MockUpstream(socketserver.ThreadingTCPServer):
    """Records each call, and answers it with its entry in `bodies` while `gate` is open."""

    daemon_threads = True

    def __init__(self, bodies=None):
        super().__init__(("127.0.0.1", 0), Conversation)
        self.url = f"thrift://127.0.0.1:{self.server_address[1]}"
        self.framed = False
        self.bodies = bodies or {}
        self.distort = lambda reply: reply
        self.sockets, self.methods, self.messages = [], [], []
        self.gate = threading.Event()
        self.gate.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def hang_up(self):
        for each in self.sockets:
            with contextlib.suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)

    def stop(self):
        self.shutdown()
        self.server_close()
        self.hang_up()
        self.gate.set()


def call_unserved(client, method):
    """Make a call that only an upstream can answer. Returns the refusal's words, or None."""
    client.transport.write(message(method))
    client.transport.flush()
    protocol = TBinaryProtocol(client.transport)
    if protocol.readMessageBegin()[1] == TMessageType.REPLY:
        protocol.skip(TType.STRUCT)
        return None
    failure = TApplicationException()
    failure.read(protocol)
    return failure.message

"""Binary Thrift by hand, for the bytes that a generated client cannot send."""

import socket
import struct

from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated
from thrift.Thrift import TApplicationException, TMessageType, TType
from thrift.transport.TTransport import TMemoryBuffer

from metastore import Metastore
from support.client import PATIENCE

STOP = b"\0"


def i32(number):
    return struct.pack(">i", number)


def string(data):
    return i32(len(data)) + data


def field(kind, number, data=b""):
    return struct.pack(">bh", kind, number) + data


def text_field(number, data):
    return field(TType.STRING, number, string(data))


def list_field(number, kind, count, data=b""):
    return field(TType.LIST, number, bytes([kind]) + i32(count) + data)


def message(method, body=STOP, sequence=1, kind=TMessageType.CALL):
    return b"\x80\x01\0" + bytes([kind]) + string(method.encode()) + i32(sequence) + body


def call(method, *arguments):
    """A well-formed message."""
    buffer = TMemoryBuffer()
    getattr(Metastore, f"{method}_args")(*arguments).write(TBinaryProtocolAccelerated(buffer))
    return message(method, buffer.getvalue())


def frame(data):
    return string(data)


class RawConnection:
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.stream = self.socket.makefile("rb")
        self.send = self.socket.sendall

    def read_frame(self):
        header = self.stream.read(4)
        assert len(header) == 4, "the node closed the connection"
        return self.stream.read(int.from_bytes(header, "big"))

    def read_reply(self):
        """Read a framed reply, and return its sequence number and its value or exception."""
        buffer = TMemoryBuffer(self.read_frame())
        protocol = TBinaryProtocolAccelerated(buffer)
        method, kind, sequence = protocol.readMessageBegin()
        if kind == TMessageType.EXCEPTION:
            outcome = TApplicationException()
            outcome.read(protocol)
        else:
            result = getattr(Metastore, f"{method}_result")()
            result.read(protocol)
            outcome = next((value for value in vars(result).values() if value is not None), None)
        assert buffer.read(1) == b"", "the frame holds more than the reply"
        return sequence, outcome

    def ask(self, data):
        self.send(frame(data))
        return self.read_reply()[1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stream.close()
        self.socket.close()

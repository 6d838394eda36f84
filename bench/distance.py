"""A store behind a loopback proxy that adds a millisecond to each round trip."""

import contextlib
import copy
import socket
import threading
import time
from typing import Any

DELAY = 0.001


def carry(source: socket.socket, target: socket.socket, delay: float) -> None:
    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with contextlib.suppress(OSError):
        while chunk := source.recv(1 << 20):
            if delay:
                time.sleep(delay)
            target.sendall(chunk)
        target.shutdown(socket.SHUT_WR)


class Distance:
    """Its `with` block gives a copy of the store, whose URLs lead through the proxy."""

    def __init__(self, store: Any) -> None:
        self.store = store
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self) -> None:
        with contextlib.suppress(OSError):
            while True:
                server = self.listener.accept()[0]
                database = socket.create_connection(("127.0.0.1", self.store.server.port))
                # The answers are not held up, so a long one is not delayed piece by piece.
                for way in (server, database, DELAY), (database, server, 0):
                    threading.Thread(target=carry, args=way, daemon=True).start()

    def __enter__(self) -> Any:
        far = copy.copy(self.store)
        far.server = copy.copy(self.store.server)
        far.server.port = self.listener.getsockname()[1]
        far.url = far.url_through(far.server.port)
        return far

    def __exit__(self, *_: object) -> None:
        self.listener.close()

"""A loopback proxy before a database that cuts a connection at COMMIT.

Unlike support.proxy it reads no statements and keeps none, so it can carry millions.
"""

import collections
import contextlib
import re
import select
import socket
import threading

# In MySQL's client protocol it ends a packet. In PostgreSQL's it is parsed, with no name.
COMMIT = re.compile(rb"\x03COMMIT$|^P\0\0\0.\0COMMIT\0")


class CommitCutter:
    """Carries out each kind put in `orders` at a COMMIT, and then calls on_cut(kind)."""

    def __init__(self, database_port, on_cut):
        self.database_port = database_port
        self.on_cut = on_cut
        self.orders = collections.deque()
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        # From a descriptor to its socket, and the socket that it is joined to.
        self.routes = {}
        self.doomed_answers = set()
        self.poller = select.epoll()
        self.poller.register(self.listener, select.EPOLLIN)
        self.running = True
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.thread.start()

    def run(self):
        while self.running:
            ready = [descriptor for descriptor, _ in self.poller.poll(0.1)]
            for descriptor in ready:
                if descriptor in self.routes:
                    self.forward(*self.routes[descriptor])
            # Last, because it may reuse a descriptor that was ready and has just been closed.
            if self.listener.fileno() in ready:
                self.accept()

    def accept(self):
        node = self.listener.accept()[0]
        try:
            database = socket.create_connection(("127.0.0.1", self.database_port))
        except OSError:
            node.close()
            return
        for source, target in (node, database), (database, node):
            source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.routes[source.fileno()] = source, target
            self.poller.register(source, select.EPOLLIN)

    def forward(self, source, target):
        with contextlib.suppress(OSError):
            data = source.recv(65536)
            if data and self.admits(data, source, target):
                target.sendall(data)
                return
        self.cut(source, target)

    def admits(self, data, source, target):
        if source in self.doomed_answers:
            self.doomed_answers.remove(source)
            self.on_cut("cut-after-commit")
            return False
        if not self.orders or not COMMIT.search(data):
            return True
        if self.orders.popleft() == "cut-after-commit":
            self.doomed_answers.add(target)
            return True
        self.on_cut("cut-before-commit")
        return False

    def cut(self, *ends):
        for end in ends:
            if end in self.doomed_answers:
                # Another fault came first.
                self.doomed_answers.remove(end)
                self.orders.append("cut-after-commit")
            self.poller.unregister(end)
            del self.routes[end.fileno()]
            end.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.running = False
        self.thread.join()
        self.cut(*[source for source, _ in self.routes.values()])
        self.listener.close()
        self.poller.close()

"""A loopback proxy before a database that records a node's statements, and cuts or delays them."""

import contextlib
import re
import socket
import threading

# The first byte of a command in MySQL's client protocol.
QUERY, PREPARE, EXECUTE = 0x03, 0x16, 0x17
UNANSWERED = {0x01, 0x18, 0x19}  # quit, long data, close statement


class Trap:
    """Springs once, at the first statement like `at` on a connection that sent one like `after`.

    The action is "cut-before" (the database never sees the statement), "cut-after" (it runs the
    statement, and its answer is lost) or "delay" (it sees it once `released` is set).
    """

    def __init__(self, action, at, after):
        self.action = action
        self.at = re.compile(at, re.IGNORECASE)
        self.after = re.compile(after, re.IGNORECASE)
        self.primed = set()
        self.sprung = threading.Event()
        self.released = threading.Event()

    def springs(self, link, statement):
        if self.after.search(statement):
            self.primed.add(link)
        if self.sprung.is_set() or link not in self.primed or not self.at.search(statement):
            return False
        self.sprung.set()
        return True


class Link:
    """One connection, with a thread for each direction."""

    def __init__(self, proxy, node):
        self.proxy = proxy
        self.node = node
        self.database = socket.create_connection(("127.0.0.1", proxy.database_port))
        self.prepared = {}
        self.preparing = None
        self.lose_answer = False
        self.refusal = None
        for end in (self.node, self.database):
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for pump in (self.pump_commands, self.pump_answers):
            threading.Thread(target=self.run, args=[pump], daemon=True).start()

    def run(self, pump):
        with contextlib.suppress(OSError):
            pump()
        self.cut()

    def cut(self):
        for end in (self.node, self.database):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def admit(self, statements):
        """Record them, and say whether they may go on to the database."""
        self.proxy.statements += statements
        trap = self.proxy.trap
        if not trap or not any(trap.springs(self, statement) for statement in statements):
            return True
        if trap.action == "delay":
            trap.released.wait()
        self.lose_answer = trap.action == "cut-after"
        return trap.action != "cut-before"

    def pump_answers(self):
        while (chunk := self.database.recv(65536)) and not self.lose_answer:
            if self.preparing:
                self.prepared[chunk[5:9]] = self.preparing
                self.preparing = None
            self.node.sendall(chunk)


class MysqlLink(Link):
    def pump_commands(self):
        with self.node.makefile("rb") as stream:
            while len(header := stream.read(4)) == 4:
                payload = stream.read(int.from_bytes(header[:3], "little"))
                starts_command = header[3] == 0 and payload
                if starts_command and self.refusal and payload[0] not in UNANSWERED:
                    self.node.sendall(self.refusal)
                    continue
                if starts_command and not self.admit(self.statements_in(payload[0], payload[1:])):
                    return
                self.database.sendall(header + payload)

    def statements_in(self, command, body):
        self.proxy.round_trips += command not in UNANSWERED
        if command == PREPARE:
            self.preparing = body.decode(errors="replace")
        if command not in (QUERY, EXECUTE):
            return []
        text = self.prepared[body[:4]] if command == EXECUTE else body.decode(errors="replace")
        inner = re.sub("^BEGIN NOT ATOMIC (.*); END$", r"\1", text, flags=re.DOTALL)
        return [part.strip() for part in inner.split(";") if part.strip()]

    def refuse(self, code, state, message):
        payload = b"\xff" + code.to_bytes(2, "little") + f"#{state}{message}".encode()
        self.refusal = len(payload).to_bytes(3, "little") + b"\x01" + payload


class PostgresLink(Link):
    """A pipeline passes as a whole. Names are recorded in upper case, without their quotes."""

    def pump_commands(self):
        with self.node.makefile("rb") as stream:
            self.pass_greeting(stream)
            messages, statements = [], []
            while len(header := stream.read(5)) == 5:
                kind, body = header[:1], stream.read(int.from_bytes(header[1:], "big") - 4)
                messages += [header, body]
                statements += self.statements_in(kind, body)
                if kind in b"PBDE":
                    continue
                if self.refusal and kind == b"S":
                    self.node.sendall(self.refusal)
                elif self.admit(statements):
                    self.database.sendall(b"".join(messages))
                else:
                    return
                messages, statements = [], []

    def pass_greeting(self, stream):
        """These messages have no type. One of eight bytes asks for TLS, and another follows."""
        size = 8
        while size == 8 and len(header := stream.read(4)) == 4:
            size = int.from_bytes(header, "big")
            self.database.sendall(header + stream.read(size - 4))

    def statements_in(self, kind, body):
        first, second, *_ = *body.split(b"\0", 2), b""
        self.proxy.round_trips += kind in b"SQ"
        if kind == b"P":
            self.prepared[first] = re.sub(r'"(\w+)"', lambda name: name[1].upper(), second.decode())
        return [self.prepared[second]] if kind == b"B" else [first.decode()] if kind == b"Q" else []

    def refuse(self, _code, state, message):
        fields = f"SERROR\0C{state}\0M{message}\0\0".encode()
        self.refusal = b"E" + (len(fields) + 4).to_bytes(4, "big") + fields + b"Z\0\0\0\x05I"


class DatabaseProxy:
    """Reads the protocol, so the database must not offer TLS."""

    def __init__(self, database):
        self.database_port = database.port
        self.new_link = {"mysql": MysqlLink, "postgres": PostgresLink}[database.kind]
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.links = []
        self.trap = None
        self.forget()
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with contextlib.suppress(OSError):
            while True:
                self.links.append(self.new_link(self, self.listener.accept()[0]))

    def forget(self):
        self.statements = []
        self.round_trips = 0

    def set_trap(self, action, at="^COMMIT", after=""):
        self.trap = Trap(action, at, after)
        return self.trap

    def refuse_on_open_links(self, code, state, message):
        """Answer every command on the connections that are open with an error. New ones work."""
        for link in self.links:
            link.refuse(code, state, message)

    def cut_all(self):
        for link in self.links:
            link.cut()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.trap:
            self.trap.released.set()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()
        self.cut_all()
        for link in self.links:
            link.node.close()
            link.database.close()

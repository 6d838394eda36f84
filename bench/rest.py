"""The REST door: beside Iceberg's reference server over stock HMS, and on very large metadata."""

import json
import socket
import statistics
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from measure import Result, await_rest, figure, in_turn, print_table
from support.icelatch import Icelatch
from support.process import resident_megabytes
from support.rest import REST, Rest, append, rest_port
from support.rest_reference import ReferenceServer
from support.stock_hms import StockHms
from support.tools import NO_VERIFYING

NAMESPACE = "rest"
ROUNDS = 15
CROWD = 8
SCHEMA = {
    "type": "struct",
    "fields": [
        {"id": number, "name": f"column_{number}", "type": "string", "required": False}
        for number in range(1, 21)
    ],
}
# As Spark's appends have it.
SUMMARY = {
    "spark.app.id": "application_1700000000000_0001",
    "added-data-files": "4",
    "added-records": "120000",
    "added-files-size": "8400000",
    "changed-partition-count": "1",
    "total-records": "12000000",
    "total-files-size": "840000000",
    "total-data-files": "400",
    "total-delete-files": "0",
    "total-position-deletes": "0",
    "total-equality-deletes": "0",
    "engine-name": "spark",
    "engine-version": "4.1.4",
    "iceberg-version": "Apache Iceberg 1.11.0",
}


class Table:
    """One client of one table. It parses no reply while it is timed, so that its own time is small
    beside either server's. Each commit adds a snapshot and expires the oldest."""

    def __init__(self, port: int, name: str, snapshots: int) -> None:
        self.port, self.path = port, f"/v1/namespaces/{NAMESPACE}/tables/{name}"
        self.ids: deque[int] = deque()
        self.reply = memoryview(bytearray(64 << 20))
        with Rest(port) as client:
            self.state = client.create(NAMESPACE, name, schema=SCHEMA)["metadata"]
            while len(self.ids) < snapshots:
                count = 1 if snapshots <= 100 else min(2000, snapshots - len(self.ids))
                updates = [each for _ in range(count) for each in self.next_append()["updates"]]
                client.commit(NAMESPACE, name, {"updates": updates}).expect()

    def next_append(self) -> Any:
        request = append(self.state, **SUMMARY)
        snapshot = request["updates"][0]["snapshot"]
        self.state["last-sequence-number"] = snapshot["sequence-number"]
        self.state["refs"] = {"main": {"snapshot-id": snapshot["snapshot-id"]}}
        self.ids.append(snapshot["snapshot-id"])
        return request

    def load(self, query: str = "") -> bytes:
        return f"GET {self.path}{query} HTTP/1.1\r\nHost: bench\r\n\r\n".encode()

    def commit(self) -> bytes:
        request = self.next_append()
        request["updates"] += [{"action": "remove-snapshots", "snapshot-ids": [self.ids.popleft()]}]
        body = json.dumps(request)
        headers = f"Host: bench\r\nContent-Type: application/json\r\nContent-Length: {len(body)}"
        return f"POST {self.path} HTTP/1.1\r\n{headers}\r\n\r\n{body}".encode()

    def exchange(self, link: socket.socket, request: bytes) -> int:
        """The size of the reply, which is a JSON object, whole or in chunks."""
        link.sendall(request)
        size = link.recv_into(self.reply)
        head, found, _ = bytes(self.reply[: min(size, 1024)]).partition(b"\r\n\r\n")
        assert found and head.startswith(b"HTTP/1.1 200"), bytes(self.reply[:size])
        length = head.lower().partition(b"content-length:")[2].partition(b"\r")[0]
        while size < len(head) + 4 + int(length) if length else not self.ends_chunks(size):
            received = link.recv_into(self.reply[size:])
            assert received, "the server closed the connection"
            size += received
        return size

    def ends_chunks(self, size: int) -> bool:
        return bytes(self.reply[size - 7 : size]) == b"\r\n0\r\n\r\n"

    def measure(self, work: Callable[["Table"], bytes], seconds: float) -> Result:
        times: list[float] = []
        with socket.create_connection(("127.0.0.1", self.port)) as link:
            link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not times or seconds > 0:
                request, began = work(self), time.perf_counter()
                size = self.exchange(link, request)
                times.append((time.perf_counter() - began) * 1000)
                seconds -= times[-1] / 1000
        times.sort()
        spread = statistics.median(times), times[len(times) * 99 // 100], times[-1]
        result = Result(len(times), 0, sum(times) / 1000, *spread, size, 0, 0)
        print(f"{self.path}: {result}", file=sys.stderr)
        return result


WORK: dict[str, Callable[[Table], bytes]] = {
    "Load": Table.load,
    "Load with `snapshots=refs`": lambda table: table.load("?snapshots=refs"),
    "Commit": Table.commit,
}


def describe(result: Result) -> list[str]:
    return [figure(result.rate), f"{figure(result.median)} / {figure(result.p99)}"]


def compare(store: Any, warehouse: Path, seconds: float) -> None:
    rows = [["Work", "Reference, a second", "median / p99, ms", "icelatch", "median / p99, ms"]]
    rows[0] += ["Ratio", "Reply, KB"]
    with ExitStack() as stack:
        node = stack.enter_context(Icelatch(store.url, warehouse, REST))
        stock = stack.enter_context(StockHms("2.3.10", store, warehouse, flags=NO_VERIFYING))
        reference = stack.enter_context(ReferenceServer(warehouse, stock.uri, flags=NO_VERIFYING))
        stack.enter_context(Rest(rest_port(node))).create_namespace(NAMESPACE)
        tables = [Table(reference.port, "theirs", 100), Table(rest_port(node), "own", 100)]
        busy = [each.process.pid for each in (stock, reference, store.server)]

        def take_turn(table: Table, work: Callable[[Table], bytes]) -> Result:
            await_rest(busy)
            return table.measure(work, seconds / 5)

        for title, work in WORK.items():
            tables[0].measure(work, 9 * seconds)
            theirs, own = in_turn([partial(take_turn, table, work) for table in tables], ROUNDS)
            assert abs(theirs.reply_bytes - own.reply_bytes) < own.reply_bytes / 10, "they differ"
            ratio = f"**{figure(own.rate / theirs.rate)}×**"
            size = figure(own.reply_bytes / 1024)
            rows.append([title, *describe(theirs), *describe(own), ratio, size])
    print_table("The REST door", rows)


def grow(store: Any, warehouse: Path, seconds: float) -> list[Table]:
    rows = [["Snapshots", "Metadata, MB", *(f"{title}, ms" for title in WORK)]]
    with Icelatch(store.url, warehouse, REST) as node:
        for snapshots in (3000, 15000, 30000):
            table = Table(rest_port(node), f"large{snapshots}", snapshots)
            results = [table.measure(work, seconds) for work in WORK.values()]
            size = figure(results[0].reply_bytes / 1e6)
            rows.append([figure(snapshots), size, *(figure(each.median) for each in results)])
        crowd = [Table(rest_port(node), f"crowd{number}", 30000) for number in range(CROWD)]
    print_table("Large metadata", rows)
    return crowd


def bound(store: Any, warehouse: Path, crowd: list[Table]) -> None:
    rows = [["`rest.metadata-memory`", "Peak memory, MB", f"{CROWD} commits at once, s"]]
    for limit in ("512MB", "2GB"):
        settings = REST | {"rest.metadata-memory": limit}
        with Icelatch(store.url, warehouse, settings) as node, ThreadPoolExecutor(CROWD) as pool:
            for table in crowd:
                table.port = rest_port(node)
            results = list(pool.map(lambda table: table.measure(Table.commit, 0), crowd))
            peak = resident_megabytes(node.process.pid, "VmHWM")
            rows.append([limit, figure(peak), figure(max(each.seconds for each in results))])
    print_table("Memory for large metadata", rows)


def rest(store: Any, warehouse: Path, seconds: float) -> None:
    compare(store, warehouse, seconds)
    bound(store, warehouse, grow(store, warehouse, seconds))

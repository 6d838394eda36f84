"""An HTTP endpoint on loopback that misbehaves on request, in place of S3 or WebHDFS."""

import copy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

EMPTY_LIST = b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle_request(self):
        self.content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.body = self.content.decode(errors="replace")
        self.server.requests.append(copy.copy(self))
        self.server.answer(self)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = handle_request

    def reply(self, status, body=b"", headers=None, cut_at=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[:cut_at])
        self.close_connection = cut_at is not None

    def log_message(self, *_):
        pass


def as_empty_bucket(request):
    if request.command == "HEAD":
        request.reply(404)
    elif "x-amz-copy-source" in request.headers:
        request.reply(200, b"<CopyObjectResult><ETag>tag</ETag></CopyObjectResult>")
    else:
        request.reply(200, EMPTY_LIST if "list-type" in request.path else b"")


class Endpoint(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls is not None:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.requests = []
        self.answer = as_empty_bucket
        self.woken = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def stall(self, request):
        self.woken.wait()
        as_empty_bucket(request)

    def handle_error(self, *_):
        """Clients that gave up are expected."""

    def __exit__(self, *_):
        self.woken.set()
        self.shutdown()
        self.server_close()

"""S3 in memory, for what a real server cannot be made to do. botocore checks each signature."""

import base64
import hashlib
import hmac
import html
import re
import threading
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from support.endpoint import Endpoint

SSE = "x-amz-server-side-encryption"
SSE_KEY = f"{SSE}-aws-kms-key-id"
# What a plain copy takes from the original, and what any write takes from the request.
DESCRIBING = ("x-amz-meta-", "content-type", "content-encoding", "cache-control", "x-amz-tagging")
PLACING = (SSE, "x-amz-storage-class")


@dataclass
class Stored:
    size: int = 1
    headers: dict = field(default_factory=dict)
    content: bytes = b""


def error(code):
    return f"<Error><Code>{code}</Code></Error>".encode()


def result(name, inside='<ETag>"tag"</ETag>'):
    return f'<?xml version="1.0"?>\n  <{name}>{inside}</{name}>'.encode()


def headers_of(request, starts=("",)):
    lowered = {name.lower(): value for name, value in request.headers.items()}
    return {name: value for name, value in lowered.items() if name.startswith(starts)}


def signature_by_botocore(request, names, credentials, region):
    # http.server reads bytes as Latin-1.
    headers = {name: request.headers[name].encode("latin-1").decode() for name in names}
    url = urlsplit(request.path)
    signed = AWSRequest(
        request.command,
        f"http://{headers['host']}{url.path}",
        headers,
        params=parse_qsl(url.query, keep_blank_values=True),
    )
    signed.context["timestamp"] = headers["x-amz-date"]
    signer = S3SigV4Auth(credentials, "s3", region)
    return signer.signature(signer.string_to_sign(signed, signer.canonical_request(signed)), signed)


def signature_as_google(request, names, secret, scope):
    """botocore makes the canonical request, which differs only in the names of its headers."""
    headers = {name: request.headers[name] for name in names}
    signed = AWSRequest(request.command, f"http://{headers['host']}{request.path}", headers)
    lines = S3SigV4Auth(None, "storage", "auto").canonical_request(signed).split("\n")
    canonical = "\n".join([*lines[:-1], headers["x-goog-content-sha256"]])
    digest = hashlib.sha256(canonical.encode()).hexdigest()
    key = f"GOOG4{secret}".encode()
    for text in (
        *scope.split("/"),
        f"GOOG4-HMAC-SHA256\n{headers['x-goog-date']}\n{scope}\n{digest}",
    ):
        key = hmac.digest(key, text.encode(), "sha256")
    return key.hex()


class MockS3(Endpoint):
    """`objects` are by "bucket/key". `interfere` may answer a request first, and returns True then.

    As Ceph does, it refuses a Content-Type or an x-amz header that is not signed. With `is_google`
    it has Google's condition on writes in place of Amazon's."""

    def __init__(self, secrets=None):
        super().__init__()
        self.secrets = {"access": "hidden"} if secrets is None else secrets
        self.objects = {}
        self.uploads = {}
        self.page_size = 1000
        self.is_google = False
        self.tokens = {}
        self.new_token = lambda: str(len(self.tokens))
        self.interfere = lambda request: False
        self.mutex = threading.Lock()
        self.answer = self.serve

    @property
    def settings(self):
        return {"s3.endpoint": self.url, "s3.access-key": "access", "s3.secret-key": "hidden"}

    def files(self, folder):
        found = {key.removeprefix(f"{folder}/"): each for key, each in self.objects.items()}
        return {
            name: found[name]
            for name in found
            if f"{folder}/{name}" in self.objects and name and not name.endswith("/")
        }

    def fill(self, folder, count):
        self.objects |= {f"{folder}/{number:05}": Stored() for number in range(count)}

    def signers(self):
        """The access key and the region of each request."""
        found = (
            re.search("=(.*?)/.*?/(.*?)/", each.headers.get("Authorization", "=///"))
            for each in self.requests
        )
        return {match.groups() for match in found}

    def fault_in_googles_signature(self, request):
        if headers_of(request, ("x-amz-",)):
            return "ExcessHeaderValues"
        pattern = (
            r"GOOG4-HMAC-SHA256 Credential=(.*?)/(\d+/.*?/storage/goog4_request), "
            "SignedHeaders=(.*), Signature=(.*)"
        )
        match = re.fullmatch(pattern, request.headers["Authorization"])
        if not match or set(headers_of(request, ("x-goog-",))) - set(match[3].split(";")):
            return "AccessDenied"
        if request.headers["x-goog-content-sha256"] != hashlib.sha256(request.content).hexdigest():
            return "BadDigest"
        expected = signature_as_google(
            request, match[3].split(";"), self.secrets[match[1]], match[2]
        )
        return None if expected == match[4] else "SignatureDoesNotMatch"

    def fault_in_signature(self, request):
        if self.is_google and headers_of(request, ("x-goog-",)):
            return self.fault_in_googles_signature(request)
        pattern = r"Credential=(.*?)/\d+/(.*?)/s3/aws4_request, SignedHeaders=(.*), Signature=(.*)"
        match = re.search(pattern, request.headers.get("Authorization", ""))
        if not match or match[1] not in self.secrets:
            return "InvalidAccessKeyId"
        names = match[3].split(";")
        if set(headers_of(request, ("x-amz-", "content-type", "content-md5", "host"))) - set(names):
            return "AccessDenied"
        if request.headers["x-amz-content-sha256"] != hashlib.sha256(request.content).hexdigest():
            return "XAmzContentSHA256Mismatch"
        credentials = Credentials(match[1], self.secrets[match[1]])
        expected = signature_by_botocore(request, names, credentials, match[2])
        return None if expected == match[4] else "SignatureDoesNotMatch"

    def serve(self, request):
        url = urlsplit(request.path)
        request.key = unquote(url.path)[1:]
        request.query = dict(parse_qsl(url.query, keep_blank_values=True))
        if self.interfere(request):
            return
        if fault := self.fault_in_signature(request):
            request.reply(403, error(fault))
            return
        request.reply(*self.act(request))

    def act(self, request):
        with self.mutex:
            return getattr(self, request.command.lower())(request)

    def head(self, request):
        stored = self.objects.get(request.key)
        if stored is None:
            return (404,)
        headers = stored.headers | {"Content-Length": stored.size, "ETag": '"original"'}
        if headers.pop("x-amz-tagging", None):
            headers["x-amz-tagging-count"] = 1
        return 200, b"", headers

    def get(self, request):
        if "list-type" in request.query:
            return 200, self.list(request.key, request.query)
        stored = self.objects.get(request.key)
        if stored is None:
            return 404, error("NoSuchKey")
        if "tagging" not in request.query:
            return 200, stored.content, stored.headers
        pairs = parse_qsl(stored.headers["x-amz-tagging"])
        tags = "".join(f"<Tag><Key>{key}</Key><Value>{value}</Value></Tag>" for key, value in pairs)
        return 200, result("Tagging", f"<TagSet>{tags}</TagSet>")

    def list(self, bucket, query):
        after = self.tokens.get(query.get("continuation-token"), "")
        prefix = f"{bucket}/{query['prefix']}"
        keys = sorted(key for key in self.objects if key.startswith(prefix) and key > after)
        page = keys[: min(self.page_size, int(query.get("max-keys", 1000)))]
        inside = f"<IsTruncated>{str(page != keys).lower()}</IsTruncated>"
        if page != keys:
            token = self.new_token()
            self.tokens[token] = page[-1]
            inside += f"<NextContinuationToken>{html.escape(token)}</NextContinuationToken>"
        for key in page:
            name, size = html.escape(key.removeprefix(f"{bucket}/")), self.objects[key].size
            inside += f"<Contents><Key>{name}</Key><Size>{size}</Size></Contents>"
        return result("ListBucketResult", inside)

    def put_content(self, request):
        name, value = (
            ("x-goog-if-generation-match", "0") if self.is_google else ("if-none-match", "*")
        )
        if request.headers[name] == value and request.key in self.objects:
            return 412, error("PreconditionFailed")
        digest = base64.b64encode(hashlib.md5(request.content).digest()).decode()
        if request.headers.get("content-md5", digest) != digest:
            return 400, error("BadDigest")
        content = request.content
        self.objects[request.key] = Stored(len(content), headers_of(request, PLACING), content)
        return (200,)

    def put(self, request):
        source = request.headers["x-amz-copy-source"]
        if source is None:
            return self.put_content(request)
        original = self.objects.get(unquote(source)[1:])
        if original is None:
            return 404, error("NoSuchKey")
        if "uploadId" in request.query:
            first, last = re.findall(r"\d+", request.headers["x-amz-copy-source-range"])
            self.uploads[request.query["uploadId"]][1][int(first)] = int(last) - int(first) + 1
            return 200, result("CopyPartResult")
        kept = {
            name: text for name, text in original.headers.items() if name.startswith(DESCRIBING)
        }
        self.objects[request.key] = Stored(original.size, kept | headers_of(request, PLACING))
        return 200, result("CopyObjectResult")

    def post(self, request):
        if "delete" in request.query:
            for key in self.keys_in(request):
                self.objects.pop(key, None)
            return 200, result("DeleteResult", "")
        if "uploads" in request.query:
            name = f"upload +/{len(self.requests)}{request.key}"
            self.uploads[name] = headers_of(request, DESCRIBING + PLACING), {}
            inside = f"<UploadId>{html.escape(name)}</UploadId>"
            return 200, result("InitiateMultipartUploadResult", inside)
        if request.query["uploadId"] not in self.uploads:
            return 404, error("NoSuchUpload")
        headers, parts = self.uploads.pop(request.query["uploadId"])
        self.objects[request.key] = Stored(sum(parts.values()), headers)
        return 200, result("CompleteMultipartUploadResult")

    def delete(self, request):
        if "uploadId" in request.query:
            self.uploads.pop(request.query["uploadId"], None)
        else:
            self.objects.pop(request.key, None)
        return (204,)

    def keys_in(self, request):
        """Those that a batch deletion names."""
        names = re.findall("<Key>(.*?)</Key>", request.body)
        return [f"{request.key}/{html.unescape(name)}" for name in names]


class MockBucket:
    """One bucket of a MockS3, as a Lake's storage."""

    kind = "s3"

    def __init__(self, server, scheme="s3"):
        self.server = server
        self.url = f"{scheme}://lake"
        self.settings = {key.replace("s3", scheme): each for key, each in server.settings.items()}
        server.is_google = scheme == "gs"

    def put(self, path, content):
        self.server.objects[f"lake{path}"] = Stored(len(content), content=content)

    def get(self, path):
        return self.server.objects[f"lake{path}"].content

    def files(self, folder):
        return {name: each.size for name, each in self.server.files(f"lake{folder}").items()}

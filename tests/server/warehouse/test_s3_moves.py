"""Moves and deletions on S3: what a copy keeps, and what counts as done."""

import random
import threading
import time

import pytest

from metastore.ttypes import InvalidOperationException
from support.buckets import rename, table_in
from support.client import external_table, refusal
from support.mock_s3 import SSE, SSE_KEY, Stored, error, result

IN_PARTS = {"s3.largest-copy": "10"}
IMPATIENT = {"warehouse.timeout": "400ms"}
STEPS = {
    "CopyObjectResult": lambda request: request.command == "PUT" and request.key.endswith("/small"),
    "CopyPartResult": lambda request: request.query.get("partNumber") == "2",
    "CompleteMultipartUploadResult": lambda request: (
        request.command == "POST" and "uploadId" in request.query
    ),
}


def test_a_copy_is_done_only_with_its_whole_result(s3, start_lake):
    client = start_lake(s3.settings | IN_PARTS | IMPATIENT)
    table = table_in(client, "s3://lake/db")
    originals = {"small": Stored(3), "large": Stored(25)}
    s3.objects |= {f"lake/db/t/{name}": each for name, each in originals.items()}
    for name, is_step in STEPS.items():
        bodies = [b"", result(name)[:-5], result(name, ""), result("Other"), error("InternalError")]
        for body in bodies:
            s3.interfere = lambda request, is_step=is_step, body=body: (
                is_step(request) and not request.reply(200, body)
            )
            refusal(InvalidOperationException, rename, client, table)
            assert (s3.files("lake/db/t"), s3.files("lake/db/u"), s3.uploads) == (originals, {}, {})


@pytest.mark.parametrize("step", STEPS)
def test_a_copy_whose_reply_was_cut_is_finished(s3, start_lake, step):
    client = start_lake(s3.settings | IN_PARTS)
    table = table_in(client, "s3://lake/db")
    s3.objects |= {"lake/db/t/small": Stored(3), "lake/db/t/large": Stored(25)}
    cuts = []

    def cut_once(request):
        if cuts or not STEPS[step](request):
            return False
        cuts.append(request)
        request.reply(200, s3.act(request)[1][:30])
        return True

    s3.interfere = cut_once
    rename(client, table)
    assert cuts
    assert {name: each.size for name, each in s3.files("lake/db").items()} == {
        "u/small": 3,
        "u/large": 25,
    }


def test_an_upload_whose_id_was_lost_is_begun_again_and_holds_no_part(s3, start_lake):
    client = start_lake(s3.settings | IN_PARTS)
    table = table_in(client, "s3://lake/db")
    s3.objects["lake/db/t/large"] = Stored(25)

    def lose_first_id(request):
        if s3.uploads or "uploads" not in request.query:
            return False
        request.reply(*s3.act(request), cut_at=10)
        return True

    s3.interfere = lose_first_id
    rename(client, table)
    assert s3.files("lake/db") == {"u/large": Stored(25)}
    assert [parts for _, parts in s3.uploads.values()] == [{}]


@pytest.mark.parametrize("size", [3, 25], ids=["at once", "in parts"])
def test_a_copy_keeps_what_the_original_had(s3, start_lake, size):
    client = start_lake(s3.settings | IN_PARTS | {"s3.kms-key": "of the settings"})
    table = table_in(client, "s3://lake/db")
    headers = {
        "x-amz-meta-x-amz-key-v2": "wrapped+key/==",
        "x-amz-meta-x-amz-matdesc": '{"a":  "b"}',
        "x-amz-meta-empty": "",
        "content-type": "text/csv",
        "content-encoding": "gzip",
        "x-amz-storage-class": "STANDARD_IA",
        "x-amz-tagging": "team=a%20b",
        SSE: "aws:kms",
        SSE_KEY: "arn:aws:kms:eu-west-1:1:key/theirs",
        f"{SSE}-bucket-key-enabled": "true",
    }
    s3.objects["lake/db/t/a"] = Stored(size, headers)
    rename(client, table)
    assert s3.files("lake/db") == {"u/a": Stored(size, headers)}


@pytest.mark.parametrize(
    ("settings", "headers"),
    [
        ({}, {}),
        ({"s3.encryption": "sse-s3"}, {SSE: "AES256"}),
        ({"s3.encryption": "sse-kms"}, {SSE: "aws:kms"}),
        ({"s3.kms-key": "alias/k"}, {SSE: "aws:kms", SSE_KEY: "alias/k"}),
        ({"s3.encryption": "dsse-kms", "s3.kms-key": "k"}, {SSE: "aws:kms:dsse", SSE_KEY: "k"}),
        ({"s3.kms-key": "k", "s3.bucket.lake.encryption": "off"}, {}),
    ],
)
def test_every_write_is_encrypted_as_the_settings_say(s3, start_lake, settings, headers):
    client = start_lake(s3.settings | IN_PARTS | settings)
    table = table_in(client, "s3://lake/db")
    s3.objects |= {"lake/db/t/small": Stored(3), "lake/db/t/large": Stored(25)}
    rename(client, table)
    written = ["lake/db/", "lake/db/u/", "lake/db/u/small", "lake/db/u/large"]
    assert {key: each.headers for key, each in s3.objects.items()} == dict.fromkeys(
        written, headers
    )


def test_a_file_that_its_writer_encrypted_is_not_taken_for_damage(s3, start_lake):
    client = start_lake(s3.settings)
    s3.objects["lake/0.json"] = Stored(4, {"x-amz-meta-x-amz-cek-alg": "AES/GCM"}, b"\x01\x02ab")
    parameters = {"table_type": "ICEBERG", "metadata_location": "s3://lake/0.json"}
    client.create_table(external_table("default", "t", "file:/elsewhere", parameters))
    assert "its writer encrypted it" in client.node.log


@pytest.mark.parametrize("seed", range(3))
def test_signatures_equal_botocores(s3, start_lake, seed):
    chance = random.Random(seed)

    def text(letters):
        return "".join(chance.choices(letters, k=chance.randint(1, 12)))

    plain = "abXY09-_.~ +=&%?#;:@,'\"<>*!$()[]{}|\\^`"
    s3.secrets = {"key": f"s{text(plain)}s"}
    s3.page_size = 3
    s3.new_token = lambda: f"{len(s3.tokens)}{text(plain + 'é/')}"
    keys = {"s3.access-key": "key", "s3.secret-key": s3.secrets["key"], "s3.region": text("abc-1")}
    client = start_lake(s3.settings | IN_PARTS | keys | {"s3.session-token": text(plain)})
    table = table_in(client, "s3://lake/db")
    originals = {}
    for _ in range(30):
        metadata = {f"x-amz-meta-{text('ab1-_.')}": f"<{text(plain + '   ')}>" for _ in range(4)}
        originals[text(plain + "é表🧊/") + "z"] = Stored(chance.randint(1, 30), metadata)
    s3.objects |= {f"lake/db/t/{name}": each for name, each in originals.items()}
    rename(client, table)
    assert (s3.files("lake/db/t"), s3.files("lake/db/u")) == ({}, originals)
    assert {s3.fault_in_signature(request) for request in s3.requests} == {None}


def test_a_move_copies_many_objects_at_a_time(s3, start_lake):
    client = start_lake(s3.settings | {"s3.parallel-requests": 8})
    table = table_in(client, "s3://lake/db")
    s3.fill("lake/db/t", 24)
    together = threading.Barrier(8, timeout=10)

    def wait_for_the_others(request):
        if "x-amz-copy-source" in request.headers:
            together.wait()

    s3.interfere = wait_for_the_others
    rename(client, table)
    assert (len(s3.files("lake/db/u")), together.broken) == (24, False)


def refuse_key(s3, key, codes):
    """Batches delete all but that key, for which they give each code in turn."""

    def interfere(request):
        if "delete" not in request.query or key not in s3.keys_in(request) or not codes:
            return False
        kept = s3.objects[key]
        s3.act(request)
        s3.objects[key] = kept
        name = key.partition("/")[2]
        inside = f"<Error><Key>{name}</Key><Code>{codes.pop(0)}</Code></Error>"
        return not request.reply(200, result("DeleteResult", inside))

    s3.interfere = interfere


def test_a_key_that_fails_in_a_batch_is_tried_again(s3, start_lake):
    client = start_lake(s3.settings)
    table_in(client, "s3://lake/db")
    s3.fill("lake/db/t", 2100)
    refuse_key(s3, "lake/db/t/00007", ["InternalError", "SlowDown"])
    client.drop_table("db", "t", True)
    assert list(s3.objects) == ["lake/db/"]


def test_a_key_that_is_refused_keeps_no_other(s3, start_lake):
    client = start_lake(s3.settings)
    table_in(client, "s3://lake/db")
    s3.fill("lake/db/t", 2100)
    refuse_key(s3, "lake/db/t/00007", ["AccessDenied"] * 100)
    client.drop_table("db", "t", True)
    assert list(s3.files("lake/db")) == ["t/00007"]
    client.node.wait_for_log("did not delete db/t/00007: AccessDenied")


def test_a_batch_whose_reply_was_cut_is_sent_again(s3, start_lake):
    client = start_lake(s3.settings)
    table_in(client, "s3://lake/db")
    s3.fill("lake/db/t", 2)
    cuts = [b"<DeleteResult><Err"]
    s3.interfere = lambda request: (
        "delete" in request.query and cuts and not request.reply(200, cuts.pop())
    )
    client.drop_table("db", "t", True)
    assert list(s3.objects) == ["lake/db/"]


def test_a_cut_list_and_a_silent_copy_are_sent_again(s3, start_lake):
    client = start_lake(s3.settings | {"warehouse.timeout": "3s"})
    table = table_in(client, "s3://lake/db")
    s3.fill("lake/db/t", 1)
    faults = {"list", "copy"}

    def interfere(request):
        if "list" in faults and "list-type" in request.query:
            faults.remove("list")
            return not request.reply(200, b"<ListBucketResult><Cont")
        if "copy" in faults and "x-amz-copy-source" in request.headers:
            faults.remove("copy")
            return s3.woken.wait()
        return False

    s3.interfere = interfere
    rename(client, table)
    assert (list(s3.files("lake/db")), faults) == (["u/00000"], set())


def test_replies_in_chunks_may_be_slow_or_empty(s3, start_lake):
    client = start_lake(s3.settings | {"warehouse.timeout": "1s"})
    table = table_in(client, "s3://lake/db")
    s3.fill("lake/db/t", 1)

    def in_chunks(request):
        if "x-amz-copy-source" not in request.headers and "delete" not in request.query:
            return False
        body = s3.act(request)[1]
        request.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for chunk in [] if "delete" in request.query else [b" "] * 8 + [body]:
            request.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))
            time.sleep(0.2)
        return request.wfile.write(b"0\r\n\r\n")

    s3.interfere = in_chunks
    rename(client, table)
    assert list(s3.files("lake/db")) == ["u/00000"]
    assert "were left" not in client.node.log

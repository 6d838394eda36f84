"""Settings for each bucket, gs:// locations, and Hadoop's fs.s3a.* keys."""

import pytest

from metastore.ttypes import MetaException
from support.buckets import rename, table_in
from support.client import external_table, hive_table, refusal
from support.icelatch import run_icelatch
from support.mock_s3 import SSE, SSE_KEY, MockS3, Stored, error

AMAZONS_KEYS = {"AWS_ACCESS_KEY_ID": "amazon", "AWS_SECRET_ACCESS_KEY": "amazon"}


@pytest.fixture
def other(cleanup):
    return cleanup.enter_context(MockS3({"second": "two"}))


def create_in(client, *buckets):
    for number, bucket in enumerate(buckets):
        client.create_table(hive_table("default", f"t{number}", f"s3a://{bucket}/t"))


def test_a_bucket_has_settings_of_its_own(s3, other, start_lake, tmp_path):
    config = tmp_path / "icelatch.conf"
    config.write_text(
        f"[s3.bucket.my.archive]\nendpoint = {other.url}\nregion = far\n"
        "access-key = second\nsecret-key = two\n"
    )
    settings = s3.settings | {"s3.session-token": "for the first"}
    client = start_lake(settings, "s3://lake, s3://my.archive", ["--config", config])
    create_in(client, "lake", "my.archive")
    assert (list(s3.objects), list(other.objects)) == (["lake/t/"], ["my.archive/t/"])
    assert other.signers() == {("second", "far")}
    assert not any("x-amz-security-token" in request.headers for request in other.requests)


def test_variables_give_a_bucket_its_settings(s3, other, start_lake):
    given = {"ENDPOINT": other.url, "ACCESS_KEY": "second", "SECRET_KEY": "two"}
    variables = {f"ICELATCH_S3_BUCKET_MY_OLD_ARCHIVE_{key}": given[key] for key in given}
    client = start_lake(s3.settings, "s3://lake, s3://my.old-archive", **variables)
    create_in(client, "lake", "my.old-archive")
    assert (list(s3.objects), list(other.objects)) == (["lake/t/"], ["my.old-archive/t/"])


@pytest.mark.parametrize(
    ("assignment", "words"),
    [
        ("s3.bucket.a.endpont=x", "there is no setting s3.bucket.a.endpont"),
        ("s3.bucket.a.largest-copy=1GB", "cannot differ by bucket"),
        ("s3.bucket.a.encryption=yes", "s3.bucket.a.encryption is 'yes'"),
        ("gs.bucket.a.profile=x", "there is no setting"),
        ("warehouse.umask=088", "a mask such as 027"),
    ],
)
def test_a_wrong_setting_is_named(assignment, words):
    result = run_icelatch("schema", "check", "--store", "sqlite:/nowhere", "--set", assignment)
    assert (result.returncode, words in result.stderr) == (2, True)


def test_a_reload_that_breaks_a_bucket_is_refused(s3, start_lake, tmp_path):
    config = tmp_path / "icelatch.conf"
    config.touch()
    client = start_lake(s3.settings, arguments=["--config", config])
    config.write_text("[s3.bucket.lake]\naccess-key = a\nsecret-key = wrong\n")
    assert "were not reloaded" in client.node.reload()


def test_a_buckets_region_is_learnt_from_a_refusal(s3, start_lake):
    s3.interfere = lambda request: (
        "/eu-west-3/" not in request.headers["Authorization"]
        and not request.reply(301, headers={"x-amz-bucket-region": "eu-west-3"})
    )
    create_in(start_lake(s3.settings), "lake")
    assert sum("/us-east-1/" in each.headers["Authorization"] for each in s3.requests) == 1


def as_google(request):
    is_lacking = "delete" in request.query or "x-amz-copy-source-range" in request.headers
    return is_lacking and not request.reply(400, error("NotImplemented"))


def test_googles_storage(s3, other, start_lake):
    other.interfere = as_google
    google = {"gs.endpoint": other.url, "gs.access-key": "second", "gs.secret-key": "two"}
    settings = s3.settings | google | {"s3.largest-copy": "10", "s3.encryption": "sse-s3"}
    client = start_lake(settings, "gs://lake, s3://lake", **AMAZONS_KEYS)
    table = table_in(client, "gs://lake/db")
    other.objects |= {"lake/db/t/small": Stored(3), "lake/db/t/deep/large": Stored(25)}
    rename(client, table)
    assert other.files("lake/db") == {"u/small": Stored(3), "u/deep/large": Stored(25)}
    client.drop_table("db", "u", True)
    assert list(other.objects) == ["lake/db/"]
    parameters = {"table_type": "ICEBERG", "metadata_location": "gs://lake/missing.json"}
    refusal(
        MetaException, client.create_table, external_table("db", "i", "gs://lake/i", parameters)
    )
    assert (other.signers(), s3.requests) == ({("second", "auto")}, [])


def test_googles_storage_is_left_alone_with_no_keys(s3, start_lake):
    client = start_lake(s3.settings, "gs://lake", **AMAZONS_KEYS)
    table_in(client, "gs://lake/db")
    assert "gs:// needs gs.access-key" in client.node.log
    assert s3.requests == []


@pytest.fixture
def site(tmp_path):
    """Writes Hadoop's files, and gives the arguments that read them."""

    def write(**files):
        for name, properties in ({"hive": {}} | files).items():
            entries = "".join(
                f"<property><name>{key}</name><value>{value}</value></property>"
                for key, value in properties.items()
            )
            (tmp_path / f"{name}-site.xml").write_text(f"<configuration>{entries}</configuration>")
        return ["--hive-site", tmp_path / "hive-site.xml"]

    return write


def s3a(server, prefix="fs.s3a"):
    ((key, secret),) = server.secrets.items()
    values = {"endpoint": server.url, "access.key": key, "secret.key": secret}
    return {f"{prefix}.{name}": value for name, value in values.items()}


@pytest.mark.parametrize("file", ["hive", "core"])
def test_hadoops_keys_are_used(s3, other, start_lake, site, file):
    properties = s3a(s3) | s3a(other, "fs.s3a.bucket.my.archive")
    properties |= {
        "fs.s3a.endpoint": s3.url.removeprefix("http://"),
        "fs.s3a.connection.ssl.enabled": "false",
        "fs.s3a.endpoint.region": "near",
        "fs.s3a.server-side-encryption-algorithm": "AES256",
        "fs.s3a.connection.maximum": 100,
        "fs.s3a.bucket.my.archive.endpoint.region": "far",
        "fs.s3a.bucket.my.archive.encryption.algorithm": "SSE-KMS",
        "fs.s3a.bucket.my.archive.encryption.key": "k",
    }
    client = start_lake(
        {}, "s3a://lake, s3a://my.archive", site(**{file: properties}), **AMAZONS_KEYS
    )
    create_in(client, "lake", "my.archive")
    assert s3.objects == {"lake/t/": Stored(0, {SSE: "AES256"})}
    assert other.objects == {"my.archive/t/": Stored(0, {SSE: "aws:kms", SSE_KEY: "k"})}
    assert (s3.signers(), other.signers()) == ({("access", "near")}, {("second", "far")})
    assert "fs.s3a" not in client.node.log


@pytest.mark.parametrize(
    ("style", "host", "path"),
    [
        ("", "lake.s3.localhost", "/t"),
        ("false", "lake.s3.localhost", "/t"),
        ("TRUE", "s3.localhost", "/lake/t"),
    ],
)
def test_hadoops_path_style(s3, start_lake, site, style, host, path):
    endpoint = f"http://s3.localhost:{s3.server_port}"
    properties = s3a(s3) | {"fs.s3a.endpoint": endpoint, "fs.s3a.path.style.access": style}
    s3.answer = lambda request: request.reply(403)
    refusal(MetaException, create_in, start_lake(arguments=site(hive=properties)), "lake")
    assert (s3.requests[0].headers["Host"], s3.requests[0].path) == (
        f"{host}:{s3.server_port}",
        path,
    )


def test_own_settings_win_over_hadoops(s3, other, start_lake, site):
    arguments = site(core=s3a(other) | {"fs.s3a.session.token": "theirs"})
    create_in(start_lake(s3.settings, arguments=arguments), "lake")
    assert other.requests == []
    assert not any("x-amz-security-token" in request.headers for request in s3.requests)


def test_what_is_not_honoured_is_said_and_no_secret_is(s3, start_lake, site):
    properties = {
        "fs.s3a.endpoint": s3.url,
        "fs.s3a.access.key": "private-id",
        "fs.s3a.secret.key": "${env.NOT_SET}",
        "fs.s3a.encryption.algorithm": "SSE-C",
        "fs.s3a.encryption.key": "private-key",
        "fs.s3a.assumed.role.arn": "role",
        "fs.s3a.bucket.b.aws.credentials.provider": "a.IAMInstanceCredentialsProvider",
    }
    variables = {"AWS_ACCESS_KEY_ID": "access", "AWS_SECRET_ACCESS_KEY": "hidden"}
    client = start_lake(arguments=site(hive=properties), **variables)
    create_in(client, "lake")
    assert s3.objects == {"lake/t/": Stored(0)}
    warned = set(properties) - {"fs.s3a.endpoint", "fs.s3a.encryption.key"}
    assert {key for key in properties if f"{key} " in client.node.log} == warned
    assert "private-" not in client.node.log


@pytest.mark.parametrize(
    ("file", "mask", "mode"),
    [
        ("hive", "007", 0o770),
        ("core", "0000", 0o777),
        ("hdfs", "077", 0o700),
        ("core", "u=rwx,g=rx,o=", 0o750),
        ("core", "a+rwx, o-w", 0o770),
    ],
)
def test_new_local_folders_follow_hadoops_mask(start_lake, site, file, mask, mode):
    client = start_lake(arguments=site(**{file: {"fs.permissions.umask-mode": mask}}))
    folder = client.node.warehouse / "deep/t"
    client.create_table(hive_table("default", "t", f"file:{folder}"))
    assert [each.stat().st_mode & 0o777 for each in (folder.parent, folder)] == [mode, mode]


@pytest.mark.parametrize(
    "properties",
    [
        {"fs.s3a.endpoint": "127.0.0.1:1", "fs.s3a.bucket.lake.connection.ssl.enabled": "false"},
        {"fs.s3a.path.style.access": "false"},
        {"fs.s3a.encryption.algorithm": "SSE-C", "fs.s3a.bucket.lake.encryption.key": "secret"},
        {"fs.permissions.umask-mode": "u=rwx,g=rx,o=,"},
        {"fs.permissions.umask-mode": "${env.NOT_SET}"},
    ],
)
def test_hadoops_keys_do_not_bend_own_settings(s3, start_lake, site, properties):
    own = {"s3.endpoint": f"http://localhost:{s3.server_port}", "s3.encryption": "sse-kms"}
    create_in(start_lake(s3.settings | own, arguments=site(core=properties)), "lake")
    assert s3.objects == {"lake/t/": Stored(0, {SSE: "aws:kms"})}


def test_the_environment_serves_where_hadoops_keys_do_not(s3, start_lake, site):
    properties = {
        "fs.s3a.endpoint": "${env.NOT_SET}",
        "fs.s3a.access.key": "stale",
        "fs.s3a.secret.key": "stale",
        "fs.s3a.aws.credentials.provider": "a.EnvironmentVariableCredentialsProvider",
    }
    variables = {"AWS_ACCESS_KEY_ID": "access", "AWS_SECRET_ACCESS_KEY": "hidden"}
    create_in(
        start_lake(arguments=site(core=properties), AWS_ENDPOINT_URL=s3.url, **variables), "lake"
    )
    assert list(s3.objects) == ["lake/t/"]


def test_a_name_that_no_host_could_have_goes_in_the_path(s3, start_lake):
    settings = {"s3.endpoint": f"http://localhost:{s3.server_port}", "s3.path-style": "false"}
    create_in(start_lake(s3.settings | settings, "s3://my_lake"), "my_lake")
    assert list(s3.objects) == ["my_lake/t/"]

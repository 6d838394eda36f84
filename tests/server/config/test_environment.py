"""Settings from variables, and `icelatch config show`."""

import os
import re

import pytest

from support.icelatch import Icelatch
from support.stores import PASSWORD, USER

SECRET = "s3same"


def variable_of(name):
    return "ICELATCH_" + re.sub("[-.]", "_", name).upper()


@pytest.fixture
def config(tmp_path):
    def write(text):
        (tmp_path / "icelatch.conf").write_text(text)
        return "--config", tmp_path / "icelatch.conf"

    return write


def test_every_setting_has_its_own_variable(show, tmp_path):
    (tmp_path / "hive-site.xml").write_text("<configuration/>")
    special = {"hive.site": str(tmp_path), "warehouse.umask": "077", "limits.reply-time": "1s"}
    defaults = show()
    values = {name: special.get(name) or defaults[name] or "x" for name in defaults.settings}
    variables = {variable_of(name): value for name, value in values.items()}
    assert len(variables) == len(values) > 100
    shown = show(**variables)
    assert {name: shown.place_of(name) for name in values} == {
        name: variable_of(name) for name in values
    }


def test_a_variable_overrides_the_files_and_yields_to_flags(show, config, tmp_path):
    (tmp_path / "hive-site.xml").write_text(
        '<configuration><property name="hive.txn.timeout" value="1s"/></configuration>'
    )
    arguments, variables = ["--hive-site", tmp_path], {}

    def timeout():
        found = show(*arguments, **variables).settings["lock.timeout"]
        return found["value"], found["source"], found["from"]

    assert timeout() == ("1s", "site", f"{tmp_path}/hive-site.xml")
    arguments += config("[lock]\nTimeout = 2s")
    variables["ICELATCH_LOCK_TIMEOUT"] = ""
    assert timeout() == ("2s", "config", f"{tmp_path}/icelatch.conf")
    variables["ICELATCH_LOCK_TIMEOUT"] = " 3s\r\n"
    assert timeout() == ("3s", "environment", "ICELATCH_LOCK_TIMEOUT")
    arguments += ["--set", "lock.timeout=4s"]
    variables["ICELATCH_LOCK_TIMEOUT"] = "never read"
    assert timeout() == ("4s", "flag", "--set")


def test_a_variable_outlasts_a_reload(sqlite_store, tmp_path, config, connect):
    arguments = config("lock.timeout = 20s\nlimits.partitions = 1")
    variables = os.environ | {"ICELATCH_LOCK_TIMEOUT": "30s"}
    with Icelatch(sqlite_store.url, tmp_path, arguments=arguments, env=variables) as node:
        config("lock.timeout = 40s\nlimits.partitions = 2")
        assert "reloaded the settings" in node.reload()
        client = connect(node)
        assert client.get_config_value("hive.txn.timeout", None) == "30s"
        assert client.get_config_value("metastore.limit.partition.request", None) == "2"


@pytest.mark.parametrize(
    "variable",
    ["ICELATCH_STORE_POOL_SIZE", "ICELATCH_S3_BUCKET_A_B_ENCRYPTION", "ICELATCH_ADMIN_TOKEN_FILE"],
)
def test_a_bad_value_names_its_variable(run, variable):
    result = run("serve", **{variable: "/no/such"})
    assert result.returncode == 2
    assert result.stderr.startswith(f"icelatch: {variable}: ")


def test_a_mistake_in_the_file_is_told_though_overridden(run, config):
    result = run("config", "show", *config("lock.hold = soon"), ICELATCH_LOCK_HOLD="1s")
    assert result.returncode == 2 and "line 1: lock.hold is 'soon'" in result.stderr


def test_the_variables_of_kubernetes_services_are_ignored(show):
    services = ["", "_REST", "_HTTP", "_STORE", "_S3_BUCKET_A", "_TOKENS_PROXY_USER_A"]
    endings = ["PORT", "PORT_9083_TCP", "PORT_9083_TCP_ADDR", "SERVICE_HOST", "SERVICE_PORT"]
    endings += [f"SERVICE_PORT_{name}" for name in ("THRIFT", "LISTEN", "ENDPOINT", "USERS")]
    names = [f"ICELATCH{service}_{ending}" for service in services for ending in endings]
    shown = show(**dict.fromkeys(names, "tcp://127.0.0.1:9083"))
    assert (shown.settings, shown.log) == (show().settings, "")


def test_a_misspelled_variable_is_pointed_out(show):
    shown = show(ICELATCH_LOCK_TIMOUT="1s", ICELATCH_VERSION="1")
    assert re.findall(r"ICELATCH_\w+", shown.log) == ["ICELATCH_LOCK_TIMOUT"]
    assert shown["lock.timeout"] == "300s"


def test_buckets_and_proxy_users(show, config):
    variables = {
        "ICELATCH_S3_BUCKET_OLD_LAKE_REGION": "a",
        "ICELATCH_S3_BUCKET_NEW_LAKE_KMS_KEY": "b",
        "ICELATCH_GS_BUCKET_G_REGION": "c",
        "ICELATCH_TOKENS_PROXY_USER_OWN_TOOL_USERS": "d",
        "ICELATCH_TOKENS_PROXY_USER_SVC_HUE_HOSTS": "e",
        "ICELATCH_S3_BUCKET_FLAGGED_REGION": "unused",
    }
    file = config("s3.bucket.old.lake.region = x\ntokens.proxy-user.Own-Tool.hosts = *")
    shown = show("--changed", *file, "--set=s3.bucket.flagged.region=f", **variables)
    assert {name: shown[name] for name in shown.settings} == {
        "s3.bucket.old.lake.region": "a",
        "s3.bucket.new-lake.kms-key": "b",
        "gs.bucket.g.region": "c",
        "tokens.proxy-user.Own-Tool.users": "d",
        "tokens.proxy-user.Own-Tool.hosts": "*",
        "tokens.proxy-user.svc_hue.hosts": "e",
        "s3.bucket.flagged.region": "f",
    }


@pytest.mark.parametrize(
    ("in_config", "in_environment"),
    [
        ({"password-file": "wrong"}, {"password": "right"}),
        ({"password": "wrong"}, {"password-file": "right"}),
        ({}, {"password": "wrong", "password-file": "right"}),
        ({"password": "wrong", "password-file": "right"}, {"password": ""}),
    ],
)
def test_a_password_and_its_file(run, config, mysql_store, tmp_path, in_config, in_environment):
    (tmp_path / "right").write_text(PASSWORD + "\n")
    (tmp_path / "wrong").write_text("wrong")

    def spelled(given):
        for key, value in given.items():
            secret = PASSWORD if value == "right" else value
            yield f"store.{key}", str(tmp_path / value) if key.endswith("file") else secret

    file = config("".join(f"{name} = {value}\n" for name, value in spelled(in_config)))
    variables = {variable_of(name): value for name, value in spelled(in_environment)}
    url = f"mysql://{USER}@127.0.0.1:{mysql_store.server.port}/{mysql_store.name}"
    result = run("schema", "check", *file, ICELATCH_STORE_URL=url, **variables)
    assert result.returncode == 0, result.stderr


def test_a_password_that_the_url_makes_idle_is_pointed_out(show, config):
    shown = show(*config("store.url = mysql://a:b@db/m"), ICELATCH_STORE_PASSWORD="c")
    assert "the password from ICELATCH_STORE_PASSWORD is not used" in shown.log


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("mysql://hive:{}@db:3306/m", "mysql://hive:***@db:3306/m"),
        ("mysql://hive:{0}@{0}/{0}?{0}#:{0}@db/m", "mysql://hive:***@db/m"),
        ("mysql://hive:12/{}@db", "mysql://hive:***@db"),
        ("mysql:/hive:{}@db/m", "***"),
        ("postgresql://db/m?password={0}&{0}&a=b", "postgresql://db/m?password=***&a=b"),
        (
            "postgresql://db:1/m?user=a@b&sslpassword={}",
            "postgresql://db:1/m?user=a@b&sslpassword=***",
        ),
        ("postgresql://db/m?%70assword={}", "postgresql://db/m?%70assword=***"),
        ("postgresql://db/m;Password={}", "postgresql://db/m;Password=***"),
        ("postgresql://a@db:1/m?sslkey=/k", "postgresql://a@db:1/m?sslkey=/k"),
        ("https://{}@idp/keys", "https://***@idp/keys"),
        ("sqlite:/a:b@c", "sqlite:/a:b@c"),
    ],
)
def test_urls_are_shown_without_their_passwords(show, url, shown):
    assert show(ICELATCH_STORE_URL=url.format(SECRET))["store.url"] == shown


@pytest.mark.parametrize("form", [[], ["--json"]])
def test_no_secret_is_shown(run, form):
    names = ["admin.token", "store.password", "s3.session-token", "hive.java-options"]
    for scope in ("s3", "gs", "s3.bucket.b", "gs.bucket.b"):
        names += [f"{scope}.access-key", f"{scope}.secret-key"]
    variables = dict.fromkeys(map(variable_of, names), SECRET) | {
        "ICELATCH_WAREHOUSE_ROOT": f"s3a://key:{SECRET}/a@lake/w",
        "ICELATCH_HDFS_ENDPOINTS": f"a=http://u:{SECRET}@one/, b=http://u:{SECRET}@two",
    }
    result = run("config", "show", *form, **variables)
    assert SECRET not in result.stdout + result.stderr
    assert result.stdout.count("***") == len(variables)


def test_the_text_form(run):
    result = run("config", "show", "--http", "a:1", ICELATCH_HDFS_USER="a\x1b\nb")
    lines = {" ".join(line.split()) for line in result.stdout.splitlines()}
    assert lines >= {
        "server.listen = 127.0.0.1:9083 # default",
        "http.listen = a:1 # --http",
        r"hdfs.user = a\x1b\nb # ICELATCH_HDFS_USER in the environment",
    }

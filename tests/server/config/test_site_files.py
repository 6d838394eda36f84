"""Which site files are read, their variables, and what their absent keys mean."""

import getpass

import pytest

from support.hadoop_site import write_site
from support.stores import PASSWORD, USER

JDO = "javax.jdo.option.Connection"
ROOT = "hive.metastore.warehouse.dir"
STORES = "hadoop.security.credential.provider.path"
DATABASE = {JDO + "URL": "jdbc:mysql://127.0.0.1:1/m"}
KERBEROS = {"hive.metastore.sasl.enabled": "true"}
FILES = ["core", "hdfs", "hive", "hivemetastore", "metastore"]


@pytest.fixture
def site(tmp_path):
    """Writes hive-site.xml, and others by their first word. Returns the flag for the folder."""

    def write(hive, folder=tmp_path, **others):
        folder.mkdir(parents=True, exist_ok=True)
        for name, properties in ({"hive": hive} | others).items():
            if properties is not None:
                write_site(folder / f"{name}-site.xml", properties)
        return "--hive-site", folder

    return write


@pytest.mark.parametrize("given", ["", "hive-site.xml", "metastore-site.xml"])
def test_each_file_overrides_those_before_it(site, show, tmp_path, given):
    def keys(rank):
        return {f"part{index}": FILES[rank] for index in range(rank, len(FILES))}

    files = {name: keys(rank) for rank, name in enumerate(FILES)}
    files["core"][ROOT] = "gs://" + "/".join(f"${{{key}}}" for key in keys(0))
    site(**files)
    shown = show("--hive-site", tmp_path / given)
    assert shown["warehouse.root"] == "gs://" + "/".join(FILES)
    assert shown.place_of("warehouse.root") == f"{tmp_path}/core-site.xml"


def test_a_file_of_another_name_stands_for_hive_site(site, show, tmp_path):
    site({"hive.txn.timeout": "1s"}, metastore={ROOT: "gs://${bucket}/w"})
    write_site(tmp_path / "copy.xml", {ROOT: "gs://no", "bucket": "b"})
    shown = show("--hive-site", tmp_path / "copy.xml")
    assert (shown["warehouse.root"], shown["lock.timeout"]) == ("gs://b/w", "300s")


def test_the_newer_name_and_a_final_key_outlast_later_files(site, show, tmp_path):
    flag = site({"metastore.warehouse.dir": "gs://b"}, metastore={ROOT: "gs://no", "x": "2s"})
    (tmp_path / "core-site.xml").write_text(
        '<configuration><property name="x" value="1s" final="true"/>'
        '<property name="hive.txn.timeout" value="${x}"/></configuration>'
    )
    shown = show(*flag)
    assert (shown["warehouse.root"], shown["lock.timeout"]) == ("gs://b", "1s")
    assert show(*flag, "-Dx=3s")["lock.timeout"] == "3s"


@pytest.mark.parametrize("file", ["hivemetastore", "metastore"])
def test_a_neighbour_turns_kerberos_on(site, run, tmp_path, file):
    site({"hive.metastore.sasl.enabled": "false"}, **{file: KERBEROS})
    store = f"sqlite:{tmp_path}/store.db"
    result = run("serve", "--hive-site", tmp_path / "hive-site.xml", "--store", store)
    assert result.returncode == 2 and "sasl.enabled asks for Kerberos" in result.stderr


def test_only_a_later_file_takes_protection_back(site, show):
    off = {"metastore.sasl.enabled": "false"}
    assert show(*site(KERBEROS | off))["kerberos.principal"] is not None
    assert show(*site(KERBEROS, metastore=off))["kerberos.principal"] is None


def test_nothing_to_read_is_an_error(site, run, tmp_path):
    for path, words in [(tmp_path, "has no hive-site.xml"), (tmp_path / "typo.xml", "typo.xml")]:
        result = run("config", "show", "--hive-site", path)
        assert result.returncode == 2 and words in result.stderr
    (tmp_path / "metastore-site.xml").write_text("<configuration>")
    assert "metastore-site.xml: " in run("schema", "check", *site(DATABASE)).stderr


@pytest.mark.parametrize(
    ("hadoop", "variable", "value"),
    [
        ("hadoop/conf", None, None),
        ("hadoop/etc/hadoop", None, None),
        ("hive/conf/hadoop-conf", None, None),
        ("a/b", "HADOOP_CONF_DIR", "a/b"),
        ("a/etc/hadoop", "HADOOP_HOME", "a"),
    ],
)
def test_hadoops_own_folder(site, show, tmp_path, hadoop, variable, value):
    site(None, tmp_path / hadoop, core={"fs.defaultFS": "hdfs://far"})
    variables = {variable: str(tmp_path / value)} if variable else {}
    flag = site({}, tmp_path / "hive/conf")
    assert show(*flag, **variables)["warehouse.root"] == "hdfs://far/user/hive/warehouse"
    site({}, tmp_path / "hive/conf", core={"fs.default.name": "near:8020"})
    assert show(*flag, **variables)["warehouse.root"] == "hdfs://near:8020/user/hive/warehouse"


@pytest.mark.parametrize(
    ("folder", "file_system", "root"),
    [
        ("hdfs:///w", "hdfs://nn:1/", "hdfs://nn:1/w"),
        ("hdfs://other/w", "${unset}", "hdfs://other/w"),
        ("/w", "gs://b/below", "gs://b/w"),
        ("w", "hdfs://nn", f"hdfs://nn/user/{getpass.getuser()}/w"),
        ("${fs.defaultFS}/w", "", "file:/w"),
        ("${hadoop.tmp.dir}/${system:user.name}", "", "file:/tmp/hadoop-{0}/{0}"),
    ],
)
def test_where_the_warehouse_is(site, show, folder, file_system, root):
    shown = show(*site({ROOT: folder}, core={"fs.defaultFS": file_system}))
    assert shown["warehouse.root"] == root.format(getpass.getuser())


def test_absent_keys_mean_hives_defaults(site, show):
    shown = show("--changed", *site(DATABASE | KERBEROS))
    assert {name: shown[name] for name in shown.settings if shown.place_of(name) is None} == {
        "store.user": "APP",
        "store.password": "***",
        "kerberos.principal": "hive-metastore/_HOST@EXAMPLE.COM",
        "warehouse.root": "file:/user/hive/warehouse",
    }
    assert "taken as a local folder" in shown.log
    assert show(*site({"hive.metastore.port": 1}))["server.listen"] == "127.0.0.1:1"


@pytest.mark.parametrize(
    ("key", "override"),
    [
        (ROOT, "warehouse.root=/w"),
        ("fs.defaultFS", "warehouse.root=/w"),
        (JDO + "URL", "store.url=mysql://db/m"),
        (JDO + "UserName", "store.user=a"),
        (JDO + "UserName", "store.url=mysql://a@db/m"),
        (JDO + "Password", "store.password-file=/dev/null"),
        (JDO + "Password", "store.url=mysql://a:b@db/m"),
        (JDO + "Password", "store.url=sqlite:a"),
        ("hive.metastore.port", "server.listen=a:1"),
        ("metastore.thrift.bind.host", "server.listen=a:1"),
        ("hive.txn.timeout", "lock.timeout=1s"),
        ("fs.trash.interval", "warehouse.trash-interval=off"),
        ("metastore.kerberos.principal", "kerberos.principal=a@B"),
        ("metastore.kerberos.keytab.file", "kerberos.keytab=/k"),
        ("hadoop.rpc.protection", "kerberos.protection=auth"),
        ("hadoop.security.auth_to_local", "kerberos.auth-to-local=DEFAULT"),
        ("metastore.event.listeners", "notifications.write=true"),
    ],
)
def test_a_variable_matters_only_where_it_is_used(site, run, show, key, override):
    flag = site(DATABASE | KERBEROS | {key: "${unset}"})
    result = run("config", "show", *flag)
    assert result.returncode == 2
    assert f"hive-site.xml: {key} uses ${{unset}}" in result.stderr
    assert "no value" not in show(*flag, "--set", override).log


def test_a_command_on_the_store_needs_only_the_stores_keys(site, run, tmp_path):
    flag = site(dict.fromkeys([ROOT, "hive.txn.timeout", "hive.metastore.port"], "${unset}"))
    result = run("schema", "init", *flag, "--store", f"sqlite:{tmp_path}/store.db")
    assert (result.returncode, result.stderr) == (0, "")


def test_what_a_jvm_gets_from_its_options(site, show, run):
    flag = site({ROOT: "gs://${a}/${system:b}/${env:C}", "a": "file", "hive.txn.timeout": "1s"})
    variables = {"C": "c", "ICELATCH_HIVE_JAVA_OPTIONS": "-Xmx1g\u00a0-Da=x '-Db=y z'"}
    assert show(*flag, **variables)["warehouse.root"] == "gs://x/y z/c"
    shown = show(*flag, "-Da=1", "-D", "b=2", "--define=hive.txn.timeout=2s", **variables)
    assert (shown["warehouse.root"], shown["lock.timeout"]) == ("gs://1/2/c", "2s")
    assert shown.place_of("lock.timeout") == "-D"
    for wrong in (["-Da=1"], [*flag, "-Da"], [*flag, "--set=hive.java-options=-Da='secret"]):
        result = run("config", "show", *wrong)
        assert result.returncode == 2 and "secret" not in result.stderr


def test_an_empty_definition_takes_a_demand_back(site, show):
    key = "hive.metastore.pre.event.listeners"
    flag = site(DATABASE | {key: "a.Listener"})
    assert "a server would not start" in show(*flag).log
    assert key not in show(*flag, f"-D{key}=").log


@pytest.mark.parametrize("left", [{}, {JDO + "Password": "********"}])
def test_a_password_in_a_credential_store(site, run, mysql_store, left):
    url = f"jdbc:mysql://127.0.0.1:{mysql_store.server.port}/{mysql_store.name}"
    account = {JDO + "URL": url, JDO + "UserName": USER}
    command = "schema", "check", *site(account | left, core={STORES: "jceks://file/a.jceks"})
    result = run(*command)
    assert result.returncode == 2
    assert "jceks" in result.stderr and "store.password-file" in result.stderr
    result = run(*command, ICELATCH_STORE_PASSWORD=PASSWORD)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_credential_store_is_mentioned_only_if_something_is_missing(site, show):
    whole = DATABASE | {JDO + "Password": "a", STORES: "jceks://file/a.jceks"}
    assert show(*site(whole | {ROOT: "hdfs://nn/w"})).log == ""
    flag = site(whole | {ROOT: "s3a://lake/w"})
    assert "s3.secret-key" in show(*flag).log
    assert show(*flag, ICELATCH_S3_ACCESS_KEY="a", ICELATCH_S3_SECRET_KEY="b").log == ""


def test_hadoops_keys_for_s3_are_shown_as_ours(site, show):
    keys = {"endpoint": "minio:9000", "secret.key": "a", "bucket.b.c.endpoint.region": "${unset}"}
    flag = site(DATABASE | {ROOT: "s3a://b"}, core={f"fs.s3a.{key}": keys[key] for key in keys})
    shown = show(*flag, "--set=s3.bucket.b.c.region=r")
    assert (shown["s3.endpoint"], shown["s3.secret-key"], shown.log) == ("minio:9000", "***", "")
    assert shown.settings["s3.endpoint"]["key"] == "fs.s3a.endpoint"


def test_a_bare_number_that_hive_4_takes_for_days(site, show):
    flag = site({"metastore.event.db.listener.timetolive": 7})
    assert "write 7d" in show(*flag, "--set=notifications.write=true").log

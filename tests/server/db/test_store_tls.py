"""TLS to the database. The account that these tests use is refused without it."""

import re
import shutil

import pytest

from support.certificates import Authority
from support.icelatch import run_icelatch
from support.postgres import OWNER, Postgres
from support.stock_hms import site_xml
from support.stores import PASSWORD, USER, MariaDb


@pytest.fixture(scope="module")
def pems(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pems")

    authority = Authority(folder, "ca")
    Authority(folder, "stranger")
    authority.sign("server", "IP:127.0.0.1")
    authority.sign("client")
    return folder


@pytest.fixture(scope="module")
def tls_postgres(pems):
    with Postgres() as server:
        store = server.new_store()
        store.new_user("holder", "ALL", PASSWORD)
        server.stop()
        for name, copy in ("ca.pem", "ca.crt"), ("server.pem", "server.crt"), ("server.key",) * 2:
            shutil.copy(pems / name, server.data / copy)
            if OWNER:
                shutil.chown(server.data / copy, **OWNER)
        (server.data / "pg_hba.conf").write_text(
            "local all all trust\n"
            "hostssl all holder 127.0.0.1/32 scram-sha-256 clientcert=verify-ca\n"
            "hostssl all all 127.0.0.1/32 scram-sha-256\n"
        )
        server.options = ["ssl=on", "ssl_ca_file=ca.crt"]
        server.start()
        yield store


@pytest.fixture(scope="module", params=["mysql", "postgres"])
def tls_store(request):
    return request.getfixturevalue(f"tls_{request.param}")


@pytest.fixture(scope="module")
def tls_mysql(pems):
    files = {"ca": "ca.pem", "cert": "server.pem", "key": "server.key"}
    with MariaDb(*(f"--ssl-{option}={pems / name}" for option, name in files.items())) as server:
        store = server.new_store()
        server.sql(f"ALTER USER {USER}@'127.0.0.1' REQUIRE SSL")
        server.sql(f"CREATE USER holder@'127.0.0.1' IDENTIFIED BY '{PASSWORD}' REQUIRE X509")
        server.sql("GRANT ALL ON *.* TO holder@'127.0.0.1'")
        yield store


def failure(*arguments):
    """Why `schema check` fails, or None."""
    result = run_icelatch("schema", "check", *arguments)
    return result.stdout + result.stderr if result.returncode else None


def failure_with(url, mode, **files):
    settings = [f"--set=store.tls-{name}={path}" for name, path in files.items()]
    return failure("--store", url, f"--set=store.tls={mode}", *settings)


def failure_with_jdbc(url, query, folder):
    url += f"?user={USER}&password={PASSWORD}&{query}"
    (folder / "hive-site.xml").write_text(site_xml({"javax.jdo.option.ConnectionURL": url}))
    return failure("--hive-site", folder / "hive-site.xml")


@pytest.mark.parametrize("mode", ["preferred", "required"])
def test_encrypting_modes_need_no_authority(tls_store, mode):
    assert failure_with(tls_store.url, mode) is None


def test_off_is_in_the_clear(tls_store):
    assert re.search("Access denied|no encryption", failure_with(tls_store.url, "off"))


@pytest.mark.parametrize("mode", ["verify-ca", "verify-identity"])
def test_verifying_modes_need_the_authority(tls_store, pems, mode):
    assert failure_with(tls_store.url, mode, ca=pems / "ca.pem") is None
    assert "SSL" in failure_with(tls_store.url, mode, ca=pems / "stranger.pem")
    assert "SSL" in failure_with(tls_store.url, mode)


def test_another_name_is_refused(tls_store, pems):
    url = tls_store.url.replace("127.0.0.1", "localhost")
    assert failure_with(url, "required") is None
    reason = failure_with(url, "verify-identity", ca=pems / "ca.pem")
    assert re.search("SSL|does not match host name", reason)


def test_client_certificate(tls_store, pems):
    url = tls_store.url.replace(f"//{USER}:", "//holder:")
    files = {"certificate": pems / "client.pem", "key": pems / "client.key"}
    assert re.search("Access denied|valid client certificate", failure_with(url, "required"))
    assert failure_with(url, "required", **files) is None


@pytest.mark.parametrize("mode", ["required", "verify-ca", "verify-identity"])
def test_server_without_tls_is_refused(server_store, pems, mode):
    reason = failure_with(server_store.url, mode, ca=pems / "ca.pem")
    assert "TLS" in reason or "SSL" in reason


def test_libpqs_own_ways_to_ask_for_tls_count(postgres_store, tmp_path, monkeypatch):
    (tmp_path / "services").write_text("[strict]\nsslmode=require\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    assert "SSL" in failure("--store", f"{postgres_store.url}?service=strict")
    monkeypatch.setenv("PGSSLMODE", "require")
    assert "SSL" in failure("--store", postgres_store.url)


def test_preferred_accepts_a_server_without_tls(server_store):
    assert failure_with(server_store.url, "preferred") is None


@pytest.mark.parametrize(
    ("driver", "query", "words"),
    [
        ("mysql", "", None),
        ("mysql", "verifyServerCertificate=true", "SSL"),
        ("mariadb", "", "Access denied"),
        ("mysql", "useSSL=false", "Access denied"),
        ("mysql", "sslMode=DISABLED", "Access denied"),
        ("mysql", "sslMode=PREFERRED", None),
        ("mysql", "sslMode=REQUIRED", None),
        ("mysql", "useSSL=true", None),
        ("mysql", "useSSL=true&verifyServerCertificate=true", "SSL"),
        ("mysql", "sslMode=VERIFY_CA", "SSL"),
        ("mysql", "sslMode=VERIFY_IDENTITY", "SSL"),
        ("mariadb", "useSSL=true", "SSL"),
        ("mariadb", "useSSL=true&trustServerCertificate=true", None),
        ("mariadb", "sslMode=verify-ca&serverSslCert={}/ca.pem", None),
        ("mariadb", "sslMode=verify-full&serverSslCert={}/ca.pem", None),
        ("mariadb", "sslMode=verify-full&serverSslCert={}/stranger.pem", "SSL"),
    ],
)
def test_jdbc_options(tls_mysql, pems, tmp_path, driver, query, words):
    url = tls_mysql.jdbc_url().replace("mysql", driver)
    reason = failure_with_jdbc(url, query.format(pems), tmp_path)
    assert words in reason if words else reason is None


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("", None),
        ("sslmode=disable", "no encryption"),
        ("sslmode=require&prepareThreshold=0&reWriteBatchedInserts=true", None),
        ("ssl", "SSL"),
        ("ssl=true", "SSL"),
        ("ssl=true&sslmode=require", None),
        ("ssl=true&sslfactory=org.postgresql.ssl.NonValidatingFactory", None),
        ("ssl=true&sslrootcert={0}/ca.pem", None),
        ("sslmode=verify-ca&sslrootcert={0}/stranger.pem", "SSL"),
        ("user=holder;password=x", "& between"),
        ("user=holder", "client certificate"),
        ("user=holder&sslcert={0}/client.pem&sslkey={0}/client.key", None),
        ("currentSchema=nowhere", "no metastore tables"),
        ("currentSchema=nowhere,public&targetServerType=primary", None),
        ("options=-c+search_path%3Dnowhere", "no metastore tables"),
    ],
)
def test_jdbc_options_of_postgres(tls_postgres, pems, tmp_path, query, words):
    reason = failure_with_jdbc(tls_postgres.jdbc_url(), query.format(pems), tmp_path)
    assert words in reason if words else reason is None


def test_the_stricter_of_the_url_and_the_setting_counts(tls_postgres):
    assert failure_with(f"{tls_postgres.url}?sslmode=require", "off") is None
    assert failure_with(f"{tls_postgres.url}?sslmode=disable", "required") is None
    assert "SSL" in failure_with(f"{tls_postgres.url}?sslmode=verify-full", "required")
    assert "sslmode" in failure_with(f"{tls_postgres.url}?sslmode=verify_full", "required")

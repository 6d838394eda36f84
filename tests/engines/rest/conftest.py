"""A third node, whose REST door wants a token, and the running engines' catalogs for it.

The engines' Thrift catalogs use the other two nodes."""

import secrets

import pytest
from pyiceberg.catalog.rest import RestCatalog

from support.icelatch import Icelatch
from support.issuer import Issuer
from support.rest import REST, rest_uri


@pytest.fixture(scope="session")
def issuer():
    with Issuer() as started:
        yield started


@pytest.fixture(scope="session")
def rest_token():
    return secrets.token_hex(32)


@pytest.fixture(scope="session")
def rest_url(store, icelatch, issuer, rest_token, tmp_path_factory):
    tokens = tmp_path_factory.mktemp("rest") / "tokens"
    tokens.write_text(f"engines = {rest_token}\n")
    settings = REST | issuer.settings | {"rest.token-file": tokens}
    with Icelatch(store.url, icelatch.warehouse, settings) as node:
        yield rest_uri(node)


@pytest.fixture(scope="session")
def spark_at_rest(spark, rest_url, rest_token):
    """Gives Spark the catalog `rest`."""
    settings = {"type": "rest", "uri": rest_url, "rest.auth.type": "oauth2", "token": rest_token}
    spark.add_catalog(
        "rest", settings | {"token-refresh-enabled": "false", "cache-enabled": "false"}
    )


@pytest.fixture(scope="session")
def trino_at_rest(trino, rest_url, rest_token):
    """Gives Trino the catalog `rest`."""
    settings = {
        "iceberg.catalog.type": "rest",
        "iceberg.rest-catalog.uri": rest_url,
        "iceberg.rest-catalog.security": "OAUTH2",
        "iceberg.rest-catalog.oauth2.token": rest_token,
        "iceberg.register-table-procedure.enabled": "true",
        "iceberg.expire_snapshots.min-retention": "0s",
        "iceberg.remove_orphan_files.min-retention": "0s",
    }
    with trino.extra_catalog("rest", settings):
        yield


@pytest.fixture
def open_rest_catalog(rest_url, issuer):
    issuer.clients["pyiceberg"] = "its-secret"
    settings = {"credential": "pyiceberg:its-secret", "oauth2-server-uri": issuer.token_url}
    return lambda: RestCatalog("rest", uri=rest_url, **settings)


@pytest.fixture
def rest_catalog(open_rest_catalog):
    return open_rest_catalog()

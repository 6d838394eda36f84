"""The image that `scripts/test-install --image` builds, run by what its configuration says."""

import json
import shutil

import pytest

from support.certificates import ELLIPTIC, Authority
from support.fresh_root import REST_PORT, WORK, FreshRoot, commit_table, stored_pointer

root = FreshRoot(WORK / "image")
image = json.loads((WORK / "image.json").read_text())["Docker"]["config"]
[volume] = image["Volumes"]


def options(variables):
    defaults = dict(pair.split("=", 1) for pair in image["Env"])
    return {"user": image["User"], "variables": defaults | variables}


def container(**variables):
    return root.serving(image["Entrypoint"] + image["Cmd"], **options(variables))


def health(**variables):
    form, *command = image["Healthcheck"]["Test"]
    assert form == "CMD"
    return root.attempt(*command, **options(variables)).returncode


def test_it_commits_as_no_root_and_keeps_the_catalog_in_its_volume():
    assert image["User"] == root.ids_of("icelatch") == "10001:10001"
    with container(ICELATCH_REST_LISTEN=f"0.0.0.0:{REST_PORT}"):
        pointer = commit_table("first")
    with container():
        assert stored_pointer("first") == pointer
    owned = set(root.run("find", "/", "-xdev", "-user", "icelatch").splitlines())
    assert f"{volume}/metastore.db" in owned
    assert {path for path in owned if not path.startswith(volume)} == {"/etc/icelatch.conf"}


@pytest.mark.parametrize("variables", [{}, {"ICELATCH_HTTP_LISTEN": "127.0.0.1:9191"}])
def test_the_health_check_follows_the_node(variables):
    with container(**variables):
        assert health(**variables) == 0
    assert health(**variables) == 1


def test_the_health_check_works_with_tls(tmp_path):
    signed = Authority(tmp_path, key_kind=ELLIPTIC).sign("node", "DNS:node.example.com")
    shutil.copyfile(signed.pem, root / "/etc/node.pem")
    shutil.copyfile(signed.key, root / "/etc/node.key")
    with container(ICELATCH_TLS_CERTIFICATE="/etc/node.pem", ICELATCH_TLS_KEY="/etc/node.key"):
        assert health() == 0

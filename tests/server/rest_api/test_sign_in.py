"""Who is let in at the REST door: certificates, the token file, and the rules for starting.

test_oidc.py has an issuer's tokens."""

import secrets
import ssl

import pytest

from support.certificates import ELLIPTIC, Authority
from support.issuer import Issuer
from support.rest import append
from support.rest_users import ask, known_as, reason_for
from support.rows import history
from support.secure_client import tls_context

ALICE = secrets.token_hex(32)
# As `openssl rand -base64` writes them.
BOB = f"{secrets.token_urlsafe(12)}+/Q=="
CLEAN = f"alice = {ALICE}\nbob@example.com = {BOB}\n"


@pytest.fixture
def tokens(tmp_path):
    path = tmp_path / "the tokens"
    path.write_text(CLEAN)
    return path


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"), key_kind=ELLIPTIC)


@pytest.fixture(scope="module")
def mutual(authority):
    return authority.server_settings() | {"tls.client-ca": authority.pem}


@pytest.fixture(scope="module")
def carol(authority):
    return tls_context(authority, authority.sign("carol"))


def test_an_open_door_ignores_tokens(start_door):
    node = start_door({})
    assert [ask(node, token).status for token in (None, "None", ALICE)] == [200] * 3


def test_a_token_names_its_user(start_door, tokens):
    node = start_door({"rest.token-file": tokens})
    assert (known_as(node, ALICE), known_as(node, BOB)) == ("alice", "bob@example.com")
    assert ask(node, headers={"Authorization": f"bearer  {ALICE}"}).status == 200


@pytest.mark.parametrize("name", ["alice", "é" * 128], ids=["usual", "longest"])
def test_a_commit_is_made_in_the_users_name(
    start_door, tokens, connect_rest, connect, sqlite_store, db_name, name
):
    tokens.write_text(f"{name} = {ALICE}", "utf-8")
    node = start_door({"rest.token-file": tokens})
    rest = connect_rest(node, token=ALICE)
    metadata = rest.create(rest.create_namespace(db_name), "t")["metadata"]
    rest.commit(db_name, "t", append(metadata)).expect()
    assert connect(node).get_table(db_name, "t").owner == name
    assert history(sqlite_store, db_name, "USER_NAME") == [(name,)] * 2


def test_nothing_else_is_let_in(start_door, tokens):
    node = start_door({"rest.token-file": tokens, "log.level": "debug"})
    for wrong in "alice", ALICE[:-1], f"{ALICE}0", ALICE.upper(), BOB.rstrip("="):
        assert "not known" in reason_for(node, wrong)
    for header in "", "Bearer", "Bearer None", ALICE, f"Basic {ALICE}":
        assert ask(node, headers={"Authorization": header}).status == 401
    assert ask(node).headers["WWW-Authenticate"].startswith("Bearer")
    assert known_as(node, ALICE) == "alice"
    assert ALICE[:16] not in node.log and BOB[:16] not in node.log


def test_every_endpoint_needs_a_token(start_door, tokens):
    node = start_door({"rest.token-file": tokens})
    endpoints = ask(node, ALICE).json["endpoints"]
    assert len(endpoints) > 20
    for endpoint in endpoints:
        method, path = endpoint.replace("/{prefix}", "").split()
        path = path.format(namespace="default", table="t", view="v")
        body = {} if method == "POST" else None
        assert ask(node, None, method, path, body).status == 401, endpoint


SAVED_OTHERWISE = {
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "no last newline": CLEAN.rstrip().encode(),
    "blank lines": f"\n \t\n{CLEAN}\n\n".encode(),
    "comments": f"# a=b\n  ; c\nalice = {ALICE} # José's\nbob@example.com = {BOB}\t; x=y".encode(),
    "no spaces": CLEAN.replace(" ", "").encode(),
    "tabs": f"\talice\t=\t{ALICE}\t\n  bob@example.com   =   {BOB}  \n".encode(),
    "no-break spaces": CLEAN.replace(" ", "\u00a0").encode(),
    "quotes": f"\"alice\" = \"{ALICE}\" # ours\n'bob@example.com' = '{BOB}'\n".encode(),
    "repeated lines": (CLEAN * 2).encode(),
}


def test_a_file_may_be_saved_in_many_ways(start_door, tokens):
    node = start_door({"rest.token-file": tokens})
    for way, content in SAVED_OTHERWISE.items():
        tokens.write_bytes(content)
        assert "reloaded the settings" in node.reload(), way
        assert (known_as(node, ALICE), known_as(node, BOB)) == ("alice", "bob@example.com"), way


def test_names_and_several_tokens(start_door, tokens):
    names = {secrets.token_hex(8): name for name in ("etl", "etl", "Seán O'Neil", "a/b:c#1")}
    tokens.write_text("".join(f"{name} = {token}\n" for token, name in names.items()), "utf-8")
    node = start_door({"rest.token-file": tokens})
    assert {token: known_as(node, token) for token in names} == names


WRONG_LINES = {
    "a token alone": (ALICE, "expected USER = TOKEN"),
    "a padded token alone": (BOB, "expected USER = TOKEN"),
    "a colon": (f"bob: {BOB}", "expected USER = TOKEN"),
    "a comma": (f"{ALICE},alice", "expected USER = TOKEN"),
    "no user": (f"= {ALICE}", "expected USER = TOKEN"),
    "no token": ("alice = # later", "expected USER = TOKEN"),
    "a heading": ("[tokens]", "expected USER = TOKEN"),
    "the wrong way round": (f"{ALICE} = alice", "at least 16 characters"),
    "the scheme": (f"alice = Bearer {ALICE}", "only letters, digits"),
    "a last comma": (f"alice = {ALICE},", "only letters, digits"),
    "an open quote": (f'alice = "{ALICE}', "only letters, digits"),
    "curly quotes": (f"alice = “{ALICE}”", "only letters, digits"),
    "a quoted line": (f'"alice = {ALICE}"', "stray quote"),
    "two files joined": (f"\ufeffalice = {ALICE}", "invisible character"),
    "a shared token": (f"mallory = {BOB}", "line 2 gives the same token to another user"),
}


@pytest.mark.parametrize("line, cause", WRONG_LINES.values(), ids=WRONG_LINES)
def test_a_wrong_line_is_named_and_not_quoted(failure_to_start, tokens, line, cause):
    tokens.write_bytes(f"# Ours\r\nbob = {BOB}\r\n{line}\r\n".encode())
    message = failure_to_start({"rest.token-file": tokens})
    assert f"rest.token-file {tokens}: line 3: " in message and cause in message
    assert ALICE[:16] not in message and BOB[:16] not in message


def test_a_file_that_cannot_be_read(failure_to_start, tokens):
    tokens.write_bytes(f"josé = {ALICE}".encode("latin-1"))
    assert "save it as UTF-8" in failure_to_start({"rest.token-file": tokens})
    tokens.unlink()
    assert "cannot read rest.token-file" in failure_to_start({"rest.token-file": tokens})


def test_reloading_adds_and_withdraws_tokens(start_door, tokens):
    tokens.write_text(f"alice = {ALICE}")
    node = start_door({"rest.token-file": tokens})
    assert [ask(node, token).status for token in (ALICE, BOB)] == [200, 401]
    tokens.write_text(f"bob = {BOB}")
    node.reload()
    assert [ask(node, token).status for token in (ALICE, BOB)] == [401, 200]
    tokens.write_text("")
    node.reload()
    assert [ask(node, token).status for token in (ALICE, BOB, None)] == [401] * 3
    assert "has no tokens" in node.log


def test_a_broken_file_keeps_the_old_tokens(start_door, tokens):
    node = start_door({"rest.token-file": tokens})
    new = secrets.token_hex(16)
    tokens.write_text(f"dave = {new}\nalice {ALICE}\n")
    assert "were not reloaded" in (outcome := node.reload()) and "line 2" in outcome
    tokens.unlink()
    assert "cannot read rest.token-file" in node.reload()
    assert [ask(node, token).status for token in (ALICE, BOB, new)] == [200, 200, 401]
    assert ALICE not in node.log and new not in node.log


def test_a_reload_may_shut_the_door_but_not_open_it(start_door_from_file, tokens):
    node, settings = start_door_from_file("")
    settings.write_text(f"[rest]\ntoken-file = {tokens}")
    assert "reloaded the settings" in node.reload()
    assert [ask(node, token).status for token in (None, ALICE)] == [401, 200]
    settings.write_text("")
    assert "takes a restart" in node.reload()
    assert [ask(node, token).status for token in (None, ALICE)] == [401, 200]


def test_a_certificate_names_its_user(start_door, mutual, carol):
    node = start_door(mutual)
    assert known_as(node, tls=carol) == "carol"
    assert known_as(node, ALICE, tls=carol) == "carol"


def test_a_token_outranks_the_certificate(start_door, mutual, carol, tokens):
    node = start_door(mutual | {"rest.token-file": tokens})
    assert (known_as(node, tls=carol), known_as(node, ALICE, tls=carol)) == ("carol", "alice")
    # PyIceberg sends this when it has no token.
    assert known_as(node, "None", tls=carol) == "carol"
    assert "not known" in reason_for(node, ALICE[::-1], tls=carol)


def test_a_token_does_not_replace_the_certificate(start_door, mutual, authority, tokens, tmp_path):
    node = start_door(mutual | {"rest.token-file": tokens})
    stranger = Authority(tmp_path, "stranger", ELLIPTIC).sign("carol")
    for certificate in None, stranger, authority.sign_expired("dave"):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            ask(node, ALICE, tls=tls_context(authority, certificate))


def test_tokens_over_tls(start_door, authority, tokens):
    node = start_door(authority.server_settings("plain") | {"rest.token-file": tokens})
    assert known_as(node, ALICE, tls=tls_context(authority)) == "alice"
    assert ask(node, tls=tls_context(authority)).status == 401


def test_kerberos_does_not_start_beside_an_open_door(failure_to_start, kdc):
    message = failure_to_start(kdc.settings)
    assert "rest.listen would let anybody in" in message and "rest.token-file" in message


def test_kerberos_starts_beside_any_way_to_sign_in(start_door, kdc, tokens, mutual, carol, cleanup):
    issuer = cleanup.enter_context(Issuer())
    assert known_as(start_door(kdc.settings | {"rest.token-file": tokens}), ALICE) == "alice"
    assert known_as(start_door(kdc.settings | issuer.settings), issuer.token()) == "olivia"
    assert known_as(start_door(kdc.settings | mutual), tls=carol) == "carol"


def test_a_reload_cannot_leave_kerberos_beside_an_open_door(start_door_from_file, kdc, tokens):
    node, settings = start_door_from_file(f"[rest]\ntoken-file = {tokens}", kdc.settings)
    settings.write_text("")
    assert "were not reloaded" in node.reload()
    assert ask(node).status == 401


@pytest.mark.parametrize(
    "address, has_tls, warns",
    [
        ("0.0.0.0:0", False, True),
        (":0", False, True),
        ("0.0.0.0:0", True, False),
        ("127.0.0.1:0", False, False),
        ("localhost:0", False, False),
    ],
)
def test_the_warning_about_tokens_in_the_clear(
    start_door, tokens, authority, address, has_tls, warns
):
    settings = authority.server_settings("plain") if has_tls else {}
    node = start_door(settings | {"rest.listen": address, "rest.token-file": tokens})
    assert ("in the clear" in node.log) == warns

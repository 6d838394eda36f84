"""Delegation tokens: issued by one node, and used on another."""

import base64
import functools
import re

import pytest

from admin.ttypes import AdminException
from metastore.ttypes import MetaException
from support.client import refusal
from support.icelatch import Icelatch
from support.kdc import REALM
from support.process import wait_until
from support.rows import Transaction
from support.secure_client import Digest, TurnedAway
from support.tokens import Token, url_base64

HOUR = 3_600_000
SETTINGS = {
    "tokens.proxy-users": "trino",
    "tokens.renew-interval": "1h",
    "tokens.max-lifetime": "3h",
    "admin.principals": "alice",
    "server.janitor-interval": "60m",
    "log.level": "debug",
}

refused = functools.partial(refusal, MetaException)


@pytest.fixture(scope="module")
def issuer(idle_store, kdc):
    with Icelatch(idle_store.url, "gs://bucket", kdc.settings | SETTINGS) as started:
        yield started


@pytest.fixture(scope="module")
def other(idle_store, kdc):
    with Icelatch(idle_store.url, "gs://bucket", kdc.settings | SETTINGS) as started:
        yield started


@pytest.fixture
def issue(issuer, sign_in):
    def ask(caller="alice", owner="alice", renewer="yarn"):
        return Token.parse(sign_in(issuer, caller).get_delegation_token(owner, renewer))

    return ask


@pytest.fixture
def use(other, connect_securely):
    return lambda token: connect_securely(other, sasl=Digest(token))


@pytest.fixture
def assert_turned_away(other, use):
    def check(token, words):
        start = len(other.log)
        with pytest.raises(TurnedAway, match=words):
            use(token)
        line = re.compile(f"turned away .*{words}")
        wait_until(lambda: line.search(other.log, start), "the log to say why")

    return check


def stored(store, token):
    rows = store.sql(f"SELECT TOKEN FROM DELEGATION_TOKENS WHERE TOKEN_IDENT = '{token.key}'")
    return [row[0] for row in rows]


def put(store, token, expires_at):
    record = url_base64(token.record(expires_at))
    with Transaction(store) as transaction:
        transaction.sql(f"DELETE FROM DELEGATION_TOKENS WHERE TOKEN_IDENT = '{token.key}'")
        transaction.sql(
            f"INSERT INTO DELEGATION_TOKENS (TOKEN_IDENT, TOKEN) VALUES ('{token.key}', '{record}')"
        )
    return token


def with_claims(token, **claims):
    return token._replace(claims=token.claims._replace(**claims))


def test_a_token_signs_in_on_another_node(issue, use, idle_store):
    token = issue(renewer=f"yarn/master@{REALM}")
    claims = token.claims
    assert claims[:3] == ("alice", "yarn", f"alice@{REALM}")
    assert claims.last_moment == claims.issued_at + 3 * HOUR
    assert stored(idle_store, token) == [url_base64(token.record(claims.issued_at + HOUR))]
    assert use(token).known_as() == "alice"
    assert issue().password != token.password


def test_only_a_proxy_user_gets_one_for_another(issuer, issue, use):
    assert use(issue("trino/worker-1", "zoë")).known_as() == "zoë"
    for owner in ("bob", "alice@ELSEWHERE.TEST"):
        assert "not allowed to impersonate" in refused(issue, "alice", owner)
        issuer.wait_for_log(f"alice@{REALM} is not allowed to impersonate {owner}")


def test_an_owner_cannot_pass_for_another_instance(issue, use):
    assert use(issue(owner=f"alice/admin@{REALM}")).known_as() == "alice"


def test_the_length_of_names(issue, use):
    assert use(issue("trino", "o" * 128, "r" * 128)).known_as() == "o" * 128
    for owner, renewer in [("", "yarn"), ("o" * 129, "yarn"), ("bob", "r" * 129)]:
        assert "at most 128" in refused(issue, "trino", owner, renewer)


def test_only_the_renewer_renews(issue, other, sign_in, idle_store):
    token = issue("trino")
    put(idle_store, token, token.claims.issued_at + HOUR // 2)
    for caller in ("alice", "trino"):
        assert "renewer" in refused(sign_in(other, caller).renew_delegation_token, token.text)
    expires_at = sign_in(other, "yarn").renew_delegation_token(token.text)
    assert token.claims.issued_at + HOUR <= expires_at < token.claims.last_moment
    assert stored(idle_store, token) == [url_base64(token.record(expires_at))]
    assert "renewer" in refused(sign_in(other).renew_delegation_token, issue(renewer="").text)


def test_renewal_stops_at_the_last_moment(issue, other, sign_in, idle_store):
    token = issue()
    last = token.claims.issued_at + HOUR // 2
    token = put(idle_store, with_claims(token, last_moment=last), last - 1)
    assert sign_in(other, "yarn").renew_delegation_token(token.text) == last


@pytest.mark.parametrize("caller", ["alice", "yarn", "trino"])
def test_cancelling(issue, issuer, sign_in, use, assert_turned_away, idle_store, caller):
    token = issue("trino")
    assert "may cancel" in refused(sign_in(issuer, "bob").cancel_delegation_token, token.text)
    earlier = use(token)
    client = sign_in(issuer, caller)
    client.cancel_delegation_token(token.text)
    assert stored(idle_store, token) == []
    assert_turned_away(token, "was cancelled")
    assert "was cancelled" in refused(client.cancel_delegation_token, token.text)
    assert "was cancelled" in refused(client.renew_delegation_token, token.text)
    assert earlier.known_as() == "alice"


def test_expired_tokens(issue, other, sign_in, assert_turned_away, idle_store):
    token = issue()
    past, future = token.claims.issued_at - 1, token.claims.last_moment
    not_renewed = put(idle_store, token, past)
    too_old = put(idle_store, with_claims(token, last_moment=past), future)
    for each in (not_renewed, too_old):
        assert_turned_away(each, "token of alice has expired")
        assert "has expired" in refused(sign_in(other, "yarn").renew_delegation_token, each.text)


def test_forged_tokens(issue, assert_turned_away):
    token = issue()
    for claims in [{"owner": "trino"}, {"last_moment": 2**62}, {"renewer": "alice"}]:
        assert_turned_away(with_claims(token, **claims), "never issued")


def test_a_wrong_password(issue, other, sign_in, use, assert_turned_away):
    token = issue()
    yarn = sign_in(other, "yarn")
    for password in (bytes(20), token.password[:-1], b""):
        wrong = token._replace(password=password)
        assert_turned_away(wrong, "authentication failure")
        for call in (yarn.renew_delegation_token, yarn.cancel_delegation_token):
            assert "password is wrong" in refused(call, wrong.text)
    assert use(token).known_as() == "alice"


def test_malformed_tokens(issue, issuer, sign_in):
    client = sign_in(issuer)
    for text in (None, "", "é!", issue().text[:40]):
        for call in (client.renew_delegation_token, client.cancel_delegation_token):
            assert "not one of Hive's" in refused(call, text)


def test_what_a_token_cannot_do(issue, issuer, sign_in, use, db_name):
    token = issue(renewer="alice")
    client = use(token)
    assert "Kerberos" in refused(client.get_delegation_token, "alice", "alice")
    assert "Kerberos" in refused(client.renew_delegation_token, token.text)
    assert "Kerberos" in refused(client.cancel_delegation_token, token.text)
    assert "admin.principals" in refusal(AdminException, client.force_unlock, db_name)
    assert "alice" in sign_in(issuer).force_unlock(db_name)


def test_a_token_needs_the_least_protection_too(
    issue, start_node, idle_store, kdc, connect_securely
):
    node = start_node(idle_store.url, kdc.settings | {"kerberos.protection": "auth-int"})
    with pytest.raises(TurnedAway):
        connect_securely(node, sasl=Digest(issue()))


def test_pruning(issue, start_node, idle_store, kdc):
    kept, expired = issue(), issue()
    put(idle_store, expired, expired.claims.issued_at - 1)
    start_node(idle_store.url, kdc.settings | {"server.janitor-interval": "10ms"})
    wait_until(lambda: not stored(idle_store, expired), "the expired token to go")
    assert stored(idle_store, kept)


def test_no_secret_is_logged(issue, issuer, other, sign_in, use, assert_turned_away, idle_store):
    token = issue()
    secrets = [token.text, token.key, url_base64(token.password), token.password.hex()]
    secrets += [base64.b64encode(token.password).decode(), *stored(idle_store, token)]
    use(token).get_all_databases()
    refused(sign_in(other, "bob").renew_delegation_token, token.text)
    refused(sign_in(other, "bob").renew_delegation_token, token.text[:-20])
    sign_in(other, "yarn").cancel_delegation_token(token.text)
    assert_turned_away(token, "was cancelled")
    log = issuer.log + other.log
    assert "cancel_delegation_token" in log
    assert [secret for secret in secrets if secret[:24] in log] == []


def test_without_kerberos(issue, start_node, idle_store, connect):
    client = connect(start_node(idle_store.url))
    client.set_ugi("alice", [])
    assert "need Kerberos" in refused(client.get_delegation_token, "alice", "yarn")
    for call in (client.renew_delegation_token, client.cancel_delegation_token):
        assert "need Kerberos" in refused(call, issue().text)

"""An issuer's access tokens at the REST door, and how its keys are followed."""

import hashlib
import hmac
import json
import re
import ssl
import time
from functools import partial

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from jwt import PyJWS
from jwt.utils import base64url_encode

from support.certificates import ELLIPTIC, Authority
from support.client import in_background, race
from support.icelatch import Icelatch
from support.issuer import AUDIENCE, Issuer, Key, key_set
from support.process import wait_until
from support.rest import REST
from support.rest_users import ask, known_as, reason_for

RSA = Key("rsa", "RS256")
KEYS = {algorithm: Key(algorithm, algorithm) for algorithm in ("ES256", "ES384", "ES512")}
KEYS |= {f"{kind}{bits}": RSA for kind in ("RS", "PS") for bits in (256, 384, 512)}
ONLY_RS256 = Key("only", "RS256", alg="RS256", use="sig")
UNFIT = {
    "weak": Key("weak", "RS256", bits=1024),
    "for encryption": Key("enc", use="enc"),
    "for wrapping": Key("wrap", key_ops=["wrapKey"]),
}


@pytest.fixture(scope="module")
def usual_issuer():
    with Issuer(*dict.fromkeys(KEYS.values()), ONLY_RS256, *UNFIT.values()) as started:
        yield started


@pytest.fixture(scope="module")
def node(sqlite_store, usual_issuer, tmp_path_factory):
    settings = REST | usual_issuer.settings | {"log.level": "debug"}
    with Icelatch(sqlite_store.url, tmp_path_factory.mktemp("warehouse"), settings) as started:
        yield started
    # Every JWT begins so.
    assert "eyJ" not in started.log


@pytest.fixture
def issuer(cleanup):
    return cleanup.enter_context(Issuer())


def part(content):
    return base64url_encode(json.dumps(content).encode()).decode()


def go_down(issuer):
    issuer.answer = lambda request: request.reply(500)


@pytest.mark.parametrize("algorithm", KEYS)
def test_each_algorithm(node, usual_issuer, algorithm):
    assert known_as(node, KEYS[algorithm].sign(usual_issuer.claims(), algorithm)) == "olivia"


def test_claims_that_pass(node, usual_issuer):
    now = time.time()
    for changes in (
        {"aud": ["account", AUDIENCE]},
        {"exp": now + 600.5, "nbf": int(now)},
        {"nbf": now + 20},
        {"groups": ["a"] * 500, "serial": 2**70, "email_verified": False},
    ):
        assert known_as(node, usual_issuer.token("zoë", **changes)) == "zoë", changes


def test_claims_that_are_refused(node, usual_issuer):
    now = int(time.time())
    for changes, cause in (
        ({"iss": None}, "oidc.issuer"),
        ({"iss": f"{usual_issuer.name}/"}, "oidc.issuer"),
        ({"aud": None}, "oidc.audience"),
        ({"aud": f"{AUDIENCE}-test"}, "oidc.audience"),
        ({"aud": ["account", [AUDIENCE]]}, "oidc.audience"),
        ({"aud": []}, "oidc.audience"),
        ({"exp": None}, "no time of expiry"),
        ({"exp": str(now + 600)}, "no time of expiry"),
        ({"exp": now - 31}, "has expired"),
        ({"nbf": now + 600}, "not valid yet"),
        ({"nbf": "0"}, "not valid yet"),
        ({"sub": None}, "names no user"),
        ({"sub": " "}, "names no user"),
        ({"sub": 7}, "names no user"),
    ):
        assert cause in reason_for(node, usual_issuer.token(**changes)), changes


def test_claims_that_could_be_read_in_two_ways(node, usual_issuer):
    usual = json.dumps(usual_issuer.claims())
    for claims in usual[:-1] + ', "sub": "root"}', usual.replace("olivia", r"root\u0000x"), "[]":
        token = PyJWS().encode(claims.encode(), RSA.private, "RS256")
        assert "cannot be read" in reason_for(node, token)


def test_a_signature_covers_the_claims(node, usual_issuer):
    for algorithm, key in KEYS.items():
        header, claims, signature = key.sign(usual_issuer.claims(), algorithm).split(".")
        changed = part(usual_issuer.claims("root"))
        for parts in (changed, signature), (claims, ""), (claims, signature[:-4]):
            assert "signature does not fit" in reason_for(node, ".".join([header, *parts]))


def test_only_public_key_algorithms(node, usual_issuer):
    public = RSA.private.public_key().public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)
    for algorithm in "none", "None", "HS256", "EdDSA", "rs256", None:
        signed = f"{part({'alg': algorithm, 'kid': 'rsa'})}.{part(usual_issuer.claims())}"
        digest = hmac.digest(public, signed.encode(), hashlib.sha256)
        for signature in "", base64url_encode(digest).decode():
            assert "RS, PS or ES" in reason_for(node, f"{signed}.{signature}")


def test_the_algorithm_must_fit_the_key(node, usual_issuer):
    claims = usual_issuer.claims()
    assert known_as(node, ONLY_RS256.sign(claims)) == "olivia"
    assert "does not fit" in reason_for(node, ONLY_RS256.sign(claims, "PS256"))
    assert "does not fit" in reason_for(node, KEYS["ES256"].sign(claims, "ES384"))
    assert "does not fit" in reason_for(node, RSA.sign(claims, header={"kid": "ES256"}))


def test_unfit_keys_are_left_out(node, usual_issuer):
    tokens = [key.sign(usual_issuer.claims()) for key in UNFIT.values()]
    for reason in race([partial(reason_for, node, token) for token in tokens]):
        assert "none of the issuer's keys" in reason


def test_a_token_cannot_bring_its_own_key(node, usual_issuer, issuer):
    [key] = issuer.keys
    header = {"jwk": key.entry, "jku": f"{issuer.url}/keys", "x5u": f"{issuer.url}/keys"}
    token = key.sign(usual_issuer.claims(), header=header)
    assert "none of the issuer's keys" in reason_for(node, token)
    assert issuer.requests == []


def test_an_extension_is_refused(node, usual_issuer):
    token = RSA.sign(usual_issuer.claims(), header={"crit": ["x"], "x": 1})
    assert "crit" in reason_for(node, token)


def test_text_that_is_no_token(node, usual_issuer):
    good = usual_issuer.token()
    deep = base64url_encode(b"[" * 3000).decode()
    for text in (
        "opaque",
        ".",
        "..",
        "a.b.c",
        "A===.A===.A===",
        f"{good}.a.b",
        f"{deep}.e30.",
        "é.é.é",
    ):
        assert "JWT" in reason_for(node, text)
    assert known_as(node, good) == "olivia"


def test_another_claim_names_the_user(start_door, issuer):
    node = start_door(issuer.settings | {"oidc.user-claim": "email"})
    assert known_as(node, issuer.token(email="o@example.com")) == "o@example.com"
    assert known_as(node, issuer.token(email="o@b", email_verified=True)) == "o@b"
    assert "not verified" in reason_for(node, issuer.token(email="o@b", email_verified=False))
    assert "claim email" in reason_for(node, issuer.token())


def test_beside_a_token_file(start_door, issuer, tmp_path):
    (tmp_path / "tokens").write_text("etl = dots.are.allowed-here")
    node = start_door(issuer.settings | {"rest.token-file": tmp_path / "tokens"})
    assert known_as(node, "dots.are.allowed-here") == "etl"
    assert known_as(node, issuer.token()) == "olivia"


def test_keys_are_kept(start_door, issuer):
    node = start_door(issuer.settings)
    node.wait_for_log("read the keys")
    foreign = Key("foreign").sign(issuer.claims(iss="another"))
    forged = Key("first").sign(issuer.claims())
    statuses = [ask(node, token).status for token in [issuer.token(), foreign, forged] * 5]
    assert (statuses, issuer.key_readings) == ([200, 401, 401] * 5, 1)


@pytest.mark.parametrize("names", [("first", "second"), (None, None)], ids=["named", "nameless"])
def test_a_new_key_works_at_once(start_door, issuer, names):
    issuer.keys = [Key(names[0])]
    node = start_door(issuer.settings)
    old = issuer.token()
    assert known_as(node, old) == "olivia"
    issuer.keys.insert(0, Key(names[1]))
    assert (known_as(node, issuer.token()), known_as(node, old)) == ("olivia", "olivia")


def test_unknown_keys_share_their_readings(start_door, issuer):
    began = time.monotonic()
    node = start_door(issuer.settings)
    tokens = [Key(f"key{number}").sign(issuer.claims()) for number in range(30)]
    assert [reply.status for reply in race([partial(ask, node, t) for t in tokens])] == [401] * 30
    assert 1 <= issuer.key_readings <= 1 + time.monotonic() - began


def test_a_withdrawn_key_stops_working(start_door, issuer):
    issuer.key_headers = {"Cache-Control": "public, max-age=1"}
    node = start_door(issuer.settings)
    old = issuer.token()
    assert known_as(node, old) == "olivia"
    issuer.keys = [Key("second")]
    wait_until(lambda: ask(node, old).status == 401, "the key to be withdrawn")
    assert known_as(node, issuer.token()) == "olivia"


def test_a_reload_reads_the_keys(start_door, issuer):
    node = start_door(issuer.settings)
    old = issuer.token()
    assert known_as(node, old) == "olivia"
    issuer.keys = []
    node.reload()
    node.wait_for_log("tokens are all refused")
    assert ask(node, old).status == 401


def test_starting_while_the_issuer_is_down(start_door, issuer):
    go_down(issuer)
    node = start_door(issuer.settings)
    reply = ask(node, issuer.token())
    assert reply.status == 503 and issuer.url not in reply.json["error"]["message"]
    issuer.answer = issuer.serve
    assert known_as(node, issuer.token()) == "olivia"
    node.wait_for_log("read the keys")
    assert node.log.count("it answered with HTTP 500") == 1


def test_known_keys_outlast_the_issuer_and_a_reload(start_door, issuer):
    node = start_door(issuer.settings)
    assert known_as(node, issuer.token()) == "olivia"
    go_down(issuer)
    node.reload()
    node.wait_for_log("the last ones stand")
    assert ask(node, Key("second").sign(issuer.claims())).status == 503
    assert known_as(node, issuer.token()) == "olivia"


def test_a_silent_issuer_holds_up_only_unknown_keys(start_door, issuer):
    node = start_door(issuer.settings)
    node.wait_for_log("read the keys")
    known, asked = issuer.token(), len(issuer.requests)
    issuer.answer = lambda request: issuer.woken.wait() and issuer.serve(request)
    issuer.keys.insert(0, Key("second"))
    waiting = in_background(ask, node, issuer.token())
    wait_until(lambda: len(issuer.requests) > asked, "a reading")
    assert ask(node, known).status == 200
    assert not waiting.done()
    issuer.woken.set()
    assert waiting.result(30).status == 200


def test_another_issuer_does_not_inherit_the_keys(start_door_from_file, issuer, usual_issuer):
    node, settings = start_door_from_file(
        f"[oidc]\naudience = {AUDIENCE}\nissuer = {usual_issuer.name}"
    )
    assert known_as(node, usual_issuer.token()) == "olivia"
    go_down(issuer)
    settings.write_text(f"[oidc]\naudience = {AUDIENCE}\nissuer = {issuer.name}")
    assert "reloaded the settings" in node.reload()
    assert "oidc.issuer" in reason_for(node, usual_issuer.token())
    assert ask(node, RSA.sign(issuer.claims())).status == 503


@pytest.mark.parametrize(
    "changes, cause",
    [
        ({"issuer": "another"}, "calls itself 'another'"),
        ({"jwks_uri": None}, "an issuer and a jwks_uri"),
        ({"jwks_uri": "keys.json"}, "jwks_uri must be an https:// URL"),
    ],
)
def test_a_wrong_discovery_document(start_door, issuer, changes, cause):
    issuer.discovery |= changes
    node = start_door(issuer.settings)
    assert ask(node, issuer.token()).status == 503
    node.wait_for_log(re.escape(cause))
    assert issuer.key_readings == 0


def test_an_issuer_whose_name_ends_in_a_slash(start_door, issuer):
    issuer.name = issuer.discovery["issuer"] = f"{issuer.name}/"
    assert known_as(start_door(issuer.settings), issuer.token()) == "olivia"


def test_keys_at_a_given_url(start_door, issuer):
    issuer.name = "not a URL"
    node = start_door(issuer.settings | {"oidc.keys": f"{issuer.url}/keys"})
    assert known_as(node, issuer.token()) == "olivia"
    assert {request.path for request in issuer.requests} == {"/keys"}


def test_keys_in_a_file(start_door, issuer, tmp_path):
    path = tmp_path / "keys.json"
    path.write_text(key_set(*issuer.keys), "utf-8-sig")
    node = start_door(issuer.settings | {"oidc.keys": path})
    assert known_as(node, issuer.token()) == "olivia"
    issuer.keys = [Key("second")]
    path.write_text(key_set(*issuer.keys))
    assert known_as(node, issuer.token()) == "olivia"
    path.write_text("{")
    assert "not a JSON Web Key Set" in node.reload()
    assert known_as(node, issuer.token()) == "olivia"
    assert issuer.requests == []


def test_an_issuer_with_tls(start_door, cleanup, tmp_path):
    authority = Authority(tmp_path, key_kind=ELLIPTIC)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*authority.sign("issuer", "IP:127.0.0.1"))
    issuer = cleanup.enter_context(Issuer(tls=context))
    distrustful = start_door(issuer.settings | {"warehouse.tls-ca": authority.pem})
    assert ask(distrustful, issuer.token()).status == 503
    distrustful.wait_for_log("cannot be read.*certificate")
    trusting = start_door(issuer.settings | {"oidc.tls-ca": authority.pem})
    assert known_as(trusting, issuer.token()) == "olivia"


def test_settings_that_stop_the_start(failure_to_start, issuer, tmp_path):
    (tmp_path / "pem").write_text("-----BEGIN PUBLIC KEY-----")
    (tmp_path / "unfit").write_text(key_set(*UNFIT.values()))
    whole = issuer.settings
    # It would reach the mock, but is no loopback address.
    afar = f"0.0.0.0:{issuer.server_port}"
    for settings, cause in (
        ({"oidc.issuer": issuer.name}, "oidc.issuer needs oidc.audience"),
        ({"oidc.audience": AUDIENCE}, "oidc.audience needs oidc.issuer"),
        ({"oidc.keys": issuer.url}, "oidc.keys needs oidc.issuer"),
        ({"oidc.tls-ca": "ca.pem"}, "oidc.tls-ca needs oidc.issuer"),
        ({"oidc.user-claim": "email"}, "oidc.user-claim needs oidc.issuer"),
        (whole | {"oidc.issuer": f"http://{afar}"}, "oidc.issuer must be an https:// URL"),
        (whole | {"oidc.issuer": afar}, "oidc.issuer must be an https:// URL"),
        (whole | {"oidc.keys": f"http://{afar}/keys"}, "oidc.keys, unless it is a path"),
        (whole | {"oidc.keys": issuer.url.replace("//", "//me:hunter2@")}, "no user in it"),
        (whole | {"oidc.keys": tmp_path / "none"}, "cannot read oidc.keys"),
        (whole | {"oidc.keys": tmp_path / "pem"}, "not a JSON Web Key Set"),
        (whole | {"oidc.keys": tmp_path / "unfit"}, "at least 2048 bits"),
        (whole | {"oidc.tls-ca": tmp_path / "pem"}, "oidc.tls-ca: cannot use"),
    ):
        message = failure_to_start(settings)
        assert cause in message and "hunter2" not in message
    assert issuer.requests == []

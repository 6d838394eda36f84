"""An OIDC issuer on loopback, with real keys. PyJWT signs its tokens."""

import json
import time
from urllib.parse import parse_qs

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from support.endpoint import Endpoint

AUDIENCE = "icelatch"
CURVES = {"ES256": ec.SECP256R1, "ES384": ec.SECP384R1, "ES512": ec.SECP521R1}


def encoded(number, length=None):
    whole = number.to_bytes(length or (number.bit_length() + 7) // 8, "big")
    return jwt.utils.base64url_encode(whole).decode()


class Key:
    """`members` go into its entry in the key set."""

    def __init__(self, name, algorithm="ES256", bits=2048, **members):
        self.name = name
        self.algorithm = algorithm
        self.members = ({"kid": name} if name else {}) | members
        if algorithm in CURVES:
            self.private = ec.generate_private_key(CURVES[algorithm]())
        else:
            self.private = rsa.generate_private_key(65537, bits)

    @property
    def entry(self):
        """PyJWT 2.6 would drop a coordinate's leading zeros."""
        numbers = self.private.public_key().public_numbers()
        if self.algorithm not in CURVES:
            return {"kty": "RSA", "n": encoded(numbers.n), "e": encoded(numbers.e)} | self.members
        bits = numbers.curve.key_size
        point = {name: encoded(getattr(numbers, name), (bits + 7) // 8) for name in "xy"}
        return {"kty": "EC", "crv": f"P-{bits}"} | point | self.members

    def sign(self, claims, algorithm=None, header=None):
        header = ({"kid": self.name} if self.name else {}) | (header or {})
        return jwt.encode(claims, self.private, algorithm or self.algorithm, header)


def key_set(*keys):
    return json.dumps({"keys": [key.entry for key in keys]})


class Issuer(Endpoint):
    """It publishes `keys`, signs with the first, and has the secrets of its `clients`."""

    def __init__(self, *keys, tls=None):
        super().__init__(tls)
        self.keys = list(keys) or [Key("first")]
        self.clients = {}
        self.key_headers = {}
        self.name = f"{self.url}/realm"
        self.token_url = f"{self.url}/token"
        self.discovery = {"issuer": self.name, "jwks_uri": f"{self.url}/keys?policy=all"}
        self.answer = self.serve

    @property
    def settings(self):
        return {"oidc.issuer": self.name, "oidc.audience": AUDIENCE}

    @property
    def key_readings(self):
        return sum(request.path.startswith("/keys") for request in self.requests)

    def claims(self, user="olivia", **changes):
        """A change to None leaves the claim out."""
        usual = {"iss": self.name, "aud": AUDIENCE, "sub": user, "exp": int(time.time()) + 3600}
        return {name: value for name, value in (usual | changes).items() if value is not None}

    def token(self, user="olivia", **changes):
        return self.keys[0].sign(self.claims(user, **changes))

    def serve(self, request):
        if request.path == "/realm/.well-known/openid-configuration":
            request.reply(200, json.dumps(self.discovery).encode())
        elif request.path.startswith("/keys"):
            request.reply(200, key_set(*self.keys).encode(), self.key_headers)
        elif request.path == "/token":
            self.grant(request)
        else:
            request.reply(404)

    def grant(self, request):
        form = {name: value for name, [value] in parse_qs(request.body).items()}
        client = form.get("client_id")
        if client not in self.clients or self.clients[client] != form.get("client_secret"):
            return request.reply(401, b'{"error": "invalid_client"}')
        granted = {"access_token": self.token(client), "token_type": "Bearer", "expires_in": 3600}
        request.reply(200, json.dumps(granted).encode(), {"Content-Type": "application/json"})

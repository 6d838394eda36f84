"""Hadoop's encodings of a delegation token."""

import base64
import io
from typing import NamedTuple

KIND = b"HIVE_DELEGATION_TOKEN"


def number(value):
    if -112 <= value <= 127:
        return value.to_bytes(1, "big", signed=True)
    magnitude, mark = (~value, -120) if value < 0 else (value, -112)
    count = (magnitude.bit_length() + 7) // 8
    return (mark - count).to_bytes(1, "big", signed=True) + magnitude.to_bytes(count, "big")


def sized(*parts):
    return b"".join(number(len(part)) + part for part in parts)


def read_number(stream):
    """One that is not negative."""
    first = int.from_bytes(stream.read(1), "big", signed=True)
    return first if first >= 0 else int.from_bytes(stream.read(-112 - first), "big")


def read_sized(stream):
    return stream.read(read_number(stream))


def url_base64(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


class Claims(NamedTuple):
    owner: str
    renewer: str
    real_user: str
    issued_at: int
    last_moment: int
    sequence: int
    key: int = 0

    def encode(self):
        return b"\0" + sized(*map(str.encode, self[:3])) + b"".join(map(number, self[3:]))


class Token(NamedTuple):
    claims: Claims
    password: bytes

    @classmethod
    def parse(cls, text):
        stream = io.BytesIO(base64.urlsafe_b64decode(text + "=="))
        identifier, password, kind = (read_sized(stream) for _ in range(3))
        assert (identifier[0], kind) == (0, KIND)
        stream = io.BytesIO(identifier[1:])
        names = [read_sized(stream).decode() for _ in range(3)]
        return cls(Claims(*names, *(read_number(stream) for _ in range(4))), password)

    def encode(self):
        return sized(self.claims.encode(), self.password, KIND, b"")

    @property
    def text(self):
        return url_base64(self.encode())

    @property
    def key(self):
        """Of its row in DELEGATION_TOKENS."""
        return url_base64(self.claims.encode())

    def record(self, expires_at):
        """What that row holds, before Base64."""
        return sized(self.password) + expires_at.to_bytes(8, "big")

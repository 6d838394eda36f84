"""The kinds of writer and of fault, and the faults that a seed chooses."""

import random
from typing import NamedTuple


class Style(NamedTuple):
    locks: bool = False
    heartbeats: bool = False
    expects: bool = False
    reconnects: bool = False
    renames: bool = False
    resends: bool = False
    uses_rest: bool = False
    transacts: bool = False
    # An Idempotency-Key.
    sends_key: bool = False

    def calls(self, method):
        return {"alter": True, "heartbeat": self.heartbeats}.get(method, self.locks)


STYLES = {
    "locking": Style(locks=True, heartbeats=True),
    "lock-free": Style(expects=True),
    "reconnecting": Style(locks=True, reconnects=True),
    "renaming": Style(expects=True, renames=True),
    "resending": Style(locks=True, heartbeats=True, resends=True),
    "resending-lock-free": Style(expects=True, resends=True),
    "rest": Style(resends=True, uses_rest=True),
    "rest-keyed": Style(resends=True, uses_rest=True, sends_key=True),
    "transacting": Style(resends=True, uses_rest=True, transacts=True),
    "transacting-keyed": Style(resends=True, uses_rest=True, transacts=True, sends_key=True),
}

DATABASE_FAULTS = ["kill-database", "cut-before-commit", "cut-after-commit"]
# A slow holder keeps its lock for longer than a lease, by heartbeats.
HOLDER_FAULTS = ["pause-holder", "kill-holder", "slow-holder"]
# A repeat races the original, and a replay comes late. Both replies count.
NETWORK_FAULTS = [
    "delay-request",
    "drop-request",
    "repeat-request",
    "replay-request",
    "delay-reply",
    "drop-reply",
]


class Order(NamedTuple):
    """One fault."""

    kind: str
    # A number from 0 to 1 that sets how long it lasts, or whom or when it strikes.
    dice: float
    writer: str = ""
    method: str = ""


def fault_kinds(store):
    database = DATABASE_FAULTS if store != "sqlite" else []
    return ["kill-node", *database, *HOLDER_FAULTS, *NETWORK_FAULTS]


def aim(kind, chance, is_first):
    dice = round(chance.random(), 3)
    if kind in HOLDER_FAULTS:
        method = "heartbeat" if kind == "slow-holder" else "lock"
    elif kind in NETWORK_FAULTS:
        others = [] if is_first else ["lock", "heartbeat", "unlock"]
        method = chance.choice(["alter"] * 4 + others)
    else:
        return Order(kind, dice)
    writer = chance.choice([name for name, style in STYLES.items() if style.calls(method)])
    return Order(kind, dice, writer, method)


def schedule(seed, store, count):
    """Dealt in shuffled rounds of every kind, so a short run misses none. The first round's
    network faults all strike alters."""
    chance = random.Random(seed)
    kinds = fault_kinds(store)
    orders = []
    while len(orders) < count:
        orders += [aim(kind, chance, not orders) for kind in chance.sample(kinds, len(kinds))]
    return orders[:count]

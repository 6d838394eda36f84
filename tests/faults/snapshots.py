"""What a commit does to the metadata of a table that is written through both doors.

Each moves `main` to a new snapshot, so that a REST writer can require the state that it read.
"""

import json
import time
from pathlib import Path

from faults.tables import CONTENTS, LAST_COMMIT, appended

# A resend with no Idempotency-Key is known by its snapshot, so the newest of those are kept. Any
# other snapshot goes with the next commit, which leaves only the key to know a resend by.
KEPT = "kept-for-resends"
MOST_KEPT = 100


def read_metadata(pointer):
    return json.loads(Path(pointer.removeprefix("file:")).read_bytes())


def head_of(metadata):
    return metadata.get("refs", {}).get("main", {}).get("snapshot-id")


def expired(metadata):
    snapshots = metadata.get("snapshots", [])
    kept = [each["snapshot-id"] for each in snapshots if KEPT in each["summary"]][-MOST_KEPT:]
    return {each["snapshot-id"] for each in snapshots} - set(kept)


def new_snapshot(metadata, chance, is_kept):
    number = chance.getrandbits(62) + 1
    snapshot = {
        "snapshot-id": number,
        "sequence-number": metadata["last-sequence-number"] + 1,
        "timestamp-ms": time.time_ns() // 1_000_000,
        "summary": {"operation": "append"} | ({KEPT: "true"} if is_kept else {}),
        "manifest-list": f"{metadata['location']}/metadata/snap-{number}.avro",
    }
    parent = head_of(metadata)
    return snapshot | ({"parent-snapshot-id": parent} if parent else {})


def new_properties(metadata, name):
    return {LAST_COMMIT: name, CONTENTS: appended(metadata["properties"][CONTENTS], name)}


def rest_change(metadata, name, chance, is_kept):
    """The requirements and updates that a REST writer sends."""
    snapshot = new_snapshot(metadata, chance, is_kept)
    main = {"ref-name": "main", "type": "branch", "snapshot-id": snapshot["snapshot-id"]}
    return {
        "requirements": [
            {"type": "assert-table-uuid", "uuid": metadata["table-uuid"]},
            {"type": "assert-ref-snapshot-id", "ref": "main", "snapshot-id": head_of(metadata)},
        ],
        "updates": [
            {"action": "add-snapshot", "snapshot": snapshot},
            {"action": "set-snapshot-ref", **main},
            {"action": "remove-snapshots", "snapshot-ids": sorted(expired(metadata))},
            {"action": "set-properties", "updates": new_properties(metadata, name)},
        ],
    }


def next_metadata(metadata, name, chance):
    """The file that a Thrift writer writes."""
    snapshot = new_snapshot(metadata, chance, is_kept=False)
    number, now, gone = snapshot["snapshot-id"], snapshot["timestamp-ms"], expired(metadata)
    kept = [each for each in metadata.get("snapshots", []) if each["snapshot-id"] not in gone]
    return metadata | {
        "last-sequence-number": snapshot["sequence-number"],
        "last-updated-ms": now,
        "properties": metadata["properties"] | new_properties(metadata, name),
        "current-snapshot-id": number,
        "refs": {"main": {"snapshot-id": number, "type": "branch"}},
        "snapshots": [*kept, snapshot],
        "snapshot-log": [{"snapshot-id": number, "timestamp-ms": now}],
    }

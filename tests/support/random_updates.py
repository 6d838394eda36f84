"""Random requests for tables and views, from a seed. Most are sound, and some must be refused.

They keep clear of where icelatch differs from Java on purpose, which docs/rest.md lists."""

import copy
import itertools
import json
import random
import time

# Stands for the UUID of the table or view, which each server draws for itself.
OWN_UUID = "own-uuid"

# Each type, and a value of it, some in spellings that Java changes.
TYPES = {
    "boolean": True,
    "int": -7,
    "LONG": 2**53 + 1,
    "float": 1.5,
    "double": 0.1,
    "decimal(9,2)": "-01.50",
    "decimal( 38, 8 )": "0E-8",
    "date": "2024-02-29",
    "time": "23:59",
    "timestamp": "1969-12-31T23:59:59.120",
    "timestamptz": "2024-01-01T00:00:00Z",
    "string": "zoë",
    "uuid": "0F0E0D0C-0b0a-4908-8706-050403020100",
    "fixed[2]": "0aff",
    "binary": "",
}
TYPES_OF_FORMAT_3 = {
    "timestamp_ns": "2024-01-01T00:00:00.000000001",
    "timestamptz_ns": "2024-01-01T00:00:00+00:00",
    "unknown": None,
    "variant": None,
    "geometry(OGC:CRS84)": None,
    "geometry( srid:3857 )": None,
    "geography(srid:4269,KARNEY)": None,
}
TRANSFORMS = ["identity"] * 4 + ["Bucket[16]"] * 4 + ["truncate[3]", "void"]
TRANSFORMS += ["year", "month", "day", "hour"]
ID_REQUIREMENTS = {
    "last-assigned-field-id": "last-column-id",
    "last-assigned-partition-id": "last-partition-id",
    "current-schema-id": "current-schema-id",
    "default-spec-id": "default-spec-id",
    "default-sort-order-id": "default-sort-order-id",
}
REF_NAMES = ["main", "audit", "étiquette"]
ODD_VALUES = [None, True, -1, 0, 1, 1000, 2**31, 2**63 - 1, -(2**63), 1.0, "", "1", "main", [], {}]
MINUTE = 60_000


def dashed(**members):
    return {name.replace("_", "-"): value for name, value in members.items()}


def update(action, **members):
    return dashed(action=action, **members)


def struct(*fields):
    return {"type": "struct", "fields": list(fields)}


def column(number, name, kind, **members):
    return dashed(id=number, name=name, type=kind, required=False) | dashed(**members)


def ids_within(value):
    """The ids of the columns in a part of a schema, at any depth."""
    if isinstance(value, list):
        return [found for element in value for found in ids_within(element)]
    if not isinstance(value, dict):
        return []
    own = [value[name] for name in ("id", "element-id", "key-id", "value-id") if name in value]
    return own + ids_within(list(value.values()))


def places_within(holder):
    """Each list or object at any depth, with each of its keys."""
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield holder, key
        if isinstance(value, dict | list):
            yield from places_within(value)


def current_schema(table):
    return next(one for one in table["schemas"] if one["schema-id"] == table["current-schema-id"])


class RandomRequests(random.Random):
    def __init__(self, seed):
        super().__init__(seed)
        self.numbers = itertools.count(1)

    def chance(self, share):
        return self.random() < share

    def name(self, prefix):
        return f"{prefix}{next(self.numbers)}"

    def recently(self):
        """Never the server's own time, so that the two can be told apart."""
        return int(time.time() * 1000) - self.randrange(1000, 20_000)

    def field(self, ids, version, depth=0):
        kind = self.type(ids, version, depth)
        field = column(next(ids), self.name("c"), kind, required=self.chance(0.4))
        field["required"] &= kind != "unknown"
        if self.chance(0.2):
            field["doc"] = self.name("about ")
        value = (TYPES | TYPES_OF_FORMAT_3).get(kind) if isinstance(kind, str) else None
        if value is not None and self.chance(0.4):
            field["write-default"] = value
        if value is not None and version == 3 and self.chance(0.4):
            field["initial-default"] = value
        return field

    def type(self, ids, version, depth):
        def inner():
            kind = self.type(ids, version, depth + 1)
            return "string" if kind == "unknown" else kind

        shape = self.choice(["struct", "list", "map"]) if self.chance(0.3 - depth / 10) else None
        if shape == "struct":
            return struct(*(self.field(ids, version, depth + 1) for _ in range(self.randint(0, 3))))
        if shape == "list":
            element = dashed(element=inner(), element_required=self.chance(0.5))
            return dashed(type="list", element_id=next(ids)) | element
        if shape == "map":
            value = dashed(value=inner(), value_id=next(ids), value_required=self.chance(0.5))
            return dashed(type="map", key=inner(), key_id=next(ids)) | value
        is_new = self.chance(0.15 if version == 3 else 0.005)
        return self.choice(list(TYPES_OF_FORMAT_3 if is_new else TYPES))

    def schema(self, version):
        ids = iter(self.sample(range(2, 500), 498))
        fields = [self.field(ids, version) for _ in range(self.randint(1, 5))]
        fields.insert(self.randint(0, len(fields)), column(1, "id", "int", required=True))
        identifiers = [1] if self.chance(0.4) else []
        return struct(*fields) | dashed(
            schema_id=self.randrange(3), identifier_field_ids=identifiers
        )

    def source(self, schema):
        """Mostly a column and a transform that go together."""
        plain = [field for field in schema["fields"] if isinstance(field["type"], str)]
        if not plain or self.chance(0.1):
            source = self.choice([*ids_within(schema), 9999])
            transform = self.choice([name for name in TRANSFORMS if name != "void"])
            return dashed(source_id=source, transform=transform)
        field = self.choice(plain)
        fitting = ["identity", "identity", "void"]
        if field["type"].startswith(("timestamp", "date")):
            fitting += ["year", "MONTH", "day", "hour"]
        if field["type"].startswith(("int", "long", "string", "decimal", "binary")):
            fitting += ["Bucket[016]", "truncate[3]"]
        return dashed(source_id=field["id"], transform=self.choice(fitting))

    def spec(self, schema, first_id, least=0):
        fields = [
            self.source(schema) | dashed(name=self.name("p"), field_id=first_id + offset)
            for offset in range(self.randint(least, 2))
        ]
        return dashed(spec_id=self.randrange(3), fields=fields)

    def order(self, schema):
        fields = [
            self.source(schema)
            | dashed(direction=self.choice(["asc", "DESC"]))
            | dashed(null_order=self.choice(["nulls-first", "nulls-last"]))
            for _ in range(self.randint(0, 2))
        ]
        return dashed(order_id=self.randint(1, 3) if fields else 0, fields=fields)

    def some_properties(self, choices):
        return {key: self.choice(choices[key]) for key in self.sample(list(choices), k=2)}

    def move_properties(self, metadata):
        if self.chance(0.7):
            return [update("set-properties", updates=self.some_properties(self.PROPERTIES))]
        return [update("remove-properties", removals=self.sample(list(self.PROPERTIES), k=2))]

    def move_location(self, metadata):
        folder = metadata["location"].rstrip("/").rpartition("/")[0]
        location = f"{folder}/moved{self.getrandbits(48)}{self.choice(['', '/'])}"
        return [update("set-location", location=location)]

    def updates(self, metadata, most_kinds):
        count = self.randint(1, most_kinds)
        moves = dict.fromkeys(self.sample(list(self.MOVES), count, counts=self.MOVES.values()))
        return [one for move in moves for one in getattr(self, f"move_{move}")(metadata)]

    def commit(self, metadata):
        """It has at most one fault that is made on purpose."""
        updates = self.updates(metadata, most_kinds=3)
        requirements = self.requirements(metadata, is_stale=False)
        requirements = self.sample(requirements, self.randint(0, len(requirements)))
        if self.chance(0.12):
            requirements.append(self.choice(self.requirements(metadata, is_stale=True)))
        elif self.chance(0.12):
            updates = self.choice(self.faults(metadata)) + updates
        return {"requirements": requirements, "updates": updates}

    def spoiled(self, updates):
        """With one part removed, or replaced by an odd value or by another part."""
        updates = json.loads(json.dumps(updates))
        places = list(places_within(updates))
        (holder, key), (other_holder, other_key) = self.choices(places, k=2)
        if self.chance(0.2):
            del holder[key]
        else:
            value = self.choice(ODD_VALUES) if self.chance(0.7) else other_holder[other_key]
            holder[key] = copy.deepcopy(value)
        return updates

    def uuid_requirement(self, kind, is_stale):
        return {"type": f"assert-{kind}-uuid", "uuid": "another" if is_stale else OWN_UUID}


class TableRequests(RandomRequests):
    MOVES = {
        "schemas": 4,
        "specs": 3,
        "orders": 3,
        "snapshots": 9,
        "refs": 4,
        "statistics": 3,
        "keys": 2,
        "properties": 2,
        "location": 1,
        "identity": 1,
    }
    PROPERTIES = {
        "owner": ["a", "b"],
        "comment": ["", "zoë\n"],
        "commit.retry.num-retries": ["0", "+7"],
        "write.metadata.previous-versions-max": ["-1", "1", "3"],
        "write.metadata.delete-after-commit.enabled": ["true", "false"],
        "write.metadata.compression-codec": ["gzip", "NONE"],
    }

    def create(self, version):
        schema = self.schema(version)
        properties = self.some_properties(self.PROPERTIES) | {"uuid": "reserved"}
        if version != 2 or self.chance(0.5):
            properties["format-version"] = str(version)
        request = {"schema": schema, "properties": properties}
        if self.chance(0.7):
            request["partition-spec"] = self.spec(schema, self.choice([1000, 1007]))
        if self.chance(0.5):
            request["write-order"] = self.order(schema)
        return request

    def move_schemas(self, table):
        old = self.choice(table["schemas"])
        way = self.randrange(6)
        if way == 0:
            return [update("remove-schemas", schema_ids=[old["schema-id"], 99])]
        if way == 1:
            again = update("add-schema", schema=old | {"schema-id": 50})
            return [again, update("set-current-schema", schema_id=old["schema-id"])]
        schema = copy.deepcopy(current_schema(table))
        changed = self.choice(schema["fields"])
        if way == 2:
            schema["fields"].remove(changed)
            schema.pop("identifier-field-ids", None)
        elif way == 3:
            changed["name"] = self.name("renamed")
            changed["type"] = "long" if changed["type"] == "int" else changed["type"]
        ids = itertools.count(table["last-column-id"] + 1)
        schema["fields"].append(self.field(ids, table["format-version"]))
        added = [update("add-schema", schema=schema)]
        return added + [update("set-current-schema", schema_id=-1)] * self.chance(0.8)

    def move_specs(self, table):
        old = self.choice(table["partition-specs"])
        way = self.randrange(4)
        if way == 0:
            return [update("remove-partition-specs", spec_ids=[old["spec-id"]])]
        if way == 1:
            again = update("add-spec", spec=old | {"spec-id": 50})
            return [again, update("set-default-spec", spec_id=old["spec-id"])]
        counts_anew = table["format-version"] == 1 and self.chance(0.9)
        first_id = 1000 if counts_anew else table["last-partition-id"] + 1
        added = [update("add-spec", spec=self.spec(current_schema(table), first_id, least=1))]
        return added + [update("set-default-spec", spec_id=-1)] * self.chance(0.7)

    def move_orders(self, table):
        if self.chance(0.4):
            old = self.choice(table["sort-orders"])
            again = update("add-sort-order", sort_order=old)
            return [again, update("set-default-sort-order", sort_order_id=old["order-id"])]
        order = self.order(current_schema(table))
        if not order["fields"] or self.chance(0.5):
            return [update("add-sort-order", sort_order=order)]
        # Java takes -1 only after an order that is new.
        order["fields"][0]["transform"] = f"bucket[{100 + next(self.numbers)}]"
        added = update("add-sort-order", sort_order=order)
        return [added, update("set-default-sort-order", sort_order_id=-1)]

    def snapshot(self, table, parent, ahead=0):
        number = self.getrandbits(63)
        snapshot = dashed(snapshot_id=number, timestamp_ms=self.recently())
        snapshot["manifest-list"] = f"{table['location']}/metadata/snap-{number}.avro"
        operation = self.choice(["append", "delete", "overwrite", "replace"])
        snapshot["summary"] = self.choice(
            [{"operation": operation, "a": "1"}] * 5 + [{"a": ""}, {}]
        )
        if parent is not None:
            snapshot["parent-snapshot-id"] = parent
        if self.chance(0.8):
            snapshot["schema-id"] = table["current-schema-id"]
        if table["format-version"] >= 2:
            snapshot["sequence-number"] = table["last-sequence-number"] + 1 + ahead
        if table["format-version"] >= 3:
            snapshot |= dashed(first_row_id=table["next-row-id"] + 10 * ahead, added_rows=10)
        return snapshot

    def move_snapshots(self, table):
        known = [snapshot["snapshot-id"] for snapshot in table["snapshots"]]
        if len(known) > 2 and self.chance(0.35):
            return [update("remove-snapshots", snapshot_ids=self.sample([*known, 5], k=2))]
        updates = []
        branch = self.choice(["main", "main", "main", "audit"])
        parent = table["refs"].get(branch, {}).get("snapshot-id")
        for ahead in range(self.choice([1, 1, 1, 2, 3])):
            snapshot = self.snapshot(table, parent, ahead)
            parent = snapshot["snapshot-id"]
            updates.append(update("add-snapshot", snapshot=snapshot))
            if self.chance(0.85):
                updates.append(self.set_ref(branch, parent))
        return updates

    def set_ref(self, name, snapshot_id, kind="branch", **retention):
        ref = dashed(ref_name=name, snapshot_id=snapshot_id, type=kind, **retention)
        return update("set-snapshot-ref") | ref

    def known_snapshot(self, table):
        return self.choice([snapshot["snapshot-id"] for snapshot in table["snapshots"]] or [5])

    def move_refs(self, table):
        name = self.choice(REF_NAMES)
        if not table["snapshots"] or self.chance(0.25):
            return [update("remove-snapshot-ref", ref_name=name)]
        kind = "branch" if name == "main" else self.choice(["branch", "TAG"])
        limits = ["max_ref_age_ms", "max_snapshot_age_ms", "min_snapshots_to_keep"]
        retention = {limit: self.choice([1, 9, None]) for limit in limits if self.chance(0.25)}
        return [self.set_ref(name, self.known_snapshot(table), kind, **retention)]

    def move_statistics(self, table):
        kind = self.choice(["statistics", "partition-statistics"])
        if self.chance(0.35):
            files = table[kind] or [{"snapshot-id": 5}]
            chosen = self.choice(sorted(file["snapshot-id"] for file in files))
            return [update(f"remove-{kind}", snapshot_id=chosen)]
        snapshot_id = self.known_snapshot(table)
        file = dashed(snapshot_id=snapshot_id, statistics_path=self.name("/"), file_size_in_bytes=9)
        if kind == "statistics":
            blob = dashed(type="apache-datasketches-theta-v1", snapshot_id=snapshot_id, fields=[1])
            blob |= dashed(sequence_number=1, properties={"ndv": "3"})
            file |= dashed(file_footer_size_in_bytes=4, blob_metadata=[blob] * self.randrange(3))
        return [update(f"set-{kind}") | {kind: file}]

    def move_keys(self, table):
        name = self.choice("ab")
        if self.chance(0.4):
            return [update("remove-encryption-key", key_id=name)]
        key = dashed(key_id=name, encrypted_key_metadata=self.choice(["YQ==", "YWI="]))
        return [update("add-encryption-key", encryption_key=key | {"encrypted-by-id": "root"})]

    def move_identity(self, table):
        version = min(table["format-version"] + self.choice([0, 0, 1, 2]), 3)
        upgrade = update("upgrade-format-version", format_version=version)
        return [upgrade, update("assign-uuid", uuid=OWN_UUID)]

    def requirements(self, table, is_stale):
        name = self.choice(REF_NAMES)
        at = table["refs"].get(name, {}).get("snapshot-id")
        if is_stale:
            at = 5 if at is None else self.choice([None, at ^ 1])
        return [
            self.uuid_requirement("table", is_stale),
            dashed(type="assert-ref-snapshot-id", ref=name, snapshot_id=at),
            *(
                {"type": f"assert-{member}", member: table[subject] + is_stale}
                for member, subject in ID_REQUIREMENTS.items()
            ),
        ]

    def faults(self, table):
        """Each is refused, unless the table's format or its empty log lets it pass."""

        def add_schema(*fields, **members):
            return [update("add-schema", schema=struct(*fields) | dashed(**members))]

        def add_snapshot(**members):
            snapshot = self.snapshot(table, 5) | dashed(**members)
            added = update("add-snapshot", snapshot=snapshot)
            return [added, self.set_ref("main", snapshot["snapshot-id"])]

        def add_spec(**members):
            field = dashed(source_id=1, field_id=1000, name="p", transform="identity")
            return [update("add-spec", spec=dashed(spec_id=1, fields=[field | dashed(**members)]))]

        return [
            [update("fly")],
            [update("set-properties", updates={"a": 1})],
            [update("upgrade-format-version", format_version=table["format-version"] - 1)],
            add_schema(column(1, "a", "text")),
            add_schema(column(1, "a", "decimal(39, 0)")),
            add_schema(column(1, "a", "unknown", required=True)),
            add_schema(column(2**31, "a", "int")),
            add_schema(column(1, "a", "int"), column(1, "b", "int")),
            add_schema(column(1, "a.b", "int"), column(2, "a", struct(column(3, "b", "int")))),
            add_schema(column(1, "a", "int"), identifier_field_ids=[1]),
            add_schema(column(1, "a", "date", write_default="2023-02-29")),
            add_schema(column(1, "a", struct(), write_default={})),
            [update("set-current-schema", schema_id=self.choice([-1, 99]))],
            [update("set-default-spec", spec_id=-1)],
            [update("set-default-sort-order", sort_order_id=-1)],
            add_spec(transform="bucket[0]"),
            add_spec(name=""),
            add_spec(source_id=9999),
            add_snapshot(sequence_number=table.get("last-sequence-number", 1)),
            add_snapshot(first_row_id=-1, added_rows=1),
            add_snapshot(first_row_id=0, added_rows=None),
            add_snapshot(timestamp_ms="now"),
            add_snapshot(snapshot_id=self.known_snapshot(table), manifest_list="another"),
            [self.set_ref("main", 5)],
            [self.set_ref("audit", self.known_snapshot(table), max_ref_age_ms=0)],
            [self.set_ref("audit", self.known_snapshot(table), "leaf")],
        ]

    def off_the_clock(self, table):
        """A commit from a writer whose clock is ten minutes wrong."""
        snapshot = self.snapshot(table, None)
        snapshot["timestamp-ms"] += self.choice([-10, 10]) * MINUTE
        added = update("add-snapshot", snapshot=snapshot)
        return {
            "requirements": [],
            "updates": [added, self.set_ref("main", snapshot["snapshot-id"])],
        }

    def commit(self, table):
        return self.off_the_clock(table) if self.chance(0.03) else super().commit(table)


class ViewRequests(RandomRequests):
    MOVES = {"versions": 8, "current": 3, "properties": 3, "location": 1, "identity": 1}
    PROPERTIES = {
        "comment": ["a", "b"],
        "version.history.num-entries": ["1", "2", "4"],
        "replace.drop-dialect.allowed": ["true", "TRUE", "false"],
        "write.metadata.compression-codec": ["gzip", "none"],
    }

    def version(self, schema_id, dialects=None):
        dialects = dialects or ["spark", *self.sample(["Hive", "trino"], self.choice([0, 0, 1, 2]))]
        sql = self.name("select ")
        version = dashed(
            version_id=self.randint(1, 5),
            schema_id=schema_id,
            timestamp_ms=self.recently(),
            summary=self.choice([{}, {"engine-name": "spark"}]),
            default_namespace=self.choice([[], ["a"], ["a", "b"]]),
            representations=[dashed(type="sql", sql=sql, dialect=name) for name in dialects],
        )
        return version | self.choice([{}, {"default-catalog": "lake"}])

    def create(self):
        properties = self.some_properties(self.PROPERTIES)
        return dashed(schema=self.schema(3), view_version=self.version(7), properties=properties)

    def move_versions(self, view):
        if self.chance(0.2):
            old = self.choice(view["versions"])
            again = update("add-view-version", view_version=old | {"timestamp-ms": 1})
            return [again, update("set-current-view-version", view_version_id=old["version-id"])]
        updates = []
        for _ in range(self.choice([1, 1, 2, 3])):
            old = self.choice(view["schemas"])
            is_new = self.chance(0.4)
            updates.append(update("add-schema", schema=self.schema(3) if is_new else old))
            version = self.version(-1 if is_new else old["schema-id"])
            updates.append(update("add-view-version", view_version=version))
            updates += [update("set-current-view-version", view_version_id=-1)] * self.chance(0.7)
        return updates

    def move_current(self, view):
        chosen = self.choice(view["versions"])["version-id"]
        return [update("set-current-view-version", view_version_id=chosen)]

    def move_identity(self, view):
        upgrade = update("upgrade-format-version", format_version=1)
        return [upgrade, update("assign-uuid", uuid=OWN_UUID)]

    def requirements(self, view, is_stale):
        return [self.uuid_requirement("view", is_stale)]

    def faults(self, view):
        return [
            [update("upgrade-format-version", format_version=2)],
            [update("assign-uuid", uuid=TYPES["uuid"])],
            [update("set-current-schema", schema_id=0)],
            [update("set-current-view-version", view_version_id=self.choice([-1, 9999]))],
            [update("add-view-version", view_version=self.version(self.choice([-1, 9999])))],
            [update("add-view-version", view_version=self.version(0, ["spark", "SPARK"]))],
            [update("add-view-version", view_version=self.version(0) | {"summary": None})],
        ]

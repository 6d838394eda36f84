"""Texts that Hive tells apart never stand for each other, whatever the database's collation."""

import operator
import random

import pytest

from metastore import ttypes
from metastore.ttypes import (
    AlreadyExistsException,
    HiveObjectRef,
    HiveObjectType,
    InvalidObjectException,
    InvalidOperationException,
    MetaException,
    NoSuchObjectException,
)
from support.client import (
    changed,
    columns,
    commit_of,
    external_table,
    hive_table,
    iceberg_table,
    lock_on,
    pointer,
    refusal,
    send_alter,
)
from support.icelatch import Icelatch, run_icelatch
from support.partitions import partition
from support.stores import MariaDb, as_hive_leaves_it, ignoring_case, new_sqlite_store

USER = 1
# What some collation takes for "e".
TWINS = ["e ", "E", "é"]
# Those of them that each kind of store cannot keep beside "e" in a unique key.
CONFUSED = {
    "sqlite": [],
    "sqlite-ci": ["E"],
    "postgres": [],
    "utf8mb4": ["e "],
    "utf8mb4-ci": TWINS,
    "latin1": ["e "],
    "latin1-ci": TWINS,
}


@pytest.fixture(scope="module", params=CONFUSED)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def store(kind, request, layout, tmp_path_factory):
    if kind.startswith("sqlite"):
        made = new_sqlite_store(tmp_path_factory.mktemp("store"), layout)
    else:
        made = request.getfixturevalue(kind if kind == "postgres" else "mariadb").new_store(layout)
    if kind.startswith("latin1"):
        as_hive_leaves_it(made)
    return ignoring_case(made) if kind.endswith("-ci") else made


@pytest.fixture(scope="module")
def node(store, tmp_path_factory):
    settings = {"notifications.write": "true", "lock.hold": "5ms", "log.level": "debug"}
    with Icelatch(store.url, tmp_path_factory.mktemp("warehouse"), settings) as started:
        yield started


@pytest.fixture
def table(client, db):
    """A table with the one partition p=e."""
    stored = client.created(hive_table(db, partitionKeys=columns("p string")))
    client.add_partition(partition(stored, "e"))
    return stored


def values_in(client, db, name="t"):
    return [each.values[0] for each in client.get_partitions(db, name, -1)]


def filtered(client, db, text):
    return [each.values[0] for each in client.get_partitions_by_filter(db, "t", text, -1)]


def folders_in(node, db):
    return sorted(path for path in (node.warehouse / f"{db}.db").rglob("*"))


def assert_clash(column, first, second, call, *arguments):
    message = refusal(MetaException, call, *arguments)
    assert f"{column} cannot hold both" in message
    assert f"'{first}'" in message
    assert f"'{second}'" in message


def assert_kept_apart(kind, twin, column, call, *arguments, prefix=""):
    """Make a call that stores the twin beside "e". Says whether the store can hold both."""
    if twin in CONFUSED[kind]:
        assert_clash(column, prefix + "e", prefix + twin, call, *arguments)
        return False
    call(*arguments)
    return True


def statistics(db, name, column="id", engine=None):
    data = ttypes.ColumnStatisticsData(longStats=ttypes.LongColumnStatsData(1, 9, 0, 5))
    description = ttypes.ColumnStatisticsDesc(name is None, db, "t", name)
    objects = [ttypes.ColumnStatisticsObj(column, "bigint", data)]
    return ttypes.ColumnStatistics(description, objects, engine=engine)


def grant(target, principal="e", kind=USER):
    information = ttypes.PrivilegeGrantInfo("SELECT", 0, "ann", USER, True)
    entry = ttypes.HiveObjectPrivilege(target, principal, kind, information, "SQL")
    return ttypes.PrivilegeBag([entry])


@pytest.mark.parametrize("twin", TWINS)
def test_no_call_takes_one_partition_for_another(node, client, db, table, twin):
    name = f"p={twin}"
    client.create_table(hive_table(db, "other", partitionKeys=table.partitionKeys))
    data = node.warehouse / f"{db}.db/t/p=e/data"
    data.write_text("rows")
    client.update_partition_column_statistics(statistics(db, "p=e"))
    before = client.get_partition(db, "t", ["e"])
    by_name = ttypes.DropPartitionsRequest(db, "t", ttypes.RequestPartsSpec([name]), True, False)
    target = HiveObjectRef(HiveObjectType.PARTITION, db, "t", [twin])

    for exception, call, *arguments in [
        (NoSuchObjectException, client.get_partition, db, "t", [twin]),
        (NoSuchObjectException, client.get_partition_by_name, db, "t", name),
        (NoSuchObjectException, client.drop_partition, db, "t", [twin], True),
        (NoSuchObjectException, client.drop_partition_by_name, db, "t", name, True),
        (NoSuchObjectException, client.drop_partitions_req, by_name),
        (InvalidOperationException, client.alter_partition, db, "t", partition(table, twin)),
        (
            InvalidOperationException,
            client.rename_partition,
            db,
            "t",
            [twin],
            partition(table, "z"),
        ),
        (MetaException, client.exchange_partition, {"p": twin}, db, "t", db, "other"),
        (NoSuchObjectException, client.update_partition_column_statistics, statistics(db, name)),
        (NoSuchObjectException, client.get_partition_column_statistics, db, "t", name, "id"),
        (
            NoSuchObjectException,
            client.delete_partition_column_statistics,
            db,
            "t",
            name,
            "id",
            "hive",
        ),
        (MetaException, client.grant_privileges, grant(target)),
    ]:
        refusal(exception, call, *arguments)
    client.truncate_table(db, "t", [name])
    assert client.get_partitions_by_names(db, "t", [name]) == []
    assert client.get_partition_names_ps(db, "t", [twin], -1) == []
    assert client.get_partitions(db, "t", -1) == [before]
    assert data.read_text() == "rows"


@pytest.mark.parametrize("twin", TWINS)
@pytest.mark.parametrize("way", ["add", "if-not-exists", "batch", "append", "rename", "exchange"])
def test_a_partition_is_stored_beside_its_twin_or_refused(kind, node, client, db, table, twin, way):
    other = client.created(hive_table(db, "other", partitionKeys=table.partitionKeys))
    client.add_partition(partition(other, twin))
    client.add_partition(partition(table, "z"))
    new = partition(table, twin)
    call, *arguments = {
        "add": (client.add_partition, new),
        "if-not-exists": (
            client.add_partitions_req,
            ttypes.AddPartitionsRequest(db, "t", [new], True),
        ),
        "batch": (client.add_partitions, [partition(table, "a"), new, partition(table, "b")]),
        "append": (client.append_partition, db, "t", [twin]),
        "rename": (client.rename_partition, db, "t", ["z"], new),
        "exchange": (client.exchange_partition, {"p": twin}, db, "other", db, "t"),
    }[way]
    folders, attempts = folders_in(node, db), node.log.count(" again: ")
    if assert_kept_apart(kind, twin, "PARTITIONS.PART_NAME", call, *arguments, prefix="p="):
        assert {"e", twin} <= set(values_in(client, db))
    else:
        assert (values_in(client, db), values_in(client, db, "other")) == (["e", "z"], [twin])
        assert folders_in(node, db) == folders
        assert node.log.count(" again: ") == attempts


def test_twins_in_one_long_batch(kind, client, db):
    stored = client.created(changed(external_table(db), partitionKeys=columns("p string")))
    batch = [partition(stored, value) for value in ["e", *map(str, range(300)), "e ", "z"]]
    column = "PARTITIONS.PART_NAME"
    added = assert_kept_apart(kind, "e ", column, client.add_partitions, batch, prefix="p=")
    assert len(values_in(client, db)) == (len(batch) if added else 0)


@pytest.mark.parametrize("twin", TWINS)
def test_a_partition_can_take_its_twins_name(client, db, table, twin):
    client.rename_partition(db, "t", ["e"], partition(table, twin))
    assert values_in(client, db) == filtered(client, db, f"p = '{twin}'") == [twin]


def test_names_that_differ_past_the_end_of_a_key(kind, client, db):
    stored = client.created(
        changed(
            external_table(db, location="gs://b/t"),
            partitionKeys=columns("p string", "q string", "r string"),
        )
    )
    first, second = (partition(stored, "a" * 253, "b" * 253, "c" * 252 + end) for end in "12")
    client.add_partition(first)
    refusal(NoSuchObjectException, client.drop_partition, db, "t", second.values, False)
    if kind.startswith("utf8mb4"):
        assert "first 766 characters" in refusal(MetaException, client.add_partition, second)
    else:
        client.add_partition(second)
    assert client.get_partition(db, "t", first.values).values == first.values


def test_filters_compare_code_points(client, db):
    values = ["E", "e", "e\t", "e ", "e  ", "f", "é", "€"]
    stored = client.created(hive_table(db, partitionKeys=columns("p string", "n int")))
    client.add_partitions([partition(stored, value, str(n)) for n, value in enumerate(values)])
    signs = {"=": "eq", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
    for value in [*values, "É", "中"]:
        tests = {f"{sign} '{value}'": getattr(operator, name) for sign, name in signs.items()}
        tests |= {f"IN ('{value}', 'z')": operator.eq, f"NOT IN ('{value}')": operator.ne}
        tests |= {f"LIKE '{value}'": operator.eq, f"LIKE '{value}.*'": str.startswith}
        tests |= {f"BETWEEN '{value}' AND '{value}'": operator.eq}
        for text, passes in tests.items():
            expected = [each for each in values if passes(each, value)]
            assert sorted(filtered(client, db, f"p {text}")) == expected, text
    assert sorted(filtered(client, db, "p LIKE '.'")) == ["E", "e", "f", "é", "€"]


def test_a_filter_ignores_the_padding_of_a_char(client, db):
    stored = client.created(hive_table(db, partitionKeys=columns("p char(3)")))
    client.add_partition(partition(stored, "e  "))
    found = [filtered(client, db, f"p = '{value}'") for value in ["e", "e ", "E", "é"]]
    assert found == [["e  "], ["e  "], [], []]


@pytest.mark.parametrize("twin", TWINS)
def test_filters_on_tables(client, db, twin):
    client.create_table(hive_table(db, "e", parameters={"e": "e"}, owner="e"))

    def names(text):
        return client.get_table_names_by_filter(db, f"hive_filter_field_{text}", -1)

    for key in ["owner__", "params__e"]:
        assert (names(f"{key} = 'e'"), names(f"{key} <> '{twin}'")) == (["e"], ["e"])
        assert names(f"{key} = '{twin}'") == names(f"{key} LIKE '{twin}'") == []
    assert names("params__E = 'e'") == names("tableName__ = 'é'") == []
    assert names("tableName__ = 'E'") == ["e"]
    other_type = f"MANAGED_TABL{twin.swapcase()}"
    assert client.get_tables_by_type(db, "*", other_type) == []
    assert client.get_table_meta(db, "*", [other_type]) == []


def test_names_are_trimmed_and_folded_but_keep_their_accents(client, new_db):
    db = new_db(client, "e")
    accented = db[:-1] + "é"
    stored = client.created(hive_table(db, "e"))
    client.create_function(ttypes.Function("e", db, "F", "ann", 1, 0, 1, []))
    assert client.get_table(f"{db.upper()} ", " E ") == stored
    assert client.get_function(db, "E ").functionName == "e"

    for call, *arguments in [
        (client.get_database, accented),
        (client.get_database, f"@hivé#{db}"),
        (client.drop_database, accented, True, True),
        (client.get_table, accented, "e"),
        (client.get_table, db, "é"),
        (client.drop_table, db, "é", True),
        (client.get_function, db, "é"),
        (client.drop_function, db, "é"),
        (client.get_catalog, ttypes.GetCatalogRequest("hivé")),
    ]:
        refusal(NoSuchObjectException, call, *arguments)
    refusal(InvalidOperationException, client.alter_table, db, "é", changed(stored, owner="eve"))
    refusal(
        InvalidObjectException,
        client.create_database,
        ttypes.Database(db + "2", catalogName="hivé"),
    )
    assert client.get_table_objects_by_name(db, ["é"]) == []
    assert client.get_all_tables(accented) == client.get_databases("@hivé#") == []
    assert client.get_table_objects_by_name(db, ["E "]) == [stored]


@pytest.mark.parametrize("twin", TWINS)
def test_parameter_keys(kind, client, db, table, twin):
    both = {"e": "1", twin: "2"}
    stored = client.altered(changed(table, {"e": "0"}))
    with_serde = changed(stored)
    with_serde.sd.serdeInfo.parameters = both
    database, held = client.get_database(db), client.get_partition(db, "t", ["e"])
    for owner, call, *arguments in [
        ("TABLE", client.create_table, hive_table(db, "new", parameters=both)),
        ("SERDE", client.alter_table, db, "t", with_serde),
        ("TABLE", client.alter_table, db, "t", changed(stored, both)),
        ("DATABASE", client.alter_database, db, changed(database, both)),
        ("PARTITION", client.alter_partition, db, "t", changed(held, both)),
    ]:
        kept = assert_kept_apart(kind, twin, f"{owner}_PARAMS.PARAM_KEY", call, *arguments)
    assert client.reread(table).parameters == stored.parameters | (both if kept else {})
    swapped = changed(stored, {"e": None, twin: "3"})
    assert client.altered(swapped).parameters == swapped.parameters


@pytest.mark.parametrize("twin", TWINS)
def test_an_expected_value_is_exact(client, db, twin):
    stored = client.created(changed(iceberg_table(db), {"e": "e"}))
    for expected in [("e", twin), (twin, "e")]:
        refusal(MetaException, send_alter, client, "req", commit_of(stored, 1), expected=expected)
    assert client.reread(stored) == stored


def test_a_key_that_only_resembles_one_of_hives(client, store, db):
    parameters = {"table_type": "ICEBERG", "metadata_location ": pointer(0), "comment ": "no"}
    client.create_table(external_table(db, parameters=parameters))
    assert client.get_table_meta(db, "*", [])[0].comments is None
    lock_id = client.acquire(lock_on(db))
    assert store.sql("SELECT 1 FROM ICELATCH_COMMIT_LOCKS WHERE LOCK_ID = ?", lock_id) == []


def test_columns_and_their_statistics(kind, client, db):
    wanted = hive_table(db)
    wanted.sd.cols = columns("e bigint", "é bigint")
    if not assert_kept_apart(kind, "é", "COLUMNS_V2.COLUMN_NAME", client.create_table, wanted):
        client.create_table(changed(wanted, sd=changed(wanted.sd, cols=columns("e bigint"))))
    client.update_table_column_statistics(statistics(db, None, "e"))
    refusal(NoSuchObjectException, client.delete_table_column_statistics, db, "t", "é", "hive")
    refusal(NoSuchObjectException, client.get_table_column_statistics, db, "t", "é")
    assert client.get_table_column_statistics(db, "t", "E ").statsObj[0].colName == "e"
    target = HiveObjectRef(HiveObjectType.COLUMN, db, "t", None, "e")
    client.grant_privileges(grant(target))
    assert client.list_privileges("e", USER, changed(target, columnName="é")) == []


@pytest.mark.parametrize("twin", TWINS)
def test_engines(client, db, table, layout, twin):
    client.update_table_column_statistics(statistics(db, None, engine="e"))
    request = ttypes.TableStatsRequest(db, "t", ["id"], engine=twin)
    # Earlier layouts keep one set for all engines.
    assert len(client.get_table_statistics_req(request).tableStats) == (layout < "4")
    client.update_table_column_statistics(statistics(db, None, engine=twin))
    assert len(client.get_table_statistics_req(changed(request, engine="e")).tableStats) == 1


def test_constraints(kind, client, db, table, layout):
    if layout == "2.3":
        pytest.skip("this layout has no unique constraints")

    def add(name):
        key = ttypes.SQLUniqueConstraint("hive", db, "t", "id", 1, db + name, True, False, True)
        client.add_unique_constraint(ttypes.AddUniqueConstraintRequest([key]))

    add("e")
    # This column is caseless in every layout, and most such collations ignore accents too.
    if kind in ("sqlite", "sqlite-ci", "latin1", "postgres"):
        add("é")
        client.drop_constraint(ttypes.DropConstraintRequest(db, "t", db + "é"))
    else:
        assert_clash("KEY_CONSTRAINTS.CONSTRAINT_NAME", db + "e", db + "é", add, "é")
    found = client.get_unique_constraints(ttypes.UniqueConstraintsRequest("hive", db, "t"))
    assert [each.uk_name for each in found.uniqueConstraints] == [db + "e"]


@pytest.mark.parametrize("twin", TWINS)
def test_roles(kind, client, db, twin):
    role, other = db + "e", db + twin
    client.create_role(ttypes.Role(role))
    client.grant_role(role, role, USER, "ann", USER, True)
    client.drop_role(other)
    client.revoke_role(role, other, USER)
    refusal(MetaException, client.grant_role, other, "bob", USER, "ann", USER, True)
    assert [each.roleName for each in client.list_roles(other, USER)] == ["public"]
    assert [each.roleName for each in client.list_roles(role, USER)] == [role, "public"]
    assert_kept_apart(
        kind, twin, "ROLES.ROLE_NAME", client.create_role, ttypes.Role(other), prefix=db
    )
    membership = (role, other, USER, "ann", USER, True)
    assert_kept_apart(
        kind, twin, "ROLE_MAP.PRINCIPAL_NAME", client.grant_role, *membership, prefix=db
    )


def test_the_built_in_roles_cannot_be_dropped_under_another_spelling(client):
    for name in ["admin ", "ADMIN", "públic"]:
        client.drop_role(name)
    assert {"admin", "public"} <= set(client.get_role_names())


@pytest.mark.parametrize("twin", TWINS)
def test_principals(kind, client, db, twin):
    target = HiveObjectRef(HiveObjectType.DATABASE, db)
    client.grant_privileges(grant(target))
    assert client.list_privileges(twin, USER, target) == []
    refusal(MetaException, client.revoke_privileges, grant(target, twin))
    column = "DB_PRIVS.PRINCIPAL_NAME"
    kept = assert_kept_apart(kind, twin, column, client.grant_privileges, grant(target, twin))
    holders = [each.principalName for each in client.list_privileges(None, None, target)]
    assert holders == ["e", twin][: 1 + kept]


def test_locks_on_partitions(client, db):
    _, spaced = (client.acquire(lock_on(db, partition=name)) for name in ("p=x", "p=x "))
    shown = client.show_locks(ttypes.ShowLocksRequest(db, "t", "P=x ")).locks
    assert [each.lockid for each in shown] == [spaced]


def test_locks(node, client, db):
    plain, _ = (client.acquire(lock_on(db, name)) for name in "eé")
    assert [each.lockid for each in client.locks(db, "E")] == [plain]
    result = run_icelatch("unlock", "--table", f"{db}.é", "--force", "--server", node.uri)
    assert result.returncode == 0, result.stderr
    assert client.lock_ids(db) == [plain]


def test_events(client, new_db):
    db = new_db(client, "e")
    client.create_table(hive_table(db, "e"))

    def count(name=db, **fields):
        request = ttypes.NotificationEventRequest(0, dbName=name, **fields)
        return len(client.get_next_notification(request).events)

    assert (count(), count(db.upper()), count(db[:-1] + "é")) == (2, 2, 0)
    assert [count(tableNames=[name]) for name in "eEé"] == [1, 1, 0]
    assert [count(eventTypeSkipList=[f"CREATE_TABL{end}"]) for end in "EÉ"] == [1, 2]


@pytest.mark.parametrize("seed", range(3))
def test_random_calls_agree_with_a_model(kind, client, db, seed):
    chance = random.Random(seed)
    stored = client.created(hive_table(db, partitionKeys=columns("p string")))
    spellings = [letter + end for letter in "eEéf" for end in ["", " ", "  "]]
    model = {}

    def key_of(value):
        """What the store's unique key sees."""
        value = value.rstrip() if "e " in CONFUSED[kind] else value
        return "".join("e" if each in CONFUSED[kind] else each for each in value)

    def store_as(value, source, exists, call, *arguments):
        rivals = [each for each in model if each != source and key_of(each) == key_of(value)]
        if value in model:
            refusal(exists, call, *arguments)
        elif rivals:
            assert_clash("PARTITIONS.PART_NAME", f"p={rivals[0]}", f"p={value}", call, *arguments)
        else:
            call(*arguments)
            model.pop(source, None)
            model[value] = arguments[-1].parameters["mark"]

    for step in range(120):
        value, other = chance.choices(spellings, k=2)
        new = partition(stored, value)
        new.parameters = {"mark": str(step)}
        action = chance.choice(["add", "add", "drop", "alter", "rename"])
        if action == "add":
            store_as(value, None, AlreadyExistsException, client.add_partition, new)
        elif action == "rename" and other in model:
            store_as(
                value,
                other,
                InvalidOperationException,
                client.rename_partition,
                db,
                "t",
                [other],
                new,
            )
        elif action == "rename":
            refusal(InvalidOperationException, client.rename_partition, db, "t", [other], new)
        elif value not in model:
            refusal(NoSuchObjectException, client.drop_partition, db, "t", [value], True)
            refusal(InvalidOperationException, client.alter_partition, db, "t", new)
        elif action == "drop":
            client.drop_partition(db, "t", [value], True)
            del model[value]
        else:
            client.alter_partition(db, "t", new)
            model[value] = str(step)
        found = client.get_partitions(db, "t", -1)
        assert {each.values[0]: each.parameters["mark"] for each in found} == model, step
        assert filtered(client, db, f"p > '{other}'") == sorted(v for v in model if v > other)


def test_lookups_by_name_still_use_their_indexes(cleanup, start_node, connect, layout):
    # The counters are the whole server's, so no other node may be at work on it.
    store = cleanup.enter_context(MariaDb("--innodb-flush-log-at-trx-commit=2")).new_store(layout)
    client = connect(start_node(store.url))
    keys = columns("p string")
    for number in range(200):
        stored = client.created(changed(iceberg_table("default", f"t{number}"), partitionKeys=keys))
    client.add_partitions([partition(stored, str(number)) for number in range(200)])
    store.sql("ANALYZE TABLE TBLS, PARTITIONS, TABLE_PARAMS, ICELATCH_HISTORY")

    def rows_read():
        counters = store.sql("SHOW GLOBAL STATUS LIKE 'Handler_read%next'")
        return sum(int(count) for _, count in counters)

    # MySQL counts the rows of its list of counters too.
    first = rows_read()
    own_rows = rows_read() - first
    for call, *arguments in [
        (client.get_table, "default", "t7"),
        (client.get_table_objects_by_name, "default", ["t7", "t8"]),
        (client.get_partition, "default", "t199", ["7"]),
        (client.get_partitions_by_names, "default", "t199", ["p=7", "p=8"]),
        (client.alter_table, "default", "t199", commit_of(stored, 1)),
    ]:
        before = rows_read()
        call(*arguments)
        assert rows_read() - before - own_rows < 150, call

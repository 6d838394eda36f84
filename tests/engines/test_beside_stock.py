"""Each stock release and two icelatch nodes, on one database made by `icelatch schema init`."""

import contextlib
import functools
import itertools
import time
from types import SimpleNamespace

import pytest
from hive_metastore import ThriftHiveMetastore
from hive_metastore import ttypes as hive
from pyiceberg.catalog.rest import RestCatalog
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

from metastore import ttypes
from support import rows
from support.appenders import assert_no_row_is_lost
from support.client import PATIENCE, Client, LockState, component, lock_of, lock_on, race, refusal
from support.icelatch import Icelatch
from support.process import wait_until
from support.rest import REST, rest_uri
from support.stock_hms import StockHms
from support.tools import HIVE_LAYOUTS

NUMBERS = itertools.count(1)
TIMES = ("createTime", "transient_lastDdlTime")

# icelatch sends these for newer clients. The release's own structs have no such fields.
UNKNOWN_FIELDS = {
    "2.3.10": {"id", "type", "catName", "catalogName"},
    "3.1.3": {"id", "type"},
    "4.0.1": set(),
}

# Hive 4's transformer would make managed tables external. icelatch has none (docs/migration.md).
NO_TRANSFORMER = {"metastore.metadata.transformer.class": " "}


@contextlib.contextmanager
def connect(server):
    """A client with all of Hive's calls."""
    socket = TSocket("127.0.0.1", server.port)
    socket.setTimeout(4 * PATIENCE * 1000)
    with contextlib.closing(TBufferedTransport(socket)) as transport:
        transport.open()
        yield ThriftHiveMetastore.Client(TBinaryProtocol(transport))


@pytest.fixture(scope="module", params=HIVE_LAYOUTS)
def site(request, sql_server, tmp_path_factory):
    """The servers, and clients: `node` has no upstream, and `front` has `stock` as its upstream."""
    version, warehouse = request.param, tmp_path_factory.mktemp("warehouse")
    store = sql_server.new_store(HIVE_LAYOUTS[version])
    with (
        StockHms(version, store, warehouse, NO_TRANSFORMER) as hms,
        Icelatch(store.url, warehouse, REST) as first,
        Icelatch(store.url, warehouse, arguments=["--upstream", hms.uri]) as second,
        connect(hms) as stock,
        connect(first) as node,
        connect(second) as front,
    ):
        clients = {"stock": stock, "node": node, "front": front}
        servers = [hms, first, second]
        yield SimpleNamespace(
            version=version, store=store, warehouse=warehouse, servers=servers, **clients
        )


@pytest.fixture
def db(site):
    database = new_database(site, f"db{next(NUMBERS)}")
    site.stock.create_database(database)
    return database.name


def new_database(site, name):
    owner = {"ownerName": "alice", "ownerType": hive.PrincipalType.USER}
    location = f"file:{site.warehouse}/{name}.db"
    return hive.Database(name, "sales", location, {"team": "data"}, **owner)


def new_table(db, name, partitioned=False, external=True, parameters=None):
    package = "org.apache.hadoop.hive.ql.io.orc"
    storage = hive.StorageDescriptor(
        cols=[hive.FieldSchema("id", "bigint", "the key"), hive.FieldSchema("name", "string")],
        inputFormat=f"{package}.OrcInputFormat",
        outputFormat=f"{package}.OrcOutputFormat",
        compressed=False,
        numBuckets=4,
        serdeInfo=hive.SerDeInfo(None, f"{package}.OrcSerde", {"serialization.format": "1"}),
        bucketCols=["id"],
        sortCols=[hive.Order("id", 1)],
        parameters={"tier": "hot"},
        skewedInfo=hive.SkewedInfo([], [], {}),
    )
    return hive.Table(
        name,
        db,
        owner="alice",
        sd=storage,
        partitionKeys=[hive.FieldSchema("day", "string")] if partitioned else [],
        parameters=({"EXTERNAL": "TRUE"} if external else {}) | (parameters or {}),
        tableType="EXTERNAL_TABLE" if external else "MANAGED_TABLE",
    )


def flat(value, path=""):
    """Every field under its dotted path, so that pytest names the ones that differ."""
    if hasattr(value, "thrift_spec"):
        value = vars(value)
    elif isinstance(value, list):
        value = dict(enumerate(value)) or value
    if not (value and isinstance(value, dict)):
        return {path[1:]: value}
    return {p: v for key, item in value.items() for p, v in flat(item, f"{path}.{key}").items()}


def agreed(site, read):
    """Read an object from both servers, which must return the same, and give its fields."""
    from_stock, from_node = (flat(read(client)) for client in (site.stock, site.node))
    for name in UNKNOWN_FIELDS[site.version] & from_stock.keys():
        assert from_stock.pop(name) is None
        del from_node[name]
    assert from_node == from_stock
    return from_stock


def anonymous(fields, name):
    """The fields, less what tells two objects apart that were made alike."""
    result = {}
    for path, value in fields.items():
        if value and path.endswith(TIMES):
            assert int(value) == pytest.approx(time.time(), abs=120)
            value = "now"
        result[path] = value.replace(name, "NAME") if isinstance(value, str) else value
    return result | {"id": None}


def read_table(client, db, name):
    capabilities = hive.ClientCapabilities([hive.ClientCapability.INSERT_ONLY_TABLES])
    return client.get_table_req(hive.GetTableRequest(db, name, capabilities)).table


def test_databases_in_turn(site):
    def life(name, one, other):
        def seen():
            return anonymous(agreed(site, lambda client: client.get_database(name)), name)

        one.create_database(new_database(site, name))
        created = seen()
        database = other.get_database(name)
        database.parameters, database.ownerName = {"cost": "low"}, "bob"
        other.alter_database(name, database)
        altered = seen()
        assert (altered["parameters.cost"], altered["ownerName"]) == ("low", "bob")
        one.drop_database(name, True, False)
        with pytest.raises(hive.NoSuchObjectException):
            other.get_database(name)
        return {"created": created, "altered": altered}

    by_stock = life("by_stock", site.stock, site.node)
    assert flat(life("by_node", site.node, site.stock)) == flat(by_stock)


@pytest.mark.parametrize(
    "shape",
    [{}, {"external": False}, {"partitioned": True}],
    ids=["external", "managed", "partitioned"],
)
def test_tables_in_turn(shape, site, db):
    def life(name, one, other):
        def seen(current):
            return anonymous(agreed(site, lambda client: read_table(client, db, current)), name)

        one.create_table(new_table(db, name, **shape))
        stages = {"created": seen(name)}

        table = read_table(other, db, name)
        table.sd.cols.append(hive.FieldSchema("born", "date", "added"))
        table.parameters["comment"] = "altered"
        other.alter_table(db, name, table)
        stages["altered"] = seen(name)
        assert stages["altered"]["sd.cols.2.name"] == "born"

        table = read_table(one, db, name)
        table.tableName = f"{name}_renamed"
        one.alter_table(db, name, table)
        stages["renamed"] = seen(table.tableName)

        other.drop_table(db, table.tableName, True)
        assert one.get_all_tables(db) == other.get_all_tables(db) == []
        return stages

    by_stock = life("by_stock", site.stock, site.node)
    assert flat(life("by_node", site.node, site.stock)) == flat(by_stock)


def test_ids_never_collide(site, db):
    each = 12  # More than two of the blocks in which a stock server reserves ids.

    def create(server):
        with connect(server) as client:
            for number in range(each):
                name = f"t{server.port}_{number}"
                table = new_table(db, name, parameters={"mine": name})
                table.sd.cols[0].comment = table.sd.serdeInfo.name = name
                client.create_table(table)

    assert race([functools.partial(create, server) for server in site.servers]) == [None] * 3
    ids = site.store.sql(
        "SELECT TBL_ID, SD_ID, CD_ID, SERDE_ID FROM TBLS JOIN SDS USING (SD_ID)"
        " JOIN DBS USING (DB_ID) WHERE NAME = ?",
        db,
    )
    assert [len(set(column)) for column in zip(*ids, strict=True)] == [3 * each] * 4
    for name in site.stock.get_all_tables(db):
        table = read_table(site.stock, db, name)
        assert table.parameters["mine"] == table.sd.cols[0].comment == name
        assert table.sd.serdeInfo.name == name


def grant(client, kind, db, partition=None, column=None):
    user = hive.PrincipalType.USER
    target = hive.HiveObjectRef(kind, db, "t", partition, column)
    what = hive.PrivilegeGrantInfo("SELECT", 0, "alice", user, False)
    privilege = hive.HiveObjectPrivilege(target, "bob", user, what, "test")
    assert client.grant_privileges(hive.PrivilegeBag([privilege]))


def statistics(db, partition=None):
    data = hive.ColumnStatisticsData(longStats=hive.LongColumnStatsData(1, 9, 0, 9))
    about = hive.ColumnStatisticsDesc(partition is None, db, "t", partition, int(time.time()))
    column = hive.ColumnStatisticsObj("id", "bigint", data)
    return hive.ColumnStatistics(about, [column], engine="hive")


def test_a_drop_clears_what_only_stock_writes(site, db):
    stock, kinds = site.stock, hive.HiveObjectType
    # Sequences and Hive's own bookkeeping grow with use, and belong to no table.
    tables = set(site.store.table_names()) - {"SEQUENCE_TABLE", "AUX_TABLE"}
    tables = sorted(name for name in tables if not name.startswith("ICELATCH_"))
    before = rows.counts(site.store, tables)

    stock.create_table(new_table(db, "t", partitioned=True))
    for day in "mon", "tue":
        storage = read_table(stock, db, "t").sd
        storage.location += f"/day={day}"
        if day == "tue":  # This one cannot share the table's column descriptor.
            storage.cols.append(hive.FieldSchema("extra", "int"))
        stock.add_partition(hive.Partition([day], db, "t", 0, 0, storage, {"loaded": "yes"}))
    grant(stock, kinds.TABLE, db)
    grant(stock, kinds.COLUMN, db, column="id")
    grant(stock, kinds.PARTITION, db, ["mon"])
    grant(stock, kinds.COLUMN, db, ["mon"], "id")
    stock.update_table_column_statistics(statistics(db))
    stock.update_partition_column_statistics(statistics(db, "day=mon"))
    key = hive.SQLPrimaryKey(db, "t", "id", 1, f"{db}_key", False, False, True, "hive")
    stock.add_primary_key(hive.AddPrimaryKeyRequest([key]))

    grown = {name for name, n in rows.counts(site.store, tables).items() if n > before[name]}
    assert grown >= {"PARTITIONS", "TAB_COL_STATS", "PART_COL_STATS", "KEY_CONSTRAINTS"}
    assert grown >= {"TBL_PRIVS", "TBL_COL_PRIVS", "PART_PRIVS", "PART_COL_PRIVS"}
    site.node.drop_table(db, "t", True)
    assert rows.counts(site.store, tables) == before
    assert stock.get_all_tables(db) == []


def test_writers_never_hold_one_lock_together(site, db):
    holders, company, lock_ids, rounds = set(), [], [], 8

    def write(server):
        with Client(server.port) as client:
            for _ in range(rounds):
                response = client.lock(lock_on(db, agent="Iceberg-writer"))
                lock_id = response.lockid
                if response.state != LockState.ACQUIRED:
                    wait_until(lambda i=lock_id: client.poll(i) == LockState.ACQUIRED, "the lock")
                holders.add(lock_id)
                time.sleep(0.02)
                company.append(len(holders))
                holders.remove(lock_id)
                lock_ids.append(lock_id)
                client.release(lock_id)

    writers = [functools.partial(write, server) for server in site.servers * 2]
    assert race(writers) == [None] * len(writers)
    assert company == [1] * rounds * len(writers)
    assert len(set(lock_ids)) == len(company)
    assert site.stock.show_locks(hive.ShowLocksRequest(db)).locks == []


def test_rest_writers_beside_a_stock_servers_lose_no_row(site, db):
    """A stock server's alter checks nothing, so only the lock keeps it from undoing a commit."""
    hms, node, _ = site.servers
    at_rest = functools.partial(RestCatalog, "rest", uri=rest_uri(node))
    assert_no_row_is_lost(at_rest, hms.uri, (db, "t"))
    assert site.stock.show_locks(hive.ShowLocksRequest(db)).locks == []


def test_a_hive_transaction_through_icelatch(site, db):
    stock, front = site.stock, site.front

    def transaction():
        return [txn for txn in stock.get_open_txns_info().open_txns if txn.id == txn_id]

    table = new_table(db, "t", external=False, parameters={"transactional": "true"})
    table.sd.sortCols = []  # Hive refuses a sorted ACID table.
    front.create_table(table)
    table = read_table(stock, db, "t")
    assert (table.tableType, table.parameters["transactional"]) == ("MANAGED_TABLE", "true")
    if site.version != "2.3.10":  # Only a stock server adds this.
        assert table.parameters["transactional_properties"] == "default"

    [txn_id] = front.open_txns(hive.OpenTxnRequest(1, "alice", "worker-1")).txn_ids
    assert [(txn.state, txn.user) for txn in transaction()] == [(hive.TxnState.OPEN, "alice")]
    if site.version != "2.3.10":
        front.allocate_table_write_ids(hive.AllocateTableWriteIdsRequest(db, "t", [txn_id]))

    kind, update = hive.LockType.SHARED_WRITE, hive.DataOperationType.UPDATE
    part = hive.LockComponent(kind, hive.LockLevel.TABLE, db, "t", None, update, True)
    response = front.lock(hive.LockRequest([part], txn_id, "alice", "worker-1"))
    assert response.state == LockState.ACQUIRED
    [lock] = stock.show_locks(hive.ShowLocksRequest(db)).locks
    assert (lock.lockid, lock.txnid, lock.type) == (response.lockid, txn_id, kind)
    assert front.check_lock(hive.CheckLockRequest(lock.lockid)).state == LockState.ACQUIRED

    earlier = rows.now() - rows.MINUTE
    site.store.sql("UPDATE TXNS SET TXN_LAST_HEARTBEAT = ? WHERE TXN_ID = ?", earlier, txn_id)
    front.heartbeat(hive.HeartbeatRequest(lock.lockid, txn_id))
    assert transaction()[0].lastHeartbeatTime > earlier

    with Client(site.servers[1].port) as writer:
        waiter = writer.enqueue(lock_on(db))
        front.commit_txn(hive.CommitTxnRequest(txn_id))
        assert writer.poll(waiter) == LockState.ACQUIRED
        writer.release(waiter)
    assert transaction() == []
    assert stock.show_locks(hive.ShowLocksRequest(db)).locks == []
    completed = "SELECT CTC_TXNID, CTC_TABLE FROM COMPLETED_TXN_COMPONENTS WHERE CTC_DATABASE = ?"
    assert site.store.sql(completed, db) == [(txn_id, "t")]


def test_a_lock_from_years_ago_no_longer_blocks(site, db):
    with Client(site.servers[0].port) as stock, Client(site.servers[1].port) as node:
        forgotten = stock.acquire(lock_on(db))
        rows.silence(site.store, forgotten, 3 * 365 * rows.DAY)
        lock_id = node.acquire(lock_on(db))
        assert stock.lock_ids(db) == [lock_id]
        node.release(lock_id)
        stock.release(stock.acquire(lock_on(db)))


def begin(client):
    return client.open_txns(ttypes.OpenTxnRequest(1, "hive", "worker-1")).txn_ids[0]


def unfinished(client, least):
    listed = client.get_open_txns_info().open_txns
    return {each.id: each.state for each in listed if each.id >= least}


def test_transactions_interleave(site, db):
    """Each server ends what the other began, and both see the same."""
    with Client(site.servers[0].port) as stock, Client(site.servers[1].port) as node:
        whole = component(db, operation=ttypes.DataOperationType.NO_TXN)
        whole.isTransactional = False
        first = begin(stock)
        for one, other in (node, stock), (stock, node):
            committed, aborted, waiting = begin(one), begin(other), begin(one)
            assert [aborted, waiting] == [committed + 1, committed + 2]
            holder = one.acquire(lock_of(whole, txnid=committed))
            waiter = other.enqueue(lock_of(whole, txnid=waiting))
            other.heartbeat(ttypes.HeartbeatRequest(holder, committed))
            other.commit_txn(ttypes.CommitTxnRequest(committed))
            one.abort_txn(ttypes.AbortTxnRequest(aborted))
            assert one.poll(waiter) == LockState.ACQUIRED
            refusal(ttypes.TxnAbortedException, other.commit_txn, ttypes.CommitTxnRequest(aborted))
            expected = {aborted: ttypes.TxnState.ABORTED, waiting: ttypes.TxnState.OPEN}
            assert unfinished(one, committed) == unfinished(other, committed) == expected
            other.abort_txn(ttypes.AbortTxnRequest(waiting))
            assert one.locks(db) == []
        node.commit_txn(ttypes.CommitTxnRequest(first))
        assert first not in unfinished(stock, first)


def test_racing_servers_give_out_ids_once(site, db):
    def open_some(server):
        with Client(server.port) as client:
            ids = [begin(client) for _ in range(15)]
            written = []
            if site.version != "2.3.10":
                request = ttypes.AllocateTableWriteIdsRequest(db, "t", ids)
                written = client.allocate_table_write_ids(request).txnToWriteIds
            for txn in ids:
                client.commit_txn(ttypes.CommitTxnRequest(txn))
            return ids, [each.writeId for each in written]

    results = race([functools.partial(open_some, server) for server in site.servers[:2] * 3])
    assert [each for each in results if isinstance(each, Exception)] == []
    assert len({txn for ids, _ in results for txn in ids}) == 90
    if site.version != "2.3.10":
        assert sorted(each for _, written in results for each in written) == list(range(1, 91))

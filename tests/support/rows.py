"""Looking behind a node, and acting as a stock server or as time would, through SQL."""

import itertools
import sqlite3
import time

from support import postgres
from support.process import wait_until

MINUTE = 60_000
HOUR = 60 * MINUTE
DAY = 24 * HOUR

# The ids of rows that tests insert, far above any that a node hands out.
spare_ids = itertools.count(1_000_000_000)


def now():
    return int(time.time() * 1000)


def values(store, statement, *arguments):
    """The first column of the result."""
    return [row[0] for row in store.sql(statement, *arguments)]


def insert(store, table, **row):
    names, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
    store.sql(f"INSERT INTO {table} ({names}) VALUES ({marks})", *row.values())


def counts(store, tables):
    selects = ", ".join(f"(SELECT COUNT(*) FROM {table})" for table in tables)
    return dict(zip(tables, store.sql(f"SELECT {selects}")[0], strict=True))


def table_ids(store, table):
    """The table's TBL_ID, SD_ID and CD_ID."""
    [ids] = store.sql(
        "SELECT T.TBL_ID, T.SD_ID, S.CD_ID FROM TBLS T JOIN DBS D ON D.DB_ID = T.DB_ID"
        " JOIN SDS S ON S.SD_ID = T.SD_ID WHERE D.NAME = ? AND T.TBL_NAME = ?",
        table.dbName,
        table.tableName,
    )
    return ids


def pointer_update(store, table, location):
    """The statement with which a stock server moves the pointer."""
    return (
        f"UPDATE TABLE_PARAMS SET PARAM_VALUE = '{location}'"
        f" WHERE TBL_ID = {table_ids(store, table)[0]} AND PARAM_KEY = 'metadata_location'"
    )


def history(store, db, fields="KIND, OLD_POINTER, NEW_POINTER"):
    return store.sql(f"SELECT {fields} FROM ICELATCH_HISTORY WHERE DB_NAME = ? ORDER BY ID", db)


def ended_locks(store, db, fields="LOCK_ID, CAUSE"):
    return store.sql(f"SELECT {fields} FROM ICELATCH_ENDED_LOCKS WHERE DB_NAME = ? ORDER BY ID", db)


def lock_rows(store, lock_id, fields="HL_LOCK_STATE"):
    statement = f"SELECT {fields} FROM HIVE_LOCKS WHERE HL_LOCK_EXT_ID = ? ORDER BY HL_LOCK_INT_ID"
    return store.sql(statement, lock_id)


def silence(store, lock_id, milliseconds):
    """Make it that long since the lock's last sign of life."""
    statement = "UPDATE HIVE_LOCKS SET HL_LAST_HEARTBEAT = ? WHERE HL_LOCK_EXT_ID = ?"
    store.sql(statement, now() - milliseconds, lock_id)


def stock_lock(store, db, table="t", kind="e", state="a", silent=0, txn=0):
    """Enqueue a lock as a stock server does, and return its id."""
    heartbeat = 0 if txn else now() - silent
    with Transaction(store) as transaction:
        transaction.sql("UPDATE NEXT_LOCK_ID SET NL_NEXT = NL_NEXT + 1")
        [(lock_id,)] = transaction.sql("SELECT NL_NEXT - 1 FROM NEXT_LOCK_ID")
        transaction.sql(
            "INSERT INTO HIVE_LOCKS (HL_LOCK_EXT_ID, HL_LOCK_INT_ID, HL_TXNID, HL_DB, HL_TABLE,"
            " HL_LOCK_STATE, HL_LOCK_TYPE, HL_LAST_HEARTBEAT, HL_USER, HL_HOST) VALUES"
            f" ({lock_id}, 1, {txn}, '{db}', '{table}', '{state}', '{kind}', {heartbeat},"
            " 'hive', 'stock')"
        )
    return lock_id


def hive_transaction(store, state="o"):
    """Open a Hive transaction as a stock server does, and return its id."""
    [txn_id] = values(store, "SELECT COALESCE(MAX(TXN_ID), 0) + 1 FROM TXNS")
    txn_id = max(txn_id, next(spare_ids))
    times = {"TXN_STARTED": now(), "TXN_LAST_HEARTBEAT": now()}
    insert(store, "TXNS", TXN_ID=txn_id, TXN_STATE=state, TXN_USER="hive", TXN_HOST="h", **times)
    return txn_id


def silence_transaction(store, txn_id, milliseconds):
    statement = "UPDATE TXNS SET TXN_LAST_HEARTBEAT = ? WHERE TXN_ID = ?"
    store.sql(statement, now() - milliseconds, txn_id)


def wait_for_janitor(store):
    """Return after one whole tick, which lies between the removals of two abandoned locks."""
    for _ in range(2):
        bait = stock_lock(store, "janitor_bait", silent=DAY)
        wait_until(lambda bait=bait: not lock_rows(store, bait), "the janitor")


def await_row_waits(store, least):
    """Return once so many transactions wait for rows in a database server."""
    wait_until(lambda: store.server.row_waits() >= least, "a wait for a row", interval=0.15)


class Transaction:
    """An SQL transaction that keeps its row locks until the `with` block ends."""

    def __init__(self, store):
        self.store = store
        if store.kind != "sqlite":
            self.connection = store.server.connect(store.name)
            self.sql("BEGIN")
        else:
            self.connection = sqlite3.connect(store.path, timeout=30, isolation_level=None)
            self.sql("BEGIN IMMEDIATE")

    def sql(self, statement):
        if self.store.kind == "postgres":
            return postgres.run(self.connection, statement)
        cursor = self.connection.cursor()
        cursor.execute(statement)
        return list(cursor.fetchall())

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        self.sql("ROLLBACK" if failure else "COMMIT")
        self.connection.close()


def add_partition_rows(store, count, folder):
    """The rows of so many partitions of no table, written quickly to a SQLite store."""
    numbers = f"WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {count})"
    for rows in (
        "SERDES (SERDE_ID, SLIB) SELECT i, 'org.apache.hadoop.hive.ql.io.orc.OrcSerde'",
        "SERDE_PARAMS SELECT i, 'serialization.format', '1'",
        "SDS (SD_ID, SERDE_ID, IS_COMPRESSED, IS_STOREDASSUBDIRECTORIES, NUM_BUCKETS, LOCATION)"
        f" SELECT i, i, 0, 0, -1, '{folder}/day=' || i",
        "PARTITIONS (PART_ID, SD_ID, CREATE_TIME, LAST_ACCESS_TIME, PART_NAME)"
        " SELECT i, i, 0, 0, 'day=' || i",
        "PARTITION_KEY_VALS SELECT i, i, 0",
        "PARTITION_PARAMS SELECT i, 'transient_lastDdlTime', i",
    ):
        store.sql(f"{numbers} INSERT INTO {rows} FROM n")

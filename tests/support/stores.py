"""The stores, behind one interface: a URL for icelatch, and SQL for looking behind it.

PostgreSQL's are in postgres.py.
"""

import contextlib
import getpass
import itertools
import os
import re
import shutil
import sqlite3
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import pymysql

from support.icelatch import run_icelatch
from support.process import end_process, free_port, wait_until

USER = "icelatch"
PASSWORD = "test-password"


def find_program(name):
    found = shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin")
    assert found, f"{name} is not installed; scripts/test installs it"
    return found


def new_server_folder():
    """ICELATCH_TEST_DATA may name a place in memory, for runs that measure no time."""
    return Path(tempfile.mkdtemp(prefix="icelatch-db-", dir=os.environ.get("ICELATCH_TEST_DATA")))


def takes_batches(store):
    has_blocks = "SELECT 1 WHERE VERSION() LIKE '10.%MariaDB%'"
    return store.kind == "postgres" or bool(store.sql(has_blocks))


class MariaDb:
    """A private server on loopback. ICELATCH_TEST_MYSQLD names MySQL's mysqld to use instead."""

    kind = scheme = "mysql"
    JDBC_DRIVER = "org.mariadb.jdbc.Driver"
    DENIED = "Access denied"
    HELD = "Lock wait timeout"

    def __init__(self, *options):
        self.mysqld = os.environ.get("ICELATCH_TEST_MYSQLD")
        self.folder = new_server_folder()
        self.port = free_port()
        self.options = options
        self.numbers = itertools.count(1)
        self.common = ["--no-defaults", f"--datadir={self.folder}/data"]
        self.common += [f"--user={getpass.getuser()}", f"--tmpdir={self.folder}"]
        self.install()
        self.start()
        self.sql(f"CREATE USER {USER}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'")
        self.sql(f"GRANT ALL ON *.* TO {USER}@'127.0.0.1'")

    def install(self):
        if self.mysqld:
            command = [self.mysqld, *self.common, "--initialize-insecure"]
        else:
            command = [find_program("mariadb-install-db"), *self.common, "--skip-test-db"]
            command += ["--auth-root-authentication-method=normal"]
        subprocess.run(command, check=True, capture_output=True)

    def start(self):
        command = [self.mysqld or find_program("mariadbd"), *self.common]
        command += ["--bind-address=127.0.0.1", f"--port={self.port}", "--skip-name-resolve"]
        command += [f"--socket={self.folder}/socket", "--max-connections=500", *self.options]
        command += ["--mysqlx=OFF", "--skip-log-bin"] if self.mysqld else []
        # MySQL 8.4 has no --skip-ssl, but offers no TLS if it may use no version of it.
        command += ["--tls-version="] if self.mysqld and "--loose-skip-ssl" in self.options else []
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        wait_until(self.answers, "the database to start", timeout=120, interval=0.05)

    def answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with contextlib.suppress(pymysql.OperationalError):
            return self.sql("SELECT 1")

    def connect(self, database=None):
        return pymysql.connect(
            unix_socket=str(self.folder / "socket"),
            user="root",
            database=database,
            charset="utf8mb4",
            autocommit=True,
            init_command="SET sql_mode = 'ANSI_QUOTES,STRICT_ALL_TABLES'",
        )

    def sql(self, statement, *values, database=None):
        """Run one statement as root, with ? for each value, and return its rows."""
        with self.connect(database) as connection, connection.cursor() as cursor:
            cursor.execute(statement.replace("%", "%%").replace("?", "%s"), values)
            return list(cursor.fetchall())

    def new_store(self, layout="4.0"):
        """A new database with Hive's tables, or an empty one if layout is None."""
        name = f"metastore{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name}")
        return initialised(MysqlStore(self, name), layout)

    def add_user(self, name, password):
        self.sql(f"CREATE USER '{name}'@'127.0.0.1' IDENTIFIED BY ?", password)

    def connected_users(self):
        return {name for (name,) in self.sql("SELECT USER FROM information_schema.PROCESSLIST")}

    def open_transactions(self):
        """InnoDB refreshes that view only once nobody has read it for 100 ms."""
        return len(self.sql("SELECT 1 FROM information_schema.INNODB_TRX"))

    def row_waits(self):
        """The same holds here."""
        waiting = "SELECT 1 FROM information_schema.INNODB_TRX WHERE trx_state = 'LOCK WAIT'"
        return len(self.sql(waiting))

    def table_waits(self):
        waiting = "SELECT 1 FROM information_schema.PROCESSLIST WHERE STATE LIKE '%metadata lock'"
        return len(self.sql(waiting))

    def statements_so_far(self):
        return int(self.sql("SHOW GLOBAL STATUS LIKE 'Questions'")[0][1])

    def settle(self):
        """Write out what a bulk load left dirty, so that it does not slow a measurement."""
        self.sql("SET GLOBAL innodb_max_dirty_pages_pct = 0")
        dirty = "SHOW GLOBAL STATUS LIKE 'Innodb_buffer_pool_pages_dirty'"
        wait_until(lambda: int(self.sql(dirty)[0][1]) < 50, "a quiet database", 300, 0.2)
        self.sql("SET GLOBAL innodb_max_dirty_pages_pct = DEFAULT")

    def stop(self):
        end_process(self.process)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_process(self.process)
        shutil.rmtree(self.folder)


class ServerStore:
    def __init__(self, server, name):
        self.server = server
        self.kind = server.kind
        self.name = name
        self.url = self.url_through(server.port)

    def url_through(self, port, account=f"{USER}:{PASSWORD}@"):
        return f"{self.server.scheme}://{account}127.0.0.1:{port}/{self.name}"

    def url_as(self, user, password):
        return self.url_through(self.server.port, f"{user}:{password}@")

    def new_user(self, name, privileges, password="secret"):
        """Returns the store's URL for that user."""
        self.server.add_user(name, password)
        self.grant(name, privileges)
        return self.url_as(name, password)

    def sql(self, statement, *values):
        return self.server.sql(statement, *values, database=self.name)


class MysqlStore(ServerStore):
    def jdbc_url(self):
        return f"jdbc:mysql://127.0.0.1:{self.server.port}/{self.name}"

    def stock_url(self):
        # Unless the driver calls itself MySQL, Hive gives up direct SQL for its slow path.
        return f"jdbc:mariadb://127.0.0.1:{self.server.port}/{self.name}?useMysqlMetadata=true"

    def table_names(self):
        return [name for (name,) in self.sql("SHOW TABLES")]

    def rows_read(self):
        """By table. It needs MariaDB's --userstat."""
        statement = "SELECT TABLE_NAME, ROWS_READ FROM information_schema.TABLE_STATISTICS"
        return Counter(dict(self.sql(f"{statement} WHERE TABLE_SCHEMA = DATABASE()")))

    def all_rows_read(self):
        return sum(int(row[1]) for row in self.sql("SHOW GLOBAL STATUS LIKE 'Handler_read%'"))

    def grant(self, user, privileges):
        self.sql(f"GRANT {privileges} ON {self.name}.* TO '{user}'@'127.0.0.1'")

    def table_lock(self, tables):
        return f"LOCK TABLES {' WRITE, '.join(tables)} WRITE"


class SqliteStore:
    kind = "sqlite"

    def __init__(self, path):
        self.path = path
        self.url = f"sqlite:{path}"

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.path, timeout=30)) as connection, connection:
            return connection.execute(statement, values).fetchall()


def new_sqlite_store(folder, layout="4.0"):
    return initialised(SqliteStore(Path(folder) / "metastore.db"), layout)


def initialised(store, layout):
    if layout:
        base = "4.0" if layout == "4.1" else layout
        result = run_icelatch("schema", "init", "--store", store.url, "--layout", base)
        assert result.returncode == 0, result.stderr
    if layout == "4.1":
        drop_names_from_statistics(store)
    return store


def drop_names_from_statistics(store):
    """What sets Hive 4.1's layout apart from 4.0's."""
    names = ["CAT_NAME", "DB_NAME", "TABLE_NAME"]
    for table, index, columns in (
        ("TAB_COL_STATS", "TAB_COL_STATS_IDX", names),
        ("PART_COL_STATS", "PCS_STATS_IDX", [*names, "PARTITION_NAME"]),
    ):
        store.sql(f"DROP INDEX {index}" + (f" ON {table}" if store.kind == "mysql" else ""))
        for column in columns:
            store.sql(f"ALTER TABLE {table} DROP COLUMN {column}")


def definitions_of(store):
    """Each table of a MysqlStore, with the statement that would create it."""
    return [store.sql(f"SHOW CREATE TABLE {name}")[0] for (name,) in store.sql("SHOW TABLES")]


def as_hive_leaves_it(store):
    """Turn a new MysqlStore into latin1, with none of icelatch's tables."""
    definitions = definitions_of(store)
    statements = []
    with store.server.connect(store.name) as connection, connection.cursor() as cursor:
        cursor.execute("SET foreign_key_checks = 0")
        for table, definition in definitions:
            cursor.execute(f"ALTER TABLE {table} RENAME old_{table}")
            if not table.startswith("ICELATCH_"):
                definition = re.sub(r'"\(\d+\)', '"', definition).replace("utf8mb4", "latin1")
                definition = re.sub(r'CONSTRAINT "', 'CONSTRAINT "latin1_', definition)
                statements += [definition, f"INSERT INTO {table} SELECT * FROM old_{table}"]
            statements.append(f"DROP TABLE old_{table}")
        cursor.execute("SET sql_mode = 'ANSI_QUOTES,NO_AUTO_VALUE_ON_ZERO'")
        for statement in statements:
            cursor.execute(statement)
    return store


def ignoring_case(store):
    """Make every text column of a new store ignore case, as some sites' do."""
    if store.kind == "sqlite":
        with contextlib.closing(sqlite3.connect(store.path)) as connection:
            script = "\n".join(connection.iterdump())
        Path(store.path).unlink()
        with contextlib.closing(sqlite3.connect(store.path)) as connection:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(re.sub(r"VARCHAR\(\d+\)", r"\g<0> COLLATE NOCASE", script))
        return store
    with store.server.connect(store.name) as connection, connection.cursor() as cursor:
        cursor.execute("SET foreign_key_checks = 0, sql_mode = 'ANSI_QUOTES,NO_AUTO_VALUE_ON_ZERO'")
        definitions = definitions_of(store)
        # All go first, since MySQL lets no foreign key join two collations.
        for table, _ in definitions:
            cursor.execute(f"CREATE TEMPORARY TABLE kept_{table} SELECT * FROM {table}")
            cursor.execute(f"DROP TABLE {table}")
        for table, definition in definitions:
            definition = definition.replace("utf8mb4_bin", "utf8mb4_general_ci")
            definition = re.sub("latin1_(bin|general_ci)", "latin1_swedish_ci", definition)
            cursor.execute(definition)
            cursor.execute(f"INSERT INTO {table} SELECT * FROM kept_{table}")
    return store

"""Private PostgreSQL servers and poolers on loopback, with the interface of stores.py."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import subprocess
import threading
from collections import Counter
from pathlib import Path

import psycopg2

from support.process import end_process, free_port, port_is_open, wait_until
from support.stores import (
    PASSWORD,
    USER,
    MariaDb,
    ServerStore,
    find_program,
    initialised,
    new_server_folder,
)

# These programs refuse to run as root.
OWNER = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
NO_DISK_WAITS = ("fsync=off", "full_page_writes=off")


def postgres_program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return found[-1] if found else find_program(name)


def new_folder():
    folder = new_server_folder()
    if OWNER:
        shutil.chown(folder, **OWNER)
    return folder


class Postgres:
    """Its databases sort by ICU's English. Each option is NAME=VALUE."""

    kind = "postgres"
    scheme = "postgresql"
    JDBC_DRIVER = "org.postgresql.Driver"
    DENIED = "password authentication failed"
    HELD = "lock timeout"

    def __init__(self, *options, standby_of=None):
        self.folder = new_folder()
        self.data = self.folder / "data"
        self.port = free_port()
        self.options = options
        self.numbers = itertools.count(1)
        self.templates = {}
        self.kept = threading.local()
        if standby_of:
            source = [f"--host={standby_of.folder}", f"--port={standby_of.port}"]
            self.install("pg_basebackup", *source, "--write-recovery-conf", "--checkpoint=fast")
        else:
            locale = ["--locale=C.UTF-8", "--locale-provider=icu", "--icu-locale=en-US"]
            self.install("initdb", *locale, "--auth-local=trust", "--auth-host=scram-sha-256")
        self.start()
        if not standby_of:
            self.sql(f"CREATE USER {USER} PASSWORD '{PASSWORD}'")

    def install(self, program, *arguments):
        command = [postgres_program(program), f"--pgdata={self.data}", "--username=postgres"]
        command += ["--no-sync", *arguments]
        subprocess.run(command, check=True, capture_output=True, cwd=self.folder, **OWNER)

    def start(self):
        options = ["listen_addresses=127.0.0.1", f"port={self.port}", "max_connections=300"]
        options += [f"unix_socket_directories={self.folder}", *self.options]
        # Memory in /dev/shm would outlive a server that is killed.
        options += ["dynamic_shared_memory_type=mmap"]
        command = [postgres_program("postgres"), "-D", self.data, *(f"--{x}" for x in options)]
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, **OWNER
            )
        wait_until(self.answers, "the database to start", timeout=120, interval=0.05)

    def answers(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()
        with contextlib.suppress(psycopg2.OperationalError):
            return self.sql("SELECT 1")

    def connect(self, database=None):
        connection = psycopg2.connect(
            host=self.folder, port=self.port, user="postgres", dbname=database or "postgres"
        )
        connection.autocommit = True
        connection.set_client_encoding("UTF8")
        return connection

    def sql(self, statement, *values, database=None):
        """Run one statement as the superuser, with ? for each value, and return its rows."""
        return run(self.kept_connection(database), statement, values)

    def kept_connection(self, database):
        """Each thread keeps its last, since a new backend costs far more than a statement."""
        if getattr(self.kept, "key", None) != (database, self.process.pid):
            self.kept.connection = self.connect(database)
            self.kept.key = database, self.process.pid
        return self.kept.connection

    def statements_so_far(self):
        """It needs shared_preload_libraries=pg_stat_statements."""
        self.sql("CREATE EXTENSION IF NOT EXISTS pg_stat_statements")
        return int(self.sql("SELECT COALESCE(SUM(calls), 0) FROM pg_stat_statements(false)")[0][0])

    def new_store(self, layout="4.0", options=""):
        """A new database with Hive's tables, or an empty one if layout is None."""
        if not layout or options:
            return initialised(self.new_database(options), layout)
        if layout not in self.templates:
            self.templates[layout] = initialised(self.new_database(""), layout).name
        return self.new_database(f"TEMPLATE {self.templates[layout]}")

    def new_database(self, options):
        name = f"metastore{next(self.numbers)}"
        self.sql(f"CREATE DATABASE {name} OWNER {USER} {options}")
        return PostgresStore(self, name)

    def add_user(self, name, password):
        self.sql(f'CREATE USER "{name}" PASSWORD ?', password)

    def connected_users(self):
        return {name for (name,) in self.sql("SELECT usename FROM pg_stat_activity")}

    def count_sessions(self, condition):
        others = "backend_type = 'client backend' AND pid <> pg_backend_pid()"
        return len(self.sql(f"SELECT 1 FROM pg_stat_activity WHERE {others} AND {condition}"))

    def open_transactions(self):
        return self.count_sessions("state LIKE 'idle in transaction%'")

    def row_waits(self):
        return self.count_sessions("wait_event_type = 'Lock'")

    table_waits = row_waits

    def settle(self):
        """Write out what a bulk load left dirty, so that it does not slow a measurement."""
        for (name,) in self.sql("SELECT datname FROM pg_database WHERE datname LIKE 'metastore%'"):
            self.sql("VACUUM ANALYZE", database=name)
        self.sql("CHECKPOINT")

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def kill(self):
        """End the server and each of its processes at once, as a power cut would."""
        parent = self.process.pid
        os.kill(parent, signal.SIGSTOP)
        children = Path(f"/proc/{parent}/task/{parent}/children").read_text().split()
        for child in children:
            with contextlib.suppress(ProcessLookupError):
                os.kill(int(child), signal.SIGKILL)
        wait_until(lambda: all(map(is_zombie, children)), "the backends to end")
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.send_signal(signal.SIGQUIT)
        end_process(self.process)
        shutil.rmtree(self.folder)


def is_zombie(process_id):
    with contextlib.suppress(OSError):
        return Path(f"/proc/{process_id}/stat").read_text().rpartition(") ")[2][0] == "Z"
    return True


def quote_names(cursor, statement):
    """Spell the statement's tables, indexes and columns as the database does."""
    words = set(re.findall(r"\b[A-Z][A-Z_0-9]+\b", statement))
    cursor.execute(
        "SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid"
        " WHERE relname = ANY (%s::name[]) AND pg_table_is_visible(pg_class.oid) AND attnum > 0",
        [[*words, *map(str.lower, words)]],
    )
    spellings = {name.upper(): name for row in cursor.fetchall() for name in row}

    def spell(match):
        name = match[0].strip('"')
        is_name = name in spellings and match[0] not in ("ORDER", "DESC")
        return f'"{spellings[name]}"' if is_name else match[0]

    return re.sub(r"""'[^']*'|"\w+"|\b\w+\b(?!\()""", spell, statement)


def run(connection, statement, values=()):
    # In quotes, a number may stand for a boolean too.
    values = [str(int(value)) if isinstance(value, int) else value for value in values]
    with connection.cursor() as cursor:
        statement = quote_names(cursor, statement)
        cursor.execute(
            statement.replace("%", "%%").replace("?", "%s") if values else statement, values or None
        )
        rows = cursor.fetchall() if cursor.description else []
    return [tuple(bytes(x) if isinstance(x, memoryview) else x for x in row) for row in rows]


def quiet_server(kind):
    """For a test that counts what the database does, where other nodes' upkeep must not show."""
    if kind == "mysql":
        return MariaDb("--innodb-flush-log-at-trx-commit=2", "--loose-skip-ssl", "--loose-userstat")
    return Postgres(*NO_DISK_WAITS, "shared_preload_libraries=pg_stat_statements")


class PostgresStore(ServerStore):
    def jdbc_url(self):
        return f"jdbc:postgresql://127.0.0.1:{self.server.port}/{self.name}"

    stock_url = jdbc_url

    def table_names(self):
        listing = "SELECT upper(tablename) FROM pg_tables WHERE schemaname = 'public'"
        return sorted(name for (name,) in self.sql(listing))

    def rows_read(self):
        """By table. A backend reports them when it ends, so the nodes' connections are ended."""
        self.sql(
            "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity"
            " WHERE application_name = 'icelatch' AND datname = current_database()"
        )
        in_indexes = "SELECT SUM(idx_tup_read) FROM pg_stat_user_indexes i WHERE i.relid = t.relid"
        found = self.sql(
            f"SELECT upper(relname), seq_tup_read + COALESCE(({in_indexes}), 0)"
            " FROM pg_stat_user_tables t"
        )
        return Counter({table: int(count) for table, count in found})

    def all_rows_read(self):
        return self.rows_read().total()

    def grant(self, user, privileges):
        names = [name.strip() for name in privileges.split(",")]
        if "CREATE" in names or "ALL" in names:
            self.sql(f'GRANT CREATE ON SCHEMA public TO "{user}"')
        if on_tables := ", ".join(name for name in names if name != "CREATE"):
            self.sql(f'GRANT {on_tables} ON ALL TABLES IN SCHEMA public TO "{user}"')

    def table_lock(self, tables):
        return f"LOCK TABLE {', '.join(tables)}"


class PgBouncer:
    """In transaction mode, in front of a server, with so many backends for each database."""

    def __init__(self, server, backends=20):
        self.folder = new_folder()
        self.port = free_port()
        (self.folder / "users").write_text(f'"{USER}" "{PASSWORD}"\n')
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={server.port}\n[pgbouncer]\n"
            f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            f"auth_type = md5\nauth_file = {self.folder}/users\npool_mode = transaction\n"
            f"default_pool_size = {backends}\nmax_client_conn = 1000\nserver_round_robin = 1\n"
        )
        command = [find_program("pgbouncer"), "--quiet", self.folder / "pgbouncer.ini"]
        self.process = subprocess.Popen(command, cwd=self.folder, **OWNER)
        wait_until(lambda: port_is_open(self.port), "the pooler to start")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        end_process(self.process)
        shutil.rmtree(self.folder)

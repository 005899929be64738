"""A separate database for each test, on the server that SIGNENROL_TEST_POSTGRES names."""

import os
from contextlib import contextmanager
from uuid import uuid4

from sqlalchemy import make_url
lazy import psycopg

SERVER_URL = os.environ.get("SIGNENROL_TEST_POSTGRES")
SKIP_REASON = "needs a server: export SIGNENROL_TEST_POSTGRES=$(.ci/postgres)"


def execute_admin_sql(statement):
    with psycopg.connect(SERVER_URL, autocommit=True) as connection:
        connection.execute(statement)


@contextmanager
def create_scratch_database():
    """Yield the URL of an empty database, and drop it afterwards."""
    name = f"test_{uuid4().hex}"
    execute_admin_sql(f"CREATE DATABASE {name}")
    try:
        yield make_url(SERVER_URL).set(database=name).render_as_string(hide_password=False)
    finally:
        execute_admin_sql(f"DROP DATABASE {name} WITH (FORCE)")


@contextmanager
def block_connections(url):
    """Terminate every connection to the scratch database `url`, and refuse new ones until exit."""
    name = make_url(url).database
    execute_admin_sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    execute_admin_sql(
        f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = '{name}'"
    )
    try:
        yield
    finally:
        execute_admin_sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")

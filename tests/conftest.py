import pytest
from django.db import connection

pytest_plugins = ["tests.fixtures", "tests.live", "tests.model_servers.fixtures"]


def pytest_runtest_setup(item):
    if item.get_closest_marker("postgres") and connection.vendor != "postgresql":
        pytest.skip("needs PostgreSQL: set COUNTERSIGN_DATABASE_URL")

"""Fixtures that tests of every package use."""

import pytest

from agents import testing
from tests.activities.variants import Agent


@pytest.fixture
def sales(db):
    return testing.member("sales1", "sales")


@pytest.fixture
def parts(db):
    """Publishes the small activity in tests/activities/parts."""
    testing.publish("tests.activities.parts")


@pytest.fixture
def agent(parts, sales):
    return Agent(sales)

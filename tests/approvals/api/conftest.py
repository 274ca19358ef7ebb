import pytest

from agents.testing import CaseDriver
from tests.approvals.api.callers import Caller


@pytest.fixture
def api(sales):
    return Caller(sales)


@pytest.fixture
def asking(parts, sales):
    """A case that waits at its entry card."""
    return CaseDriver.open(sales, "parts", {"company": "Example Ltd"}, {"list.csv": b"R1,2"})


@pytest.fixture
def submitted(asking, sales):
    return asking.answer(sales)


@pytest.fixture
def released(submitted, sales):
    return submitted.answer(sales)

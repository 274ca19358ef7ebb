import pytest

from tests.ledger.finance import books


@pytest.fixture(autouse=True)
def _books(db):
    books.open_books()

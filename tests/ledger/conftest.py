import pytest
from django.db import connection

from ledger import dictionary
from ledger.refusals import RefusalError
from tests.ledger import shop as models
from tests.ledger.drafting import new_draft


@pytest.fixture
def draft(db):
    return new_draft()


@pytest.fixture
def own_dictionary(monkeypatch):
    """Tables registered in the test are forgotten after it."""
    monkeypatch.setattr(dictionary, "_tables", dict(dictionary._tables))


@pytest.fixture
def shop(db, own_dictionary):
    def balanced(moves):
        if sum(move.amount for move in moves):
            raise RefusalError("The moves do not balance.")

    # Not entered as a context: SQLite's editor refuses that inside the test's transaction, which drops the tables.
    editor = connection.schema_editor()
    editor.deferred_sql = []
    for model in (models.Depot, models.Category, models.Article, models.StockMove):
        editor.create_model(model)
    for statement in editor.deferred_sql:
        editor.execute(statement, None)
    dictionary.register(models.Article, key=["sku"], use_save=True)
    dictionary.register(models.Category, key=["code"])
    dictionary.register(models.StockMove, key=["number"], immutable=True, checks=[balanced])
    return models

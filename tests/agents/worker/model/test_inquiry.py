"""The bundled inquiry with its routines off, so that the model has only the manual."""

import pytest

from agents import testing
from agents.testing import CaseDriver
from ledger.models import TrailEntry
from tests.agents.activities.inquiry.samples import GAPPY, LINES, SENDER, column, long_bom, mail
from tests.agents.worker.model.salesperson import by_the_manual


@pytest.fixture
def submitted(db, sales, settings):
    """Takes an inquiry to its acceptance card, with each earlier one answered as it is offered."""
    settings.ROUTINES = False
    testing.publish("agents.activities.inquiry")

    def run(given, files):
        driver, topics = CaseDriver.open(sales, "inquiry", given, files), []
        while driver.card.kind != "acceptance":
            assert driver.card.kind != "execution", [str(fact.value) for fact in driver.card.facts]
            topics.append(driver.card.topic)
            driver.answer(sales)
        return driver, topics

    return run


@pytest.mark.parametrize("mode", ["single", "open"])
def test_a_new_customers_mail_with_gaps_takes_at_most_eight_turns(submitted, sales, model, mode):
    server = model(by_the_manual, MODEL_MODE=mode)
    driver, topics = submitted({}, {"rfq.eml": mail(files={"bom.csv": GAPPY})})
    assert topics == ["customer", "bom_gaps"]
    assert column(driver.answer(sales).released(LINES), "by_description") == [False, True, True, True]
    assert {each.data["decider"] for each in TrailEntry.objects.filter(kind="turn")} == {"model"}
    assert not TrailEntry.objects.filter(kind="action", data__fate="refused").exists()
    assert server.rejections == []
    assert driver.case.turns <= 8
    assert '{"key":{"line_no":2},"fields":["mpn"]}' in server.requests[-1].prompt


def test_the_prompt_does_not_grow_with_the_bom(submitted, model):
    def prompts(lines):
        server = model(by_the_manual, "gemini")
        driver, _ = submitted(SENDER | {"contact": "Buying"}, {"bom.csv": long_bom(lines, named=False)})
        assert driver.drafted("sales.inquiry")[0]["line_total"] == lines
        return [len(request.prompt) for request in server.requests]

    ratios = [large / small for large, small in zip(prompts(5000), prompts(50), strict=True)]
    assert max(ratios) <= 1.2

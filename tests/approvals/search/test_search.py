from datetime import date
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import call_command

from agents.testing import CaseDriver, member
from approvals.cards.answers import RowPatch
from approvals.search import finder
from approvals.search.models import STALE, Indexed, Term
from approvals.services import case_controls, draft_edits, new_cases, sweep
from ledger.text import terms
from tests.activities.variants import Agent, ask, drop, write

pytestmark = pytest.mark.usefixtures("parts")


@pytest.fixture(params=["rare", "common"])
def find(request, monkeypatch, sales):
    """Both ways of searching give the same cases."""
    if request.param == "common":
        monkeypatch.setattr(finder, "RARE", 0)
    return lambda text, **filters: [int(case.number[4:]) for case in finder.cases(sales, text, **filters)]


def test_a_case_is_found_by_its_party_number_file_and_parts(find, sales):
    CaseDriver.open(sales, "parts", {"company": "Müller & Söhne", "lines": 12}).answer(sales).answer(sales)
    CaseDriver.open(sales, "parts", {"company": "深圳市示例电子"}, {"Main board_rev2.csv": b"a"}).answer(sales)
    for text in ("MULLER", "söh mül", "PRT-000001", "prt-1", "P-12", "p12"):
        assert find(text) == [1], text
    for text in ("示例", "深圳市示例电子", "rev2", "ＭＡＩＮ", "000002"):
        assert find(text) == [2], text
    assert find("p-3") == find("") == find(" prt ") == [2, 1]
    assert find("müller 示例") == find("%") == find("ller") == find("\0\ud800") == []
    assert not finder.cases(member("clerk", "payables"), "müller")


def test_a_long_number_is_found_by_its_last_eight_digits(find, sales):
    new_cases.open_case(sales, "parts", title="发票 26952000000012345678")
    assert (find("12345678"), find("2695"), find("2345678")) == ([1], [1], [])


def test_terms_follow_the_draft(find, sales):
    agent = Agent(sales).reach("collect")
    agent.does(write("collect", "sales.bom_line", {"line_no": 1}, mpn="RC0603FR-0710KL"), ask("collect"))
    assert find("rc0603fr-07") == find("0710KL") == [1]
    agent.answer(sales, values={"n": 1}).does(drop("collect", 1), ask("collect"))
    assert find("rc0603") == []


def test_filters(find, sales):
    ended = new_cases.open_case(sales, "parts")
    case_controls.terminate(ended.pk, sales, "Not needed.")
    new_cases.open_case(member("sales2", "sales"), "parts")
    assert (find("", status="ended"), find("", status="open"), find("", status="released")) == ([1], [2], [])
    assert (find("prt", owner=sales), find("", activity="other")) == ([1], [])
    assert find("", since=date.min, until=date.max) == [2, 1]


def test_reindex_makes_the_terms_anew(sales):
    case = new_cases.open_case(sales, "parts", title="Gearbox")
    Term.objects.all().delete()
    call_command("reindex")
    assert list(finder.cases(sales, "gear")) == [case]


def test_a_long_word_is_found_by_all_of_it():
    word = "A-1" * 200
    assert terms.sought(word)[0] in set(terms.stored(word))
    assert max(map(len, terms.stored(word))) == terms.LONGEST


@pytest.mark.parametrize("typed", ["1234.50", "1,234.50", "1.234,50", "1234"])
def test_an_amount_is_found_however_it_is_grouped(typed):
    [sought] = terms.sought(typed)
    for figure in ("1,234.50 EUR", "1234.50 EUR"):
        assert any(term.startswith(sought) for term in terms.stored(figure))


def with_line(person, **cells):
    case = CaseDriver.open(person, "parts", {"company": "Acme"}).answer(person).case
    draft_edits.amend(case.pk, person, "sales.bom_line", [RowPatch(key={"line_no": 1}, patch=cells)])
    CaseDriver(case).run()


def test_a_part_number_is_found_in_whichever_column_holds_it(find, sales):
    with_line(
        sales,
        value="NE555DR",
        description=f"{'Long words ' * 40}diode (SS34-E3/57T), 贴片电阻RC0603FR或者其他",
        supplier_part="595-LM358DR",
        other_columns={"LCSC": "C25804", "Note": "or ESP-WROOM"},
        designators="U1234",
    )
    for text in ("ne555", "SS34-E3/57T", "rc0603fr", "lm358dr", "595-LM358", "C25804", "wroom"):
        assert find(text) == [1], text
    assert find("diode") == find("U1234") == find("LCSC") == []


def test_cases_from_before_an_upgrade_are_indexed_by_the_sweep(find, sales):
    with_line(sales, value="NE555DR")
    Term.objects.filter(text=b"ne555dr").delete()
    import_module("approvals.search.migrations.0002_stale_cases").mark_stale(apps, None)

    sweep.sweep()

    assert (find("ne555"), Indexed.objects.filter(digest=STALE).count()) == ([1], 0)

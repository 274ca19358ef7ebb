"""Cells that FEEL would read as something else are refused, and their sound neighbours are not."""

import pytest

from agents import testing
from agents.authoring.editor import tables
from agents.authoring.editor.review import Review
from approvals import dmn
from tests.agents.authoring.editor.editing import AMOUNT, CURRENCY, PEOPLE, Editing

SLIPS = [
    (CURRENCY, "EUR, USD", 'double quotes: "EUR", "USD"'),
    (CURRENCY, "'EUR'", 'double quotes: "EUR"'),
    (CURRENCY, '"EUR", USD', "no input called USD"),
    (CURRENCY, '"EUR', "never closed"),
    (0, "yes", "true, false"),
    (AMOUNT, "< 5,000", "Write a number as 5000"),
    (AMOUNT, '< "5000"', "Leave out the quotes"),
    (AMOUNT, "< limit", "no input called limit"),
    (AMOUNT, "[1..", "ends too early"),
    (AMOUNT, "0-5000", "Write a range as [0..5000]"),
    (AMOUNT, "1000 - 5000", "Write a range as [1000..5000]"),
    (AMOUNT, "[0-5000]", "Write a range as [0..5000]"),
    (AMOUNT, "[0, 5000]", "matches only 0 and 5000"),
    (AMOUNT, "[0...5000]", "two dots"),
    (AMOUNT, "=< 5000", "=< is not a comparison"),
    (AMOUNT, "=> 5000", "=> is not a comparison"),
    (AMOUNT, "<> 5000", "<> is not a comparison"),
    (AMOUNT, "< 5.000", "Write 5000, or 5.0000"),
    (AMOUNT, "[0..12.500]", "Write 12500"),
    (AMOUNT, "2,5", "Write a number as"),
    (AMOUNT, "[5000..10]", "from low to high"),
    (AMOUNT, "1, [9..2]", "from low to high"),
    (AMOUNT, "> 10 and < 20", "No value"),
    (AMOUNT, "? < 10 and ? > 20", "No value"),
    (AMOUNT, "0 < ? < 5000", "No value"),
    (AMOUNT, ">= 100, < 5000", "A comma means"),
    (AMOUNT, "amount < 5000", "Write ? for the input"),
    (AMOUNT, "true", "holds numbers"),
    (AMOUNT, 'contains(?, "5")', "cannot be worked out"),
    (CURRENCY, '"EUR, USD"', 'Write several as "EUR", "USD"'),
    (CURRENCY, 'not("EUR;USD")', 'Write several as "EUR", "USD"'),
    (CURRENCY, '"EUR" or "USD"', "comma between alternatives"),
    (CURRENCY, '!= "EUR", != "USD"', "A comma means"),
    (CURRENCY, '"E*"', 'contains(?, "E")'),
    (CURRENCY, '"EUR "', "Remove the space"),
    (CURRENCY, '"eur"', 'Write it as "EUR"'),
    (CURRENCY, '? = "EUE"', "cannot occur"),
    (CURRENCY, "> 5", "holds text"),
    (CURRENCY, 'contains("E")', "No value"),
    (CURRENCY, 'contain(?, "E")', "contain"),
    (CURRENCY, 'contains(currency, "E")', "Write ? for the input"),
    (CURRENCY, 'matches(?, "(E")', "cannot be worked out"),
    (0, '"true"', "true, false"),
    *((PEOPLE, text, "from 1 to 20") for text in ("0", "1.5", "-1", "21", "null", "-", "[1]")),
    (PEOPLE, "if amount > 10 then 2 else 0", "from 1 to 20"),
    (PEOPLE, '"2"', "Leave out the quotes"),
    (PEOPLE, "1 / 0", "cannot be worked out"),
    (PEOPLE, "", "Give a result"),
    (PEOPLE, "two", "no input called two"),
]
SOUND = [
    (CURRENCY, 'not("EUR", "USD")'),
    (CURRENCY, "not(null)"),
    (CURRENCY, '? = "PLN" or ? = "CZK"'),
    (CURRENCY, 'matches(?, "^[a-zA-Z]{2}\\w$")'),
    (AMOUNT, "< 0.125, > 1.1250"),
    (AMOUNT, "? > 10 and ? < 20"),
    (AMOUNT, "]10..10.01["),
    (AMOUNT, "< 12 * 500"),
    (AMOUNT, "modulo(?, 1000) = 999"),
    (AMOUNT, "null"),
    (PEOPLE, "20"),
    (CURRENCY, 'starts with(?, "E")'),
    (CURRENCY, "currency"),
    (CURRENCY, "-"),
    (0, "false"),
    (AMOUNT, "[1..10], 100, 200"),
    (AMOUNT, "<= -2.5"),
    (PEOPLE, "if amount > 10 then 2 else 1"),
]


@pytest.fixture
def review(db):
    testing.publish("agents.activities.supplier_invoice")
    base = tables.find("supplier_invoice", "Approvers")

    def with_cell(column, text):
        rules = list(base.table.rules)
        cells = list(tables.content(rules[2]))
        cells[column] = text
        rules[2] = dmn.Rule("", cells[:PEOPLE], [cells[PEOPLE]])
        return Review(base, rules).of_table()

    return with_cell


def test_a_slip_is_marked_in_its_cell_with_the_remedy(review):
    found = [(column, text, remedy, review(column, text).faults) for column, text, remedy in SLIPS]
    missed = [(text, faults) for column, text, remedy, faults in found if remedy not in faults.get((2, column), "")]
    assert not missed, "\n".join(map(str, missed))


def test_sound_feel_passes(review):
    refused = [(text, problems) for column, text in SOUND if (problems := review(column, text).problems)]
    assert not refused, "\n".join(map(str, refused))


@pytest.mark.parametrize(
    ("index", "text", "refused"),
    [(3, "null", True), (5, "not(null)", True), (3, '"", null', False), (2, "null", False)],
)
def test_a_text_field_of_a_line_is_never_null(admin_client, index, text, refused):
    testing.publish("agents.activities.inquiry")

    editing = Editing(admin_client, "line_gaps", "inquiry").type(2, index, text).press("publish")

    assert ("never null" in editing.page.text) == refused

"""The Flow tools, against a scripted model."""

from datetime import timedelta

import pytest
from django.utils import timezone

from ledger import drafts
from ledger.messages import Message
from tests.agents.activities.inquiry.samples import COMPLETE, GAPPY, LINES, UNSURE, basis, column, mail, offered
from tests.agents.server.messages.replies import change, changes, line
from tests.approvals.web.case.screens import Screen
from tests.model_servers import Failure

PROSE = "Please quote 200 boards by 9 March, each with 2 x LM358DR and 1 x NE555DR.\n\nBuying, Nova Optics GmbH"
PARTS = {"parts": [{"mpn": "LM358DR", "quantity": "2"}, {"mpn": "NE555DR", "quantity": "1"}]}


def test_an_uploaded_bom_needs_no_model_call(inquiry, model):
    server = model()

    assert (inquiry(COMPLETE).card.topic, server.requests) == ("acceptance", [])


def test_a_mail_in_prose_takes_two_calls(inquiry, sales, model):
    model([{"company": "Nova Optics GmbH", "build_quantity": "200", "due_date": "2026-03-09"}, PARTS])
    case = inquiry({"rfq.eml": mail(PROSE, sender="Buying <rfq@nova.example>")}, {})
    assert offered(case)["company.name"] == "Nova Optics GmbH"

    case.answer(sales).answer(sales)

    [head], lines = case.released("sales.inquiry"), case.released(LINES)
    assert (head["build_quantity"], head["due_date"], case.case.model_calls) == (200, "2026-03-09", 2)
    assert column(lines, "mpn") == ["LM358DR", "NE555DR"]
    assert all("language model" in str(doubts) for doubts in column(lines, "doubts"))
    inquiry_row, line = (case.case.draft.rows.filter(address=each).first() for each in ("sales.inquiry", LINES))
    cells = [inquiry_row.cell("due_date"), inquiry_row.cell("reply_to"), line.cell("mpn")]
    assert [cell.author.kind for cell in cells] == ["model", "tool", "model"]


@pytest.mark.parametrize("part", [{"mpn": "LM358"}, {"mpn": "LM324DR"}])
def test_a_part_that_is_not_in_the_mail_is_not_drafted(inquiry, model, part):
    model([{}, {"parts": [part]}])

    case = inquiry({"rfq.eml": mail(PROSE)}, {})

    assert (case.card.topic, case.drafted(LINES)) == ("bom_file", [])
    assert "not in the mail" in basis(case)


def test_parts_keep_all_that_the_mail_says_and_lose_only_what_it_does_not(inquiry, model):
    text = "U1 and U2 are LM358DR by TI, or else MC1458. Add a dozen 10k resistors, and 3 of the NE555DR."
    parts = [
        {"mpn": "LM358DR", "manufacturer": "TI", "designators": ["U1", "U2"], "alternatives": ["MC1458", "TL072"]},
        {"mpn": "RC0603FR-0710KL", "description": "10k resistor", "quantity": "a dozen"},
        {"mpn": "LM741", "quantity": "3"},
        {"mpn": "NE555DR", "manufacturer": "Philips", "quantity": "30"},
    ]
    model([{}, {"parts": parts}])

    case = inquiry({"rfq.eml": mail(text)}, {})

    lines = case.drafted(LINES)
    assert [(each["mpn"], each["manufacturer"], each["designators"], each["quantity"]) for each in lines] == [
        ("LM358DR", "TI", "U1, U2", "2"),
        ("", "", "", "12"),
        ("NE555DR", "", "", None),
    ]
    assert (lines[0]["other_columns"], lines[1]["description"]) == ({"Alternatives": "MC1458"}, "10k resistor")
    assert drafts.rows(case.case.draft, LINES).first().cell("mpn").author.kind == "model"
    assert "Manufacturer, Quantity" in str(Message.model_validate(lines[2]["doubts"][-1]))
    assert case.case.model_calls == 2


def test_the_requests_good_values_outlast_a_bad_one_and_a_question(inquiry, sales, model):
    read = {"build_quantity": "100", "other_quantities": ["500", "2k", "750"], "company": "Invented Ltd"}
    day = timezone.localdate() + timedelta(days=40)
    model([read | {"due_date": str(day - timedelta(days=3)), "delivery_date": str(day)}])
    case = inquiry(COMPLETE, {"text": f"Prices for 100/500 and 2k boards, delivered by {day:%d %B}."})
    assert case.card.topic == "customer_name"

    case.answer(sales, values={"company": "Acme Robotics Ltd"})

    assert offered(case) == {
        "build_quantity": 100,
        "other_quantities": "500, 2000",
        "due_date": None,
        "delivery_date": str(day),
    }
    assert "not in the mail: Company, Other build quantities, Quote wanted by." in Screen.of(sales, case).text(
        "conversation"
    )


@pytest.mark.parametrize("step", [{"build_quantity": "5000"}, Failure(401)])
def test_a_bad_reading_of_the_request_costs_only_its_values(inquiry, model, step):
    model([step])

    case = inquiry({"rfq.eml": mail(PROSE, {"bom.csv": COMPLETE})}, {})

    assert (case.card.topic, case.drafted("sales.inquiry")[0]["build_quantity"]) == ("acceptance", None)


def test_a_proposed_mapping_waits_for_a_person(inquiry, sales, model):
    model([{"value": "A", "quantity": "B", "mpn": "C", "footprint": "Z"}])
    case = inquiry(UNSURE)

    assert (case.card.topic, case.drafted(LINES)) == ("bom_mapping", [])
    assert [offered(case)[role] for role in ("value", "description", "footprint")] == ["A", None, None]
    assert "Proposed by the language model" in basis(case)
    assert column(case.answer(sales).drafted(LINES), "mpn")[0] == "ISO7380-M3X8"


def test_the_model_words_the_request_and_reads_the_reply(inquiry, sales, model, settings):
    settings.SMTP_CONFIGURED = True
    reply = changes(change("C1 is CL05B104KO5NNNC", line(3), mpn="CL05B104KO5NNNC"))
    server = model([{"request": "We lack three part numbers.", "closing": "warm"}, reply])
    case = inquiry(GAPPY).answer(sales, values={"course": "mail"})
    assert set(server.requests[0].schema["properties"]) == {"request", "closing"}
    assert "We lack three part numbers." in case.card.content.input["text"]

    case.answer(sales).event(sales, {"channel": "mail"}, {"text": "C1 is CL05B104KO5NNNC, like on our GD32F103C8T6."})

    assert column(case.drafted(LINES), "mpn")[2] == ""
    assert column(case.answer(sales).drafted(LINES), "mpn") == ["STM32F103C8T6", "", "CL05B104KO5NNNC", ""]
    assert case.card.topic == "bom_gaps"


def test_the_model_cannot_give_a_bound_field_of_the_letter(inquiry, sales, model):
    model(lambda request: {"request": "Hello.", "closing": "warm", "number": "INQ-999999"})

    text = inquiry(GAPPY).answer(sales, values={"course": "mail"}).card.content.input["text"]

    assert ("INQ-000001" in text, "INQ-999999" in text) == (True, False)

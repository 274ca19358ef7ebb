"""The panels and the conversation, on the bundled activities where they need real files."""

import pytest
from django.urls import reverse

from agents import testing
from agents.protocol.actions import Turn
from agents.server import posts
from approvals.cases.trail_entries import FlowStepped
from approvals.cases.unit_of_work import changing
from approvals.services import case_controls
from tests.activities.variants import Agent, ask
from tests.agents.activities.inquiry.samples import COMPLETE, GAPPY, SENDER, UNSURE, csv, mail
from tests.agents.activities.supplier_invoice.documents import pdf, ubl, ubl_line
from tests.agents.activities.supplier_invoice.payables import Office, add_rule
from tests.approvals.web.case.screens import Screen, submitted
from tests.company import set_up_books

PANELS = ("summary", "plan", "draft", "documents", "decisions", "trail")
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def inquiry(sales):
    testing.publish("agents.activities.inquiry")
    return lambda files, given=SENDER: testing.CaseDriver.open(sales, "inquiry", given, files).answer(sales)


@pytest.fixture
def office(db):
    testing.publish("agents.activities.supplier_invoice")
    set_up_books()
    return Office()


def test_the_phase_bar_and_the_plan_show_where_the_case_stands(parts, sales):
    screen = Screen.of(sales, Agent(sales).reach("collect"), panel="plan")

    assert screen.all("//*[@aria-current='step']") == ["2 Lines"]
    assert screen.root.xpath("//*[@class='ranks']//span[contains(@class, 'light ')]/@class") == [
        f"light light-{tone}" for tone in ("done", "green", "amber", "idle")
    ]
    assert "Waits for: Collect the parts" in screen.text("plan")


def test_the_narration_picks_the_panel_until_the_person_does(parts, sales):
    agent = Agent(sales)
    say = {"text": "See what happened.", "tag": "conclusion", "view": "trail"}
    posts.take_turn(agent.claim().id, agent.account, Turn.model_validate({"actions": [ask("identify")], "say": say}))

    screen = Screen.of(sales, agent)

    assert screen.all("//*[@class='say-conclusion']") == ["See what happened."]
    assert screen.all("//*[@class='panel-tabs']/a[@aria-current]") == ["Trail"]
    assert "The draft is empty" in screen.follow("Draft").text("panel")
    assert "No documents yet" in screen.follow("Documents").text("panel")


def test_the_trail_has_every_entry_in_words(parts, sales):
    driver = submitted(sales).answer(sales)
    with changing(driver.case.pk, sales) as work:
        work.record(FlowStepped(call="c", workflow="page", event="require.failed", data={"message": "Too many"}))

    screen = Screen.of(sales, driver, panel="trail")

    numbers = screen.all("//*[@id='trail']//tbody/tr/td[1]")
    assert numbers == [str(number) for number in range(len(numbers), 0, -1)]
    assert "Workflow “page”: require.failed Message Too many" in screen.text("trail")
    assert "Released the draft." in screen.text("trail")


def test_a_value_opens_its_source_cell(inquiry, sales):
    screen = Screen.of(sales, inquiry({"bom.csv": b"Sensor board\n\n" + COMPLETE}), panel="draft")

    sheet = screen.follow("0470531000")

    assert sheet.all("//td[@class='marked']") == ["0470531000"]
    assert "row 6, column E" in sheet.text("source")
    assert "Sensor board" in sheet.follow("bom.csv").text("documents")


def test_the_rules_that_matched_are_marked(inquiry, sales):
    screen = Screen.of(sales, inquiry({"bom.csv": GAPPY}), panel="decisions")

    [matched] = screen.all("//tr[@class='matched']")
    assert "matched × 3" in matched
    assert "is empty" in matched
    assert "mpn" in matched


def test_a_recorded_decision_shows_its_inputs(office):
    screen = Screen.of(office.approver, office.prepare(office.open()), panel="decisions")

    assert any("119" in given for given in screen.all("//tr[@class='given']"))
    assert screen.all("//tr[@class='matched']")


def test_the_rules_that_a_tool_matched_are_marked(office):
    add_rule("freight", "5100")
    driver = office.prepare(office.open(ubl(lines=ubl_line(name="Freight"))))

    screen = Screen.of(office.clerk, driver, panel="decisions")

    assert any("contains freight" in rule and "5100" in rule for rule in screen.all("//tr[@class='matched']"))


def test_a_branch_that_the_case_did_not_take_is_neither_drawn_nor_offered(office):
    screen = Screen.of(office.approver, office.prepare(office.open()), panel="plan")

    assert "Code the lines" in screen.text("plan")
    assert "Reverse the entry" not in screen.text()


def test_a_doubt_stands_below_its_line_and_a_mapping_beside_its_file(inquiry, sales):
    driver = inquiry({"bom.csv": UNSURE})
    assert "Washer some" in Screen.of(sales, driver, panel="documents").text("documents")
    driver = inquiry({"bom.csv": csv('"R1,R2",3,10k,0603,RC0603FR-0710KL', *COMPLETE.decode().splitlines()[1::2])})
    while driver.card.kind != "acceptance":
        driver.answer(sales)

    [doubt] = Screen.of(sales, driver, panel="draft").all("//tr[@class='doubts']")

    assert "designators" in doubt


def test_a_plain_pdf_stands_beside_its_entry_card(office):
    case = office.open(pdf(), "scan.pdf")
    screen = Screen.of(office.clerk, case)

    [address] = screen.root.xpath("//figure[@data-words]/img/@src")

    assert screen.buttons() == ["Confirm"]
    assert screen.client.get(address)["Content-Type"] == "image/jpeg"


def test_another_pdf_opens_in_the_browser_s_viewer(office):
    screen = Screen.of(office.clerk, office.open(pdf({"factur-x.xml": ubl()}), "hybrid.pdf"), panel="documents")

    [address] = screen.root.xpath("//iframe/@src")
    reply = screen.client.get(address)

    assert (reply["Content-Type"], reply["X-Frame-Options"]) == ("application/pdf", "SAMEORIGIN")
    assert reply.getvalue().startswith(b"%PDF")


@pytest.mark.parametrize("name", ["page.pdf", "page.html", "page.svg", "page.png"])
def test_only_a_real_pdf_or_picture_is_served_inline(parts, sales, name):
    driver = testing.CaseDriver.open(sales, "parts", files={name: b"<svg><script>alert(1)</script></svg>"})
    address = reverse("case_file_view", args=[driver.case.pk, driver.case.documents.get().pk])

    reply = Screen.of(sales, driver).client.get(address)

    assert (reply["Content-Type"], reply.getvalue()[:5]) == ("application/octet-stream", b"<svg>")
    assert reply["Content-Disposition"].startswith("attachment")


@pytest.mark.parametrize(
    ("name", "content", "shown"),
    [
        ("empty.csv", b"", "No preview"),
        ("empty.txt", b"", "empty.txt"),
        ("damaged.xlsx", b"PK\x03\x04" + bytes(40), "No preview"),
        ("wide.txt", "电阻 10k，两个".encode("utf-16"), "电阻 10k，两个"),
        ("long.txt", "电阻，两个\n".encode() * 10_001 + b"x", "电阻，两个 电阻"),
        ("rfq.eml", mail(files={"bom.csv": b"x"}), "Subject RFQ sensor Attachments bom.csv Please quote."),
        ("html.eml", b"Content-Type: text/html\n\n<p>Ten <b>boards</b></p>", "Ten boards"),
        ("odd.eml", b"From: <\nContent-Type: text/plain; charset=nonsense\n\nTen boards", "Ten boards"),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value[-5:-1] else "",
)
def test_any_file_has_a_preview_or_says_that_it_has_none(parts, sales, name, content, shown):
    driver = testing.CaseDriver.open(sales, "parts", files={name: content})

    assert shown in Screen.of(sales, driver, panel="documents").text("documents")


def test_a_mail_that_was_not_sent_says_so_until_the_reply(inquiry, sales):
    driver = inquiry({"bom.csv": GAPPY}).answer(sales, values={"course": "mail"}).answer(sales)
    approval = Screen.of(sales, driver)
    assert "To buy@acme.example Subject" in approval.text("cards")
    assert approval.client.get(approval.root.xpath("//*[@class='outgoing']//a/@href")[0]).getvalue()[:2] == b"PK"

    screen = Screen.of(sales, driver.answer(sales))

    assert "It was not sent" in screen.text("standing")
    [address] = screen.root.xpath("//*[@id='standing']//a/@href")
    assert b"To: buy@acme.example" in screen.client.get(address).getvalue()
    screen = Screen.of(sales, driver.event(sales, {"channel": "mail"}, {"text": "Any brand will do."}))
    assert "It was not sent" not in screen.text("standing")
    assert "Any brand will do." in screen.text("conversation")


def test_markup_in_a_name_a_cell_a_mail_or_a_note_shows_as_text(inquiry, sales):
    bom = csv(f"U1,1,{MARKUP},LQFP-48,STM32F103C8T6", "R1,1,10k,0603,RC0603FR-0710KL")
    files = {"rfq.eml": mail(MARKUP, subject=MARKUP), f"{MARKUP}.csv": bom}
    driver = inquiry(files, {"company": MARKUP, "email": "buy@acme.example"})
    case_controls.add_note(driver.case.pk, sales, MARKUP)
    first = Screen.of(sales, driver, q=MARKUP)

    screens = [first, first.get(first.root.xpath("//*[@id='grid']//tbody//a/@href")[0])]
    screens += [first.get(f"?panel={name}") for name in PANELS]
    screens += [first.get(f"?panel=documents&file={each.pk}") for each in driver.case.documents.all()]

    for screen in screens:
        assert MARKUP in screen.text()
        assert screen.root.xpath("//*[@onerror] | //*[@style] | //script[not(@src)] | //style") == []


def test_an_auditor_reads_everything_and_is_offered_nothing(office):
    driver, auditor = office.prepare(office.open()), testing.member("auditor", "auditors")

    for name in PANELS:
        screen = Screen.of(auditor, driver, panel=name)
        assert (screen.status, screen.all("//*[@id='case']//form[@method='post']//button[not(@hidden)]")) == (200, [])
    assert Screen.of(testing.member("sales2", "sales"), driver).status == 404

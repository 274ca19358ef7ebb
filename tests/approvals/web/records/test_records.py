import io

import openpyxl
import pytest
from django.urls import reverse

from agents.testing import CaseDriver, member
from approvals.activities import versions
from approvals.models import Case
from approvals.web.records import views
from ledger import dictionary, releases
from ledger.crm.models import Company
from ledger.drafts import Row
from ledger.sales.models import BomLine, Inquiry

LINES = "/records/sales.bom_line/"


@pytest.fixture
def released(parts, sales):
    return CaseDriver.open(sales, "parts", {"company": "=<b>1+1", "lines": 12}).answer(sales).answer(sales).case


def names(reply):
    return [line.name for line in reply.context["page"].items]


def test_a_table_shows_released_rows_and_no_draft(as_, sales, released):
    CaseDriver.open(sales, "parts", {"company": "Drafted"}).answer(sales)
    client = as_(sales)
    assert LINES in client.get("/records/").text
    assert names(client.get("/records/crm.company/")) == ["=<b>1+1"]
    assert "=&lt;b&gt;1+1" in client.get("/records/crm.company/").text
    assert names(client.get(LINES, {"q": "p-11"})) == ["PRT-000001 / 11"]


def test_a_row_leads_to_its_relatives_and_to_the_case_that_released_it(as_, sales, released):
    client, company = as_(sales), Company.objects.get()
    reply = client.get(f"/records/sales.inquiry/{Inquiry.objects.get().pk}/")
    assert f'href="{released.get_absolute_url()}"' in reply.text
    assert f'href="/records/crm.company/{company.pk}/"' in reply.text
    [lines] = reply.context["related"]
    assert (len(lines.lines), lines.has_more) == (10, True)
    assert names(client.get(lines.url)) == [f"PRT-000001 / {line}" for line in range(1, 13)]

    releases.upsert("crm.company", [Row({"name": company.name}, {"code": "0042"})], "erp")
    changed, created = client.get(f"/records/crm.company/{company.pk}/").context["history"].items
    assert (changed.case, changed.differences, created.case) == (None, [("ERP code", "", "0042")], released)


def test_correct_this_opens_one_linked_case(as_, sales, released):
    client, correct = as_(sales), reverse("correct_case", args=[released.pk])
    assert correct in client.get(f"{LINES}{BomLine.objects.first().pk}/").text
    assert "Open the correction" in client.get(correct).text
    assert not released.corrections.exists()
    assert client.post(correct).url == client.post(correct).url == released.corrections.get().get_absolute_url()


def test_an_activity_has_its_own_word_for_correcting(as_, sales, released, monkeypatch):
    monkeypatch.setitem(vars(versions.activity(released.version_id).manifest), "correct_label", "Revise the list")
    record = f"{LINES}{BomLine.objects.first().pk}/"
    for path in (released.get_absolute_url(), record, reverse("correct_case", args=[released.pk])):
        page = as_(sales).get(path).text
        assert ("Revise the list" in page, "Correct this" in page) == (True, False)


def test_an_auditor_reads_everything_and_corrects_nothing(as_, released):
    client, correct = as_(member("audit", "auditors")), reverse("correct_case", args=[released.pk])
    assert correct not in client.get(f"{LINES}{BomLine.objects.first().pk}/").text
    assert client.get("/records/finance.account/").status_code == 200
    assert client.get(reverse("case_export", args=[released.pk]))["Content-Type"] == "application/zip"
    assert client.post(correct).status_code == 403
    assert Case.objects.count() == 1


def test_what_is_not_theirs_or_not_there_is_not_found(as_, sales, released):
    stranger = as_(member("clerk", "payables"))
    for path in (LINES, f"{LINES}1/", f"{LINES}export.csv", reverse("case_export", args=[released.pk])):
        assert stranger.get(path).status_code == 404
    for tail in ("x/", "0/", f"{10**30}/", "%00/", "export.exe", "?of=mpn&is=1", "?of=inquiry&is=x"):
        assert as_(sales).get(LINES + tail).status_code == 404


def test_an_export_keeps_text_as_text_and_numbers_as_numbers(as_, sales, released, monkeypatch):
    client = as_(sales)
    assert "'=<b>1+1" in client.get("/records/crm.company/export.csv").getvalue().decode()
    sheet = openpyxl.load_workbook(io.BytesIO(client.get("/records/sales.inquiry/export.xlsx").getvalue())).active
    cells = {head.value: cell for head, cell in zip(*sheet.rows, strict=True)}
    assert (cells["Company"].value, cells["Company"].data_type) == ("=<b>1+1", "s")
    assert cells["Number of lines"].value == 12

    monkeypatch.setattr(views, "MOST_EXPORTED", 11)
    assert "at most 11 rows" in client.get(f"{LINES}export.csv").text
    assert len(client.get(f"{LINES}export.csv", {"q": "P-12"}).getvalue().splitlines()) == 2


def test_queries_do_not_grow_with_the_rows(as_, sales, released, queries):
    client = as_(sales)
    assert queries(client, LINES) == queries(client, f"{LINES}?q=P-12") <= 17
    assert queries(client, f"/records/sales.inquiry/{Inquiry.objects.get().pk}/") <= 22


def test_rows_are_sorted_and_narrowed_to_days_on_the_page_and_in_its_export(as_, sales, released):
    CaseDriver.open(sales, "parts", {"company": "Another", "lines": 2}).answer(sales).answer(sales)
    Inquiry.objects.filter(number="PRT-000001").update(received_on="2020-01-31", due_date="2020-03-01")
    client, inquiries = as_(sales), "/records/sales.inquiry/"
    assert names(client.get(LINES))[:3] == ["PRT-000002 / 1", "PRT-000002 / 2", "PRT-000001 / 1"]
    assert names(client.get(LINES, {"sort": "-line_no"}))[0] == "PRT-000001 / 12"
    for sort in ("due_date", "-due_date", "-line_total"):
        assert names(client.get(inquiries, {"sort": sort})) == ["PRT-000001", "PRT-000002"]

    january = {"since": "2020-01-01", "until": "2020-01-31"}
    assert names(client.get(inquiries, january)) == ["PRT-000001"]
    assert names(client.get(inquiries, january | {"dated": "due_date"})) == []
    assert len(client.get(f"{inquiries}export.csv", january).getvalue().splitlines()) == 2
    for query in ({"sort": "company__domain"}, {"since": "x"}, {"dated": "number"}):
        assert "alert-danger" in client.get(inquiries, query).text
        assert client.get(f"{inquiries}export.csv", query).status_code == 400


@pytest.mark.parametrize("table", dictionary.registered(), ids=lambda table: table.address)
def test_every_table_opens_and_sorts(as_, table):
    client = as_(member("audit", "auditors"))
    for sort in ("", f"-{table.key[0]}"):
        assert "No row" in client.get(reverse("table", args=[table.address]), {"sort": sort}).text


def test_a_correction_that_reverses_is_offered_only_on_what_it_reverses(as_, sales, released, monkeypatch):
    monkeypatch.setitem(vars(dictionary.table("sales.bom_line")), "immutable", True)
    client, correct = as_(sales), reverse("correct_case", args=[released.pk])
    assert correct in client.get(f"{LINES}{BomLine.objects.first().pk}/").text
    assert correct not in client.get(f"/records/crm.company/{Company.objects.get().pk}/").text
    assert "reverses it" in client.get(correct).text

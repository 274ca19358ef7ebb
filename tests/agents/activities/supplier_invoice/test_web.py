"""The finance pages, and the REST route beside each."""

import csv
import io
import re

import openpyxl
import pytest
from django.contrib.auth.models import Permission
from django.urls import reverse

from agents import testing
from agents.activities.supplier_invoice.web import exports
from ledger.finance.models import Account, Period
from tests.agents.activities.supplier_invoice.documents import ubl, ubl_line
from tests.agents.activities.supplier_invoice.payables import flags, journal, signed_in
from tests.agents.activities.supplier_invoice.printouts import printed
from tests.approvals.api.callers import Caller
from tests.ledger.finance.books import controller, march

MIXED = ubl(lines=ubl_line("50.00") + ubl_line("30.00", name="Steel bolts") + ubl_line("20.00", name="Steel nuts"))


def test_the_trial_balance_has_opening_balances_and_leaves_drafts_out(office):
    office.post()
    office.post(ubl(number="R-2"), posting_date="2026-04-02")
    office.open(ubl(number="R-3"))
    api = Caller(office.clerk)
    assert [(each["currency"], each["debit"], each["credit"]) for each in api.every("finance/trial-balance/")] == [
        ("EUR", "238.00", "238.00")
    ]
    payables = api.every("finance/trial-balance/", first_day="2026-04-01")[0]["accounts"][1]
    assert (payables["code"], payables["opening"], payables["credit"]) == ("2000", "-119.00", "119.00")
    page = signed_in(office.approver).get(reverse("trial_balance")).text
    assert page.count("Balanced") == 1
    assert "1 invoice is not released yet" in page


@pytest.mark.parametrize("name", ["trial_balance", "journal", "journal_export"])
@pytest.mark.parametrize("days", [{"first_day": "2026-04-01", "last_day": "2026-03-01"}, {"last_day": "soon"}])
def test_bad_days_get_a_message_beside_the_field(office, name, days):
    page = signed_in(office.clerk).get(reverse(name), days)
    assert "last_day" in page.context["form"].errors


def test_the_invoices_not_yet_released_add_up_to_their_effect_on_what_is_owed(office):
    posted = office.post()
    office.correct(posted)
    office.open(ubl(number="R-2", PayableAmount="100.00", PrepaidAmount="19.00"))
    office.open(ubl(number="G-1", type_code="381"))
    office.open("no invoice")
    rows = Caller(office.clerk).every("finance/unreleased/")
    assert [(row["number"], row["payable"], row["is_reversal"]) for row in rows] == [
        ("R-1001", "-119.00", True),
        ("R-2", "100.00", False),
        ("G-1", "-119.00", False),
        ("", None, False),
    ]
    assert signed_in(office.clerk).get(reverse("unreleased_invoices")).context["totals"] == [("EUR", -138)]


def test_a_supplier_s_words_stay_text_in_the_page_and_in_both_exports(office):
    office.post(ubl(number="=1+1").replace("Büro Example GmbH", "=CMD(&lt;b&gt;)"))
    client = signed_in(office.clerk)
    assert "=CMD(&lt;b&gt;)" in client.get(reverse("journal")).text

    sheet = openpyxl.load_workbook(io.BytesIO(client.get(reverse("journal_export")).getvalue())).active
    first = dict(zip((cell.value for cell in sheet[1]), sheet[2], strict=True))
    assert (first["Invoice number"].value, first["Invoice number"].data_type) == ("=1+1", "s")
    assert (first["Account"].value, first["Debit"].value, first["Debit"].data_type) == ("6900", 100, "n")

    text = Caller(office.clerk).get("finance/journal/", type="csv", account="2000").getvalue().decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(text))
    assert (row["supplier"], row["invoice_number"], row["credit"]) == ("'=CMD(<b>)", "'=1+1", "119.00")


def test_an_export_past_the_limit_is_refused(office, monkeypatch):
    office.post()
    monkeypatch.setattr(exports, "MOST_LINES", 2)
    assert "Choose fewer days" in Caller(office.clerk).get("finance/journal/", 400)["detail"]


def test_periods_are_added_closed_and_reopened_on_the_page(office):
    march()
    office.open().answer(office.clerk)
    user = controller()
    user.groups.set(office.approver.groups.all())
    client = signed_in(user)
    page = client.get(reverse("periods"))
    assert "1 invoice not released" in page.text
    assert client.post(reverse("periods"), page.context["form"].initial).status_code == 302
    again = client.post(reverse("periods"), page.context["form"].initial)
    assert (again.status_code, list(again.context["form"].errors)) == (400, ["name"])

    april = Period.objects.get(name="2026-04", first_day="2026-04-01", last_day="2026-04-30")
    for step, closed in (("close", True), ("reopen", False)):
        client.post(reverse("period", args=[april.pk]), {"do": step})
        assert Period.objects.get(pk=april.pk).is_closed == closed


def test_periods_over_rest_take_the_permission(office):
    api, new = (
        Caller(controller(), "read", "ledger"),
        {"name": "Q1", "first_day": "2026-01-01", "last_day": "2026-03-31"},
    )
    assert api.faults("finance/periods/", new | {"last_day": "2025-01-01"}) == ["last_day"]
    path = f"finance/periods/{api.post('finance/periods/', new, 201)['id']}/"
    assert "permission" in Caller(office.clerk, "ledger").post(path, {"is_closed": True}, 403)["detail"]
    assert api.post(path, {"is_closed": True})["is_closed"]
    assert [each["is_closed"] for each in Caller(office.clerk).every("finance/periods/")] == [True]


def test_only_someone_who_may_add_accounts_installs_the_chart(office):
    Account.objects.all().delete()
    assert "No invoice can be posted until" in signed_in(office.clerk).get(reverse("trial_balance")).text
    assert "may not add accounts" in Caller(office.clerk, "ledger").post("finance/chart/", status=403)["detail"]
    office.approver.user_permissions.add(Permission.objects.get(codename="add_account"))
    assert "Accounts added: 31" in signed_in(office.approver).post(reverse("install_chart"), follow=True).text


def test_the_books_are_closed_to_another_team(office):
    outsider = testing.member("sales1", "sales")
    for name in ("trial_balance", "journal", "journal_export", "unreleased_invoices", "periods"):
        assert signed_in(outsider).get(reverse(name)).status_code == 403
    assert signed_in(outsider).get(reverse("recode", args=[office.open().case.pk])).status_code == 404


def test_recoding_the_uncoded_lines_derives_the_entry_again(office):
    case = office.amend(office.prepare(office.open(MIXED)), "finance.invoice_line", {"line_no": 1}, account="6200")
    shown = case.card
    assert "general account" in " ".join(flags(case))
    url = reverse("recode", args=[case.case.pk])
    page = signed_in(office.clerk).post(f"{url}?uncoded=on", {"account": "5000", "all": ""}, follow=True)
    assert "Materials and goods: 2" in page.text
    assert case.run().card != shown
    assert "general account" not in " ".join(flags(case))
    assert journal(office.accept(case).released("finance.journal_line"))[:2] == [
        ("5000", "50.00", "0.00"),
        ("6200", "50.00", "0.00"),
    ]


def test_recoding_over_rest_by_line_or_by_words(office):
    case = office.prepare(office.open(MIXED))
    api, path = Caller(office.clerk), f"finance/cases/{case.case.pk}/recode/"
    assert api.post(path, {"account": "1200", "search": "steel"}) == {"count": 2}
    assert api.post(path, {"account": "1500", "lines": [3]}) == {"count": 1}
    assert [line["account"] for line in case.run().drafted("finance.invoice_line")] == ["6900", "1200", "1500"]
    assert api.faults(path, {"account": "9999"}) == ["account"]
    assert api.faults(path, {"account": "1200", "lines": [9]}) == ["lines"]
    Caller(office.approver).post(path, {"account": "1200"}, 403)


def test_the_picker_finds_a_supplier_however_its_name_is_spelt_and_fills_the_seller(office):
    office.supplier(code="S9", name="Krämer Großhandel GmbH")
    case, client = office.open(printed([(50, 60, "Invoice")]), "bill.pdf").case, signed_in(office.clerk)
    url = reverse("case_suggestions", args=[case.pk, "finance.supplier"])
    for typed in ("kraemer", "KRAM", "grosshandel kramer"):
        option = f'<option value="S9" label="Krämer Großhandel GmbH ({typed})">Krämer Großhandel GmbH</option>'
        assert client.get(url, {"q": typed}).text.strip() == option
    assert not client.get(url, {"q": "kr.m("}).text.strip()
    assert re.search(r'data-fills="[^"]*seller_name"', client.get(case.get_absolute_url()).text)


def test_after_a_rejection_the_work_order_offers_to_end_the_case_and_suggests_nothing(office):
    office.supplier()
    case = office.open().answer(office.approver, verdict="reject", comment="Not ours.")
    page = signed_in(office.clerk).get(case.case.get_absolute_url()).text
    buttons = page.partition('<button class="btn" name="outcome" value="done">')[2].partition("</form>")[0]
    assert reverse("case_steer", args=[case.case.pk, "terminate"]) in buttons

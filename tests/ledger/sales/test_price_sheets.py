from datetime import date
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from approvals.adminsite.imports.targets import LedgerTarget
from ledger.sales.models import Price
from tests.approvals.adminsite.importing import Importing

EXPECTED = {("AMP-1", 1): Decimal("0.4"), ("AMP-1", 1000): Decimal("0.125"), ("MCU-1", 1): Decimal("1250.5")}
SHEETS = {
    "rows": "MPN,Qty,Unit price,Currency\nAMP-1,1,0.40,EUR\nAMP-1,1000,0.125,eur\nMCU-1,1,1250.50,EUR\n",
    "named once": 'Part number,Quantity,Price\nAMP-1,1-999,€0.40\n,"1,000+",€0.125\nMCU-1,1,"€1,250.50"\n',
    "columns": "Price list in EUR\n\nMfr Part #,1+,1k+\nAMP-1,0.40,0.125\nMCU-1,1250.5,-\nOLD-1,on request,\n",
    "pairs": "MPN,Qty 1,Price 1 (EUR),Qty 2,Price 2 (EUR)\nAMP-1,1,0.4,1000,0.125\nMCU-1,1,1250.5,,\n",
    "net": "MPN,Qty,List price,Net price EUR\nAMP-1,1,9,0.4\nAMP-1,1000,9,0.125\nMCU-1,1,9,1250.5\n",
    "price first": "MPN,Price 1,Qty 1,Price 2,Qty 2,Currency\nAMP-1,0.4,1,0.125,1000,EUR\nMCU-1,1250.5,1,,,EUR\n",
    "per 100": "Herstellernummer;ab Menge;Preis € / 100 Stk\nAMP-1;1;40,00\nAMP-1;1.000;12,50\nMCU-1;1;125.050,00\n",
    "price unit": "Art-Nr;Menge;Preis;PE;Währung\nAMP-1;1;40;100;€\nAMP-1;1000;1,250;10;€\nMCU-1;1;1.250,50;1;€\n",
    "title": "Prices in EUR per 1000 pcs\nMPN,Price @ 1,Price @ 1000\nAMP-1,400,125\nMCU-1,1250500,\n",
    "ranges": "规格型号,1-999,1000以上,币种\nAMP-1,0.4,0.125,欧元\nMCU-1,1250.5,,欧元\n",
    "gross and net": "型号,数量,含税单价,不含税单价（欧元）\nAMP-1,1,9,0.4\nAMP-1,1000,9,0.125\nMCU-1,1,9,1250.5\n",
    "VAT in the header": "MPN,Qty,Price incl. 20% VAT (EUR)\nAMP-1,1,0.48\nAMP-1,1000,0.15\nMCU-1,1,1500.6\n",
    "VAT in a column": "型号,数量,含税单价 EUR,税率\nAMP-1,1,0.452,13%\nAMP-1,1000,0.15,0.2\nMCU-1,1,1250.5,0\n",
    "components": "ESP32 电子元器件报价单 EUR\n型号,1+,1000+\nAMP-1,0.4,0.125\nMCU-1,1250.5,\n",
    "chinese": "型号,数量,单价,币种\nAMP-1,1,0.4,EUR\nAMP-1,1000,0.125,EUR\nMCU-1,1,1250.5,EUR\n",
}


def imported(client, sheet, **typed):
    importing = Importing(client, "sales.price", sheet).choose(all_source="Alpha", **typed)
    assert importing.faults == []
    importing.confirm()
    return {(each.mpn, each.min_quantity): each.unit_price for each in Price.objects.all()}


@pytest.mark.parametrize("name", SHEETS)
def test_each_layout_gives_the_same_prices(admin_client, name):
    assert imported(admin_client, SHEETS[name]) == EXPECTED
    assert {*Price.objects.values_list("source", "currency")} == {("Alpha", "EUR")}


def test_terms_are_read_and_the_least_order_raises_a_break(admin_client):
    sheet = (
        "Valid until 2027-03-31\nOrder code,MPN,MOQ,SPQ,Lead time (weeks),1,100,1000\n"
        "77-1,AMP-1,250,50,4-6,$0.9,$0.5,$0.2\n"
    )
    assert imported(admin_client, sheet, all_currency="USD") == {
        ("AMP-1", 250): Decimal("0.5"),
        ("AMP-1", 1000): Decimal("0.2"),
    }
    terms = Price.objects.values_list("supplier_part", "multiple", "lead_days", "valid_until", "currency")
    assert {*terms} == {("77-1", 50, 42, date(2027, 3, 31), "USD")}


def test_a_chinese_list_is_read_and_vat_without_a_rate_is_pointed_out(admin_client):
    sheet = (
        "序号,型号,最小起订量,最小包装,交期,含税单价（元）\n1,RES-1,5000,5000,7个工作日,0.0045\n2,PLUG-1,1,1,,面议\n"
    )
    importing = Importing(admin_client, "sales.price", sheet).choose(all_source="Alpha")
    assert "These prices include VAT" in importing.page.text
    assert [(row, str(why)) for row, why in importing.plan.skipped] == [(3, "“PLUG-1” has no price.")]
    importing.confirm()
    terms = Price.objects.values_list("min_quantity", "multiple", "lead_days", "unit_price", "currency")
    assert terms.get() == (5000, 5000, 10, Decimal("0.0045"), "CNY")


def test_a_typed_currency_is_for_the_rows_that_name_none(admin_client):
    imported(admin_client, "型号,单价\nAMP-1,0.4\nMCU-1,2美元\n", all_currency="人民币")
    assert dict(Price.objects.values_list("mpn", "currency")) == {"AMP-1": "CNY", "MCU-1": "USD"}


def test_the_preview_has_the_files_own_headers(admin_client):
    importing = Importing(admin_client, "sales.price", "Part No.,MOQ,1+,1k+\nAMP-1,10,€0.4,€0.2\n")
    shown = [(each.letter, each.header, each.use) for each in importing.page.context["form"].columns()]
    assert shown == [
        ("A", "Part No.", ""),
        ("B", "MOQ", "The least order"),
        ("C", "1+", "The price from 1"),
        ("D", "1k+", "The price from 1,000"),
        *[("", "Worked out from the sheet", "")] * 2,
    ]
    assert "type it below" in importing.faults[0][3]


def test_new_prices_for_known_parts_read_no_other_part_number(admin_client):
    imported(admin_client, SHEETS["rows"])
    with CaptureQueriesContext(connection) as queries:
        importing = Importing(admin_client, "sales.price", "Source,MPN,Price EUR\nAlpha,AMP-1,2\n")
    assert importing.counts == (0, 1, 0)
    assert [each for each in queries if "DISTINCT" in each["sql"] and "sales_price" in each["sql"]] == []


def test_what_is_unclear_is_named_by_its_row(admin_client):
    sheet = "Supplier;MPN;Price per 100;Currency\nA;AMP-1;1,250;EUR\nA;MCU-1;cheap;EUR\nA;OLD-1;POA;EUR\n"
    importing = Importing(admin_client, "sales.price", sheet)
    assert [fault[0] for fault in importing.faults] == [2, 3]
    assert [row for row, _why in importing.plan.skipped] == [4]


def test_a_fault_names_the_cell_of_its_break(admin_client):
    sheet = "Source,MPN,Qty 1,Price 1,Qty 2,Price 2,Currency\nA,AMP-1,1,0.62,100,0.48*,EUR\nA,MCU-1,1,5,many,4,EUR\n"
    faults = Importing(admin_client, "sales.price", sheet).faults
    assert [each[:3] for each in faults] == [(2, "F (Price 2)", "0.48*"), (3, "E (Qty 2)", "many")]


def test_the_present_prices_come_back_unchanged(admin_client):
    imported(admin_client, SHEETS["rows"])
    for language in ("en", "zh-hans"):
        url = reverse("admin:import_template", args=["sales.price"], query={"filled": ""})
        content = admin_client.get(url, headers={"Accept-Language": language}).getvalue()
        importing = Importing(admin_client, "sales.price", content)
        assert (importing.faults, importing.counts) == ([], (0, 0, 3))


def test_an_import_reads_only_the_prices_that_its_rows_may_mean(admin_client, monkeypatch):
    on_file = [("Alpha", "AMP-1"), ("Alpha", "0042"), ("Alpha", "MCU-1"), ("Alpha", "Other"), ("Beta", "AMP-1")]
    Price.objects.bulk_create(Price(source=source, mpn=mpn, unit_price=1, currency="EUR") for source, mpn in on_file)
    read, records_like = set(), LedgerTarget.records_like

    def watched(*given):
        found = records_like(*given)
        read.update((each["source"], each["mpn"]) for each in found)
        return found

    monkeypatch.setattr(LedgerTarget, "records_like", watched)
    sheet = "Source,MPN,Qty,Price,Currency\nAlpha,AMP-1,1,2,EUR\nAlpha,42,1,2,EUR\nALPHA,MCU1,1,2,EUR\n"
    importing = Importing(admin_client, "sales.price", sheet)
    assert (read, importing.counts) == (set(on_file[:3]), (1, 1, 0))
    assert ([each[0] for each in importing.faults], [row for row, _ in importing.plan.warnings]) == ([3], [4])

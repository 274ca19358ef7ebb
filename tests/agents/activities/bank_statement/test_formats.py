"""Statements as banks write them."""

from datetime import date
from decimal import Decimal

import pytest

from agents.activities.bank_statement import accounts, formats
from ledger.refusals import RefusalError
from tests.agents.activities.bank_statement.files import camt, details, entry, mt940
from tests.ledger.finance.paying import OTHER, OURS, THEIRS


def read(content):
    [statement] = formats.read("statement", content)
    assert statement.fault() is None
    return statement


def transactions(content):
    found = (each for own in read(content).entries for each in own.transactions)
    return [each.model_dump(mode="json", exclude_defaults=True) for each in found]


def test_later_versions_nest_the_status_and_the_party():
    file = camt(
        entry("-5", status="<Cd>BOOK</Cd>", party="Müller"), entry("-7", status="<Cd>PDNG</Cd>"), version="08"
    ).replace("<Nm>Müller</Nm>".encode(), "<Pty><Nm>Müller</Nm></Pty>".encode())
    assert (transactions(file), read(file).pending) == ([{"amount": "-5.00", "party": "Müller"}], 1)
    for saved in (b"\n\n" + file, file.decode().encode("utf-16"), file.replace(b"OPBD", b"PRCD")):
        assert read(saved) == read(file)


def test_a_batch_is_split_only_if_its_amounts_explain_it():
    parts = (details("A-1", amount="10"), details("A-2", amount="20"))
    charged = camt(entry("-31", *parts, head='<Chrgs><Rcrd><Amt Ccy="EUR">1</Amt></Rcrd></Chrgs>'))
    assert [(each["amount"], "is_fee" in each) for each in transactions(charged)] == [
        ("-10.00", False),
        ("-20.00", False),
        ("-1.00", True),
    ]
    assert transactions(camt(entry("-35", *parts))) == [
        {"amount": "-35.00", "references": ["A-1", "A-2"], "is_batch": True}
    ]


def test_a_reversal_keeps_the_side_that_it_states():
    assert transactions(camt(entry("5", head="<RvslInd>true</RvslInd>"))) == [{"amount": "5.00", "is_return": True}]
    assert transactions(mt940(":61:260312RC5,NMSCNONREF", closing="995,")) == [{"amount": "-5.00", "is_return": True}]


def test_the_german_field_86_is_joined_where_it_was_cut():
    field = f":86:116?00SEPA?20EREF+PAY-000001-1?21SVWZ+Rechnung mit Nummer RE\r\n?22-2026-15?31{THEIRS}?32Müller Büro"
    assert transactions(mt940(":61:2603120312DR5,00NTRFNONREF", field, closing="995,00")) == [
        {
            "amount": "-5.00",
            "references": ["PAY-000001-1"],
            "party": "Müller Büro",
            "party_account": THEIRS,
            "text": "Rechnung mit Nummer RE-2026-15 SEPA",
        }
    ]


def test_swift_codes_give_the_party_and_the_amount_in_another_currency():
    field = f":86:/EREF/PAY-1-1//CNTP/{THEIRS}/BANKDEFF/Alder///REMI/USTD//R-\r\n15/"
    [found] = transactions(mt940(":61:260312D95,NTRFEREF", "/OCMT/USD100,//CHGS/EUR5,/", field, closing="905,"))
    assert found == {
        "amount": "-95.00",
        "references": ["PAY-1-1"],
        "party": "Alder",
        "party_account": THEIRS,
        "text": "R-15",
        "charges": "5.00",
        "instructed": "100.00",
        "instructed_currency": "USD",
    }


def test_pages_in_envelopes_are_one_statement_across_the_new_year():
    page = "{{1:F01BANK}}{{4::20:S\n:25:1234567EUR\n:28C:1/1\n"
    page += ":60{}:C261231EUR{},\n:61:2612310102D5,NCHG\n:62{}:C270102EUR{},\n"
    statement = read((page.format("F", 20, "M", 15) + ":86:A note\n-}" + page.format("M", 15, "F", 10)).encode())
    assert (statement.account, statement.opening, statement.closing) == ("1234567", Decimal(20), Decimal(10))
    assert [(each.day, each.transactions[0].text) for each in statement.entries] == [(date(2027, 1, 2), "")] * 2


def test_a_closing_balance_without_its_currency_and_a_fee_code_on_any_debit():
    file = mt940(":61:260312DN5,00FCHGNONREF", ":86:>20Advice>32Alder", closing="995,00").replace(b"EUR995", b"995")
    assert transactions(file) == [{"amount": "-5.00", "party": "Alder", "text": "Advice"}]


def test_the_codes_of_mt940_count_in_camt_too():
    def coded(code):
        own = f"<BkTxCd><Prtry><Cd>{code}</Cd></Prtry></BkTxCd>"
        return [*transactions(camt(entry("-5", more=own)))[0]][1:]

    found = map(coded, ["NMSC+808", "NCHG", "NRTI+159+00931", "NTRF+191", "NTRF+116", "808"])
    assert [*found] == [["is_fee"], ["is_fee"], ["is_return"], ["is_batch"], [], []]


def test_a_return_may_name_its_party_in_either_role():
    for role in ("Cdtr", "Dbtr"):
        [found] = transactions(camt(entry("5", details(party="Alder", iban=THEIRS, role=role), code="RRTN")))
        assert (found["party"], found["party_account"]) == ("Alder", THEIRS)


def test_balances_may_have_the_codes_of_bai2():
    file = camt(entry("-5"))
    assert read(
        file.replace(b"<Cd>OPBD</Cd>", b"<Prtry>010</Prtry>").replace(b"<Cd>CLBD</Cd>", b"<Prtry>015</Prtry>")
    ) == read(file)


def test_charges_count_only_if_they_are_within_the_amount():
    def charged(amount, ordered):
        more = f'<AmtDtls><InstdAmt><Amt Ccy="EUR">{ordered}</Amt></InstdAmt></AmtDtls>'
        more += '<Chrgs><TtlChrgsAndTaxAmt Ccy="EUR">2</TtlChrgsAndTaxAmt></Chrgs>'
        return transactions(camt(entry(amount, more=more)))

    assert charged("-102", 100) == [{"amount": "-102.00", "charges": "2.00"}]
    assert charged("-100", 100) == [{"amount": "-100.00"}]
    assert charged("-2", 100) == [{"amount": "-2.00", "is_fee": True}]


def test_without_a_day_of_booking_an_entry_stays_within_its_statement():
    file = mt940(":61:260302D5,NCHG", ":61:260316D5,NCHG", closing="990,").replace(b":60F:C260312", b":60F:C260311")
    assert [(each.day.day, each.value_day.day) for each in read(file).entries] == [(12, 2), (12, 16)]


def test_too_many_transactions_are_refused_before_any_is_read():
    unreadable = (Decimal(0), "<Ntry/>")
    batch = entry("-5", "<TxDtls/>" * 2001, day="never")
    for file in (camt(*[unreadable] * 2001), camt(batch), mt940(*[":61:unreadable"] * 2001, closing="0,")):
        with pytest.raises(RefusalError, match=r"up to 2,?000 transactions"):
            formats.read("statement", file)


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (b"", "no bank statement"),
        (camt(entry("-5"))[:-20], "damaged at line 1"),
        (camt(entry("-5")).replace(b">5<", b">5,0<"), "<Amt>5,0"),
        (camt(entry("-5", currency="SEK")), "5 SEK"),
        (camt().replace(b"CLBD", b"CLAV"), "closing balance"),
        (camt().replace(b"BkToCstmrStmt", b"BkToCstmrAcctRpt"), "interim report"),
        (mt940(":61:260312D5,NCHG", closing="995,").partition(b":62F")[0], "closing balance"),
        (mt940(":61:yesterday", closing="995,"), "yesterday"),
    ],
    ids=range(8),
)
def test_a_refusal_names_the_cause(content, why):
    with pytest.raises(RefusalError, match=why):
        formats.read("statement", content)


def test_an_account_is_known_by_its_national_number_but_not_at_another_bank():
    stated = ["37040044/0532013000", "COBADEFF/532013000", f"COBADEFF/{OURS}", "10000000/532013000", "13000"]
    assert [accounts.recognise(each, [OURS, OTHER]) for each in stated] == [OURS, OURS, OURS, None, None]

from datetime import UTC, date, datetime
from decimal import Decimal
from random import Random

import pytest
from django.template import Context, Template
from django.utils import timezone, translation

from ledger import messages
from ledger.messages import Message, msg
from ledger.refusals import RefusalError
from ledger.text import formats, spellings


def plain(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("locale", "language", "amount", "day"),
    [
        ("en_GB", "en", "€4,200.00", "5 Mar 2026"),
        ("en_US", "en", "€4,200.00", "Mar 5, 2026"),
        ("de_DE", "en", "4.200,00 €", "05.03.2026"),
        ("fr_FR", "en", "4 200,00 €", "05/03/2026"),
        ("", "en", "€4,200.00", "5 Mar 2026"),
        ("", "zh-hans", "€4,200.00", "2026年3月5日"),
    ],
)
def test_formats_are_apart_from_the_language(locale, language, amount, day):
    with translation.override(language), formats.override(locale):
        assert (plain(formats.money("4200", "EUR")), formats.day("2026-03-05")) == (amount, day)


@pytest.mark.parametrize(
    ("amount", "currency", "shown"),
    [
        ("5000.00", "JPY", "JP¥5,000"),
        ("5000.50", "JPY", "JP¥5,000.50"),
        ("19.02", "TND", "TND 19.020"),
        ("0.0125", "EUR", "€0.0125"),
        ("-12", "CHF", "-CHF 12.00"),
        ("-0.00", "EUR", "€0.00"),
        ("12", None, "12.00"),
        (None, "EUR", ""),
        ("007", "EUR", "007"),
        ("1E+999", "EUR", "1E+999"),
    ],
)
def test_no_part_of_an_amount_is_hidden(amount, currency, shown):
    assert plain(formats.money(amount, currency)) == shown


def test_a_moment_is_in_the_readers_zone():
    with timezone.override("Asia/Shanghai"), formats.override("de_DE"):
        assert formats.moment(datetime(2026, 3, 5, 23, 30, tzinfo=UTC)) == "06.03.2026 07:30"


def test_a_stored_sentence_is_formatted_for_people_and_not_for_programs():
    words = {"number": "2026-03-05", "day": date(2026, 3, 5), "amount": messages.money("1190.00", "EUR")}
    sentence = msg("%(number)s of %(day)s: %(amount)s at %(rate)s", rate=Decimal("1.085"), **words)
    stored = Message.model_validate_json(sentence.model_dump_json())
    with formats.override("de_DE"):
        assert plain(formats.said(stored)) == "2026-03-05 of 05.03.2026: 1.190,00 € at 1,085"
        assert str(stored) == "2026-03-05 of 2026-03-05: 1190.00 EUR at 1.085"
        assert [plain(formats.figure(each)) for each in ("-12.50 EUR", "40 PCS")] == ["-12,50 €", "40 PCS"]


@pytest.mark.parametrize("locale", formats.LOCALES)
def test_what_is_shown_can_be_typed_back(locale):
    random = Random(locale)
    with formats.override(locale):
        for _ in range(40):
            value = Decimal(random.randint(-(10 ** random.randint(1, 10)), 10**6)).scaleb(-random.randint(0, 4))
            for text in (formats.number(value), formats.editable(f"{value:f}")):
                assert spellings.number(formats.typed_number(text), places=6) == value, text


def test_only_chosen_formats_settle_what_can_be_read_in_two_ways():
    with formats.override("de_DE"):
        assert [formats.typed_number(each) for each in ("1.250", "1,250", "12.50")] == ["1250", "1.250", "12.50"]
        assert formats.typed_day("01/02/2026") == "2026-02-01"
    with formats.override("en_US"):
        assert formats.typed_day("01/02/2026") == "2026-01-02"
    with formats.override("de_DE", is_guess=True):
        assert formats.typed_day("01/02/2026") == "01/02/2026"
        assert spellings.number(formats.typed_number("1.250"), places=2) == 1250
        with pytest.raises(RefusalError):
            spellings.number(formats.typed_number("1.250"), places=6)


@pytest.mark.parametrize(("language", "expected"), [("en", "Result: A, &lt;B&gt;"), ("zh-hans", "结果：A、&lt;B&gt;")])
def test_a_page_takes_the_marks_of_its_language(language, expected):
    page = Template('{% load i18n %}{% translate "Result" %}{% colon %}{{ parts|series }}')
    with translation.override(language):
        assert page.render(Context({"parts": ["A", "<B>"]})) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("华芯科技", "询价来自华芯科技的邮件"),
        ("Acme", "询价来自 Acme 的邮件"),
        (["甲", "乙"], "询价来自甲、乙的邮件"),
        (["好。", "乙"], "询价来自好。乙的邮件"),
    ],
)
def test_a_chinese_sentence_has_spaces_only_round_latin_words(value, expected):
    with translation.override("zh-hans"):
        assert formats.said(msg("询价来自 %(who)s 的邮件", who=value)) == expected

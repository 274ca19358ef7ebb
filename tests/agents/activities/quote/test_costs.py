"""The arithmetic, against brute force and by example."""

import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction
from math import ceil

import pytest

from agents.activities.quote import buying, costing, line_facts, rates, wishes
from agents.activities.quote.market import Market
from ledger.finance.models import ExchangeRate
from ledger.sales.models import Price
from tests.agents.activities.quote.samples import price
from tests.ledger.finance import books, entries

DAY = date(2026, 3, 10)
TEXTS = ("mpn", "manufacturer", "supplier_part", "description", "value", "footprint", "designators", "unit", "remark")
ROW = {"own_price": None, "own_quantity": None, "customer_supplied": False, "attrition_least": 0}


def line(mpn="", quantity=1, line_no=1, **values):
    amount = None if quantity is None else Decimal(quantity)
    usual = {"line_no": line_no, "mpn": mpn, "quantity": amount, "other_columns": {}, "dnp": False, "active": True}
    return dict.fromkeys(TEXTS, "") | usual | values


def cost(lines, boards=1, attrition=0):
    numbered = [each | {"line_no": number} for number, each in enumerate(lines, 1)]
    parts = Market(numbered, "EUR", opened=DAY, today=DAY).parts
    own = ROW | {"attrition_percent": Decimal(attrition)}
    rows = {each.need.name: own | {"marked_supplied": each.need.is_supplied} for each in parts}
    return costing.batch(boards, parts, rows, "EUR")


def brute_force(need, offers):
    """The least that covers each amount, by trying every order of every offer, any number of times."""
    least = [0]
    for amount in range(1, need + 1):
        orders = (
            count * each + least[max(0, amount - count)]
            for start, step, each in offers
            for count in range(ceil(start / step) * step, max(amount, start) + step, step)
        )
        least.append(min(orders))
    return least


def test_no_way_to_buy_is_cheaper():
    rng = random.Random(19)
    for _ in range(150):
        stated = [
            (rng.choice([1, 1, 5, 12, 30, 70]), rng.choice([1, 2, 7, 10, 25]), rng.randint(8, 16))
            for _ in range(rng.randint(1, 6))
        ]
        offers = buying.worthwhile(
            buying.Offer(Decimal(step), ceil(start / step), Decimal(step * each)) for start, step, each in stated
        )
        for need, expected in enumerate(brute_force(80, stated)):
            bought = buying.cheapest(Decimal(need), offers)
            assert sum(each.cost for each in bought) == expected, (need, stated)
            assert sum(each.packs * each.offer.pack for each in bought) >= need
            assert all(each.packs >= each.offer.least for each in bought)


@pytest.mark.parametrize("seed", range(25))
def test_a_random_bom_costs_what_brute_force_finds(db, seed):
    rng, valid, lines, wanted, unknown = random.Random(seed), {}, [], {}, set()
    for day, rate in ((-30, "2"), (-2, "1.25"), (1, "4")):
        ExchangeRate.objects.create(currency="USD", day=DAY + timedelta(day), per_euro=rate)
    ExchangeRate.objects.create(currency="USD", day=DAY, per_euro="1.25")
    for part in ("Ab-1", "Cd-2", "Ef-3"):
        for source, start in rng.sample([(s, n) for s in "XYZ" for n in (1, 10, 40)], rng.randint(1, 6)):
            step, cents, currency = rng.choice([1, 1, 5, 25]), rng.randint(5, 60), rng.choice(["EUR", "USD"])
            first, last = rng.choice([None, -5, 0, 0, 1]), rng.choice([None, None, 9, 0, -1])
            days = {"valid_from": first, "valid_until": last}
            Price.objects.create(
                source=source,
                mpn=rng.choice([part, part.upper()]),
                supplier_part=f"SKU-{part}",
                min_quantity=start,
                multiple=step,
                unit_price=Decimal(cents) / 100,
                currency=currency,
                **{name: DAY + timedelta(offset) for name, offset in days.items() if offset is not None},
            )
            if first != 1 and last != -1:
                valid.setdefault(part, []).append((start, step, Fraction(cents, 125 if currency == "USD" else 100)))
    for _ in range(10):
        part, quantity = rng.choice(["Ab-1", "Cd-2", "Ef-3"]), rng.choice([None, 0, *[1, 2, 3] * 6])
        named = rng.choice([{"mpn": part}, {"mpn": part.lower()}, {"supplier_part": f"sku-{part}"}])
        free = rng.choice([{}] * 6 + [{"dnp": True}, {"active": False}, {"remark": "Consigned"}])
        lines.append(line(quantity=1 if free else quantity, **named, **free))
        if not free and quantity != 0:
            wanted[part] = wanted.get(part, 0) + (quantity or 0)
            unknown |= {part} if quantity is None else set()
    boards, percent = rng.randint(1, 7), rng.choice([0, 2, 15])
    gaps = unknown | (wanted.keys() - valid.keys())
    needs = {part: ceil(Fraction(each * boards * (100 + percent), 100)) for part, each in wanted.items()}
    batch = cost(lines, boards, percent)
    assert len(batch.gaps) == len(gaps)
    assert batch.material == sum(brute_force(needs[part], valid[part])[-1] for part in needs.keys() - gaps)


def test_a_reel_is_topped_up_with_cut_tape(db):
    price("R1", "0.20", 100)
    price("R1", "0.05", 2500, "Reels", multiple=2500)
    assert [(each.amount, each.cost) for each in cost([line("R1")], 2600).bought] == [(2500, 125), (100, 20)]


def test_lengths_are_converted_and_never_priced_as_pieces(db):
    price("WIRE", "2.00", unit="m")
    price("TAPE", "2.00")
    batch = cost([line("WIRE", 250, unit="mm"), line("WIRE", "0.2", unit="M"), line("TAPE", 30, unit="mm")], 10)
    assert (batch.material, batch.gaps, batch.placements) == (10, ["TAPE"], 30)


def test_a_distributors_number_counts_only_for_the_same_part(db):
    price("BAV99,215", "1", supplier_part="100-1")
    price("200-2", "2")
    assert cost([line("BAV99", supplier_part="100-1"), line("X9", supplier_part="200-2")]).material == 3
    assert cost([line("BAT54", supplier_part="100-1")]).gaps == ["BAT54"]


def test_the_latest_price_paid_is_offered_from_the_quantity_bought(db):
    books.open_books()
    price("MCU-1", "5")
    item = {"item_code": "mcu-1", "quantity": "100", "unit": "C62"}
    for reference, net, day in (("A", "100", "2026-03-01"), ("B", "300", "2026-03-02"), ("C", "50", "2026-03-03")):
        entries.invoice(reference, net, code=None, rate=None, day=day, item=item)
    entries.reverse("C")
    assert cost([line("MCU-1")], 10).material == 50
    [bought] = cost([line("MCU-1")], 200).bought
    assert (bought.cost, bought.offer.source) == (600, "Example Supplies, B, 2026-03-02")


@pytest.mark.parametrize(
    ("net", "item", "named", "stands"),
    [
        ("300", {"item_code": "MCU-1", "quantity": "100"}, "B", False),
        ("50", {"item_code": "MCU-1", "quantity": "100"}, "", False),
        ("50", {"name": "Rebate"}, "b", False),
        ("30", {"item_code": "MCU-1", "quantity": "10"}, "B", True),
        ("50", {"name": "Rebate"}, "", True),
        ("50", {"item_code": "MCU-1", "quantity": "100"}, "Z", True),
    ],
)
def test_a_price_that_was_credited_is_not_offered(db, net, item, named, stands):
    books.open_books()
    price("MCU-1", "5")
    entries.invoice("B", "300", code=None, rate=None, item={"item_code": "MCU-1", "quantity": "100"})
    credit = {"is_credit_note": True, "preceding_numbers": named, "day": "2026-03-05"}
    entries.invoice("C", net, code=None, rate=None, item=item, **credit)
    assert cost([line("MCU-1")], 100).material == (300 if stands else 500)
    entries.reverse("C")
    assert cost([line("MCU-1")], 100).material == 300


def test_a_rate_holds_from_the_opening_unless_there_was_none(db):
    days = {"opened": DAY, "today": DAY + timedelta(3)}
    assert rates.rate("TWD", "EUR", **days) is None
    ExchangeRate.objects.create(currency="TWD", day=DAY + timedelta(2), per_euro="40")
    assert rates.rate("TWD", "EUR", **days).value == Decimal("0.025")
    ExchangeRate.objects.create(currency="TWD", day=DAY - timedelta(1), per_euro="25")
    assert rates.rate("TWD", "EUR", **days).value == Decimal("0.04")


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["Please quote 500 boards in USD"], "USD"),
        (["We need your prices in US dollars"], "USD"),
        (["Currency: GBP"], "GBP"),
        (["请以人民币报价"], "CNY"),
        (["请用USD报价"], "USD"),
        (["Please do not quote in USD"], ""),
        (["Quote in USD", "Or quote in euros"], ""),
        (["Please quote in dollars", "QUOTE IN ALL QUANTITIES", "Quote the boards in ENG finish"], ""),
        (["Our turnover in USD has grown"], ""),
    ],
)
def test_which_currency_the_customer_asks_for(written, expected):
    assert wishes.currency(written) == expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"remark": "Free issue"}, True),
        ({"remark": "Customer supplied - do not buy"}, True),
        ({"remark": "客供 无需采购"}, True),
        ({"remark": "We will supply this part"}, True),
        ({"manufacturer": "Customer supplied"}, True),
        ({"remark": "Load the customer-supplied firmware"}, False),
        ({"description": "Transformer, wound to customer supplied drawing"}, False),
        ({"remark": "烧录客户提供的程序"}, False),
        ({"remark": "客供"}, True),
        ({"other_columns": {"Customer supplied?": "Yes"}}, True),
        ({"other_columns": {"Supplied by": "Customer"}}, True),
        ({"other_columns": {"Customer supplied": "No"}}, False),
        ({"remark": "Not customer supplied"}, False),
        ({"remark": "非客供"}, False),
        ({"other_columns": {"Approved by": "Customer"}}, False),
    ],
)
def test_who_supplies_a_part(values, expected):
    assert line_facts.is_supplied(line("X", **values)) is expected


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({"designators": "R1, R2", "footprint": "603"}, ("resistor", "0603")),
        ({"designators": "C1", "footprint": "CAPC1005X55N"}, ("capacitor", "0402")),
        ({"mpn": "RC0805FR-0710KL"}, ("resistor", "0805")),
        ({"designators": "C2", "mpn": "GRM188R71C104KA01D"}, ("capacitor", "0603")),
        ({"designators": "C9", "footprint": "CP_Radial_D8.0mm"}, ("capacitor", "")),
        ({"designators": "LED1", "footprint": "0603"}, ("other", "")),
    ],
)
def test_which_parts_are_chip_passives(values, expected):
    assert line_facts.passive(line(**values)) == expected

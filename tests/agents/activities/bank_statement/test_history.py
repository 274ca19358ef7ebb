"""Which entries are new, however the downloads are cut."""

import random
from datetime import date, timedelta

import pytest

from agents.activities.bank_statement.formats.statements import Entry, Statement
from agents.activities.bank_statement.history import History
from ledger.refusals import RefusalError


def day(number):
    return date(2026, 3, 1) + timedelta(number)


def statement(opening, *entries, last, name="S", form="camt053"):
    """Each entry is a day, an amount and the bank's reference."""
    own = [
        Entry(day=day(at), value_day=day(at), amount=amount, bank_reference=reference, transactions=[])
        for at, amount, reference in entries
    ]
    closing = opening + sum(each.amount for each in own)
    told = {"format": form, "name": name, "account": "A", "currency": "EUR"}
    return Statement(**told, opening=opening, closing=closing, last_day=day(last), entries=own)


def taken(*statements):
    history, posted = History([]), []
    for each in statements:
        if addition := history.compare(each):
            assert not addition.gap
            history.add(each, addition)
            posted += [(each.entries[at].day, each.entries[at].amount) for at in addition.new]
    return sorted(posted)


@pytest.mark.parametrize("seed", range(40))
def test_overlapping_downloads_in_either_format_post_each_entry_once(seed):
    chance = random.Random(seed)
    days = [[(at, chance.choice([-5, -5, 5, 7]), "") for _ in range(chance.randrange(4))] for at in range(8)]
    downloads, reached = [], 0
    while reached < len(days):
        first = chance.randint(0, reached)
        last = chance.randint(first, min(first + 3, len(days) - 1))
        opening = sum(amount for own in days[:first] for _, amount, _ in own)
        entries = (each for own in days[first : last + 1] for each in own)
        downloads.append(statement(opening, *entries, last=last, form=chance.choice(["camt053", "mt940"])))
        reached = max(reached, last + 1)
    assert taken(*downloads) == sorted((day(at), amount) for own in days for at, amount, _ in own)


def test_several_statements_of_one_day_count_once_each_even_if_they_cancel_out():
    there, back = statement(0, (1, 5, "a"), last=1, name="1"), statement(5, (1, -5, "b"), last=1, name="2")
    again = statement(0, (1, 5, "c"), last=1, name="3")
    assert [amount for _, amount in taken(there, back, there, again, back, again)] == [-5, 5, 5]


def test_a_batch_that_the_other_format_splits_is_not_new():
    batch, split = statement(0, (1, -12, ""), last=1), statement(0, (1, -5, ""), (1, -7, ""), last=1, form="mt940")
    assert taken(batch, split) == [(day(1), -12)]
    longer = statement(0, (1, -5, ""), (1, -7, ""), (2, 3, ""), last=2, form="mt940")
    assert taken(batch, longer) == [(day(1), -12), (day(2), 3)]
    with pytest.raises(RefusalError, match="already imported"):
        taken(batch, statement(0, (1, -5, ""), (1, -8, ""), (2, 3, ""), last=2, form="mt940"))


def test_a_split_batch_is_not_new_on_a_day_that_ends_where_it_began():
    batch = statement(0, (1, -12, ""), (1, 12, ""), last=1)
    split = statement(0, (1, -5, ""), (1, -7, ""), (1, 12, ""), last=1, form="mt940")
    assert taken(batch, split) == [(day(1), -12), (day(1), 12)]


def test_a_second_page_counts_even_if_it_is_like_a_part_of_the_first():
    first, second = (
        statement(0, (1, 5, ""), (1, -5, ""), (1, 7, ""), last=1),
        statement(7, (1, 5, ""), (1, -5, ""), last=1),
    )
    assert [amount for _, amount in taken(first, second, second, first)] == [-5, -5, 5, 5, 7]


def test_a_skipped_day_is_found_although_its_value_date_is_on_a_known_one():
    history = History([statement(0, (1, 5, ""), last=1), statement(12, (3, 9, ""), last=3)])
    assert history.compare(statement(0, (1, 5, ""), (1, 7, ""), (3, 9, ""), last=3, form="mt940")).new == [1]


@pytest.mark.parametrize("seed", range(60))
def test_downloads_in_any_order_post_each_entry_once_and_leave_no_difference(seed):
    chance = random.Random(seed)
    days = [[(at, chance.choice([-50, -50, 7, 1300]), "") for _ in range(chance.randrange(4))] for at in range(8)]
    cuts = [sorted(chance.choices(range(8), k=2)) for _ in range(4)]
    history, posted, brought_forward = History([]), [], 0
    for first, last in [*cuts, (0, 7)]:
        opening = 1000 + sum(amount for own in days[:first] for _, amount, _ in own)
        entries = (each for own in days[first : last + 1] for each in own)
        download = statement(opening, *entries, last=last, form=chance.choice(["camt053", "mt940"]))
        if addition := history.compare(download):
            brought_forward += addition.brought_forward if history.statements else opening
            history.add(download, addition)
            posted += [(download.entries[at].day, download.entries[at].amount) for at in addition.new]
    assert sorted(posted) == sorted((day(at), amount) for own in days for at, amount, _ in own)
    assert brought_forward == 1000

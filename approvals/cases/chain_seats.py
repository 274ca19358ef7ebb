"""Turning the steps of an approval chain into seats: one for each distinct person who must accept this draft."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple, assert_never

from django.contrib.auth.models import User

from approvals.activities.acceptance_spec import ChainStep
from approvals.cards.bodies import Seat
from approvals.cases.casework import Casework
from ledger.messages import Message, Text, msg


class _Nominee(NamedTuple):
    """Whom a step names. With no username, the data names nobody, and the accepting teams step in."""

    username: str
    why: Text
    amount: Decimal | None
    vacancy: Text = ""


def seats(work: Casework, steps: list[ChainStep], amount: Decimal | None, rule: Callable[[], list[str]]) -> list[Seat]:
    """`rule` gives the team of each person whom `people`, `teams` and `decision` ask for."""
    limited = bool(work.manifest.acceptance.amount)

    def by_rule() -> list[Seat]:
        return [Seat(team=team, amount=amount, limited=limited, by_rule=True) for team in rule()]

    found: list[Seat] = []
    needs_rule = False
    for step in steps:
        if step.from_amount is not None and amount is not None and amount < step.from_amount:
            continue
        if step.who == "rule":
            found += by_rule()
        elif step.who == "team":
            found += [Seat(team=step.name, amount=amount, limited=limited)] * step.people
        else:
            nominees = list(_nominees(work, step, amount))
            named = [each for each in nominees if each.username or each.vacancy]
            needs_rule |= len(named) < len(nominees)
            found += _seats_of(work, named, limited=limited)
    if (needs_rule or not found) and not any(seat.by_rule for seat in found):
        found += by_rule()
    return _merged(found)


def _nominees(work: Casework, step: ChainStep, amount: Decimal | None) -> Iterator[_Nominee]:
    match step.who:
        case "person":
            yield _Nominee(step.name, msg("Named in the approval chain"), amount)
        case "manager":
            yield _openers_manager(work, amount)
        case "role":
            yield from _of_role(work, step.name, amount)
        case "team" | "rule":
            pass
        case _:
            assert_never(step.who)


def _openers_manager(work: Casework, amount: Decimal | None) -> _Nominee:
    """A case that mail opened counts as opened by the first person who worked on it."""
    if not work.case.preparers:
        return _Nominee("", "", amount)
    key = work.case.preparers[0]
    opener, above = _username(work, key), work.roster.manager_key(key)
    why = msg("Manager of %(who)s, who opened the case", who=opener)
    if above is None:
        return _Nominee("", why, amount, msg("%(who)s opened this, and has no manager.", who=opener))
    return _Nominee(_username(work, above), why, amount)


def _username(work: Casework, key: int) -> str:
    return (work.roster.person(key) or User.objects.get(pk=key)).username


def _of_role(work: Casework, name: str, amount: Decimal | None) -> Iterator[_Nominee]:
    """Someone who is named several times answers for the sum."""
    role = work.manifest.acceptance.roles[name]
    value = work.facts.value(role.people)
    entries = [
        each if isinstance(each, dict) else {"person": each} for each in (value if isinstance(value, list) else [value])
    ]
    for username in dict.fromkeys(each.get("person") or "" for each in entries):
        own = [each for each in entries if (each.get("person") or "") == username]
        label, names = Message(id=role.label), [each["name"] for each in own if each.get("name")]
        shares = [abs(each["amount"]) for each in own if isinstance(each.get("amount"), Decimal)]
        why = msg("%(role)s: %(names)s", role=label, names=names) if names else label
        yield _Nominee(str(username), why, sum(shares, Decimal(0)) if len(shares) == len(own) else amount)


def _seats_of(work: Casework, nominees: list[_Nominee], *, limited: bool) -> list[Seat]:
    """The nominees first, and then the managers whom their limits call for."""
    lines = [_line_of(work, each, limited=limited) for each in nominees]
    return [*(line[0] for line in lines), *(seat for line in lines for seat in line[1:])]


def _line_of(work: Casework, nominee: _Nominee, *, limited: bool) -> list[Seat]:
    roster, amount = work.roster, nominee.amount
    barred = work.case.preparers if work.manifest.acceptance.separation else []
    seat = Seat(person=nominee.username, why=[nominee.why], amount=amount, limited=limited, vacancy=nominee.vacancy)
    if nominee.vacancy:
        return [seat]
    if (person := roster.named(nominee.username)) is None:
        if (person := _leavers_manager(work, nominee.username)) is None:
            vacancy = msg("%(who)s must accept (%(why)s), and has no active account.", who=seat.person, why=nominee.why)
            return [seat.model_copy(update={"vacancy": vacancy})]
        why = msg("In place of %(who)s, who has no active account (%(why)s)", who=seat.person, why=nominee.why)
        seat = seat.model_copy(update={"person": person.username, "why": [why]})
    if person.pk in barred:
        if (manager := next((each for each in roster.managers(person) if each.pk not in barred), None)) is None:
            vacancy = msg("%(who)s prepared this and so cannot accept it, and has no manager who can.", who=person)
            return [seat.model_copy(update={"vacancy": vacancy})]
        why = msg("In place of %(who)s, who prepared it (%(why)s)", who=person, why=nominee.why)
        person, seat = manager, seat.model_copy(update={"person": manager.username, "why": [why]})
    if not limited or roster.covers(person, amount):
        return [seat]
    upper = next(
        (each for each in roster.managers(person) if each.pk not in barred and roster.covers(each, amount)), None
    )
    further = Seat(
        person=upper.username if upper else "",
        why=[msg("The amount is above the limit of %(who)s", who=person)],
        amount=amount,
        limited=True,
        vacancy="" if upper else msg("The amount is above the limit of %(who)s, and of any manager above.", who=person),
    )
    return [seat.model_copy(update={"amount": None, "limited": False}), further]


def _leavers_manager(work: Casework, username: str) -> User | None:
    """None for someone who accepted before they left, since that still fills their seat."""
    submission = work.case.submission or {}
    leaver = User.objects.filter(username=username, is_active=False).first()
    if leaver is None or leaver.pk in (*submission.get("accepted", ()), *submission.get("accepted_for", ())):
        return None
    return next(work.roster.managers(leaver), None)


def _merged(found: list[Seat]) -> list[Seat]:
    """Someone who is named twice accepts once, at the later place, for both reasons and the larger amount."""
    merged: list[Seat] = []
    for seat in found:
        if earlier := next((each for each in merged if seat.person and each.person == seat.person), None):
            merged.remove(earlier)
            larger = max(earlier, seat, key=lambda each: (each.limited, each.amount is None, each.amount or 0))
            seat = larger.model_copy(
                update={"why": [*earlier.why, *(each for each in seat.why if each not in earlier.why)]}
            )
        merged.append(seat)
    return merged

"""Posting to the journal. A correction reverses the entries that no longer hold, and posts those that now do."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from decimal import Decimal
from typing import Any, ClassVar, Literal, NamedTuple

from agents.activities.finance_steps.legs import Amount, Books, summed
from agents.activities.supplier_invoice.steps import books, rates
from agents.protocol.actions import Ask
from agents.steps import expressions
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from approvals import feel
from approvals.cards.bodies import Fact
from approvals.cases.outputs import ResultRow
from approvals.shapes import Shape, Values
from ledger.finance import currencies, posting
from ledger.finance.posting import JournalLine, Leg
from ledger.messages import Message, msg
from ledger.refusals import RefusalError
from ledger.text import spellings

_READS = [books.COMPANY, books.ACCOUNT, books.TAX_CODE, books.EXCHANGE_RATE, books.PERIOD]
_RATE = ("exchange_rate", "rate_source", "rate_date")
_WHOLE = "journal_is_whole"


class Line(Shape):
    table: str = setting(msg("For each row of"), msg("Leave it empty for a single line."), "table", default="")
    account: str = setting(msg("Account"), msg("By default, general expenses."), "feel", per_row=True, default="")
    debit: str = setting(msg("Debit"), msg("With its VAT."), "feel", per_row=True, default="")
    credit: str = setting(msg("Credit"), None, "feel", per_row=True, default="")
    vat: str = setting(msg("VAT"), msg("For a purchase: the VAT within the amount."), "feel", per_row=True, default="")
    tax_code: str = setting(
        msg("Tax code"), msg("By default it follows from the VAT."), "feel", per_row=True, default=""
    )
    cost_centre: str = setting(msg("Cost centre"), None, "feel", per_row=True, default="")
    currency: str = setting(msg("Currency"), msg("By default, the base currency."), "feel", per_row=True, default="")
    country: str = setting(
        msg("Seller's country"), msg("It tells whose VAT this is."), "feel", per_row=True, default=""
    )
    day: str = setting(msg("Date of the rate"), msg("By default, the posting date."), "feel", per_row=True, default="")

    def given(self, scope: Scope) -> str:
        values = expressions.listed(getattr(self, name) for name in _FORMULAS)
        return f"for row in {scope.tables[self.table].rows} return {values}" if self.table else f"[{values}]"


_FORMULAS = [name for name in Line.model_fields if name != "table"]


class _Entry(NamedTuple):
    head: Values
    lines: list[JournalLine]

    def books_the_same(self, other: "_Entry") -> bool:
        return (self.head["currency"], self.lines) == (other.head["currency"], other.lines)


class Post(Step):
    title: ClassVar[Message] = msg("Post to the journal")
    help: ClassVar[Message] = msg(
        "Drafts balanced journal entries, with their VAT and their amounts in the base currency."
    )
    results: ClassVar[tuple[str, ...]] = ("total", "currency", "lines")
    own_tables: ClassVar[tuple[str, ...]] = (books.ENTRY, books.JOURNAL_LINE)

    kind: Literal["post"] = "post"
    lines: list[Line] = setting(msg("Lines"), min_length=1)
    balance: str = setting(
        msg("Balancing account"), msg("A formula for the account that takes the other side."), "feel", default=""
    )
    description: str = setting(msg("Description"), None, "template", default="{case.title}")
    day: str = setting(
        msg("Posting date"),
        msg("If its period is closed, the first open day after it."),
        "feel",
        default="case.opened_on",
    )

    def given(self, scope: Scope) -> str:
        lines = expressions.listed(line.given(scope) for line in self.lines)
        return expressions.listed(
            [lines, self.balance, self.day, expressions.listed(expressions.in_template(self.description))]
        )

    def names(self, scope: Scope) -> dict[str, list[str]]:
        return {address: scope.tables[address].order for address in self.own_tables}

    def implies(self, scope: Scope) -> Values:
        tables = {each: scope.tables[each] for each in self.own_tables}
        specs: Values = {
            address: {"computed": [n for n in each.order if n not in each.key]} for address, each in tables.items()
        }
        specs[books.JOURNAL_LINE]["columns"] = [
            "entry",
            "line_no",
            "account",
            "cost_centre",
            "tax_code",
            "debit",
            "credit",
        ]
        closed = (
            "some entry in journal_entry, period in closed_periods"
            " satisfies entry.posting_date between period.first_day and period.last_day"
        )
        whole = {"label": msg("The draft holds the entries that were derived, and no other").id, "check": _WHOLE}
        recheck = {"item": scope.id, "label": msg("The posting date's period has been closed.").id, "when": closed}
        return scope.must_succeed() | {
            "tables": specs,
            "reads": _READS,
            "private": scope.unlisted([*_READS, *self.own_tables]),
            "lookups": {"closed_periods": {"address": books.PERIOD, "where": {"is_closed": "true"}}},
            "rechecks": {f"{scope.id}_period": recheck},
            "measures": {_WHOLE: f"results.{scope.id} = null or results.{scope.id}.lines = size.journal_line"},
            "criteria": {_WHOLE: whole},
            "ports": {port: {"criteria": [_WHOLE]} for port in scope.activity.manifest.ports},
        }

    def faults(self, scope: Scope) -> Iterator[Finding]:
        if sum(isinstance(step, Post) for step in scope.steps.values()) > 1:
            yield (), msg("An activity posts in one step. Put all the lines in it.")
        for address in set(self.own_tables).intersection(scope.activity.manifest.tables):
            yield (), msg("It writes `%(table)s` by itself. Take that out of `tables`.", table=address)
        if not all(line.debit or line.credit for line in self.lines):
            yield ("lines",), msg("Each line needs a debit or a credit.")
        if not self.balance and len(self.lines) == 1 and not self.lines[0].table:
            yield ("balance",), msg("One line cannot balance. Name a balancing account.")

    def skip(self, run: Run) -> Outcome:
        return self._outcome(run, [], books.first_open_day(run.context, run.situation.case.today.isoformat()), "")

    def run(self, run: Run) -> Outcome:
        lines, balance, wanted_day, for_description = run.given
        ledger, day = Books(run.context), books.first_open_day(run.context, _day(wanted_day))
        groups: dict[tuple[str, str], list[Leg]] = defaultdict(list)
        for line, rows in zip(self.lines, lines, strict=True):
            for amount in (_amount(line, dict(zip(_FORMULAS, row, strict=True)), ledger.base, day) for row in rows):
                # An entry has one currency and one rate.
                groups[amount.currency, "" if amount.currency == ledger.base else amount.day] += ledger.legs(amount)
        entries, notes = [], []
        for (currency, rated_on), own in sorted(groups.items(), key=lambda each: each[0][::-1]):
            if not (legs := self._balanced(summed(own), ledger, balance)):
                continue
            size = sum(leg.amount for leg in legs if leg.amount > 0)
            rate = rates.find(
                run.context, {"currency": currency, "issue_date": rated_on or day, "gross": size}, ledger.base
            )
            if isinstance(rate, rates.Question):
                prompt, basis = msg("At what rate is this posted?"), [Fact(label=msg("Why"), value=rate.why)]
                return Outcome(
                    prompt, then=Ask(item=run.id, topic=rates.TOPIC, prompt=prompt, fields=[rate.field], basis=basis)
                )
            if currency != ledger.base:
                worth = msg(
                    "%(amount)s at %(rate)s", amount=currencies.shown(Decimal(size), currency), rate=f"{rate.value:f}"
                )
                label = msg("Rate given by a person") if rate.source == "person" else msg("Exchange rate")
                notes += [Fact(label=label, value=each) for each in (worth, rate.doubt) if each]
            head = {"currency": currency, "description": expressions.written(self.description, for_description)}
            valued = posting.in_base(legs, rate.value, ledger.base, "")
            entries.append(_Entry(head | rate.fields(), posting.journal_lines(valued)))
        return self._outcome(run, entries, day, ledger.base, notes)

    def _balanced(self, legs: list[Leg], ledger: Books, account: object) -> list[Leg]:
        if not (rest := sum(leg.amount for leg in legs)):
            return legs
        if not account:
            raise RefusalError(
                msg("The debits and the credits differ by %(amount)s.", amount=abs(rest)), code="unbalanced"
            )
        return [*legs, Leg("other", ledger.account(_code(account)), Decimal(-rest))]

    def _outcome(self, run: Run, wanted: list[_Entry], day: str, base: str, notes: list[Fact] | None = None) -> Outcome:
        posted = _posted(run)
        undone = {each.head["reverses"] for each in posted}
        standing = [each for each in posted if not (each.head["reverses"] or each.head["reference"] in undone)]
        new = []
        for entry in wanted:
            if same := next((each for each in standing if each.books_the_same(entry)), None):
                standing.remove(same)
            else:
                new.append(entry._replace(head=entry.head | {"posting_date": day, "reverses": None}))
        entries = [*(_reversal(run, each, day) for each in standing), *new]
        heads: list[ResultRow] = []
        lines: list[ResultRow] = []
        for number, entry in enumerate(entries, len(posted) + 1):
            reference = f"{run.situation.case.first_number}/{number}"
            heads.append({"key": {"reference": reference}, "patch": entry.head | {"line_count": len(entry.lines)}})
            for cells in (feel.to_json(asdict(line)) for line in entry.lines):
                lines.append({"key": {"entry": reference, "line_no": int(cells.pop("line_no"))}, "patch": cells})
        total = sum((_worth(entry) for entry in wanted), currencies.ZERO)
        return Outcome(
            msg("Journal entries derived: %(count)s.", count=len(entries)),
            {"total": total, "currency": base, "lines": len(lines)},
            {books.ENTRY: heads, books.JOURNAL_LINE: lines} if heads or books.ENTRY in run.situation.draft else {},
            replace=True,
            notes=notes or [],
        )


def _worth(entry: _Entry) -> Decimal:
    """In the base currency: the purchases with their VAT, less refunds. An entry with none is worth its debits."""
    zero = currencies.ZERO
    if bought := [line for line in entry.lines if line.role != "other"]:
        return sum(((line.base_debit or zero) - (line.base_credit or zero) for line in bought), zero)
    return sum((line.base_debit or zero for line in entry.lines), zero)


def _posted(run: Run) -> list[_Entry]:
    """By the cases that this one corrects."""
    case, context = run.situation.case, run.context
    if not case.corrects:
        return []
    own = {row["reference"] for row in run.drafted(books.ENTRY)}
    heads = context.read(books.ENTRY, {"reference__startswith": f"{case.first_number}/"})
    return [
        _Entry(
            head,
            posting.journal_lines(map(posting.as_leg, context.read(books.JOURNAL_LINE, {"entry": head["reference"]}))),
        )
        for head in heads
        if head["reference"] not in own
    ]


def _reversal(run: Run, entry: _Entry, day: str) -> _Entry:
    head = {name: entry.head[name] for name in ("currency", "description", *_RATE)}
    head["posting_date"] = books.first_open_day(run.context, max(day, entry.head["posting_date"]))
    return _Entry(head | {"reverses": entry.head["reference"]}, posting.reverse(map(asdict, entry.lines)))


def _amount(line: Line, values: Values, base: str, day: str) -> Amount:
    if values["debit"] is None and values["credit"] is None:
        raise RefusalError(msg("A line has no amount. Fill in what it is taken from."))
    debit, credit, vat = (_number(values[name]) for name in ("debit", "credit", "vat"))
    return Amount(
        account=_code(values["account"]),
        gross=debit - credit,
        vat=(-vat if credit and not debit else vat) if line.vat else None,
        tax_code=_code(values["tax_code"]),
        cost_centre=_code(values["cost_centre"]),
        currency=_code(values["currency"]).upper() or base,
        country=_code(values["country"]),
        day=_day(values["day"] or day),
    )


def _number(value: Any) -> Decimal:
    return value if isinstance(value, Decimal) else spellings.number(value or 0, places=3)


def _code(value: object) -> str:
    return str(feel.to_json(value) or "").strip()


def _day(value: object) -> str:
    return spellings.day(_code(value)).isoformat()

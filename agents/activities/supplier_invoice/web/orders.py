"""Purchase orders with what is received and billed of them: the pages and the route."""

from datetime import date
from decimal import Decimal

from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import Max, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe
from pydantic import Field
from rest_framework.request import Request

from agents.activities.supplier_invoice.queries import billed
from agents.activities.supplier_invoice.web import entry_cases, finance_access
from approvals.api.routes import Page, Paged, PersonView, route
from approvals.cases import access
from approvals.shapes import Shape
from approvals.web.visitors import user_of
from ledger import dictionary
from ledger.finance import currencies
from ledger.finance.models import Company
from ledger.messages import msg
from ledger.purchasing import numbers, progress
from ledger.purchasing.models import OrderLine
from ledger.purchasing.progress import Progress
from ledger.refusals import ForbiddenError

_PAGE = 50


class OrderQuery(Paged):
    order: str = Field(default="", pattern=r"^[^\x00]*$", description="An order's number, in any spelling.")
    supplier: str = Field(default="", pattern=r"^[^\x00]*$", description="A supplier's code.")


class OrderLineProgress(Shape):
    """Quantities are in `unit`. `billed` counts posted invoices and credit notes that are not reversed."""

    order: str
    line: int
    supplier: str
    ordered_on: date | None
    description: str
    unit: str
    ordered: Decimal
    received: Decimal
    billed: Decimal
    currency: str
    billed_amount: Decimal
    is_closed: bool


def reads_all(user: User) -> bool:
    return finance_access.may_read(user) or access.may_read(user, dictionary.table("purchasing.order_line"))


def readable(user: User) -> QuerySet[OrderLine]:
    """A buyer sees their own lines, even from outside any team."""
    if reads_all(user):
        return OrderLine.objects.all()
    if not (own := OrderLine.objects.filter(buyer=user.username)).exists():
        raise ForbiddenError(msg("None of your teams works with orders. An admin can let you view them."))
    return own


@require_safe
def order_list(request: HttpRequest) -> HttpResponse:
    user, search = user_of(request), request.GET.get("q", "").replace("\0", "").strip()
    lines = readable(user)
    named = Q(order_key__contains=numbers.key(search)) | Q(supplier__in=finance_access.suppliers(search))
    keys = (lines.filter(named) if search else lines).values("order_key").annotate(last=Max("pk")).order_by("-last")
    page = Paginator(keys, _PAGE).get_page(request.GET.get("page"))
    by_order: dict[str, list[Progress]] = {each["order_key"]: [] for each in page}
    for each in _standing(lines.filter(order_key__in=by_order)).lines:
        by_order[each.line.order_key].append(each)
    context = {
        "page": page,
        "search": search,
        "rows": [(own[0].line, all(each.line.is_closed for each in own), _worth(own)) for own in by_order.values()],
        "hide_tabs": not finance_access.may_read(user),
        "company": Company.objects.first(),
        "may_import": user.has_perm("purchasing.add_orderline"),
    }
    return render(request, "supplier_invoice/orders.html", context)


@require_safe
def order(request: HttpRequest, number: str) -> HttpResponse:
    user = user_of(request)
    standing = _standing(readable(user).filter(order_key=numbers.key(number)))
    if not (lines := standing.lines):
        raise Http404
    billings = [(each.line, billing) for each in lines for billing in each.billings]
    references = [billing.invoice.reference for _line, billing in billings]
    links = entry_cases.links([*references, *(each.reference for each in standing.unplaced)], access.visible(user))
    context = {
        "order": lines[0].line,
        "buyers": User.objects.filter(username__in={each.line.buyer for each in lines}),
        "lines": lines,
        "worth": _worth(lines),
        "receipts": [receipt for each in lines for receipt in each.receipts],
        "billings": [(line, billing, links.get(billing.invoice.reference)) for line, billing in billings],
        "unplaced": [(each, links.get(each.reference)) for each in standing.unplaced],
    }
    return render(request, "supplier_invoice/order.html", context)


def _standing(lines: QuerySet[OrderLine]) -> billed.Standing:
    """Of these lines alone, though an invoice is placed among all those of its order."""
    keys = dict(lines.values_list("pk", "order_key"))
    whole = billed.of(set(keys.values()))
    return billed.Standing([each for each in whole.lines if each.line.pk in keys], whole.unplaced)


def _worth(lines: list[Progress]) -> dict[str, dict[str, Decimal]]:
    """By currency. What is received is valued at the order's prices."""
    worth: dict[str, dict[str, Decimal]] = {}
    for each in lines:
        line = each.line
        sums = worth.setdefault(line.currency, dict.fromkeys(("ordered", "received", "billed"), Decimal(0)))
        sums["ordered"] += currencies.rounded(line.quantity * line.price, line.currency)
        sums["received"] += currencies.rounded(each.received * line.price, line.currency)
        sums["billed"] += each.billed_amount
    return worth


class OrderLines(PersonView):
    ordering = "pk"

    @route("list_order_lines", query=OrderQuery, reply=Page[OrderLineProgress])
    def get(self, request: Request, query: OrderQuery) -> Page[OrderLineProgress]:
        """Purchase order lines, with how much of each is received and billed."""
        lines = readable(self.user)
        if query.order:
            lines = lines.filter(order_key=numbers.key(query.order))
        if query.supplier:
            lines = lines.filter(supplier__code=query.supplier)
        page = self.page(lines, lambda line: line.pk)
        found = sorted(_standing(lines.filter(pk__in=page.results)).lines, key=lambda each: each.line.pk)
        return Page(results=[*map(_shown, found)], next=page.next)


def _shown(own: Progress) -> OrderLineProgress:
    line = own.line
    return OrderLineProgress(
        order=line.order,
        line=line.line,
        supplier=line.supplier.code,
        ordered_on=line.ordered_on,
        description=line.description,
        unit=line.unit,
        ordered=progress.plain(line.quantity),
        received=progress.plain(own.received),
        billed=progress.plain(own.billed),
        currency=line.currency,
        billed_amount=currencies.plain(own.billed_amount),
        is_closed=line.is_closed,
    )

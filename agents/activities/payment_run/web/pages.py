from decimal import Decimal
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_http_methods, require_safe

from agents.activities.payment_run import runs
from agents.activities.payment_run.web import downloads, holding
from agents.activities.supplier_invoice.web import finance_access
from approvals.cases import access
from approvals.models import Case
from approvals.services import new_cases
from approvals.web.visitors import user_of
from ledger.finance.models import Invoice, Payment, PaymentStatus
from ledger.finance.payments import holds, returns
from ledger.finance.reports import payments as report
from ledger.finance.reports import sums
from ledger.finance.reports.payables import Payables
from ledger.messages import msg
from ledger.refusals import RefusalError

_PAGE = 100
_MOST_HELD = 500


class HoldForm(forms.Form):
    reason = forms.CharField(label=_("Reason"), max_length=500, help_text=_("Each run shows it beside the invoice."))


class Filters(forms.Form):
    supplier = forms.CharField(required=False)
    state = forms.ChoiceField(choices=Payment.State.choices, required=False)


class Origin(forms.Form):
    case = forms.UUIDField()


@require_safe
def payments(request: HttpRequest) -> HttpResponse:
    user, filters = finance_access.reader(request), Filters(request.GET)
    chosen = filters.cleaned_data if filters.is_valid() else {}
    page = Paginator(report.payments(**chosen), _PAGE).get_page(request.GET.get("page"))
    cases = access.visible(user).filter(number__in={each.run.reference for each in page})
    ids = dict(cases.values_list("number", "pk"))
    ends = PaymentStatus.objects.filter(payment__in=[each.pk for each in page], state__in=Payment.ENDED)
    reasons = {each.payment_id: returns.why(each) for each in ends}
    context = {
        "page": page,
        "rows": [
            (each, Payment.State(each.state).label, ids.get(each.run.reference), reasons.get(each.pk)) for each in page
        ],
        "chosen": chosen,
        "states": Payment.State.choices,
        "in_transit": report.in_transit(chosen.get("supplier", "")),
        "base": sums.base_currency(),
    }
    return render(request, "payment_run/payments.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
def hold(request: HttpRequest, invoice_id: int) -> HttpResponse:
    user = user_of(request)
    holding.require(user)
    invoice, origin = get_object_or_404(Invoice, pk=invoice_id), Origin(request.GET)
    back = reverse("case", args=[origin.cleaned_data["case"]]) if origin.is_valid() else reverse("open_items")
    lets_go = "let_go" in request.POST
    form = HoldForm(request.POST if request.method == "POST" and not lets_go else None)
    if lets_go or form.is_valid():
        holding.change(invoice, user, is_held=not lets_go, reason="" if lets_go else form.cleaned_data["reason"])
        said = gettext("Invoice %(number)s can be paid again.") if lets_go else gettext("Invoice %(number)s is held.")
        messages.success(request, said % {"number": invoice.number})
        return redirect(back)
    context = {"invoice": invoice, "hold": holds.of(invoice), "form": form, "back": back}
    return render(request, "payment_run/hold.html", context, status=400 if form.errors else 200)


@require_http_methods(["GET", "HEAD", "POST"])
def held(request: HttpRequest) -> HttpResponse:
    """The held invoices that are open, to let go or to record as paid, several at once."""
    user = user_of(request)
    holding.require(user)
    page = Paginator([row for row in Payables().items() if row["is_held"]], _MOST_HELD).get_page(
        request.GET.get("page")
    )
    invoices = Invoice.objects.select_related("hold").in_bulk([row["invoice_id"] for row in page])
    rows = [(row, invoices[row["invoice_id"]]) for row in page]
    if request.method == "POST":
        ticked = set(request.POST.getlist("invoice"))
        chosen = [(row, each) for row, each in rows if "all" in request.POST or each.reference in ticked]
        if not chosen:
            raise RefusalError(msg("Tick at least one invoice."), code="invalid")
        if "paid" in request.POST:
            paid = [_as_paid(each, row["stated_open"], request.POST.get(f"paid_{each.pk}", "")) for row, each in chosen]
            return redirect("case", new_cases.open_case(user, runs.ACTIVITY, given={"paid_elsewhere": paid}).pk)
        holding.let_go_all([each for _, each in chosen], user)
        messages.success(request, gettext("Invoices that can be paid again: %(count)s.") % {"count": len(chosen)})
        return redirect("held_invoices")
    shown = [(row, each.hold, f"{abs(holds.likely_paid(each, row['stated_open'])):f}") for row, each in rows]
    return render(request, "payment_run/held.html", {"page": page, "rows": shown})


@require_safe
def payment_file(request: HttpRequest, case_id: UUID) -> HttpResponseBase:
    return downloads.payment_file(_case(request, case_id), user_of(request))


@require_safe
def by_hand(request: HttpRequest, case_id: UUID) -> HttpResponseBase:
    return downloads.by_hand(_case(request, case_id), user_of(request), labelled=True)


def _as_paid(invoice: Invoice, still_open: Decimal, stated: str) -> str:
    amount = runs.amount_paid(invoice, still_open, stated.strip())
    return invoice.reference if amount == still_open else f"{invoice.reference}={abs(amount):f}"


def _case(request: HttpRequest, case_id: UUID) -> Case:
    return get_object_or_404(access.visible(user_of(request)), pk=case_id, activity=runs.ACTIVITY)

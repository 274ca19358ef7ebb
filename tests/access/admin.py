"""Who may use each page of admin."""

from tests.access.rows import ADMIN, AUDITOR, NOBODY, PEOPLE, STAFF, get, post

READERS = AUDITOR | ADMIN
INSIDE = READERS | STAFF
_DECISION_TABLE = "/admin/approvals/activityversion/tables/supplier_invoice/Approvers/"
_CHAIN = {"version": "1", "do": "publish", "0-who": "rule:", "due_days": "2", "escalate_days": "0"}
_DESIGNER = "/admin/designer/design/"
_DESIGN = f"{_DESIGNER}visit/"
_DESIGN_FORMS = (
    *("new/ask/", "steps/fill_in/", "checks/", "approvers/", "after/", "instructions/", "general/"),
    *("rules/size_rules/", "files/", "files/manual.md/"),
)
_RECORD_TYPE = {
    "seen": "{record_seen}",
    "record-label": "Visit",
    "record-fields": "0",
    "record-0-label": "Number",
    "record-0-type": "text",
    "record-0-is_key": "on",
}


def model(label, *, view=READERS, listing=None, add=NOBODY, change=NOBODY, delete=NOBODY):
    """The stock pages of a model. Django checks the permission before it reads a form, so the forms go empty."""
    root = f"/admin/{label.replace('.', '/')}/"
    one = f"{root}{{{label.replace('.', '_')}}}/"
    return [
        *either(root, listing or view),
        *either(f"{root}add/", add),
        *either(one, INSIDE),  # only redirects
        *either(f"{one}history/", view),
        get(f"{one}change/", view),
        post(f"{one}change/", change, inert=True),
        *either(f"{one}delete/", delete),
    ]


def either(path, who):
    return [get(path, who), post(path, who, inert=True)]


ROWS = [
    *either("/admin/", INSIDE),
    *either("/admin/login/", INSIDE),
    post("/admin/logout/", PEOPLE, inert=True),
    *either("/admin/password_change/", INSIDE),
    get("/admin/password_change/done/", INSIDE),
    get("/admin/jsi18n/", INSIDE),
    *either("/admin/crm/", READERS),
    *either("/admin/nothing/", NOBODY),
    *either("/admin/r/0/0/", NOBODY),
    get("/admin/autocomplete/?app_label=crm&model_name=contact&field_name=company", READERS),
    get("/admin/dashboard/", READERS),
    *either("/admin/import/", ADMIN),
    *either("/admin/import/{upload}/", ADMIN),
    get("/admin/import/staff/template/?filled", ADMIN),
    # Accounts and integration
    *model("auth.user", add=ADMIN, change=ADMIN, delete=ADMIN),
    *either("/admin/auth/user/{owner}/password/", ADMIN),
    *model("adminsite.team", add=ADMIN, change=ADMIN),  # this one is a role, which cannot be deleted
    *model("accounts.token", add=ADMIN),
    *model("accounts.factorpolicy", add=READERS, change=ADMIN),  # there is only one, to which adding leads
    *model("sso.provider", add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("webhooks.endpoint", view=ADMIN, add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("webhooks.delivery", view=ADMIN),
    *model("mail.mailbox", add=ADMIN, change=ADMIN),  # this one has brought mail, so it cannot be deleted
    get("/admin/mail/mailbox/google/", ADMIN),
    get("/admin/mail/mailbox/{mail_mailbox}/google/", ADMIN),
    *model("mail.mail"),
    *model("mail.recipient"),
    # Activities and cases
    get("/admin/approvals/activityversion/updates/{update}/", READERS),
    post("/admin/approvals/activityversion/updates/{update}/", ADMIN, {"do": "refuse", "version": "1"}),
    get("/admin/moves/parts/", ADMIN),
    post("/admin/moves/parts/", ADMIN, {"version": "1"}, inert=True),  # the page's own tests cover moving
    *model("approvals.activityversion"),
    get("/admin/approvals/activityversion/tables/", READERS),
    get(_DECISION_TABLE, READERS),
    post(_DECISION_TABLE, READERS, {"version": "1"}, inert=True),  # trying it; the editor's own tests cover publishing
    *model("approvals.activitybudget", add=ADMIN, change=ADMIN, delete=ADMIN),
    get("/admin/chains/", READERS),
    get("/admin/chains/supplier_invoice/", READERS),
    post("/admin/chains/supplier_invoice/", ADMIN, _CHAIN),
    *model("approvals.position", add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("approvals.holiday", add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("approvals.absence", add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("approvals.case"),
    *model("approvals.card"),
    *model("approvals.outboxcall"),
    # The designer
    get(_DESIGNER, READERS),
    post(_DESIGNER, ADMIN, {"do": "start", "label": "Another", "team": "sales", "approvers": "approvers"}),
    *(get(f"{_DESIGN}{page}", READERS) for page in ("", "record/", "export/", "publish/", *_DESIGN_FORMS)),
    *(post(f"{_DESIGN}{page}", ADMIN, {"do": "refresh"}, inert=True) for page in _DESIGN_FORMS),
    post(_DESIGN, ADMIN, {"do": "down fill_in"}),
    post(f"{_DESIGN}record/", ADMIN, _RECORD_TYPE),
    post(f"{_DESIGN}publish/", ADMIN, {"do": "publish", "seen": "{design_seen}"}),
    *either(f"{_DESIGN}trial/", ADMIN),
    # Master data
    *model("records.recordtype", add=ADMIN, change=ADMIN),
    *model("crm.company", add=ADMIN, change=ADMIN),
    *model("crm.contact", add=ADMIN, change=ADMIN),
    *model("sales.inquiry", add=ADMIN, change=ADMIN),
    *model("sales.bomline", add=ADMIN, change=ADMIN),
    *model("sales.customerterms", add=ADMIN, change=ADMIN),
    *model("sales.bomlayout", add=ADMIN, change=ADMIN),
    *model("sales.price", add=ADMIN, change=ADMIN),
    *model("sales.quote"),
    *model("sales.order"),
    *model("sales.learntpart", change=ADMIN),  # only a release adds a lesson
    *model("finance.learntcoding", change=ADMIN),
    *model("finance.learntlayout", change=ADMIN),
    *model("purchasing.orderline", add=ADMIN, change=ADMIN),
    *model("purchasing.goodsreceipt", add=ADMIN, change=ADMIN),
    *model("finance.costcentre", add=ADMIN, change=ADMIN),
    *model("finance.account", add=ADMIN, change=ADMIN),
    *model("finance.supplier", add=ADMIN, change=ADMIN),
    *model("finance.period", add=ADMIN, change=ADMIN),
    *model("finance.company", change=ADMIN),  # there is only one
    *model("finance.taxcode", add=ADMIN, change=ADMIN),
    *model("finance.exchangerate", add=ADMIN, change=ADMIN),
    *either("/admin/finance/exchangerate/ecb/", ADMIN),
    # What only a release writes
    *model("finance.depositclearing"),
    *model("finance.paymentrun"),
    *model("finance.payment"),
    *model("finance.paymentstatus"),
    *model("finance.paymenthold"),
    *model("finance.allocation"),
    *model("finance.bankstatement"),
    *model("finance.bankentry"),
    *model("finance.bankbooking"),
    *model("finance.invoice"),
    *model("finance.invoiceline"),
    *model("finance.vatgroup"),
    *model("finance.journalentry"),
    *model("finance.journalline"),
    *model("ledger.draftrow"),
    *model("ledger.release"),
    *model("ledger.change"),
    *model("ledger.trailentry"),
    # The language model
    *model("exchanges.inspectedturn", change=READERS),  # a POST only shows the page
    *model("exchanges.modelstatus", listing=INSIDE, change=ADMIN),  # the list only redirects
]

"""Who may use each page of admin."""

from tests.access.rows import ADMIN, AUDITOR, EVERYONE, NOBODY, PEOPLE, STAFF, get, post

INSIDE = STAFF | AUDITOR | ADMIN


def model(label, *, view=ADMIN, listing=None, add=NOBODY, change=NOBODY, delete=NOBODY):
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
    *either("/admin/login/", EVERYONE),
    post("/admin/logout/", PEOPLE, inert=True),
    *either("/admin/password_change/", INSIDE),
    get("/admin/password_change/done/", INSIDE),
    get("/admin/jsi18n/", INSIDE),
    *either("/admin/crm/", ADMIN),
    *either("/admin/nothing/", NOBODY),
    *either("/admin/r/0/0/", NOBODY),
    get("/admin/autocomplete/?app_label=crm&model_name=contact&field_name=company", ADMIN),
    # Accounts and integration
    *model("auth.user", add=ADMIN, change=ADMIN, delete=ADMIN),
    *either("/admin/auth/user/{owner}/password/", ADMIN),
    *model("auth.group", add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("accounts.token", add=ADMIN),
    *model("webhooks.endpoint", add=ADMIN, change=ADMIN, delete=ADMIN),
    *model("webhooks.delivery"),
    # Master data
    *model("crm.company", add=ADMIN, change=ADMIN),
    *model("crm.contact", add=ADMIN, change=ADMIN),
    *model("sales.inquiry", add=ADMIN, change=ADMIN),
    *model("sales.bomline", add=ADMIN, change=ADMIN),
    *model("sales.customerterms", add=ADMIN, change=ADMIN),
    *model("sales.bomlayout", add=ADMIN, change=ADMIN),
    *model("finance.account", add=ADMIN, change=ADMIN),
    *model("finance.supplier", add=ADMIN, change=ADMIN),
    *model("finance.period", add=ADMIN, change=ADMIN),
    # What only a release writes
    *model("finance.invoice"),
    *model("finance.invoiceline"),
    *model("finance.vatgroup"),
    *model("finance.journalentry"),
    *model("finance.journalline"),
    *model("ledger.draft"),
    *model("ledger.draftrow"),
    *model("ledger.release"),
    *model("ledger.change"),
    *model("ledger.trailentry"),
    # The language model
    *model("exchanges.inspectedturn", change=ADMIN),  # a POST only shows the page
    *model("exchanges.modelstatus", listing=INSIDE, change=ADMIN),  # the list only redirects
]

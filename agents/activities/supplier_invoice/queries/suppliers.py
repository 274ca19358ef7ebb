"""What other cases, and admins, have done to the suppliers that a case's seller may be."""

from agents.activities.supplier_invoice import supplier_match
from agents.activities.supplier_invoice.queries.cases import Facts, drafted, earlier_invoices, latest_details
from agents.activities.supplier_invoice.steps import books
from agents.activities.supplier_invoice.steps.suppliers import NEW_TOPIC
from approvals.activities import versions
from approvals.cases.signatures import Submission
from approvals.models import Card, Case
from approvals.shapes import Values
from ledger import dictionary
from ledger.drafts import overlay
from ledger.finance import identifiers
from ledger.finance.models import Supplier
from ledger.messages import Message
from ledger.models import Change
from ledger.releases import change_feed


def entered_elsewhere(case: Case, facts: Facts) -> list[Values]:
    """The new suppliers in the drafts of other open cases."""
    others = Case.objects.filter(activity=case.activity, driver=case.driver).exclude(pk=case.pk)
    open_statuses = [each for each in Case.Status if each != Case.Status.FINISHED]
    rows = drafted(others.filter(status__in=open_statuses), books.SUPPLIER)
    taken = set(Supplier.objects.filter(code__in={row["code"] for row in rows}).values_list("code", flat=True))
    return [{name: row[name] for name in (*supplier_match.FIELDS, "case")} for row in rows if row["code"] not in taken]


def asking(case: Case, facts: Facts) -> str:
    """The number of the earliest open case that has the same seller, and no supplier for it yet."""
    sellers = [
        dict.fromkeys(supplier_match.FIELDS, "")
        | {"code": each["case"], "name": each["seller_name"], "vat_id": each["seller_vat_id"]}
        | {"bank_accounts": each["bank_accounts"], "active": True}
        for each in earlier_invoices(case)
        if not each["supplier"]
    ]
    likely = {each.code for each in supplier_match.candidates(_seller(facts), sellers) if each.likely}
    return next((str(each["code"]) for each in sellers if each["code"] in likely), "")


def have_changed(case: Case, facts: Facts) -> bool:
    """Whether the search for the supplier would now find what calls for another answer."""
    invoice, found = facts["head"], facts["results"].get("match_supplier", {})
    if not invoice or "seen" not in found:
        return False
    own = {row["code"]: row for row in drafted(Case.objects.filter(pk=case.pk), books.SUPPLIER)}
    record = own.get(invoice["supplier"])
    if facts["on_file"]:
        return record is not None and _is_overtaken(record)
    suppliers = [*Supplier.objects.values(*supplier_match.FIELDS), *facts["entered_elsewhere"]]
    now, seen = supplier_match.candidates(_seller(facts), suppliers), set(found["seen"]) - own.keys()
    if record is None:
        return {each.code for each in now} - own.keys() != seen or facts["asking"] != found["asking"]
    close = {each.code for each in now if each.likely or each.shares_id or each.shares_account} - seen - own.keys()
    return bool(close and close - _told_apart(case, record["code"]))


def account_edit(case: Case, facts: Facts) -> Values | None:
    """The change that an admin or an upsert has made to the supplier's accounts since its last invoice was posted."""
    if not (edits := _account_edits(facts)):
        return None
    return {"by": edits[0].release.actor, "before": ", ".join(sorted(_accounts(edits[-1].before or {})))}


def account_edit_is_news(case: Case, facts: Facts) -> bool:
    """Whether it was made after the approvers got their card."""
    if not (case.submission and (edits := _account_edits(facts))):
        return False
    cards = case.cards.filter(kind=Card.Kind.ACCEPTANCE)
    return cards.exists() and not cards.filter(sent_at__gt=edits[0].release.at).exists()


def account_is_known_now(case: Case, facts: Facts) -> bool:
    """Whether the approvers are warned of an account that has been put on file since, as by another invoice."""
    if not case.submission or facts["on_file"] is None or facts["new_bank_account"]:
        return False
    warning = versions.activity(case.version_id).manifest.flags["new_bank_account"]
    return Message(id=warning.label) in Submission.model_validate(case.submission).shown.flags


def _account_edits(facts: Facts) -> list[Change]:
    """Newest first."""
    if facts["is_reversal"] or facts["on_file"] is None:
        return []
    supplier = Supplier.objects.only("pk").get(code=facts["on_file"]["code"])
    history = change_feed.history(dictionary.table(books.SUPPLIER), supplier.pk).filter(release__draft=None)
    edits = [each for each in history if each.before and _accounts(each.before) != _accounts(each.after)]
    if edits and (last := supplier.invoices.order_by("pk").values_list("pk", flat=True).last()):
        posted = change_feed.history(dictionary.table(books.INVOICE), last).values_list("pk", flat=True).last()
        return [each for each in edits if each.pk > (posted or 0)]
    return edits


def faulty_ids(case: Case, facts: Facts) -> Values:
    """The accounts and VAT ids, new to the supplier's record, that fail their check."""
    if facts["is_reversal"] or not (invoice := facts["head"]):
        return {"accounts": [], "vat_ids": []}
    on_file, records = facts["on_file"] or {}, facts["supplier"]
    accounts = set().union(*map(_accounts, (invoice, *records))) - _accounts(on_file)
    vat_ids = {invoice["seller_vat_id"], *(each["vat_id"] for each in records)}
    new_ids = (each for each in vat_ids if not identifiers.same_vat_id(each, on_file.get("vat_id", "")))
    return {
        "accounts": sorted(filter(identifiers.is_faulty_iban, accounts)),
        "vat_ids": sorted(filter(identifiers.is_faulty_vat_id, new_ids)),
    }


def _seller(facts: Facts) -> supplier_match.Seller:
    reading = (facts.get("on_paper") or {}) | facts["results"].get("read_invoice", {})
    entered = facts["answers"].get(NEW_TOPIC, {})
    return supplier_match.Seller.of(facts["head"], reading, entered)


def _accounts(values: Values) -> set[str]:
    return set(identifiers.bank_accounts(values.get("bank_accounts", "")))


def _is_overtaken(record: Values) -> bool:
    """Whether the code that the draft means to add is on file by now, with other values."""
    on_file = overlay.get(None, books.SUPPLIER, {"code": record["code"]})
    return on_file is not None and any(record[name] != value for name, value in on_file.values.items())


def _told_apart(case: Case, code: str) -> set[str]:
    """The suppliers that someone entered as new although this one was offered to them."""
    since = Case.objects.filter(activity=case.activity, changed_at__gte=case.opened_at).exclude(pk=case.pk)
    offered = [
        number for number, found in latest_details(since, "match_supplier").items() if code in found.get("seen", [])
    ]
    return {row["code"] for row in drafted(Case.objects.filter(number__in=offered), books.SUPPLIER)}

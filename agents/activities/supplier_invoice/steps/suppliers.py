"""Which supplier the seller is, and whether the payment goes where it went before."""

from rapidfuzz import fuzz

from agents.activities.supplier_invoice.reader import Party
from agents.activities.supplier_invoice.steps import books
from agents.protocol.actions import Decide, Entry, Finish, Tool, Turn, Write, turn
from agents.protocol.situation import Item, Result, Situation
from agents.worker.context import ToolContext
from approvals.cards.answers import RowPatch
from approvals.cards.bodies import Fact, Option
from approvals.cases.outputs import Success
from approvals.shapes import Values
from ledger.messages import msg

_IDS = ("vat_id", "legal_id", "tax_number")
_SIMILAR = 88
_MOST_CANDIDATES = 8
_NEW, _KNOWN = "new", "known:"


def identify(situation: Situation, item: Item) -> Turn:
    result = situation.result("match_supplier", item)
    if result is None or not result.ok:
        return turn("", Tool(item=item.id, tool="match_supplier"))
    candidates = result.details["candidates"]
    if entered := situation.answer("supplier_new", item):
        code = entered.values["supplier.code"]
    elif chosen := situation.answer("supplier_match", item):
        code = chosen.values["option"].partition(_KNOWN)[2]
    elif result.details["sure"] and not situation.sent_back(item):
        code = candidates[0]["code"]
    elif candidates:
        return turn(result.text, _choice(situation, item, result))
    else:
        code = ""
    if not code:
        return turn(msg("This supplier is new."), _new_supplier(situation, item, result.details["proposal"]))
    if books.head(situation)["supplier"] != code:
        write = Write(item=item.id, address=books.INVOICE, rows=[RowPatch(patch={"supplier": code})])
        return turn("" if entered else msg("The supplier is on file as %(code)s.", code=code), write)
    return _payment(situation, item) or turn("", Finish(item=item.id, rationale=msg("The supplier is known.")))


def _choice(situation: Situation, item: Item, result: Result) -> Decide:
    candidates = result.details["candidates"]
    likely = candidates[0]["code"] if candidates[0]["likely"] else None
    options = [
        Option(
            value=_KNOWN + each["code"],
            label=each["name"],
            detail=" · ".join(filter(None, (each["code"], each["vat_id"], each["address"]))),
            recommended=each["code"] == likely,
        )
        for each in candidates
    ]
    options.append(Option(value=_NEW, label=msg("A new supplier"), recommended=likely is None))
    basis = [*books.described(situation), Fact(label=msg("VAT id"), value=result.details["proposal"]["vat_id"])]
    prompt = msg("The seller resembles a supplier on file. Which one is it?")
    return Decide(item=item.id, topic="supplier_match", prompt=prompt, options=options, basis=basis)


def _new_supplier(situation: Situation, item: Item, proposal: Values) -> Entry:
    invoice = books.head(situation)
    return Entry(
        item=item.id,
        topic="supplier_new",
        prompt=msg("This supplier is not on file yet. Check the details, and confirm them."),
        address=books.SUPPLIER,
        values=proposal | {"bank_accounts": invoice["bank_accounts"], "payee": invoice["payee"]},
        fields=["default_account", "erp_code"],
        basis=books.described(situation),
    )


def _payment(situation: Situation, item: Item) -> Turn | None:
    """Tell the clerk. The gate works out the change for itself, so no answer here can spare the second approver."""
    measures = situation.measures
    if not (measures["new_bank_account"] or measures["new_payee"]) or situation.answer("supplier_update", item):
        return None
    invoice, on_file = books.head(situation), measures["supplier_on_file"]
    basis = books.described(situation)
    if measures["new_bank_account"]:
        basis.append(Fact(label=msg("Account on the invoice"), value=invoice["bank_accounts"]))
        basis.append(Fact(label=msg("Account on file"), value=on_file["bank_accounts"]))
    if measures["new_payee"]:
        basis.append(Fact(label=msg("Payee on the invoice"), value=invoice["payee"]))
        basis.append(Fact(label=msg("Payee on file"), value=on_file["payee"] or on_file["name"]))
    answer = situation.answer("invoice_payment", item)
    if answer is None:
        prompt = msg("The payment details have changed. Confirm them with a contact whom you already know.")
        card = Decide(item=item.id, topic="invoice_payment", prompt=prompt, options=_PAYMENT_OPTIONS, basis=basis)
        return turn(msg("The bank account or payee is not the one on file."), card)
    if answer.values["option"] != "update":
        return None
    values = {"code": on_file["code"]} | {name: invoice[name] or on_file[name] for name in ("bank_accounts", "payee")}
    return turn(
        "",
        Entry(
            item=item.id,
            topic="supplier_update",
            prompt=msg("What should the supplier's record say from now on?"),
            address=books.SUPPLIER,
            values=values,
            fields=[*values],
            basis=basis,
        ),
    )


_PAYMENT_OPTIONS = [
    Option(
        value="once",
        label=msg("Go on, for this invoice only"),
        consequence=msg("The approvers are told, and the supplier's record stays as it is."),
        recommended=True,
    ),
    Option(
        value="update",
        label=msg("Go on, and update the supplier's record"),
        consequence=msg("The approvers are told. Once they accept, later invoices like this one are not flagged."),
    ),
    books.STOP,
]


def match_supplier(context: ToolContext) -> Success:
    invoice, reading = books.drafted_invoice(context), context.situation.result("read_invoice")
    stated = reading.details.get("seller", {}) if reading else {}
    seller = Party.model_validate(stated | {"name": invoice["seller_name"], "vat_id": invoice["seller_vat_id"]})
    suppliers = context.read(books.SUPPLIER, fields=["code", "name", "address", *_IDS])
    compared = (each for supplier in suppliers if (each := _compared(seller, supplier)))
    candidates = sorted(compared, key=lambda each: (each["same"], each["likely"], each["score"]), reverse=True)
    sure = sum(each["same"] for each in candidates) == 1
    proposal = seller.model_dump(include={"name", "address", "country", *_IDS}) | {"code": seller.code}
    return Success(
        text=msg("Suppliers on file that may be %(name)s: %(count)s.", name=seller.name, count=len(candidates)),
        details={"sure": sure, "candidates": candidates[:_MOST_CANDIDATES], "proposal": proposal},
    )


def _compared(seller: Party, supplier: Values) -> Values | None:
    """An id alone is no match, since the members of a VAT group share one. Nor is a name, where the ids differ."""
    pairs = [(books.squeezed(getattr(seller, name)), books.squeezed(supplier[name])) for name in _IDS]
    agrees = next((ours == theirs for ours, theirs in pairs if ours and theirs), None)
    score = fuzz.ratio(books.squeezed(seller.name), books.squeezed(supplier["name"]))
    # The card for a new supplier would offer this code, and so must not be the way to an existing record.
    same = (score == 100 and agrees is not False) or supplier["code"] == seller.code
    if not (same or agrees or score >= _SIMILAR):
        return None
    return supplier | {"same": same, "likely": same or (score >= _SIMILAR and bool(agrees)), "score": score}

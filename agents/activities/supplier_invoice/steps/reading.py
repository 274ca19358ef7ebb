"""Reading the case's document into the invoice, its lines and its VAT groups."""

from pydantic import BaseModel, Field

from agents.activities.supplier_invoice import paper, reader
from agents.activities.supplier_invoice.files import titles
from agents.activities.supplier_invoice.files.bundles import File
from agents.activities.supplier_invoice.steps import books, files, page, page_checks, stacks, taxes
from agents.activities.supplier_invoice.steps.page_suppliers import our_company
from agents.protocol.actions import Ask, Finish, Tool, Turn, Write, turn
from agents.protocol.situation import Item, Result, Situation
from agents.worker.context import ToolContext
from approvals.cards.bodies import CardField, Fact
from approvals.cases.outputs import RespondToModel, ResultRow, Success
from approvals.shapes import Values
from ledger.finance import currencies, kinds, vat_rates
from ledger.messages import Message, Text, msg

_AS_STATED = {"number", "type_code", "is_credit_note", "issue_date", "due_date", "order_reference", "payment_reference"}
_AMOUNTS = {"currency", "allowances", "charges", "net", "tax", "gross", "prepaid", "rounding", "payable"}
_TERMS = {"payment_means", "is_direct_debit", "mandate_reference", "payment_terms"}
_DISCOUNT = {"discount_percent", "discount_amount", "discount_until"}
_DETAILS = {"seller", "discrepancies", "title", "is_test", "is_prepaid_implied"}
_LONGEST_REMARK = 1000
# The acceptance card says so if somebody changes one of these afterwards.
_WATCHED = {
    "texts": ("number", "currency", "buyer", "bank_accounts", "payee", "order_reference"),
    "totals": ("net", "tax", "gross", "prepaid", "payable"),
}


class Choice(BaseModel):
    file: str = Field(default="", description="The id of this case's invoice. By default, the first one.")


def read(situation: Situation, item: Item) -> Turn:
    result = situation.result("read_invoice", item)
    if situation.answer(page.TOPIC, item):
        return turn("", Finish(item=item.id, rationale=msg("The invoice was checked against its page.")))
    if result is None or any(file.at > result.at for file in situation.files):
        return turn(msg("Reading the invoice."), Tool(item=item.id, tool="read_invoice"))
    if result.code == "choose":
        return _choose(situation, item, result)
    if not result.ok:
        return _unreadable(situation, item, result)
    writes = [
        Write(item=item.id, address=address, from_result=result.call, replace=True)
        for address in (books.INVOICE, books.INVOICE_LINE, books.VAT_GROUP)
        if address in result.rows.keys() - result.written
    ]
    if books.INVOICE in result.rows:
        return turn(result.text, *writes, Finish(item=item.id, rationale=result.text))
    if "stack" in result.details:
        return _split(situation, item, result)
    if books.INVOICE in situation.draft and not situation.sent_back(item):
        return turn("", Finish(item=item.id, rationale=msg("The invoice stays as it is drafted.")))
    return page.read(situation, item, result.details["file"], result.text)


def _split(situation: Situation, item: Item, result: Result) -> Turn:
    answer = situation.answer(stacks.TOPIC, item)
    if answer and answer.at > result.at:
        return turn("", Tool(item=item.id, tool="read_invoice", input={"file": result.details["file"]}))
    return turn("", stacks.card(item, result.details["file"], result.details["stack"]))


def _choose(situation: Situation, item: Item, result: Result) -> Turn:
    answer = situation.answer(files.TOPIC, item)
    if answer and answer.at > result.at:
        return turn("", Tool(item=item.id, tool="read_invoice", input={"file": answer.values.get("option", "")}))
    return turn(result.text, files.card(situation, item, result))


def _unreadable(situation: Situation, item: Item, result: Result) -> Turn:
    answer = situation.answer("invoice_unreadable", item)
    if answer and answer.at > result.at:
        shown = files.Progress.of(situation).own or (situation.files[-1].id if situation.files else "")
        return turn("", page.card(situation, item, shown, [Fact(label=msg("Why"), value=result.text)]))
    hint = msg("Leave this empty to enter the invoice by hand.")
    field = CardField(key="file", label=msg("Another file"), type="file", hint=hint, required=False)
    prompt = msg("No invoice could be read. %(cause)s", cause=result.text)
    basis = [files.listed(situation)]
    return turn("", Ask(item=item.id, topic="invoice_unreadable", prompt=prompt, fields=[field], basis=basis))


def read_invoice(context: ToolContext, choice: Choice) -> Success | RespondToModel:
    situation = context.situation
    progress = files.Progress.of(situation)
    progress.seen = [file.id for file in situation.files]
    pile = files.collect(context, progress)
    if pile.fresh:
        text = msg("Unpacked: %(files)s. Read again.", files=[each.name for each in pile.fresh])
        return Success(text=text, files=pile.fresh, details={"files": progress.model_dump()})
    found = files.sort(situation, pile.files, progress, choice.file)
    if found.unsure and not choice.file:
        options = [each.stored() for each in files.choices(found.unsure)]
        text = msg("Files that may or may not be invoices: %(count)s.", count=len(options))
        details = {"options": options, "certain": found.certain, "files": progress.model_dump()}
        return RespondToModel(code="choose", text=text, details=details)
    own, faulty = found.own, [each for each in pile.files if each.fault]
    progress.own = own.id if own else ""
    if (own is None or own.fault) and not (found.further or books.INVOICE in situation.draft):
        progress.refused = [each.id for each in faulty]
        return _refusal(faulty).model_copy(update={"details": {"files": progress.model_dump()}})
    progress.settled = progress.seen
    if own and own.invoice:
        result = _compared(_found(own, own.invoice), own.invoice, [own, *found.copies], our_company(situation.measures))
    elif own and (parts := stacks.parts(situation, own, context.file(own.id))):
        progress.own, progress.parts = "", [each.name for each in parts]
        text = msg("%(file)s is split into: %(files)s. Read again.", file=own.name, files=progress.parts)
        result = Success(text=text, files=parts)
    else:
        result = _on_paper(situation, own)
    more = {
        "details": result.details | {"files": progress.model_dump()},
        "further_cases": [each.ids for each in found.further],
        "notes": [*result.notes, *pile.words, *found.notes],
        "messages": pile.messages,
        "notice": _causes([each for each in faulty if each.id not in progress.refused]) or result.notice,
    }
    return result.model_copy(update=more)


def _causes(faulty: list[File]) -> Text:
    return msg("%(list)s", list=[each.fault.message for each in faulty if each.fault]) if faulty else ""


def _refusal(faulty: list[File]) -> RespondToModel:
    if faulty and (last := faulty[-1].fault):
        return RespondToModel(code=last.code, text=_causes(faulty))
    text = msg("The case has no document, or only a mail or an archive without one. Upload the invoice.")
    return RespondToModel(code="no_file", text=text)


def _on_paper(situation: Situation, file: File | None) -> Success:
    if file is None:
        return Success(text=msg("The invoice was entered by hand."), details={"file": ""})
    details: Values = {"file": file.id, "titled_as": titles.type_code(file.text)}
    details |= _fapiao_kind(file.text)
    if books.INVOICE not in situation.draft and (stack := stacks.proposal(situation, file)):
        details["stack"] = stack
    text = msg("%(file)s carries no invoice data, so it is read from the page.", file=file.name)
    return Success(text=text, details=details)


def _compared(result: Success, invoice: reader.Invoice, forms: list[File], company: paper.Company) -> Success:
    """The approvers see the pages of a hybrid PDF, or of a printout beside the XML, and the data is what is posted."""
    details, notes = dict(result.details), []
    for file in forms:
        differences, hidden = page_checks.differences(file.pages, invoice, company), page_checks.hidden_text(file.pages)
        details |= {"differing_file": file.id} if differences else {}
        details |= {"has_hidden_text": True} if hidden else {}
        notes += [*differences, *hidden]
    notice = msg("%(list)s", list=[each.value for each in notes]) if notes else ""
    remarks = [Fact(label=msg("The seller's remark"), value=invoice.remark[:_LONGEST_REMARK])] if invoice.remark else []
    return result.model_copy(update={"details": details, "notes": [*notes, *remarks], "notice": notice})


def _found(file: File, invoice: reader.Invoice) -> Success:
    def row(values: Values, key: str = "") -> ResultRow:
        return {"key": {key: values.pop(key)} if key else {}, "patch": values, "source": {"file": file.id}}

    head = invoice.model_dump(mode="json", include=_AS_STATED | _AMOUNTS | _TERMS | _DISCOUNT) | {
        "preceding_numbers": kinds.join(invoice.preceding_numbers),
        "is_deposit": invoice.type_code in kinds.DEPOSIT,
        "seller_name": invoice.seller.name,
        "seller_vat_id": invoice.seller.vat_id,
        "seller_country": vat_rates.country_code(invoice.seller.country),
        **invoice.model_dump(mode="json", include={"tax_currency", "tax_in_tax_currency"}),
        "buyer": invoice.buyer.name,
        "payee": invoice.payee.name if invoice.payee else "",
        "bank_accounts": ", ".join(invoice.bank_accounts),
    }
    stated = {kind: {name: head[name] for name in names} for kind, names in _WATCHED.items()}
    stated["issue_date"] = head["issue_date"]
    details = invoice.model_dump(mode="json", include=_DETAILS)
    return Success(
        text=_summary(invoice),
        details=details | {"file": file.id, "stated": stated} | _fapiao_kind(invoice.title),
        rows={
            books.INVOICE: [row(head)],
            books.INVOICE_LINE: [row(line.model_dump(mode="json"), "line_no") for line in invoice.lines],
            books.VAT_GROUP: [row(group.model_dump(mode="json"), "group_no") for group in invoice.vat_groups],
        },
    )


def _fapiao_kind(text: str) -> Values:
    return {taxes.ORDINARY_FAPIAO: True} if titles.is_ordinary_fapiao(text) else {}


def _summary(invoice: reader.Invoice) -> Message:
    return msg(
        "%(kind)s %(number)s of %(seller)s, dated %(date)s: %(gross)s gross.",
        kind=msg("Credit note") if invoice.is_credit_note else msg("Invoice"),
        number=invoice.number,
        seller=invoice.seller.name,
        date=invoice.issue_date,
        gross=currencies.shown(invoice.gross, invoice.currency),
    )

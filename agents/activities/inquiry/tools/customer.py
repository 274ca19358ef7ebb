"""Step 1: who is asking, and whether they are a customer already."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from pydantic import BaseModel, Field

from agents.activities.inquiry import mails
from agents.activities.inquiry.tools import answers, customer_match, notes, prose, worded_quantities
from agents.worker.context import ToolContext
from approvals.cases.outputs import Success
from approvals.shapes import Shape, Values
from ledger.messages import Text, msg
from ledger.refusals import RefusalError
from ledger.text import spellings

_CHINESE = re.compile("[\u4e00-\u9fff]{2}")
_NAME_LENGTH = 200
_MOST_BOARDS = 2**31 - 1
_QUANTITIES = ("build_quantity", "other_quantities")
_LABELS = {
    "company": msg("Company"),
    "contact": msg("Contact"),
    "email": msg("Email"),
    "build_quantity": msg("Build quantity"),
    "other_quantities": msg("Other build quantities"),
    "due_date": msg("Quote wanted by"),
    "delivery_date": msg("Delivery date"),
}

_BY_MODEL = ("company", "build_quantity", "other_quantities", "due_date", "delivery_date")


class Lookup(Shape):
    answer: str = Field(default="", description="The `card` of a `customer_name` answer, if there is one.")


class Sender(BaseModel):
    company: str = ""
    contact: str = ""
    email: str = ""


class Finding(Shape):
    """`contacts` names the sender at each matched company. `inquiry` has the inquiry's fields but for those two."""

    sender: Sender
    matches: list[customer_match.Match]
    contacts: dict[str, str]
    new_company: Values
    inquiry: Values
    by_model: list[str] = Field(default=[], description="The fields that only the model found in the prose.")
    greeting: str = Field(
        default="", description="The mail's fingerprint, if it says nothing that needs reading again."
    )


def find_customer(context: ToolContext, lookup: Lookup) -> Success:
    """What a person typed counts most, then the mail's header, then what a model finds in the prose."""
    situation = context.situation
    mail = _mail(context)
    told = situation.case.input
    if lookup.answer:
        told = told | answers.parse(Sender, answers.find(situation, lookup.answer, "customer_name").values).model_dump()
    header = {"contact": mail.name, "email": mail.address}
    read, notice = _from_prose(context, mail)
    known = {name: value for source in (read, header, told) for name, value in source.items() if value}
    sender = Sender(company=_name(known.get("company")), contact=_name(known.get("contact")), email=_address(known))
    found = _matches(context, sender)
    boards = _quantities(known)
    finding = Finding(
        by_model=[name for name in known if name in _BY_MODEL and not (header | told).get(name)],
        sender=sender,
        matches=found,
        contacts={each.company: name for each in found if (name := _contact(context, each.company, sender))},
        new_company={
            "name": sender.company,
            "domain": customer_match.company_domain(sender.email),
            "language": "zh-hans" if _CHINESE.search(sender.company + sender.contact + mail.senders_text) else "en",
        },
        inquiry={
            "subject": mail.subject or _typed_title(context),
            "reply_to": sender.email,
            "received_on": mail.sent_on or situation.case.today,
            "build_quantity": boards[0] if boards else None,
            "other_quantities": ", ".join(map(str, boards[1:])),
            "due_date": _day(known.get("due_date")),
            "delivery_date": _day(known.get("delivery_date")),
        },
    )
    finding = finding.model_copy(update={"greeting": _greeting(context, mail, read)})
    notices = [each for each in (notice, *_unfit(known, sender.model_dump() | finding.inquiry)) if each]
    notice = msg("%(list)s", list=notices) if len(notices) > 1 else next(iter(notices), "")
    return Success(text=_summary(found), details=finding.stored(), notice=notice, notes=[*map(notes.unused, notices)])


def _unfit(known: Values, taken: Values) -> Iterator[Text]:
    """Names each value that its field could not take whole, so that a person can give it."""
    for name, label in _LABELS.items():
        for given in known.get(name, ()) if name == "other_quantities" else [known.get(name, "")]:
            said = " ".join(str(given).split())
            if said and not (_boards(given) if name in _QUANTITIES else taken[name]):
                value = said[:_NAME_LENGTH]
                yield msg("%(field)s: “%(value)s” does not fit, and is left out.", field=label, value=value)
            elif len(said) > _NAME_LENGTH:
                yield msg("%(field)s: only the first %(limit)s characters are kept.", field=label, limit=_NAME_LENGTH)


def _mail(context: ToolContext) -> mails.Mail:
    """The first mail that can be read, else the pasted text. `read_bom` reports a mail that cannot."""
    for file in context.situation.files:
        with suppress(RefusalError):
            if mails.is_mail(file.name):
                return mails.read(file.name, context.file(file.id))
    return mails.pasted(context.situation.case.input.get("text", ""))


def _from_prose(context: ToolContext, mail: mails.Mail) -> tuple[Values, Text]:
    situation = context.situation
    if earlier := situation.result("find_customer"):
        # The text is read once. Only who sent it can have been put right since.
        fields = earlier.details.get("inquiry", {})
        others = spellings.counts(fields.get("other_quantities", ""))
        return {name: fields.get(name) for name in _LABELS} | {"other_quantities": others}, ""
    if not (mail.text and situation.model_available):
        return {}, ""
    text = f"From: {mail.name} <{mail.address}>\nSubject: {mail.subject}\n\n{mail.text}"
    given = {"text": text[: prose.MOST_CHARACTERS], "sent_on": str(mail.sent_on or situation.case.today)}
    try:
        read, dropped = context.extract("read_request", given)
    except RefusalError as failure:
        return {}, failure.message
    labels: list[Text] = [label for name, label in _LABELS.items() if (name,) in dropped]
    return {"instructions": ""} | read, prose.left_out(labels) if labels else ""


def _greeting(context: ToolContext, mail: mails.Mail, read: Values) -> str:
    if read.get("instructions") == "" and len(mail.text) < prose.MOST_CHARACTERS // 2:
        return notes.fingerprint(mail.text)
    earlier = context.situation.result("find_customer")
    return str(earlier.details.get("greeting", "")) if earlier else ""


def _matches(context: ToolContext, sender: Sender) -> list[customer_match.Match]:
    companies = list(context.read("crm.company", fields=["name", "domain", "active"]))
    where = {"email__iexact": sender.email, "active": True}
    contacts = list(context.read("crm.contact", where)) if sender.email else []
    return customer_match.matches(sender.company, sender.email, companies, contacts)


def _contact(context: ToolContext, company: str, sender: Sender) -> str:
    if not (sender.email or sender.contact):
        return ""
    people = list(context.read("crm.contact", {"company": company, "active": True}))
    by_address = [each for each in people if sender.email and each["email"].lower() == sender.email.lower()]
    by_name = [each for each in people if each["name"].casefold() == sender.contact.casefold()]
    return next((each["name"] for each in by_address + by_name), "")


def _typed_title(context: ToolContext) -> str:
    """A case that was given none is called after its files, which is no subject for a letter to the customer."""
    title, files = context.situation.case.title, context.situation.files
    return "" if any(f"{title}, ".startswith(f"{each.name}, ") for each in files) else title


def _summary(found: list[customer_match.Match]) -> Text:
    if not found:
        return msg("No customer matches the sender.")
    if found[0].sure:
        return msg("The customer is %(company)s. %(why)s", company=found[0].company, why=found[0].why)
    return msg("The sender may be one of: %(companies)s.", companies=[each.company for each in found])


def _name(text: str | None) -> str:
    return " ".join((text or "").split())[:_NAME_LENGTH]


def _address(known: Values) -> str:
    address: str = known.get("email", "").strip()
    try:
        validate_email(address)
    except ValidationError:
        return ""
    return address


def _quantities(known: Values) -> list[int]:
    """The build quantity, and then each other one."""
    given = [known.get("build_quantity"), *known.get("other_quantities", ())]
    return list(dict.fromkeys(filter(None, map(_boards, given))))


def _boards(given: object) -> int | None:
    count = given if isinstance(given, int | float) else worded_quantities.measure(str(given))[0]
    return int(count) if count and count == int(count) and 1 <= count <= _MOST_BOARDS else None


def _day(given: object) -> date | None:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        return None

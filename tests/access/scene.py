"""An account for each role, and something for each URL to name."""

import uuid
from dataclasses import dataclass
from datetime import date, timedelta

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from django.contrib import admin
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.test import override_settings
from django.utils import timezone

from agents import testing
from agents.authoring.designer import beginnings, designs, rule_tables
from agents.authoring.designer.sources import digest
from agents.protocol.actions import Turn
from agents.protocol.exchanges import ModelRequest
from agents.protocol.history import History
from agents.server import leases, model_usage, posts
from agents.server.exchanges.models import ModelStatus
from agents.testing import CaseDriver, member
from approvals.accounts.models import FactorPolicy, Scope, Token
from approvals.accounts.roles import Harness
from approvals.accounts.sso.models import Provider
from approvals.adminsite.imports import catalogue, uploads
from approvals.cards.answers import RowPatch
from approvals.integrations.mail import intake
from approvals.integrations.mail.models import Recipient
from approvals.integrations.webhooks import outbox
from approvals.integrations.webhooks.models import Endpoint
from approvals.models import ActivityBudget, Holiday, Position, ShippedUpdate
from approvals.services import absences, conversation, draft_edits, new_cases, questions, record_edits
from approvals.web.case import conflicts, responses
from ledger import dictionary, releases
from ledger.crm.models import Company
from ledger.drafts import Row
from ledger.finance import periods
from ledger.finance.models import Account, CostCentre, ExchangeRate, Invoice, LearntCoding, LearntLayout, Supplier
from ledger.finance.payments import holds
from ledger.sales.models import BomLayout, CustomerTerms, Inquiry, LearntPart, Order, Price, Quote
from tests.activities import chains, variants
from tests.agents.activities.bank_statement import files as bank_files
from tests.agents.activities.inquiry import samples
from tests.agents.activities.supplier_invoice.documents import ubl
from tests.agents.activities.supplier_invoice.papers import Paper
from tests.agents.activities.supplier_invoice.payables import Office
from tests.approvals.accounts.factors import give_app
from tests.approvals.integrations.mail import letters
from tests.company import set_up_books
from tests.ledger.documents import printing
from tests.ledger.finance import paying
from tests.ledger.purchasing import buying
from tests.ledger.records import samples as record_types

# In the names, files and rows of the cases that only their teams may see.
SECRET = "Zyzzyva"
_TEAMS = {
    "stranger": ["support"],
    "staff": [],
    "owner": ["sales", "payables"],
    "colleague": ["sales", "payables"],
    "lead": ["sales", "payables", "leads"],
    "approver": ["approvers"],
    "auditor": ["auditors"],
    "admin": [],
}
_FILES = {f"{SECRET}.csv": f"{SECRET},2".encode()}


@dataclass
class Scene:
    users: dict
    secrets: dict
    values: dict

    def fill(self, value):
        if isinstance(value, dict):
            return {name: self.fill(each) for name, each in value.items()}
        if isinstance(value, list):
            return [self.fill(each) for each in value]
        return value.format_map(self.values) if isinstance(value, str) else value


def build():
    users = _users()
    secrets = {role: Token.issue(user, () if role == "agent" else Scope.values)[1] for role, user in users.items()}
    # A token's first use is a write, and would count as the request's effect.
    Token.objects.update(used_at=timezone.now())
    _publish()
    parts = (_cases, _turns, _calls, _links, _activities, _payments, _quotes, _records, _design, _administration)
    values = {name: value for part in parts for name, value in part(users).items()}
    # Admin's pages name a record of their own model, as `{crm_company}`.
    for model in admin.site._registry:
        if record := model._default_manager.order_by("pk").first():
            values[f"{model._meta.app_label}_{model._meta.model_name}"] = record.pk
    return Scene(users, secrets, values)


def _users():
    users = {role: member(role, *teams) for role, teams in _TEAMS.items()} | {"agent": member("outside", "agents")}
    User.objects.filter(username__in=["staff", "admin"]).update(is_staff=True)
    User.objects.filter(username="admin").update(is_superuser=True)
    return {role: variants.fresh(user) for role, user in users.items()}


def _records(users):
    record_types.define()
    table, file = dictionary.table(record_types.REQUEST), ContentFile(SECRET.encode(), "offer.txt")
    record_edits.upsert(users["admin"], table, [Row({"number": "R1"}, {"purpose": SECRET, "offer": file.name})], [file])
    return {"record": table.released.get().pk}


def _publish():
    other = variants.BARE.replace("parts", "tickets").replace("PRT", "TKT").replace("sales", "support")
    variants.publish(activity_toml=other.replace("crm.company", "finance.period"), plan_cmmn=variants.PLAN.format(""))
    variants.publish(('teams = ["sales"]', 'teams = ["approvers"]\nseparation = true'))
    testing.publish("agents.activities.inquiry", "agents.activities.supplier_invoice", "agents.activities.payment_run")


def _cases(users):
    owner = users["owner"]

    def opened(name):
        return CaseDriver.open(owner, "parts", {"company": f"{SECRET} {name}"}, _FILES)

    asking, submitted = opened("Asking"), opened("Submitted").answer(owner)
    released = opened("Released").answer(owner).answer(users["approver"])
    clashing, key = opened("Clashing").answer(owner), {"name": f"{SECRET} Clashing"}
    draft_edits.amend(clashing.case.pk, owner, "crm.company", [RowPatch(key=key, patch={"code": "OURS"})])
    releases.upsert("crm.company", [Row(key, {"code": "THEIRS"})], "erp")
    [clash] = conflicts.present(responses.Reading(clashing.case, owner, 0))["rows"]
    # A case of its own, since one with a question is never approved together with others.
    questioned = opened("Questioned").answer(owner)
    substitute = member("substitute")
    Position.objects.create(person=substitute)
    Holiday.objects.create(name="New Year", first_day=date(2199, 1, 1))
    return {
        "substitute": substitute.pk,
        "absence": absences.plan(owner, owner, date(2199, 1, 1), date(2199, 1, 2), substitute).pk,
        "questioned": questioned.case.pk,
        "question": questions.ask(questioned.card, users["approver"], owner, SECRET).pk,
        "secret": SECRET,
        "asking": asking.case.pk,
        "asking_number": asking.case.number,
        "message": conversation.write(asking.case.pk, owner, SECRET).pk,
        "entry_card": asking.card.pk,
        "file": asking.case.documents.get().pk,
        "submitted": submitted.case.pk,
        "acceptance_card": submitted.card.pk,
        "digest": submitted.card.body["digest"],
        "row": submitted.case.draft.rows.filter(address="sales.bom_line").first().pk,
        "revision": submitted.case.draft.revisions["sales.bom_line"],
        "released": released.case.pk,
        "company": Company.objects.get(name=f"{SECRET} Released").pk,
        "clashing": clashing.case.pk,
        "clash": clash.name,
        "unowned": CaseDriver(new_cases.open_case(Harness(), "parts", title=SECRET)).run().case.pk,
        "owner": owner.pk,
        "colleague": users["colleague"].pk,
    }


def _turns(users):
    owner, harness = users["owner"], Harness()
    external = variants.Agent(owner).reach("settle").case
    leased = new_cases.open_case(owner, "parts", driver="external", files=[ContentFile(b"R1,2", "list.csv")])

    printed = new_cases.open_case(owner, "parts", files=[ContentFile(printing.pdf(""), "list.pdf")])

    running, working = (new_cases.open_case(owner, "parts", files=[ContentFile(b"R1,2", SECRET)]) for _ in range(2))
    written_to = CaseDriver.open(owner, "parts", {"company": "Written to"}, _FILES).case
    lease = leases.claim(working.pk, harness).id
    call = ModelRequest(id=uuid.uuid4(), purpose="turn", model="test", instructions=SECRET, history=History())
    with override_settings(MODEL="openai:never-called"):
        model_usage.begin(lease, call)
        conversation.write(written_to.pk, owner, SECRET)
    ModelStatus.current().save()

    calling = variants.Agent(owner).reach("collect")
    tool = Turn.model_validate({"actions": [{"kind": "tool", "item": "collect", "tool": "list_parts"}]})
    posts.take_turn(calling.claim().id, calling.account, tool)
    return {
        "external": external.pk,
        "agents_lease": leases.claim(leased.pk, users["agent"]).id,
        "printed": printed.pk,
        "printed_file": printed.documents.get().pk,
        "agents_file": leased.documents.get().pk,
        "running": running.pk,
        "workers_lease": lease,
        "workers_file": working.documents.get().pk,
        "exchange": call.id,
        "message_lease": leases.claim(written_to.pk, harness).id,
        "tools_lease": leases.claim(calling.case.pk, harness).id,
    }


def _calls(users):
    send = {"kind": "tool", "item": "notify", "tool": "send", "input": {"text": "Hello"}}
    waiting, approved = (variants.Agent(users["owner"]) for _ in range(2))
    for each in (waiting, approved):
        each.does({"kind": "plan", "item": "notify"}, {"kind": "start", "item": "notify"}, send)
    approved.answer(users["owner"])
    return {"approval_card": waiting.card.pk}


def _links(users):
    """A released case whose next one has failed to open, and could now."""
    owner, port = users["owner"], 'opens = ["next"]'
    chains.publish(
        "chain", more=chains.leads_to("chain", 'when = "false"'), port=port, acceptance='{ teams = ["approvers"] }'
    )
    leading = chains.submit(CaseDriver.open(owner, "chain"), owner).answer(users["approver"]).case
    leading.links.update(state="due", failures=1, due_at=timezone.now() + timedelta(days=1))
    return {"leading": leading.pk, "link": leading.links.get().pk}


def _design(users):
    rules = rule_tables.write("size_rules", *[[rule_tables.Column(name, name, "string")] for name in ("what", "size")])
    sources = beginnings.blank("Visit", "sales", "approvers").with_file("size.dmn", rules)
    designs.create(sources, users["admin"])
    return {"design_seen": designs.find("visit").digest, "record_seen": digest(sources.definitions[0].stored())}


def _activities(users):
    owner = users["owner"]

    def until(kind, activity, given, files):
        case = CaseDriver.open(owner, activity, given, files)
        while case.cards and case.card.kind != kind:
            case.answer(owner)
        return case.case.pk

    set_up_books()
    office = Office()
    office.post(ubl(number="R-0"))
    office.post(Paper("D-1", 1000, 386).xml())
    office.post(Paper("F-2", 3000, names=("D-1",), prepaid=1190).xml())
    ExchangeRate.objects.create(currency="USD", day=date(1999, 1, 4), per_euro=1)
    Account.objects.filter(role="").order_by("code").last().delete()
    CustomerTerms.objects.create(company=Company.objects.first())
    BomLayout.objects.create(company=Company.objects.first())
    CostCentre.objects.create(code="ASM", name="Assembly")
    LearntCoding.objects.create(supplier=Supplier.objects.earliest("pk"), item="toner")
    buying.order(supplier=Supplier.objects.create(code="Z1", name="Zinc Example Ltd").code)
    buying.receive(1)
    LearntLayout.objects.create(supplier=Supplier.objects.earliest("pk"))
    LearntPart.objects.create(company=Company.objects.first(), part="R 10k / 0603", mpn="RC0603")
    # Once orders are on file, an unknown one is asked about.
    unordered = ubl().replace("<cac:OrderReference><cbc:ID>PO-7</cbc:ID></cac:OrderReference>", "")
    period = periods.add("1999", date(1999, 1, 1), date(1999, 12, 31), users["admin"])
    return {
        "inquiry": until(None, "inquiry", samples.SENDER, {f"{SECRET}.csv": samples.COMPLETE}),
        "open_inquiry": until("acceptance", "inquiry", samples.SENDER, {f"{SECRET}.csv": samples.GAPPY}),
        "invoice": until("acceptance", "supplier_invoice", {}, {f"{SECRET}.xml": unordered.encode()}),
        "account": Account.objects.filter(role="").order_by("code").first().code,
        "period": period.pk,
        "supplier": Supplier.objects.earliest("pk").code,
    }


def _payments(users):
    paying.set_up()
    for reference in ("PAID", "HELD"):
        paying.invoice(reference, supplier=Supplier.objects.earliest("pk").code)
    holds.hold(held := Invoice.objects.get(reference="HELD"), "Not delivered", "owner")
    run = Office().accept(CaseDriver.open(users["owner"], "payment_run")).case
    testing.publish("agents.activities.bank_statement")
    statement = bank_files.camt(bank_files.entry("-119", reference=f"{run.number}-1"))
    Office().accept(CaseDriver.open(users["owner"], "bank_statement", files={"statement.xml": statement}))
    return {"run": run.pk, "unpaid_id": held.pk}


def _quotes(users):
    inquiry = Inquiry.objects.earliest("pk")
    about = {"inquiry": inquiry, "company": inquiry.company, "currency": "EUR"}
    Price.objects.create(source="A", mpn="R1", unit_price=1, currency="EUR", active=False)
    quote = Quote.objects.create(number="Q-1", valid_until=date(2199, 1, 1), **about)
    Order.objects.create(quote=quote, revision=1, boards=1, unit_price=1, total_price=1, **about)
    return {}


def _administration(users):
    mail = intake.receive(letters.mailbox(sign_in="google"), letters.letter(f"Re: {SECRET}", SECRET))
    # Paused, so nothing is ever sent.
    hook = Endpoint.objects.create(name=SECRET, url="http://127.0.0.1/unused", allow_private=True, paused=True)
    outbox.send_test(hook)
    Recipient.objects.get_or_create(user=users["owner"])
    ActivityBudget.objects.create(activity="tickets")
    companies = catalogue.open_to(users["admin"])["crm.company"]
    upload = uploads.keep(users["admin"], companies, "companies.csv", f"Company name\n{SECRET}".encode())
    FactorPolicy.objects.create()
    Provider.objects.create(name="Company", slug="company", kind="other", issuer="https://id.example", active=False)
    RecoveryCodes.activate(users["staff"]).mark_as_viewed()
    update = ShippedUpdate.objects.create(activity="tickets", file="rules.dmn")
    return {"update": update.pk, "factor": give_app(users["staff"]).pk, "mail": mail.pk, "upload": upload.pk}

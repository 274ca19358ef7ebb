"""Submitting a draft, offering it to its approvers, and sending it back."""

import hashlib
from collections.abc import Iterable, Iterator

from django.contrib.auth.models import User

from approvals import feel
from approvals.activities import visibility
from approvals.activities.manifest import Flag
from approvals.cards.bodies import AcceptanceBody, EditableField, Fact, Option, Policy
from approvals.cases import (
    acceptance_notes,
    acceptance_policy,
    access,
    alerts,
    card_store,
    criteria,
    guests,
    holders,
    links,
    message_notes,
    messages,
    plan,
    row_names,
    status,
    wording,
)
from approvals.cases.casework import Casework
from approvals.cases.routing import AcceptanceRoute
from approvals.cases.signatures import Submission
from approvals.cases.trail_entries import Noted, Submitted
from approvals.models import Alert, Card, Case
from ledger import dictionary, drafts, releases
from ledger.drafts import overlay, snapshots
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError, StaleError

_MOST_NAMES = 10


def current(work: Casework) -> Submission:
    if not work.case.submission:
        raise StaleError(msg("The draft is not submitted."))
    return Submission.model_validate(work.case.submission)


def submit(work: Casework, rationale: Text, fields: list[EditableField], ports: list[str] | None) -> None:
    busy = [card.question for card in work.open_cards] + [call.tool for call in work.calls if call.due]
    busy += [Message(id=link.label) for link in links.awaited(work)]
    if busy:
        raise RefusalError(msg("The draft cannot be submitted while this is open: %(open)s", open=busy))
    _pass_gate(work, rationale, fields, criteria.proposed_ports(work) if ports is None else ports, dry_run=True)


def renew(work: Casework, *, dry_run: bool, ports: list[str] | None = None, why: Text = "") -> None:
    """Void the card and the approvals so far, and meet the gate again. Release runs the dry run's checks anyway."""
    shown = current(work).shown
    _void_card(work, why or msg("The draft has changed since it was shown."))
    _pass_gate(work, shown.rationale, shown.fields, work.case.ports if ports is None else ports, dry_run=dry_run)


def show_news(work: Casework) -> None:
    """Put what has come in since on a new card. The draft is the same, so the acceptances so far stand."""
    submission = current(work)
    flags = [each for each in submission.shown.flags if each not in message_notes.FLAGS]
    news = {"notes": acceptance_notes.gather(work), "flags": [*message_notes.flags(work), *flags]}
    if (updated := submission.shown.model_copy(update=news)) != submission.shown:
        _void_card(work, msg("Something has come in since this was shown."))
        shown = _signed(work, updated, submission.draft_digest)
        work.case.submission = submission.model_copy(update={"shown": shown}).stored()
        work.record(Submitted(digest=shown.digest, ports=work.case.ports, criteria=shown.criteria), by_harness=True)


def withhold(work: Casework, reason: Text) -> None:
    """Take the card back for now. The acceptances so far stand, and `offer` sends it again."""
    _void_card(work, reason)


def offer(work: Casework) -> None:
    """See that the next approver has a card, or block until every step of the chain has someone who can accept."""
    _adopt(work, acceptance_policy.with_present_people(work, current(work).shown.policy))
    route = next_route(work)
    if route.obstacle() and (mended := acceptance_policy.of_newest_chain(work)):
        trial, _voided = current(work).under(mended, work.roster)
        if not trial.route(work.roster, work.case.preparers).obstacle():
            _adopt(work, mended)
            route = next_route(work)
    if obstacle := route.obstacle():
        _void_card(work, msg("Too few people may accept"))
        if work.case.block != Case.Block.APPROVERS:
            alerts.tell_admins(work, Alert.Kind.STRANDED, obstacle)
        status.block(work, Case.Block.APPROVERS, obstacle)
        _admit_approvers(work)
        return
    if (submission := current(work)).passed_over != route.passed_over():
        work.case.submission = submission.model_copy(update={"passed_over": route.passed_over()}).stored()
    _send_or_follow(work, route)
    _admit_approvers(work)
    status.move(work, Case.Status.SUBMITTED)


def next_route(work: Casework) -> AcceptanceRoute:
    return current(work).route(work.roster, work.case.preparers)


def rechain(work: Casework) -> list[str]:
    """Work out the policy afresh. Gives the names of those whose acceptances fill none of its seats."""
    return _adopt(work, acceptance_policy.evaluate(work, record=False))


def carry_over(work: Casework, before: Submission) -> list[str]:
    """After `renew` of the same draft, bring back the acceptances that still fill a seat. Gives the others' names."""
    renewed = current(work)
    kept, voided = before.under(renewed.shown.policy, work.roster)
    given = {"accepted_by": kept.shown.accepted_by, "approvals": kept.shown.approvals}
    update = {"shown": renewed.shown.model_copy(update=given), "draft_digest": renewed.draft_digest}
    work.case.submission = kept.model_copy(update=update).stored()
    return voided


def send_back(work: Casework, item_ids: list[str], comment: str) -> None:
    """The draft stays. The items re-enter; a comment goes to the agent or, failing that, to the owner."""
    _void_card(work, msg("The draft has changed since it was shown."))
    case, late = work.case, acceptance_notes.unread_files(work)
    case.submission, case.ports = None, []
    status.unblock(work)
    known = {each.id for each in work.runtime.instances()}
    if item_ids:
        plan.sync(work)
        plan.reenter(work, item_ids)
    elif not (comment or late):
        messages.order_rework(work, work.actor.username, "")
    if comment:
        redone = [each.id for each in work.runtime.instances() if each.id not in known and each.item.id in item_ids]
        case.rejection = {"by": work.actor.username, "comment": comment, "items": item_ids, "instances": redone}
        snapshots.take(case.draft)
        messages.from_staff(work, access.person(work.actor), comment, messages.Origin.REJECTION)


def hold_for_conflict(work: Casework, conflict: releases.ConflictError) -> None:
    _void_card(work, conflict.message)
    status.block(work, Case.Block.CONFLICT, conflict.message)


def raised_flags(work: Casework, flags: Iterable[Flag]) -> Iterator[Text]:
    for flag in (each for each in flags if work.facts.holds(each.when)):
        label, names = Message(id=flag.label), work.facts.value(flag.names) if flag.names else None
        if isinstance(names, list):
            listed = [*names[:_MOST_NAMES], *["…"] * (len(names) > _MOST_NAMES)]
            yield row_names.sentences([label, "; ".join(map(str, listed))])
        else:
            yield label


def unseen_flags(work: Casework) -> list[Text]:
    """Those that hold now, and are not on the card."""
    # A twin that came later has been told of this case, and must not keep voiding its card.
    flags = (each for each in work.manifest.flags.values() if "twins" not in feel.compile(each.when).names)
    shown = current(work).shown.flags
    return [each for each in raised_flags(work, flags) if each not in shown]


def _adopt(work: Casework, policy: Policy) -> list[str]:
    submission = current(work)
    if policy.chain == submission.shown.policy.chain:
        return []
    changed, voided = submission.under(policy, work.roster)
    _void_card(work, reason := msg("The approval chain has changed."))
    shown = _signed(work, changed.shown, submission.draft_digest)
    work.case.submission = changed.model_copy(update={"shown": shown}).stored()
    if voided:
        reason = msg("The approval chain has changed, so the acceptance of %(who)s no longer counts.", who=voided)
    work.record(Noted(text=reason), by_harness=True)
    work.record(Submitted(digest=shown.digest, ports=work.case.ports, criteria=shown.criteria), by_harness=True)
    return voided


def _admit_approvers(work: Casework) -> None:
    """Everyone in the chain sees the case. A chain from a newer version may name a team that this one lacks."""
    submission, card = current(work), _card(work)
    chain = submission.shown.policy.chain
    named = [person for seat in chain if seat.person and (person := work.roster.named(seat.person))]
    seeing = visibility.seeing_teams(work.manifest)
    strangers = [each for seat in chain if seat.team not in seeing for each in work.roster.members(seat.team)]
    guests.keep_approvers(work, [*named, *strangers], [*submission.accepted, card.assignee_id if card else None])


def _send_or_follow(work: Casework, route: AcceptanceRoute) -> None:
    entitled, card = route.entitled(), _card(work)
    if card and card.addressee_id not in (None, *(each.pk for each in entitled)):
        _void_card(work, msg("%(who)s may no longer accept this.", who=card.meant_for or card.assignee))
    elif card:
        holders.follow(work, card, route)
        return
    to = next((each for each in entitled if not route.team or each.pk == work.case.owner_id), None)
    prompt = wording.question(work)
    card_store.send(
        work, current(work).shown, card_store.ACCEPTANCE, prompt, _basis(work), to=(route.team, to), route=route
    )


def _pass_gate(
    work: Casework, rationale: Text, fields: list[EditableField], ports: list[str], *, dry_run: bool
) -> None:
    case, manifest = work.case, work.manifest
    results = criteria.enforce(work, ports)
    _bar(work)
    unsigned = AcceptanceBody(
        digest="",
        rationale=rationale,
        fields=[_as_drafted(work, field) for field in fields],
        options=[
            Option(value=name, label=Message(id=port.label), recommended=name in ports)
            for name, port in manifest.ports.items()
        ],
        criteria=results,
        flags=[
            *message_notes.flags(work),
            *raised_flags(work, manifest.flags.values()),
        ],
        notes=acceptance_notes.gather(work),
        policy=acceptance_policy.evaluate(work),
        accepted_by=[],
        document=str(work.facts.value(manifest.acceptance.document) or "") if manifest.acceptance.document else "",
    )
    draft_digest = drafts.digest(case.draft)
    shown = _signed(work, unsigned, draft_digest)
    case.submission = Submission(shown=shown, draft_digest=draft_digest, accepted=[]).stored()
    work.record(Submitted(digest=shown.digest, ports=ports, criteria=results))
    if dry_run:
        case.block = ""
        try:
            releases.dry_run(case.draft)
        except releases.ConflictError as conflict:
            hold_for_conflict(work, conflict)


def _bar(work: Casework) -> None:
    """Whoever a case is for, such as a claimant, does not accept it, even if someone else has prepared it."""
    if expression := work.manifest.acceptance.barred:
        named = work.facts.value(expression)
        for user in User.objects.filter(username__in=named if isinstance(named, list) else [named]):
            access.mark_preparer(work, user)


def _signed(work: Casework, body: AcceptanceBody, draft_digest: str) -> AcceptanceBody:
    digest = hashlib.sha256(f"{work.case.pk}{draft_digest}{body.model_dump_json()}".encode()).hexdigest()
    return body.model_copy(update={"digest": digest})


def _as_drafted(work: Casework, field: EditableField) -> EditableField:
    if field.target is None:
        return field
    record = overlay.get(work.case.draft, field.target.address, field.target.key)
    return field.model_copy(update={"value": record.values.get(field.target.field) if record else None})


def _basis(work: Casework) -> list[Fact]:
    counts = work.facts.counts
    rows = [
        Fact(label=dictionary.table(each).label, value=counts[each].rows - counts[each].retired)
        for each in work.manifest.tables
        if each in counts
    ]
    return rows or [Fact(label=msg("Rows in the draft"), value=0)]


def _card(work: Casework) -> Card | None:
    return next((card for card in work.open_cards if card.kind == Card.Kind.ACCEPTANCE), None)


def _void_card(work: Casework, reason: Text) -> None:
    if card := _card(work):
        card_store.void(work, card, reason)

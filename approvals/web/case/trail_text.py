"""Each kind of trail entry as a sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, assert_never

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from approvals.cases import plan, record_names
from approvals.cases import trail_entries as e
from approvals.cases.casework import Casework
from approvals.models import Card, Case, ToolCall
from approvals.web.case import summaries
from approvals.web.display_text import formatted, named, plural, said, shown
from ledger import dictionary
from ledger.messages import msg
from ledger.text import formats

_MOST_DETAILS = 8
_ACTIONS = {
    "start": msg("Start a step"),
    "plan": msg("Add a step to the plan"),
    "disable": msg("Set a step aside"),
    "finish": msg("Finish a step"),
    "tool": msg("Call a tool"),
    "write": msg("Write to the draft"),
    "drop": msg("Drop rows from the draft"),
    "judge": msg("Judge a criterion"),
    "ask": msg("Ask a question"),
    "decide": msg("Ask for a decision"),
    "entry": msg("Ask for a record"),
    "human": msg("Send a work order"),
    "listen": msg("Wait for an event"),
    "submit": msg("Submit the draft"),
    "asked": msg("Wait for the answer"),
}


@dataclass(frozen=True)
class Line:
    """`tone` is `note`, `good`, `warning`, `bad`, a narration's tag, or none. `details` are labelled values."""

    icon: str
    text: str
    tone: str = ""
    details: list[tuple[str, str]] = field(default_factory=list)
    card: Card | None = None
    file: str = ""
    sources: list[e.Citation] = field(default_factory=list)


def describe(work: Casework, entry: e.Entry, cards: Mapping[str, Card]) -> Line:
    match entry:
        case e.Opened():
            return Line("plus", _("Opened the case."), details=_given(work, entry.input))
        case e.PlanStepped():
            return _moves(work, entry)
        case e.StatusChanged():
            return _status(entry)
        case e.TurnTaken():
            spoken = said(entry.say.text) if entry.say else ""
            text = spoken or _("Took turn %(number)s.") % {"number": entry.number}
            return Line("robot", text, (entry.say and entry.say.tag) or "")
        case e.ActionTried():
            return _action(entry)
        case e.Refused():
            return Line("ban", _("Refused: %(reason)s") % {"reason": said(entry.message)}, "warning")
        case e.CardSent():
            text = _("Asked %(who)s: %(card)s")
            words = {"who": entry.assignee or entry.team, "card": said(cards[entry.card].question)}
            return Line("send", text % words, details=_on_behalf(entry.on_behalf_of))
        case e.CardAnswered():
            card = cards[entry.card]
            tone = "good" if summaries.agreed(card) else "warning"
            return Line("check", summaries.outcome(card), tone, _on_behalf(entry.on_behalf_of), card=card)
        case e.CardVoided():
            words = {"card": said(cards[entry.card].question), "reason": said(entry.reason)}
            return Line("x", _("Withdrew the card “%(card)s”. %(reason)s") % words, card=cards[entry.card])
        case e.Assigned():
            return _assigned(entry)
        case e.Chased():
            reminded = _("A card is overdue with %(who)s.")
            stalled = _("A card is long overdue with %(who)s, and there is no manager who could take it over.")
            return Line("clock", (reminded if entry.step == "reminded" else stalled) % {"who": entry.holder}, "warning")
        case e.Consulted():
            text = _("Answered %(who)s: %(text)s") if entry.is_answer else _("Asked %(who)s: %(text)s")
            return Line("message", text % {"who": entry.to, "text": entry.text}, "note")
        case e.EventRecorded():
            return _event(entry)
        case e.FileAdded():
            return Line("paperclip", entry.name, file=entry.file)
        case e.Noted():
            return Line("message", said(entry.text), "note")
        case e.MessageWritten():
            return Line("mail" if entry.origin == "outside" else "message", entry.text, "note")
        case e.MessageHandled():
            return _reply(entry)
        case e.CallChanged():
            return _call(work, entry)
        case e.FlowStepped():
            words = {"workflow": entry.workflow, "event": entry.event}
            facts = [(name, shown(value)) for name, value in entry.data.items()]
            tone = "warning" if entry.event.endswith("failed") else ""
            return Line("git-branch", _("Workflow “%(workflow)s”: %(event)s") % words, tone, facts)
        case e.Decided():
            words = {"decision": named(entry.decision), "value": shown(entry.value) or _("nothing")}
            if entry.mended_in:
                mended = _("“%(decision)s” gave %(value)s, by its table as mended in version %(number)s.")
                return Line("table", mended % (words | {"number": entry.mended_in}))
            return Line("table", _("“%(decision)s” gave %(value)s.") % words)
        case e.Judged():
            judged = work.manifest.judgements.get(entry.criterion)
            words = {"criterion": _(judged.label) if judged else entry.criterion, "verdict": shown(entry.verdict)}
            sentence = _("Judged “%(criterion)s”: %(verdict)s.") % words
            return Line("list-check", f"{sentence} {said(entry.rationale)}")
        case e.Edited():
            return _edited(entry)
        case e.Rebased():
            return Line("git-branch", _("Resolved the conflicts with released data."))
        case e.Submitted():
            return Line("shield-check", _("The draft passed the gate."))
        case e.Released():
            rows = [(plural(dictionary.table(address)), str(count)) for address, count in entry.rows.items()]
            if declined := work.manifest.declined(work.case.ports):
                return Line("circle-x", _("Recorded the outcome: %(outcome)s.") % {"outcome": _(declined)}, "", rows)
            return Line("signature", _("Released the draft."), "good", rows)
        case e.BudgetAdded():
            added = [(said(summaries.BUDGET[name]), f"+{more}") for name, more in entry.added.items() if more]
            return Line("plus", _("Allowed more work."), details=added)
        case e.Linked():
            return _linked(entry)
        case e.Moved():
            text = _("Moved the case from version %(source)s to version %(target)s.") % dict(entry)
            return Line("git-branch", " ".join([text, *map(said, entry.changes)]))
        case e.Restored():
            text = _("Restored from a backup of %(time)s. Whatever was done here after that time is lost.")
            return Line("history", text % {"time": formats.moment(entry.taken_at)}, "warning")
        case _:
            assert_never(entry)


def _given(work: Casework, given: Mapping[str, Any]) -> list[tuple[str, str]]:
    spec = work.manifest.input
    if spec.record and (table := dictionary.find(spec.record)):
        rows = [
            (_(definition.title), "; ".join(map(formats.colon().join, _cells(work, child, row, given))))
            for name, (definition, child) in table.children.items()
            for row in given.get(name) or ()
        ]
        return [*_cells(work, table, given), *rows]
    return [
        (_(spec.labels.get(name, name)), formatted(value, "date") if spec.formats.get(name) == "date" else shown(value))
        for name, value in given.items()
        if value
    ]


def _cells(
    work: Casework, table: dictionary.Table, row: Mapping[str, Any], *parent: Mapping[str, Any]
) -> list[tuple[str, str]]:
    filled = (column for name, column in table.columns.items() if row.get(name) not in (None, ""))

    def worded(column: dictionary.Column, value: Any) -> str:
        if record_names.has_names(column):
            return record_names.names(work.case.draft, column, [value])[str(value)]
        return shown(value, column, row, *parent)

    return [(said(column.label), worded(column, row[column.name])) for column in filled]


def _moves(work: Casework, entry: e.PlanStepped) -> Line:
    if entry.operation == "release":
        # The step that submitted ends with the plan, which would read as if it had been cut short.
        return Line("git-branch", _("The release completed the plan."))
    items = work.activity.plan.items
    latest = {move.item: move.state for move in entry.moves if move.item in items}
    moves = [
        (said(plan.label(items[item])), said(plan.STATES.get(state, state))) for item, state in latest.items() if item
    ]
    return Line(
        "git-branch", _("The plan moved on.") if moves else _("The plan took note of new facts."), details=moves
    )


def _linked(entry: e.Linked) -> Line:
    texts = {
        "due": _("Asked for a case for “%(label)s”."),
        "failed": _("The case for “%(label)s” could not be opened."),
        "offered": _("A person may open a case for “%(label)s”."),
        "open": _("Opened a case for “%(label)s”."),
        "ending": _("Called off the case for “%(label)s”."),
        "cancelled": _("No case is opened for “%(label)s”."),
        "done": _("The case for “%(label)s” was released.")
        if entry.released
        else _("The case for “%(label)s” ended without release."),
    }
    text = f"{texts[entry.state] % {'label': _(entry.label)}} {said(entry.reason)}".strip()
    return Line("arrow-right", text, "warning" if entry.state == "failed" else "")


def _status(entry: e.StatusChanged) -> Line:
    text = _("Status: %(status)s.") % {"status": Case.Status(entry.status).label}
    blocked = entry.status == Case.Status.BLOCKED
    return Line(
        "alert-triangle" if blocked else "info-circle", f"{text} {said(entry.reason)}", "bad" if blocked else ""
    )


def _event(entry: e.EventRecorded) -> Line:
    if entry.keys.get("channel") == "mail":
        return Line("mail", shown(entry.payload.get("text")) or _("A mail came."), "note")
    keys = [(name, shown(value)) for name, value in entry.keys.items()]
    return Line("clock", _("A deadline came.") if entry.type == "time" else _("Sent an event."), details=keys)


def _reply(entry: e.MessageHandled) -> Line:
    if entry.closed:
        return Line("check", _("Marked a request as dealt with."))
    left = [(_("Left for a person"), said(entry.left))] if entry.left else []
    return Line("robot", said(entry.reply), "warning" if left else "", left, sources=entry.sources)


def _action(entry: e.ActionTried) -> Line:
    kind = entry.action["kind"]
    words = {"action": said(_ACTIONS.get(kind) or str(kind)), "message": said(entry.message)}
    match entry.fate:
        case "applied":
            return Line("tool", _("Applied “%(action)s”. %(message)s") % words)
        case "refused":
            return Line("ban", _("The action “%(action)s” was refused. %(message)s") % words, "warning")
        case "discarded":
            return Line("x", _("The action “%(action)s” was discarded. %(message)s") % words)
        case _:
            assert_never(entry.fate)


def _on_behalf(username: str | None) -> list[tuple[str, str]]:
    return [(_("On behalf of"), username)] if username else []


def _assigned(entry: e.Assigned) -> Line:
    if entry.cause:
        text = _("A card went to %(who)s.") % {"who": entry.to} if entry.to else _("A card went to its team's queue.")
        why = (_("Why"), str(Card.Diversion(entry.cause).label))
        return Line("user", text, details=[why, *_on_behalf(entry.on_behalf_of)])
    if entry.to is None:
        vacant = _("The case's owner has left its team. It belongs to whoever takes it up.")
        return Line("users", _("Put a card back in its team's queue.") if entry.card else vacant)
    text = _("A card went to %(who)s.") if entry.card else _("The case went to %(who)s.")
    return Line("user", text % {"who": entry.to})


def _call(work: Casework, entry: e.CallChanged) -> Line:
    spec = work.manifest.tools.get(entry.tool)
    words = {
        "tool": _(spec.label if spec else entry.tool),
        "result": f"{said(entry.text)} {said(entry.notice)}".strip() or ToolCall.State(entry.state).label,
    }
    troubled = entry.state in (ToolCall.State.FAILED, ToolCall.State.UNKNOWN)
    return Line("tool", _("%(tool)s: %(result)s") % words, "warning" if troubled or entry.notice else "")


def _edited(entry: e.Edited) -> Line:
    if not entry.address:
        edits = [(cell.field, f"{shown(cell.before) or '—'} → {shown(cell.after) or '—'}") for cell in entry.cells]
        return Line("pencil", _("Edited a value that stays in the trail only."), details=edits)
    table = dictionary.table(entry.address)
    counts = [
        (len(entry.cells), ngettext("changed %(count)s value", "changed %(count)s values", len(entry.cells))),
        (len(entry.added), ngettext("added %(count)s row", "added %(count)s rows", len(entry.added))),
        (len(entry.withdrawn), ngettext("withdrew %(count)s row", "withdrew %(count)s rows", len(entry.withdrawn))),
    ]
    did = formats.series(text % {"count": count} for count, text in counts if count) or _("confirmed the values")
    details = []
    for cell in entry.cells[:_MOST_DETAILS]:
        column = table.columns.get(cell.field)
        label = f"{table.key_label(cell.key)} · {said(column.label) if column else cell.field}"
        details.append((label, f"{shown(cell.before, column) or '—'} → {shown(cell.after, column) or '—'}"))
    details += [(_("Withdrawn"), table.key_label(key)) for key in entry.withdrawn[:_MOST_DETAILS]]
    details += [(_("Reason"), entry.reason)] if entry.reason else []
    return Line("pencil", _("%(table)s: %(changes)s.") % {"table": plural(table), "changes": did}, details=details)

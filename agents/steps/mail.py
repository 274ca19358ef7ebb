"""Sending a mail, once a person has approved its very words."""

from collections.abc import Iterator
from typing import ClassVar, Literal

import pydantic

from agents.protocol.actions import Ask, Decide, Tool
from agents.steps import expressions, writing
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from agents.steps.document import Document
from agents.worker.mail import Letter
from approvals.cards.bodies import CardField, Fact, Option
from approvals.shapes import Values
from ledger.messages import Message, Text, msg
from ledger.refusals import RefusalError

_CHANGE, _AGAIN, _SKIP = "change", "again", "skip"
_CHANGEABLE = {
    "to": CardField(key="to", label=msg("To"), type="email"),
    "subject": CardField(key="subject", label=msg("Subject"), type="text"),
    "text": CardField(key="text", label=msg("Text"), type="long_text"),
}


def tool_of(step_id: str) -> str:
    return f"{step_id}_send"


class Mail(Step):
    title: ClassVar[Message] = msg("Send a mail")
    help: ClassVar[Message] = msg("Sends a mail once a person has approved it. That is before the case is accepted.")
    results: ClassVar[tuple[str, ...]] = ("sent",)
    needs_manual_start: ClassVar[bool] = True
    asks_again: ClassVar[bool] = True

    kind: Literal["mail"] = "mail"
    to: str = setting(msg("To"), msg("A formula for one address."), "feel", min_length=1)
    subject: str = setting(msg("Subject"), None, "template", min_length=1)
    text: str = setting(msg("Text"), None, "template", min_length=1)
    attach: list[str] = setting(msg("Attach"), msg("The steps whose documents go with it."), "step", default=[])
    advice: str = setting(msg("Advice"), msg("For whoever denies the mail."), "text", default="")
    locale: str = writing.locale_setting()

    def given(self, scope: Scope) -> str:
        texts = (scope.displayed(expressions.in_template(each)) for each in (self.subject, self.text))
        names = [f"results.{step}.name" for step in self.attach]
        return expressions.listed([self.to, *map(expressions.listed, (*texts, names))])

    def implies(self, scope: Scope) -> Values:
        tool = {"label": scope.label.id, "function": "agents.worker.mail:send", "touches_world": True}
        return {"tools": {tool_of(scope.id): tool}, "items": {scope.id: {"tools": [tool_of(scope.id)]}}}

    def faults(self, scope: Scope) -> Iterator[Finding]:
        for step in self.attach:
            if not isinstance(scope.steps[step], Document):
                yield ("attach",), msg("“%(step)s” writes no document.", step=scope.at(step).label)
        if tool_of(scope.id) in (*scope.steps, *scope.activity.manifest.tools):
            yield (
                (),
                msg(
                    "It needs the name `%(name)s` for its tool. Give the other step or tool another.",
                    name=tool_of(scope.id),
                ),
            )

    def run(self, run: Run) -> Outcome:
        """The same mail never goes out twice, unless a rejection names this step."""
        written, memory, item = self._letter(run), run.memory, run.context.item
        last = run.situation.result(tool_of(run.id))
        if last and last.call != memory.get("last_call") and last.code != "cancelled":
            memory["last_call"] = last.call
            memory["tried"] = {"letter": memory["proposed"], "instance": last.instance, "is_open": not last.ok}
        tried, answered = memory.get("tried", {}), run.answer.values if run.answer else {}
        if answered.keys() >= _CHANGEABLE.keys():
            memory["changed"] = {"from": written, "to": {name: answered[name] for name in _CHANGEABLE}}
        # A person's words would repeat what has changed since, such as an amount.
        changed = memory.get("changed", {})
        letter = written | (changed["to"] if changed.get("from") == written else {})
        course = answered.get("option", _AGAIN if answered else "")
        if course == _CHANGE:
            return _rewording(run, letter)
        try:
            letter = _checked(letter)
        except RefusalError as refusal:
            return _rewording(run, letter, Fact(label=msg("Why"), value=refusal.message))
        is_sent_back = run.situation.sent_back(item) and tried.get("instance") != item.instance
        if last is None or tried.get("letter") != letter or is_sent_back or course == _AGAIN:
            memory["proposed"] = letter
            return Outcome(msg("The mail needs approval."), then=Tool(item=run.id, tool=tool_of(run.id), input=letter))
        if course == _SKIP:
            tried["is_open"] = False
        if tried.get("is_open"):
            return Outcome(last.text, then=_not_sent(run, last.text, self.advice, was_denied=last.code == "denied"))
        note = Fact(label=run.scope.label, value=last.notice or last.text)
        return Outcome(last.text, {"sent": last.ok and last.details.get("sent", True)}, notes=[note])

    def _letter(self, run: Run) -> Values:
        to, for_subject, for_text, names = run.given
        made = {file.name: file.id for file in run.situation.files if file.made_by_tool}
        with writing.in_locale(self.locale):
            subject, text = writing.written(self.subject, for_subject), writing.written(self.text, for_text)
        attachments = [made[name] for name in names if name]
        return _checked({"to": expressions.as_text(to), "subject": subject, "text": text, "attachments": attachments})


def _checked(letter: Values) -> Values:
    tidied = {"to": letter["to"].strip(), "subject": " ".join(letter["subject"].split())[:250]}
    try:
        return Letter.model_validate(letter | tidied).stored()
    except pydantic.ValidationError as error:
        if error.errors()[0]["loc"] == ("to",):
            raise RefusalError(msg("“%(address)s” is not a mail address.", address=letter["to"])) from error
        raise RefusalError(msg("The mail's subject or text is empty, or too long.")) from error


def _not_sent(run: Run, why: Text, advice: str, *, was_denied: bool) -> Decide:
    options = [
        Option(value=_CHANGE, label=msg("Change the mail"), recommended=was_denied),
        Option(value=_AGAIN, label=msg("Try again"), recommended=not was_denied),
        Option(
            value=_SKIP,
            label=msg("Go on without the mail"),
            consequence=msg("Choose this if it is not needed, or if you send it yourself."),
        ),
        Option(value="stop", label=msg("Stop the case"), ends_case=True),
    ]
    basis = [Fact(label=msg("Why"), value=why)]
    if advice and was_denied:
        basis.append(Fact(label=msg("Advice"), value=Message(id=advice)))
    return Decide(item=run.id, topic=run.id, prompt=msg("The mail did not go out."), options=options, basis=basis)


def _rewording(run: Run, letter: Values, *why: Fact) -> Outcome:
    fields = [each.model_copy(update={"value": letter[name]}) for name, each in _CHANGEABLE.items()]
    prompt = msg("Change the mail. You see it once more before it goes out.")
    return Outcome(prompt, then=Ask(item=run.id, topic=run.id, prompt=prompt, fields=fields, basis=run.basis(*why)))

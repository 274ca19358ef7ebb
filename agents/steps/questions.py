"""Asking a person for values, or for a choice."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, Literal, TypeAlias

from agents.protocol import actions
from agents.steps import expressions
from agents.steps.base import Finding, Outcome, Run, Scope, Step, setting
from approvals.cards.bodies import CardField, Fact, Option
from approvals.shapes import Shape, Slug
from ledger.messages import Message, msg

_Askable: TypeAlias = Literal[
    "text",
    "long_text",
    "email",
    "integer",
    "decimal",
    "money",
    "currency",
    "date",
    "datetime",
    "choice",
    "boolean",
    "person",
    "file",
    "iban",
]


class _Card(Step):
    asks_again: ClassVar[bool] = True

    prompt: str = setting(msg("Question"), msg("By default, the step's name."), "template", default="")
    show: dict[str, str] = setting(
        msg("Facts to show"), msg("A label and a formula for each."), "feel", keys="text", default={}
    )

    def shown(self, scope: Scope) -> str:
        parts = (*map(scope.displayed, (expressions.in_template(self.prompt), self.show.values())), self.conditions())
        return expressions.listed(map(expressions.listed, parts))

    def conditions(self) -> list[str]:
        return []

    def wording(self, run: Run) -> dict[str, Any]:
        shown = zip(self.show, run.shown[1], strict=True)
        facts = (Fact(label=Message(id=label), value=expressions.worded(value)) for label, value in shown)
        prompt = expressions.filled(self.prompt, run.shown[0]) if self.prompt else run.scope.label
        return {"item": run.id, "topic": run.id, "prompt": prompt, "basis": run.basis(*facts)}


class Question(Shape):
    key: Slug = setting(msg("Name"), msg("Formulas read the answer by it."), "text")
    label: str = setting(msg("Label"), None, "text", min_length=1)
    type: _Askable = setting(msg("Type"), default="text")
    required: bool = setting(msg("Required"), default=True)
    hint: str = setting(msg("Hint"), None, "text", default="")
    options: list[str] = setting(msg("Choices"), msg("For the type choice."), "text", default=[])
    options_from: str = setting(msg("Further choices"), msg("A formula for a list of them."), "feel", default="")
    among: str = setting(
        msg("Allowed words"), msg("For the type text. A formula for the words that it may list."), "feel", default=""
    )


class Ask(_Card):
    title: ClassVar[Message] = msg("Ask")
    help: ClassVar[Message] = msg("Asks whoever prepares the case. The approvers see the answers.")

    kind: Literal["ask"] = "ask"
    questions: list[Question] = setting(msg("Questions"), min_length=1, max_length=50)

    def conditions(self) -> list[str]:
        return [each.among or each.options_from for each in self.questions]

    def answers(self) -> list[str]:
        return [each.key for each in self.questions]

    def faults(self, scope: Scope) -> Iterator[Finding]:
        yield from _repeated("questions", self.answers())
        for each in self.questions:
            if each.type == "choice" and not (each.options or each.options_from):
                yield ("questions",), msg("`%(name)s` is a choice, and has no options.", name=each.key)
            if each.among and each.type != "text":
                yield ("questions",), msg("`%(name)s` is no text, so it takes no allowed words.", name=each.key)

    def run(self, run: Run) -> Outcome:
        answer = run.situation.answer(run.id)
        values = answer.values if answer else {}
        if not run.asks_for_more([each.key for each in self.questions]) and answer and not run.must_ask_again:
            given = (each for each in self.questions if each.type != "file" and values.get(each.key) is not None)
            notes = [Fact(label=Message(id=each.label), value=values[each.key]) for each in given]
            return Outcome(msg("The question is answered."), notes=notes)
        fields = [
            CardField(
                key=each.key,
                label=Message(id=each.label),
                type=each.type,
                hint=each.hint and Message(id=each.hint),
                required=each.required,
                options=(options := _options(each, None if each.among else further)),
                among=_texts(further) if each.among else [],
                value=None if each.type == "file" else values.get(each.key, _only(each, options)),
            )
            for each, further in zip(self.questions, run.shown[2], strict=True)
        ]
        return Outcome(msg("A question is to be answered."), then=actions.Ask(fields=fields, **self.wording(run)))


def _only(question: Question, options: list[Option]) -> str | None:
    return options[0].value if question.required and len(options) == 1 else None


class Course(Shape):
    value: Slug = setting(msg("Name"), msg("Formulas read the answer as this."), "text")
    label: str = setting(msg("Label"), None, "text", min_length=1)
    recommended: str = setting(msg("Suggested when"), msg("The first that holds is suggested."), "feel", default="")
    offered: str = setting(msg("Offered when"), msg("By default, always."), "feel", default="")
    needs_reason: bool = setting(msg("Takes a reason"), default=False)
    ends_case: bool = setting(msg("Stops the case"), default=False)


class Choose(_Card):
    title: ClassVar[Message] = msg("Choose")
    help: ClassVar[Message] = msg("Lets whoever prepares the case pick one of several courses.")

    kind: Literal["choose"] = "choose"
    options: list[Course] = setting(msg("Options"), min_length=1, max_length=50)

    def conditions(self) -> list[str]:
        return [*(each.recommended for each in self.options), *(each.offered for each in self.options if each.offered)]

    def answers(self) -> list[str]:
        return ["option", "reason"]

    def faults(self, scope: Scope) -> Iterator[Finding]:
        yield from _repeated("options", (each.value for each in self.options))
        if len(self.options) == 1 and not self.options[0].ends_case:
            yield ("options",), msg("Give at least two options, or one that stops the case.")
        if all(each.offered for each in self.options):
            yield ("options",), msg("At least one option must always be offered.")

    def run(self, run: Run) -> Outcome:
        answer, labels = run.situation.answer(run.id), {each.value: Message(id=each.label) for each in self.options}
        if answer and answer.values.get("option") in labels and not run.must_ask_again:
            chosen, reason = labels[answer.values["option"]], answer.values["reason"]
            told = msg("%(option)s: %(reason)s", option=chosen, reason=reason) if reason else chosen
            return Outcome(msg("Chosen: %(option)s", option=chosen), notes=[Fact(label=run.scope.label, value=told)])
        holding = iter(run.shown[2])
        suggested = [each for each in self.options if next(holding) is True]
        offered = [each for each in self.options if not each.offered or next(holding) is True]
        best = next((each for each in suggested if each in offered), None)
        options = [
            Option(
                value=each.value,
                label=labels[each.value],
                recommended=each is best,
                needs_reason=each.needs_reason,
                ends_case=each.ends_case,
            )
            for each in offered
        ]
        return Outcome(msg("A choice is to be made."), then=actions.Decide(options=options, **self.wording(run)))


def _texts(values: object) -> list[str]:
    return [*dict.fromkeys(map(expressions.as_text, values if isinstance(values, list) else []))]


def _options(question: Question, further: object) -> list[Option]:
    return [
        *(Option(value=each, label=Message(id=each)) for each in question.options),
        *(Option(value=each, label=each) for each in _texts(further) if each and each not in question.options),
    ]


def _repeated(name: str, keys: Iterable[str]) -> Iterator[Finding]:
    return (((name,), msg("`%(key)s` is used twice.", key=key)) for key, times in Counter(keys).items() if times > 1)

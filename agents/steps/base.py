"""What every kind of step is: its settings, what it adds to the manifest, and one pass of its work."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeAlias

from agents.protocol.actions import Action, Ask, Entry
from agents.protocol.situation import Answer, Situation
from agents.steps import expressions
from agents.steps.settings import setting as setting
from agents.steps.tables import Table
from agents.worker.context import ToolContext
from approvals.activities.activity import Activity
from approvals.activities.manifest import Place
from approvals.cards.bodies import Fact
from approvals.cases.outputs import Attachment, OutsideText, ResultRow
from approvals.shapes import Shape, Values
from ledger.messages import Message, Text, msg

# After a step's id, the topic of the card that says why it cannot go on.
STUCK = "_stuck"
# A setting's place within its step, and what is wrong with it.
Finding: TypeAlias = tuple[Place, Text]


@dataclass(frozen=True)
class Scope:
    """The activity around the step with this id."""

    activity: Activity
    tables: Mapping[str, Table]
    steps: Mapping[str, "Step"]
    id: str = ""

    def at(self, step_id: str) -> "Scope":
        return replace(self, id=step_id)

    @property
    def label(self) -> Message:
        return Message(id=self.activity.plan.items[self.id].name or self.id)

    def displayed(self, formulas: Iterable[str], row: str = "") -> list[str]:
        """Expressions for their values as people read them. `row` is the table of their current row."""
        own = {address: table for address, table in self.tables.items() if address in self.activity.manifest.tables}
        return [expressions.displayed(each, own, row) for each in formulas]

    def given_elsewhere(self, address: str) -> set[str]:
        """The fields that the other steps name as theirs to give."""
        others = (step.names(self.at(name)) for name, step in self.steps.items() if name != self.id)
        return {name for named in others for name in named.get(address, ())}

    def unlisted(self, addresses: list[str]) -> list[str]:
        """Those that the manifest itself does not name."""
        manifest = self.activity.manifest
        return [each for each in addresses if each not in (*manifest.tables, *manifest.reads)]

    def must_succeed(self) -> Values:
        """What keeps a person from marking the step as done while it fails, and so leaving its old values."""
        name = f"{self.id}_result"
        deliverable = {"label": self.label.id, "exists": f"results.{self.id} != null"}
        return {"deliverables": {name: deliverable}, "items": {self.id: {"delivers": [name]}}}


@dataclass(frozen=True)
class Run:
    """One pass. `given` and `shown` are the values of the step's two expressions.

    What the step leaves in `memory` is there at its next pass in this case, also after it was sent back.
    `answer` is that to the card of the last pass, and `was_written` says whether its rows reached the draft.
    """

    context: ToolContext
    scope: Scope
    given: Any
    shown: Any
    memory: Values
    answer: Answer | None
    was_written: bool

    @property
    def id(self) -> str:
        return self.scope.id

    @property
    def situation(self) -> Situation:
        return self.context.situation

    @property
    def must_ask_again(self) -> bool:
        """Whether a rejection named this step, and nobody has answered it since."""
        item = self.context.item
        return bool(self.situation.sent_back(item)) and not self.situation.answer(self.id, item)

    @property
    def was_taken(self) -> bool:
        """Whether the last pass had its effect. A new file or an edit may have come between."""
        return bool(self.answer) or self.was_written

    def asks_for_more(self, wanted: list[str]) -> bool:
        """Whether some of this was not asked when the step was answered, as after a move to a new version."""
        if self.answer or "asked" not in self.memory:
            self.memory["asked"] = wanted
        return not set(wanted) <= set(self.memory["asked"])

    def drafted(self, address: str) -> list[Values]:
        return list(self.context.read(address, drafted=True)) if address in self.situation.draft else []

    def basis(self, *facts: Fact) -> list[Fact]:
        """For a card: why it comes again, or else which step sends it."""
        if rejection := self.situation.sent_back(self.context.item):
            return [Fact(label=msg("Rejected by %(who)s", who=rejection.by), value=rejection.comment), *facts]
        return list(facts) or [Fact(label=msg("Step"), value=self.scope.label)]

    def tell_approvers(self, *notes: Fact) -> None:
        """Unlike an outcome's notes, these stay through later passes."""
        self.memory["notes"] = [*self.memory.get("notes", []), *(note.stored() for note in notes)]


@dataclass(frozen=True)
class Outcome:
    """The rows are written, and `then` follows. With neither `then` nor `again`, the step is done.

    `details` become the fact `results.ID`. With `shows_rows` the rows are not written, but prefill the entry
    card in `then`. `instead` follows a refused write.
    """

    text: Text
    details: Values = field(default_factory=dict)
    rows: dict[str, list[ResultRow]] = field(default_factory=dict)
    replace: bool = False
    shows_rows: bool = False
    clash_topic: str | None = None
    then: Action | None = None
    instead: Ask | Entry | None = None
    again: bool = False
    notes: list[Fact] = field(default_factory=list)
    files: list[Attachment] = field(default_factory=list)
    messages: list[OutsideText] = field(default_factory=list)


class Step(Shape):
    title: ClassVar[Message]
    help: ClassVar[Message]
    # The names under `results.ID`.
    results: ClassVar[tuple[str, ...]] = ()
    needs_manual_start: ClassVar[bool] = False
    # Only a step whose rows a person confirms may fill a table that is `entry_only`.
    by_person: ClassVar[bool] = False
    adds_rows: ClassVar[bool] = False
    # Whether it sends a card of its own when a rejection names it.
    asks_again: ClassVar[bool] = False
    # Tables that it reads or writes whatever its settings say.
    own_tables: ClassVar[tuple[str, ...]] = ()

    kind: str
    when: str = setting(msg("Only when"), msg("The step is skipped unless this holds."), "feel", default="true")

    def given(self, scope: Scope) -> str:
        """An expression for what the step works from. Whenever its value changes, the step is done again."""
        return "null"

    def shown(self, scope: Scope) -> str:
        """An expression for values whose change is no reason to do the step again."""
        return "null"

    def implies(self, scope: Scope) -> Values:
        """What it adds to the manifest."""
        return {}

    def workflows(self, scope: Scope) -> dict[str, str]:
        """The source of each Flow workflow that it adds, by name."""
        return {}

    def names(self, scope: Scope) -> dict[str, list[str]]:
        """By table, the fields that its settings name for it to give."""
        return {}

    def gives(self, scope: Scope) -> dict[str, list[str]]:
        """Those, and any that it takes on because no other step does."""
        return self.names(scope)

    def answers(self) -> list[str]:
        """The names under `answers.ID`."""
        return []

    def faults(self, scope: Scope) -> Iterator[Finding]:
        """Beyond the tables, fields and expressions in its settings, which are known to be sound by now."""
        return iter(())

    def run(self, run: Run) -> Outcome:
        raise NotImplementedError

    def skip(self, run: Run) -> Outcome:
        """While `when` does not hold."""
        return Outcome(msg("This step is not needed."))

    def if_due(self, expression: str) -> str:
        return f"if {expressions.enclosed(self.when)} then [{expression}] else []"

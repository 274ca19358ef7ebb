"""The kinds of entry on a case's trail."""

from datetime import datetime
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, TypeAdapter

from approvals.cards.bodies import CriterionResult
from approvals.shapes import Shape, Values
from ledger.messages import Text
from ledger.provenance import AuthorKind

Fate: TypeAlias = Literal["applied", "refused", "discarded"]


class Say(Shape):
    """A turn's one sentence for people."""

    text: Text
    tag: Literal["guidance", "criterion", "conclusion"] | None = None
    view: Literal["plan", "draft", "documents", "decisions", "trail"] | None = None


class Opened(Shape):
    kind: Literal["opened"] = "opened"
    activity: str
    version: int
    number: str
    input: Values
    led_from: str | None = None


class Move(Shape):
    item: str | None
    instance: int | None
    transition: str
    state: str


class PlanStepped(Shape):
    """One operation on the CMMN runtime, with all that a replay needs."""

    kind: Literal["plan"] = "plan"
    operation: Literal["start", "update", "apply", "file_event", "reenter", "release", "move"]
    arguments: Values
    moves: list[Move]


class StatusChanged(Shape):
    kind: Literal["status"] = "status"
    status: str
    reason: Text = ""


class TurnTaken(Shape):
    kind: Literal["turn"] = "turn"
    number: int
    version: int
    decider: str
    model: str = ""
    prompt_hash: str = ""
    say: Say | None = None


class ActionTried(Shape):
    kind: Literal["action"] = "action"
    turn: int
    action: Values
    fate: Fate
    message: Text


class Refused(Shape):
    """A person or an account tried something outside a turn."""

    kind: Literal["refused"] = "refused"
    code: str
    message: Text


class CardSent(Shape):
    kind: Literal["card_sent"] = "card_sent"
    card: str
    card_kind: str
    topic: str
    team: str
    assignee: str | None
    on_behalf_of: str | None = None


class CardAnswered(Shape):
    kind: Literal["card_answered"] = "card_answered"
    card: str
    card_kind: str
    topic: str
    answer: Values
    on_behalf_of: str | None = None


class CardVoided(Shape):
    kind: Literal["card_voided"] = "card_voided"
    card: str
    reason: Text


class Assigned(Shape):
    """A card, or with no card the case, changed hands."""

    kind: Literal["assigned"] = "assigned"
    card: str | None
    to: str | None
    on_behalf_of: str | None = None
    # One of `Card.Diversion`, if the card is not with whom it is meant for.
    cause: str = ""


class Chased(Shape):
    """A card is overdue. It has `stalled` if it should go to a manager, and there is none who could take it."""

    kind: Literal["chased"] = "chased"
    card: str
    holder: str
    step: Literal["reminded", "stalled"]


class Consulted(Shape):
    """A question to a colleague, or their answer to whoever asked."""

    kind: Literal["consulted"] = "consulted"
    question: str
    to: str
    text: str
    is_answer: bool = False


class EventRecorded(Shape):
    kind: Literal["event"] = "event"
    type: str
    keys: Values
    payload: Values


class FileAdded(Shape):
    kind: Literal["file"] = "file"
    file: str
    name: str
    sha256: str


class Noted(Shape):
    kind: Literal["note"] = "note"
    text: Text


class MessageWritten(Shape):
    """Words for the agent. They are `repeated` if the entry of a rejection or of a mail has them too."""

    kind: Literal["message"] = "message"
    message: str
    origin: str
    sender: str
    text: str
    repeated: bool = False


class Citation(Shape):
    """What an answer rests on. `query` opens it on the case's page, and is empty for a released record."""

    label: Text
    query: str = ""


class MessageHandled(Shape):
    """The agent replied to a message or left it to people, or a person `closed` it."""

    kind: Literal["reply"] = "reply"
    message: str
    status: str
    reply: Text = ""
    sources: list[Citation] = []
    left: Text = ""
    closed: bool = False


class CallChanged(Shape):
    kind: Literal["call"] = "call"
    call: str
    tool: str
    state: str
    text: Text = ""
    notice: Text = ""


class FlowStepped(Shape):
    """An event of a workflow that a tool call ran: a stage began or ended, or an `expect` or `require` failed."""

    kind: Literal["flow"] = "flow"
    call: str
    workflow: str
    event: str
    data: Values


class Decided(Shape):
    kind: Literal["decision"] = "decision"
    decision: str
    value: Any
    trace: Values
    gaps: list[str]
    # The version whose rules gave it, where those of the case's own had failed.
    mended_in: int | None = None


class Judged(Shape):
    kind: Literal["judged"] = "judged"
    criterion: str
    verdict: bool
    rationale: Text


class CellEdit(Shape):
    """`author` wrote `before`. It is null if nobody had written the cell in this draft, or that was not recorded."""

    key: Values
    field: str
    before: Any
    after: Any
    author: AuthorKind | None = None


class Edited(Shape):
    """A person changed the draft or, with `confirmed`, agreed to changes that were proposed."""

    kind: Literal["edited"] = "edited"
    address: str
    cells: list[CellEdit] = []
    added: list[Values] = []
    withdrawn: list[Values] = []
    withdrawn_authors: list[AuthorKind] = []
    reason: str = ""
    confirmed: bool = False


class Rebased(Shape):
    kind: Literal["rebased"] = "rebased"
    choices: list[Values]


class Submitted(Shape):
    kind: Literal["submitted"] = "submitted"
    digest: str
    ports: list[str]
    criteria: list[CriterionResult]


class Released(Shape):
    kind: Literal["released"] = "released"
    digest: str
    ports: list[str]
    accepted_by: list[str]
    # For each of those who stood in, whom for.
    on_behalf_of: dict[str, str] = {}
    rows: dict[str, int]
    kept: Values = {}


class BudgetAdded(Shape):
    kind: Literal["budget"] = "budget"
    added: dict[str, int]


class Linked(Shape):
    """What became of a case that this one leads to. `state` is its link's, or `failed`."""

    kind: Literal["link"] = "link"
    link: str
    name: str
    label: str
    state: str
    case: str | None
    released: bool
    reason: Text


class Moved(Shape):
    """The case was put under another version of its activity."""

    kind: Literal["moved"] = "moved"
    source: int
    target: int
    changes: list[Text]


class Restored(Shape):
    """The installation was restored from a backup. Whatever followed the entry `last_kept` was lost."""

    kind: Literal["restored"] = "restored"
    taken_at: datetime
    last_kept: int
    seal: str = ""


Entry: TypeAlias = (
    Opened
    | PlanStepped
    | StatusChanged
    | TurnTaken
    | ActionTried
    | Refused
    | CardSent
    | CardAnswered
    | CardVoided
    | Assigned
    | Chased
    | Consulted
    | EventRecorded
    | FileAdded
    | Noted
    | MessageWritten
    | MessageHandled
    | CallChanged
    | FlowStepped
    | Decided
    | Judged
    | Edited
    | Rebased
    | Submitted
    | Released
    | BudgetAdded
    | Linked
    | Moved
    | Restored
)
TaggedEntry: TypeAlias = Annotated[Entry, Field(discriminator="kind")]
_ENTRY: TypeAdapter[Entry] = TypeAdapter(TaggedEntry)


def read(kind: str, data: Values) -> Entry:
    """The entry that a trail row of a case's chain stores."""
    return _ENTRY.validate_python({"kind": kind, **data})

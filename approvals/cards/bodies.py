"""What each kind of card shows. Pure, so that actions and situations use the same shapes."""

from decimal import Decimal
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field, StringConstraints, TypeAdapter

from approvals.shapes import Shape, Values
from ledger.field_definitions import FieldType
from ledger.messages import Text
from ledger.provenance import AuthorKind

__all__ = ["CardField", "Fact", "Option", "Place", "Preview", "Target"]

FieldKey: TypeAlias = Annotated[str, StringConstraints(pattern=r"^[\w.\-]+$", max_length=120)]
DocumentId: TypeAlias = Annotated[str, Field(description="The id of a file to show beside the card.")]
ANOTHER_COURSE = "other"


class Fact(Shape):
    """One line of a card's basis."""

    label: Text
    value: Text | bool | int | float | None


class Option(Shape):
    value: Annotated[str, StringConstraints(max_length=300)]
    label: Text
    detail: Text = ""
    consequence: Text = ""
    recommended: bool = False
    ends_case: bool = False
    needs_reason: bool = False
    withdraws: list[str] = Field(default=[], description="Addresses whose drafted rows this choice takes back.")
    withdraws_rows: dict[str, list[Values]] = Field(default={}, description="Or only these keys, by address.")


class Target(Shape):
    """The draft cell that a field writes."""

    address: str
    key: Values = {}
    field: str


class Place(Shape):
    """Where a value stands in the file that is shown beside a card."""

    page: int = Field(ge=1)
    box: tuple[float, float, float, float] = Field(description="Left, top, right and bottom, in points.")


class CardField(Shape):
    key: FieldKey
    label: Text
    type: FieldType = "text"
    hint: Text = ""
    value: Any = None
    author: AuthorKind | None = Field(default=None, description="Who proposes the value.")
    required: bool = True
    options: list[Option] = []
    among: list[str] = Field(default=[], description="If there are any, a text may list only these words.")
    group: Text = Field(default="", description="Neighbouring fields of one group are shown together.")
    doubtful: bool = Field(default=False, description="Whoever proposes the value is unsure of it.")
    doubt: Text = Field(default="", description="Why it is doubtful.")
    place: Place | None = None
    currency: str = Field(default="", pattern="^([A-Z]{3})?$", description="Of money, where it is fixed.")
    one_file: bool = Field(
        default=False,
        description="The value is a file's id and name. For a new file, give the name that it is sent by.",
    )


class EditableField(CardField):
    """A value to edit at acceptance. With no target, an edit stays in the trail."""

    target: Target | None = None


class Preview(Shape):
    header: list[Text]
    rows: list[list[Text]] = Field(max_length=50)
    caption: Text = ""


class Section(Shape):
    """The row that a part of an entry card writes."""

    address: str
    fields: dict[str, str] = Field(description="Card field key to column.")
    links: dict[str, str] = Field(description="Reference column to the address of an earlier section.")
    new: bool = Field(default=False, description="It adds a record, and so changes none that exists.")
    optional: bool = Field(default=False, description="One of several rows, which is skipped if it is left blank.")
    key: Values = Field(default={}, description="The parts of the row's key that the card does not show.")
    asks: list[str] = Field(default=[], description="Columns whose answer is kept on the card, and not written.")
    over_result: bool = Field(default=False, description="The result's rows are written first, and changes over them.")


class Proposal(Shape):
    """A change to the draft. It is made if the card's field `tick` is true, whose hint says what caused it."""

    tick: str
    kind: Literal["change", "add", "drop"] = Field(
        default="change", description="A tick adds one row, with a proposal for each cell. A drop names no field."
    )
    target: Target
    row: str = Field(default="", description="The row in short.")
    before: Any
    after: Any
    replaces: list[Any] = Field(default=[], description="What older cards propose for the cell. This goes over that.")
    tool: str = Field(description="The tool that gave the value or, with `by_model`, the model.")
    by_model: bool = False
    source: Values | None = None


class CriterionResult(Shape):
    id: str
    label: Text
    check: str
    passed: bool
    values: Values

    @property
    def figures(self) -> Values:
        """The values worth showing to a person: no switches, and no whole records."""
        return {name: value for name, value in self.values.items() if not isinstance(value, bool | dict | list)}


class Seat(Shape):
    """One acceptance that a draft needs: by any member of `team`, or by `person`."""

    team: str = ""
    person: str = Field(default="", description="A username.")
    why: list[Text] = Field(default=[], description="Why the person is in the chain.")
    amount: Decimal | None = None
    limited: bool = Field(default=False, description="The approver's limit must cover `amount`.")
    by_rule: bool = Field(default=False, description="The activity's `people`, `teams` and `decision` ask for it.")
    vacancy: Text = Field(default="", description="Why nobody can fill it.")


class Policy(Shape):
    seats: list[str] = Field(
        description="The team of each distinct person who must accept, in order. Empty where a person is named."
    )
    separation: bool
    steps: list[Seat] = Field(default=[], description="The seats in full.")
    amount: Decimal | None = Field(default=None, description="The case's amount in the base currency.")
    currency: str = ""
    mended_in: int | None = Field(default=None, description="The version whose chain replaced one that was stuck.")

    @property
    def chain(self) -> list[Seat]:
        """Release 0.1.0 stored only the teams."""
        return self.steps or [Seat(team=team, by_rule=True) for team in self.seats]


class Approval(Shape):
    seat: int = Field(description="Its place in the policy's seats, from 0.")
    by: str
    on_behalf_of: str = ""


class AskBody(Shape):
    kind: Literal["ask"] = "ask"
    fields: list[CardField]
    preview: Preview | None = None
    document: DocumentId = ""


class DecideBody(Shape):
    kind: Literal["decide"] = "decide"
    options: list[Option]


class EntryBody(Shape):
    kind: Literal["entry"] = "entry"
    fields: list[CardField]
    sections: list[Section]
    proposals: list[Proposal] = []
    warnings: dict[str, Text] = Field(default={}, description="By tick, why a proposed change comes unticked.")
    document: DocumentId = ""
    from_result: str = Field(default="", description="The tool call whose rows the card shows.")


class ExecutionBody(Shape):
    kind: Literal["execution"] = "execution"
    optional: bool
    judgements: list[str]
    interrupted: dict[str, list[str]] = Field(
        default={},
        description="The tasks under way when a person took the case over, with the deliverables they lacked.",
    )


class AcceptanceBody(Shape):
    kind: Literal["acceptance"] = "acceptance"
    digest: str
    rationale: Text
    fields: list[EditableField]
    options: list[Option] = Field(description="The ports; the proposed ones are recommended.")
    criteria: list[CriterionResult]
    flags: list[Text]
    notes: list[Fact] = Field(default=[], description="What people wrote, and what came in and gave no row.")
    policy: Policy
    accepted_by: list[str]
    approvals: list[Approval] = []
    document: DocumentId = ""

    @property
    def given(self) -> list[Approval]:
        """Release 0.1.0 stored only the names."""
        return self.approvals or [Approval(seat=seat, by=name) for seat, name in enumerate(self.accepted_by)]

    @property
    def open_seats(self) -> list[int]:
        """The first is the one whose turn it is."""
        return sorted({*range(len(self.policy.seats))} - {each.seat for each in self.given})


class ToolApprovalBody(Shape):
    kind: Literal["tool_approval"] = "tool_approval"
    tool: str
    input: Values


Body: TypeAlias = AskBody | DecideBody | EntryBody | ExecutionBody | AcceptanceBody | ToolApprovalBody
TaggedBody: TypeAlias = Annotated[Body, Field(discriminator="kind")]
BODY: TypeAdapter[Body] = TypeAdapter(TaggedBody)
TEXT: TypeAdapter[Text] = TypeAdapter(Text)
BASIS = TypeAdapter(list[Fact])

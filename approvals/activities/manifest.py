"""`activity.toml`: what an activity may write, who owns each field, and what must hold before release."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from approvals.activities.acceptance_spec import AcceptanceSpec
from approvals.shapes import Feel, Shape, Slug
from ledger.messages import slots

# "module:function"; a leading dot stands for the activity's own package.
CodePath: TypeAlias = str
Place: TypeAlias = tuple[str, ...]
# What the expression for the next case's files calls this case's.
DOCUMENTS = "documents"


class TableSpec(Shape):
    """A writable address. A field that is not named here is generated: the agent may give it."""

    entry_only: bool = False
    bound: dict[str, Feel] = {}
    default_key: dict[str, Feel] = Field(default={}, description="Key fields, for a row that is given without them.")
    constant: dict[str, Any] = {}
    semantic: dict[str, dict[str, Any]] = {}
    copied: list[str] = Field(default=[], description="Fields that only code or a person may give.")
    computed: list[str] = Field(default=[], description="Fields that only code may give, and no person either.")
    gaps: str = Field(default="", description="A decision that names the fields which a row lacks.")
    doubtful: Feel = ""
    redo_on_edit: list[str] = Field(default=[], description="Items that derive other rows from these.")
    together: list[list[str]] = Field(
        default=[],
        description="Groups of fields, such as a quantity and its unit, whose proposed changes share a tick.",
    )
    reasons: dict[str, list[str]] = Field(
        default={}, description="For a field that holds a reason, the fields that a card takes only together with it."
    )
    sender_fields: list[str] = Field(
        default=[], description="Fields that an outside sender decides, so that changes asked by mail come ticked."
    )
    sensitive: list[str] = Field(
        default=[], description="Fields whose proposed changes never come ticked, and are flagged at acceptance."
    )
    keep_withdrawn: bool = Field(
        default=False, description="A row that a person withdraws stays, retired, and no number is used twice."
    )
    incidental: bool = Field(
        default=False, description="Its rows only record an answer for later cases, so no work order offers to add one."
    )
    columns: list[str] = Field(default=[], description="The fields that a grid shows; all of them by default.")

    @property
    def fixed(self) -> set[str]:
        """The fields that nobody gives, neither agent nor person."""
        return {*self.bound, *self.constant}


class ItemSpec(Shape):
    routine: CodePath = ""
    tools: list[str] = []
    delivers: list[str] = []
    due_days: int | None = Field(default=None, ge=1, le=365, description="For its cards, in place of the activity's.")
    step: dict[str, Any] = Field(default={}, description="A step of the library, in place of a routine and tools.")
    needs: list[str] = Field(default=[], description="What its step requires of a person. Publishing works it out.")


class ReadSpec(Shape):
    """The arguments of a `ToolContext.read`, with an expression for each condition's value."""

    address: str
    where: dict[str, Feel] = {}
    drafted: bool = False


class Preload(Shape):
    """What to send along with a tool's job. It saves the tool requests, and changes nothing that it gets."""

    files: bool = False
    reads: list[ReadSpec] = []


class ToolSpec(Shape):
    label: str
    description: str = ""
    function: CodePath = ""
    flow: str = ""
    touches_world: bool = False
    bound: dict[str, Feel] = {}
    counts: list[str] = Field(default=[], description="Addresses whose tally this tool's rows set.")
    preload: Preload = Preload()


class Lookup(Shape):
    """Released rows as a fact, without the draft laid over them. By `key` it is one or null, and else a list."""

    address: str
    key: Feel = Field(default="", description="A reference: the key's value, or a context of its fields.")
    where: dict[str, Feel] = Field(default={}, description="An expression for each condition's value.")

    @property
    def expressions(self) -> list[Feel]:
        return [self.key] if self.key else [*self.where.values()]


class Deliverable(Shape):
    label: str
    exists: Feel


class Criterion(Shape):
    label: str
    check: Feel
    remedy: str = ""
    rows: str = Field(default="", description="An address whose draft rows must be those of its tally.")
    mended_by: list[str] = Field(default=[], description="The items that can make it hold; any by default.")


class Judgement(Shape):
    """A semantic criterion. Its verdict is `judged.<id>`, and lapses when a table that it reads changes."""

    label: str
    reads: list[str]


class Flag(Shape):
    label: str
    when: Feel
    names: Feel = Field(default="", description="A list of texts that follows the label, such as the rows concerned.")
    bank_change: bool = Field(default=False, description="It says that money would go to a new account or payee.")


class Bar(Shape):
    """While `when` holds for a released case, it cannot be corrected. The label says why, and what to do instead."""

    label: str
    when: Feel


class Recheck(Shape):
    """While `when` holds, what the item concluded is out of date. Its cards are withdrawn, and it is done again."""

    item: str
    label: str
    when: Feel
    input: str = Field(default="", description="A bound input of the item's tool. It also holds once that has changed.")
    withdraws: list[str] = Field(default=[], description="Addresses whose drafted rows go with the conclusion.")


class CaseSpec(Shape):
    """A case that a port or a case task opens. The last three keys are for ports only."""

    activity: Slug
    label: str
    title: Feel = ""
    input: dict[str, Feel] = {}
    files: Feel = Field(default="", description="Ids of this case's files, or entries of `documents`.")
    corrects: Feel = Field(default="", description="The number of a released case to correct, in place of a new case.")
    when: Feel = "true"
    otherwise: Literal["nothing", "button"] = "nothing"
    on_correction: Literal["replace", "keep", "renew", "correct"] = "replace"

    def expressions(self) -> Iterator[tuple[Place, Feel]]:
        """Those that read facts alone, which `files` does not."""
        yield ("when",), self.when
        if self.title:
            yield ("title",), self.title
        if self.corrects:
            yield ("corrects",), self.corrects
        yield from ((("input", name), text) for name, text in self.input.items())


class Port(Shape):
    label: str
    opens: list[str] = Field(default=[], description="The keys of `cases` that a release through this port opens.")
    when: Feel = "true"
    fixed: bool = Field(
        default=False, description="An earlier step settles it, so the acceptance card does not offer it."
    )
    deliverables: list[str] = []
    criteria: list[str] = []
    declined: str = Field(default="", description="For an outcome that says no: what such a case shows as its status.")


class Phase(Shape):
    id: Slug
    label: str
    items: list[str]
    open: Feel = Field(default="", description="How many things the phase has left open. With any, it gets no tick.")


class Wording(Shape):
    """What the acceptance card asks and its button says. For each of the two, the first entry that fits is used."""

    when: Feel = "true"
    port: str = Field(default="", description="The outcome that the words are for; any by default.")
    question: str = ""
    accept: str = ""
    values: dict[str, Feel] = Field(default={}, description="For the `%(name)s` slots. Those of `summary` need none.")


class ColumnSpec(Shape):
    """What a column of a decision table holds. The editor offers those values, and refuses any other."""

    field: str = Field(default="", description="The ledger field whose values it has, as `address.field`.")
    where: dict[str, Any] = Field(default={}, description="For a reference: conditions on the records that it takes.")
    letters: Literal["lower", "upper"] | None = None
    names: Literal["teams", "people"] | None = Field(default=None, description="It holds teams' names, or usernames.")
    labels: dict[str, str] = Field(default={}, description="The only texts that it holds, each with its label.")
    several: bool = Field(default=False, description="A result is a list.")


class Budget(Shape):
    turns: int = Field(default=100, ge=0)
    model_calls: int = Field(default=30, ge=0)
    tokens: int = Field(default=500_000, ge=0)
    seconds: int = Field(default=1800, ge=0)


class InputSpec(Shape):
    flow: str = Field(default="", description="The workflow whose `input` type is the activity's.")
    record: str = Field(default="", description="In place of `flow`, the record type whose fields are the input.")
    fields: list[str] = Field(default=[], description="Those of `record`. By default, all that a person may give.")
    labels: dict[str, str] = {}
    hints: dict[str, str] = {}
    formats: dict[str, Literal["email", "date", "long_text", "count"]] = {}
    suggestions: dict[str, str] = Field(default={}, description="Addresses whose keys the form suggests.")
    files: str = Field(default="", description="What to upload.")
    files_optional: bool = Field(default=False, description="Whether the form opens a case with no file and no input.")


class PartySpec(Shape):
    """Whom the cases are with, for the team's results."""

    label: str = ""
    field: str = Field(default="", description="The reference to the party's record, as `address.field`.")


class Manifest(Shape):
    format: Literal[1] = 1
    name: Slug
    label: str
    description: str = ""
    correct_label: str = Field(default="", description="The button that corrects a released case, in the job's words.")
    correct_help: str = Field(default="", description="What that button does, for the page that confirms it.")
    prefix: str = Field(pattern=r"^[A-Z]{1,8}$")
    team: str
    confidential: bool = Field(default=False, description="Members of `team` see only the cases that they own.")
    input: InputSpec = InputSpec()
    acceptance: AcceptanceSpec
    budget: Budget = Budget()
    summary: dict[Literal["party", "reference", "figure", "due", "identity", "subjects"], Feel] = {}
    wording: list[Wording] = []
    party: PartySpec = PartySpec()
    tables: dict[str, TableSpec]
    reads: list[str] = Field(default=[], description="Addresses that the activity reads and does not write.")
    private: list[str] = Field(default=[], description="Addresses that it uses, and its teams may not therefore read.")
    items: dict[str, ItemSpec] = {}
    tools: dict[Slug, ToolSpec] = {}
    decisions: dict[str, dict[str, ColumnSpec]] = Field(default={}, description="By table, and then by column.")
    lessons: dict[str, CodePath] = Field(default={}, description="By address, what gives the rows to learn.")
    precedents: dict[str, CodePath] = Field(default={}, description="By decision table, what gives its past uses.")
    lookups: dict[Slug, Lookup] = {}
    queries: dict[Slug, CodePath] = {}
    measures: dict[Slug, Feel] = {}
    deliverables: dict[Slug, Deliverable] = {}
    criteria: dict[Slug, Criterion] = {}
    judgements: dict[Slug, Judgement] = {}
    flags: dict[Slug, Flag] = {}
    rechecks: dict[Slug, Recheck] = {}
    no_correction: dict[Slug, Bar] = {}
    ports: dict[Slug, Port] = Field(min_length=1)
    cases: dict[Slug, CaseSpec] = {}
    phases: list[Phase] = []
    outputs: list[dict[str, Any]] = []
    providers: dict[str, CodePath] = {}
    checks: dict[str, CodePath] = {}

    @model_validator(mode="after")
    def _wording_fits(self) -> Self:
        for wording in self.wording:
            if wording.port and wording.port not in self.ports:
                raise ValueError(f"`wording` names the port `{wording.port}`, which does not exist")
            if unknown := {*slots(wording.question + wording.accept)} - {"number", *wording.values, *self.summary}:
                raise ValueError(f"`wording` has no `values` for its slots: {', '.join(sorted(unknown))}")
        return self

    def declined(self, ports: Sequence[str]) -> str:
        """The status of a case that was released with these ports, if they say no."""
        return next((port.declined for name, port in self.ports.items() if name in ports and port.declined), "")

    @property
    def teams(self) -> set[str]:
        return {self.team, *self.acceptance.all_teams}

    @property
    def open_to_model(self) -> list[str]:
        """The addresses that a model may look up in its turn. Lessons are other parties' too, and it writes to one."""
        return [*self.tables, *(address for address in self.reads if address not in self.lessons)]

    def item(self, item_id: str) -> ItemSpec:
        return self.items.get(item_id, _PLAIN_ITEM)

    def is_step(self, name: str) -> bool:
        """A step's item, its tool and the topic of its cards all have one name."""
        return bool(self.item(name).step)

    def expressions(self) -> Iterator[tuple[Place, Feel]]:
        """Every expression that is evaluated over a case's facts, with its place in the file."""
        yield from ((("summary", name), text) for name, text in self.summary.items())
        for wording in self.wording:
            yield from ((("wording",), text) for text in (wording.when, *wording.values.values()))
        yield from ((("phases",), phase.open) for phase in self.phases if phase.open)
        if self.acceptance.barred:
            yield ("acceptance", "barred"), self.acceptance.barred
        if self.acceptance.document:
            yield ("acceptance", "document"), self.acceptance.document
        yield from ((("acceptance", "keeps", name), text) for name, text in self.acceptance.keeps.items())
        for name in ("amount", "currency"):
            if text := getattr(self.acceptance, name):
                yield ("acceptance", name), text
        yield from ((("acceptance", "roles", name, "people"), e.people) for name, e in self.acceptance.roles.items())
        if self.acceptance.locks:
            yield ("acceptance", "locks"), self.acceptance.locks
        for name, lookup in self.lookups.items():
            yield from ((("lookups", name, "key" if lookup.key else "where"), text) for text in lookup.expressions)
        yield from ((("measures", name), text) for name, text in self.measures.items())
        yield from ((("deliverables", name, "exists"), each.exists) for name, each in self.deliverables.items())
        yield from ((("criteria", name, "check"), each.check) for name, each in self.criteria.items())
        yield from ((("flags", name, "when"), each.when) for name, each in self.flags.items())
        yield from ((("flags", name, "names"), each.names) for name, each in self.flags.items() if each.names)
        yield from ((("rechecks", name, "when"), each.when) for name, each in self.rechecks.items())
        yield from ((("no_correction", name, "when"), each.when) for name, each in self.no_correction.items())
        yield from ((("ports", name, "when"), each.when) for name, each in self.ports.items())
        for name, case in self.cases.items():
            yield from ((("cases", name, *place), text) for place, text in case.expressions())
        for address, table in self.tables.items():
            yield from ((("tables", address, "bound", name), text) for name, text in table.bound.items())
            yield from ((("tables", address, "default_key", name), text) for name, text in table.default_key.items())
        for tool, spec in self.tools.items():
            yield from ((("tools", tool, "bound", name), text) for name, text in spec.bound.items())
            conditions = (text for read in spec.preload.reads for text in read.where.values())
            yield from ((("tools", tool, "preload", "reads"), text) for text in conditions)


_PLAIN_ITEM = ItemSpec()


def short_name(address: str) -> str:
    """What expressions call a table: `sales.bom_line` is `bom_line`."""
    return address.rpartition(".")[2]

"""The `[acceptance]` of `activity.toml`: who must accept a case, and in what order."""

from decimal import Decimal
from typing import Literal, Self

from pydantic import Field, PositiveInt, model_validator

from approvals.shapes import Feel, Shape, Slug

MOST_PEOPLE = 20
MOST_STEPS = 12


class ChainStep(Shape):
    """`rule` stands for those whom `teams`, `people` and `decision` ask for. `manager` is the opener's."""

    who: Literal["rule", "role", "manager", "team", "person"]
    name: str = Field(default="", max_length=150, description="Of the role, the team or the account.")
    people: int = Field(default=1, ge=1, le=MOST_PEOPLE, description="How many of a team's members must accept.")
    from_amount: Decimal | None = Field(default=None, ge=0, description="The step is skipped for smaller amounts.")

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if bool(self.name) != (self.who in ("role", "team", "person")):
            raise ValueError("a role, a team and a person take a `name`, and no other step does")
        if self.people > 1 and self.who != "team":
            raise ValueError("only a team takes `people`")
        return self


class Chain(Shape):
    """The part of the acceptance policy that an admin can change."""

    steps: list[ChainStep] = Field(default=[ChainStep(who="rule")], min_length=1, max_length=MOST_STEPS)
    due_days: int = Field(default=3, ge=1, le=365, description="Working days until a card of any kind is due.")
    escalate_days: int = Field(default=3, ge=0, le=365, description="More days until it goes up; 0 is never.")


class Role(Shape):
    """People whom a case's data names, such as the holders of the budgets that it draws on."""

    label: str
    people: Feel = Field(description="A username, or a list of those or of contexts of `person`, `name` and `amount`.")


class AcceptanceSpec(Chain):
    teams: list[str] = Field(min_length=1)
    people: PositiveInt = 1
    decision: str = Field(default="", description="Gives `people`, or a context of `people` and `teams`.")
    separation: bool = False
    barred: Feel = Field(default="", description="A username, or a list of them: people who count as preparers.")
    amount: Feel = Field(default="", description="What personal limits are compared with, in the base currency.")
    currency: Feel = Field(default="", description="The code of the base currency.")
    roles: dict[Slug, Role] = {}
    redo_on_file: list[str] = Field(default=[], description="The items that read a file which came after submission.")
    document: Feel = Field(default="", description="The id of a file to show beside the acceptance card, or null.")
    keeps: dict[Slug, Feel] = Field(default={}, description="Values to put on the trail at the release.")
    locks: Feel | None = Field(
        default=None,
        description="Texts that name what lookups and queries read beyond the draft's own locks. Unset: everything.",
    )

    @property
    def all_teams(self) -> list[str]:
        return list(dict.fromkeys([*self.teams, *(step.name for step in self.steps if step.who == "team")]))

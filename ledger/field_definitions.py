"""What a field holds and which values it takes: one vocabulary for record types, cards and the new-case form.

Pure Python, so that workers use it too. `ledger.dictionary.columns.of_definition` makes a column of a definition.
"""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, TypeAlias

import regex
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from ledger.messages import Message, msg

FieldType: TypeAlias = Literal[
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
    "reference",
    "rows",
    "json",
]
TYPE_LABELS = {
    "text": msg("Text"),
    "long_text": msg("Long text"),
    "integer": msg("Whole number"),
    "decimal": msg("Decimal number"),
    "money": msg("Money"),
    "currency": msg("Currency"),
    "date": msg("Date"),
    "choice": msg("Choice"),
    "boolean": msg("Yes or no"),
    "person": msg("Person"),
    "email": msg("Mail address"),
    "iban": msg("IBAN"),
    "file": msg("File"),
    "reference": msg("Link to a record"),
    "rows": msg("Child rows"),
}
NUMBERS: frozenset[FieldType] = frozenset({"integer", "decimal", "money"})
LONGEST_TEXT = 500  # PostgreSQL cannot index much more.
LONGEST_LONG_TEXT = 100_000

_PATTERN_SECONDS = 0.1


def _as_text(value: object) -> object:
    """TOML has numbers and dates of its own."""
    return str(value) if isinstance(value, int | float | Decimal | date) and not isinstance(value, bool) else value


Words: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True, max_length=LONGEST_TEXT, pattern="^[^\0]*$")]
Spelled: TypeAlias = Annotated[Words, BeforeValidator(_as_text)]


class Declared(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Choice(Declared):
    """A bare text is both the value and its label. A `retired` choice stays where it is stored, and is not offered."""

    value: Spelled
    label: Words = ""
    retired: bool = False

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: object) -> object:
        return {"value": given} if isinstance(given, str | int) else given

    @property
    def title(self) -> str:
        return self.label or self.value


class FieldDefinition(Declared):
    name: Words
    label: Words = ""
    type: Annotated[FieldType, BeforeValidator(lambda name: "decimal" if name == "number" else name)] = "text"
    help: Words = ""
    required: bool = False
    default: Annotated[Words | bool | None, BeforeValidator(_as_text)] = None
    min: Spelled = ""
    max: Spelled = ""
    max_length: int | None = Field(default=None, ge=1)
    pattern: Words = Field(default="", description="A regular expression that the whole text must match.")
    choices: list[Choice] = Field(default=[], max_length=500)
    target: Words = Field(default="", description="The address that a reference points to.")
    currency: Words = Field(default="", description="Of money: a code, or the name of a field that holds one.")
    fields: list["FieldDefinition"] = Field(default=[], max_length=100, description="Those of child rows.")
    table: Words = Field(default="", description="The name of the child rows' table.")
    retired: bool = Field(default=False, description="It keeps its values, and no form asks for it.")

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ").capitalize()

    @property
    def needs_value(self) -> bool:
        return self.required and not self.retired and self.type != "boolean"

    @property
    def currency_code(self) -> str:
        return self.currency if self.currency.isupper() else ""

    @property
    def currency_field(self) -> str:
        return "" if self.currency.isupper() else self.currency

    def fault(self, value: Any) -> Message | None:
        """The remedy for a canonical value that breaks a rule. Only new values are held to the rules."""
        if value in (None, ""):
            return msg("It cannot be empty. Fill it in.") if self.needs_value else None
        if self.min and self._ordered(value) < self._ordered(self.min):
            later = msg("Give %(limit)s or later.", limit=self.min)
            return later if self.type == "date" else msg("Give %(limit)s or more.", limit=self.min)
        if self.max and self._ordered(value) > self._ordered(self.max):
            earlier = msg("Give %(limit)s or earlier.", limit=self.max)
            return earlier if self.type == "date" else msg("Give %(limit)s or less.", limit=self.max)
        if self.max_length and len(value) > self.max_length:
            return msg("Use at most %(limit)s characters.", limit=self.max_length)
        if self.pattern and not self._matches(value):
            return msg("It must have the form %(pattern)s.", pattern=self.pattern)
        offered = [choice.value for choice in self.choices if not choice.retired]
        if self.type == "choice" and value not in offered:
            return msg("Choose one of: %(choices)s.", choices=offered)
        return None

    def _ordered(self, value: Any) -> Any:
        return date.fromisoformat(value) if self.type == "date" else Decimal(value)

    def _matches(self, text: str) -> bool:
        try:
            return regex.fullmatch(self.pattern, text, timeout=_PATTERN_SECONDS) is not None
        except TimeoutError:
            return False

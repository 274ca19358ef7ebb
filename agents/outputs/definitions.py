"""Outputs and their fields, as a manifest writes them. The catalog checks what their shape alone cannot."""

from typing import Annotated, Literal, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, JsonValue


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True, serialize_by_alias=True)


class _Field(_Strict):
    label: str = ""
    description: str = ""
    required: bool = True
    # `schema` is taken on pydantic's models.
    json_schema: dict[str, JsonValue] = Field(default={"type": "string"}, alias="schema")


class GeneratedField(_Field):
    """The model writes the value."""

    owner: Literal["generated"] = "generated"


class SemanticField(_Field):
    """The model picks a key, and a provider gives the value for it."""

    owner: Literal["semantic"] = "semantic"
    provider: str
    keys: tuple[str, ...]


class BoundField(_Field):
    """A provider gives the value."""

    owner: Literal["bound"] = "bound"
    provider: str


class ConstantField(_Field):
    owner: Literal["constant"] = "constant"
    value: JsonValue


FieldDefinition: TypeAlias = Annotated[
    GeneratedField | SemanticField | BoundField | ConstantField, Field(discriminator="owner")
]


class _Output(_Strict):
    id: str


class TextOutput(_Output):
    kind: Literal["text"] = "text"
    fields: dict[str, FieldDefinition]


class MasterOutput(_Output):
    kind: Literal["master"] = "master"
    template: str
    fields: dict[str, FieldDefinition] = {}


class RecordOutput(_Output):
    kind: Literal["record"] = "record"
    fields: dict[str, FieldDefinition]


class GroupOutput(_Output):
    kind: Literal["group"] = "group"
    outputs: tuple[str, ...]
    max_items: int


SingleOutput: TypeAlias = TextOutput | MasterOutput | RecordOutput
Definition: TypeAlias = Annotated[SingleOutput | GroupOutput, Field(discriminator="kind")]

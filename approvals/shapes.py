"""The base of everything that crosses a boundary as JSON: immutable, and strict about unknown fields."""

from typing import Annotated, Any, TypeAlias

from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError

Values: TypeAlias = dict[str, Any]
Feel: TypeAlias = str
Slug: TypeAlias = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$", max_length=60)]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    def stored(self) -> Values:
        return self.model_dump(mode="json")


def problems_in(error: ValidationError) -> list[str]:
    """Each as `path.to.field: what is wrong`."""
    return [f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors()]

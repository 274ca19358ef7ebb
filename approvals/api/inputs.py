"""Reading a request into the type that its route declares. Each fault is named by its path in what was sent."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime
from enum import Enum
from functools import cache
from typing import Annotated, Any, Literal, TypeAlias, TypeVar, get_origin

import pydantic
from django.http import QueryDict
from django.utils.translation import gettext as _
from pydantic_core import ErrorDetails, from_json, to_json
from rest_framework.exceptions import UnsupportedMediaType, ValidationError
from rest_framework.request import Request

from approvals.shapes import Shape, Values

FILES = "files"

# Bounded, so that it exists in every time zone.
Moment: TypeAlias = Annotated[
    pydantic.AwareDatetime, pydantic.Field(ge=datetime(1970, 1, 1, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))
]
# A person's reason, note or comment.
Words: TypeAlias = Annotated[str, pydantic.StringConstraints(pattern=r"\S", max_length=10_000)]

_Shape = TypeVar("_Shape", bound=Shape)


def query(request: Request, shape: type[_Shape]) -> _Shape:
    given = request.query_params.dict()
    if repeated := [name for name, values in request.query_params.lists() if len(values) > 1]:
        raise ValidationError({repeated[0]: _("Give this parameter once.")})
    try:
        parsed = shape.model_validate(given)
    except pydantic.ValidationError as error:
        raise _refusal(error, given) from error
    _require_storable(to_json(parsed.model_dump()))
    return parsed


def body(request: Request, annotation: Any, form: type[Shape] | None) -> Any:
    data: Any = request.data
    if isinstance(data, QueryDict):
        if form is None and data:
            raise UnsupportedMediaType(request.content_type)
        annotation, data = form or annotation, _form_values(request, form) if form else {}
    encoded = data if isinstance(data, bytes) else to_json(data)
    _require_storable(encoded)
    try:
        return _adapter(annotation).validate_json(encoded, strict=True)
    except pydantic.ValidationError as error:
        raise _refusal(error, from_json(encoded)) from error


def is_text(annotation: Any) -> bool:
    """Whether a form's field holds its value as it is. Any other holds JSON."""
    return get_origin(annotation) is Literal or (isinstance(annotation, type) and issubclass(annotation, str | Enum))


@cache
def _adapter(annotation: Any) -> pydantic.TypeAdapter[Any]:
    return pydantic.TypeAdapter(annotation)


def _form_values(request: Request, form: type[Shape]) -> Values:
    if FILES in request.POST:
        raise ValidationError({FILES: _("Send each file as a part with a file name.")})
    if misplaced := sorted(request.FILES.keys() - {FILES}):
        raise ValidationError({misplaced[0]: _("Send files in parts named “files”.")})
    values: Values = request.POST.dict()
    for name, field in form.model_fields.items():
        if name in values and not is_text(field.annotation):
            try:
                values[name] = from_json(values[name], allow_inf_nan=False)
            except ValueError as error:
                raise ValidationError({name: _("This is not valid JSON: %(cause)s.") % {"cause": error}}) from error
    return values


def _require_storable(encoded: bytes) -> None:
    """The JSON may hold no NUL and no number past a float's range, as the database takes neither."""
    if (b"\\u0000" in encoded or b"Infinity" in encoded) and (faults := dict(_unstorable(from_json(encoded), ()))):
        raise ValidationError(faults)


def _unstorable(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _unstorable(name, path)
            yield from _unstorable(inner, (*path, str(name)))
    elif isinstance(value, str) and "\0" in value:
        yield ".".join(path), _("Text may not hold the NUL character.")
    elif isinstance(value, float) and not math.isfinite(value):
        yield ".".join(path), _("This number is too large.")


def _refusal(error: pydantic.ValidationError, data: Any) -> ValidationError:
    faults: dict[str, str] = {}
    for fault in error.errors(include_url=False, include_input=False)[:100]:
        faults.setdefault(".".join(_path(fault, data)), fault["msg"])
    return ValidationError(faults)


def _path(fault: ErrorDetails, data: Any) -> Iterator[str]:
    """Pydantic's location, without the names of the union members that it tried."""
    *way, last = fault["loc"] or ("",)
    for step in way:
        if _holds(data, step) and not _is_tag(data, step):
            data = data[step]
            yield str(step)
    if _holds(data, last) or fault["type"] == "missing":
        yield str(last)
    if fault["type"].startswith("union_tag"):
        yield "kind"


def _holds(data: Any, step: str | int) -> bool:
    return (isinstance(data, dict) and step in data) or (isinstance(data, list) and step in range(len(data)))


def _is_tag(data: Any, step: str | int) -> bool:
    return isinstance(data, dict) and data.get("kind") == step

"""Tools take a person's answer by its card's id, so that whoever calls them cannot put words in anyone's mouth."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from agents.protocol.situation import Answer, Situation
from approvals.shapes import problems_in
from ledger.messages import msg
from ledger.refusals import RefusalError

_Shape = TypeVar("_Shape", bound=BaseModel)


def find(situation: Situation, card: str, *topics: str) -> Answer:
    found = next((each for each in situation.answers if each.card == card and each.topic in topics), None)
    if found is None:
        raise RefusalError(msg("Give the `card` of an answer on one of these topics: %(topics)s.", topics=topics))
    return found


def parse(shape: type[_Shape], values: dict[str, object]) -> _Shape:
    """Anyone may have drawn the card, so its fields are checked. Blanks take their defaults."""
    try:
        return shape.model_validate({name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        problems = problems_in(error)
        raise RefusalError(msg("The answer does not fit: %(problems)s", problems=problems), code="invalid") from error

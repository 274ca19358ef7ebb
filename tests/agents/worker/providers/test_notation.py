import pytest

from agents.worker.providers.dialects import OPEN, OPENAI, Adaptation
from agents.worker.providers.notation import spell
from tests.agents.worker.providers.samples import TEXT, record

COUNT = {"type": "integer", "minimum": 1}


@pytest.mark.parametrize(
    ("schema", "spelled"),
    [
        (record({"a": TEXT}, {"b c": {"type": "boolean"}}), '{a: string, "b c"?: boolean}'),
        (record({"a": {"oneOf": [{"const": "物"}, COUNT]}}), '{a: "物"|number /* whole */ /* minimum 1 */}'),
        ({"type": "array", "items": TEXT, "maxItems": 2}, "{value: Array<string> /* maxItems 2 */}"),
        (record({"a": {"description": "Ends */ early"}}), "{a: any /* Ends * / early */}"),
        ({"type": "object"}, "{[key: string]: any}"),
        ({"type": "object", "additionalProperties": TEXT}, "{[key: string]: string}"),
    ],
)
def test_a_schema_is_spelled_as_a_type(schema, spelled):
    assert spell(Adaptation(schema, OPEN).schema) == spelled


def test_the_type_is_that_of_the_schema_which_the_provider_enforces():
    assert spell(Adaptation(record({}, {"a": TEXT}), OPENAI).schema) == "{a: string|null}"

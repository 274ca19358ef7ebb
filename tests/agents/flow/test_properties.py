import json
import re
from contextlib import suppress
from itertools import count

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from agents import flow
from tests.agents.flow.sources import TYPES, compiled

seeded = settings(derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
HOST = flow.Host(ask=lambda request: "1", checks={"f": lambda *values: True}, is_member=lambda team, user: True)
WORDS = re.findall(
    r'"[^"]*"|\w+|\.\.|->|\?\?|\S',
    f"""workflow w {{ {TYPES} input Note output text[]
    stage s -> Part {{ return parallel {{ mpn = agent(a) {{ task "t" input input.tag expect text }} pins = [] }} }}
    stage t -> text[] {{ let v = verify {{ a = f(s.mpn) }} require v.passed and input.count in 1..2 else "no"
    return [crew.member(input.tag ?? "x")] }} return t }}""",
)
LEAVES = {
    "text": st.text(max_size=3),
    "path": st.text(max_size=3),
    "member<crew>": st.text(max_size=3),
    "number": st.floats(allow_nan=False, allow_infinity=False),
    "duration": st.integers(),
    "bool": st.booleans(),
}
JSON = st.recursive(st.one_of(*LEAVES.values()), lambda inner: st.lists(inner, max_size=3), max_leaves=3)


def assert_well_formed(source):
    for found in flow.compile(source).diagnostics:
        assert 1 <= found.column <= len(found.source_line) + 1
        assert found.render("f").endswith("^")


@seeded
@given(st.text(st.characters()), st.sampled_from(["", "workflow w {", 'workflow w { return "']))
def test_the_compiler_never_raises_on_arbitrary_text(text, opening):
    assert_well_formed(opening + text)


@settings(seeded, max_examples=300)
@given(st.dictionaries(st.integers(0, len(WORDS) - 1), st.sampled_from(["", "\n", *WORDS]), max_size=2))
def test_the_compiler_never_raises_on_a_damaged_workflow(edits):
    source = " ".join(edits.get(index, word) for index, word in enumerate(WORDS))
    assert_well_formed(source)
    assert edits or flow.compile(source).ok


WRAPPERS = [
    "(%s)",
    "[%s]",
    "not (%s)",
    "{ a = %s }",
    "(%s).a",
    "(%s).parts",
    "(%s).maker",
    "(%s).spare",
    "f(%s)",
    "verify { a = %s }",
    "parallel { a = %s }",
    "crew.member(%s)",
    "(%s) ?? context",
    "null ?? (%s)",
    "(%s) == null",
    "(%s) < 2",
    "1 in (%s)",
    'agent(a) { task "t" input %s expect number }',
]
NOTE = {"title": "", "file": "", "count": 1, "wait": 1, "done": True, "by": "u", "parts": [{"mpn": "", "pins": []}]}


@settings(seeded, max_examples=150)
@given(
    st.sampled_from(["input", "context", "null", "1", "true", "[]"]),
    st.lists(st.sampled_from(WRAPPERS), max_size=4),
    st.sampled_from([1, 1, 1, 1, 15, 30]),
    JSON,
)
def test_a_nested_expression_gives_json_or_a_flow_error(expression, wrappers, repeats, context):
    for wrapper in wrappers * repeats:
        expression = wrapper % expression
    program = compiled(f"{TYPES} input Note return {expression}")
    assert "syntax" not in [found.code for found in program.diagnostics]
    with suppress(flow.FlowError):
        result = flow.run(program, NOTE, HOST, context=context)
        assert json.loads(json.dumps(result)) == result


def draw_type(draw, declarations, names, depth):
    """A type as it is written, and a strategy for its values."""
    kind = draw(st.sampled_from(["object", "array", "leaf"] if depth else ["leaf"]))
    if kind == "leaf":
        return draw(st.sampled_from(list(LEAVES.items())))
    if kind == "array":
        written, values = draw_type(draw, declarations, names, depth - 1)
        bounds, low, high = draw(st.sampled_from([("", 0, 3), ("0..0", 0, 0), ("1..2", 1, 2), ("2..2", 2, 2)]))
        return f"{written}[{bounds}]", st.lists(values, min_size=low, max_size=high)
    name, fields, by_mark = f"T{next(names)}", [], {"": {}, "?": {}}
    for field in draw(st.lists(st.sampled_from(["a", "type", "in"]), unique=True)):
        mark = draw(st.sampled_from(["", "?"]))
        written, by_mark[mark][field] = draw_type(draw, declarations, names, depth - 1)
        fields.append(f"{field}{mark}: {written}")
    declarations.append(f"type {name} {{ {' '.join(fields)} }}")
    return name, st.fixed_dictionaries(by_mark[""], optional=by_mark["?"])


@st.composite
def typed_values(draw):
    declarations = ['use team "crew" as crew']
    written, values = draw_type(draw, declarations, count(), 3)
    return compiled(f"input {written} output {written} {' '.join(declarations)} return input"), draw(values)


@seeded
@given(typed_values())
def test_values_generated_for_a_type_satisfy_its_schema(typed):
    program, value = typed
    Draft202012Validator.check_schema(program.input_schema)
    Draft202012Validator(program.input_schema).validate(value)
    assert flow.run(program, value, HOST) == value


def damage(value, draw):
    if isinstance(value, dict) and draw(st.integers(0, 3)):
        name = draw(st.sampled_from([*value, "extra"]))
        rest = {key: each for key, each in value.items() if key != name}
        return rest | ({name: damage(value.get(name), draw)} if draw(st.booleans()) else {})
    if isinstance(value, list) and value and draw(st.integers(0, 3)):
        return draw(st.sampled_from([value[1:], value * 2, [damage(value[0], draw), *value[1:]]]))
    return draw(JSON)


@seeded
@given(typed_values(), st.data())
def test_the_runtime_accepts_just_what_the_schema_does(typed, data):
    program, value = typed
    value = damage(value, data.draw)
    try:
        accepted = flow.run(program, value, HOST) == value
    except flow.InputError:
        accepted = False
    assert accepted == Draft202012Validator(program.input_schema).is_valid(value)

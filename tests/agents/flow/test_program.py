import subprocess
import sys

import pytest

from agents import flow
from tests.agents.flow.sources import compiled, errors, staged

TEXT = {"type": "string"}


@pytest.mark.parametrize(
    ("written", "schema"),
    [
        ("text", TEXT),
        ("path", TEXT),
        ("number", {"type": "number"}),
        ("duration", {"type": "number"}),
        ("bool", {"type": "boolean"}),
        ("Verification", {}),
        ("member<t>", {"type": "string", "x-flow-member": "t"}),
        ("text[][0..2]", {"type": "array", "minItems": 0, "maxItems": 2, "items": {"type": "array", "items": TEXT}}),
        (
            "N",
            {"type": "object", "properties": {"a": TEXT, "b": TEXT}, "required": ["a"], "additionalProperties": False},
        ),
    ],
)
def test_schema(written, schema):
    program = compiled(f'use team "crew" as t type Box {{ v: {written} }} type N {{ a: text b?: text }}')
    assert program.schema("Box")["properties"]["v"] == schema


def test_a_program_describes_itself():
    program = staged("bool", "let v = verify { a = first(n)\nb = second() and first(n) }\nreturn v.passed")
    assert (program.name, program.types) == ("w", ("Note", "Part", "Pin"))
    assert program.teams == {"crew": "field-crew", "office": "office"}
    assert program.checks == {"first": 12, "second": 13}
    assert program.input_schema is program.output_schema is None


def test_changing_a_schema_leaves_the_program_alone():
    program = compiled("input A type A { b: text }")
    program.schema("A")["properties"].clear()
    assert program.input_schema["properties"] == {"b": TEXT}


def test_the_schema_of_an_unknown_type_is_refused():
    with pytest.raises(flow.FlowError, match="Did you mean `Note`"):
        compiled("type Note { }").schema("Ntoe")


@pytest.mark.parametrize("separator", [" ", "\n", "\r\n", "\r", "\t", "\u00a0", " // why\n", " # why\r\n"])
def test_layout_is_not_significant(separator):
    source = "workflow w { input A type A { b ? : text [ 1 .. 2 ] } stage s -> A { return input } return s }"
    program = flow.compile("\ufeff" + source.replace(" ", separator))
    assert program.diagnostics == ()
    assert program.input_schema == flow.compile(source).input_schema


def test_carets_stand_under_the_fault_after_tabs_and_wide_characters():
    (found,) = compiled('input A type A { title: text }\n\treturn ["标题", input.titel]').diagnostics
    assert found.render("a.flow").splitlines() == [
        "a.flow:3:22: error[unknown-field]: `A` has no field `titel`. Did you mean `title`?",
        ' 3 |  return ["标题", input.titel]',
        "   |                        ^^^^^",
    ]


def test_diagnostics_come_in_source_order():
    assert [found.line for found in compiled("return x\ntype A { b: B }\ninput C").diagnostics] == [2, 3, 4]


@pytest.mark.parametrize(
    ("body", "column", "words"),
    [
        ("type A { b: }", 13, "Expected a name, not `}`."),
        ("type A { b text }", 12, "Expected `:` or `?`, not `text`."),
        ("type A { b: text? }", 17, "follows its name"),
        ("type A { b: string }", 13, "Did you mean `text`?"),
        ("type A { b: text[1.5..2] }", 18, "a whole number"),
        ("type Part { } type A { b: part }", 27, "Did you mean `Part`?"),
        ("input Mesage type Message { }", 7, "Did you mean `Message`?"),
        ("inputMessage", 1, "not `inputMessage`"),
        ("stgae s -> text { }", 1, "Did you mean `stage`?"),
        ('stage s -> text { retrun "a" }', 19, "Did you mean `return`?"),
        ("stage s -> text { return }", 26, "Expected a value"),
        ("stage s -> text { require true return 1 }", 32, "Expected `else`"),
        ('return agent(a) { task "t" }', 28, "`expect`"),
        ('return "open', 8, "no closing quote"),
        ("return 'a'", 8, "double quotes"),
        (r'return "C:\data"', 8, "backslash"),
        ("return true && false", 13, "Write `and`."),
        ("return \0", 8, "U+0000"),
        ("return imput", 8, "Did you mean `input`?"),
        ('use team "s" as sales return sails.member("a")', 30, "Did you mean `sales`?"),
        ('use team "s" as sales return sales.membr("a")', 36, "Did you mean `member`?"),
        ('use team "s" as sales output member<sales> return "a"', 51, "`sales.member(...)`"),
        ("stage a -> text { return b } stage b -> text { return a }", 26, "only the stages before it"),
        ("type A { b: B } type B { a: A }", 29, "A -> B -> A"),
        ("input A output B type A { p: P[] } type B { p: Q[] } type P { n: text } type Q { n: number } "
         "return input", 101, "`p[].n` is `text`, not `number`"),
    ],
)  # fmt: skip
def test_a_diagnostic_points_at_the_fault_and_says_what_to_do(body, column, words):
    (found,) = compiled(body).diagnostics
    assert words in found.message
    assert (found.line, found.column) == (2, column)


@pytest.mark.parametrize(("source", "line"), [("", 1), ("workflow w {\ninput text\n\n", 2)])
def test_a_source_that_ends_early(source, line):
    (found,) = flow.compile(source).diagnostics
    assert (found.code, found.line) == ("syntax", line)
    assert "the file ends" in found.message


@pytest.mark.parametrize(
    "body",
    [
        pytest.param(" " * 100_000, id="length"),
        pytest.param("return " + "[" * 2000 + "]" * 2000, id="lists"),
        pytest.param("return " + "not " * 2000 + "true", id="negations"),
        pytest.param("return input" + ".a" * 2000, id="reads"),
        pytest.param("input text" + "[]" * 2000, id="array type"),
        pytest.param("".join(f"type T{n} {{ a: T{n + 1} }}" for n in range(1200)) + "type T1200 {}", id="chain"),
        pytest.param("".join(f"type T{n} {{ a: T{n + 1} b: T{n + 1} }}" for n in range(40)) + "type T40 {}", id="tree"),
        pytest.param(
            "stage s -> bool { let v0 = 1 "
            + "".join(f"let v{n + 1} = {{ a = v{n} b = v{n} }}" for n in range(40))
            + "return v40 == v40 }",
            id="inferred tree",
        ),
    ],
)
def test_limits(body):
    assert set(errors(compiled(body))) == {"too-complex"}


def test_deep_parentheses_cost_nothing():
    assert compiled("return " + "(" * 2000 + "1" + ")" * 2000).ok


@pytest.mark.parametrize("body", ["return {}", "input text[0..{}]"])
def test_an_endless_number_is_refused(body):
    assert errors(compiled(body.format("9" * 5000))) == ["syntax"]


def test_importing_needs_no_django_and_builds_no_parser():
    probe = (
        "import sys, agents.outputs; from agents.flow import parser;"
        "print('django' in sys.modules, parser._parser.cache_info().currsize)"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).split() == ["False", "0"]

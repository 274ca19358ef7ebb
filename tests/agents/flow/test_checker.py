import pytest

from tests.agents.flow.sources import compiled, errors, staged

SHAPES = """
type Short { title: text }
type Long { title: text  body: text }
type Loose { title?: text  body?: text }
type Tagged { tag: text }
type Clash { title?: number }
type Boxed { proof: Verification }
type Lookalike { passed: bool  failed: text[]  checks: Short }
"""


@pytest.mark.parametrize(
    ("returns", "value"),
    [
        ("path", "n.title"),
        ("text", "n.file"),
        ("duration", "n.count"),
        ("number", "n.wait"),
        ("number", "-2.5"),
        ("text", "n.by"),
        ("member<crew>", "n.by"),
        ("member<office>", "office.member(n.by)"),
        ("Short", "n"),
        ("Loose", "n"),
        ("Loose", "{ title = n.tag  body = null }"),
        ("Short", 'parallel { title = agent(b) { task "t" input n expect text } }'),
        ("Part[7..9]", "n.parts"),
        ("path[]", "n.parts.mpn"),
        ("number[][]", "n.parts.pins.no"),
        ("text[]", 'n.parts.maker ?? "unknown"'),
        ("text[]", '[n.by, "x"]'),
        ("Part[]", "[]"),
        ("text", 'n.tag ?? n.tag ?? "none"'),
        ("text", 'n.title ?? "none"'),
        ("text", 'null ?? "none"'),
        ("text", '(n.spare ?? { mpn = "" }).mpn'),
        ("bool", "n.tag == null or not n.done and n.count <= 3"),
        ("bool", 'n.title in ["a", "b"] and n.title in [n.by] and n.wait in 1..2'),
        ("Verification", "verify { a = n.done  b = known(n.tag, n.parts) }"),
        ("bool", "verify { a = n.done }.checks.a"),
        ("text[]", "verify { a = n.done }.failed"),
        ("Note", "context.anything.at.all"),
        ("Verification", "input"),
    ],
)
def test_assignable(returns, value):
    assert staged(returns, f"return {value}", SHAPES).diagnostics == ()


@pytest.mark.parametrize(
    ("returns", "value", "code"),
    [
        ("number", "n.title", "type-mismatch"),
        ("bool", "n.count", "type-mismatch"),
        ("text", "null", "type-mismatch"),
        ("member<crew>", "n.title", "type-mismatch"),
        ("member<office>", "n.by", "type-mismatch"),
        ("path", "n.by", "type-mismatch"),
        ("member<crew>", "crew.member(n.count)", "type-mismatch"),
        ("Long", "n", "type-mismatch"),
        ("Tagged", "n", "type-mismatch"),
        ("Clash", "n", "type-mismatch"),
        ("text", "n.parts.mpn", "type-mismatch"),
        ("text[]", "n.title", "type-mismatch"),
        ("number[]", "n.parts.pins.no", "type-mismatch"),
        ("text", "n.tag ?? 5", "type-mismatch"),
        ("text[]", '["a", 1]', "type-mismatch"),
        ("bool", "n.title == 1", "type-mismatch"),
        ("bool", "n.title < 1", "type-mismatch"),
        ("bool", "n.title in 1..2", "type-mismatch"),
        ("bool", "n.title in n.title", "type-mismatch"),
        ("bool", "not n.title", "type-mismatch"),
        ("Verification", "verify { a = n.title }", "type-mismatch"),
        ("Verification", 'agent(b) { task "t" expect Lookalike }', "type-mismatch"),
        ("text", "n.tag", "optional-value"),
        ("text", "n.tag ?? null", "optional-value"),
        ("text", "n.tag ?? n.tag", "optional-value"),
        ("text", "n.spare.mpn", "optional-value"),
        ("text[]", "n.parts.maker", "optional-value"),
        ("Short", "{ title = n.tag }", "optional-value"),
        ("number", "n.titel", "unknown-field"),
        ("number", "n.titel.more.still", "unknown-field"),
        ("number", "n.parts.nope", "unknown-field"),
        ("number", "n.title.length", "unknown-field"),
        ("bool", "verify { a = true }.checks.b", "unknown-field"),
        ("bool", "known(n.titel)", "unknown-field"),
        ("text", 'agent(b) { task "t" input n.titel expect text }', "unknown-field"),
        ("text", "m.title ?? 1", "unknown-name"),
        ("text", "s", "unknown-name"),
        ("Missing", "n", "unknown-type"),
        ("text", 'agent(b) { task "t" expect Missing }.x', "unknown-type"),
        ("member<nobody>", "n.title", "unknown-team"),
        ("number", "nobody.member(n.title)", "unknown-team"),
        ("text", 'agent(b) { task "t" expect Verification }', "expect-invalid-type"),
        ("text", 'agent(b) { task "t" expect Boxed[] }', "expect-invalid-type"),
        ("Short", '{ title = "a"  title = "b" }', "duplicate-name"),
    ],
)
def test_one_fault_gives_one_error(returns, value, code):
    assert errors(staged(returns, f"return {value}", SHAPES)) == [code]


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        ("", []),
        ("type A { b: B } type B { c: text }", []),
        ("type A { b: B  c: B } type B { }", []),
        ("type A { type: text  input: text, in: text  return?: text  数量: number }", []),
        ("type A { a?: A }", ["recursive-type"]),
        ("type A { l: A  r: A[] }", ["recursive-type"]),
        ("type U { a: A } type A { b: B } type B { c: C } type C { a: A }", ["recursive-type"]),
        ("type A { a: A } type B { b: B }", ["recursive-type", "recursive-type"]),
        ("type A { b: Missing[] } type B { a: A } input B output A", ["unknown-type"]),
        ("input Ticket stage s -> Ticket { return input }", ["unknown-type"]),
        ("type A { b: text[3..1] }", ["invalid-bounds"]),
        ("type A { } type A { }", ["duplicate-name"]),
        ("type A { b: text  b: text }", ["duplicate-name"]),
        ("input text input text", ["duplicate-name"]),
        ('use team "a" as t use team "b" as t', ["duplicate-name"]),
        ("stage s -> bool { return true } stage s -> bool { return true }", ["duplicate-name"]),
        ("stage s -> bool { let a = 1 let a = true return a }", ["duplicate-name"]),
        ("stage s -> bool { let input = 1 return true }", ["duplicate-name"]),
        ("return 1 return 2", ["duplicate-name"]),
        ("stage s -> bool { }", ["missing-return"]),
        ("stage a -> bool { let x = true return x } stage b -> bool { return x }", ["unknown-name"]),
        ('stage s -> bool { require 1 else "no" return true }', ["type-mismatch"]),
        ("output text stage s -> number { return 1 } return s", ["type-mismatch"]),
        ("context text stage s -> number { return context }", ["type-mismatch"]),
        ("stage s -> text { return 1 } stage t -> text { return s }", ["type-mismatch"]),
    ],
)
def test_declarations(body, codes):
    assert errors(compiled(body)) == codes


def test_an_external_type_is_noted_and_assignable_both_ways():
    program = compiled("input In output Out context Setting stage s -> number { return input.size } return s")
    assert [(found.severity, found.code) for found in program.diagnostics] == [("info", "external-type")] * 3
    assert program.ok
    assert program.input_schema == program.output_schema == {}


def test_built_in_names_win_over_declarations():
    program = compiled("type text { a: text } type Verification { } type Box { a: text  b: Verification }")
    assert [(found.severity, found.code) for found in program.diagnostics] == [("info", "shadowed-type")] * 2
    assert program.schema("Box")["properties"] == {"a": {"type": "string"}, "b": {}}


def test_an_output_that_is_never_returned_is_noted():
    (found,) = compiled('output text stage s -> text { return "a" }').diagnostics
    assert (found.severity, found.code) == ("info", "missing-return")

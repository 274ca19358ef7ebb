import pytest

from approvals import dmn, feel
from tests.approvals.dmn.models import (
    cell,
    component,
    context,
    decision,
    input_data,
    item,
    knowledge,
    literal,
    model,
    service,
    table,
    tag,
)

LOAN = model(
    item("tLoan", None, component("amount", "number"), component("grade", "string", cell("allowedValues", '"A", "B"'))),
    input_data("Loan", "tLoan"),
    input_data("Base rate", "number"),
    knowledge("Interest", ["amount", "rate"], literal("amount * rate")),
    decision("Risk-adjusted rate", literal('if Loan.grade = "A" then Base rate else 0.5'), ["Loan", "Base rate"]),
    decision("Cost", literal("Interest(Loan.amount, Risk-adjusted rate)"), ["Loan", "Risk-adjusted rate", "Interest"]),
    service("Both", outputDecision=["Cost", "Risk-adjusted rate"], inputData=["Loan", "Base rate"]),
    service("Pricing", outputDecision=["Cost"], inputDecision=["Risk-adjusted rate"], inputData=["Loan"]),
    decision("Quote", literal('Pricing({amount: 10, grade: "A"}, 2)'), ["Pricing"]),
)
INPUTS = {"Loan": {"amount": 100, "grade": "A"}, "Base rate": 0.25}


def test_a_graph_is_evaluated_and_traced():
    decisions = dmn.parse(LOAN)
    result = decisions.evaluate("Cost", INPUTS)
    assert decisions.diagnostics == ()
    assert decisions.names == ("Risk-adjusted rate", "Cost", "Both", "Pricing", "Quote")
    assert decisions.inputs("Cost") == ("Loan", "Base rate")
    assert (result.value, result.gaps, list(result.trace.decisions)) == (25, (), ["Risk-adjusted rate", "Cost"])


@pytest.mark.parametrize(
    ("loan", "gaps"),
    [
        ({"amount": 1, "grade": "A"}, ("Base rate",)),
        ({"grade": "B"}, ("Loan.amount",)),
        (None, ("Loan.amount", "Loan.grade")),
    ],
)
def test_gaps_are_the_inputs_that_were_needed_and_missing(loan, gaps):
    assert dmn.parse(LOAN).evaluate("Cost", {"Loan": loan}).gaps == gaps


def test_an_input_of_the_wrong_type_is_null_and_noted():
    result = dmn.parse(LOAN).evaluate("Cost", INPUTS | {"Loan": {"amount": 1, "grade": "Z"}})
    assert result.value is None
    assert result.trace.problems == ["The input 'Loan' is not of its declared type, so it is null."]


def test_services():
    decisions = dmn.parse(LOAN)
    assert decisions.evaluate("Both", INPUTS).value == {"Cost": 25, "Risk-adjusted rate": 0.25}
    assert decisions.evaluate("Both", INPUTS | {"Base rate": "high"}).value is None
    assert decisions.inputs("Pricing") == ("Loan", "Risk-adjusted rate")
    assert decisions.evaluate("Pricing", INPUTS | {"Risk-adjusted rate": 3}).value == 300
    assert decisions.evaluate("Quote", {}).value == 20


def test_an_unknown_decision_is_named():
    with pytest.raises(dmn.UnknownDecisionError, match="no decision 'Price'"):
        dmn.parse(LOAN).evaluate("Price", {})


def boxed(kind, iterator=None, **parts):
    return tag(kind, *(tag(name.rstrip("_"), literal(text)) for name, text in parts.items()), iteratorVariable=iterator)


def binding(name, text):
    return tag("binding", tag("parameter", name=name), literal(text))


@pytest.mark.parametrize(
    ("logic", "wanted"),
    [
        (context({"a": literal("1"), "b": literal("2"), "a+b": literal("a+b")}, literal("a+b * 2")), 6),
        (context({"a": context({"b": literal("1")}), "c": literal("a.b")}), {"a": {"b": 1}, "c": 1}),
        (tag("list", literal("1"), tag("list")), [1, []]),
        (
            tag("relation", tag("column", name="n"), tag("row", literal("1")), tag("row", literal("2"))),
            [{"n": 1}, {"n": 2}],
        ),
        (tag("invocation", literal("modulo"), binding("divisor", "4"), binding("dividend", "7")), 3),
        (
            context({"f": tag("functionDefinition", tag("formalParameter", name="n"), literal("-n"))}, literal("f(1)")),
            -1,
        ),
        (boxed("conditional", if_="null", then="1", else_="2"), 2),
        (boxed("conditional", if_='"yes"', then="1", else_="2"), None),
        (boxed("filter", in_="[1, 2]", match="item > 1"), [2]),
        (boxed("for", "n", in_="[1, 2]", return_="n * 2"), [2, 4]),
        (boxed("some", "n", in_="[1, 2]", satisfies="n > 1"), True),
        (boxed("every", "n", in_="[1, 2]", satisfies="n > 1"), False),
        (literal("[1]", typeRef="number"), 1),
        (literal("1", typeRef="list<number>"), [1]),
        (literal("1", typeRef="string"), None),
        (table([], ["y"], [("1",), ("2",)], hitPolicy="COLLECT", typeRef="number"), [1, 2]),
    ],
)
def test_boxed_expression(logic, wanted):
    decisions = dmn.parse(model(decision("D", logic)))
    assert (decisions.evaluate("D", {}).value, decisions.diagnostics) == (wanted, ())


def test_a_name_out_of_scope_does_not_change_how_text_is_read():
    source = model(input_data("a"), input_data("b"), decision("a and b", literal("a and b"), ["a", "b"]))
    assert dmn.parse(source).evaluate("a and b", {"a": True, "b": True}).value is True


def test_a_recursive_type_and_a_constraint_on_a_whole_list():
    tree = item("tTree", None, component("children", "tTrees"))
    trees = item("tTrees", "tTree", cell("typeConstraint", "count(?) < 2"), isCollection="true")
    decisions = dmn.parse(model(tree, trees, input_data("t", "tTree"), decision("D", literal("t != null"), ["t"])))
    values = [decisions.evaluate("D", {"t": {"children": [{"children": []}] * size}}).value for size in (1, 2)]
    assert values == [True, False]


@pytest.mark.parametrize(("alias", "prefix"), [("lib", "lib."), ("", "")])
def test_imports(alias, prefix):
    library = model(
        item("tCount", "number"), input_data("n"), decision("Twice", literal("n * 2"), ["n"]), namespace="urn:lib"
    )
    source = model(
        tag("import", name=alias, namespace="urn:lib"),
        decision("D", literal(f"[{prefix}n + {prefix}Twice]"), ["urn:lib#Twice", "urn:lib#n"], f"{prefix}tCount"),
    )
    decisions = dmn.parse(source, imports=[library])
    assert decisions.evaluate("D", {"n": 2}).value == 6
    assert decisions.evaluate("D", {}).gaps == ("n",)
    assert "urn:lib was not supplied" in dmn.parse(source).diagnostics[0].message


def test_dmn_1_1_qualifies_types_with_prefixes():
    source = model(
        item("tDays", "feel:dayTimeDuration"),
        decision("D", literal('[@"P1D"]'), type_ref="tns:tDays"),
        version="http://www.omg.org/spec/DMN/20151101/dmn.xsd",
    )
    assert str(dmn.parse(source).evaluate("D", {}).value) == "P1D"


def test_a_model_with_no_input_data_reads_variables_and_outputs_by_name():
    first = decision("Season", table(["month"], ["dish", "guests"], [("-", '"stew"', "month")]))
    decisions = dmn.parse(model(first, decision("Drink", literal("${dish == 'stew' ? guests : 0}"), ["Season"])))
    assert (decisions.diagnostics, decisions.inputs("Drink")) == ((), ("month",))
    assert decisions.evaluate("Drink", {"month": 3}).value == 3


@pytest.mark.parametrize(
    ("elements", "severity", "message"),
    [
        ([decision("D", literal("1 +"))], "error", "ends too early"),
        ([decision("D", literal("x", expressionLanguage="javascript"))], "error", "javascript is not supported"),
        ([decision("D", literal("nope(1)"))], "error", "'nope' is not known"),
        ([decision("D", literal("null"), ["Gone"])], "error", "'#Gone'"),
        ([decision("D", literal("E"), ["E"]), decision("E", literal("D"), ["D"])], "error", "require one another"),
        ([decision("D", table(["x"], ["y"], [("1",)]))], "error", "Rule 1 has 1 input and 0 output cells"),
        ([decision("D", table(["x"], ["y"], [], hitPolicy="BEST"))], "error", "no hit policy BEST"),
        ([knowledge("K", [], context({}), kind="Java"), decision("D", literal("K()"), ["K"])], "error", "Java"),
        ([item("t", "t"), decision("D", literal("null"), type_ref="t")], "error", "defined as itself"),
        ([decision("D", literal("null"), type_ref="tGone")], "warning", "no type 'tGone'"),
        ([input_data("x"), decision("D", literal("y"))], "warning", "'y' is not among the requirements"),
        ([decision("D", "")], "warning", "no logic"),
    ],
)
def test_a_fault_is_a_diagnostic_and_a_null(elements, severity, message):
    decisions = dmn.parse(model(*elements))
    [diagnostic] = decisions.diagnostics
    assert diagnostic.severity == severity
    assert message in diagnostic.message
    assert decisions.evaluate("D", {}).value is None


@pytest.mark.parametrize(
    ("source", "message", "line"),
    [
        (b"<definitions>\n<oops>", "not well-formed", 2),
        (b'<definitions xmlns="http://www.omg.org/spec/CMMN/20151109/MODEL"/>', "not a DMN model", 1),
        (b'<!DOCTYPE d [\n<!ENTITY a "b">]><definitions>&a;</definitions>', "entities", 2),
        (model(decision("D", "<list>" * 500 + "</list>" * 500)), "nested", 2),
    ],
    ids=["broken", "foreign", "entities", "deep"],
)
def test_a_file_that_is_no_model_is_refused(source, message, line):
    with pytest.raises(dmn.DmnParseError, match=message) as refusal:
        dmn.parse(source)
    assert refusal.value.line == line


def test_endless_recursion_is_refused():
    decisions = dmn.parse(model(knowledge("K", ["n"], literal("K(n)")), decision("D", literal("K(1)"), ["K"])))
    with pytest.raises(feel.FeelLimitError):
        decisions.evaluate("D", {})

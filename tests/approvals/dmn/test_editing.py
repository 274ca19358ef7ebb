from dataclasses import replace

import pytest

from approvals import dmn
from tests.approvals.dmn.models import DMN_13, decision, literal, model, table

SOURCE = f"""<?xml version="1.0" encoding="ENCODING"?>
<!-- Café -->
<d:definitions xmlns:d="{DMN_13}" xmlns:v="urn:vendor" namespace="urn:main">
  <d:decision id="rule_1" name="Account">
    <d:decisionTable hitPolicy='FIRST'>
      <d:input label="Text"><d:inputExpression typeRef="string"><d:text>text</d:text></d:inputExpression></d:input>
      <d:output name="code"/>
      <d:annotation name="Why"/><d:annotation name="Who"/>
      <!-- The common case -->
      <d:rule id="rent"><d:extensionElements><v:colour/></d:extensionElements>
        <d:inputEntry><d:text><![CDATA["rent"]]></d:text></d:inputEntry>
        <d:outputEntry><d:text>6100</d:text></d:outputEntry>
        <d:annotationEntry><d:text>Lease</d:text></d:annotationEntry>
        <d:annotationEntry><d:text>Audit</d:text></d:annotationEntry>
      </d:rule>
    </d:decisionTable>
  </d:decision>
</d:definitions>
"""
RENT = dmn.Rule("rent", ('"rent"',), ("6100",), "Lease")
ENCODINGS = ["UTF-8", "UTF-16", "ISO-8859-1"]


def source(encoding="UTF-8"):
    return SOURCE.replace("ENCODING", encoding).encode(encoding)


def test_the_view_of_a_table():
    inputs, outputs = (dmn.TableInput("Text", "text", "string", ""),), (dmn.TableOutput("code", "code", "", "", ""),)
    assert dmn.parse(source()).table("Account") == dmn.Table("Account", "FIRST", None, inputs, outputs, (RENT,))
    assert dmn.parse(model(decision("D", literal("1")))).table("D") is None


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_the_same_rules_give_the_same_bytes(encoding):
    assert dmn.replace_rules(source(encoding), "Account", [RENT]) == source(encoding)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_new_rules_run_and_their_text_stays_text(encoding):
    added = dmn.Rule("", ['"房租 </d:text> & ]]>"'], ["6200"], "<b>")
    decisions = dmn.parse(dmn.replace_rules(source(encoding), "Account", [added, RENT, RENT]))
    rules = decisions.table("Account").rules
    assert [(rule.id, rule.annotation) for rule in rules] == [("rule_2", "<b>"), ("rent", "Lease"), ("rule_3", "Lease")]
    assert decisions.evaluate("Account", {"text": "房租 </d:text> & ]]>"}).value == 6200


def test_a_changed_rule_keeps_what_the_editor_does_not_show():
    edited = dmn.replace_rules(source(), "Account", [replace(RENT, outputs=("6150",))])
    assert dmn.parse(edited).evaluate("Account", {"text": "rent"}).value == 6150
    assert all(kept in edited for kept in (b"<v:colour/>", b"Audit", b"The common case", b"hitPolicy='FIRST'"))


def test_a_table_can_be_emptied_and_filled_again():
    emptied = dmn.replace_rules(model(decision("D", table(["x"], ["y"], [("1", "2")]))), "D", [])
    rule = dmn.Rule("new", ("-",), ("3",), "Kept as a description")
    assert dmn.parse(emptied).table("D").rules == ()
    assert dmn.parse(dmn.replace_rules(emptied, "D", [rule])).table("D").rules == (rule,)


@pytest.mark.parametrize(
    ("rule", "message"), [(replace(RENT, inputs=()), "0 input"), (replace(RENT, annotation="\0"), "control character")]
)
def test_a_rule_that_cannot_be_stored_is_refused(rule, message):
    with pytest.raises(ValueError, match=message):
        dmn.replace_rules(source(), "Account", [rule])


def test_an_unknown_table_is_refused():
    with pytest.raises(dmn.UnknownDecisionError):
        dmn.replace_rules(source(), "Other", [])

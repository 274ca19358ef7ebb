import pytest

from approvals import feel

VARIABLES = {"order": {"total": 120, "tags": ["a", "b"]}, "notice": False, "name": "it's", "blank": ""}


@pytest.mark.parametrize(
    "text",
    [
        "${true}",
        " #{ !notice } ",
        "${order.total >= 100 && order['total'] lt 200}",
        "${notice || order.total div 4 == 30}",
        "${not notice and order.total mod 50 eq 20}",
        "${-7 % 2 == -1}",
        "${order.tags[0] == 'a' && order.tags[2] == null}",
        "${name == 'it\\'s' && name != \"}\"}",
        "${empty blank && empty absent && !empty order.tags}",
        "${(notice ? 1 : 2) + 2 * 3 == 8}",
        "${caseInstance.getVariable('order') != null}",
    ],
)
def test_conditions_that_hold(text):
    assert feel.compile_juel(text).evaluate(VARIABLES) is True


def test_get_variable_reads_the_variable():
    expression = feel.compile_juel("${caseInstance.getVariable('go') != null && go}")
    assert expression.names == {"go"}
    assert expression.explain({}) == feel.Outcome(False, ("go",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("${someBean.isSatisfied()}", r"someBean\.isSatisfied\(\)"),
        ("${vars:getOrDefault('a', false)}", r"vars:getOrDefault\(\)"),
        ("${caseInstance.getVariable(name)}", r"caseInstance\.getVariable\(\)"),
        ("${a = 1}", "Cannot read '= 1}'"),
        ("${a} and ${b}", "Cannot read"),
        ("${a", "ends too early"),
    ],
)
def test_what_is_not_supported_is_named(text, message):
    with pytest.raises(feel.FeelSyntaxError, match=message):
        feel.compile_juel(text)

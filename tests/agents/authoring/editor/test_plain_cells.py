"""Cells as operators and plain values: what they mean, and that no round trip changes one."""

import random
from decimal import Decimal
from html.parser import HTMLParser

import pytest
from django.urls import reverse

from agents import testing
from agents.authoring.editor import cells, pickers, plain_cells, slips, tables
from agents.authoring.editor.columns import Column
from agents.authoring.editor.plain_cells import Entry
from approvals import feel
from approvals.activities import versions
from approvals.activities.manifest import ColumnSpec
from ledger.finance.models import Account
from tests.agents.authoring.editor.editing import Editing
from tests.company import set_up_books


def column(kind, *, is_output=False, values="", **spec):
    return Column("x", "X", is_output, kind, values, ColumnSpec(**spec))


TEXT, NUMBER, DAY, SWITCH = column(str), column(Decimal), column(feel.Date), column(bool)


class Form(HTMLParser):
    """The editor's form as a browser would post it."""

    def __init__(self, client, name, activity="supplier_invoice"):
        super().__init__()
        self.client, self.url = client, reverse("admin:decision_table", args=[activity, name])
        self._show(client.get(self.url))

    def _show(self, page):
        self.page, self.data, self._open = page, {}, None
        self.feed(page.text)
        return self

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag in ("input", "textarea", "select") and "name" in given:
            self._open = self.data.setdefault(given["name"], [])
            self._open.append(given.get("value", ""))
        elif tag == "option" and "selected" in given:
            self._open[-1] = given["value"]

    def handle_data(self, text):
        if self.lasttag == "textarea" and not self._open[-1]:
            self._open[-1] = text

    def choose(self, number, index, operator, *values):
        self.data |= {f"operator.{number - 1}.{index}": [operator], f"value.{number - 1}.{index}": [*values]}
        return self

    def press(self, button):
        return self._show(self.client.post(self.url, self.data | {"do": button}, follow=True))

    @property
    def rules(self):
        return [tables.content(row["rule"])[:-1] for row in self.page.context["rows"]]


@pytest.fixture
def published(db):
    testing.publish("agents.activities.supplier_invoice")


@pytest.mark.parametrize(
    ("of", "entry", "text"),
    [
        (TEXT, Entry("any"), "-"),
        (TEXT, Entry("is", ("EUR", "USD")), '"EUR", "USD"'),
        (TEXT, Entry("is not", ("a", "Acme, Inc.")), 'not("a", ? = "Acme, Inc.")'),
        (TEXT, Entry("contains", ("rent", '19"')), 'contains(?, "rent"), contains(?, "19\\"")'),
        (TEXT, Entry("empty"), 'null, ""'),
        (TEXT, Entry("or empty", ("S",)), '"S", ""'),
        (NUMBER, Entry("not empty"), "not(null)"),
        (NUMBER, Entry("<", ("5000",)), "< 5000"),
        (NUMBER, Entry("from", ("-2.5", "10")), "[-2.5..10)"),
        (NUMBER, Entry("is", ("1", "2")), "1, 2"),
        (DAY, Entry("between", ("2026-01-01", "2026-01-31")), '[date("2026-01-01")..date("2026-01-31")]'),
        (SWITCH, Entry("false"), "false"),
        (column(str, is_output=True), Entry("one", ("0420",)), '"0420"'),
        (column(str, is_output=True), Entry("nothing"), "null"),
        (column(str, is_output=True, several=True), Entry("list", ("a", "b")), '["a", "b"]'),
    ],
)
def test_an_entry_and_its_feel_give_each_other(of, entry, text):
    assert (plain_cells.text_of(of, entry), plain_cells.entry_of(of, text)) == (text, entry)


@pytest.mark.parametrize(
    ("of", "text"),
    [
        (TEXT, '"a" // why'),
        (TEXT, '"a", contains(?, "b")'),
        (TEXT, 'not(contains(?, "b"))'),
        (TEXT, '" a"'),
        (TEXT, '"a\\nb"'),
        (TEXT, 'not("S", "")'),
        (TEXT, "5"),
        (TEXT, "other_input"),
        (TEXT, '"never closed'),
        (NUMBER, "(1..2]"),
        (NUMBER, "< 1, > 5"),
        (NUMBER, "not(< 5)"),
        (NUMBER, "< limit"),
        (NUMBER, "true"),
        (column(None), "5"),
        (column(str, is_output=True), '["a"]'),
        (column(Decimal, is_output=True), "${amount}"),
    ],
)
def test_what_plain_values_cannot_say_is_a_formula(of, text):
    assert plain_cells.entry_of(of, text) == Entry("formula")


def test_whatever_is_typed_matches_just_that_text():
    chance = random.Random(1)
    pieces = ['"', "\\", "\\n", "\\u0041", ",", " or ", "*", "?", ")", "//", "${x}", "“", "中", "😀", "-", "null", "a"]
    for _ in range(150):
        typed = "".join(chance.choices(pieces, k=chance.randint(1, 5))).strip()
        for operator, matches in (("is", True), ("is not", False), ("ends with", True)):
            text = plain_cells.text_of(TEXT, Entry(operator, (typed,)))
            cell = cells.parse(text, ())
            assert cells.verdicts(cell, [typed, typed + "z"]) == [matches, not matches], text
            assert plain_cells.entry_of(TEXT, text) == Entry(operator, (typed,))
            assert not any([*slips.in_spelling(TEXT, text, ()), *slips.in_condition(TEXT, cell, {})]), text


def test_posting_any_bundled_table_as_it_is_shown_changes_no_cell(admin_client, published):
    testing.publish("agents.activities.inquiry")
    for each in (each for version in versions.current() for each in tables.of(version)):
        form = Form(admin_client, each.table.name, each.version.name).press("none")
        assert form.rules == [tables.content(rule)[:-1] for rule in each.table.rules]


def test_a_cell_keeps_its_own_spelling_until_it_is_changed(admin_client, published):
    first = ["-", '"EUR","USD"  /* ours */', "?<5000.00", "1"]
    Editing(admin_client).replace(first, ["-", "-", "-", "if amount > 9 then 3 else 2"]).press("publish")
    form = Form(admin_client, "Approvers").choose(1, 0, "false").press("publish")
    assert form.rules == [("false", *first[1:]), ("-", "-", "-", "if amount > 9 then 3 else 2")]
    assert form.choose(1, 2, "<", "6 000", "hidden").press("none").rules[0][2] == "< 6000"


def test_a_rule_is_made_of_names_and_picks(admin_client, published):
    set_up_books()
    account = Account.objects.create(code="0421", name="Racks & <shelves>", kind="expense")
    form = Form(admin_client, "Coding").press("add")
    assert "Racks &amp; &lt;shelves&gt;" in form.page.text
    form.choose(1, 0, "contains", 'Rack 19"', "", "C:\\new").choose(1, 3, "one", account.name.lower()).press("publish")
    decisions = versions.activity(versions.latest("supplier_invoice").pk).decisions["Coding"]
    found = [decisions.evaluate("Coding", {"text": text}).value for text in ('a rack 19" wide', "c:\\new", "rack 19")]
    assert found == ["0421", "0421", None]
    assert form.data["value.0.0"] == ['rack 19"', "c:\\new", ""]


def test_what_cannot_be_read_is_named_kept_and_moves_with_its_rule(admin_client, published):
    form = Form(admin_client, "Approvers").choose(2, 2, "between", "9", "1").choose(3, 2, "<", "many")
    form.choose(4, 1, "is", "pln", "euro", "Polish Zloty", "money").choose(1, 2, ">").press("up:3").press("publish")
    assert form.page.context["problems"][:3] == [
        "Rule 1, Amount: Give a value.",
        "Rule 2, Amount: Give a number, such as 12.",
        "Rule 3, Amount: Give the lower end first.",
    ]
    assert form.page.context["problems"][3].startswith('Rule 4, Currency: "money" cannot occur here.')
    assert (form.data["value.1.2"][0], form.rules[3][1]) == ("many", '"PLN", "EUR", "money"')
    assert versions.latest("supplier_invoice").number == 1
    form.press("remove:1").press("remove:1").press("remove:1").choose(1, 1, "is", "pln").press("publish")
    assert (form.rules[0][1], versions.latest("supplier_invoice").number) == ('"PLN"', 2)
    assert form.choose(1, 0, "contains").press("try").page.status_code == 400


def test_teams_people_and_choices_are_offered_and_others_refused(db):
    testing.member("ann", "finance")
    testing.member("robot", "agents")
    left = testing.member("bob", "finance")
    left.is_active = False
    left.save()
    teams, people = column(str, is_output=True, names="teams"), column(str, is_output=True, names="people")
    kinds = column(str, labels={"manager": "The manager"})
    assert "finance" in pickers.of(teams).names
    assert "agents" not in pickers.of(teams).names
    assert [*pickers.of(people).names] == ["ann"]
    assert pickers.of(kinds).options == [("manager", "The manager")]
    assert [*pickers.of(column(str, values='"a", "b"')).names] == ["a", "b"]
    assert [people.value_fault("ann"), teams.value_fault("finance"), kinds.value_fault("manager")] == ["", "", ""]
    assert "no longer active" in people.value_fault("bob")
    assert "Nobody has the username" in people.value_fault("robot")
    assert "no team called" in teams.value_fault("Finance")
    assert "Choose among: manager" in kinds.value_fault("boss")


def test_a_coding_rule_is_neither_offered_nor_allowed_a_control_account(db):
    testing.publish("agents.activities.supplier_invoice")
    set_up_books()
    spec = versions.activity(versions.latest("supplier_invoice").pk).manifest.decisions["Coding"]["account"]
    account = Column("account", "Account", True, str, "", spec)
    assert {"1400", "2000", "6400", "6900"} & pickers.of(account).names.keys() == {"6400", "6900"}
    assert ("cannot be used here" in account.value_fault("2000"), account.value_fault("6400")) == (True, "")

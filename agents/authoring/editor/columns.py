"""What each column of a table can hold: by its type, by the manifest, and by the use that its decision is put to."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

from django.contrib.auth.models import Group, User
from django.db.models import QuerySet
from django.utils.translation import gettext

from agents.authoring.editor import cells
from agents.authoring.editor.tables import Published
from agents.authoring.editor.trials import written
from approvals import dmn, feel
from approvals.accounts.roles import AGENTS
from approvals.activities.acceptance_spec import MOST_PEOPLE
from approvals.activities.manifest import ColumnSpec
from approvals.cases import acceptance_policy
from approvals.feel import nodes
from ledger import dictionary
from ledger.db import filters
from ledger.dictionary.fields import CurrencyCodeField
from ledger.messages import render
from ledger.refusals import RefusalError

_KINDS: dict[str, type] = {
    **dict.fromkeys(("number", "integer", "long", "double"), Decimal),
    "string": str,
    "boolean": bool,
    "date": feel.Date,
}
_OF_FIELDS: dict[str, type] = {"integer": Decimal, "decimal": Decimal, "boolean": bool, "date": feel.Date}


@dataclass(frozen=True)
class Column:
    """`name` is an input's expression, or an output's name. `use` says why a result could not be used.

    `usable` has the results that can, with their labels, where those are known. One of several outputs `may_be_blank`.
    """

    name: str
    label: str
    is_output: bool
    kind: type | None
    values: str
    spec: ColumnSpec
    use: Callable[[feel.Value], str] = lambda value: ""
    never_null: bool = False
    may_be_blank: bool = False
    usable: Mapping[str, str] | None = None

    @cached_property
    def allowed(self) -> Mapping[str, str]:
        """The only texts that it holds, each with its untranslated label or none. Empty if it holds any."""
        listed = cells.parse(self.values, ())
        tests = listed.tests if listed and not listed.negated else ()
        texts = [each.value for each in tests if isinstance(each, nodes.Literal) and isinstance(each.value, str)]
        declared = dict.fromkeys(texts, "") if len(texts) == len(tests) and "" not in texts else {}
        return self.spec.labels or declared or self.usable or {}

    @property
    def field(self) -> dictionary.Column | None:
        address, _, name = self.spec.field.rpartition(".")
        return dictionary.table(address).column(name) if address else None

    @property
    def is_of_choices(self) -> bool:
        field = self.field
        return bool(field and (field.referenced or field.choices or isinstance(field.field, CurrencyCodeField)))

    def kind_fault(self, value: feel.Value) -> str:
        if self.kind is None or value is None or type(value) is self.kind:
            return ""
        if self.kind is Decimal and isinstance(value, str):
            return gettext("This column holds numbers. Leave out the quotes.")
        return {
            Decimal: gettext("This column holds numbers, such as 5000 or 2.5."),
            str: gettext("This column holds text, which goes in double quotes."),
            bool: gettext("Write true, false, or - for either."),
            feel.Date: gettext('This column holds dates. Write one as date("2026-01-31").'),
        }[self.kind]

    def case_fault(self, text: str) -> str:
        if self.spec.letters == "lower" and text != text.lower():
            return gettext("This column holds only lower case, so write its text that way.")
        if self.spec.letters == "upper" and text != text.upper():
            return gettext("This column holds only capitals, so write its text that way.")
        return ""

    def value_fault(self, value: feel.Value) -> str:
        """Why no case could have this value here."""
        if value is None or (value == "" and not self.is_output):
            return ""
        if isinstance(value, str) and (fault := self.case_fault(value)):
            return fault
        if isinstance(value, str) and (fault := self._name_fault(value)):
            return fault
        if (field := self.field) is None:
            return ""
        try:
            stored = field.clean(feel.to_python(value))
        except RefusalError as refusal:
            words = {"value": written(value), "remedy": render(refusal.message, gettext)}
            return gettext("%(value)s cannot occur here. %(remedy)s") % words
        if isinstance(value, str) and stored and (spelling := field.typed(stored)) != value:
            return gettext("Write it as %(example)s.") % {"example": written(spelling)}
        return self._record_fault(field.referenced, stored) if field.referenced and stored else ""

    def _name_fault(self, name: str) -> str:
        words = {"name": name, "values": ", ".join(self.spec.labels)}
        if self.spec.labels and name not in self.spec.labels:
            return gettext("“%(name)s” cannot occur here. Choose among: %(values)s.") % words
        if self.spec.names == "teams" and not teams().filter(name=name).exists():
            return gettext("There is no team called “%(name)s”. Choose another, or add it first.") % words
        if self.spec.names != "people":
            return ""
        if (person := people().filter(username=name).first()) is None:
            return gettext("Nobody has the username “%(name)s”. Choose someone else, or add them first.") % words
        if self.is_output and not person.is_active:
            return gettext("“%(key)s” is no longer active. Choose another.") % {"key": name}
        return ""

    def _record_fault(self, table: dictionary.Table, reference: object) -> str:
        key = table.key_of(reference)
        paths = (path for path, _ in table.key_leaves)
        record = table.released.filter(**dict(zip(paths, table.flat_key(key), strict=True))).first()
        words = {"table": table.model._meta.verbose_name_plural, "key": table.key_label(key)}
        if record is None:
            return gettext("“%(key)s” is not on file under %(table)s. Choose another, or add it first.") % words
        if self.is_output and not getattr(record, "active", True):
            return gettext("“%(key)s” is no longer active. Choose another.") % words
        fitting = (each.sql for each in filters.conditions(table, self.spec.where, ""))
        if self.spec.where and not table.released.filter(*fitting, pk=record.pk).exists():
            return gettext("“%(key)s” cannot be used here. Choose one from the list.") % words
        return ""


def teams() -> QuerySet[Group]:
    return Group.objects.exclude(name=AGENTS)


def people() -> QuerySet[User]:
    return User.objects.exclude(groups__name=AGENTS)


def of_table(table: dmn.Table, specs: Mapping[str, ColumnSpec]) -> list[Column]:
    """The inputs, and then the outputs."""

    def column(name: str, source: dmn.TableInput | dmn.TableOutput) -> Column:
        is_output, spec = isinstance(source, dmn.TableOutput), specs.get(name, ColumnSpec())
        found = Column(name, gettext(source.label), is_output, None, source.values, spec)
        kind = _KINDS.get(source.type.lower()) or _implied_kind(found)
        return replace(found, kind=kind, may_be_blank=is_output and len(table.outputs) > 1)

    return [
        *(column(each.expression, each) for each in table.inputs),
        *(column(each.name or each.label, each) for each in table.outputs),
    ]


def of(base: Published) -> list[Column]:
    """With what the activity makes of them."""
    return [
        _as_used(base, each) if each.is_output else replace(each, never_null=_is_optional_text(base, each.name))
        for each in of_table(base.table, base.activity.manifest.decisions.get(base.table.name, {}))
    ]


def _implied_kind(column: Column) -> type | None:
    if field := column.field:
        return _OF_FIELDS.get(field.kind, str if field.is_string or field.referenced else None)
    return str if column.spec.names or column.allowed else None


def _as_used(base: Published, column: Column) -> Column:
    manifest, column = base.activity.manifest, replace(column, use=partial(_use_fault, base, column.name))
    if base.table.name == manifest.acceptance.decision and column.name == "teams":
        several = column.spec.model_copy(update={"several": True})
        return replace(column, kind=str, spec=several, usable=dict.fromkeys(manifest.acceptance.teams, ""))
    for address, spec in manifest.tables.items():
        if spec.gaps == base.table.name:
            fields = dictionary.table(address).columns
            return replace(
                column, usable={name: each.label.id for name, each in fields.items() if name not in spec.fixed}
            )
    return column


def _is_optional_text(base: Published, expression: str) -> bool:
    """Whether a table of gaps reads, or joins, text fields that are "" when they are left empty."""
    names = {name.strip() for name in expression.split("+")}
    tables = [
        dictionary.table(each) for each, spec in base.activity.manifest.tables.items() if spec.gaps == base.table.name
    ]
    texts = (
        {name for name, each in table.columns.items() if each.is_string and not (each.required or each.field.null)}
        for table in tables
    )
    return bool(tables) and all(names <= each for each in texts)


def _use_fault(base: Published, output: str, value: feel.Value) -> str:
    """What the gate would make of one rule's result. Results that are added up can be judged only in a trial."""
    table, manifest = base.table, base.activity.manifest
    items = [each for each in (value if isinstance(value, list) else [value]) if each is not None]
    if table.name == manifest.acceptance.decision and not table.aggregation:
        if (output == "people" or len(table.outputs) == 1) and not acceptance_policy.is_count_of_people(value):
            return gettext("Give a whole number of people, from 1 to %(most)s.") % {"most": MOST_PEOPLE}
        if output == "teams" and (strangers := [each for each in items if each not in manifest.acceptance.teams]):
            words = {"team": written(strangers[0]), "teams": ", ".join(manifest.acceptance.teams)}
            return gettext("%(team)s is not a team that accepts these cases. Choose among: %(teams)s.") % words
    for address in (address for address, spec in manifest.tables.items() if spec.gaps == table.name):
        fields = [name for name in dictionary.table(address).columns if name not in manifest.tables[address].fixed]
        if strangers := [each for each in items if each not in fields]:
            words = {"name": written(strangers[0]), "fields": ", ".join(fields)}
            return gettext("%(name)s is not a field that anyone could fill in. Choose among: %(fields)s.") % words
    return ""

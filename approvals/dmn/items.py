"""Item definitions: the types that a model declares."""

from functools import partial

from approvals.dmn.documents import Document, descendants, name_of, text_of
from approvals.feel import FeelSyntaxError, Function, Value, types
from approvals.feel.compiler import Compiler, Test
from approvals.feel.evaluation import spend
from approvals.feel.lexer import Vocabulary
from approvals.feel.parser import Parser
from approvals.feel.scope import Scope
from approvals.feel.types import ANY, BUILT_IN_TYPES, Type
from approvals.xmltree import Element, local_name

# XML Schema's spellings, which DMN 1.1 and several modellers use.
_ALIASES = {
    "any": "Any",
    "dateTime": "date and time",
    "dayTimeDuration": "days and time duration",
    "yearMonthDuration": "years and months duration",
    **dict.fromkeys(("decimal", "double", "float", "int", "integer", "long"), "number"),
}
_NO_NAMES = Scope({})


class Item(Type):
    """A named type. It exists before its definition is read, so that definitions can refer to one another."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.base: Type = ANY

    def admits(self, value: Value, constrained: bool = True) -> bool:
        return self.base.admits(value, constrained)


class Constrained(Type):
    def __init__(self, base: Type, test: Test) -> None:
        self.base = base
        self._test = test

    def admits(self, value: Value, constrained: bool = True) -> bool:
        spend(10)
        return self.base.admits(value, constrained) and (not constrained or self._test(value, _NO_NAMES) is True)


class Signature(Type):
    """A function item. Any function conforms: its parameters and its result are checked when it is called."""

    def __init__(self, result: Type) -> None:
        self.result = result

    def admits(self, value: Value, constrained: bool = True) -> bool:
        return isinstance(value, Function)


def underlying(declared: Type) -> Type:
    while isinstance(declared, Item | Constrained):
        declared = declared.base
    return declared


def completed(value: Value, declared: Type) -> Value:
    """An input with null for each component that it leaves out, so that the component is a gap and not a misfit."""
    if type(value) is not dict and type(value) is not list:
        return value
    match underlying(declared):
        case types.ContextOf(entries) if type(value) is dict:
            return value | {name: completed(value.get(name), entry) for name, entry in entries.items()}
        case types.ListOf(item) if type(value) is list:
            return [completed(each, item) for each in value]
    return value


class Catalogue:
    """The types and the declared names of a model and its imports."""

    def __init__(self, documents: list[Document]) -> None:
        self._members = Vocabulary({name for document in documents for name in _member_names(document)})
        self._items: dict[tuple[Document, str], Item] = {}
        definitions = [(each, element) for each in documents for element in each.root.children("itemDefinition")]
        for document, element in definitions:
            self._items[document, name_of(element)] = Item(name_of(element))
        for document, element in definitions:
            self._define(document, element)

    def parser(self, document: Document, variables: Vocabulary | None = None) -> Parser:
        return Parser(variables or Vocabulary(), self._members, partial(self._find, document))

    def type_of(self, document: Document, element: Element | None, attribute: str = "typeRef") -> Type:
        """The type that an element refers to; Any if it names none, or none that exists."""
        reference = "" if element is None else element.get(attribute, "").strip() or text_of(element, attribute)
        if element is None or not reference:
            return ANY
        try:
            return self._qualified(document, element, reference) or self.parser(document).type(reference)
        except FeelSyntaxError:
            document.report("warning", f"There is no type {reference!r}, so any value is accepted.", element)
            return ANY

    def _qualified(self, document: Document, element: Element, reference: str) -> Type | None:
        """DMN 1.1 qualifies a type with an XML prefix."""
        prefix, _, name = reference.rpartition(":")
        home = next((each for each in document.reachable() if each.namespace == element.prefixes.get(prefix)), None)
        return self._find(document, reference) or self._find(home or document, name)

    def _find(self, document: Document, name: str) -> Type | None:
        homes = [(each, name) for each in (document, *document.merged)]
        homes += [(other, name.removeprefix(f"{alias}.")) for alias, other in document.imports.items() if "." in name]
        item = next((self._items[home] for home in homes if home in self._items), None)
        return BUILT_IN_TYPES.get(name) or item or BUILT_IN_TYPES.get(_ALIASES.get(name, name))

    def _define(self, document: Document, element: Element) -> None:
        item = self._items[document, name_of(element)]
        base = link = self._read(document, element)
        while isinstance(link, Item | Constrained) and link is not item:
            link = link.base
        if link is item:
            document.report("error", f"The type {item.name!r} is defined as itself.", element)
        else:
            item.base = base

    def _read(self, document: Document, element: Element) -> Type:
        declared: Type
        if components := element.children("itemComponent"):
            declared = types.ContextOf({name_of(part): self._read(document, part) for part in components})
        elif (function := element.child("functionItem")) is not None:
            declared = Signature(self.type_of(document, function, "outputTypeRef"))
        else:
            declared = self.type_of(document, element)
        declared = self._constrain(document, declared, element.child("allowedValues"))
        if element.get("isCollection") in ("true", "1"):
            declared = types.ListOf(declared)
        return self._constrain(document, declared, element.child("typeConstraint"))

    def _constrain(self, document: Document, base: Type, constraint: Element | None) -> Type:
        if constraint is None:
            return base
        try:
            return Constrained(base, Compiler().compile_tests(self.parser(document).unary_tests(text_of(constraint))))
        except FeelSyntaxError as error:
            document.report("error", str(error), constraint)
            return base


def _member_names(document: Document) -> set[str]:
    kinds = ("import", "itemDefinition", "itemComponent", "variable", "output", "column")
    return {name_of(element) for element in descendants(document.root) if local_name(element.tag) in kinds}

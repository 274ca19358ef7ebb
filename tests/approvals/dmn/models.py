"""Small DMN files, built from their parts. An element's id is its name."""

from itertools import count
from xml.sax.saxutils import escape

DMN_13 = "https://www.omg.org/spec/DMN/20191111/MODEL/"
_ids = count(1)


def tag(kind, /, *children, **attributes):
    written = "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value is not None)
    return f"<{kind}{written}>{''.join(children)}</{kind}>"


def cell(kind, text, **attributes):
    return tag(kind, tag("text", escape(text)), id=f"cell{next(_ids)}", **attributes)


def literal(text, **attributes):
    return cell("literalExpression", text, **attributes)


def model(*elements, namespace="urn:main", version=DMN_13):
    lines = "".join(f"\n{element}" for element in elements)
    return tag("definitions", lines, xmlns=version, namespace=namespace, name=namespace).encode()


def requirement(name):
    return tag("informationRequirement", tag("requiredInput", href=name if "#" in name else f"#{name}"))


def input_data(name, type_ref=None):
    return tag("inputData", tag("variable", name=name, typeRef=type_ref), id=name, name=name)


def decision(name, logic, needs=(), type_ref=None):
    variable = tag("variable", name=name, typeRef=type_ref)
    return tag("decision", variable, *map(requirement, needs), logic, id=name, name=name)


def knowledge(name, parameters, logic, needs=(), kind=None):
    formal = [tag("formalParameter", name=parameter) for parameter in parameters]
    function = tag("encapsulatedLogic", *formal, logic, kind=kind)
    return tag("businessKnowledgeModel", function, *map(requirement, needs), id=name, name=name)


def service(name, **roles):
    parts = [tag(role, href=f"#{each}") for role, names in roles.items() for each in names]
    return tag("decisionService", *parts, id=name, name=name)


def item(name, type_ref=None, *parts, kind="itemDefinition", **attributes):
    return tag(kind, tag("typeRef", type_ref) if type_ref else "", *parts, name=name, **attributes)


def component(name, type_ref, *parts):
    return item(name, type_ref, *parts, kind="itemComponent")


def context(entries, result=None):
    parts = [tag("contextEntry", tag("variable", name=name), logic) for name, logic in entries.items()]
    return tag("context", *parts, tag("contextEntry", result) if result else "")


def output(name, values=None, default=None, type_ref=None):
    parts = [cell(kind, text) for kind, text in (("outputValues", values), ("defaultOutputEntry", default)) if text]
    return tag("output", *parts, id=f"output{next(_ids)}", name=name, typeRef=type_ref)


def table(inputs, outputs, rules, **attributes):
    """Each rule is its input cells followed by its output cells."""
    columns = [
        text if text.startswith("<") else tag("input", cell("inputExpression", text), id=f"input{next(_ids)}")
        for text in inputs
    ]
    columns += [name if name.startswith("<") else output(name) for name in outputs]
    rows = [
        tag(
            "rule",
            *(cell("inputEntry" if column < len(inputs) else "outputEntry", text) for column, text in enumerate(rule)),
            id=f"r{number}",
        )
        for number, rule in enumerate(rules, 1)
    ]
    return tag("decisionTable", *(f"\n  {part}" for part in columns + rows), id=f"table{next(_ids)}", **attributes)

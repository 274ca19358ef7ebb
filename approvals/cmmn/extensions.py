"""What a file may hold that is not run. A vendor's extension that would change what the case does is an error."""

from approvals.cmmn.document import Document
from approvals.xmltree import Element, local_name, namespace

_DRAWING_NAMESPACES = (
    "http://www.w3.org/",
    "http://www.omg.org/",
    "http://flowable.org/design",
    "http://flowable.org/modeler",
    "http://camunda.org/schema/modeler",
    "http://www.trisotech.com/",
)
_RUN = frozenset({"sentryRef", "variableOnPart"})
# Settings for a vendor's own pages and housekeeping, which its modeller writes unasked.
_INERT = frozenset(
    {
        "candidateStarterGroups",
        "counterVariable",
        "default-menu-navigation-size",
        "displayOrder",
        "fallbackToDefaultTenant",
        "formFieldValidation",
        "historyLevel",
        "historyTimeToLive",
        "icon",
        "includeInHistory",
        "includeInStageOverview",
        "initiatorVariableName",
        "label",
        "sameDeployment",
        "start-form-field-validation",
        "task-candidates-type",
        "work-form-field-validation",
    }
)


def report_extensions(document: Document, case: Element) -> None:
    for element in document.walk(case):
        extensions = [each for holder in element.children("extensionElements") for each in holder.children()]
        names = [name for name in element.attrib if namespace(name)] + [each.tag for each in extensions]
        for name in names:
            if not namespace(name).startswith(_DRAWING_NAMESPACES) and local_name(name) not in _RUN | _INERT:
                where = f"<{local_name(element.tag)}>"
                document.report(element, f"the extension {_spelling(element, name)} on {where} is not run; remove it")


def report_unused(document: Document, case: Element) -> None:
    """The standard's roles and parameters are the host's business, and a file has one case."""
    for other in document.root.children("case")[1:]:
        document.report(other, "only the file's first case is read", "info")
    for element in document.walk(case):
        if element.get("performerRef") or element.get("authorizedRoleRefs"):
            document.report(element, "roles in the model do not decide who may act", "info")
        if element.children("parameterMapping"):
            document.report(element, "parameter mappings are not run", "info")


def _spelling(element: Element, name: str) -> str:
    prefix = next((prefix for prefix, uri in element.prefixes.items() if prefix and uri == namespace(name)), None)
    return f"{prefix}:{local_name(name)}" if prefix else local_name(name)

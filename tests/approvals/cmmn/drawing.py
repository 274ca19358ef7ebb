"""Small case models written in a few words, and a case that is saved and reloaded around every operation."""

import json
from itertools import count
from xml.sax.saxutils import escape

from approvals import cmmn

NAMESPACE = "http://www.omg.org/spec/CMMN/20151109/MODEL"
_serial = count()


def _condition(text):
    return "" if text is True else f"<condition>{escape(text)}</condition>"


def _criteria(side, sentries):
    """A sentry is written "A.complete & @file.update & if x > 1"."""
    criteria = definitions = ""
    for sentry in [sentries] if isinstance(sentries, str) else sentries:
        sentry_id = f"sentry{next(_serial)}"
        criteria += f'<{side}Criterion sentryRef="{sentry_id}"/>'
        definitions += f'<sentry id="{sentry_id}">{"".join(map(_part, sentry.split(" & ")))}</sentry>'
    return criteria, definitions


def _part(text):
    if text.startswith("if "):
        return f"<ifPart>{_condition(text[3:])}</ifPart>"
    source, event = text.removeprefix("@").split(".")
    tag = "caseFileItemOnPart" if text.startswith("@") else "planItemOnPart"
    return f'<{tag} sourceRef="{source}"><standardEvent>{event}</standardEvent></{tag}>'


def _control(manual, required, repeat):
    rules = {"manualActivationRule": manual, "requiredRule": required, "repetitionRule": repeat}
    body = "".join(f"<{tag}>{_condition(rule)}</{tag}>" for tag, rule in rules.items() if rule)
    return f"<itemControl>{body}</itemControl>" if body else ""


def item(
    tag, name, /, *inside, entry=(), leave=(), manual=None, required=None, repeat=None, offered=None, **attributes
):
    """An item with its definition. `offered` makes it discretionary: True, or its applicability rule."""
    (entries, entry_sentries), (exits, exit_sentries) = _criteria("entry", entry), _criteria("exit", leave)
    body = f'id="{name}" definitionRef="{name}_def">{_control(manual, required, repeat)}{entries}{exits}'
    use = f"<planItem {body}</planItem>"
    if offered:
        rule = f'<applicabilityRule id="{name}_rule">{_condition(offered)}</applicabilityRule>'
        offer = f'<discretionaryItem applicabilityRuleRefs="{name}_rule" {body}</discretionaryItem>'
        use = f"<planningTable>{offer}{rule}</planningTable>"
    written = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f'{use}{entry_sentries}{exit_sentries}<{tag} id="{name}_def"{written}>{"".join(inside)}</{tag}>\n'


def task(name, /, *inside, **options):
    return item("task", name, *inside, **options)


def stage(name, *inside, auto=False, **options):
    return item("stage", name, *inside, autoComplete=str(auto).lower(), **options)


def milestone(name, **options):
    return item("milestone", name, **options)


def listener(name, **options):
    return item("userEventListener", name, **options)


def timer(name, expression, trigger="", **options):
    start = _part(trigger).replace("OnPart", "StartTrigger") if trigger else ""
    return item(
        "timerEventListener", name, f"<timerExpression>{escape(expression)}</timerExpression>", start, **options
    )


def xml(*inside, auto=False, leave=(), beside=""):
    exits, sentries = _criteria("exit", leave)
    return (
        f'<definitions xmlns="{NAMESPACE}" xmlns:flowable="http://flowable.org/cmmn"><case id="case" name="Order">'
        '<caseFileModel><caseFileItem id="folder" name="Folder">'
        '<children><caseFileItem id="quote" name="Quote"/></children></caseFileItem></caseFileModel>\n'
        f'<casePlanModel autoComplete="{str(auto).lower()}">{"".join(inside)}{sentries}{exits}</casePlanModel>'
        f"</case>{beside}</definitions>"
    ).encode()


def model(*inside, **options):
    return cmmn.parse(xml(*inside, **options))


class Saved:
    """A runtime that lives as JSON between operations, as a host's does."""

    def __init__(self, *inside, variables=None, gated=False, now=None, **options):
        self.model = model(*inside, **options)
        assert [each for each in self.model.diagnostics if each.severity == "error"] == []
        self.runtime = cmmn.Runtime.start(self.model, variables or {}, gated=gated, now=now)

    def __getattr__(self, name):
        now = self.runtime.now
        self.runtime = cmmn.Runtime.load(self.model, json.loads(json.dumps(self.runtime.dump())))
        self.runtime.now = now
        return getattr(self.runtime, name)

    def __getitem__(self, item_id):
        return " ".join(self.states().get(item_id, []))

    def complete(self, *item_ids):
        for item_id in item_ids:
            self.apply("complete", item_id)

    def latest(self, item_id):
        return [each.id for each in self.runtime.instances() if each.item.id == item_id][-1]

    def live(self):
        return {each.item.id: each.state for each in self.instances() if each.state not in ("completed", "terminated")}

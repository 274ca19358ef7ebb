"""Asks a model for its fields, and then again for only those that failed."""

from collections.abc import Callable
from typing import Any

from agents.flow.datatypes import Schema
from agents.flow.host import ATTEMPTS, Repair, read_reply
from agents.outputs.forms import Form
from agents.outputs.results import Checked, Issue
from ledger.messages import msg


def generate(form: Form, ask: Callable[[Schema, tuple[Repair, ...]], str]) -> Checked:
    good: dict[str, Any] = {}
    wanted = set(form.model_rules)
    issues: list[Issue] = []
    repairs: tuple[Repair, ...] = ()
    while wanted and len(repairs) < ATTEMPTS:
        reply = ask(form.schema(wanted), repairs)
        values, found = _check(form, reply)
        # What was not asked for is ignored: a repair cannot undo a good value, and a foreign one is never kept.
        good |= {name: value for name, value in values.items() if name in wanted}
        issues = [issue for issue in found if not issue.path or issue.path[0] in wanted]
        if all(issue.path for issue in issues):
            wanted = {str(issue.path[0]) for issue in issues}
        repairs += (Repair(reply, tuple(map(str, issues))),)
    return Checked(form.output.id, good, tuple(issues))


def _check(form: Form, reply: str) -> tuple[dict[str, Any], list[Issue]]:
    try:
        values = read_reply(reply)
    except ValueError as error:
        return {}, [Issue("OUTPUT_SHAPE", (), msg("The reply is not JSON: %(reason)s.", reason=error))]
    return form.check(values, (), partial=False)
